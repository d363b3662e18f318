//! What a request does to its tab.

use dotbar_engine::agents::{Agent, Payload};
use dotbar_engine::process::{ProcessId, Tty};
use dotbar_engine::status::Stamp;
use dotbar_engine::{Engine, Error, ErrorKind, Result, tabs};

use super::DeclarationParser;
use crate::http::Reply;

pub enum Task {
    /// The caller only asks whether the envelope still has a tab.
    Check,
    Event(&'static dyn Agent),
    Declare(DeclarationParser),
}

pub struct TabRequest {
    pub task: Task,
    pub body: Vec<u8>,
    /// When its connection arrived.
    pub at: Stamp,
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
        let Ok(tab) = tabs::remote::wrapped_tab(engine, wrap) else { return Ok(no_tab()) };
        match self.task {
            Task::Check => Ok(Reply::DONE),
            Task::Event(agent) => {
                tabs::remote::hook(engine, &tab, agent, &Payload::parse(&self.body).0, self.at).map(|()| Reply::DONE)
            }
            Task::Declare(parser) => {
                let Ok(text) = str::from_utf8(&self.body) else {
                    return Ok(Reply::refusal(400, "the words are not UTF-8 text; check the shell's locale"));
                };
                let words: Vec<_> = text.lines().map(str::to_owned).collect();
                match parser(&words, engine) {
                    Ok((order, guard)) => tabs::remote::declare(engine, &tab, &order, guard, words, self.at)
                        .map_or_else(|error| tell_if_declined(error, &tab.tty), |()| Ok(Reply::DONE)),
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
