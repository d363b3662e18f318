//! Recorded from Codex: a session that was rewound twice, its fork, and a side question to the fork.

use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use super::*;
use crate::fuzz::{fixtures, name};

const REWOUND: &str = "01a2c393-0561-7a61-81ee-d32b6af3b9e2";
const FORK: &str = "01a2c393-522d-7e40-b76d-8dfcb416e0a9";
const DAY: &str = ".codex/sessions/2026/12/29";

/// The fork's rollout is compressed, and declares its size as Codex's do. The oldest rollout gets the newest time.
fn recorded(store: impl Fn(&str, Vec<u8>) -> (String, Vec<u8>)) -> Sandbox {
    let sandbox = Sandbox::default();
    for (age, file) in (0..).zip(fixtures("history/codex")) {
        let (name, bytes) = (name(&file), fs::read(&file).unwrap());
        let (path, bytes) = if name.contains(REWOUND) { store(name, bytes) } else { (format!("{DAY}/{name}"), bytes) };
        date(&sandbox.write(path, bytes), 1000 - age);
    }
    sandbox
}

fn assert_whole(sandbox: &Sandbox) {
    let [rewound, fork] = [REWOUND, FORK].map(|id| format!("{id}|fix the zebra bug do:s1"));
    assert_eq!(listed(sandbox, &[], "id title"), [rewound, fork]);
    assert!(listed(sandbox, &[REWOUND], "path")[0].contains("_01a2c393-3fa3"));
    for (said, ids) in [("One.", &[REWOUND, FORK][..]), ("okapi", &[REWOUND, FORK]), ("lemur", &[FORK])] {
        assert_eq!(listed(sandbox, &["--grep", said], "id"), ids, "{said}");
    }
    assert_eq!(listed(sandbox, &["--grep", "side answer"], "id"), [FORK]);
    let calls = ["first", "second", "third", "fork"].map(|call| format!("echo {call}-call|ok"));
    assert_eq!(feed(sandbox, REWOUND, "summary result"), calls[..3]);
    assert_eq!(feed(sandbox, FORK, "summary result"), calls);
    assert!(sandbox.status(&["feed", FORK, "--show", "4"]).ok().ends_with("\nfirst-call\n"));
}

#[test]
fn a_rewound_or_forked_session_is_listed_once_and_is_whole() {
    assert_whole(&recorded(|name, bytes| (format!("{DAY}/{name}"), bytes)));
}

#[test]
fn it_is_the_same_when_archived_and_compressed() {
    let packed = |bytes: Vec<u8>| compress_to_vec(&bytes[..], CompressionLevel::Fastest);
    let sandbox = recorded(|name, bytes| (format!(".codex/archived_sessions/{name}.zst"), packed(bytes)));
    assert_whole(&sandbox);
    let path = listed(&sandbox, &[FORK], "path").remove(0).into();
    let exchange = history::last_exchange(&Past { agent: "codex", path, ..Past::default() }).unwrap();
    assert_eq!([exchange.user, exchange.agent], ["lemur do:s4", "Forked."]);
}

#[test]
fn what_was_rewound_is_still_found_and_a_lost_or_damaged_rollout_costs_only_itself() {
    let sandbox = recorded(|name, bytes| (format!("{DAY}/{name}"), bytes));
    let first = sandbox.home.join(DAY).join(name(&fixtures("history/codex")[0]));
    append(&first, jsonl(&[json!({"type": "event_msg", "payload": {"type": "user_message", "message": "undone"}})]));
    assert_eq!(listed(&sandbox, &["undone"], "id"), [REWOUND]);

    fs::remove_file(&first).unwrap();
    for damaged in [&b""[..], b"not compressed", &fs::read(&fixtures("history/codex")[3]).unwrap()[..500]] {
        fs::write(first.with_extension("jsonl.zst"), damaged).unwrap();
        assert_eq!(listed(&sandbox, &["okapi"], "id"), [REWOUND, FORK]);
        assert_eq!(feed(&sandbox, REWOUND, "summary"), ["echo second-call", "echo third-call"]);
    }
}

#[test]
fn rollouts_that_take_over_from_each_other_are_read_once() {
    let sandbox = Sandbox::default();
    for (id, base) in [("a", "b"), ("b", "a")] {
        let meta = json!({"id": id, "cwd": "/p", "history_base": {"thread_id": base, "end_byte_offset": u64::MAX}});
        let said = json!({"type": "event_msg", "payload": {"type": "user_message", "message": format!("in {id}")}});
        sandbox.write(
            format!("{DAY}/rollout-{id}.jsonl"),
            jsonl(&[json!({"type": "session_meta", "payload": meta}), said]),
        );
    }
    assert_eq!(listed(&sandbox, &[], "id title"), ["a|in b", "b|in a"]);
}
