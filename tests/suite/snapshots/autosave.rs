//! `status watch` saves the desk, and a restart does not cost it.

use super::*;

const OFTEN: &str = "snapshots.autosave_seconds = 0.1";

pub fn ids(sandbox: &Sandbox, name: &str) -> String {
    let tabs = saved(sandbox, name);
    let panes = tabs.as_array().into_iter().flatten().flat_map(|tab| tab["panes"].as_array().unwrap());
    panes.filter_map(|pane| pane["session_id"].as_str()).collect::<Vec<_>>().join(" ")
}

fn newest_autosave(sandbox: &Sandbox) -> String {
    let list = snapshot(sandbox, &["list", "--json"]).json();
    let mut names = list.as_array().unwrap().iter().filter_map(|entry| entry["name"].as_str());
    names.find(|name| name.starts_with("auto-")).map(|name| ids(sandbox, name)).unwrap_or_default()
}

pub fn offer(sandbox: &Sandbox) -> String {
    let list = snapshot(sandbox, &["list"]).ok();
    list.split_once("A restart ended ").and_then(|(_, rest)| rest.split_once(':')).unwrap_or_default().0.to_owned()
}

fn pretend_reboot(sandbox: &Sandbox) {
    let path = sandbox.state().join("snapshots/desk");
    let mut memory: Value = serde_json::from_str(&sandbox.read(&path)).unwrap();
    memory["boot"] = json!("an earlier boot");
    sandbox.write(path, memory.to_string());
}

#[test]
fn tabs_that_close_one_by_one_are_offered_until_they_are_restored() {
    let sandbox = sandbox();
    sandbox.configure(OFTEN);
    let tmux = sandbox.tmux();
    let open = |word| session(&sandbox, &tmux, &["new-window", "-t", "main:"], "claude", word);
    let (watch, [a, b, c]) = (sandbox.watch(), ["a", "b", "c"].map(open));
    let before = layout(&tmux);
    wait_eq(|| newest_autosave(&sandbox), "id-a id-b id-c");
    drop(a);
    wait_eq(|| newest_autosave(&sandbox), "id-b id-c");
    drop(watch);
    let _watch = sandbox.watch();
    drop(b);
    wait_eq(|| newest_autosave(&sandbox), "id-c");
    assert_eq!(offer(&sandbox), "");
    end_server(&sandbox, &tmux);
    drop(c);
    wait_eq(|| offer(&sandbox), "3 sessions");

    let (_tab, newcomer) = sandbox.agent("claude");
    newcomer.hook(start());
    wait_eq(|| newest_autosave(&sandbox), "session-1");
    assert_eq!((offer(&sandbox).as_str(), ids(&sandbox, "last-desk").as_str()), ("3 sessions", "id-a id-b id-c"));
    snapshot(&sandbox, &["restore", "last-desk", "--yes"]).ok();
    wait_eq(|| layout(&tmux), before);
    wait_eq(|| commands(&sandbox, "a"), ["claude --resume id-a"]);
    assert_eq!(offer(&sandbox), "");
}

#[test]
fn two_reboots_without_an_answer_lose_nothing_in_any_terminal() {
    let sandbox = sandbox();
    // No autosave falls due, so this is the work of the good desk alone.
    sandbox.configure("snapshots.autosave_seconds = 3600");
    for (id, offered) in [("one", "1 session"), ("two", "2 sessions")] {
        let (_tab, agent) = sandbox.agent("claude");
        // A session without one would start afresh, so the second would count as the first come back.
        let transcript = sandbox.write(format!("{id}.jsonl"), "");
        agent.hook(event("UserPromptSubmit", json!({"session_id": id, "prompt": "go", "transcript_path": transcript})));
        let watch = sandbox.watch();
        wait_until("the desk to be kept", || {
            sandbox.read(sandbox.state().join("snapshots/desk")).contains(&format!("\"{id}\""))
        });
        drop(watch);
        agent.kill();
        pretend_reboot(&sandbox);
        assert_eq!(offer(&sandbox), offered);
    }
    assert_eq!(ids(&sandbox, "last-desk"), "one two");
    assert_eq!(snapshot(&sandbox, &["dismiss"]).ok(), "Dismissed the last desk\n");
    assert_eq!(offer(&sandbox), "");
    assert!(sandbox.read(format!("{SNAPS}/last-desk.json.bak")).contains("\"two\""));
}

