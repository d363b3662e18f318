//! Ends an agent so that its session stays in its history. No file, worktree or shell is touched.

use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::owners::Tab;
use crate::sessions::{self, Session};
use crate::status::{Activity, Group, Shown};
use crate::{Engine, Result, clock, inbox, refusal, terminals};

/// An agent runs its last hooks and saves its session in this time.
const ENDING: Duration = Duration::from_secs(10);
const WRITING: Duration = Duration::from_millis(200);
const LOOK_AGAIN: Duration = Duration::from_millis(20);

/// Says why the user should be asked before this session is closed.
pub fn reason_to_ask(engine: &Engine, session: &Session) -> Option<&'static str> {
    let shown = Shown::before_parking(&session.facts, &engine.config, clock::now().ms);
    match shown.observed.activity {
        Activity::Working => Some("is working"),
        Activity::Background => Some("has a task in the background"),
        Activity::Unknown => Some("may be working"),
        activity if activity.is_dialog() || shown.group == Group::Needs => Some("is waiting for you"),
        _ => None,
    }
}

/// Returns once the agent has ended. Unless the user `has_agreed`, one that works or waits is left alone.
pub fn close(engine: &Engine, tab: &Tab, has_agreed: bool) -> Result<()> {
    let (session, agent) = (sessions::of_tab(engine, tab), tab.owner.process.id);
    let name = session.facts.name();
    if let Some(place) = session.remote_place() {
        return Err(refusal!("{name} runs in {place}"; "quit it in its tab"));
    }
    if let Some(why) = reason_to_ask(engine, &session).filter(|_| !has_agreed) {
        return Err(refusal!("{name} {why}, so it was not closed"));
    }
    let pid = Pid::from_raw(agent.pid).filter(|_| tab.is_still_owned()).ok_or_else(|| refusal!("{name} has ended"))?;
    let spec = session.agent().spec();
    if spec.daemon.is_some()
        && session.daemon.is_some()
        && session.facts.observed(clock::now().ms).activity.is_in_turn()
    {
        let goes_on =
            |_| refusal!("{name}'s turn would go on without its tab"; "interrupt it there, and then close it");
        inbox::interrupt(engine, &session).map_err(goes_on)?;
    }
    // Afterwards they would take the shell's prompt away. A tab that takes no output is closed all the same.
    spec.leaving_codes.map(|codes| terminals::write(&tab.tty, codes, WRITING));
    kill_process(pid, Signal::TERM).map_err(|cause| refusal!("cannot signal {name}: {cause}"))?;
    let began = Instant::now();
    while agent.alive().is_some() {
        if began.elapsed() > ENDING {
            return Err(refusal!("{name} was asked to end, and still runs"; "look at its tab"));
        }
        std::thread::sleep(LOOK_AGAIN);
    }
    engine.store.note_quit(agent);
    Ok(())
}
