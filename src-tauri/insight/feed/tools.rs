//! What a call's name and input mean. Agents name their tools differently but their inputs alike.

use dotbar_engine::agents::tools::{patched_files, readable_name};
use dotbar_engine::jsonl::{Json, Object};
use dotbar_engine::text;
use serde_json::Value;

use super::diff::Diff;
use super::{CallKind, clean};

const PATHS: &[&str] = &["file_path", "filePath", "notebook_path", "path", "file"];
const TASKS: &[&str] = &["description", "task_name", "prompt", "message", "task", "assignment", "name"];
/// A larger input is shown as it is written, which spares building it in memory.
const DECODED_BYTES: usize = 256 << 10;

pub struct Tool<'a> {
    name: &'a str,
    /// A JSON object, or free text such as a patch.
    raw: &'a str,
    input: Object<'a>,
    pub kind: CallKind,
}

fn kind_of(name: &str) -> CallKind {
    match name.to_ascii_lowercase().as_str() {
        "bash" | "powershell" | "shell" | "shell_command" | "exec_command" | "write_stdin" => CallKind::Bash,
        "edit" | "multiedit" | "write" | "notebookedit" | "apply_patch" | "ast_edit" => CallKind::Edit,
        "read" | "notebookread" | "read_file" | "view_image" => CallKind::Read,
        "grep" | "glob" | "find" | "ls" | "search" | "ast_grep" | "grep_files" | "list_dir" => CallKind::Search,
        "agent" | "task" | "workflow" | "subagent" | "spawn_agent" => CallKind::Agent,
        "webfetch" | "websearch" | "web_fetch" | "web_search" | "fetch" | "browser" => CallKind::Web,
        name if name.starts_with("mcp_") => CallKind::Mcp,
        _ => CallKind::Other,
    }
}

fn first(object: &Object, keys: &[&str]) -> Option<String> {
    keys.iter().map(|key| object.text(key)).find(|text| !text.is_empty()).map(Into::into)
}

impl<'a> Tool<'a> {
    pub fn new(name: &'a str, raw: &'a str) -> Self {
        Self { name, raw, input: Json::of(raw).object(), kind: kind_of(name) }
    }

    fn field(&self, keys: &[&str]) -> Option<String> {
        first(&self.input, keys)
    }

    /// This helps to know a subagent's file by its first prompt.
    pub fn prompt_hash(&self) -> u32 {
        text::hash(self.input.text("prompt").bytes())
    }

    fn command(&self) -> Option<String> {
        self.field(&["command", "cmd"]).or_else(|| {
            let words: Vec<_> = self.input.get("command").items().map(Json::text).collect();
            match &words[..] {
                [] => None,
                [_, flag, script] if flag == "-lc" || flag == "-c" => Some(script.to_string()),
                words => shlex::try_join(words.iter().map(|word| &**word)).ok(),
            }
        })
    }

    fn patch(&self) -> Option<String> {
        let is_free_text = !self.raw.trim_start().starts_with('{');
        if is_free_text { Some(self.raw.to_owned()) } else { self.field(&["input", "patch", "patchText", "diff"]) }
    }

    fn patched_files(&self) -> Option<String> {
        let patch = self.patch()?;
        let files: Vec<_> = patched_files(&patch).collect();
        Some(if files.is_empty() { text::first_line(&patch).to_owned() } else { files.join(", ") })
    }

    fn tasks(&self) -> Option<String> {
        let tasks: Vec<_> = self.input.get("tasks").items().filter_map(|task| first(&task.object(), TASKS)).collect();
        (!tasks.is_empty()).then(|| tasks.join("; "))
    }

    fn subject(&self) -> Option<String> {
        match self.kind {
            CallKind::Bash => self.command(),
            CallKind::Edit => self.field(PATHS).or_else(|| self.patched_files()),
            CallKind::Read => self.field(PATHS),
            CallKind::Search => match (self.field(&["pattern", "query"]), self.field(&["path", "dir_path"])) {
                (Some(pattern), Some(path)) => Some(format!("{pattern} in {path}")),
                (pattern, path) => pattern.or(path),
            },
            CallKind::Agent => self.field(TASKS).or_else(|| self.tasks()),
            CallKind::Web => self.field(&["url", "query"]),
            CallKind::Mcp | CallKind::Other => None,
        }
    }

    fn decoded(&self, clean: fn(&str) -> String) -> Option<Value> {
        let mut value = serde_json::from_str(Some(self.raw).filter(|raw| raw.len() <= DECODED_BYTES)?).ok()?;
        clean::strings(&mut value, clean);
        Some(value)
    }

    fn undecoded(&self) -> String {
        let raw = clean::head(self.raw, DECODED_BYTES);
        if raw.starts_with('{') { raw.replace("\\n", "\n").replace("\\t", "\t") } else { raw.to_owned() }
    }

    pub fn summary(&self) -> String {
        clean::line(&self.subject().unwrap_or_else(|| {
            let asked = || first(&self.input.get("questions").items().next()?.object(), &["question"]);
            let input = asked().or_else(|| self.decoded(clean::line).map(|input| input.to_string()));
            let input = input.unwrap_or_else(|| self.undecoded());
            let name = readable_name(self.name);
            format!("{name} {}", if input == "{}" { "" } else { &input })
        }))
    }

    pub fn diff(&self) -> Diff {
        let mut diff = Diff::default();
        if self.kind != CallKind::Edit {
            return diff;
        }
        let edits: Vec<_> = self.input.get("edits").items().map(Json::object).collect();
        for edit in [&self.input].into_iter().chain(&edits) {
            let old = first(edit, &["old_string", "oldString", "oldText", "old_text", "old_str"]);
            let new = first(
                edit,
                &["new_string", "newString", "newText", "new_text", "new_str", "content", "file_text", "new_source"],
            );
            diff.replace(&old.unwrap_or_default(), &new.unwrap_or_default());
        }
        if let Some(patch) = self.patch() {
            diff.patch(&patch);
        }
        diff
    }

    /// The input in full. With `has_diff`, an edit gives only its files, since the rest is shown as a diff.
    pub fn input(&self, has_diff: bool) -> String {
        let purpose =
            self.field(&["description", "justification"]).map(|purpose| format!("# {}\n", clean::line(&purpose)));
        clean::block(&match self.subject() {
            Some(command) if self.kind == CallKind::Bash => purpose.unwrap_or_default() + &command,
            Some(files) if has_diff => files,
            _ => self.decoded(clean::block).map_or_else(|| self.undecoded(), |input| format!("{input:#}")),
        })
    }
}
