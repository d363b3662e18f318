//! TermDeck's format, and files that are wrong.

use super::*;

const TERMDECK: &str = include_str!("../../fixtures/snapshots/termdeck.json");
const RELEASED: &str = include_str!("../../fixtures/snapshots/dotbar-0.1.json");

fn put(sandbox: &Sandbox, name: &str, file: &str) {
    sandbox.write(format!("{SNAPS}/{name}.json"), file.replace("/Users/a", sandbox.home.to_str().unwrap()));
}

#[test]
fn a_file_of_termdeck_is_restored_even_with_a_bom_and_crlf() {
    let sandbox = sandbox();
    let tmux = sandbox.tmux();
    for id in ["4f1c", "5a2d"] {
        write_transcript(&sandbox, "claude", id, &folder(&sandbox, "shop"));
    }
    put(&sandbox, "theirs", &format!("\u{feff}{}", TERMDECK.replace('\n', "\r\n")));
    tmux.shell(&["new-window", "-t", "main:"]).status(&["snapshot", "restore", "theirs", "--yes"]).ok();
    wait_eq(|| commands(&sandbox, "shop"), ["claude --resume 4f1c", "claude --resume 5a2d", "qwen -r 6b3e"]);
    let layout = layout(&tmux);
    let opened: Vec<Vec<_>> =
        layout.lines().filter(|line| !line.starts_with("main")).map(|line| line.split(' ').collect()).collect();
    assert_eq!(opened.iter().map(|pane| pane[1]).collect::<Vec<_>>(), ["shop", "shop", "", "api"]);
    assert!(opened.iter().all(|pane| pane[0] == opened[0][0] && pane[2].starts_with("0,")), "{layout}");
}

