//! Asking macOS and its apps. Values reach a script as arguments, never as part of its text.

use std::process::Command;
use std::time::Duration;

use super::Spawner;
use crate::{ErrorKind, Result, child, files, refusal};

const TIMEOUT: Duration = Duration::from_secs(5);
/// This leaves the user time to answer the system's prompt for consent.
const SCRIPT_TIMEOUT: Duration = Duration::from_secs(60);
pub const CONSENT_REMEDY: &str = "allow it under System Settings → Privacy & Security → Automation";

/// `argument` must not start with a dash.
pub fn script(app: &str, source: &str, argument: &str) -> Result<String> {
    spawning_script(&Spawner::default(), app, source, &[argument])
}

/// Runs a script that may start its app. The first of `arguments` must not start with a dash.
pub(super) fn spawning_script(spawner: &Spawner, app: &str, source: &str, arguments: &[&str]) -> Result<String> {
    let mut osascript = Command::new(child::find_system("osascript")?);
    spawner.clean(&mut osascript).args(["-e", source]).args(arguments);
    let answer = child::capture(&mut osascript, SCRIPT_TIMEOUT, 16 * files::MIB)?;
    if answer.status.success() {
        return Ok(answer.output().trim().to_owned());
    }
    // `osascript` explains a failure in the user's language, and ends with its number in brackets.
    let number = answer.stderr.rsplit_once('(').and_then(|(_, rest)| rest.split_once(')')?.0.parse::<i32>().ok());
    let failure = answer.failure(osascript.get_program());
    Err(match number {
        Some(-1743 | -1744) => {
            refusal!("macOS does not let Dotbar control {app}"; "{CONSENT_REMEDY}").of_kind(ErrorKind::NeedsConsent)
        }
        Some(-600) => refusal!("{app} is not running"),
        Some(-1712) => refusal!("{app} did not answer"; "try again"),
        // A script does not compile if the app's dictionary lacks its words.
        Some(-2740 | -2741) => failure.of_kind(ErrorKind::AppTooOld),
        _ => failure,
    })
}

pub fn open(arguments: &[&str]) -> Result<()> {
    child::run(Command::new(child::find_system("open")?).args(arguments), TIMEOUT).map(drop)
}

/// `NSRunningApplication.activate` is unreliable from macOS 14.
pub fn activate(bundle_id: &str) -> Result<()> {
    open(&["-b", bundle_id])
}

/// Returns the bundle id of the app in front, which Launch Services tells without any consent.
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
