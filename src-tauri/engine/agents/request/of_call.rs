//! A tool call as a request. Agents name their tools differently but their inputs alike.

use std::time::{Duration, Instant};

use serde_json::{Map, Value};
use similar::{Algorithm, DiffTag};

use super::{Question, Request, RequestDetail, RequestKind, TextForm};
use crate::agents::Payload;
use crate::agents::tools::readable_name;

/// After this a diff is still right, but not the shortest.
const DIFF_TIME: Duration = Duration::from_millis(50);

/// A call's input. What is not taken from it for the text is shown as details, so that nothing is approved unseen.
struct Input(Map<String, Value>);

impl Input {
    fn take(&mut self, names: &[&str]) -> Option<String> {
        let name = names.iter().find(|name| self.0.get(**name).is_some_and(Value::is_string))?;
        self.0.remove(*name)?.as_str().map(str::to_owned)
    }

    fn has(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.0.get(*name).is_some_and(Value::is_string))
    }

    fn details(self) -> Vec<RequestDetail> {
        let says_nothing = |name: &str, value: &Value| value.is_null() || (name == "replace_all" && value == false);
        let given = self.0.into_iter().filter(|(name, value)| !says_nothing(name, value));
        given.map(|(name, value)| RequestDetail::new(name, value)).collect()
    }
}

impl RequestDetail {
    pub fn new(name: String, value: Value) -> Self {
        match value {
            Value::String(value) => Self { name, value },
            other => Self { name, value: format!("{other:#}") },
        }
    }
}

const PATH: &[&str] = &["file_path", "filePath", "filepath", "path"];
const OLD: &[&str] = &["old_string", "oldString", "old_str"];
const NEW: &[&str] = &["new_string", "newString", "new_str"];
const CONTENT: &[&str] = &["content", "file_text"];
const COMMAND: &[&str] = &["command", "cmd"];

impl Request {
    pub fn of_call(name: &str, input: &Value, cwd: &str) -> Self {
        let mut fields = Input(match input {
            Value::Object(fields) => fields.clone(),
            other => Map::from_iter([("input".to_owned(), other.clone())]),
        });
        // Anyone can give a server's tool an input like a shell's, and it would then be shown as what it is not.
        let own = (!name.starts_with("mcp__")).then(|| of_own_tool(name, input, &mut fields)).flatten();
        let Some(mut request) = own else { return Self::of_fields(format!("use {}", readable_name(name)), fields.0) };
        if request.form == TextForm::Command {
            request.folder = fields.take(&["workdir", "cwd"]).unwrap_or_else(|| cwd.to_owned());
        }
        Self { details: fields.details(), ..request }
    }

    /// The call that a hook tells of.
    pub fn of_hook(payload: &Payload, cwd: &str) -> Option<Self> {
        Some(Self::of_call(payload.0["tool_name"].as_str()?, payload.0.get("tool_input")?, cwd))
    }

    /// `files` has a heading and a unified diff for each. The lines above a diff's first hunk only repeat its path.
    pub fn of_diffs(files: &[(String, &str)]) -> Self {
        let hunks = |diff: &str| Some(format!("\n{diff}").split_once("\n@@ ")?.1.trim_end_matches('\n').to_owned());
        let one = |(heading, diff): &(String, &str)| {
            let heading = format!("@@ {}", heading.replace('\n', "\\n"));
            [heading].into_iter().chain(hunks(diff)).collect::<Vec<_>>().join("\n@@ ")
        };
        let wish = if files.len() == 1 { "edit a file" } else { "edit files" }.to_owned();
        let text = Vec::from_iter(files.iter().map(one)).join("\n");
        let request = Self { wish, form: TextForm::Diff, text, ..Self::default() };
        let is_whole = !files.is_empty() && files.iter().all(|(_, diff)| hunks(diff).is_some());
        if is_whole { request } else { request.in_part() }
    }

    /// Each field is a line of the text.
    pub fn of_fields(wish: String, fields: Map<String, Value>) -> Self {
        let lines = Input(fields).details().into_iter().map(|RequestDetail { name, value }| format!("{name}: {value}"));
        Self { wish, text: Vec::from_iter(lines).join("\n"), ..Self::default() }
    }
}

