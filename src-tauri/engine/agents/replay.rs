//! Plays timelines recorded from the real agents through the model.
//!
//! The activity is taken each time that the user typed, since that is when they looked, and at the
//! empty inputs that mark any other moment at which the screen was checked.

use std::io::Write;

use serde_json::Value;

use super::{Agent, Payload};
use crate::status::{Event, Facts, Stamp, Start};

/// One agent's timelines, which are files in `tests/fixtures/timelines/`.
pub struct Recordings {
    pub agent: &'static dyn Agent,
    /// Each timeline's name, and what was true at each keystroke after the launch, model-labelled from the recording.
    pub truths: &'static [(&'static str, &'static str)],
    /// Tells the facts what the agent's own file said. It is given a timeline up to a line that is no hook.
    pub read_file: fn(&mut Facts, &[Value]),
    /// The file makes up for any one hook, though it cannot say how a turn ended or that a dialog is a plan's.
    /// Without such a file, an agent is right again once its next turn has ended.
    pub file_covers_hooks: bool,
}

struct Timeline<'a> {
    name: &'static str,
    recordings: &'a Recordings,
    lines: Vec<Value>,
    /// For each line that is a hook, its event.
    events: Vec<Option<Event>>,
}

/// Decodes each hook beside the files as they were then. A line with a `path` is a `record` that the agent appended.
fn decode(agent: &dyn Agent, lines: &[Value]) -> Vec<Option<Event>> {
    let folder = tempfile::tempdir().unwrap();
    let moved = |path: &Value| folder.path().join(path.as_str().unwrap_or_default().replace('/', "-"));
    let decode = |line: &Value| {
        if line["path"].is_string() {
            let mut file = std::fs::File::options().create(true).append(true).open(moved(&line["path"])).unwrap();
            writeln!(file, "{}", line["record"]).unwrap();
        }
        let mut hook = line.get("hook")?.clone();
        if let Some(path) = hook.get_mut("transcript_path").filter(|path| path.is_string()) {
            *path = moved(path).to_str().into();
        }
        Some(agent.decode_with_files(&Payload(hook)))
    };
    lines.iter().map(decode).collect()
}

fn timelines(recordings: &Recordings) -> impl Iterator<Item = (Timeline<'_>, Vec<&'static str>)> {
    recordings.truths.iter().map(move |&(name, truth)| {
        let path = format!("{}/../../tests/fixtures/timelines/{name}.jsonl", env!("CARGO_MANIFEST_DIR"));
        let lines: Vec<_> =
            std::fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        (Timeline { name, recordings, events: decode(recordings.agent, &lines), lines }, truth.split(' ').collect())
    })
}

impl Timeline<'_> {
    fn deliver(&self, facts: &mut Facts, line: &Value, delay_ms: i64) {
        let ms = line["t_ms"].as_i64().unwrap() + delay_ms;
        let index = self.lines.element_offset(line).unwrap();
        match &self.events[index] {
            Some(event) => facts.apply_event(event, Stamp { ns: ms as u64 * 1_000_000, ms }),
            None => (self.recordings.read_file)(facts, &self.lines[..=index]),
        }
    }

    /// `deliver` is given the lines before each keystroke, all over again.
    fn activities(&self, deliver: impl Fn(&mut Facts, &[Value])) -> Vec<&'static str> {
        let keystrokes = self.lines.iter().enumerate().filter(|(_, line)| line["input"].is_string()).skip(1);
        let activity = |(index, line): (usize, &Value)| {
            let mut facts = Facts::default();
            facts.start = Start::at_prompt();
            deliver(&mut facts, &self.lines[..index]);
            facts.observed(line["t_ms"].as_i64().unwrap()).activity.name()
        };
        keystrokes.map(activity).collect()
    }
}

impl Recordings {
    pub fn check(&self) {
        self.check_in_order();
        with_every_hook_overtaken_by_the_later_ones(self);
        with_any_one_hook_dropped(self);
    }

    /// For timelines in which the meaning of a hook or of the screen depends on what came before.
    pub fn check_in_order(&self) {
        as_recorded(self);
        with_every_hook_starting_late(self);
        with_every_hook_doubled(self);
    }
}

fn as_recorded(recordings: &Recordings) {
    for (timeline, truth) in timelines(recordings) {
        let activities =
            timeline.activities(|facts, lines| lines.iter().for_each(|line| timeline.deliver(facts, line, 0)));
        assert_eq!(activities, truth, "{}", timeline.name);
    }
}

fn with_every_hook_overtaken_by_the_later_ones(recordings: &Recordings) {
    for (timeline, truth) in timelines(recordings) {
        let activities = timeline.activities(|facts, lines| {
            let (hooks, files): (Vec<_>, Vec<_>) = lines.iter().partition(|line| line["hook"].is_object());
            files.into_iter().chain(hooks.into_iter().rev()).for_each(|line| timeline.deliver(facts, line, 0));
        });
        assert_eq!(activities, truth, "{}", timeline.name);
    }
}

fn with_every_hook_starting_late(recordings: &Recordings) {
    for (timeline, truth) in timelines(recordings) {
        let activities =
            timeline.activities(|facts, lines| lines.iter().for_each(|line| timeline.deliver(facts, line, 300)));
        assert_eq!(activities, truth, "{}", timeline.name);
    }
}

fn with_every_hook_doubled(recordings: &Recordings) {
    for (timeline, truth) in timelines(recordings) {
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

fn with_any_one_hook_dropped(recordings: &Recordings) {
    let kind = |activity: &&'static str| match *activity {
        "question" => "permission",
        "done" | "error" => "idle",
        other => other,
    };
    for (timeline, truth) in timelines(recordings) {
        let is_keystroke = |line: &&Value| line["input"].is_string();
        // The inputs include the launch, so each stands beside the activity that followed it. A prompt holds `do:`.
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
            if recordings.file_covers_hooks {
                assert!(got.iter().zip(&truth).all(|(got, truth)| kind(got) == kind(truth)), "{context}: {got:?}");
            } else {
                assert_eq!(got[next_turn_ended..], truth[next_turn_ended..], "{context}");
            }
        }
    }
}
