//! A subagent may not declare its parent's status.

use super::Engine;
use crate::owners::Tab;
use crate::process::{self, Kernel, Table};
use crate::status::{Caller, Hooks};
use crate::{Result, refusal};

/// What the caller's flags and variables say about it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Guard {
    /// `--force`, `--boot` or `CLAUDE_COLORDOTS_FORCE=1`.
    pub forced: bool,
    /// `CLAUDE_CODE_CHILD_SESSION`. Claude Code sets it in every shell, so it is only a last resort.
    pub child_session: bool,
    /// `CLAUDE_CODE_BRIDGE_SESSION_ID`: a Remote Control session, which owns its tab.
    pub bridge: bool,
}

#[derive(Debug, PartialEq)]
pub enum Refusal {
    Subagent,
    MaybeSubagent,
}

impl Guard {
    pub fn from_environment(forced: bool) -> Self {
        let value = |name| std::env::var_os(name).unwrap_or_default();
        Self {
            forced: forced || value("CLAUDE_COLORDOTS_FORCE") == "1",
            child_session: !value("CLAUDE_CODE_CHILD_SESSION").is_empty(),
            bridge: !value("CLAUDE_CODE_BRIDGE_SESSION_ID").is_empty(),
        }
    }

    /// Where hooks report for the tab they decide, since only they can tell a subagent from its parent.
    pub fn judge(self, hooks: &Hooks, caller: impl FnOnce() -> Caller) -> Option<Refusal> {
        match hooks.heard_at {
            _ if self.forced => None,
            Some(_) => hooks.is_subagent(&caller()).then_some(Refusal::Subagent),
            None => (self.child_session && !self.bridge).then_some(Refusal::MaybeSubagent),
        }
    }
}

impl Engine {
    /// The caller's tab, if the caller may declare its status.
    pub fn declarable_tab(&self, guard: Guard) -> Result<Tab> {
        let tab = self.own_tab()?;
        let caller = || {
            let below_agent = Kernel
                .ancestry(process::own_pid())
                .take_while(|ancestor| self.owners().recognise(ancestor.clone()).is_none());
            let command_lines: Vec<_> = below_agent.map(|ancestor| Kernel.arguments(ancestor.id.pid)).collect();
            Caller {
                arguments: command_lines.first().and_then(|own| own.get(1..)).unwrap_or_default().to_vec(),
                command_lines,
            }
        };
        match guard.judge(&self.session(&tab, "").facts.hooks, caller) {
            None => Ok(tab),
            Some(Refusal::Subagent) => {
                Err(refusal!("a subagent may not set its parent's status"; "tell the main agent instead"))
            }
            Some(Refusal::MaybeSubagent) => Err(refusal!(
                "this may be a subagent, and no hook reports for this tab to tell";
                "run `status install`, or pass --force if this session owns its tab"
            )),
        }
    }
}
