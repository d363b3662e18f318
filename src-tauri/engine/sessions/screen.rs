//! Looks at when an agent's terminal was last typed in and drawn on. Nothing on the screen is read.

use crate::agents::Running;
use crate::status::Facts;

pub(super) fn notice_screen(owner: &Running, facts: &mut Facts, now_ms: i64) {
    let Some(tty) = &owner.process.tty else { return };
    if owner.agent.spec().draws_only_at_work {
        if let Some((typed_ms, drawn_ms)) = tty.last_input_ms().zip(tty.last_output_ms()) {
            facts.notice_screen(typed_ms, drawn_ms, now_ms);
        }
    } else if facts.has_planned()
        && let Some(typed_ms) = tty.last_input_ms()
    {
        facts.notice_key(typed_ms, now_ms);
    }
}
