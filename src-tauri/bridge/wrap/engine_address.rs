//! Whether docker's or podman's engine is on another machine.

use std::process::Command;
use std::time::Duration;

use dotbar_engine::child;
use dotbar_engine::process::own_variable;

pub const QUESTION_TIMEOUT: Duration = Duration::from_millis(700);

/// `globals` are the options before the verb. An engine in a virtual machine is reached over loopback, which elsewhere
/// could only be a tunnel.
pub fn is_remote(tool: &str, globals: &[String], may_be_virtual: bool) -> bool {
    let flag = |names: &[&str]| {
        let at = globals.iter().position(|word| word.split('=').next().is_some_and(|flag| names.contains(&flag)))?;
        globals[at].split_once('=').map(|(_, value)| value.to_owned()).or_else(|| globals.get(at + 1).cloned())
    };
    let given = globals.iter().find(|word| word.contains("ssh://") || word.contains("tcp://")).cloned();
    // Each client answers from its own files.
    let ask = |question: &[&str]| child::run(Command::new(tool).args(question), QUESTION_TIMEOUT).ok();
    let address = given.or_else(|| match tool {
        "podman" => {
            let named = flag(&["-c", "--connection"]).or_else(|| own_variable("CONTAINER_CONNECTION"));
            let is_client = cfg!(target_os = "macos") || globals.iter().any(|word| word == "-r" || word == "--remote");
            if named.is_none() && (!is_client || own_variable("CONTAINER_HOST").is_some()) {
                return own_variable("CONTAINER_HOST");
            }
            let listed = ask(&["system", "connection", "list", "--format", "{{.Name}} {{.Default}} {{.URI}}"]);
            let is_meant = |line: &&str| match &named {
                Some(name) => line.split(' ').next() == Some(name),
                None => line.split(' ').nth(1) == Some("true"),
            };
            let found = listed.and_then(|listed| listed.lines().find(is_meant).map(str::to_owned));
            // A connection that has a name and no known address is most likely another machine's.
            found.or_else(|| Some(format!("ssh://{}", named?)))
        }
        _ => {
            let named = flag(&["-c", "--context"]);
            own_variable("DOCKER_HOST").filter(|_| named.is_none()).or_else(|| {
                let mut question = vec!["context", "inspect", "--format", "{{.Endpoints.docker.Host}}", "--"];
                let context = named.or_else(|| own_variable("DOCKER_CONTEXT"));
                question.extend(context.as_deref());
                ask(&question)
            })
        }
    });
    let machine =
        address.as_deref().and_then(|address| Some(address.split_once("ssh://").or(address.split_once("tcp://"))?.1));
    machine.is_some_and(|machine| !(may_be_virtual && is_loopback(machine)))
}

/// `machine` is the rest of a URL, as in `core@127.0.0.1:50123/run/podman.sock`.
fn is_loopback(machine: &str) -> bool {
    let authority = machine.trim().split('/').next().unwrap_or_default().rsplit('@').next().unwrap_or_default();
    let host =
        authority.trim_end_matches(|letter: char| letter.is_ascii_digit()).strip_suffix(':').unwrap_or(authority);
    ["localhost", "127.0.0.1", "[::1]"].contains(&host)
}
