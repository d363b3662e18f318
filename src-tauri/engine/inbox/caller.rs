//! Agents do not answer for the user. This stops accidents and sandboxes, not hostile code that runs as the user.

use crate::Engine;
use crate::process::{self, Kernel, Pid, Table};

const UNDER_AGENT: &str = "An agent may not read requests, answer or reply for the user.";
const ELSEWHERE: &str = "A sandbox or a container may not read requests, answer or reply for the user.";

/// Why the process at the other end of the supervisor's socket is not the user. It has no pid if we cannot see it.
pub fn bar_peer(engine: &Engine, peer: Option<Pid>) -> Option<&'static str> {
    let Some(pid) = peer.filter(|&pid| pid > 0 && process::is_in_our_pid_namespace(pid)) else {
        return Some(ELSEWHERE);
    };
    // The app's own window is the user's, whoever started the app.
    if pid == process::own_pid() {
        return None;
    }
    let (owners, above_us) = (engine.owners(), Vec::from_iter(Kernel.ancestry(process::own_pid())));
    // An agent with another HOME that started the supervisor too has both for its tools, as in a test.
    let is_agent = |above: process::Process| {
        let is_shared = above_us.iter().any(|ours| ours.id == above.id);
        if is_shared { owners.ours(above) } else { owners.recognise(above) }.is_some()
    };
    let mut ancestry = Kernel.ancestry(pid).peekable();
    (ancestry.peek().is_none() || ancestry.any(is_agent)).then_some(UNDER_AGENT)
}

/// The same for this process, when there is no supervisor to judge.
pub fn bar_self(engine: &Engine) -> Option<&'static str> {
    Kernel.ancestry(process::own_pid()).any(|above| engine.owners().ours(above).is_some()).then_some(UNDER_AGENT)
}
