//! Asking macOS and its apps. Values reach a script as arguments, never as part of its text.

use std::process::Command;
use std::time::Duration;

use crate::{Error, Result, child, refusal};

const TIMEOUT: Duration = Duration::from_secs(5);
/// Long enough for the user to answer the system's prompt for consent.
const SCRIPT_TIMEOUT: Duration = Duration::from_secs(60);
pub const CONSENT_REMEDY: &str = "allow it under System Settings → Privacy & Security → Automation";

/// `osascript` words its errors in the user's language, so only their numbers count.
fn explained(app: &str, error: Error) -> Error {
    match error.to_string() {
        said if said.contains("(-1743)") || said.contains("(-1744)") => {
            refusal!("macOS does not let Dotbar control {app}"; "{CONSENT_REMEDY}")
        }
        said if said.contains("(-600)") => refusal!("{app} is not running"),
        said if said.contains("(-1712)") => refusal!("{app} did not answer"; "try again"),
        _ => error,
    }
}

/// `argument` must not start with a dash.
pub fn script(app: &str, source: &str, argument: &str) -> Result<String> {
    run_script(app, &mut osascript(source, &[argument])?)
}

/// The first of `arguments` must not start with a dash.
pub(super) fn osascript(source: &str, arguments: &[&str]) -> Result<Command> {
    let mut command = Command::new(child::find_system("osascript")?);
    command.args(["-e", source]).args(arguments);
    Ok(command)
}

pub(super) fn run_script(app: &str, osascript: &mut Command) -> Result<String> {
    let answer = child::run(osascript, SCRIPT_TIMEOUT);
    Ok(answer.map_err(|error| explained(app, error))?.trim().to_owned())
}

pub fn open(arguments: &[&str]) -> Result<()> {
    child::run(Command::new(child::find_system("open")?).args(arguments), TIMEOUT).map(drop)
}

/// `NSRunningApplication.activate` is unreliable from macOS 14.
pub fn activate(bundle_id: &str) -> Result<()> {
    open(&["-b", bundle_id])
}

/// The bundle id of the app in front. Launch Services tells it without any consent.
pub fn front_app() -> Option<String> {
    let ask = |arguments: &[&str]| {
        child::run(Command::new(child::find_system("lsappinfo").ok()?).args(arguments), TIMEOUT).ok()
    };
    let about = ask(&["info", "-only", "bundleid", ask(&["front"])?.trim()])?;
    Some(about.split_once('=')?.1.split('"').nth(1)?.to_owned())
}

pub(super) fn is_behind(bundle_id: &str) -> bool {
    front_app().is_some_and(|front| front != bundle_id)
}

pub fn can_script() -> bool {
    child::find_system("osascript").is_ok()
}
