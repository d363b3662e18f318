//! Gemini CLI. Its hooks say nothing at Esc or an API error; its chat file does.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::tail::{self, Tail};
use super::tools::{ToolCall, api_error, question};
use super::{
    Agent, Obstacle, Payload, Reading, Role, Startup, ToolMarker, VariableFile, Variables, obstacle_if, plain_role,
    skill,
};
use crate::agents::Running;
use crate::files;
use crate::install::{Edit, PROGRAM_UNDER_HOME, Site, Wire};
use crate::status::{Dialog, Event, EventKind, Facts, Report, Reported};

pub struct Gemini;

/// Not PreCompress, which fires before every call of the model.
const EVENTS: [&str; 7] =
    ["SessionStart", "BeforeAgent", "BeforeTool", "Notification", "AfterTool", "AfterAgent", "SessionEnd"];
const TIMEOUT_MS: u32 = 5000;

impl Agent for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn display_name(&self) -> &'static str {
        "Gemini CLI"
    }

    fn is_installed_at(&self, path: &str) -> bool {
        path.ends_with("/gemini-cli/dist/index.js")
    }

    fn role(&self, arguments: &[String]) -> Role {
        plain_role(
            arguments,
            "mcp extensions skills hooks",
            &["-p", "--prompt", "--acp", "--experimental-acp", "--list-sessions"],
        )
    }

    fn folder(&self, home: &Path, variable: Variables) -> PathBuf {
        home.join(variable("GEMINI_CLI_HOME").unwrap_or_default()).join(".gemini")
    }

    fn folder_variable(&self) -> Option<&'static str> {
        Some("GEMINI_CLI_HOME")
    }

    fn speaks_socks(&self, scheme: &str) -> bool {
        scheme == "socks5"
    }

    fn proxy_variables(&self) -> &'static [&'static str] {
        &["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"]
    }

    /// It reads only the nearest.
    fn variable_files(&self, startup: &Startup) -> Vec<VariableFile> {
        let folders = startup.cwd.ancestors().chain(startup.folder.parent());
        let nearest = folders
            .flat_map(|folder| [".gemini/.env", ".env"].map(|name| folder.join(name)))
            .find(|path| path.exists());
        Vec::from_iter(nearest.map(|path| VariableFile { needs_trust: true, ..VariableFile::dotenv(path) }))
    }

    /// A resumed session can name a new file beside the one that holds it. Both end in the start of its id.
    fn has_conversation(&self, transcript: &Path) -> bool {
        let id = |path: &Path| Some(path.file_stem()?.to_str()?.rsplit('-').next()?.to_owned());
        let chats = std::fs::read_dir(files::folder_of(transcript)).into_iter().flatten().flatten();
        chats.map(|entry| entry.path()).any(|path| id(&path) == id(transcript) && holds_conversation(&path))
    }

    fn decode(&self, payload: &Payload) -> Event {
        Event { kind: event_kind(payload), about: payload.about(), ..Event::default() }
    }

    fn read(&self, _folder: &Path, _running: &Running, facts: &Facts) -> Reading {
        let path = Some(Path::new(facts.transcript())).filter(|path| path.is_absolute());
        Reading { file: path.map(Path::to_owned), report: path.and_then(last_mishap), ..Reading::default() }
    }

    fn tool_marker(&self) -> Option<ToolMarker> {
        Some(ToolMarker::Set("GEMINI_CLI_IN_SHELL"))
    }

    fn wiring(&self, site: &Site) -> Vec<Wire> {
        // Without a name, Gemini CLI shows the whole command while a hook runs.
        let mut edits =
            Vec::from(EVENTS.map(|event| site.hook_with(event, json!({"name": "dotbar", "timeout": TIMEOUT_MS}))));
        edits.push(Edit::set(
            &["ui", "hideWindowTitle"],
            json!(true),
            "Stop Gemini CLI from setting the tab's title, which would overwrite ours.",
        ));
        let prefixes = ["status".to_owned(), format!("~/{PROGRAM_UNDER_HOME}")]
            .map(|program| [format!("{program} set"), format!("{program} clear")]);
        let rule = site.parts.permission.then(|| Wire::File {
            path: site.folder.join("policies/dotbar.toml"),
            text: format!(
                "# Added by Dotbar. `status uninstall` removes it.\n[[rule]]\ntoolName = \"run_shell_command\"\ncommandPrefix = {}\ndecision = \"allow\"\npriority = 100\n",
                json!(prefixes.as_flattened())
            ),
            why: "Allow `status set` and `status clear` without a dialog.",
        });
        [Wire::Json { path: site.folder.join("settings.json"), edits }]
            .into_iter()
            .chain(rule)
            .chain(skill::wire(site))
            .collect()
    }

    fn obstacles(&self, folder: &Path) -> Vec<Obstacle> {
        obstacle_if(&folder.join("settings.json"), "/hooksConfig/enabled", false, "remove that setting")
    }
}

fn event_kind(payload: &Payload) -> Option<EventKind> {
    let tool = ToolCall::of_hook(payload);
    Some(match payload.event_name() {
        "SessionStart" => EventKind::Opened,
        "SessionEnd" if payload.text("/reason") == "clear" => return None,
        "SessionEnd" => EventKind::Closed,
        "BeforeAgent" => EventKind::prompted(payload.text("/prompt"), true),

        "BeforeTool" => tool.started(),
        "AfterTool" => tool.ended(),
        "Notification" if payload.text("/notification_type") == "ToolPermission" => {
            EventKind::Asked(match payload.text("/details/type") {
                "ask_user" => Dialog { detail: String::new(), ..question("Question", "") },
                "exit_plan_mode" => question("Review plan", "Review the plan"),
                kind => {
                    let name = [("exec", "Shell"), ("edit", "Edit"), ("mcp", payload.text("/details/toolName"))]
                        .into_iter()
                        .find(|(known, _)| *known == kind);
                    let name = name.map_or(payload.text("/details/title"), |(_, name)| name);
                    Dialog {
                        call: None,
                        ..ToolCall::new(name, &payload.0["details"], payload.text("/cwd")).permission()
                    }
                }
            })
        }
        "AfterAgent" => EventKind::Finished {
            detail: payload.headline("/prompt_response").replace("[no response text]", ""),
            tasks: None,
        },
        _ => return None,
    })
}

/// It writes a file as it starts, and finds no session in one that holds only its own preamble and commands.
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

fn last_mishap(path: &Path) -> Option<Report> {
    Tail::of(path).lines(&["Request cancelled", "API Error"]).find_map(|line| mishap(&line))
}

pub(super) fn mishap(line: &Payload) -> Option<Report> {
    match (line.text("/type"), line.text("/content")) {
        ("info", said) if said.starts_with("Request cancelled") => tail::report(line, Reported::Interrupted),
        ("error", said) => tail::report(line, Reported::Failed(api_error("", said))),
        _ => None,
    }
}
