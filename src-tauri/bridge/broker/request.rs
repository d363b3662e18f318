//! What a request does to its tab.

use dotbar_engine::agents::{Agent, Payload};
use dotbar_engine::process::{ProcessId, Tty};
use dotbar_engine::status::Stamp;
use dotbar_engine::{Engine, Error, ErrorKind, tabs};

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

/// The caller's answer, and what only the host's log may say.
pub struct Failure {
    pub reply: Reply,
    pub cause: Option<String>,
}

pub fn no_tab() -> Reply {
    Reply::refusal(400, "this session's `status wrap` has ended, is suspended or owns no tab; start it again")
}

impl From<Reply> for Failure {
    fn from(reply: Reply) -> Self {
        Self { reply, cause: None }
    }
}

impl Failure {
    pub fn of_host(cause: impl ToString) -> Self {
        let reply = Reply::refusal(500, "the host could not show this; run `status doctor` there");
        Self { reply, cause: Some(cause.to_string()) }
    }

    /// Only an error of a kind that names no file goes back to the caller, and then without the name of the tty.
    fn of_declaration(error: Error, tty: &Tty) -> Self {
        let why = error.to_string().replace(&tty.to_string(), "this tab");
        match error.kind {
            ErrorKind::Declined => Reply::refusal(409, &why).into(),
            _ => Self::of_host(error),
        }
    }
}

impl TabRequest {
    pub fn run(&self, engine: &Engine, wrap: ProcessId) -> Result<(), Failure> {
        let tab = tabs::remote::wrapped_tab(engine, wrap).map_err(|_| no_tab())?;
        match self.task {
            Task::Check => Ok(()),
            Task::Event(agent) => tabs::remote::hook(engine, &tab, agent, &Payload::parse(&self.body).0, self.at)
                .map_err(Failure::of_host),
            Task::Declare(parser) => {
                let text = str::from_utf8(&self.body)
                    .map_err(|_| Reply::refusal(400, "the words are not UTF-8 text; check the shell's locale"))?;
                let words: Vec<_> = text.lines().map(str::to_owned).collect();
                let (order, guard) = parser(&words, engine).map_err(|why| Reply::refusal(400, &why))?;
                let declared = tabs::remote::declare(engine, &tab, &order, guard, words, self.at);
                declared.map_err(|error| Failure::of_declaration(error, &tab.tty))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caller_learns_no_file_and_no_tty_of_the_host() {
        let told = |problem: &str, kind| {
            let Failure { reply, cause } =
                Failure::of_declaration(Error::refused(problem).of_kind(kind), &Tty::parse("pts/7").unwrap());
            (reply.code, reply.line, cause)
        };
        assert_eq!(told("pts/7 is busy", ErrorKind::Declined), (409, "this tab is busy".to_owned(), None));
        for kind in [ErrorKind::File, ErrorKind::Refused] {
            let (code, line, cause) = told("cannot write /home/me/record", kind);
            assert!(code == 500 && !line.contains("record"), "{line}");
            assert_eq!(cause.unwrap(), "cannot write /home/me/record");
        }
    }
}
