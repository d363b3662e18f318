//! Replays what terminal_status.py did, step by step, and expects the same.
//!
//! Extra JSON keys are allowed, stderr is only empty or not, and paints are compared by their effect.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use dotbar_rig::{Effect, Job, Sandbox, StandIn, Tab};
use regex_lite::Regex;
use serde_json::{Value, json};

const HEARTBEAT: &str = "Projects/terminal-status/data/backfill-latest.json";

/// What each of the recordings' placeholders for a changing value stands for.
static VOLATILE: LazyLock<Vec<(&str, Regex)>> = LazyLock::new(|| {
    let time = r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d";
    let shapes = [
        ("<STARTED>", r"^\w{3} \w{3} \d+ [\d:]{8} \d{4}$"),
        ("<ID>", "^[0-9a-f]{32}$"),
        ("<NS>", r"^[1-9]\d*$"),
        ("<EPOCH>", r"^[1-9]\d{9}"),
        ("<TIME>", time),
        ("<ERROR>", "."),
    ];
    shapes.map(|(placeholder, shape)| (placeholder, Regex::new(shape).unwrap())).into()
});

struct Player {
    agents: BTreeMap<String, StandIn>,
    second_agent: Option<StandIn>,
    tabs: BTreeMap<String, Tab>,
    /// Rows are sorted by tty, so each tab must get a higher number than the one before.
    unused: Vec<Tab>,
    /// `a2` is the second agent of tab `a`.
    pids: BTreeMap<String, i32>,
    sandbox: Sandbox,
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn parsed(text: String) -> Value {
    Some(&text)
        .filter(|text| text.starts_with(['{', '[']))
        .and_then(|text| serde_json::from_str(text).ok())
        .unwrap_or(json!(text))
}

impl Player {
    fn expand(&self, template: &str) -> String {
        let with_ttys = self
            .tabs
            .iter()
            .fold(template.to_owned(), |text, (name, tab)| text.replace(&format!("<TTY:{name}>"), &tab.tty));
        let with_pid = |text: String, (label, pid): (&String, &i32)| {
            text.replace(&format!("<PID:{label}>"), &pid.to_string())
                .replace(&format!("<PIDSTR:{label}>"), &pid.to_string())
        };
        self.pids.iter().fold(with_ttys, with_pid).replace("<HOME>", self.sandbox.home.to_str().unwrap())
    }

    fn path(&self, template: &str) -> PathBuf {
        self.sandbox.home.join(
            self.expand(template).replace("pts/", "pts-").replace("<STATE>", self.sandbox.state().to_str().unwrap()),
        )
    }

    fn file(&self, template: &str) -> Value {
        std::fs::read_to_string(self.path(template)).map_or(Value::Null, parsed)
    }

    /// Returns the differences.
    fn play(&mut self, step: &Value) -> Vec<String> {
        let name = text(&step["tab"]).to_owned();
        let start = |tab: &Tab| tab.shell.start(&self.sandbox, Job::new(&[text(&step["name"])]));
        match text(&step["op"]) {
            "run" => return self.run(step),
            "agent" => {
                self.agents.remove(&name).into_iter().for_each(StandIn::kill);
                let agent = start(self.tabs.entry(name.clone()).or_insert_with(|| self.unused.pop().unwrap()));
                self.pids.insert(
                    format!("{name}{}", 1 + self.pids.keys().filter(|label| label.starts_with(&name)).count()),
                    agent.pid,
                );
                self.agents.insert(name, agent);
            }
            "end_agent" => self.agents.remove(&name).unwrap().kill(),
            "second_agent" => self.second_agent = Some(start(&self.tabs[&name])),
            "end_second_agent" => self.second_agent.take().unwrap().kill(),
            "jam" => self.tabs[&name].jam(step["on"] == true),
            "write" => {
                let path = self.sandbox.write_script(self.path(text(&step["path"])), text(&step["text"]));
                let age = Duration::from_secs(step["age"].as_u64().unwrap_or(0));
                std::fs::File::open(path).unwrap().set_modified(SystemTime::now() - age).unwrap();
            }
            "remove" => std::fs::remove_file(self.path(text(&step["path"]))).unwrap(),
            "patch_record" => {
                let tty = &self.tabs[&name].tty;
                let mut record = self.sandbox.record(tty);
                record.as_object_mut().unwrap().extend(step["set"].as_object().unwrap().clone());
                self.sandbox.write(self.sandbox.record_path(tty), record.to_string());
            }
            other => panic!("unknown step {other}"),
        }
        Vec::new()
    }

