//! A waiting `PermissionRequest` hook gives the decision, and our plugin gives a prompt.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::Claude;
use crate::agents::Payload;
use crate::agents::channel::{Channel, Possible, Reach};
use crate::agents::request::{Answer, PlanMode, Question, Request, RequestKind};
use crate::status::Reported;
use crate::{Error, Result, refusal};

/// Without one of these, Claude Code would go back to the mode that it had before planning, whichever that was.
const PLAN_MODES: [(&str, &str); 2] = [("default", "Ask before edits"), ("acceptEdits", "Accept edits")];
const NO_HOOK: &str = "It was asked while Dotbar was not waiting for it, so only its tab can answer.";
const NO_PLUGIN: &str = "Dotbar's plugin is not running in this session. Try /reload-plugins in its tab.";

pub fn request(payload: &Payload) -> Option<Request> {
    let mut request = Request::of_hook(payload, payload.text("/cwd"))?;
    let input = &payload.0["tool_input"];
    if request.kind != RequestKind::Permission {
        request.handle = input.clone();
    }
    if request.kind == RequestKind::Plan {
        request.file = input["planFilePath"].as_str().map(Into::into);
        request.details.retain(|detail| detail.name != "planFilePath");
        request.modes = PLAN_MODES.map(|(id, label)| PlanMode { id: id.into(), label: label.into() }).into();
    }
    // Answers are filed under their questions' texts.
    if BTreeSet::from_iter(request.questions.iter().map(|asked| &asked.question)).len() < request.questions.len() {
        request = request.for_tab_only("Two of its questions read the same, so only its tab can tell them apart.");
    }
    Some(request)
}

/// Several picks are one text, as the tab's own dialog writes them.
fn joined(asked: &Question, picks: &[String]) -> String {
    let is_unclear = |pick: &str| asked.multiple && pick.contains([',', '"']);
    let each = picks.iter().map(|pick| if is_unclear(pick) { json!(pick).to_string() } else { pick.clone() });
    each.collect::<Vec<_>>().join(", ")
}

fn decision(request: &Request, answer: &Answer) -> Value {
    let input_with = |key: &str, value: Value| {
        let mut input = request.handle.clone();
        input[key] = value;
        input
    };
    match answer {
        // An input that is echoed would leave the dialog open under an `ask` rule.
        Answer::Allow { mode: None } => json!({"behavior": "allow"}),
        Answer::Allow { mode: Some(mode) } => json!({
            "behavior": "allow",
            "updatedInput": input_with("plan", json!(request.text)),
            "updatedPermissions": [{"type": "setMode", "mode": mode, "destination": "session"}],
        }),
        Answer::Deny { message: Some(message) } => json!({"behavior": "deny", "message": message}),
        Answer::Deny { message: None } => {
            json!({"behavior": "deny", "message": "The user said no.", "interrupt": true})
        }
        Answer::Picks(picks) => {
            let each = request.questions.iter().zip(picks);
            let answers =
                Map::from_iter(each.map(|(asked, picks)| (asked.question.clone(), joined(asked, picks).into())));
            json!({"behavior": "allow", "updatedInput": input_with("answers", answers.into())})
        }
    }
}

impl Channel for Claude {
    fn can_answer(&self, reach: &Reach, thread: &str, _request: &Request) -> Possible {
        if !thread.is_empty() {
            return Err("Claude Code would hide a subagent's dialog while Dotbar waited, so only its tab can answer.");
        }
        reach.hook.map(drop).ok_or(NO_HOOK)
    }

    fn answer(&self, reach: &Reach, request: &Request, answer: &Answer) -> Result<()> {
        let output = json!({"hookEventName": "PermissionRequest", "decision": decision(request, answer)});
        reach.hook.ok_or_else(|| Error::refused(NO_HOOK))?.send(json!({"hookSpecificOutput": output}))
    }

    fn can_reply(&self, reach: &Reach) -> Possible {
        // The text would wait under the menu, which may lead to another conversation.
        if reach.facts.report().is_some_and(|report| report.state == Reported::Dialog) {
            return Err("A menu is open in its tab.");
        }
        reach.listener.map(drop).ok_or(NO_PLUGIN)
    }

    fn reply(&self, reach: &Reach, text: &str) -> Result<()> {
        if text.trim_start().starts_with('/') {
            return Err(
                refusal!("Claude Code takes a text that starts with / only in its tab"; "put a word before it"),
            );
        }
        let listener = reach.listener.ok_or_else(|| Error::refused(NO_PLUGIN))?;
        listener.send(json!({"session": reach.facts.session_id(), "text": text}))
    }
}
