//! Saving and restoring a real tmux server.

mod autosave;
mod copilot;
mod files;
mod gemini;
mod offer;
mod queue;
mod wrapped;

use std::fs;
use std::path::PathBuf;

use dotbar_rig::events::*;
use dotbar_rig::{Job, SOCKET_VARIABLE, Sandbox, StandIn, Tmux, wait_eq, wait_for, wait_until};
use serde_json::{Value, json};

use crate::fields;

const SNAPS: &str = ".config/itermsnap/snaps";

/// Each agent on its PATH notes its command in its folder, and waits there for `take_over`.
fn sandbox() -> Sandbox {
    let mut sandbox = Sandbox::default();
    sandbox.variables.insert("TMUX_TMPDIR".to_owned(), sandbox.root.display().to_string());
    for agent in ["claude", "codex", "pi", "qwen"] {
        sandbox
            .program(agent, &format!("echo {agent} \"$@\" >> commands\nuntil [ -e go ]; do sleep 0.05; done\n. ./go"));
    }
    sandbox
}

fn folder(sandbox: &Sandbox, name: &str) -> PathBuf {
    let folder = sandbox.home.join(name);
    fs::create_dir_all(&folder).unwrap();
    folder
}

fn commands(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let mut commands: Vec<_> = sandbox.read(format!("{folder}/commands")).lines().map(str::to_owned).collect();
    commands.sort();
    commands
}

/// Turns the agent that was started in this folder into a stand-in.
fn take_over(sandbox: &Sandbox, agent: &str, folder: &str) -> StandIn {
    StandIn::launch(sandbox, agent, |program, socket| {
        let line = format!("{SOCKET_VARIABLE}={} exec {} \"$@\"", socket.display(), program.display());
        fs::rename(sandbox.write(format!("{folder}/draft"), line), sandbox.home.join(folder).join("go")).unwrap();
    })
}

fn write_transcript(sandbox: &Sandbox, agent: &str, id: &str, cwd: &std::path::Path) -> PathBuf {
    let (path, record) = match agent {
        "claude" => (".claude/projects/p", json!({"type": "user", "cwd": cwd, "message": {"content": "hello"}})),
        "codex" => (".codex/sessions/2026/01/02", json!({"type": "session_meta", "payload": {"id": id, "cwd": cwd}})),
        _ => (".pi/agent/sessions/p", json!({"type": "session", "id": id, "cwd": cwd})),
    };
    let prefix = if agent == "codex" { "rollout-" } else { "" };
    sandbox.write(format!("{path}/{prefix}{id}.jsonl"), format!("{record}\n"))
}

/// An agent with a conversation, and its shell, in the pane that `command` opens. Its id is `id-` and `word`.
fn session(sandbox: &Sandbox, tmux: &Tmux, command: &[&str], agent: &str, word: &str) -> (StandIn, StandIn) {
    let (cwd, id) = (folder(sandbox, word), format!("id-{word}"));
    let shell = tmux.shell(&[command, &["-c", cwd.to_str().unwrap()]].concat());
    let running = shell.start(sandbox, Job::new(&[agent]));
    let transcript = write_transcript(sandbox, agent, &id, &cwd);
    let name = if agent == "pi" { "session_start" } else { "SessionStart" };
    running.hook(event(name, json!({"event": name, "session_id": id, "cwd": cwd, "transcript_path": transcript})));
    assert_eq!(running.row()["session_id"], id);
    (running, shell)
}

fn layout(tmux: &Tmux) -> String {
    let pane = "#{pane_left},#{pane_top} #{pane_width}x#{pane_height} #{b:pane_current_path}";
    tmux.run(&["list-panes", "-a", "-F", &format!("#{{session_name}} #{{?automatic-rename,,#{{window_name}}}} {pane}")])
}

fn end_server(sandbox: &Sandbox, tmux: &Tmux) {
    tmux.run(&["kill-server"]);
    wait_until("the server to end", || {
        let answer = sandbox.run(tmux.job(&["list-sessions"]));
        answer.stderr.contains("no server running") && sandbox.scan().is_empty()
    });
}

fn snapshot(sandbox: &Sandbox, arguments: &[&str]) -> dotbar_rig::Outcome {
    sandbox.status(&[&["snapshot"], arguments].concat())
}

fn saved(sandbox: &Sandbox, name: &str) -> Value {
    serde_json::from_str(&sandbox.read(format!("{SNAPS}/{name}.json"))).unwrap_or_default()
}

fn panes(plan: &str, keys: &str) -> Vec<String> {
    let plan: Value = serde_json::from_str(plan).unwrap();
    plan["panes"].as_array().unwrap().iter().map(|pane| fields(pane, keys)).collect()
}

