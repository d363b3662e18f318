//! Keenetic's command interface, and its challenge for signing in.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use dotbar_engine::config::Router;
use dotbar_engine::{Error, Result, refusal};
use md5::Md5;
use parking_lot::Mutex;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::bracketed;
use super::curl::{Reply, Request};

/// A view that polls with a wrong password could get this computer locked out of the router.
const PAUSE_AFTER_REFUSAL: Duration = Duration::from_secs(300);

/// This is kept between polls, so that the router sees one sign-in.
static KEPT: Mutex<Option<RouterLogin>> = Mutex::new(None);

struct RouterLogin {
    router: Router,
    timeout: Duration,
    cookies: BTreeMap<String, String>,
    refused: Option<Instant>,
}

/// The result of each command, in order.
pub fn run(router: &Router, timeout: Duration, commands: &[String]) -> Result<Vec<Value>> {
    let mut kept = KEPT.lock();
    kept.take_if(|login| login.router != *router || login.timeout != timeout);
    let login = kept.get_or_insert(RouterLogin { router: router.clone(), timeout, cookies: [].into(), refused: None });
    login.run(commands).inspect_err(|_| login.cookies.clear())
}

impl RouterLogin {
    fn run(&mut self, commands: &[String]) -> Result<Vec<Value>> {
        if self.refused.is_some_and(|at| at.elapsed() < PAUSE_AFTER_REFUSAL) {
            return Err(wrong_password());
        }
        let batch = commands.iter().map(|command| json!({"parse": command})).collect();
        let mut reply = self.send("rci/", Some(&batch))?;
        if reply.status == 401 {
            self.sign_in()?;
            reply = self.send("rci/", Some(&batch))?;
        }
        if matches!(reply.status, 401 | 403) {
            return Err(refusal!("the router denies access ({})", reply.status; "let this user use its web interface"));
        }
        let results = serde_json::from_str::<Vec<Value>>(&reply.body).ok();
        let results = results.filter(|results| reply.status == 200 && results.len() == commands.len());
        Ok(results.ok_or_else(|| self.not_keenetic(&reply))?.iter().map(|result| result["parse"].clone()).collect())
    }

    fn sign_in(&mut self) -> Result<()> {
        let asked = self.send("auth", None)?;
        let (Some(realm), Some(challenge)) =
            (asked.headers("x-ndm-realm").next(), asked.headers("x-ndm-challenge").next())
        else {
            return Err(self.not_keenetic(&asked));
        };
        let login = &*self.router.login;
        let secret = hex::encode(Md5::digest(format!("{login}:{realm}:{}", self.router.password.reveal())));
        let proof = json!({"login": login, "password": hex::encode(Sha256::digest(format!("{challenge}{secret}")))});
        match self.send("auth", Some(&proof))?.status {
            200..300 => Ok(()),
            401 | 403 => {
                self.refused = Some(Instant::now());
                Err(wrong_password())
            }
            code => Err(refusal!("the router answered {code} to signing in"; "try again later")),
        }
    }

    fn send(&mut self, path: &str, body: Option<&Value>) -> Result<Reply> {
        let host = bracketed(&self.router.host);
        let mut request = Request::direct(&format!("http://{host}/{path}"), self.timeout);
        if !self.cookies.is_empty() {
            let pairs: Vec<_> = self.cookies.iter().map(|(name, value)| format!("{name}={value}")).collect();
            request = request.with("header", &format!("Cookie: {}", pairs.join("; ")));
        }
        if let Some(body) = body {
            let typed = request.with("header", "Content-Type: application/json").with("header", "Expect:");
            request = typed.with("data-raw", &body.to_string());
        }
        let reply = request.send()?;
        if let Some(failure) = reply.failure() {
            return Err(refusal!("the router at {host}: {failure}"; "check network.router.host"));
        }
        let cookies = reply.headers("set-cookie").filter_map(|cookie| cookie.split(';').next()?.split_once('='));
        self.cookies.extend(cookies.map(|(name, value)| (name.to_owned(), value.to_owned())));
        Ok(reply)
    }

    fn not_keenetic(&self, reply: &Reply) -> Error {
        let host = &*self.router.host;
        refusal!("{host} does not answer as a Keenetic router ({})", reply.status; "check network.router.host")
    }
}

fn wrong_password() -> Error {
    refusal!("the router refused the login or the password"; "check [network.router]")
}
