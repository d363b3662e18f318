//! One HTTP request through the system's curl, so that the hook's program links no TLS library.

use std::process::Command;
use std::time::Duration;

use dotbar_engine::child::{self, Captured};
use dotbar_engine::config::ProxyUrl;
use dotbar_engine::{Result, files, process, refusal};

use super::variables;

/// This marks the line of figures among curl's complaints.
const FIGURES: &str = "figures:";

/// This lets curl report its own timeout before it is killed.
const GRACE: Duration = Duration::from_secs(4);

const ANSWER_LIMIT: u64 = 8 * files::MIB;
/// Curl's exit code for an answer over its limit.
const TOO_LARGE: i32 = 63;

pub struct Request {
    /// A curl config, which goes by stdin since it can hold a password.
    config: String,
    timeout: Duration,
}

#[derive(Default)]
pub struct Reply {
    /// This is 0 when there was no answer.
    pub status: u16,
    /// A proxy's own answer to CONNECT, or 0.
    pub proxy_status: u16,
    pub ms: u32,
    pub head: String,
    pub body: String,
    /// This is 0 unless the request failed.
    pub exit_code: i32,
    /// Curl's own words, in lower case. They are only searched, never shown, since they can quote what it was given.
    pub complaints: String,
}

impl Request {
    pub fn direct(url: &str, timeout: Duration) -> Self {
        Self::to(url, timeout).with("noproxy", "*")
    }

    pub fn through(proxy: &ProxyUrl, url: &str, timeout: Duration) -> Self {
        let place = format!("{}://{}:{}", proxy.scheme, proxy.host, proxy.port);
        let mut request = Self::to(url, timeout).with("proxy", &place);
        // Not every curl trusts these for a proxy as it does for a site.
        let named = process::own_variable;
        if let Some(bundle) = named("CURL_CA_BUNDLE").or_else(|| named("SSL_CERT_FILE")) {
            request = request.with("proxy-cacert", &bundle);
        }
        match variables::login(proxy) {
            // Without the colon curl would ask for a password.
            Some(login) => request.with("proxy-user", &if proxy.password.is_some() { login } else { login + ":" }),
            None => request,
        }
    }

    fn to(url: &str, timeout: Duration) -> Self {
        let config = "silent\nshow-error\ngloboff\ninclude\nsuppress-connect-headers\n".to_owned();
        Self { config, timeout }
            .with("url", url)
            .with("proto", "=http,https")
            .with("max-time", &format!("{:.3}", timeout.as_secs_f64().max(0.001)))
            .with("max-filesize", &ANSWER_LIMIT.to_string())
            .with("write-out", &format!("%{{stderr}}\n{FIGURES} %{{http_code}} %{{http_connect}} %{{time_total}}\n"))
    }

    pub fn with(mut self, option: &str, value: &str) -> Self {
        let quoted = value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('\r', r"\r");
        self.config += &format!("{option} = \"{quoted}\"\n");
        self
    }

    pub fn tunnelled(mut self) -> Self {
        self.config += "proxytunnel\n";
        self
    }

    /// Fails only if curl could not try.
    pub fn send(self) -> Result<Reply> {
        let curl =
            child::find("curl").map_err(|_| refusal!("cannot find curl, which makes the requests"; "install it"))?;
        let mut command = Command::new(&curl);
        // `-q`, which skips ~/.curlrc, must be first.
        command.args(["-q", "--config", "-"]).env("LC_ALL", "C");
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().to_ascii_lowercase().ends_with("_proxy") {
                command.env_remove(name);
            }
        }
        Reply::read(&child::capture_with_input(&mut command, &self.config, self.timeout + GRACE, ANSWER_LIMIT)?)
            .ok_or_else(|| refusal!("{} did not make the request", curl.display(); "it must be curl 7.63 or later"))
    }
}

impl Reply {
    fn read(Captured { status: ending, stdout, stderr, is_cut }: &Captured) -> Option<Self> {
        // Before 8.4 curl's own limit misses an answer that does not state its length.
        if *is_cut {
            return Some(Self { exit_code: TOO_LARGE, ..Self::default() });
        }
        let mut figures = stderr.lines().rev().find_map(|line| line.strip_prefix(FIGURES))?.split_whitespace();
        let (status, proxy_status) = (figures.next()?.parse().ok()?, figures.next()?.parse().ok()?);
        let ms = (figures.next()?.parse::<f64>().ok()? * 1000.0).ceil() as u32;
        let (exit_code, complaints) = (ending.code()?, stderr.to_lowercase());
        let output = String::from_utf8_lossy(stdout);
        let (mut head, mut body) = ("", &*output);
        // Interim answers, such as 103, come before the real one.
        while let Some(parts) = body.split_once("\r\n\r\n").or_else(|| body.split_once("\n\n")) {
            (head, body) = parts;
            if !head.split(' ').nth(1).is_some_and(|code| code.starts_with('1')) {
                break;
            }
        }
        Some(Self { status, proxy_status, ms, head: head.to_owned(), body: body.to_owned(), exit_code, complaints })
    }

    pub fn headers(&self, wanted: &str) -> impl Iterator<Item = &str> {
        let all = self.head.lines().filter_map(|line| line.split_once(':'));
        all.filter(move |(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.trim())
    }

    /// Says why the request failed, if it did.
    pub fn failure(&self) -> Option<String> {
        let known = match self.exit_code {
            0 => return None,
            1 | 8 => "the answer is not HTTP",
            3 => "the URL is malformed",
            4 => "this curl was built without support for it",
            5 => "cannot resolve the proxy's name",
            6 => "cannot resolve the host's name",
            7 => "cannot connect",
            18 | 52 | 55 | 56 => "the connection was cut",
            28 => "no answer in time",
            35 => "the TLS handshake failed",
            51 | 60 => "the certificate is not trusted",
            TOO_LARGE => "the answer is too large",
            97 => "the SOCKS proxy did not make the connection",
            code => return Some(format!("curl failed with code {code}")),
        };
        Some(known.to_owned())
    }
}
