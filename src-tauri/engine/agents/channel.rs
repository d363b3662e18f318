//! How an agent is answered without typing into its tab. The rules that hold for all agents are in `inbox`.

use std::path::Path;
use std::time::Instant;

use serde_json::Value;

use super::Running;
use super::request::{Answer, Request};
use crate::process::ProcessId;
use crate::status::Facts;
use crate::{Result, refusal};

/// Leads to a process of ours inside the agent.
pub trait Line {
    /// Has that process print a JSON object, and returns once that is confirmed. It is never sent again.
    fn send(&self, message: Value) -> Result<()>;
}

/// A live session in a tab, and the ways into it that exist now.
pub struct Reach<'a> {
    /// The agent's settings folder.
    pub folder: &'a Path,
    pub running: &'a Running,
    pub facts: &'a Facts,
    /// The daemon or worker that runs the session, if the tab only shows it.
    pub daemon: Option<ProcessId>,
    /// After this no answer or reply may be sent any more. A [`Line`] has a time limit of its own.
    pub until: Instant,
    /// The `status hook --wait` that told of the request in hand, while it waits.
    pub hook: Option<&'a dyn Line>,
    /// The `status listen` that the session's process keeps.
    pub listener: Option<&'a dyn Line>,
}

/// The error is a sentence that tells the user why only the tab will do.
pub type Possible = Result<(), &'static str>;

/// None of this is called unless the user has turned answers on. Each call may take a few seconds at most.
pub trait Channel: Sync {
    /// The main thread's open requests, oldest first, for an agent that must be asked for them. With `None`, they are
    /// the ones that its hooks told of. It is called only while a dialog is open.
    fn requests(&self, _reach: &Reach) -> Option<Result<Vec<Request>>> {
        None
    }

    /// `thread` is a subagent's id, or empty for the main agent.
    fn can_answer(&self, reach: &Reach, thread: &str, request: &Request) -> Possible;

    /// The request is open and can be answered, and the answer is a whole one.
    fn answer(&self, reach: &Reach, request: &Request, answer: &Answer) -> Result<()>;

    fn can_reply(&self, reach: &Reach) -> Possible;

    /// Gives the session a prompt, which follows its turn if it works. No request is open.
    fn reply(&self, reach: &Reach, text: &str) -> Result<()>;

    /// Ends a turn that runs in the agent's daemon, where it would outlive its tab.
    fn interrupt(&self, _reach: &Reach) -> Result<()> {
        Err(refusal!("only its tab can interrupt it"))
    }
}