#[test]
fn a_whole_server_comes_back_with_its_layout_folders_sessions_and_states() {
    let sandbox = sandbox();
    let tmux = sandbox.tmux();
    let odd = "it's $(touch x) #{pane_id};";
    let shop = session(&sandbox, &tmux, &["new-window", "-t", "main:", "-n", "check out"], "claude", "shop");
    let api = session(&sandbox, &tmux, &["split-window", "-h", "-l", "25", "-t", "main:1"], "codex", "api");
    let logs = folder(&sandbox, odd);
    let _logs = tmux.shell(&[
        "split-window",
        "-v",
        "-l",
        "6",
        "-t",
        "main:1.1",
        "-c",
        &logs.to_str().unwrap().replace('#', "##").replace(';', "\\;"),
    ]);
    let blog = session(&sandbox, &tmux, &["new-session", "-s", "side"], "pi", "blog");
    shop.0.status(&["set", "purple", odd]).ok();
    shop.0.status(&["ticket", "SHOP-12"]).ok();
    blog.0.status(&["set", "pink", "later"]).ok();
    let state = |agent: &StandIn| fields(&agent.row(), "runtime color ticket reason");
    let (layout_before, states) = (layout(&tmux), [&shop.0, &blog.0].map(state));
    assert!(layout_before.contains(odd) && states[0].contains(odd) && states[0].contains("purple|SHOP-12"));

    assert_eq!(snapshot(&sandbox, &["save", "friday"]).ok(), "Saved friday: 3 sessions, 3 tabs, 2 windows\n");
    assert_eq!(
        fields(&blog.1.status(&["snapshot", "save", "one", "--current", "--json"]).json(), "windows sessions"),
        "1|1"
    );
    end_server(&sandbox, &tmux);
    drop((shop, api, blog));

    let declined = snapshot(&sandbox, &["restore", "friday"]);
    assert!(
        declined.code == 1 && declined.stdout.contains("id-api") && declined.stderr.contains("Open 5 panes in tmux?")
    );
    assert_ne!(sandbox.run(tmux.job(&["list-sessions"])).code, 0);
    sandbox.run(Job::status(&["snapshot", "restore", "friday"]).stdin("y\n")).ok();
    // While the agents are still starting.
    assert!(snapshot(&sandbox, &["restore", "friday", "--yes"]).ok().contains("Opened 0 panes; 5 already running"));

    wait_eq(|| layout(&tmux), layout_before.clone());
    let wanted = ["claude --resume id-shop", "codex resume id-api", "pi --session id-blog"];
    wait_eq(|| ["shop", "api", "blog"].map(|folder| commands(&sandbox, folder).join("\n")), wanted);
    let [shop, _api, blog] = [("claude", "shop"), ("codex", "api"), ("pi", "blog")]
        .map(|(agent, folder)| take_over(&sandbox, agent, folder));
    wait_eq(|| [&shop, &blog].map(state), states);
    assert!(snapshot(&sandbox, &["restore", "friday", "--yes"]).ok().contains("Opened 0 panes; 5 already running"));
    assert_eq!(layout(&tmux), layout_before);
    assert!(!sandbox.files().keys().any(|path| path.ends_with("/x")));
}

#[test]
fn what_runs_is_skipped_and_a_missing_folder_starts_nothing() {
    let sandbox = sandbox();
    let tmux = sandbox.tmux();
    let [_stays, closed, moved, unused] = ["stays", "closed", "moved", "unused"]
        .map(|word| session(&sandbox, &tmux, &["new-window", "-t", "main:"], "claude", word));
    fs::remove_file(sandbox.home.join(".claude/projects/p/id-unused.jsonl")).unwrap();
    snapshot(&sandbox, &["save", "desk"]).ok();
    drop((closed, moved, unused));
    wait_eq(|| tmux.run(&["list-panes", "-a"]).lines().count(), 2);
    fs::remove_dir(sandbox.home.join("moved")).unwrap();

    let restored = snapshot(&sandbox, &["restore", "desk", "--yes", "--json"]);
    let outcomes = ["null|running", "id-stays|running", "id-closed|open", "id-moved|cannot", "id-unused|open"];
    assert_eq!(panes(&restored.stdout, "session_id outcome"), outcomes);
    assert!(panes(&restored.stdout, "why")[4].starts_with("starts afresh"));
    restored.refused("~/moved is missing");
    wait_eq(
        || ["closed", "unused"].map(|folder| commands(&sandbox, folder).join("\n")),
        ["claude --resume id-closed", "claude"],
    );
    assert_eq!(tmux.run(&["list-panes", "-a"]).lines().count(), 4);
}

#[test]
fn starts_are_staggered() {
    let sandbox = sandbox();
    let tmux = sandbox.tmux();
    sandbox.configure("snapshots.stagger_seconds = 3600");
    let tab = |name| json!({"panes": [{"cwd": folder(&sandbox, name), "agent": "qwen", "session_id": name}]});
    sandbox.write(format!("{SNAPS}/two.json"), json!([tab("first"), tab("second")]).to_string());
    let shell = tmux.shell(&["new-window", "-t", "main:"]);
    shell.status(&["snapshot", "restore", "two", "--yes"]).ok();
    wait_eq(|| commands(&sandbox, "first"), ["qwen -r first"]);
    wait_for("the second pane", || layout(&tmux).find("second"));
    assert!(commands(&sandbox, "second").is_empty());
}

