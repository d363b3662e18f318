//! Plays timelines recorded from the real agents through the model.
//!
//! The activity is taken each time that the user typed, since that is when they looked, and at the
//! empty inputs that mark an approved command or a background task running.

use std::path::Path;

use serde_json::Value;

use super::claude::SessionFile;
use super::{Agent, Payload};
use crate::status::{Facts, Stamp};

/// What was true at each keystroke after the launch, model-labelled from the recordings.
const TRUTH: &[(&str, &str)] = &[
    ("claude-api-errors", "idle idle idle error error error error error"),
    ("claude-async-hooks", "idle idle idle done permission idle"),
    ("claude-background-shell", "idle idle idle background done"),
    ("claude-clear-compact", "idle idle idle done idle idle idle done"),
    (
        "claude-hook-exit-codes",
        "idle idle idle idle idle done done permission permission idle done done done done done",
    ),
    ("claude-idle", "idle idle idle done working idle"),
    ("claude-interrupt-early", "idle idle idle working idle idle"),
    ("claude-interrupt-permission", "idle idle idle permission idle"),
    ("claude-interrupt-stream", "idle idle idle working idle working idle"),
    ("claude-interrupt-tool", "idle idle idle working idle"),
    ("claude-late-install", "idle idle done"),
    ("claude-permission-approve", "idle idle idle permission working done"),
    ("claude-permission-deny", "idle idle idle permission permission idle permission permission permission done"),
    ("claude-permission-parallel", "idle idle idle permission permission done"),
    ("claude-plain", "idle idle idle done done"),
    ("claude-plan", "idle idle idle question idle question question done"),
    ("claude-question", "idle idle idle question done question idle"),
    ("claude-queued-and-local", "idle idle idle working done done done done working working idle"),
    ("claude-subagent-background", "idle idle idle working permission done"),
    ("claude-subagent-denied", "idle idle idle working permission done working working working working working done"),
    ("claude-subagent-foreground", "idle idle idle done"),
    ("claude-subagent", "idle idle idle done"),
    ("claude-tool-auto", "idle idle idle done done done"),
    ("claude2.1.292-interrupt-stream", "idle idle idle working idle working idle"),
    ("claude2.1.292-interrupt-tool", "idle idle idle working idle"),
    (
        "claude2.1.292-permission-deny",
        "idle idle idle permission permission idle permission permission permission done",
    ),
    ("codex-clear-compact-resume", "idle idle idle done idle done done done idle idle done"),
    ("codex-interrupt", "idle idle idle working idle working idle"),
    ("codex-permission", "idle idle idle permission done permission idle"),
    ("codex-plain", "idle idle idle done done"),
    ("codex-question", "idle idle idle idle question done done done"),
    ("codex-subagent", "idle idle idle working done"),
    ("gemini-tour", "idle done permission done permission idle question done working idle idle error"),
    ("opencode-tour", "idle done permission done permission idle question done working working idle error"),
    ("pi-tour", "idle done permission done working idle error idle"),
];

struct Timeline {
    name: &'static str,
    agent: &'static dyn Agent,
    lines: Vec<Value>,
}

fn timelines() -> impl Iterator<Item = (Timeline, Vec<&'static str>)> {
    TRUTH.iter().map(|&(name, truth)| {
        let path = format!("{}/../../tests/fixtures/timelines/{name}.jsonl", env!("CARGO_MANIFEST_DIR"));
        let lines =
            std::fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let agent = *super::ALL.iter().find(|agent| name.starts_with(agent.name())).unwrap();
        (Timeline { name, agent, lines }, truth.split(' ').collect())
    })
}

impl Timeline {
    fn deliver(&self, facts: &mut Facts, line: &Value, delay_ms: i64) {
        let ms = line["t_ms"].as_i64().unwrap() + delay_ms;
        if line["hook"].is_object() {
            facts.apply_event(
                &self.agent.decode(&Payload(line["hook"].clone())),
                Stamp { ns: ms as u64 * 1_000_000, ms },
            );
        } else if let Some(report) = super::gemini::chat_file::mishap(&Payload(line["chat"].clone())) {
            facts.read(report);
        } else if line["session_file"].is_object() {
            facts.read(
                SessionFile::new(Payload(line["session_file"].clone()), Path::new(""))
                    .unwrap()
                    .reading()
                    .report
                    .unwrap(),
            );
        }
    }

