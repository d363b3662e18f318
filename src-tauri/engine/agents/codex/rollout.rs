//! The rollout file, which is the only place that tells of an API error, a killed subagent or a failed call.

use std::path::Path;

use super::index;
use crate::agents::Reading;
use crate::agents::tail::{self, Line, TAIL_BYTES, Tail};
use crate::agents::tools::api_error;
use crate::jsonl::stop_if;
use crate::status::{About, Facts, Report, Reported, Trace};
use crate::text;

/// Reads the session's title, the end of its last turn, and the same for each subagent from the subagent's own file.
pub fn read(folder: &Path, facts: &Facts) -> Reading {
    let session_id = facts.session_id().to_owned();
    let mut titled = None;
    index::visit_names(folder, TAIL_BYTES, &session_id, |id, name| {
        titled = (id == session_id).then(|| text::headline(name));
        stop_if(titled.is_some())
    });
    // An old session's line may have left the index's tail.
    let known = (facts.found.session_id == session_id).then(|| facts.found.title.clone());
    let title = titled.or(known).unwrap_or_default();
    let about = Some(About { session_id, title, ..About::default() });
    let mut reading = Reading { about, ..Reading::default() };
    let threads = [("", facts.transcript())].into_iter().chain(facts.subagent_transcripts());
    for (thread, path) in threads.map(|(id, path)| (id, Path::new(path))).filter(|(_, path)| path.is_absolute()) {
        let tail = Tail::of(path);
        let report = last_turn(&tail);
        let calls_ended_ms = facts.is_asking(thread).then(|| calls_ended_ms(&tail)).flatten();
        let mut trace = Trace { calls_ended_ms, ..Trace::default() };
        if thread.is_empty() {
            (reading.file, reading.report) = (Some(path.to_owned()), report);
        } else {
            trace.turn_ended_ms = report.filter(|report| report.state != Reported::Busy).map(|report| report.ms);
            // Between the parent's turns, only a subagent's file can change without a hook.
            if trace.turn_ended_ms.is_none() && !facts.hooks.is_mid_turn() {
                reading.file = Some(path.to_owned());
            }
        }
        if trace != Trace::default() {
            reading.traces.push((thread.to_owned(), trace));
        }
    }
    reading
}

/// A call that fails or is declined sends no hook. But the model replies only once it has every
/// output, so a call that follows an output shows that all earlier calls were over by then.
fn calls_ended_ms(tail: &Tail) -> Option<i64> {
    let is_a = |line: &Line, ending| line.text("/payload/type").ends_with(ending);
    let items = tail.lines(&[r#"_call""#, r#"_call_output""#]).filter(|line| line.text("/type") == "response_item");
    let output = items.skip_while(|line| !is_a(line, "_call")).find(|line| is_a(line, "_call_output"))?;
    output.ms()
}

fn last_turn(tail: &Tail) -> Option<Report> {
    let lines = tail.lines(&[r#""task_started""#, r#""task_complete""#, r#""turn_aborted""#, r#""Plan""#]);
    let is_plan = |line: &Line| line.text("/payload/item/type") == "Plan";
    let mut events = lines.filter(|line| {
        line.text("/type") == "event_msg" && (line.text("/payload/type") != "item_completed" || is_plan(line))
    });
    let last = events.find(|line| !is_plan(line))?;
    let state = match &*last.text("/payload/type") {
        "task_started" => Reported::Busy,
        "turn_aborted" => Reported::Interrupted,
        "task_complete" if last.at("/payload/error").raw().starts_with('{') => Reported::Failed(api_error(
            &last.text("/payload/error/codex_error_info"),
            &last.text("/payload/error/message"),
        )),
        "task_complete" if events.next().is_some_and(|line| is_plan(&line)) => {
            Reported::Finished("A plan is ready for you".to_owned())
        }
        // A turn ends with no message if a hook blocked its prompt, or if it was a compaction.
        "task_complete" if last.text("/payload/last_agent_message").is_empty() => Reported::Interrupted,
        "task_complete" => Reported::Finished(text::headline(&last.text("/payload/last_agent_message"))),
        _ => return None,
    };
    last.report(state)
}

/// This is false only if the file says that an editor or the desktop app began the session.
pub fn could_be_a_terminals(facts: &Facts) -> bool {
    let originator = tail::text_in_first_line(Path::new(facts.transcript()), "/payload/originator");
    matches!(&*originator, "" | "codex-tui" | "codex_cli_rs")
}
