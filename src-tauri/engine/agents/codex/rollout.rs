//! The rollout file, which is the only place that tells of an API error, a killed subagent or a failed call.

use std::path::Path;

use super::index;
use crate::agents::Reading;
use crate::agents::tail::{self, Line, TAIL_BYTES, Tail};
use crate::agents::tools::api_error;
use crate::jsonl::{Json, stop_if};
use crate::status::{About, Facts, Report, Reported, Trace, last_words};
use crate::text;

/// One of these is in each line that [`last_turn`] needs.
const TURN_HINTS: &[&str] = &[
    r#""task_started""#,
    r#""task_complete""#,
    r#""turn_aborted""#,
    r#""Plan""#,
    r#""thread_goal_updated""#,
    r#""update_goal""#,
];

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
        let (report, trace) = last_turn(&tail);
        let calls_ended_ms = facts.is_asking(thread).then(|| calls_ended_ms(&tail)).flatten();
        let mut trace = Trace { calls_ended_ms, ..trace };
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

/// Reads back to the start of the last turn, for how it ended and whether a plan or a goal follows it.
pub(super) fn last_turn(tail: &Tail) -> (Option<Report>, Trace) {
    let (mut last, mut trace, mut is_aborted) = (None::<Report>, Trace::default(), false);
    for line in tail.lines(TURN_HINTS) {
        let (kind, ms) = (line.text("/payload/type"), line.ms());
        match (&*line.text("/type"), &*kind) {
            ("event_msg", "task_started") => {
                trace.goal_turn_ms = ms.filter(|_| line.text("/payload/turn_attribution/turn_trigger") == "goal");
                return (last.or_else(|| line.report(Reported::Busy)), trace);
            }
            ("event_msg", "turn_aborted") => {
                (last, is_aborted) = (last.or_else(|| line.report(Reported::Interrupted)), true)
            }
            ("event_msg", "task_complete") => last = last.or_else(|| line.report(completion(&line))),
            ("event_msg", "item_completed") if line.text("/payload/item/type") == "Plan" => {
                trace.planned_ms = trace.planned_ms.max(ms);
                // A turn that says nothing but its plan has no message.
                if let Some(report) =
                    last.as_mut().filter(|report| !is_aborted && report.state == Reported::Interrupted)
                {
                    report.state = Reported::Finished("A plan is ready for you".to_owned());
                }
            }
            ("event_msg", "thread_goal_updated") if line.text("/payload/goal/status") != "active" => {
                trace.goal_ended_ms = trace.goal_ended_ms.max(ms);
            }
            // The model can only use this tool to end its goal.
            ("response_item", "function_call") if line.text("/payload/name") == "update_goal" => {
                trace.goal_ended_ms = trace.goal_ended_ms.max(ms);
            }
            _ => {}
        }
    }
    (last, trace)
}

fn completion(line: &Line) -> Reported {
    if line.at("/payload/error").raw().starts_with('{') {
        let (kind, message) = (line.text("/payload/error/codex_error_info"), line.text("/payload/error/message"));
        return Reported::Failed(api_error(&kind, &message));
    }
    let message = line.text("/payload/last_agent_message");
    // The hooks of `/review` name the reviewer's file, where the last message is JSON.
    let verdict = Json::of(&message).at("/overall_explanation").text();
    match [&verdict, &message].into_iter().find(|words| !words.is_empty()) {
        Some(words) => Reported::Finished(last_words(words)),
        // A turn ends with no message if a hook blocked its prompt, or if it was a compaction.
        None => Reported::Interrupted,
    }
}

/// This is false only if the file says that an editor or the desktop app began the session.
pub fn could_be_a_terminals(facts: &Facts) -> bool {
    let first = tail::first_line(Path::new(facts.transcript()));
    matches!(&*Line::new(&first).text("/payload/originator"), "" | "codex-tui" | "codex_cli_rs")
}