#[test]
fn another_snapshot_ends_the_offer_only_if_it_holds_all_of_it() {
    let sandbox = sandbox();
    let tmux = sandbox.tmux();
    let open = |word| session(&sandbox, &tmux, &["new-window", "-t", "main:"], "claude", word);
    let a = open("a");
    snapshot(&sandbox, &["save", "part"]).ok();
    let (b, _watch) = (open("b"), sandbox.watch());
    snapshot(&sandbox, &["save", "all"]).ok();
    wait_eq(|| ids(&sandbox, "last-desk"), "id-a id-b");
    end_server(&sandbox, &tmux);
    drop((a, b));
    wait_eq(|| offer(&sandbox), "2 sessions");
    for (name, is_offered) in [("part", true), ("all", false)] {
        snapshot(&sandbox, &["restore", name, "--yes"]).ok();
        assert_eq!(!offer(&sandbox).is_empty(), is_offered);
    }
}

#[test]
fn a_folder_that_cannot_be_written_is_reported_until_it_can() {
    let sandbox = sandbox();
    sandbox.configure(OFTEN);
    let in_the_way = sandbox.write(SNAPS, "");
    let (_watch, (_tab, agent)) = (sandbox.watch(), sandbox.agent("claude"));
    agent.hook(start());
    let complaint = || snapshot(&sandbox, &["list"]).stderr;
    wait_until("the complaint", || complaint().contains("Autosave cannot run: cannot write"));
    fs::remove_file(in_the_way).unwrap();
    wait_eq(|| [newest_autosave(&sandbox), ids(&sandbox, "last-desk"), complaint()], ["session-1", "session-1", ""]);
}

#[test]
fn a_terminal_that_keeps_refusing_is_reported_and_its_sessions_are_saved() {
    let sandbox = sandbox();
    sandbox.configure(OFTEN);
    let tmux = sandbox.tmux();
    let _a = session(&sandbox, &tmux, &["new-window", "-t", "main:"], "claude", "a");
    // The server lives on, out of reach.
    let (socket, aside) = (tmux.run(&["display", "-p", "#{socket_path}"]), sandbox.unique("aside"));
    fs::rename(&socket, &aside).unwrap();
    let _watch = sandbox.watch();
    let complaint = || snapshot(&sandbox, &["list"]).stderr;
    wait_until("the complaint", || complaint().contains("Autosave keeps the sessions in tmux one to a tab: "));
    wait_eq(|| newest_autosave(&sandbox), "id-a");
    fs::rename(aside, socket).unwrap();
    wait_eq(complaint, "");
}

#[test]
fn a_terminal_with_only_a_remote_session_keeps_its_layout() {
    let sandbox = sandbox();
    sandbox.configure(OFTEN);
    let tmux = sandbox.tmux();
    let shell = tmux.shell(&["new-window", "-t", "main:", "-n", "far away"]);
    let _wrap = shell.start(&sandbox, Job::status(&["wrap"]));
    let (_tab, local) = sandbox.agent("claude");
    local.hook(start());
    let _watch = sandbox.watch();
    wait_until("tmux's window to be saved", || saved(&sandbox, "last-desk").to_string().contains("far away"));
    assert_eq!(ids(&sandbox, "last-desk"), "session-1");
}

#[test]
#[cfg(not(target_os = "macos"))]
fn the_list_says_how_to_allow_asking_iterm() {
    let sandbox = sandbox().with(&dotbar_rig::ITERM);
    sandbox.program("osascript", "exit 1");
    let is_advised = || snapshot(&sandbox, &["list"]).stderr.contains("set front.ask_iterm = \"yes\"");
    assert!(!is_advised());
    let _agent = sandbox.agent("claude");
    assert!(is_advised());
    sandbox.configure("front.ask_iterm = \"yes\"");
    assert!(!is_advised());
}

#[test]
fn an_agent_without_hooks_is_found_by_autosave_itself() {
    let sandbox = sandbox();
    sandbox.configure(OFTEN);
    // Autosave clears this at its first look.
    let stale = sandbox.write(sandbox.state().join("snapshots/problem"), "stale");
    let _watch = sandbox.watch();
    wait_until("the first look", || !stale.exists());
    let _agent = sandbox.agent("gemini");
    wait_eq(|| saved(&sandbox, "last-desk")[0]["panes"][0]["agent"].clone(), json!("gemini"));
}
