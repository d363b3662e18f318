//! The rollout file, which is the only place that tells of an API error.

use std::path::Path;

use crate::agents::Reading;
use crate::agents::tail::{self, Tail};
use crate::agents::tools::api_error;
use crate::status::{About, Facts, Report, Reported};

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
    Reading { file: path.map(Path::to_owned), about, report: path.and_then(last_turn), ..Reading::default() }
}

fn last_turn(path: &Path) -> Option<Report> {
    let tail = Tail::of(path);
    let lines = tail.lines(&[r#""task_started""#, r#""task_complete""#, r#""turn_aborted""#, r#""Plan""#]);
    let is_plan = |line: &crate::agents::Payload| line.text("/payload/item/type") == "Plan";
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
