//! What a running session's chat file tells: whether it can be resumed, and of an Esc or an API error.

use std::path::Path;

use serde_json::Value;

use crate::agents::tail::{Line, Tail};
use crate::agents::tools::api_error;
use crate::files;
use crate::status::{Report, Reported};

/// A resumed session can name a new file beside the one that holds it. Both end in the start of its id.
pub fn has_conversation(transcript: &Path) -> bool {
    let id = |path: &Path| Some(path.file_stem()?.to_str()?.rsplit('-').next()?.to_owned());
    let chats = std::fs::read_dir(files::folder_of(transcript)).into_iter().flatten().flatten();
    chats.map(|entry| entry.path()).any(|path| id(&path) == id(transcript) && holds_conversation(&path))
}

/// Gemini CLI writes a file as it starts, and finds no session in one that holds only its own preamble and commands.
fn holds_conversation(path: &Path) -> bool {
    let Ok(text) = files::read_text(path, files::MIB) else { return true };
    let text = text.unwrap_or_default();
    serde_json::Deserializer::from_str(&text).into_iter::<Value>().any(|record| {
        // Whether a damaged file can be resumed is for Gemini to say.
        let Ok(record) = record else { return true };
        let listed = [&record["messages"], &record["$set"]["messages"]].into_iter().filter_map(Value::as_array);
        listed.flatten().chain([&record]).any(is_conversation)
    })
}

fn is_conversation(message: &Value) -> bool {
    let text = message["content"].as_str().or(message["content"][0]["text"].as_str()).unwrap_or_default().trim_start();
    let is_prompt = !["/", "?", "<session_context>", "<hook_context>"].iter().any(|opening| text.starts_with(opening));
    message["type"] == "gemini" || (message["type"] == "user" && is_prompt)
}

pub fn last_mishap(path: &Path) -> Option<Report> {
    Tail::of(path).lines(&["Request cancelled", "API Error", "has been halted"]).find_map(|line| mishap(&line))
}

pub fn mishap(line: &Line) -> Option<Report> {
    match (&*line.text("/type"), &*line.text("/content")) {
        ("info", said) if said.starts_with("Request cancelled") => line.report(Reported::Interrupted),
        ("info", said) if said.contains("The request has been halted") => line.report(Reported::Interrupted),
        ("error", said) => line.report(Reported::Failed(api_error("", said))),
        _ => None,
    }
}
