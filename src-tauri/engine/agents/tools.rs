//! Describes a tool call, a dialog or an error in one line. Agents name their tools differently but their inputs alike.

use serde_json::Value;

use super::{Payload, shell};
use crate::status::{CallId, Dialog, EventKind, Fingerprint, Need, Queue};
use crate::text;

const TOOL_NAME_CHARS: usize = 40;

/// `mcp__github__create_issue` reads better as `github create_issue`.
pub fn readable_name(name: &str) -> String {
    name.trim_start_matches("mcp__").replace("__", " ")
}

/// The files that a patch names in lines such as `*** Update File: a.rs`.
pub fn patched_files(patch: &str) -> impl Iterator<Item = &str> {
    patch.lines().filter_map(|line| Some(line.strip_prefix("*** ")?.split_once(" File: ")?.1))
}

pub struct ToolCall<'a> {
    name: &'a str,
    input: &'a Value,
    cwd: &'a str,
    /// The call's id, if the agent gives one with every event of the call.
    given_id: &'a str,
}

impl<'a> ToolCall<'a> {
    pub fn new(name: &'a str, input: &'a Value, cwd: &'a str) -> Self {
        Self { name, input, cwd, given_id: "" }
    }

    /// Reads the keys that most agents' hooks have for a tool call.
    pub fn of_hook(payload: &'a Payload) -> Self {
        Self::new(payload.text("/tool_name"), &payload.0["tool_input"], payload.text("/cwd"))
    }

    pub fn with_id(self, given_id: &'a str) -> Self {
        Self { given_id, ..self }
    }

    fn field(&self, pointers: &[&str]) -> Option<&'a str> {
        pointers.iter().find_map(|pointer| self.input.pointer(pointer)?.as_str().filter(|value| !value.is_empty()))
    }

    pub fn command(&self) -> Option<&'a str> {
        self.field(&["/command", "/cmd"]).filter(|_| self.name != "apply_patch")
    }

    /// What the call is about. A plan is left out: it is filled in between the call's start and its dialog.
    fn subject(&self) -> &'a str {
        let patched = || patched_files(self.field(&["/command", "/patchText"])?).next();
        let other = [
            "/questions/0/question",
            "/pattern",
            "/file_path",
            "/filePath",
            "/filepath",
            "/notebook_path",
            "/path",
            "/url",
            "/query",
            "/skill",
            "/description",
        ];
        self.command().or_else(patched).or_else(|| self.field(&other)).unwrap_or_default()
    }

    /// A dialog carries no call id, so the tool and its subject stand in for one.
    pub fn id(&self) -> CallId {
        if !self.given_id.is_empty() {
            return text::hash(self.given_id.bytes());
        }
        // Calls of a server's tool, or reads of one file, may ask side by side, and differ in any field.
        if self.name.starts_with("mcp__") || self.name == "Read" {
            return text::hash(self.name.bytes().chain(self.input.to_string().bytes()));
        }
        text::hash(self.name.bytes().chain(self.subject().bytes()))
    }

    fn short_name(&self) -> String {
        let name = readable_name(text::first_chars(self.name, 3 * TOOL_NAME_CHARS));
        text::shorten(&text::printable(if name.is_empty() { "a tool" } else { &name }), TOOL_NAME_CHARS)
    }

    fn line(&self, heading: &str) -> String {
        let subject = self.subject();
        let inside_cwd = subject.strip_prefix(self.cwd).and_then(|rest| rest.strip_prefix('/'));
        match text::detail(inside_cwd.filter(|_| !self.cwd.is_empty()).unwrap_or(subject)) {
            subject if subject.is_empty() => heading.to_owned(),
            subject => format!("{heading}: {subject}"),
        }
    }

    fn fingerprint(&self) -> Option<Fingerprint> {
        self.command().map(|command| Fingerprint::new(command, &shell::status_calls(command)))
    }

    pub fn started(&self) -> EventKind {
        EventKind::ToolStarted { call: self.id(), detail: self.line(&self.short_name()), command: self.fingerprint() }
    }

    pub fn ended(&self) -> EventKind {
        EventKind::ToolEnded { call: self.id() }
    }

    pub fn permission(&self) -> Dialog {
        let brief = format!("Allow {}", self.short_name());
        Dialog { need: Need::Permission, call: Some(self.id()), detail: self.line(&brief), brief, queue: Queue::Never }
    }

    pub fn question(&self) -> Dialog {
        Dialog { call: Some(self.id()), ..question("Question", self.subject()) }
    }
}

/// A question that the end of any tool call closes.
pub fn question(brief: &str, asked: &str) -> Dialog {
    let detail = text::detail(if asked.is_empty() { "Has a question" } else { asked });
    Dialog { need: Need::Question, call: None, brief: brief.to_owned(), detail, queue: Queue::Never }
}

/// The kind of error and its first line. A JSON body is reduced to its message.
pub fn api_error(kind: &str, message: &str) -> String {
    let kind = match kind {
        "" | "unknown" | "other" => "API error".to_owned(),
        kind => format!("API error: {}", kind.replace('_', " ")),
    };
    let message = text::first_line(message).trim_start_matches('[').trim_start_matches("API Error: ");
    let reduced = message.find('{').and_then(|start| {
        let body: Value = serde_json::Deserializer::from_str(&message[start..]).into_iter().next()?.ok()?;
        Some(format!("{}{}", &message[..start], body["error"]["message"].as_str()?))
    });
    text::detail(&text::dotted(&[&kind, reduced.as_deref().unwrap_or(message)]))
}
