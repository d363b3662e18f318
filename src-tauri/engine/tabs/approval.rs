//! Tells from the process table that a command was approved, for agents that send nothing then.

use super::Engine;
use crate::agents::Running;
use crate::agents::ToolMarker;
use crate::clock;
use crate::process::{self, Kernel, Process, ProcessId, Table};
use crate::status::{Activity, Facts};

/// How often the supervisor looks while such a dialog is open.
pub const APPROVAL_CHECK_MS: i64 = 200;
/// One look at the process table serves every open dialog.
const LOOK_LASTS_MS: i64 = 50;

#[derive(Default)]
pub(super) struct Newcomers {
    taken_ms: i64,
    since_ms: i64,
    processes: Vec<Process>,
}

/// Whether only the process table can tell when this dialog is approved.
pub fn awaits_silent_approval(owner: &Running, activity: Activity) -> bool {
    activity == Activity::Permission && owner.agent.tool_marker().is_some()
}

impl Engine {
    /// `host` is the process that runs the tools, if that is not the owner.
    pub(super) fn notice_approval(&self, owner: &Running, host: Option<ProcessId>, facts: &mut Facts) {
        let (Some(marker), Some((thread, _))) = (owner.agent.tool_marker(), facts.open_dialog()) else { return };
        let (thread, now_ms) = (thread.to_owned(), clock::now().ms);
        let Some(since_ms) = facts.answerable_since_ms(&thread) else { return };
        if now_ms < since_ms || facts.observed(now_ms).activity != Activity::Permission {
            return;
        }
        let mut newcomers = self.newcomers.lock();
        if !(0..LOOK_LASTS_MS).contains(&(now_ms - newcomers.taken_ms)) || since_ms < newcomers.since_ms {
            *newcomers = Newcomers { taken_ms: now_ms, since_ms, processes: process::started_since(since_ms) };
        }
        let thread_id = if thread.is_empty() { facts.session_id() } else { &thread };
        let is_tool = |child: &&Process| {
            let variables = Kernel.environment(child.id.pid).unwrap_or_default();
            match marker {
                ToolMarker::Set(name) => variables.get(name).is_some(),
                ToolMarker::HoldsThread(name) => variables.get(name) == Some(thread_id),
            }
        };
        let children = newcomers.processes.iter().filter(|child| child.parent == host.unwrap_or(owner.process.id).pid);
        let mut tools: Vec<_> = children.filter(is_tool).map(|child| child.id).collect();
        tools.sort();
        for tool in tools {
            facts.notice_process(&thread, Kernel.arguments(tool.pid), tool.started_ms());
        }
    }
}
