//! HANDOVER: delete this file. app imports `terminals::Scope`. insight/launch/mod.rs calls
//! `Openers::among(…).choose(settings.terminal)?.open(&start, settings.open_in, &Spawner::new(…))`, as
//! insight/snapshots/restore.rs does.

pub use super::Scope;
use super::layout::NewPane;
use super::{Jump, LaunchTerminal, OpenIn, Opener, Openers, Spawner};
use crate::{Engine, Result};

/// What agents set for their own children. With these, a new agent would take itself for a nested one.
const OF_AGENTS: &[&str] = &[
    "AGENT",
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_AGENT_SDK_*",
    "CLAUDE_CODE_*",
    "CLAUDE_ENV_FILE",
    "CLAUDE_PID",
    "CLAUDE_PROJECT_DIR",
    "CODEX_CI",
    "CODEX_SANDBOX*",
    "CODEX_SESSION_ID",
    "CODEX_THREAD_ID",
    "GEMINI_CLI",
    "GEMINI_PROJECT_DIR",
    "GEMINI_SESSION_ID",
    "OPENCODE",
    "OPENCODE_PID",
    "PI_CODING_AGENT",
];

pub fn spawner() -> Spawner {
    Spawner::new(OF_AGENTS.iter().copied())
}

pub struct Chosen(Box<dyn Opener>);

pub fn choose(engine: &Engine, wanted: LaunchTerminal) -> Result<Chosen> {
    Openers::among(engine.owners().tabs().iter().map(|tab| &tab.owner.environment)).choose(wanted).map(Chosen)
}

impl Chosen {
    pub fn open(&self, start: &NewPane, open_in: OpenIn) -> Result<Jump> {
        self.0.open(start, open_in, &spawner())
    }
}
