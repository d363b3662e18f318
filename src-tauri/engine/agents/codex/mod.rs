//! Codex.

mod channel;
mod events;
mod feed;
mod history;
mod index;
mod lineage;
mod link;
#[cfg(test)]
mod replay;
mod request;
mod rollout;
mod sandbox;
mod start;
mod usage;
mod wiring;

use std::path::{Path, PathBuf};

use super::command_line::{flag_value, has_any, subcommand};
use super::request::Request;
use super::wiring::{Obstacle, Wire, WiringTarget};
use super::{
    Agent, Api, Launched, Payload, Progress, Reading, Role, Runner, Running, Spec, Startup, ToolMarker, VariableFile,
    Variables,
};
use crate::status::{Event, Facts, WrittenUsage};

pub struct Codex;

const SPEC: Spec = Spec {
    history: Some(&Codex),
    feed: Some(&Codex),
    channel: Some(&Codex),
    daemon: Some(&Codex),
    sandbox: Some(&Codex),
    folder_variable: Some(FOLDER_VARIABLE),
    hooks_file: Some(r#""${CODEX_HOME:-.codex}/hooks.json""#),
    // These undo its keyboard modes, focus reports and hidden cursor. The alternate screen is entered before it is left,
    // since leaving one that is not in use would move the cursor.
    leaving_codes: Some(
        "\x1b[<u\x1b[?1007l\x1b[?1049h\x1b[?1049l\x1b[<u\x1b[>4;0m\x1b[?2004l\x1b[?1004l\x1b[?25h\r\x1b[J",
    ),
    trusts_hooks_by_position: true,
    launch_folders: &[LIVE_THREADS, HELPERS],
    launch_mark: Some("codex-arg0"),
    tool_marker: Some(ToolMarker::HoldsThread(THREAD_VARIABLE)),
    child_variables: &["CODEX_CI", "CODEX_SANDBOX*", "CODEX_SESSION_ID", THREAD_VARIABLE],
    answers_caveat: Some(
        "Once Dotbar has connected to its daemon, Codex will name Dotbar in its requests to its model's server, in their User-Agent.",
    ),
    resume_word: "resume",
    apis: &[
        Api { name: "codex", url: "https://chatgpt.com/backend-api/codex/models" },
        Api { name: "openai", url: "https://api.openai.com/v1/models" },
    ],
    api_hosts: &["api.openai.com", "chatgpt.com"],
    proxy_variables: &["HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"],
    ..Spec::named("codex", "Codex")
};

const FOLDER_VARIABLE: &str = "CODEX_HOME";
const OWN_SERVER: &str = "--no-daemon";
const THREAD_VARIABLE: &str = "CODEX_THREAD_ID";
const DAEMON_SOCKET: &str = "app-server-control/app-server-control.sock";
/// A file appears here for each session as its tab launches, long before the first hook.
const LIVE_THREADS: &str = "thread-writer-locks";
/// Codex leaves a file here, named by its id, for each session that a terminal makes.
const TERMINAL_THREADS: &str = "tui-thread-reference-capabilities";
/// Each process makes a folder here before it asks anything.
const HELPERS: &str = if cfg!(target_os = "macos") { "tmp/arg0-macos" } else { "tmp/arg0-linux" };
const VALUED_FLAGS: &str = "-c --config -m --model -p --profile -s --sandbox -a --ask-for-approval -C --cd -i --image \
    --enable --disable --add-dir";
const UTILITIES: &str =
    "exec e review login logout mcp mcp-server completion sandbox debug apply a features plugin update doctor";

fn has_own_server(arguments: &[String]) -> bool {
    has_any(arguments, &[OWN_SERVER])
}

fn working_folder(arguments: &[String], started_in: &Path) -> PathBuf {
    let given = ["-C", "--cd"].into_iter().find_map(|flag| flag_value(arguments, flag));
    crate::files::real_path(&started_in.join(given.unwrap_or(".")))
}

impl Agent for Codex {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    fn role(&self, arguments: &[String]) -> Role {
        match subcommand(arguments, VALUED_FLAGS) {
            "app-server" => Role::Daemon,
            word if crate::text::is_among(word, UTILITIES)
                || has_any(arguments, &["-V", "--version", "-h", "--help"]) =>
            {
                Role::Headless
            }
            _ => Role::Interactive,
        }
    }

    fn folder(&self, home: &Path, variable: Variables) -> PathBuf {
        home.join(variable(FOLDER_VARIABLE).as_deref().unwrap_or(".codex"))
    }

    fn variable_files(&self, startup: &Startup) -> Vec<VariableFile> {
        vec![VariableFile { overrides: true, ..VariableFile::dotenv(startup.folder.join(".env")) }]
    }

    fn runner(&self, arguments: &[String]) -> Runner {
        if has_any(arguments, &["--remote"]) {
            Runner::Server
        } else if has_own_server(arguments) {
            Runner::Tab
        } else {
            Runner::Daemon { unless_flag: OWN_SERVER }
        }
    }

    fn decode(&self, payload: &Payload) -> Event {
        events::decode(payload)
    }

    fn decode_with_files(&self, payload: &Payload) -> Event {
        events::decode_with_files(payload)
    }

    fn request(&self, payload: &Payload) -> Option<Request> {
        // A hook has the session's folder, which may not be the one where the command would run.
        Request::of_hook(payload, "")
    }

    fn unannounced_request(&self, facts: &Facts) -> Option<Request> {
        request::plan(facts)
    }

    fn read(&self, folder: &Path, _running: &Running, facts: &Facts) -> Reading {
        if facts.hooks.heard_at.is_some() { rollout::read(folder, facts) } else { Reading::default() }
    }

    fn title_file(&self, folder: &Path, _facts: &Facts) -> Option<PathBuf> {
        Some(folder.join(index::FILE))
    }

    fn usage(&self, transcript: &Path) -> WrittenUsage {
        usage::written(transcript)
    }

    fn wiring(&self, target: &WiringTarget) -> Vec<Wire> {
        wiring::wires(target)
    }

    fn launch_obstacles(&self, launched: &Launched) -> Vec<Obstacle> {
        start::obstacles(launched)
    }

    fn progress(&self, launched: &Launched) -> Progress {
        start::screen(launched).into()
    }

    fn obstacles(&self, folder: &Path) -> Vec<Obstacle> {
        wiring::obstacles(folder)
    }
}