    /// `deliver` is given the lines before each keystroke, all over again.
    fn activities(&self, deliver: impl Fn(&mut Facts, &[Value])) -> Vec<&'static str> {
        let keystrokes = self.lines.iter().enumerate().filter(|(_, line)| line["input"].is_string()).skip(1);
        let activity = |(index, line): (usize, &Value)| {
            let mut facts = Facts::default();
            facts.connected = true;
            deliver(&mut facts, &self.lines[..index]);
            facts.observed(line["t_ms"].as_i64().unwrap()).activity.name()
        };
        keystrokes.map(activity).collect()
    }
}

#[test]
fn as_recorded() {
    for (timeline, truth) in timelines() {
        let activities =
            timeline.activities(|facts, lines| lines.iter().for_each(|line| timeline.deliver(facts, line, 0)));
        assert_eq!(activities, truth, "{}", timeline.name);
    }
}

#[test]
fn with_every_hook_overtaken_by_the_later_ones() {
    for (timeline, truth) in timelines() {
        let activities = timeline.activities(|facts, lines| {
            let (hooks, files): (Vec<_>, Vec<_>) = lines.iter().partition(|line| line["hook"].is_object());
            files.into_iter().chain(hooks.into_iter().rev()).for_each(|line| timeline.deliver(facts, line, 0));
        });
        assert_eq!(activities, truth, "{}", timeline.name);
    }
}

#[test]
fn with_every_hook_starting_late() {
    for (timeline, truth) in timelines() {
        let activities =
            timeline.activities(|facts, lines| lines.iter().for_each(|line| timeline.deliver(facts, line, 300)));
        assert_eq!(activities, truth, "{}", timeline.name);
    }
}

#[test]
fn with_every_hook_doubled() {
    for (timeline, truth) in timelines() {
        let twice =
            |facts: &mut Facts, line: &Value| (0..2).for_each(|delay_ms| timeline.deliver(facts, line, delay_ms));
        assert_eq!(
            timeline.activities(|facts, lines| lines.iter().for_each(|line| twice(facts, line))),
            truth,
            "{}",
            timeline.name
        );
    }
}

/// Claude's file makes up for any one hook, though it cannot say how a turn ended or that a dialog is a
/// plan's. Another agent is right again once its next turn has ended.
#[test]
fn with_any_one_hook_dropped() {
    let kind = |activity: &&'static str| match *activity {
        "question" => "permission",
        "done" | "error" => "idle",
        other => other,
    };
    for (timeline, truth) in timelines() {
        let is_keystroke = |line: &&Value| line["input"].is_string();
        // With the launch, so each stands beside the activity that followed it. A prompt holds `do:`.
        let typed: Vec<_> = timeline.lines.iter().filter_map(|line| line["input"].as_str()).collect();
        for dropped in timeline.lines.iter().filter(|line| line["hook"].is_object()) {
            let got = timeline.activities(|facts, lines| {
                lines.iter().filter(|line| *line != dropped).for_each(|line| timeline.deliver(facts, line, 0))
            });
            let unaffected = timeline.lines.iter().take_while(|line| *line != dropped).filter(is_keystroke).count() - 1;
            let next_turn_ended = (unaffected + 1..truth.len())
                .find(|&index| truth[index] == "done" && typed[index].contains("do:"))
                .unwrap_or(truth.len());
            let context = format!("{} without {}", timeline.name, dropped["t_ms"]);
            if timeline.agent.name() == "claude" {
                assert!(got.iter().zip(&truth).all(|(got, truth)| kind(got) == kind(truth)), "{context}: {got:?}");
            } else {
                assert_eq!(got[next_turn_ended..], truth[next_turn_ended..], "{context}");
            }
        }
    }
}