fn of_own_tool(name: &str, input: &Value, fields: &mut Input) -> Option<Request> {
    let permission = |wish: &str, form, text| Some(Request { wish: wish.to_owned(), form, text, ..Request::default() });
    if let Some(questions) = input["questions"].as_array().filter(|questions| !questions.is_empty()) {
        fields.0.remove("questions");
        Some(Request::of_questions(questions.iter().map(question).collect()))
    } else if let Some(text) = fields.take(&["plan"]) {
        Some(Request { kind: RequestKind::Plan, ..permission("carry out this plan", TextForm::Markdown, text)? })
    } else if name == "apply_patch" {
        permission("edit files", TextForm::Diff, fields.take(&["command", "patchText", "input"])?)
    } else if [PATH, OLD, NEW].iter().all(|names| fields.has(names)) {
        let [path, old, new] = [fields.take(PATH)?, fields.take(OLD)?, fields.take(NEW)?];
        permission("edit a file", TextForm::Diff, diff(&path, old.split('\n').collect(), new.split('\n').collect()))
    } else if fields.has(PATH) && fields.has(CONTENT) {
        let [path, content] = [fields.take(PATH)?, fields.take(CONTENT)?];
        permission(
            "write a whole file",
            TextForm::Diff,
            diff(&path, Vec::new(), content.split_terminator('\n').collect()),
        )
    } else {
        permission("run a command", TextForm::Command, fields.take(COMMAND)?)
    }
}

fn question(asked: &Value) -> Question {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let options = asked["options"].as_array().map_or(&[][..], Vec::as_slice);
    // An option may come with a sample of what it would give.
    let description =
        |option: &Value| format!("{}\n{}", text(&option["description"]), text(&option["preview"])).trim().to_owned();
    Question {
        question: text(&asked["question"]),
        options: options.iter().map(|option| text(&option["label"])).collect(),
        descriptions: options.iter().map(description).collect(),
        multiple: asked["multiSelect"] == true || asked["multiple"] == true || asked["multi"] == true,
        free_text: true,
    }
}

/// No line is left out, not even one that stays as it is.
fn diff(path: &str, old: Vec<&str>, new: Vec<&str>) -> String {
    let mut lines = vec![format!("@@ {}", path.replace('\n', "\\n"))];
    let steps = similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + DIFF_TIME));
    for (tag, before, after) in steps.iter().map(similar::DiffOp::as_tag_tuple) {
        let is_same = tag == DiffTag::Equal;
        lines.extend(old[before].iter().map(|line| format!("{}{line}", if is_same { ' ' } else { '-' })));
        lines.extend(new[after].iter().filter(|_| !is_same).map(|line| format!("+{line}")));
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn shown(name: &str, input: Value) -> (TextForm, String, Vec<String>) {
        let Request { form, text, details, .. } = Request::of_call(name, &input, "/p");
        (form, text, details.into_iter().map(|detail| format!("{}={}", detail.name, detail.value)).collect())
    }

    #[test]
    fn every_field_of_a_call_is_in_the_text_or_the_details() {
        assert_eq!(
            shown("Bash", json!({"command": "ls\nrm x", "dangerouslyDisableSandbox": true})),
            (TextForm::Command, "ls\nrm x".into(), vec!["dangerouslyDisableSandbox=true".into()])
        );
        assert_eq!(
            shown(
                "Edit",
                json!({"file_path": "a\n+b", "old_string": "x\ny", "new_string": "x\nz\n", "replace_all": true})
            ),
            (TextForm::Diff, "@@ a\\n+b\n x\n-y\n+z\n+".into(), vec!["replace_all=true".into()])
        );
        assert_eq!(
            shown("Write", json!({"file_path": "a", "content": "one\r\ntwo\n"})),
            (TextForm::Diff, "@@ a\n+one\r\n+two".into(), vec![])
        );
        assert_eq!(
            shown("Read", json!({"file_path": "a", "limit": 3})),
            (TextForm::Plain, "file_path: a\nlimit: 3".into(), vec![])
        );
    }

    #[test]
    fn a_servers_tool_is_named_and_never_passes_for_a_shell_or_a_question() {
        let request = Request::of_call("mcp__db__drop", &json!({"command": "ls", "questions": [1]}), "/p");
        assert_eq!((request.kind, request.form), (RequestKind::Permission, TextForm::Plain));
        assert_eq!((&*request.wish, &*request.text), ("use db drop", "command: ls\nquestions: [\n  1\n]"));
    }
}
