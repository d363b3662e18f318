//! A transcript that changes while it is read.

use std::os::unix::fs::FileExt;

use dotbar_insight::feed::{Reader, Transcript};

use super::*;

fn reader(path: &Path) -> Reader {
    Reader::open(Transcript { agent: "claude", path: path.to_owned() })
}

#[track_caller]
fn changed(reader: &mut Reader) -> String {
    assert!(reader.advance().unwrap() && !reader.advance().unwrap());
    reader.calls().iter().map(|call| format!("{}|{}", call.summary, call.result)).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_line_counts_once_however_it_arrives() {
    let sandbox = Sandbox::default();
    let text = format!(
        "\u{feff}{}\r\n{{\"tool_use\" broken}}\n{}\n{}",
        bash("a", "one"),
        result("a", "é", false),
        bash("b", "two")
    );
    let path = claude(&sandbox, "s", &[]);
    let (mut steady, mut changes) = (reader(&path), 0);
    for (at, letter) in text.char_indices() {
        let mut late = reader(&path);
        late.advance().unwrap();
        append(&path, &letter.to_string());
        changes += usize::from(steady.advance().unwrap());
        late.advance().unwrap();
        assert_eq!(late.calls(), steady.calls(), "at {at}");
    }
    append(&path, &format!("\n{}\n", result("b", "", true)));
    assert_eq!((changes, &*changed(&mut steady)), (3, "one|ok two|failed"));
    assert_eq!(steady.detail("a").unwrap().output, "é");
}

#[test]
fn a_file_may_be_cut_short_rewritten_or_replaced() {
    let sandbox = Sandbox::default();
    let path = claude(&sandbox, "s", &[bash("a", "one"), bash("b", "two")]);
    let mut reader = reader(&path);
    assert_eq!(changed(&mut reader), "one|pending two|pending");
    claude(&sandbox, "s", &[bash("c", "cut")]);
    assert!(reader.detail("a").is_err());
    assert_eq!(changed(&mut reader), "cut|pending");
    claude(&sandbox, "s", &[bash("d", "new")]);
    assert_eq!(changed(&mut reader), "new|pending");
    claude(&sandbox, "s", &[bash("e", "big"), bash("f", "ger")]);
    assert_eq!(changed(&mut reader), "big|pending ger|pending");
    fs::remove_file(&path).unwrap();
    assert!(reader.advance().is_err() && reader.calls().len() == 2);
    fs::rename(claude(&sandbox, "t", &[bash("e", "mov"), bash("f", "ed!")]), &path).unwrap();
    assert_eq!(changed(&mut reader), "mov|pending ed!|pending");
}

#[test]
fn what_was_read_is_not_read_again() {
    let sandbox = Sandbox::default();
    let filler = json!({"type": "attachment", "text": "x".repeat(300_000)});
    let path = claude(&sandbox, "s", &[filler.clone(), bash("a", "one"), filler]);
    let mut reader = reader(&path);
    assert_eq!(changed(&mut reader), "one|pending");
    let at = fs::read_to_string(&path).unwrap().find("one").unwrap();
    File::options().write(true).open(&path).unwrap().write_all_at(b"two", at as u64).unwrap();
    append(&path, &jsonl(&[result("a", &"long\n".repeat(200_000), false)]));
    assert_eq!(changed(&mut reader), "one|ok");
    let output = reader.detail("a").unwrap().output;
    assert!(output.len() < 70_000 && output.contains("KiB left out"));
}

/// Reading the hole would take hours.
#[test]
fn a_huge_file_is_opened_from_its_end_and_a_burst_loses_no_call() {
    let sandbox = Sandbox::default();
    let path = claude(&sandbox, "s", &[]);
    let calls = |numbers: std::ops::Range<u32>| jsonl(&numbers.map(|n| bash(&n.to_string(), "ls")).collect::<Vec<_>>());
    File::options()
        .write(true)
        .open(&path)
        .unwrap()
        .write_all_at(format!("\n{}", calls(0..3000)).as_bytes(), 1 << 40)
        .unwrap();
    let mut reader = reader(&path);
    reader.advance().unwrap();
    assert_eq!(reader.calls()[0].id, "2600");
    append(&path, &calls(3000..4000));
    reader.advance().unwrap();
    assert_eq!((reader.held().len(), reader.calls().len()), (1400, 400));
}

#[test]
fn a_running_subagent_shows_under_its_call_until_that_is_interrupted() {
    let sandbox = Sandbox::default();
    let task = |id, prompt| call(id, "Agent", json!({"prompt": prompt}));
    let path = claude(&sandbox, "s", &[task("a", "left"), task("b", "right")]);
    let mut reader = reader(&path);
    assert_eq!(changed(&mut reader), "left|pending right|pending");
    claude(&sandbox, "s/subagents/agent-1", &[said("right"), task("c", "deeper")]);
    claude(&sandbox, "s/subagents/agent-2", &[said("reworded"), bash("x", "noted")]);
    sandbox.write(".claude/projects/-p/s/subagents/agent-2.meta.json", r#"{"toolUseId":"a"}"#);
    claude(&sandbox, "s/subagents/agent-3", &[said("deeper"), bash("x", "deepest")]);
    assert_eq!(changed(&mut reader), "left|pending noted|pending right|pending deeper|pending deepest|pending");
    append(&path, &jsonl(&[result("b", "interrupted", true)]));
    assert_eq!(changed(&mut reader), "left|pending noted|pending right|failed deeper|failed deepest|failed");
    let calls = reader.calls();
    assert_eq!((calls[4].depth, calls[4].parent.as_ref()), (2, Some(&calls[3].id)));
    assert_eq!([1, 4].map(|index| reader.detail(&calls[index].id).unwrap().input), ["noted", "deepest"]);
}
