//! `status feed`.

mod formats;
mod growth;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use dotbar_rig::events::{event, write_session_file};
use dotbar_rig::{Sandbox, wait_eq};
use serde_json::{Value, json};

use crate::fields;

const TIME: &str = "2026-12-25T06:00:00.000Z";

fn jsonl(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn call(id: &str, name: &str, input: Value) -> Value {
    let content = json!([{"type": "tool_use", "id": id, "name": name, "input": input}]);
    json!({"type": "assistant", "cwd": "/p", "timestamp": TIME, "message": {"role": "assistant", "content": content}})
}

fn bash(id: &str, command: &str) -> Value {
    call(id, "Bash", json!({"command": command}))
}

fn said(content: impl Into<Value>) -> Value {
    json!({"type": "user", "cwd": "/p", "timestamp": TIME, "message": {"role": "user", "content": content.into()}})
}

fn result(id: &str, output: &str, is_error: bool) -> Value {
    said(json!([{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error}]))
}

fn claude(sandbox: &Sandbox, name: &str, records: &[Value]) -> PathBuf {
    sandbox.write(format!(".claude/projects/-p/{name}.jsonl"), jsonl(records))
}

fn append(path: &Path, text: &str) {
    File::options().append(true).open(path).unwrap().write_all(text.as_bytes()).unwrap();
}

#[track_caller]
fn rows(sandbox: &Sandbox, arguments: &[&str], keys: &str) -> Vec<String> {
    let rows = sandbox.status(&[&["feed", "--json"], arguments].concat()).json();
    rows.as_array().unwrap().iter().map(|row| fields(row, keys)).collect()
}

#[track_caller]
fn shown(sandbox: &Sandbox, session: &str, call: &str, keys: &str) -> String {
    fields(&sandbox.status(&["feed", session, "--json", "--show", call]).json(), keys)
}

#[test]
fn secrets_and_escapes_reach_no_output() {
    let sandbox = Sandbox::default();
    let leak = "curl -H 'Authorization: Bearer hunter2' \\\n -u me:hunter2 -d '{\"api_key\": \"hunter2\"}' \x1b]0;x\x07\n\
        ghr_hunter2hunter2hunter2 pw=hunter2 TOKEN\x1b[0m=hunter2 socks5://me:hunter2@host\n\
        -----BEGIN OPENSSH PRIVATE KEY-----\nhunter2\n-----END OPENSSH PRIVATE KEY-----\nthe end";
    let edit = call("b", "Write", json!({"file_path": "/p/.env", "content": leak}));
    let mcp = call("c", "mcp__db__run", json!({"password": "hunter2", "script": leak}));
    claude(&sandbox, "s", &[bash("a", leak), result("a", leak, false), edit, mcp]);
    for arguments in [&[][..], &["--show", "a"], &["--show", "b"], &["--show", "c"]] {
        for form in [&[][..], &["--json"]] {
            let printed = sandbox.status(&[&["feed", "s"], arguments, form].concat()).ok();
            assert!(printed.contains("Bearer •••"), "{printed}");
            assert!(["hunter2", "\x1b", "u001b", "]0;"].iter().all(|bad| !printed.contains(bad)), "{printed}");
        }
    }
    assert!(shown(&sandbox, "s", "a", "output").ends_with("\nthe end"));
}

#[test]
fn rows_are_filtered_counted_and_opened() {
    let sandbox = Sandbox::default().with(&[("TZ", "JST-9")]);
    let mut records = vec![call("e", "Edit", json!({"file_path": "/p/a", "old_string": "a\nb", "new_string": "a\nc"}))];
    records.extend((0..3000).map(|number| bash(&format!("b{number}"), &format!("echo {number}"))));
    records.push(result("b2999", "2999", false));
    claude(&sandbox, "s", &records);
    let newest = rows(&sandbox, &["s"], "summary");
    assert_eq!((newest.len(), &*newest[0]), (400, "echo 2600"));
    assert_eq!(rows(&sandbox, &["s", "-n", "5000"], "id").len(), 3001);
    assert_eq!(
        rows(&sandbox, &["s", "-n", "2"], "time id result"),
        [format!("{TIME}|b2998|pending"), format!("{TIME}|b2999|ok")]
    );
    assert_eq!(sandbox.status(&["feed", "s", "--kind", "edit,web"]).ok(), "15:00:00  pending  edit    /p/a  +1 -1\n");
    assert!(
        sandbox.status(&["feed", "s", "--kind", "edit", "--show", "1"]).ok().ends_with("\n\n/p/a\n\n@@\n a\n-b\n+c\n")
    );
    assert_eq!(shown(&sandbox, "s", "1", "input output"), "echo 2999|2999");
    sandbox.status(&["feed", "s", "--show", "0"]).refused("none of the newest 400");
    assert_eq!(sandbox.status(&["feed", "s", "--kind", "shell"]).code, 2);
}

#[test]
fn the_session_is_the_named_one_the_callers_or_the_only_one() {
    let sandbox = Sandbox::default();
    sandbox.status(&["feed"]).refused("no agent runs in a tab");
    sandbox.status(&["feed", "nope"]).refused("no session has an id");
    let (first, unhooked) = sandbox.agent("claude");
    sandbox.status(&["feed"]).refused("no transcript yet");
    claude(&sandbox, "one", &[bash("a", "first")]);
    write_session_file(&sandbox, &unhooked, json!({"sessionId": "one", "status": "idle"}));
    assert_eq!(rows(&sandbox, &[], "summary"), ["first"]);

    let (_second, hooked) = sandbox.agent("claude");
    let path = sandbox.write("elsewhere/two.jsonl", jsonl(&[bash("a", "second")]));
    hooked.hook(event("SessionStart", json!({"session_id": "two", "transcript_path": path})));
    sandbox.status(&["feed"]).refused("several tabs");
    assert!(hooked.status(&["feed"]).ok().ends_with("second\n"));
    assert_eq!(rows(&sandbox, &[&first.tty], "summary"), ["first"]);
    assert_eq!(rows(&sandbox, &["two"], "summary"), ["second"]);

    let (third, _gemini) = sandbox.agent("gemini");
    sandbox.status(&["feed", &third.tty, "--follow"]).refused("has no feed");
}

#[test]
fn following_a_tab_prints_each_change_once_and_goes_along_to_its_next_session() {
    let sandbox = Sandbox::default();
    let (tab, agent) = sandbox.agent("claude");
    let log = sandbox.write("log", "");
    let mut command = sandbox.command("status");
    let _follower =
        sandbox.spawn(command.args(["feed", &tab.tty, "--follow", "--json"]).stdout(File::create(&log).unwrap()));
    let printed = || {
        let text = fs::read_to_string(&log).unwrap();
        let rows = text.lines().filter_map(|line| serde_json::from_str(line).ok());
        rows.map(|row| fields(&row, "summary result")).collect::<Vec<_>>().join(" ")
    };
    let path = claude(&sandbox, "one", &[bash("a", "make")]);
    agent.hook(event("SessionStart", json!({"session_id": "one", "transcript_path": path})));
    wait_eq(printed, "make|pending");
    append(&path, &jsonl(&[result("a", "", true)]));
    wait_eq(printed, "make|pending make|failed");
    let path = claude(&sandbox, "two", &[bash("a", "ls")]);
    agent.hook(event("SessionStart", json!({"session_id": "two", "source": "clear", "transcript_path": path})));
    wait_eq(printed, "make|pending make|failed ls|pending");
}

#[test]
fn following_a_session_goes_along_to_its_next_transcript_and_repeats_nothing() {
    let sandbox = Sandbox::default();
    let (_tab, agent) = sandbox.agent("claude");
    let goes_on_in = |name, calls: &[Value]| {
        let path = claude(&sandbox, name, calls);
        agent.hook(event("SessionStart", json!({"session_id": "one", "transcript_path": path})));
    };
    let first = bash("a", "make");
    goes_on_in("one", std::slice::from_ref(&first));
    let log = sandbox.write("log", "");
    let mut command = sandbox.command("status");
    let _follower = sandbox.spawn(command.args(["feed", "one", "--follow"]).stdout(File::create(&log).unwrap()));
    let printed =
        || sandbox.read("log").lines().filter_map(|line| line.rsplit(' ').next()).collect::<Vec<_>>().join(" ");
    wait_eq(printed, "make");
    goes_on_in("one-rewound", &[first, bash("b", "ls")]);
    wait_eq(printed, "make ls");
}

#[test]
fn following_ends_when_nobody_reads() {
    let sandbox = Sandbox::default();
    claude(&sandbox, "s", &[bash("a", "make")]);
    let mut command = sandbox.command("sh");
    let mut pipeline = sandbox.spawn(command.args(["-c", "status feed s --follow | head -1 >~/log"]));
    dotbar_rig::wait_until("the pipeline ends", || pipeline.0.try_wait().unwrap().is_some());
    assert!(sandbox.read("log").ends_with("make\n"));
}
