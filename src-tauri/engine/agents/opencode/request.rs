//! What a dialog asks. The plugin adds the call that it is for, since the request leaves out much of that.

use serde_json::{Map, Value, json};

use crate::agents::Payload;
use crate::agents::request::Request;

pub fn of_event(payload: &Payload) -> Option<Request> {
    // The id becomes a part of an address.
    let is_id = |id: &&str| !id.is_empty() && id.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    let id = payload.0["id"].as_str().filter(is_id)?;
    let request = match payload.event_name() {
        "question.asked" => question(payload),
        _ if payload.0.get("tool").is_some() && payload.0.get("call").is_none() => permission(payload).in_part(),
        _ => permission(payload),
    };
    Some(Request { handle: json!({"id": id, "thread": payload.id("/agent_id")}), ..request })
}

fn question(payload: &Payload) -> Request {
    let asked = &payload.0["questions"];
    let mut request = Request::of_call("question", &json!({"questions": asked}), "");
    for (index, question) in request.questions.iter_mut().enumerate() {
        question.free_text = asked[index]["custom"] != false;
    }
    request
}

fn permission(payload: &Payload) -> Request {
    let (name, told, call) = (payload.text("/permission"), &payload.0["metadata"], &payload.0["call"]);
    let fields = |value: &Value| value.as_object().cloned().unwrap_or_default();
    let mut input = Map::from_iter(fields(&call["args"]).into_iter().chain(fields(told)));
    match name {
        "bash" if input.contains_key("command") => Request::of_call(name, &input.into(), payload.text("/cwd")),
        "edit" if told["files"].is_array() => {
            Request::of_diffs(&Vec::from_iter(payload.list("/metadata/files").into_iter().flatten().map(patched)))
        }
        "edit" if told["diff"].is_string() => {
            Request::of_diffs(&[(payload.text("/metadata/filepath").to_owned(), payload.text("/metadata/diff"))])
        }
        _ => {
            let patterns = payload.list("/patterns").into_iter().flatten().filter_map(Value::as_str);
            let patterns = Vec::from_iter(
                patterns.filter(|pattern| *pattern != "*" && !input.values().any(|given| given == pattern)),
            );
            // The request repeats some of the call's fields under other names.
            let args = fields(&call["args"]);
            input.retain(|name, value| args.contains_key(name) || !args.values().any(|given| given == value));
            input.extend((!patterns.is_empty()).then(|| ("for".to_owned(), patterns.join(", ").into())));
            let tool = call["name"].as_str().unwrap_or(name);
            let wish = match name {
                "external_directory" => format!("use {tool} outside the project"),
                "doom_loop" => format!("repeat a call of {tool}"),
                _ => format!("use {name}"),
            };
            Request::of_fields(wish, input)
        }
    }
}

fn patched(file: &Value) -> (String, &str) {
    let path = file["filePath"].as_str().unwrap_or_default();
    let heading = match (file["type"].as_str(), file["movePath"].as_str()) {
        (_, Some(new_path)) => format!("Move {path} to {new_path}"),
        (Some("add"), _) => format!("Write {path}"),
        (Some("delete"), _) => format!("Delete {path}"),
        _ => format!("Edit {path}"),
    };
    (heading, file["patch"].as_str().unwrap_or_default())
}
