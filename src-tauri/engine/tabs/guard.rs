//! A subagent may not declare its parent's status.

use crate::Engine;
use crate::owners::Tab;
use crate::process::{self, Kernel, Table};
use crate::status::{Caller, Hooks};
use crate::{Result, agents, refusal, sessions};

/// What the caller's flags and variables say about it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Guard {
    /// The caller vouches that its session owns the tab.
    pub forced: bool,
    /// Its variables are those of a subagent's shell. A main agent's may be the same, so this is only a last resort.
    pub child_session: bool,
    /// Its session is controlled from elsewhere, and owns its tab although it looks like a child.
    pub is_remote_controlled: bool,
}

impl Guard {
    pub fn from_environment(forced: bool) -> Self {
        let is_set = process::has_variable;
        let hints = || agents::ALL.iter().filter_map(|agent| agent.spec().subagent_variables);
        Self {
            forced,
            child_session: hints().any(|hint| is_set(hint.maybe_subagent)),
            is_remote_controlled: hints().any(|hint| is_set(hint.owns_tab)),
        }
    }

    /// Where hooks report for the tab they decide, since only they can tell a subagent from its parent.
    pub fn check(self, hooks: &Hooks, caller: impl FnOnce() -> Caller) -> Result<()> {
        match hooks.heard_at {
            _ if self.forced => Ok(()),
            Some(_) if hooks.is_subagent(&caller()) => {
                Err(refusal!("a subagent may not set its parent's status"; "tell the main agent instead"))
            }
            None if self.child_session && !self.is_remote_controlled => Err(refusal!(
                "this may be a subagent, and no hook reports for this tab to tell";
                "run `status install`, or pass --force if this session owns its tab"
            )),
            _ => Ok(()),
        }
    }
}

/// The caller's tab, if the caller may declare its status.
pub fn declarable(engine: &Engine, guard: Guard) -> Result<Tab> {
    let tab = super::own(engine)?;
    let caller = || {
        let below_agent = Kernel
            .ancestry(process::own_pid())
            .take_while(|ancestor| engine.owners().recognise(ancestor.clone()).is_none());
        let command_lines: Vec<_> = below_agent.map(|ancestor| Kernel.arguments(ancestor.id.pid)).collect();
        Caller {
            arguments: command_lines.first().and_then(|own| own.get(1..)).unwrap_or_default().to_vec(),
            command_lines,
        }
    };
    guard.check(&sessions::of_tab(engine, &tab).facts.hooks, caller).map(|()| tab)
}