#[test]
fn a_restore_that_was_interrupted_is_finished_by_the_next() {
    let sandbox = sandbox();
    let tmux = sandbox.tmux();
    let words = ["new", "one", "two", "three"];
    let tab = |word| json!({"panes": [{"cwd": folder(&sandbox, word), "agent": "claude", "session_id": (word != "new").then_some(word)}]});
    sandbox.write(format!("{SNAPS}/desk.json"), json!(words.map(tab)).to_string());
    tmux.run(&[
        "set-hook",
        "-g",
        "after-new-window",
        "run-shell '[ ! -e ~/pid ] || { kill -INT $(cat ~/pid); rm ~/pid; }'",
    ]);
    let shell = tmux.shell(&["new-window", "-t", "main:"]);
    let started = || words.map(|word| commands(&sandbox, word).len());

    let interrupted = shell.run(Job::shell("echo $$ > ~/pid; exec status snapshot restore desk --yes"));
    assert_eq!(interrupted.code, -1, "{interrupted:?}");
    wait_eq(started, [1, 1, 0, 0]);
    let restored = shell.status(&["snapshot", "restore", "desk", "--yes", "--json"]).ok();
    assert_eq!(panes(&restored, "outcome"), ["running", "running", "open", "open"]);
    wait_eq(started, [1; 4]);
}

#[test]
fn two_pi_sessions_of_one_folder_both_come_back() {
    let sandbox = sandbox();
    let tmux = sandbox.tmux();
    let cwd = folder(&sandbox, "blog");
    let pane = |id| {
        write_transcript(&sandbox, "pi", id, &cwd);
        json!({"cwd": cwd, "agent": "pi", "session_id": id})
    };
    sandbox.write(format!("{SNAPS}/two.json"), json!([{"panes": [pane("one"), pane("two")]}]).to_string());
    tmux.shell(&["new-window", "-t", "main:"]).status(&["snapshot", "restore", "two", "--yes"]).ok();
    wait_eq(|| commands(&sandbox, "blog"), ["pi --session one", "pi --session two"]);
}

#[test]
fn a_session_comes_back_in_its_own_account() {
    let sandbox = sandbox();
    sandbox.program("claude", r#"echo "$2 ${CLAUDE_CONFIG_DIR#$HOME/}" >> commands"#);
    let (tmux, cwd, work) = (sandbox.tmux(), folder(&sandbox, "shop"), folder(&sandbox, "work"));
    let shell = tmux.shell(&["new-window", "-t", "main:", "-c", cwd.to_str().unwrap()]);
    let agent =
        shell.start(&sandbox, Job::new(&["claude", "--resume", "saved"]).with("CLAUDE_CONFIG_DIR", work.display()));
    snapshot(&sandbox, &["save", "desk"]).ok();
    agent.kill();
    let pane = saved(&sandbox, "desk")[1]["panes"][0].clone();
    assert_eq!(pane["dotbar"]["agent_folder"], json!(work));

    // History finds this one in the account that the launch settings give, which is not the usual one.
    let record = json!({"type": "user", "cwd": cwd, "message": {"content": "hello"}});
    sandbox.write("second/projects/p/found.jsonl", format!("{record}\n"));
    write_transcript(&sandbox, "claude", "usual", &cwd);
    let second = sandbox.home.join("second");
    sandbox.configure(&format!("agents.claude.environment = [\"CLAUDE_CONFIG_DIR={}\"]", second.display()));
    let other = |id, folder| json!({"cwd": cwd, "session_id": id, "dotbar": {"agent_folder": folder}});
    let file = json!([{"panes": [pane, other("found", "."), other("usual", "/no/such/folder")]}]);
    sandbox.write(format!("{SNAPS}/desk.json"), file.to_string());
    let restored = shell.status(&["snapshot", "restore", "desk", "--yes", "--json"]).ok();
    assert!(panes(&restored, "why")[0].ends_with("with the settings in ~/work"), "{restored}");
    wait_eq(|| commands(&sandbox, "shop"), ["found second", "saved work", "usual "]);
}

#[test]
fn a_secret_in_the_name_of_a_window_or_a_session_is_not_saved() {
    let sandbox = sandbox();
    let (tmux, secret) = (sandbox.tmux(), "Zq7Lm2Xv9Rt4Kp8Wn3Hs6Jd1Fb5Gc0Ya");
    let name = format!("TOKEN=sk-ant-api03-{secret}");
    let _shop = session(&sandbox, &tmux, &["new-window", "-t", "main:", "-n", &name], "claude", "shop");
    tmux.run(&["rename-session", "-t", "main", &name]);
    snapshot(&sandbox, &["save", "desk"]).ok();
    let text = saved(&sandbox, "desk").to_string();
    assert!(text.contains("TOKEN=") && !text.contains(secret), "{text}");
}
