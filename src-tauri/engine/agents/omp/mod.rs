//! omp (oh-my-pi), a fork of pi that takes the same extension.

mod feed;
mod history;
mod start;

use std::path::{Path, PathBuf};

use super::command_line::plain_role;
use super::pi::{self, Pi};
use super::request::Request;
use super::wiring::{Obstacle, Wire, WiringTarget};
use super::{Agent, Launched, Payload, Progress, Role, SettingsFile, Spec, Startup, VariableFile, Variables, tail};
use crate::files;
use crate::jsonl::stop_if;
use crate::status::{Ending, Event, EventKind, Queue, WrittenUsage};

pub struct Omp;

const SPEC: Spec = Spec {
    history: Some(&Omp),
    feed: Some(&Omp),
    channel: Some(&Pi),
    folder_variable: Some(pi::FOLDER_VARIABLE),
    folder_flag: Some(("--profile", PROFILE_VARIABLE)),
    short_resume_word: Some("-r"),
    // With its auto-resume on, omp would open the last session instead of a new one.
    new_session_settings: Some(SettingsFile { flag: "--config", name: "omp-new.yml", text: "autoResume: false\n" }),
    // This order is from omp's source. The other agents' orders were measured, against proxies on loopback.
    proxy_variables: &["PI_PROXY_*", "PI_PROXY", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"],
    ..Spec::named("omp", "omp")
};

const PROFILE_VARIABLE: &str = "OMP_PROFILE";
const PROFILES: &str = "profiles";
const UTILITIES: &str = "acp auth-broker auth-gateway agents bench browser-relay commit completions config gc grep git install lsp models \
    plugin ps read search setup shell ssh stats tiny token update usage worktree";

fn root(home: &Path, variable: Variables) -> PathBuf {
    home.join(variable("PI_CONFIG_DIR").as_deref().unwrap_or(".omp"))
}

/// omp does not start with a name that could lead out of the profiles' folder.
fn profile(variable: Variables) -> Option<String> {
    let given = variable(PROFILE_VARIABLE).or_else(|| variable("PI_PROFILE"))?;
    let name = given.trim();
    (name != "default" && name.starts_with(char::is_alphanumeric) && !name.contains('/')).then(|| name.to_owned())
}

impl Agent for Omp {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    fn is_installed_at(&self, path: &str) -> bool {
        path.contains("/@oh-my-pi/pi-coding-agent/") && (path.ends_with("/cli.js") || path.ends_with("/cli.ts"))
    }

    fn role(&self, arguments: &[String]) -> Role {
        // It starts its helpers as `omp __omp_worker_…`.
        if arguments.first().is_some_and(|first| first.starts_with("__")) {
            return Role::Headless;
        }
        plain_role(arguments, UTILITIES, &["-p", "--print", "--mode", "--export"])
    }

    fn folder(&self, home: &Path, variable: Variables) -> PathBuf {
        match (profile(variable), variable(pi::FOLDER_VARIABLE)) {
            (Some(name), _) => root(home, variable).join(PROFILES).join(name).join("agent"),
            (None, Some(given)) => home.join(given),
            (None, None) => root(home, variable).join("agent"),
        }
    }

    fn variable_files(&self, &Startup { home, folder, cwd, .. }: &Startup) -> Vec<VariableFile> {
        [cwd, folder, files::folder_of(folder), home].map(|folder| VariableFile::dotenv(folder.join(".env"))).into()
    }

    /// It has no `agent_settled`: an `agent_end` says whether more will follow, as while subagents run.
    fn decode(&self, payload: &Payload) -> Event {
        let tool = pi::tool_call(payload);
        let kind = match payload.event_name() {
            "agent_end" if payload.0["willContinue"] == true => EventKind::StillBusy,
            "agent_end" => match pi::ending(payload) {
                Ending::Finished(detail) => EventKind::Finished { detail, tasks: None },
                Ending::Interrupted => EventKind::Interrupted,
                Ending::Failed(detail) => EventKind::Failed { detail },
            },
            "tool_execution_start" if payload.text("/toolName") == "ask" => EventKind::Asked(tool.question()),
            "tool_approval_requested" => EventKind::Asked(tool.permission()),
            "tool_approval_resolved" => tool.ended(),
            _ => return Pi.decode(payload),
        };
        Event { kind: Some(kind), about: payload.about(), usage: payload.usage(), ..Event::default() }
            .with_queue(Queue::OldestNext)
    }

    fn request(&self, payload: &Payload) -> Option<Request> {
        Some(Request::of_call(payload.0["toolName"].as_str()?, payload.0.get("args")?, payload.text("/cwd")))
    }

    /// No event tells of a change of model, which outdates the extension's last figure.
    fn usage(&self, transcript: &Path) -> WrittenUsage {
        let mut usage = WrittenUsage::default();
        tail::records_backwards(transcript, &[r#""model_change""#, r#""assistant""#], |record, ms| {
            if record.text("type") == "model_change" {
                usage.ms = ms;
            }
            stop_if(usage.ms != 0 || record.object("message").text("role") == "assistant")
        });
        usage
    }

    fn launch_obstacles(&self, launched: &Launched) -> Vec<Obstacle> {
        launched.switched_off_by(&["--no-extensions"], &[])
    }

    fn progress(&self, launched: &Launched) -> Progress {
        start::progress(launched)
    }

    fn wiring(&self, target: &WiringTarget) -> Vec<Wire> {
        Pi.wiring(target)
    }
}
