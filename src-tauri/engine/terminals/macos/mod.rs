//! Asking macOS and its apps. Values reach a script as arguments, never as part of its text.

mod resident;

use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

pub use resident::Resident;

use super::Spawner;
use crate::{Error, ErrorKind, Result, child, files, refusal, text};

const TIMEOUT: Duration = Duration::from_secs(5);
/// This leaves the user time to answer the system's prompt for consent.
pub const SCRIPT_TIMEOUT: Duration = Duration::from_secs(60);
pub const CONSENT_REMEDY: &str = "allow it under System Settings → Privacy & Security → Automation";
const TIMED_OUT: i32 = -1712;

/// AppleScript words a failure in the user's language, so its number is what counts.
#[derive(Debug, serde::Deserialize)]
pub struct ScriptFailure {
    pub number: Option<i32>,
    pub message: String,
}

impl ScriptFailure {
    pub fn timed_out() -> Self {
        Self { number: Some(TIMED_OUT), message: "no answer came".to_owned() }
    }

    fn explained(self, app: &str) -> Error {
        let failure = refusal!("asking {app} failed: {}", text::detail(&self.message));
        match self.number {
            Some(-1743 | -1744) => {
                refusal!("macOS does not let Dotbar control {app}"; "{CONSENT_REMEDY}").of_kind(ErrorKind::NeedsConsent)
            }
            Some(-600) => refusal!("{app} is not running"),
            Some(TIMED_OUT) => refusal!("{app} did not answer"; "try again"),
            // A script does not compile if the app's dictionary lacks its words.
            Some(-2740 | -2741) => failure.of_kind(ErrorKind::AppTooOld),
            _ => failure,
        }
    }
}

/// A way to ask. Starting a program for each question suits only a command that soon ends.
pub trait Asker: Send + Sync {
    /// Returns the bundle id of the app in front, which macOS tells without any consent.
    fn front_app(&self) -> Option<String>;

    /// Returns the script's result as text.
    fn run(&self, source: &'static str, argument: &str) -> Result<String, ScriptFailure>;
}

static ASKER: OnceLock<Box<dyn Asker>> = OnceLock::new();

/// A program that goes on running calls this first.
pub fn ask_through(asker: impl Asker + 'static) {
    ASKER.get_or_init(|| Box::new(asker));
}

/// Checks that text reaches a script and comes back whole, and that a failure keeps its number. No app is asked.
pub fn runs_scripts(asker: &dyn Asker) -> bool {
    const TEXT: &str = "é \"漢\" \\";
    asker.run("on run argv\nreturn item 1 of argv\nend run", TEXT).is_ok_and(|answer| answer == TEXT)
        && asker.run("error number -1743", "").is_err_and(|failure| failure.number == Some(-1743))
}

/// `argument` must not start with a dash.
pub fn script(app: &str, source: &'static str, argument: &str) -> Result<String> {
    match ASKER.get() {
        Some(asker) => {
            asker.run(source, argument).map(|answer| answer.trim().to_owned()).map_err(|why| why.explained(app))
        }
        None => spawning_script(&Spawner::default(), app, source, &[argument]),
    }
}

/// Runs a script that may start its app, which must not inherit the caller's variables. The first of `arguments` must
/// not start with a dash.
pub(super) fn spawning_script(spawner: &Spawner, app: &str, source: &str, arguments: &[&str]) -> Result<String> {
    let mut osascript = Command::new(child::find_system("osascript")?);
    spawner.clean(&mut osascript).args(["-e", source]).args(arguments);
    let answer = child::capture(&mut osascript, SCRIPT_TIMEOUT, 16 * files::MIB)?;
    if answer.status.success() {
        return Ok(answer.output().trim().to_owned());
    }
    // `osascript` ends with the number in brackets.
    let number = answer.stderr.rsplit_once('(').and_then(|(_, rest)| rest.split_once(')')?.0.parse().ok());
    Err(ScriptFailure { number, message: answer.stderr }.explained(app))
}

pub fn open(arguments: &[&str]) -> Result<()> {
    child::run(Command::new(child::find_system("open")?).args(arguments), TIMEOUT).map(drop)
}

/// `NSRunningApplication.activate` is unreliable from macOS 14.
pub fn activate(bundle_id: &str) -> Result<()> {
    open(&["-b", bundle_id])
}

/// Returns the bundle id of the app in front.
pub fn front_app() -> Option<String> {
    if let Some(asker) = ASKER.get() {
        return asker.front_app();
    }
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
