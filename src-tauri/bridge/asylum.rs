//! What Asylum fixes: the names in its wire format, and how its own broker calls iTerm2's `cc-status` on the host.

use std::ffi::OsString;
use std::os::unix::process::{CommandExt, parent_id};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use dotbar_engine::agents::{self, Payload};
use dotbar_engine::child::{self, AtLimit};
use dotbar_engine::install::asylum::{PROGRAM, original_path};
use dotbar_engine::process::{Environment, Kernel, Pid, Process, Table};
use dotbar_engine::status::{Remote, Stamp};
use dotbar_engine::{Engine, Result, paths, tabs};

pub(crate) const EVENT_PATH: &str = "/iterm-status";
pub(crate) const SESSION_HEADER: &str = "X-Asylum-Session";
/// An event that names no agent is this one's.
pub(crate) const DEFAULT_AGENT: &str = "claude";

const LAUNCHER: &str = "asylum";
const BROKER_VERB: &str = "__broker";
/// Asylum's shim gives up after two seconds.
const ORIGINALS_TIME: Duration = Duration::from_millis(1500);

/// Whether we were started through iTerm2's link.
pub fn is_call(words: &[OsString]) -> bool {
    words.first().is_some_and(|program| Path::new(program).ends_with(PROGRAM))
}

/// Stands in for iTerm2's program. Any caller but Asylum's broker gets that program itself, in this very process.
pub fn answer(arguments: &[OsString], read: fn() -> Vec<u8>, at: Stamp) {
    let Ok(home) = paths::home() else { return drop(read()) };
    let mut theirs = Command::new(original_path(&home));
    theirs.args(arguments);
    if verb_of(parent_id() as Pid).is_none_or(|verb| verb != BROKER_VERB) {
        // This returns only if their program has gone, and the caller must still not meet a broken pipe.
        let _ = theirs.exec();
        return drop(read());
    }
    let payload = read();
    std::thread::scope(|scope| {
        scope.spawn(|| child::run_limited(&mut theirs, &payload, ORIGINALS_TIME, 0, AtLimit::KillGroup));
        if let Ok(engine) = Engine::load() {
            show(&engine, &payload, at).unwrap_or_else(|error| engine.store.log(&format!("{PROGRAM}: {error}")));
        }
    });
}

/// Returns the first argument, which may be empty, of a process that is Asylum.
fn verb_of(pid: Pid) -> Option<String> {
    let mut words = Kernel.arguments(pid).into_iter();
    words.next().filter(|program| Path::new(program).ends_with(LAUNCHER))?;
    Some(words.next().unwrap_or_default())
}

/// The part before the colon is the tab's position, which changes when it is moved.
fn terminal_session(variables: &Environment) -> Option<String> {
    Some(variables.get("TERM_SESSION_ID")?.rsplit(':').next()?.to_owned())
}

/// The broker gives us the terminal's session of the tab that sent the event. Panes of a multiplexer share that, so it
/// counts only if one launcher has it.
fn launcher() -> Option<Process> {
    let session = terminal_session(&Environment::own())?;
    let is_in_session = |process: &Process| {
        verb_of(process.id.pid).is_some_and(|verb| verb != BROKER_VERB)
            && terminal_session(&Kernel.inherited_environment(process.id.pid)).as_ref() == Some(&session)
    };
    let mut found =
        Kernel.on_terminals(None).into_iter().filter(|process| process.name == LAUNCHER).filter(is_in_session);
    found.next().filter(|_| found.next().is_none())
}

fn show(engine: &Engine, payload: &[u8], at: Stamp) -> Result<()> {
    let Some((launcher, agent)) = launcher().zip(agents::named(DEFAULT_AGENT)) else { return Ok(()) };
    let mut remote = Remote::default();
    (remote.place, remote.is_shared_with_terminal) = (LAUNCHER.to_owned(), true);
    let tab = tabs::remote::stand_in(engine, launcher.id, remote)?;
    tabs::remote::hook(engine, &tab, None, agent, &Payload::parse(payload).0, at)
}
