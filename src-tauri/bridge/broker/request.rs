//! What a request does to its tab.

use dotbar_engine::agents::{Agent, Payload};
use dotbar_engine::process::{ProcessId, Tty};
use dotbar_engine::status::Stamp;
use dotbar_engine::tabs::remote::{self, FarCall, Pane};
use dotbar_engine::{Engine, Error, ErrorKind, Result};

use super::DeclarationParser;
use crate::http::Reply;

pub enum Task {
    /// The caller only asks whether the envelope still has a tab.
    Check,
    Event(&'static dyn Agent),
    Declare(DeclarationParser),
    /// The far side's engine tells of all the sessions in the tab.
    Sessions,
    /// The tab no longer shows the pane's agent.
    Left,
}

pub struct TabRequest {
    pub task: Task,
    pub pane: Option<Pane>,
    pub body: Vec<u8>,
    /// When its connection arrived.
    pub at: Stamp,
}

/// The header has the pane's id, 1 or 0 for whether its window is the current one, and that window's name.
pub fn read_pane(header: &str) -> Option<Pane> {
    let [id, is_current, window] = header.splitn(3, ' ').collect::<Vec<_>>().try_into().ok()?;
    Some(Pane { id: id.to_owned(), window: window.to_owned(), is_out_of_sight: is_current != "1" })
}

pub fn no_tab() -> Reply {
    Reply::refusal(400, "this session's `status wrap` has ended, is suspended or owns no tab; start it again")
}

pub fn host_failed() -> Reply {
    Reply::refusal(500, "the host could not show this; run `status doctor` there")
}

/// Only an error of a kind that names no file goes back to the caller, and then without the name of the tty.
fn tell_if_declined(error: Error, tty: &Tty) -> Result<Reply> {
    match error.kind {
        ErrorKind::Declined => Ok(Reply::refusal(409, &error.to_string().replace(&tty.to_string(), "this tab"))),
        _ => Err(error),
    }
}

impl TabRequest {
    /// Returns the caller's answer. An error is for the host's log alone.
    pub fn run(&self, engine: &Engine, wrap: ProcessId) -> Result<Reply> {
        let Ok(tab) = remote::wrapped_tab(engine, wrap) else { return Ok(no_tab()) };
        let (pane, done) = (self.pane.as_ref(), |()| Reply::DONE);
        match self.task {
            Task::Check => Ok(Reply::DONE),
            Task::Event(agent) => {
                remote::hook(engine, &tab, pane, agent, &Payload::parse(&self.body).0, self.at).map(done)
            }
            Task::Sessions => match serde_json::from_slice(&self.body) {
                Ok(report) => remote::report(engine, &tab, report, self.at).map(done),
                Err(error) => Ok(Reply::refusal(400, &format!("the sessions are not understood: {error}"))),
            },
            Task::Left => match pane {
                Some(pane) => remote::leave(engine, &tab, pane, self.at).map(done),
                None => Ok(Reply::refusal(400, "name the pane")),
            },
            Task::Declare(parser) => {
                let Ok(text) = str::from_utf8(&self.body) else {
                    return Ok(Reply::refusal(400, "the words are not UTF-8 text; check the shell's locale"));
                };
                let arguments: Vec<_> = text.lines().map(str::to_owned).collect();
                match parser(&arguments, engine) {
                    Ok((request, guard)) => {
                        remote::declare(engine, &tab, pane, FarCall { request, guard, arguments }, self.at)
                            .map_or_else(|error| tell_if_declined(error, &tab.tty), |()| Ok(Reply::DONE))
                    }
                    Err(why) => Ok(Reply::refusal(400, &why)),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caller_learns_no_file_and_no_tty_of_the_host() {
        let tty = Tty::parse("pts/7").unwrap();
        let busy = Error::refused("pts/7 is busy").declined();
        assert_eq!(tell_if_declined(busy, &tty), Ok(Reply::refusal(409, "this tab is busy")));
        for kind in [ErrorKind::File, ErrorKind::Refused] {
            let error = Error::refused("cannot write /home/me/record").of_kind(kind);
            assert_eq!(tell_if_declined(error.clone(), &tty), Err(error));
        }
    }
}
