//! Real samples, changed at random from a fixed seed. `make fuzz` tries more cases from another.

mod broker;
pub mod mutator;
mod transcripts;

use std::fs;
use std::path::{Path, PathBuf};

use dotbar_engine::agents::{self, Payload, shell};
use dotbar_engine::config::{self, Config, Draft};
use dotbar_engine::status::{Change, Facts, Shown, Stamp};
use dotbar_engine::store::Record;
use dotbar_engine::text;
use dotbar_rig::Sandbox;
use serde_json::{Value, json};

use self::mutator::{Mutator, cases};

const NOW_MS: i64 = 1_798_178_511_869;

/// Sorted, so that a seed gives the same cases everywhere. `folder` is under the fixtures.
pub fn fixtures(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(folder);
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| !name(path).starts_with('.'));
    paths.sort();
    paths
}

pub fn name(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

/// Each value in a file of JSON or JSON lines.
fn values(path: &Path) -> Vec<Value> {
    serde_json::Deserializer::from_slice(&fs::read(path).unwrap()).into_iter().map(Result::unwrap).collect()
}

/// The payloads of each recording that stands for this agent.
fn timelines(agent: &str) -> Vec<Vec<Value>> {
    let recorded = if agent == "omp" { "pi" } else { agent };
    let hooks = |path: &PathBuf| values(path).iter().filter_map(|line| line.get("hook").cloned()).collect();
    fixtures("timelines").iter().filter(|path| name(path).starts_with(recorded)).map(hooks).collect()
}

/// Prints the input if the test fails while this lives.
struct Trying<'a>(&'a [u8]);

impl Drop for Trying<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the input: {}", self.0.escape_ascii());
        }
    }
}

#[track_caller]
fn assert_printable(shown: &str) {
    assert!(!shown.contains(text::is_unsafe), "{shown:?}");
}

#[test]
fn any_run_of_payloads_leaves_facts_that_can_be_shown_and_stored() {
    let config = Config::default();
    for agent in agents::ALL {
        let timelines = timelines(agent.name());
        let mut mutator = Mutator::new(timelines.iter().flatten());
        for _ in 0..cases() / 32 {
            let (mut facts, timeline) = (Facts::default(), mutator.pick(&timelines));
            for (index, bytes) in mutator.lines(timeline).iter().enumerate() {
                let _trying = Trying(bytes);
                let (payload, ms) = (Payload::parse(bytes).0, 1000 * index + mutator.below(2500));
                facts.apply_event(&agent.decode(&payload), Stamp { ns: ms as u64 * 1_000_000, ms: NOW_MS + ms as i64 });
                let command = payload.text("/tool_input/command");
                assert!(shell::leading_status_call(command).is_none_or(|call| shell::status_calls(command)[0] == call));
                let shown = Shown::of(&facts, &config, NOW_MS + ms as i64);
                for line in [shown.face.title(), shown.reason, shown.observed.detail, facts.name()] {
                    assert_printable(&line);
                    assert!(line.len() < 2000, "{line}");
                }
            }
            assert_eq!(serde_json::from_str::<Facts>(&json!(facts).to_string()).unwrap(), facts);
        }
    }
}

#[test]
fn a_record_is_refused_or_can_be_shown_and_saved_again() {
    let files = fixtures("releases").into_iter().flat_map(|release| fixtures(release.join("records")));
    let samples: Vec<_> = files.flat_map(|path| values(&path)).collect();
    let (mut mutator, config, mut read) = (Mutator::new(&samples), Config::default(), 0);
    let prompt = agents::ALL[0].decode(&Payload(dotbar_rig::events::prompt("go on")));
    for _ in 0..cases() * 2 {
        let mut sample = mutator.pick(&samples).clone();
        // Most of what is computed with lies here.
        sample["dotbar"]["facts"] = mutator.value(&sample["dotbar"]["facts"]);
        let bytes = if mutator.below(2) == 0 { mutator.json(&sample) } else { sample.to_string().into_bytes() };
        let _trying = Trying(&bytes);
        let Some(record) = Record::parse(&bytes) else { continue };
        assert!(!record.title.contains(|letter: char| letter.is_ascii_control()));
        let saved = Record::parse(json!(record).to_string().as_bytes()).unwrap();
        assert_eq!((saved.face(), &saved.dotbar), (record.face(), &record.dotbar));
        let Some(mut own) = record.dotbar else { continue };
        for _ in 0..2 {
            let shown = Shown::of(&own.facts, &config, NOW_MS);
            assert_printable(&own.facts.plain_name());
            let _ = (shown.urgency(), shown.recheck_ms(), shown.cause());
            own.changes = Change::log(own.changes, &shown, NOW_MS);
            own.facts.apply_event(&prompt, Stamp { ns: 1 << 60, ms: NOW_MS });
        }
        read += 1;
    }
    assert!(read > cases() / 4, "only {read} were read whole");
}

