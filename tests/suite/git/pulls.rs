//! The real `gh`, against a GitHub on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::OnceLock;

use dotbar_rig::Sandbox;
use serde_json::{Value, json};

use super::{cloned, has, rows, sh, state};
use crate::fields;

/// `answer` is given a request's body.
pub fn serve(answer: fn(&str) -> (u16, String)) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let respond = move |stream: TcpStream| -> std::io::Result<()> {
        let mut reader = BufReader::new(&stream);
        // git's own protocol starts with a length, and sends no line to wait for.
        if !reader.fill_buf()?.first().is_some_and(u8::is_ascii_uppercase) {
            return Ok(());
        }
        let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok()).unwrap_or(0);
        let mut request = String::new();
        reader.take(length).read_to_string(&mut request)?;
        let (code, body) = answer(&request);
        let headers = "Content-Type: application/json\r\nWWW-Authenticate: Basic realm=\"x\"\r\nConnection: close";
        write!(&stream, "HTTP/1.1 {code} X\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}", body.len())
    };
    std::thread::spawn(move || listener.incoming().flatten().for_each(|stream| _ = respond(stream)));
    address
}

fn pull(number: u32, branch: &str, url: &str) -> Value {
    let run = |name, status, conclusion: Value| json!({"__typename": "CheckRun", "name": name, "status": status, "conclusion": conclusion});
    let legacy = |name, state| json!({"__typename": "StatusContext", "context": name, "state": state});
    let checks = [
        run("build", "COMPLETED", json!("SUCCESS")),
        run("docs", "COMPLETED", json!("SKIPPED")),
        run("lint", "COMPLETED", json!("TIMED_OUT")),
        run("test", "IN_PROGRESS", Value::Null),
        legacy("deploy", "PENDING"),
        legacy("cla", "SUCCESS"),
        legacy("scan", "ERROR"),
    ];
    with_checks(number, branch, url, &checks)
}

fn with_checks(number: u32, branch: &str, url: &str, checks: &[Value]) -> Value {
    json!({
        "id": "PR", "number": number, "title": "Fix\u{202e} it", "state": "OPEN", "isDraft": true, "url": url,
        "headRefName": branch, "baseRefName": "stable", "mergeable": "CONFLICTING",
        "statusCheckRollup": {"nodes": [{"commit": {"statusCheckRollup": {"contexts": {"nodes": checks}}}}]},
    })
}

fn github(request: &str) -> (u16, String) {
    let request: Value = serde_json::from_str(request).unwrap();
    let query = request["query"].as_str().unwrap();
    let all = [pull(7, "12", "https://github.localhost/acme/shop/pull/7"), pull(8, "stable", "javascript:alert(1)")];
    let data = if query.contains("search(") {
        let words = fields(&request["variables"], "q");
        assert!(words.contains("author:") && words.contains("repo:acme/shop"), "{words}");
        json!({"search": {"issueCount": 2, "nodes": all}})
    } else if query.contains("pullRequests(") {
        let nodes: Vec<_> =
            all.iter().filter(|pull| pull["headRefName"] == request["variables"]["headRefName"]).collect();
        json!({"repository": {"pullRequests": {"nodes": nodes}, "defaultBranchRef": {"name": "stable"}}})
    } else if query.contains("viewer") {
        json!({"viewer": {"login": "me"}})
    } else {
        json!({})
    };
    (200, json!({"data": data}).to_string())
}

/// gh speaks plain http to this one host, and here only through the proxy.
fn on_github(answer: fn(&str) -> (u16, String)) -> Sandbox {
    let sandbox = cloned("git remote set-url origin http://github.localhost/acme/shop.git; git checkout -b 12");
    std::os::unix::fs::symlink(dotbar_rig::find_program("gh"), sandbox.root.join("bin/gh")).unwrap();
    let proxy = format!("http://{}", serve(answer));
    sandbox.with(&[
        ("GH_HOST", "github.localhost"),
        ("GH_TOKEN", "dummy"),
        ("HTTP_PROXY", &proxy),
        ("HTTPS_PROXY", &proxy),
    ])
}

