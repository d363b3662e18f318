//! Tells from the process table that a command was approved, for agents that send nothing then.

use parking_lot::Mutex;

use crate::agents::{Running, ToolMarker};
use crate::clock;
use crate::process::{self, Kernel, Process, ProcessId, Table};
use crate::status::{Activity, Facts};

/// How often the supervisor looks while such a dialog is open.
pub const APPROVAL_CHECK_MS: i64 = 200;
/// One look at the process table serves every open dialog.
const LOOK_LASTS_MS: i64 = 50;

static NEWCOMERS: Mutex<Newcomers> = Mutex::new(Newcomers { taken_ms: 0, since_ms: 0, processes: Vec::new() });

/// The processes that had started since one time, as they were listed at another.
struct Newcomers {
    taken_ms: i64,
    since_ms: i64,
    processes: Vec<Process>,
}

/// Whether only the process table can tell when this dialog is approved.
pub fn awaits_silent_approval(owner: &Running, activity: Activity) -> bool {
    activity == Activity::Permission && owner.agent.spec().tool_marker.is_some()
}

/// `daemon` is the process that runs the tools, if that is not the owner.
pub(super) fn notice_approval(owner: &Running, daemon: Option<ProcessId>, facts: &mut Facts) {
    let (Some(marker), Some((thread, _))) = (owner.agent.spec().tool_marker, facts.open_dialog()) else { return };
    let (thread, now_ms) = (thread.to_owned(), clock::now().ms);
    let Some(since_ms) = facts.answerable_since_ms(&thread) else { return };
    if now_ms < since_ms || facts.observed(now_ms).activity != Activity::Permission {
        return;
    }
    let mut newcomers = NEWCOMERS.lock();
    if !(0..LOOK_LASTS_MS).contains(&(now_ms - newcomers.taken_ms)) || since_ms < newcomers.since_ms {
        *newcomers = Newcomers { taken_ms: now_ms, since_ms, processes: process::started_since(since_ms) };
    }
    let thread_id = if thread.is_empty() { facts.session_id() } else { &thread };
    let is_tool = |child: &&Process| {
        let variables = Kernel.environment(child.id.pid).unwrap_or_default();
        match marker {
            // macOS hides the variables of its own programs, which the shells are, but not their arguments.
            _ if variables.is_empty() => facts.asks_about(&thread, &Kernel.arguments(child.id.pid)),
            ToolMarker::Set(name) => variables.get(name).is_some(),
            ToolMarker::HoldsThread(name) => variables.get(name) == Some(thread_id),
        }
    };
    let children = newcomers.processes.iter().filter(|child| child.parent == daemon.unwrap_or(owner.process.id).pid);
    let mut tools: Vec<_> = children.filter(is_tool).map(|child| child.id).collect();
    tools.sort();
    for tool in tools {
        facts.notice_process(&thread, Kernel.arguments(tool.pid), tool.started_ms());
    }
}
