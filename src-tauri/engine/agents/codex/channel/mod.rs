//! Answers and replies, as a second client of the daemon that runs the tabs' sessions.

mod answer;
mod client;
mod listed;
mod presence;
mod reply;

use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use super::{Codex, DAEMON_SOCKET};
use crate::agents::channel::{Channel, Possible, Reach};
use crate::agents::request::{Answer, Request};
use crate::agents::{Agent, Runner};
use crate::{Error, Result, clock};
use client::{Client, ThreadState};
use presence::Presence;

pub use reply::is_untyped_turn;

/// Codex raises a request only once all hooks for it have ended, which takes less than this.
const RAISING_MS: i64 = 3000;
const LOOK_AGAIN: Duration = Duration::from_millis(40);

/// Whoever reaches a daemon first gives their name to its sessions, so it must have run a hook of this tab's.
fn check_daemon(reach: &Reach) -> Possible {
    let is_heard = reach.facts.hooks.heard_at.is_some();
    match Codex.runner(&reach.running.arguments) {
        Runner::Server => Err("This Codex is the client of another server, so only its tab can reach it."),
        Runner::Daemon { .. } if !is_heard => Err("Codex can be reached once it has had a prompt in its tab."),
        _ if reach.daemon.is_none() => Err("This Codex runs without its shared daemon, so only its tab can reach it."),
        _ if !reach.folder.join(DAEMON_SOCKET).exists() => {
            Err("Codex's daemon has no socket for other clients, so only its tab can reach it.")
        }
        _ => Ok(()),
    }
}

fn connect(reach: &Reach) -> Result<Client> {
    Client::connect(&reach.folder.join(DAEMON_SOCKET), reach.facts.session_id(), reach.until)
}

/// Waits for a request whose hook has only just told of it.
fn await_requests(reach: &Reach, dialogs: usize, newest_ms: i64) -> Result<Vec<Request>> {
    let mut client = connect(reach)?;
    loop {
        let open = listed::requests(&mut client, reach.facts)?;
        if open.len() >= dialogs || !(0..RAISING_MS).contains(&(clock::now().ms - newest_ms)) {
            return Ok(open);
        }
        sleep(LOOK_AGAIN);
    }
}

impl Channel for Codex {
    fn requests(&self, reach: &Reach) -> Option<Result<Vec<Request>>> {
        check_daemon(reach).ok()?;
        let mut dialogs = reach.facts.open_dialogs();
        dialogs.retain(|(thread, _)| thread.is_empty());
        Some(await_requests(reach, dialogs.len(), dialogs.last()?.1.at.ms))
    }

    fn can_answer(&self, reach: &Reach, thread: &str, request: &Request) -> Possible {
        check_daemon(reach)?;
        if !thread.is_empty() {
            // The command would run, but its dialog would stay in the tab.
            Err("Only its tab can answer for a subagent or a side conversation.")
        } else if request.handle.is_null() {
            Err("Codex's daemon does not list this request, so only its tab can answer it.")
        } else {
            Ok(())
        }
    }

    fn answer(&self, reach: &Reach, request: &Request, answer: &Answer) -> Result<()> {
        answer::give(&mut connect(reach)?, reach.facts, request, answer)
    }

    fn can_reply(&self, reach: &Reach) -> Possible {
        check_daemon(reach)?;
        // Nothing tells when the menu closes, and a turn would run underneath it.
        if reach.facts.ends_in_plan() {
            return Err("The menu under its plan may be open, so go on in its tab.");
        }
        Presence::of(reach).check()
    }

    fn reply(&self, reach: &Reach, text: &str) -> Result<()> {
        reply::send(connect(reach)?, Presence::of(reach), text)
    }

    fn interrupt(&self, reach: &Reach) -> Result<()> {
        check_daemon(reach).map_err(Error::refused)?;
        let mut client = connect(reach)?;
        if client.state()? == ThreadState::Resting {
            return Ok(());
        }
        let newest = client.subscribe(json!({"initialTurnsPage": {"limit": 1}}))?;
        client.call("turn/interrupt", json!({"turnId": newest["initialTurnsPage"]["data"][0]["id"]})).map(drop)
    }
}
