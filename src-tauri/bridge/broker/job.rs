//! What a request does to its tab.

use dotbar_engine::agents::{Agent, Payload};
use dotbar_engine::owners::Tab;
use dotbar_engine::process::ProcessId;
use dotbar_engine::status::Stamp;
use dotbar_engine::{Engine, Error};

use super::Parser;
use super::http::Reply;

pub enum Task {
    /// Only asks whether the envelope still has a tab.
    Check,
    Event(&'static dyn Agent),
    Declare(Parser),
}

pub struct Job {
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

    /// The caller learns no name of a tty or a file.
    fn of_declaration(error: Error, tab: &Tab) -> Self {
        let why = error.to_string().replace(&tab.tty.to_string(), "this tab");
        if why.contains('/') { Self::of_host(error) } else { Reply::refusal(409, &why).into() }
    }
}

impl Job {
    pub fn run(&self, engine: &Engine, wrap: ProcessId) -> Result<(), Failure> {
        let tab = engine.wrapped_tab(wrap).map_err(|_| no_tab())?;
        match self.task {
            Task::Check => Ok(()),
            Task::Event(agent) => {
                engine.hear_remote(&tab, agent, &Payload::parse(&self.body).0, self.at).map_err(Failure::of_host)
            }
            Task::Declare(parser) => {
                let text = str::from_utf8(&self.body)
                    .map_err(|_| Reply::refusal(400, "the words are not UTF-8 text; check the shell's locale"))?;
                let words: Vec<_> = text.lines().map(str::to_owned).collect();
                let (order, guard) = parser(&words, engine).map_err(|why| Reply::refusal(400, &why))?;
                let declared = engine.declare_remote(&tab, &order, guard, words, self.at);
                declared.map_err(|error| Failure::of_declaration(error, &tab))
            }
        }
    }
}
