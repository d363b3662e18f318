//! opencode's database, as it was recorded, with a connection of ours in opencode's place.

use dotbar_insight::feed::{Reader, Transcript};
use rusqlite::Connection;

use super::*;

const DATABASE: &str = ".local/share/opencode/opencode.db";
const FIRST: &str = "ses_d3c6fc78cffed7STT8pORKrvvz";
const FORK: &str = "ses_d3c6f4ce9ffeI9LtaEnXaNLZAW";
const THIRD: &str = "ses_d3c6f2e39ffe6Em5h3pAfJRZQa";

/// All of it is in the log for as long as the connection lasts.
fn recorded(sandbox: &Sandbox, path: &str) -> Connection {
    let writer = Connection::open(sandbox.write(path, "")).unwrap();
    writer.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA wal_autocheckpoint = 0").unwrap();
    writer.execute_batch(include_str!("../../fixtures/history/opencode.sql")).unwrap();
    writer.execute("UPDATE session SET directory = ?", [sandbox.project.to_str()]).unwrap();
    writer
}

#[test]
fn sessions_are_listed_and_searched_and_no_file_changes_whether_or_not_it_runs() {
    let sandbox = Sandbox::default();
    let writer = recorded(&sandbox, DATABASE);
    writer
        .execute("UPDATE session SET title = 'New session - 2026-12-29T20:49:37.000Z' WHERE id = ?", [THIRD])
        .unwrap();
    writer.execute_batch("BEGIN EXCLUSIVE; UPDATE session SET title = 'not committed'").unwrap();
    let check = || {
        let files = || sandbox.run(Job::shell("cd ~/.local/share/opencode; cksum *")).ok();
        let before = files();
        let expected = [
            format!("{THIRD}|Find and fix this: refunds are rounded twice|1798577377944"),
            format!("{FORK}|Mock session title (fork #1)|1798577373684"),
            format!("{FIRST}|Mock session title|1798577362424"),
        ];
        assert_eq!(listed(&sandbox, &[], "id title updated_ms"), expected);
        assert_eq!(listed(&sandbox, &["--grep", "answer 47"], "id"), [FORK, FIRST]);
        assert_eq!(listed(&sandbox, &["lemur"], "agent match"), ["opencode|lemur do:s4"]);
        for unsaid in ["first-call", "Inner answer", "Mock session"] {
            assert_eq!(listed(&sandbox, &["--grep", unsaid], "id"), [""; 0], "{unsaid}");
        }
        assert_eq!(files(), before);
    };
    check();
    drop(writer);
    check();
    let past = Past { agent: "opencode", id: FIRST.into(), path: sandbox.home.join(DATABASE), ..Past::default() };
    let exchange = history::last_exchange(&past).unwrap();
    assert_eq!([exchange.user, exchange.agent], ["giraffe do:s3", "Second answer."]);
}

#[test]
fn a_damaged_row_or_database_costs_only_itself() {
    let sandbox = Sandbox::default();
    let writer = recorded(&sandbox, DATABASE);
    writer.execute("UPDATE session SET time_updated = 'never' WHERE id = ?", [THIRD]).unwrap();
    writer.execute_batch("UPDATE part SET data = x'ff7b' WHERE data LIKE '%zebra%'").unwrap();
    sandbox.write(".local/share/opencode/opencode-dev.db", "no database ".repeat(99));
    sandbox.write(".local/share/opencode/opencode-new.db", "");
    let log = sandbox.write(".local/share/opencode/opencode-new.db-wal", [1; 99]);
    assert_eq!(listed(&sandbox, &["giraffe"], "id"), [FORK, FIRST]);
    assert!(log.exists());

    writer.execute_batch("UPDATE session SET title = ''; DROP TABLE part").unwrap();
    assert_eq!(listed(&sandbox, &[], "id"), [FORK, FIRST]);
}

#[test]
fn the_feed_has_results_diffs_and_subagents_and_follows_a_call() {
    let sandbox = Sandbox::default();
    let writer = recorded(&sandbox, DATABASE);
    let expected = [
        "bash|echo first-call|ok|0",
        "bash|exit 3|failed|0",
        "read|/home/dev/project/README.md|ok|0",
        "edit|/home/dev/project/README.md|ok|0",
        "read|/home/dev/project/none|failed|0",
        "agent|Look around|ok|0",
        "bash|echo inner-call|ok|1",
    ];
    assert_eq!(feed(&sandbox, FIRST, "kind summary result depth"), expected);
    assert!(sandbox.status(&["feed", FIRST, "--show", "4"]).ok().contains("\n-demo project\n+real project\n"));
    let (tab, agent) = sandbox.agent("opencode");
    agent.hook(json!({"hook_event_name": "chat.message", "sessionID": FIRST, "prompt": "go"}));
    assert_eq!(feed(&sandbox, &tab.tty, "kind summary result depth"), expected);
    assert_eq!(listed(&sandbox, &[FIRST], "live tty"), [format!("true|{}", tab.tty)]);

    let mut reader = Reader::open(Transcript { agent: "opencode", path: sandbox.home.join(DATABASE).join(THIRD) });
    let put = "REPLACE INTO part SELECT 'prt_z', max(id), session_id, 0, ?, ? FROM message WHERE session_id = ?";
    for (ms, (status, shown)) in
        (1_800_000_000_000_i64..).zip([("pending", ""), ("running", "pending"), ("error", "failed")])
    {
        let state = json!({"status": status, "input": {"command": "make"}});
        let part = json!({"type": "tool", "tool": "bash", "callID": "c", "state": state});
        writer.execute(put, (ms, part.to_string(), THIRD)).unwrap();
        reader.advance().unwrap();
        assert_eq!(String::from_iter(reader.calls().iter().map(|call| call.result.to_string())), shown);
    }
}

#[test]
fn a_session_resumes_in_the_database_that_has_it() {
    let sandbox = Sandbox::default();
    let _writer = recorded(&sandbox, "data/opencode/opencode.db");
    let data = sandbox.home.join("data");
    let moved = Job::status(&["resume", FIRST, "--print"]).with("XDG_DATA_HOME", data.display());
    assert!(sandbox.run(moved).ok().ends_with(&format!("&& opencode -s {FIRST}\n")));
    assert_eq!(listed(&sandbox, &[], "id"), [""; 0]);

    seen_running(&sandbox, Job::new(&["opencode"]).with("XDG_DATA_HOME", data.display()), None);
    assert_eq!(resumed(&sandbox, "opencode", FIRST, "$OPENCODE_DB"), "~/data/opencode/opencode.db");
}