#[test]
fn overwriting_keeps_termdecks_shape_unknown_keys_and_a_backup() {
    let mut sandbox = sandbox();
    sandbox.variables.insert("ITERMSNAP_HOME".to_owned(), sandbox.home.join("deck").display().to_string());
    let tmux = sandbox.tmux();
    let _shop = session(&sandbox, &tmux, &["new-window", "-t", "main:"], "claude", "shop");
    let old = TERMDECK.replace("4f1c", "id-shop");
    sandbox.write("deck/snaps/день 1.2.json", &old);
    snapshot(&sandbox, &["save", "день 1.2"]).ok();
    assert_eq!(sandbox.read("deck/snaps/день 1.2.json.bak"), old);
    let file = sandbox.read("deck/snaps/день 1.2.json");
    assert!(file.starts_with("[\n  {\n    \"title\""));
    let tabs: Value = serde_json::from_str(&file).unwrap();
    assert_eq!(fields(&tabs[1], "title split pinned"), "shop|vertical|true");
    assert_eq!(fields(&tabs[1]["panes"][0], "session_id agent model"), r#"id-shop|claude|{"name":"large"}"#);
    assert_eq!(tabs[0]["panes"], json!([{"cwd": sandbox.project, "session_id": null, "agent": ""}]));

    snapshot(&sandbox, &["delete", "день 1.2"]).ok();
    assert_eq!(sandbox.read("deck/snaps/день 1.2.json.bak"), file);
    assert_eq!(snapshot(&sandbox, &["list", "--json"]).json(), json!([]));
}

#[test]
fn saving_over_a_snapshot_says_so_and_a_repeated_slip_loses_nothing() {
    let sandbox = sandbox();
    let tmux = sandbox.tmux();
    let pane = |id: u8| json!({"cwd": sandbox.project, "agent": "claude", "session_id": id.to_string()});
    let friday = json!([{"panes": Vec::from_iter((1..=6).map(pane))}]).to_string();
    sandbox.write(format!("{SNAPS}/friday.json"), &friday);
    let backup = |ending: &str| sandbox.read(format!("{SNAPS}/friday.json.{ending}"));
    let open = |word| session(&sandbox, &tmux, &["new-window", "-t", "main:"], "claude", word);

    let _one = open("one");
    let said = snapshot(&sandbox, &["save", "friday"]).ok();
    assert!(said.contains("(6 sessions, 1 tab, 1 window), which stays as friday.json.bak"), "{said}");
    assert_eq!(snapshot(&sandbox, &["save", "friday", "--json"]).json()["replaced"], Value::Null);
    assert_eq!(backup("bak"), friday);

    let _two = open("two");
    assert_eq!(snapshot(&sandbox, &["save", "friday", "--json"]).json()["replaced"]["sessions"], 1);
    snapshot(&sandbox, &["delete", "friday"]).ok();
    assert!(backup("bak").contains("id-two") && backup("bak.2").contains("id-one"));
    assert_eq!(backup("bak.3"), friday);
}

#[test]
fn a_bad_file_is_named_and_spoils_no_other() {
    let sandbox = sandbox();
    let many = json!([{"panes": vec![json!({}); 1001]}]).to_string();
    let deep = format!(r#"[{{"panes": [], "other": {}"#, "[".repeat(100_000));
    let bad = [
        ("cut", &TERMDECK[..60], "line 5"),
        ("empty", "", "not a JSON array"),
        ("typed", r#"[{"panes": [{"cwd": 7}]}]"#, "expected a string"),
        ("many", &many, "limit of 1000"),
        ("deep", &deep, "recursion limit"),
        ("huge", &" ".repeat(3 << 20), "limit of 2 MiB"),
    ];
    for (name, file, cause) in bad {
        put(&sandbox, name, file);
        snapshot(&sandbox, &["restore", name, "--yes"]).refused(cause);
    }
    put(&sandbox, "autosave", RELEASED);
    let list = snapshot(&sandbox, &["list", "--json"]).json();
    let good = list.as_array().unwrap().iter().filter(|entry| entry["problem"].is_null());
    assert_eq!(
        good.map(|entry| fields(entry, "name automatic windows tabs sessions")).collect::<Vec<_>>(),
        ["autosave|true|2|2|3"]
    );
    assert_eq!(list.as_array().unwrap().len(), 7);
}

#[test]
fn hostile_values_start_nothing_and_reach_no_terminal() {
    let sandbox = sandbox();
    let tmux = sandbox.tmux();
    let (cwd, precious) = (folder(&sandbox, "shop"), sandbox.write("precious", "kept"));
    let hostile = json!([
        {"cwd": cwd, "session_id": "a; touch x"},
        {"cwd": cwd, "session_id": "--dangerously-skip-permissions"},
        {"cwd": cwd, "session_id": "a", "agent": "touch x"},
        {"cwd": "shop", "session_id": "b"},
        {"cwd": "/no\u{1b}[2J\u{0}", "agent": "claude"},
        {"cwd": cwd},
    ]);
    let file =
        json!([{"title": "\u{1b}]0;x\u{7}", "panes": hostile, "dotbar": {"terminal": "tmux", "place": precious}}]);
    put(&sandbox, "gift", &file.to_string());
    let shell = tmux.shell(&["new-window", "-t", "main:"]);
    let restored = shell.status(&["snapshot", "restore", "gift", "--yes"]);
    assert_eq!((restored.code, restored.stderr.matches("cannot restore").count()), (1, 5), "{restored:#?}");
    assert!(!(restored.stdout + &restored.stderr).contains(['\u{1b}', '\u{7}', '\0']));
    assert_eq!(tmux.run(&["list-panes", "-a"]).lines().count(), 3);
    assert_eq!((sandbox.read("precious").as_str(), commands(&sandbox, "shop").len()), ("kept", 0));
}

#[test]
fn a_bad_name_or_an_empty_desk_saves_nothing() {
    let sandbox = sandbox();
    for name in ["", "../up", "a\nb", &"x".repeat(61), "last-desk", "previous-desk", "auto-20260102-0304"] {
        snapshot(&sandbox, &["save", name]).refused("choose another");
    }
    snapshot(&sandbox, &["save", "empty"]).refused("nothing to save");
    sandbox.write(".config/itermsnap/up.json", TERMDECK);
    for verb in ["restore", "delete"] {
        snapshot(&sandbox, &[verb, "../up"]).refused("there is no snapshot");
    }
    assert!(!sandbox.home.join(SNAPS).exists());
}

#[test]
fn only_a_session_known_to_have_no_file_starts_afresh() {
    let sandbox = sandbox();
    let tmux = sandbox.tmux();
    let cwd = folder(&sandbox, "shop");
    let unused = json!({"cwd": cwd, "session_id": "unused", "dotbar": {"has_transcript": false}});
    put(&sandbox, "two", &json!([{"panes": [{"cwd": cwd, "session_id": "theirs"}, unused]}]).to_string());
    tmux.shell(&["new-window", "-t", "main:"]).status(&["snapshot", "restore", "two", "--yes"]).ok();
    wait_eq(|| commands(&sandbox, "shop"), ["claude", "claude --resume theirs"]);
}

#[test]
fn overwriting_keeps_a_later_releases_keys_but_not_our_own_old_values() {
    let sandbox = sandbox();
    let tmux = sandbox.tmux();
    let _shop = session(&sandbox, &tmux, &["new-window", "-t", "main:"], "claude", "shop");
    let pane = json!({"session_id": "id-shop", "dotbar": {"muted": false, "label": "old"}});
    put(&sandbox, "desk", &json!([{"panes": [pane], "dotbar": {"zoom": [1], "window": 7}}]).to_string());
    snapshot(&sandbox, &["save", "desk"]).ok();
    let tab = &saved(&sandbox, "desk")[1];
    assert_eq!(fields(&tab["dotbar"], "zoom window"), "[1]|0");
    assert_eq!(fields(&tab["panes"][0]["dotbar"], "muted label"), "false|null");
}
