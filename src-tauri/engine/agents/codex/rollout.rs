//! The rollout file, which is the only place that tells of an API error, a killed subagent or a failed call.

use std::path::Path;

use crate::agents::tail::{self, Tail};
use crate::agents::tools::api_error;
use crate::agents::{Payload, Reading};
use crate::clock;
use crate::status::{About, Facts, Report, Reported, Trace};

pub fn read(folder: &Path, facts: &Facts) -> Reading {
    let path = Some(Path::new(facts.transcript())).filter(|path| path.is_absolute());
    let session_id = facts.session_id().to_owned();
    let index = Tail::of(&folder.join("session_index.jsonl"));
    let titled = index
        .lines(&[&session_id])
        .find(|line| line.text("/id") == session_id)
        .map(|line| line.headline("/thread_name"));
    // An old session's line may have left the index's tail.
    let title = titled
        .or_else(|| (facts.found.session_id == session_id).then(|| facts.found.title.clone()))
        .unwrap_or_default();
    let about = Some(About { session_id, title, ..About::default() });
    let mut reading = Reading { file: path.map(Path::to_owned), about, ..Reading::default() };
    let subagents = facts.subagent_transcripts().map(|(id, path)| (id, Path::new(path)));
    for (thread, path) in
        path.map(|path| ("", path)).into_iter().chain(subagents.filter(|(_, path)| path.is_absolute()))
    {
        let tail = Tail::of(path);
        let report = last_turn(&tail);
        let mut trace = Trace::default();
        if facts.is_asking(thread) {
            trace.calls_ended_ms = calls_ended_ms(&tail);
        }
        if thread.is_empty() {
            reading.report = report;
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
    let is_a = |line: &Payload, ending| line.text("/payload/type").ends_with(ending);
    let items = tail.lines(&[r#"_call""#, r#"_call_output""#]).filter(|line| line.text("/type") == "response_item");
    let output = items.skip_while(|line| !is_a(line, "_call")).find(|line| is_a(line, "_call_output"))?;
    clock::parse_iso(output.text("/timestamp"))
}

fn last_turn(tail: &Tail) -> Option<Report> {
    let lines = tail.lines(&[r#""task_started""#, r#""task_complete""#, r#""turn_aborted""#, r#""Plan""#]);
    let is_plan = |line: &Payload| line.text("/payload/item/type") == "Plan";
    let mut events = lines.filter(|line| {
        line.text("/type") == "event_msg" && (line.text("/payload/type") != "item_completed" || is_plan(line))
    });
    let last = events.find(|line| !is_plan(line))?;
    let state = match last.text("/payload/type") {
        "task_started" => Reported::Busy,
        "turn_aborted" => Reported::Interrupted,
        "task_complete" if last.0["payload"]["error"].is_object() => Reported::Failed(api_error(
            &last.id("/payload/error/codex_error_info"),
            last.text("/payload/error/message"),
        )),
        "task_complete" if events.next().is_some_and(|line| is_plan(&line)) => {
            Reported::Finished("A plan is ready for you".to_owned())
        }
        // A prompt that a hook blocked, or a compaction.
        "task_complete" if last.text("/payload/last_agent_message").is_empty() => Reported::Interrupted,
        "task_complete" => Reported::Finished(last.headline("/payload/last_agent_message")),
        _ => return None,
    };
    tail::report(&last, state)
}

/// False only if the file says that an editor or the desktop app began the session.
pub fn could_be_a_terminals(facts: &Facts) -> bool {
    let meta = tail::first_line(Path::new(facts.transcript()));
    matches!(meta.text("/payload/originator"), "" | "codex-tui" | "codex_cli_rs")
}