    fn run(&self, step: &Value) -> Vec<String> {
        let mut job = Job::status(&[]).stdin(text(&step["stdin"]));
        job.words.extend(step["argv"].as_array().unwrap().iter().map(|word| self.expand(text(word))));
        job.variables.extend(
            step["env"].as_object().unwrap().iter().map(|(name, value)| (name.clone(), self.expand(text(value)))),
        );
        let outcome = match (self.agents.get(text(&step["tab"])), step["nested"].as_str()) {
            (None, _) => self.sandbox.run(job),
            (Some(agent), None) => agent.run(job),
            (Some(agent), Some(nested)) => agent.start(&self.sandbox, Job::new(&[nested])).run(job),
        };
        let mut wanted = step["expect"].clone();
        let mut got = json!({"exit": outcome.code, "stdout": parsed(outcome.stdout), "stderr": outcome.stderr, "heartbeat": self.file(HEARTBEAT), "tk_log": self.file("tk.log")});
        for key in step["loose"].as_array().into_iter().flatten().map(text).chain(["stderr"]) {
            (wanted[key], got[key]) = (json!(wanted[key] == ""), json!(got[key] == ""));
        }
        for (name, tab) in &self.tabs {
            let file = |folder: &str, ending: &str| self.file(&format!("{folder}/<TTY:{name}>.{ending}"));
            let mut effect = Effect::of(&tab.read()).0;
            // Two of the original's faults: it left the variable set, and did not escape the badge.
            effect.retain(|key, value| *key != "variable" || !value.is_empty());
            effect.entry("badge").and_modify(|badge| *badge = badge.replace(r"\\", r"\"));
            got["tabs"][name] = json!({"pty": format!("{effect:?}"), "record": file("<STATE>", "json"), "claude_dot": file(".claude/tab-dots", "dot"), "codex_dot": file(".codex/tab-dots", "dot")});
            wanted["tabs"][name]["pty"] = json!(format!("{:?}", Effect::of(text(&wanted["tabs"][name]["pty"])).0));
        }
        self.differences(&wanted, &got, &step["argv"].to_string())
    }

    fn differences(&self, wanted: &Value, got: &Value, place: &str) -> Vec<String> {
        let got_text = got.as_str().map_or_else(|| got.to_string(), str::to_owned);
        let agrees = match (wanted, got) {
            (Value::Object(wanted), Value::Object(got)) => {
                let missing = json!("<MISSING>");
                return wanted
                    .iter()
                    .flat_map(|(key, value)| {
                        self.differences(value, got.get(key).unwrap_or(&missing), &format!("{place}.{key}"))
                    })
                    .collect();
            }
            (Value::Array(wanted), Value::Array(got)) if wanted.len() == got.len() => {
                return wanted.iter().zip(got).flat_map(|(wanted, got)| self.differences(wanted, got, place)).collect();
            }
            (Value::String(template), _) => match VOLATILE.iter().find(|(placeholder, _)| placeholder == template) {
                Some((_, shape)) => got_text != "<MISSING>" && shape.is_match(&got_text),
                None => self.expand(template) == got_text && got.is_number() == template.starts_with("<PID:"),
            },
            _ => wanted == got,
        };
        if agrees { Vec::new() } else { vec![format!("{place}\n  wanted {wanted}\n  got    {got}")] }
    }
}

#[test]
fn the_48_recordings_replay() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/terminal-status");
    let recordings: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(recordings.len(), 48);
    let mut differences = Vec::new();
    for path in recordings {
        let scenario: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        let sandbox = crate::with_profile();
        // The recordings were made where iTerm2 could not be asked, and a real one must not be.
        sandbox.configure("scan.ask_iterm = false");
        let (agents, second_agent, tabs, pids) = Default::default();
        let steps = scenario["steps"].as_array().unwrap();
        let mut unused: Vec<_> = steps.iter().filter(|step| step["op"] == "agent").map(|_| sandbox.tab()).collect();
        unused.sort_by_key(|tab| std::cmp::Reverse((tab.tty.len(), tab.tty.clone())));
        let mut player = Player { agents, second_agent, tabs, unused, pids, sandbox };
        let found = steps.iter().flat_map(|step| player.play(step));
        differences.extend(found.map(|difference| format!("{}: {difference}", path.file_stem().unwrap().display())));
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
