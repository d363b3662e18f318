//! A WebDriver session with an app that is already running.

use dotbar_rig::servers::{Port, Server};
use dotbar_rig::{PATIENCE, Sandbox, find_program};
use serde_json::{Value, json};

/// The error is the driver's own. It is often worth asking again, since a page may redraw between two requests.
pub type Answer<T = Value> = Result<T, String>;

pub struct WebDriver {
    http: ureq::Agent,
    url: String,
    _server: Server,
}

impl WebDriver {
    /// `inspector` is the address that the app was given in `WEBKIT_INSPECTOR_SERVER`.
    pub fn attach(sandbox: &Sandbox, inspector: &str) -> Self {
        let port = Port::claim();
        let mut command = sandbox.command(find_program("WebKitWebDriver"));
        command.args([format!("--port={}", port.number), format!("--target={inspector}")]);
        let server = sandbox.serve(port, &mut command);
        let http = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).timeout_global(Some(PATIENCE));
        let url = format!("http://127.0.0.1:{}/session", server.port);
        let mut driver = Self { http: http.build().into(), url, _server: server };
        let session = driver.post("", json!({"capabilities": {}})).expect("a session with the app");
        driver.url += &format!("/{}", session["sessionId"].as_str().unwrap());
        driver
    }

    fn get(&self, path: &str) -> Answer {
        value_of(self.http.get(self.url.clone() + path).call())
    }

    fn post(&self, path: &str, body: Value) -> Answer {
        value_of(self.http.post(self.url.clone() + path).send_json(body))
    }

    /// Sends later requests to the page with this title. The keyboard stays where it is.
    pub fn switch_to(&self, title: &str) -> Answer<()> {
        let has_title = || self.get("/title").is_ok_and(|found| found == title);
        let is_found = has_title()
            || self
                .get("/window/handles")?
                .as_array()
                .into_iter()
                .flatten()
                .any(|handle| self.post("/window", json!({"handle": handle})).is_ok() && has_title());
        is_found.then_some(()).ok_or_else(|| format!("no page is titled {title:?}"))
    }

    /// Runs the body of a JavaScript function, in which `element` is the given one.
    pub fn run(&self, element: &Value, script: &str) -> Answer {
        self.post(
            "/execute/sync",
            json!({"script": format!("const [element] = arguments; {script}"), "args": [element]}),
        )
    }

    /// Asks WebKit about an element, as in `computedrole`.
    pub fn ask(&self, element: &Value, what: &str) -> Answer<String> {
        let id = element.as_object().and_then(|reference| reference.values().next()?.as_str()).ok_or("no element")?;
        Ok(self.get(&format!("/element/{id}/{what}"))?.as_str().unwrap_or_default().to_owned())
    }
}

fn value_of(response: Result<ureq::http::Response<ureq::Body>, ureq::Error>) -> Answer {
    let mut response = response.map_err(|error| error.to_string())?;
    let value = response.body_mut().read_json::<Value>().map_err(|error| error.to_string())?["value"].take();
    if response.status().is_success() { Ok(value) } else { Err(format!("{} {}", value["error"], value["message"])) }
}
