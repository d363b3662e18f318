//! Gives an answer, and finds out whether it was the one that counted.
//!
//! The daemon ignores a late answer without a word, and says of a request only that it is resolved, not by whom.

use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

use super::client::{Client, TIMEOUT};
use super::{LOOK_AGAIN, listed};
use crate::agents::request::{Answer, Request, RequestKind, outdated};
use crate::agents::tail::Tail;
use crate::status::Facts;
use crate::{Error, Result, refusal};

/// A denial shows sooner than this. Nothing shows that a command was allowed until it ends.
const DENIAL_SHOWS: Duration = Duration::from_millis(200);
/// A question's answer is in the rollout sooner than this, unless a call before it still runs.
const ANSWER_SHOWS: Duration = Duration::from_millis(1500);

pub fn give(client: &mut Client, facts: &Facts, request: &Request, answer: &Answer) -> Result<()> {
    if !listed::requests(client, facts)?.contains(request) {
        return Err(outdated());
    }
    client.check_time()?;
    let Answer::Deny { message: Some(text) } = answer else { return settle(client, facts, request, answer) };
    // A denial carries no words. These wait in the turn, and reach the model together with it.
    let turn = &request.handle["params"]["turnId"];
    client.call("turn/steer", json!({"expectedTurnId": turn, "input": [{"type": "text", "text": text}]}))?;
    settle(client, facts, request, answer).map_err(|error| error.with_remedy("Codex has your message all the same"))
}

fn overtaken() -> Error {
    refusal!("that request was answered in its tab first")
}

fn unconfirmed() -> Error {
    refusal!("Codex did not confirm the answer"; "look at its tab")
}

fn settle(client: &mut Client, facts: &Facts, request: &Request, answer: &Answer) -> Result<()> {
    let (id, asked) = (&request.handle["id"], &request.handle["params"]);
    let is_resolved = |message: &Value| listed::resolves(message, id);
    if client.heard.iter().any(is_resolved) {
        return Err(overtaken());
    }
    let result = result(request, answer);
    match &result {
        Some(result) => client.send(&json!({"id": id, "result": result}))?,
        None => drop(client.call("turn/interrupt", json!({"turnId": asked["turnId"]}))?),
    }
    client.hear(TIMEOUT, is_resolved)?.ok_or_else(unconfirmed)?;
    match request.kind {
        RequestKind::Question => check_output(facts, asked, result)?,
        _ => check_decision(client, asked, matches!(answer, Answer::Allow { .. }))?,
    }
    // The turn's end is awaited so that the dot shows it when the user next looks.
    if *answer == (Answer::Deny { message: None }) {
        client.hear(TIMEOUT, |message| message["method"] == "turn/completed").ok();
    }
    Ok(())
}

/// A question has no response that ends the turn.
fn result(request: &Request, answer: &Answer) -> Option<Value> {
    Some(match (answer, request.kind == RequestKind::Question) {
        (Answer::Picks(picks), _) => {
            let questions = request.handle["params"]["questions"].as_array().into_iter().flatten();
            let ids = questions.filter_map(|asked| asked["id"].as_str().map(str::to_owned));
            json!({"answers": Map::from_iter(ids.zip(picks.iter().map(|chosen| json!({"answers": chosen}))))})
        }
        (Answer::Deny { message: None }, true) => return None,
        (Answer::Deny { message: Some(_) }, true) => json!({"answers": {}}),
        (Answer::Deny { message: None }, false) => json!({"decision": "cancel"}),
        (Answer::Deny { message: Some(_) }, false) => json!({"decision": "decline"}),
        (Answer::Allow { .. }, _) => json!({"decision": "accept"}),
    })
}

/// The item's end tells whether it was denied. An allowed one ends before its turn, unless that was interrupted.
fn check_decision(client: &mut Client, asked: &Value, is_allowed: bool) -> Result<()> {
    let ends = |message: &Value| {
        let (method, told) = (&message["method"], &message["params"]);
        method == "turn/completed" || (method == "item/completed" && told["item"]["id"] == asked["itemId"])
    };
    let end = client.hear(if is_allowed { DENIAL_SHOWS } else { TIMEOUT }, ends)?;
    let has_run = end.map(|end| end["params"]["item"]["status"].as_str().is_some_and(|status| status != "declined"));
    match has_run {
        Some(has_run) if has_run != is_allowed => Err(overtaken()),
        None if !is_allowed => Err(refusal!("that request seems to have been allowed in its tab first")),
        _ => Ok(()),
    }
}

/// The rollout has what the model was given: the answers as JSON, or that the question was aborted.
fn check_output(facts: &Facts, asked: &Value, ours: Option<Value>) -> Result<()> {
    let (call, began) = (asked["itemId"].as_str().unwrap_or_default(), Instant::now());
    while began.elapsed() < ANSWER_SHOWS {
        let tail = Tail::of(Path::new(facts.transcript()));
        if let Some(line) = tail.lines(&["function_call_output"]).find(|line| line.text("/payload/call_id") == call) {
            let output = line.text("/payload/output");
            let is_ours = match serde_json::from_str::<Value>(&output) {
                Ok(given) => Some(given) == ours,
                // Codex also cuts a very long answer short.
                Err(_) => ours.is_none() || output.starts_with('{'),
            };
            return if is_ours { Ok(()) } else { Err(overtaken()) };
        }
        sleep(LOOK_AGAIN);
    }
    Ok(())
}