#[test]
fn a_config_gives_settings_or_a_mistake_and_an_edit_changes_only_its_own() {
    let sandbox = Sandbox::default();
    let samples: Vec<_> =
        fixtures("releases").iter().map(|release| fs::read_to_string(release.join("config.toml")).unwrap()).collect();
    let parts = [json!(Config::default())];
    let mut mutator = Mutator::new(&parts);
    for _ in 0..cases() / 4 {
        let (sample, mut bytes) = (mutator.pick(&samples), Vec::new());
        let ending = *mutator.pick(&["\n", "\r\n"]);
        for line in sample.lines() {
            let line = match (mutator.below(120), line.split_once(" = ")) {
                (0, _) => continue,
                (1, _) => mutator.bytes(line.into()),
                (2..=4, Some((key, value))) => {
                    format!("{key} = {}", mutator.value(&serde_json::from_str(value).unwrap_or_default())).into()
                }
                _ => line.into(),
            };
            bytes.extend([&line, ending.as_bytes()].concat());
        }
        let (_trying, path) = (Trying(&bytes), sandbox.write("config.toml", &bytes));
        let mut expected = match config::load(&path, Default::default()) {
            Ok(config) => config,
            Err(mistake) => {
                assert!(mistake.to_string().starts_with("line "), "{mistake}");
                continue;
            }
        };
        let edited = config::with_setting(str::from_utf8(&bytes).unwrap(), "bar", "pulse", true).unwrap();
        assert_eq!(Draft::parse(&edited).unwrap().get("bar", "pulse"), true);
        expected.bar.pulse = true;
        assert_eq!(config::load(&sandbox.write("config.toml", edited), Default::default()), Ok(expected));
    }
}

#[test]
fn a_snapshot_is_listed_with_its_sessions_or_with_one_line_on_what_is_wrong() {
    let released = fixtures("releases").into_iter().map(|release| release.join("snapshot.json"));
    let samples: Vec<_> = fixtures("snapshots").into_iter().chain(released).flat_map(|path| values(&path)).collect();
    let mut mutator = Mutator::new(&samples);
    for _ in 0..cases().div_ceil(128) {
        let mut sandbox = Sandbox::default();
        sandbox.variables.insert("TMUX_TMPDIR".to_owned(), sandbox.root.display().to_string());
        sandbox.configure("launch.terminal = 'tmux'");
        let path = |name: &str| format!(".config/itermsnap/snaps/{name}.json");
        for index in 0..128 {
            let sample = mutator.pick(&samples);
            // A place is a socket's path, which would lead out of the sandbox.
            let file = String::from_utf8_lossy(&mutator.json(sample)).replace("place", "other");
            sandbox.write(path(&format!("s{index}")), file);
        }
        let list = sandbox.status(&["snapshot", "list", "--json"]).json();
        let (good, bad): (Vec<_>, Vec<_>) = list.as_array().unwrap().iter().partition(|row| row["problem"].is_null());
        assert!(good.len() + bad.len() == 128 && !good.is_empty() && !bad.is_empty());
        bad.iter().for_each(|row| assert_printable(row["problem"].as_str().unwrap()));
        let mut names: Vec<_> =
            good.iter().filter(|row| row["tabs"] != 0).flat_map(|row| row["name"].as_str()).collect();
        names.sort();
        for name in names.into_iter().take(4) {
            let file = sandbox.read(path(name));
            let _trying = Trying(file.as_bytes());
            sandbox.status(&["snapshot", "restore", name, "--dry-run"]).ok().lines().for_each(assert_printable);
        }
    }
}