#[test]
fn the_branchs_pull_request_has_its_checks_and_conflicts() {
    let sandbox = on_github(github).with(&[("GH_REPO", "other/repository"), ("CLICOLOR_FORCE", "1")]);
    let found = state(&sandbox);
    assert_eq!(found["pr_problem"], Value::Null);
    assert_eq!(fields(&found["pr"], "number title state is_draft conflicts"), "7|Fix it|open|true|true");
    assert_eq!(fields(&found["pr"], "passed failed pending skipped failing"), r#"2|2|2|1|["lint","scan"]"#);
    assert_eq!(rows(&found["my_prs"], "number url"), ["7|https://github.localhost/acme/shop/pull/7", "8|null"]);
    has(
        &sandbox.status(&["git"]).ok(),
        "12 · draft · conflicts · 2 passed · 2 failed (lint, scan) · 2 pending · 1 skipped",
    );

    for place in ["-b other", "--detach", "stable"] {
        sh(&sandbox, &format!("git checkout {place}"));
        let found = state(&sandbox);
        assert_eq!((fields(&found, "pr pr_problem"), rows(&found["my_prs"], "number").len()), ("null|null".into(), 2));
    }
    sandbox.configure("git.pull_requests = false");
    assert_eq!(fields(&state(&sandbox), "pr my_prs pr_problem"), "null|[]|null");
}

/// A hundred checks that passed come first, and a search gives no more than those.
fn github_with_reruns(request: &str) -> (u16, String) {
    let run = |name: &str, workflow, minute, conclusion| {
        json!({
            "__typename": "CheckRun", "name": name, "status": "COMPLETED", "conclusion": conclusion,
            "startedAt": format!("2026-01-01T10:0{minute}:00Z"),
            "completedAt": format!("2026-01-01T10:0{minute}:30Z"),
            "checkSuite": {"workflowRun": {"workflow": {"name": workflow}}},
        })
    };
    let mut checks: Vec<_> = (0..100).map(|shard| run(&format!("shard {shard}"), "CI", 0, "SUCCESS")).collect();
    let listed = with_checks(7, "12", "", &checks);
    checks.extend([
        run("test", "CI", 1, "CANCELLED"),
        run("test", "CI", 2, "SUCCESS"),
        run("test", "Nightly", 0, "FAILURE"),
    ]);
    checks.extend([run("lint", "CI", 4, "FAILURE"), run("lint", "CI", 3, "SUCCESS")]);
    let whole = with_checks(7, "12", "", &checks);
    let data = match request {
        _ if request.contains("search(") => json!({"search": {"issueCount": 1, "nodes": [listed]}}),
        _ if request.contains("pullRequests(") => json!({"repository": {"pullRequests": {"nodes": [whole]}}}),
        _ if request.contains("pullRequest(") => json!({"repository": {"pullRequest": whole}}),
        _ => return github(request),
    };
    (200, json!({"data": data}).to_string())
}

#[test]
fn only_the_newest_run_of_each_check_counts_however_many_there_are() {
    let found = state(&on_github(github_with_reruns));
    for pull in [&found["pr"], &found["my_prs"][0]] {
        assert_eq!(fields(pull, "passed failed failing"), r#"101|2|["test","lint"]"#, "{found}");
    }
}

/// Each check ran twice. Only `beside` failed while its other run was under way.
fn github_with_two_events(request: &str) -> (u16, String) {
    let checks = [
        ("beside", "FAILURE", 0, 30),
        ("beside", "SUCCESS", 2, 20),
        ("again", "FAILURE", 0, 10),
        ("again", "SUCCESS", 11, 20),
        ("ousted", "CANCELLED", 0, 5),
        ("ousted", "SUCCESS", 0, 20),
    ]
    .map(|(name, conclusion, from, to)| {
        let at = |second: u32| format!("2026-01-01T10:00:{second:02}Z");
        json!({
            "__typename": "CheckRun", "name": name, "status": "COMPLETED", "conclusion": conclusion,
            "startedAt": at(from), "completedAt": at(to),
        })
    });
    let data = json!({"repository": {"pullRequests": {"nodes": [with_checks(7, "12", "", &checks)]}}});
    if request.contains("pullRequests(") { (200, json!({"data": data}).to_string()) } else { github(request) }
}

#[test]
fn a_run_beside_a_failed_one_does_not_hide_it() {
    assert_eq!(fields(&state(&on_github(github_with_two_events))["pr"], "passed failed failing"), r#"3|1|["beside"]"#);
}

#[test]
fn a_gh_that_cannot_answer_is_a_plain_answer() {
    let says = |sandbox: &Sandbox, words| {
        has(&sandbox.status(&["git"]).ok(), words);
        assert_eq!(fields(&state(sandbox), "branch pr my_prs"), "12|null|[]");
    };
    says(&on_github(|_| (401, r#"{"message": "Bad credentials"}"#.into())), "gh is not logged in");
    says(&on_github(|_| (502, "{}".into())), "HTTP 502");
    let mut sandbox = on_github(github);
    sh(&sandbox, "git remote set-url origin https://example.invalid/acme/shop.git");
    says(&sandbox, "No remote is on a GitHub host");
    sandbox.variables.retain(|name, _| !name.starts_with("GH_"));
    says(&sandbox, "gh is not logged in; run `gh auth login`.");
    sh(&sandbox, "git remote remove origin");
    says(&sandbox, "This repository has no remote.");
}

static MERGED_COMMIT: OnceLock<String> = OnceLock::new();

fn github_after_a_merge(_: &str) -> (u16, String) {
    let mut merged = with_checks(9, "fix", "", &[]);
    (merged["state"], merged["headRefOid"]) = (json!("MERGED"), json!(MERGED_COMMIT.get()));
    (200, json!({"data": {"repository": {"pullRequests": {"nodes": [merged]}}}}).to_string())
}

#[test]
fn a_merged_pull_request_counts_only_for_the_commits_that_it_had() {
    let sandbox = on_github(github_after_a_merge);
    let _session = super::leftovers::finished_in(&sandbox, "fix", "work a");
    MERGED_COMMIT.set(sh(&sandbox, "git rev-parse fix").trim().to_owned()).unwrap();
    has(&sandbox.status(&["close", "--merged"]).stdout, "· fix\n");
    sh(&sandbox, "git -C ../fix note later");
    has(&sandbox.status(&["close", "--merged"]).ok(), "No session");
}
