//! Agents' transcripts, through history and the feed.

use std::io::Write;
use std::time::UNIX_EPOCH;

use dotbar_insight::feed::{Reader, Transcript};
use dotbar_insight::history::{self, Past};

use super::*;

struct Sample {
    agent: &'static str,
    name: String,
    records: Vec<Value>,
}

fn samples() -> Vec<Sample> {
    let mut samples = Vec::new();
    for scenario in fixtures("sessions") {
        let agent = agents::named(name(&scenario).split('-').next().unwrap()).unwrap().name();
        for file in fixtures(&scenario).iter().filter(|file| name(file) != "session_index.jsonl") {
            let readers = [agent].into_iter().chain((agent == "pi").then_some("omp"));
            samples.extend(readers.map(|agent| Sample { agent, name: name(file).to_owned(), records: values(file) }));
        }
    }
    samples
}

fn mangled(mutator: &mut Mutator, sample: &Sample) -> Vec<u8> {
    mutator.lines(&sample.records).into_iter().flat_map(|line| line.into_iter().chain([b'\n'])).collect()
}

#[test]
fn the_feed_is_printable_and_the_same_however_the_file_grew() {
    let (sandbox, mut samples, mut seen) = (Sandbox::default(), samples(), 0);
    samples.retain(|sample| dotbar_insight::feed::format_of(sample.agent).is_ok());
    let mut mutator = Mutator::new(samples.iter().flat_map(|sample| &sample.records));
    for sample in samples.iter().cycle().take(cases() / 4) {
        let bytes = mangled(&mut mutator, sample);
        let (_trying, (first, rest)) = (Trying(&bytes), bytes.split_at(mutator.below(bytes.len() + 1)));
        let path = sandbox.write(&sample.name, first);
        let [mut growing, mut whole] =
            [(); 2].map(|()| Reader::open(Transcript { agent: sample.agent, path: path.clone() }));
        // Reading starts at a call. If that one has no time, it gets the file's.
        let mut file = fs::File::options().append(true).open(&path).unwrap();
        file.set_modified(UNIX_EPOCH).unwrap();
        growing.advance().unwrap();
        file.write_all(rest).and_then(|()| file.set_modified(UNIX_EPOCH)).unwrap();
        growing.advance().and(whole.advance()).unwrap();
        if !whole.calls().iter().any(|call| call.time.starts_with("1970")) {
            assert_eq!(growing.calls(), whole.calls());
        }
        for call in whole.calls() {
            [&call.summary, &call.id, &call.time_of_day()].into_iter().for_each(|line| assert_printable(line));
            let detail = whole.detail(&call.id).unwrap();
            assert_printable(&(detail.input + &detail.output + &detail.diff).replace(['\n', '\t'], ""));
            seen += 1;
        }
    }
    assert!(seen > 0);
}

#[test]
fn a_call_with_no_time_has_that_of_the_one_before_even_from_an_earlier_read() {
    let sandbox = Sandbox::default();
    let line = |id: &str, time: &str| {
        let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": "ls"}});
        format!("{}\n", json!({"type": "assistant", "timestamp": time, "message": {"content": [call]}}))
    };
    let path = sandbox.write("a.jsonl", line("a", "2026-01-02T03:04:05Z"));
    let mut reader = Reader::open(Transcript { agent: "claude", path: path.clone() });
    reader.advance().unwrap();
    fs::File::options().append(true).open(path).unwrap().write_all(line("b", "").as_bytes()).unwrap();
    reader.advance().unwrap();
    assert_eq!(reader.calls()[1].time, "2026-01-02T03:04:05.000Z");
}

#[test]
fn history_is_printable_and_the_same_from_its_cache() {
    let samples = samples();
    let mut mutator = Mutator::new(samples.iter().flat_map(|sample| &sample.records));
    for _ in 0..cases().div_ceil(128) {
        let sandbox = Sandbox::default();
        for sample in &samples {
            let folder = match sample.agent {
                "claude" => ".claude/projects/p",
                "codex" => ".codex/sessions/2026/12/25",
                "copilot" => ".copilot/session-state/s",
                "gemini" => ".gemini/tmp/project/chats",
                "pi" => ".pi/agent/sessions/p",
                _ => ".omp/agent/sessions/p",
            };
            let bytes = mangled(&mut mutator, sample);
            let (_trying, path) = (Trying(&bytes), sandbox.write(Path::new(folder).join(&sample.name), &bytes));
            let exchange = history::last_exchange(&Past { agent: sample.agent, path, ..Past::default() }).unwrap();
            assert_printable(&(exchange.user + &exchange.agent).replace('\n', ""));
        }
        let rows = sandbox.status(&["sessions", "--json"]).json();
        assert_eq!(sandbox.status(&["sessions", "--json"]).json(), rows);
        assert!(rows.as_array().unwrap().len() > 5);
        rows.as_array().unwrap().iter().for_each(|row| assert_printable(&crate::fields(row, "id title")));
        sandbox.status(&["sessions", "--grep", "e"]).ok().lines().for_each(assert_printable);
    }
}
