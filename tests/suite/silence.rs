//! Agents that have sent nothing: at a start-up prompt, or with hooks that cannot run. The stand-ins write what the real
//! agents were seen to write.

use std::time::{Duration, SystemTime};

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox, StandIn, Tab, wait_eq, wait_until};
use serde_json::{Value, json};

use crate::{fields, iterm, with_profile};

const NOT_CONNECTED: &str = "⚪ demo-project · not connected";
const TRUST: &str = "question|Asks at start-up whether to trust this folder";
const IDLE: &str = "idle|";
const GEMINI_LOGGED_IN: &str = r#"{"security": {"auth": {"selectedType": "gemini-api-key"}}}"#;

fn connected(agent: &str) -> Sandbox {
    let sandbox = iterm();
    sandbox.status(&["install", agent, "--yes"]).ok();
    sandbox
}

fn launch(sandbox: &Sandbox, words: &[&str]) -> (Tab, StandIn) {
    let tab = sandbox.tab();
    let agent = tab.shell.start(sandbox, Job::new(words));
    (tab, agent)
}

fn state(agent: &StandIn) -> String {
    fields(&agent.row(), "activity detail")
}

fn write_in_project(sandbox: &Sandbox, path: &str, text: &str) {
    sandbox.write(sandbox.project.join(path), text);
}

fn write_key(sandbox: &Sandbox, claude: &StandIn) {
    sandbox.write(format!(".claude/sessions/{}.5f3a.key", claude.pid), "");
}

/// The tab is not connected, and both `doctor` and `explain` give this cause.
#[track_caller]
fn assert_blocked(sandbox: &Sandbox, agent: &StandIn, cause: &str) {
    let explained = agent.status(&["explain", "--json"]).json();
    assert_eq!((&explained["row"]["activity"], &explained["decided_by"]), (&json!("unknown"), &json!("settings")));
    assert!(explained["evidence"].to_string().contains(cause), "{cause}: {explained}");
    let checks: Vec<Value> = serde_json::from_str(&sandbox.status(&["doctor", "--json"]).stdout).unwrap();
    let names_it = |check: &Value| {
        check["subject"] == *agent.tty && check["level"] == "warning" && fields(check, "finding").contains(cause)
    };
    assert!(checks.iter().any(names_it), "{cause}: {checks:#?}");
}

#[test]
fn claudes_dialogs_are_needs_on_the_tab_until_its_file_has_a_status() {
    let sandbox = connected("claude");
    let (tab, agent) = launch(&sandbox, &["claude"]);
    assert_eq!(state(&agent), "unknown|");
    write_key(&sandbox, &agent);
    let _watch = sandbox.watch();
    wait_eq(|| tab.shows("tab"), "🟡✦ demo-project · Set up");
    sandbox.write(".claude.json", r#"{"hasCompletedOnboarding": true}"#);
    assert_eq!(state(&agent), TRUST);
    assert!(sandbox.status(&["doctor"]).stdout.contains("whether to trust this folder"));
    let projects = json!({sandbox.root.to_str().unwrap(): {"hasTrustDialogAccepted": true}});
    sandbox.write(".claude.json", json!({"hasCompletedOnboarding": true, "projects": projects}).to_string());
    assert_eq!(state(&agent), "question|Waits at a start-up prompt");
    write_in_project(&sandbox, ".git/HEAD", "");
    assert_eq!(state(&agent), TRUST);
    write_session_file(&sandbox, &agent, json!({"status": "idle"}));
    wait_eq(|| tab.shows("tab"), "🟢 demo-project");
}

#[test]
fn claudes_picker_is_a_need() {
    let sandbox = connected("claude");
    let (_tab, agent) = launch(&sandbox, &["claude", "--resume"]);
    write_key(&sandbox, &agent);
    write_session_file(&sandbox, &agent, json!({}));
    wait_eq(|| state(&agent), "question|Asks at start-up which session to resume");
    agent.hook(start());
    assert_eq!(state(&agent), IDLE);
}

#[test]
fn an_offer_that_claude_opens_with_its_session_is_a_need_and_the_users_own_menu_is_none() {
    let sandbox = connected("claude");
    let with_dialog = |after_ms: u64| {
        let (tab, agent) = launch(&sandbox, &["claude"]);
        let ms = next_ms();
        // This date keeps the session new, however slowly the test runs.
        write_session_file(&sandbox, &agent, json!({"status": "idle", "startedAt": ms + 60_000}));
        agent.hook(start());
        let file = json!({"status": "waiting", "waitingFor": "dialog open", "startedAt": ms - after_ms, "statusUpdatedAt": ms});
        sandbox.write(format!(".claude/sessions/{}.json", agent.pid), file.to_string());
        (tab, agent)
    };
    let ((_first, menu), (_second, offer)) = (with_dialog(3000), with_dialog(300));
    wait_eq(|| state(&offer), "question|Waits at a start-up prompt");
    assert_eq!(state(&menu), IDLE);
    write_session_file(&sandbox, &offer, json!({"status": "idle"}));
    assert_eq!(state(&offer), IDLE);
    let (_third, typed) = with_dialog(300);
    sandbox.write(".claude/history.jsonl", "{}");
    assert_eq!(state(&typed), IDLE);
}

#[test]
fn each_way_to_turn_claudes_hooks_off_is_named() {
    let sandbox = connected("claude");
    let off = r#"{"disableAllHooks": true}"#;
    write_in_project(&sandbox, "off.json", off);
    for (words, cause) in [
        (&["claude", "--bare"][..], "--bare"),
        (&["claude", "--safe-mode"], "--safe-mode"),
        (&["claude", "--setting-sources=project"], "leaves out `user`"),
        (&["claude", "--settings", off], "--settings has disableAllHooks"),
        (&["claude", "--settings", "off.json"], "off.json has disableAllHooks"),
    ] {
        let (_tab, agent) = launch(&sandbox, words);
        assert_blocked(&sandbox, &agent, cause);
    }
    write_in_project(&sandbox, ".claude/settings.json", off);
    let (_tab, agent) = launch(&sandbox, &["claude"]);
    write_session_file(&sandbox, &agent, json!({"status": "waiting", "waitingFor": "permission prompt"}));
    assert_eq!(agent.row()["activity"], "permission");
    write_session_file(&sandbox, &agent, json!({"status": "idle"}));
    assert_blocked(&sandbox, &agent, ".claude/settings.json has disableAllHooks");
    write_in_project(&sandbox, ".claude/settings.local.json", r#"{"disableAllHooks": false}"#);
    assert_eq!(state(&agent), IDLE);
}

/// A Codex that is logged in, trusts our hooks and has run before.
fn usual_codex() -> Sandbox {
    let sandbox = connected("codex");
    let hooks = sandbox.home.join(".codex/hooks.json");
    let trust = |event| format!("[hooks.state.\"{}:{event}:0:0\"]\ntrusted_hash = 'sha256:0'\n", hooks.display());
    let config = ["user_prompt_submit", "pre_tool_use", "post_tool_use", "stop"].map(trust).concat();
    sandbox.write(".codex/config.toml", config);
    sandbox.write(".codex/auth.json", "{}");
    sandbox.write(".codex/thread-writer-locks/.coordination.lock", "");
    sandbox
}

fn make_codex_session(sandbox: &Sandbox) -> std::path::PathBuf {
    sandbox.write(".codex/thread-writer-locks/01a2c390.lock", "")
}

#[test]
fn each_of_codexs_prompts_is_a_need_until_it_makes_a_session() {
    type Cause = fn(&Sandbox);
    let cases: [(&[&str], Cause, &str); 4] = [
        (&["codex"], |sandbox| drop(sandbox.write(".codex/config.toml", "")), "whether to trust its hooks"),
        (&["codex"], |sandbox| std::fs::remove_file(sandbox.home.join(".codex/auth.json")).unwrap(), "to log in"),
        (&["codex", "-m", "x", "resume"], |_| (), "which session to resume"),
        (&["codex", "resume", "--last"], |_| (), "Waits at a start-up prompt"),
    ];
    let launched = cases.map(|(words, cause, asked)| {
        let sandbox = usual_codex();
        cause(&sandbox);
        (launch(&sandbox, words), sandbox, asked)
    });
    for ((tab, agent), sandbox, asked) in &launched {
        wait_eq(|| agent.row()["activity"].take(), "question");
        assert!(state(agent).ends_with(asked), "{asked}: {}", state(agent));
        tab.set_last_input(SystemTime::now());
        make_codex_session(sandbox);
        assert_eq!(agent.row()["activity"], if asked.ends_with("hooks") { "unknown" } else { "idle" });
    }
}

#[test]
fn another_tabs_session_does_not_answer_codexs_prompt() {
    let sandbox = usual_codex();
    write_in_project(&sandbox, ".git/HEAD", "");
    let (tab, agent) = launch(&sandbox, &["codex"]);
    tab.set_last_input(SystemTime::UNIX_EPOCH);
    let lock = make_codex_session(&sandbox);
    wait_eq(|| state(&agent), TRUST);
    let trusted = format!("[projects.\"{}\"]\ntrust_level = 'trusted'\n", sandbox.project.display());
    sandbox.write(".codex/config.toml", sandbox.read(".codex/config.toml") + &trusted);
    assert_eq!(state(&agent), IDLE);
    std::fs::File::open(lock).unwrap().set_modified(SystemTime::now() + Duration::from_secs(600)).unwrap();
    assert_ne!(state(&agent), IDLE);
}

#[test]
fn each_way_to_turn_codexs_hooks_off_is_named() {
    let sandbox = usual_codex();
    sandbox.write(".codex/quiet.config.toml", "features.hooks = false");
    for (words, cause) in [
        (&["codex", "--disable", "hooks"][..], "command line has features.hooks"),
        (&["codex", "--config=features.hooks=false"], "command line has features.hooks"),
        (&["codex", "-p", "quiet"], "quiet.config.toml has features.hooks"),
        (&["codex", "--remote", "unix://"], "client of a server"),
        (&["codex", "--cloud"], "--cloud"),
    ] {
        let (_tab, agent) = launch(&sandbox, words);
        make_codex_session(&sandbox);
        assert_blocked(&sandbox, &agent, cause);
    }
    sandbox.write(".codex/config.toml", "");
    let (_tab, agent) = launch(&sandbox, &["codex", "--dangerously-bypass-hook-trust"]);
    make_codex_session(&sandbox);
    assert_eq!(state(&agent), IDLE);
}

#[test]
fn gemini_asks_for_trust_and_is_not_connected_where_that_is_refused() {
    let sandbox = connected("gemini");
    write_in_project(&sandbox, ".gemini/settings.json", GEMINI_LOGGED_IN);
    let (tab, agent) = launch(&sandbox, &["gemini"]);
    let _watch = sandbox.watch();
    wait_eq(|| tab.shows("tab"), "🟡✦ demo-project · Trust folder?");
    let [above, project] = [&sandbox.root, &sandbox.project].map(|folder| folder.to_str().unwrap());
    sandbox.write(".gemini/trustedFolders.json", json!({above: "TRUST_FOLDER", project: "DO_NOT_TRUST"}).to_string());
    wait_eq(|| tab.shows("tab"), NOT_CONNECTED);
    assert_eq!(tab.shows("colour"), "default");
    assert_blocked(&sandbox, &agent, "does not trust");

    let (_tab, skipping) = launch(&sandbox, &["gemini", "--skip-trust"]);
    assert_ne!(skipping.status(&["explain", "--json"]).json()["decided_by"], "settings");
    let beside = sandbox.root.join("beside");
    sandbox.write(".gemini/trustedFolders.json", json!({beside.to_str().unwrap(): "TRUST_PARENT"}).to_string());
    assert_ne!(agent.status(&["explain", "--json"]).json()["decided_by"], "settings");
}

#[test]
fn gemini_greets_while_it_asks_how_to_log_in() {
    let sandbox = connected("gemini");
    let (_tab, agent) = launch(&sandbox, &["gemini", "--skip-trust"]);
    agent.hook(start());
    wait_eq(|| state(&agent), "question|Asks you at start-up to log in");
    sandbox.write(".gemini/settings.json", GEMINI_LOGGED_IN);
    assert_eq!(state(&agent), IDLE);
}

#[test]
fn copilots_trust_prompt_is_a_need_until_its_log_tells_of_the_answer() {
    let sandbox = connected("copilot");
    let (tab, agent) = launch(&sandbox, &["copilot"]);
    let (id, asks) =
        ("6e49d76f-78fd-4bb0-8e81-3f91c32916d4", include_str!("../fixtures/starts/copilot-asks-trust.log"));
    let log = sandbox.write(format!(".copilot/logs/process-1798577402892-{}.log", agent.pid), asks);
    sandbox.write(format!(".copilot/session-state/{id}/inuse.{}.lock", agent.pid), "");
    sandbox.write(".copilot/open-sessions-state.json", json!({id: {"working": false}}).to_string());
    let _watch = sandbox.watch();
    wait_eq(|| tab.shows("tab"), "🟡✦ demo-project · Trust folder?");
    sandbox.write(log, [asks, include_str!("../fixtures/starts/copilot-trusted.log")].concat());
    wait_eq(|| tab.shows("tab"), "🟢 demo-project");
    write_in_project(&sandbox, ".github/copilot/settings.json", r#"{"disableAllHooks": true}"#);
    assert_blocked(&sandbox, &agent, "copilot/settings.json has disableAllHooks");
}

#[test]
fn a_client_of_a_server_is_not_connected_on_its_tab_until_backfill_makes_it_green() {
    let sandbox = connected("opencode");
    let (tab, agent) = launch(&sandbox, &["opencode", "attach", "http://127.0.0.1:4096"]);
    let _watch = sandbox.watch();
    wait_eq(|| tab.shows("tab"), NOT_CONNECTED);
    assert_blocked(&sandbox, &agent, "client of a server");
    assert_eq!(fields(&agent.row(), "color label"), format!("none|{NOT_CONNECTED}"));
    sandbox.status(&["backfill"]).ok();
    assert_eq!(tab.shows("tab"), "🟢 demo-project");
}

#[test]
fn an_agent_that_should_greet_and_does_not_goes_from_starting_to_not_connected() {
    let sandbox = connected("pi");
    let (tab, _agent) = launch(&sandbox, &["pi"]);
    let _watch = sandbox.watch();
    wait_eq(|| tab.shows("tab"), NOT_CONNECTED);
    assert!(sandbox.status(&["doctor"]).stdout.contains("flag that turns hooks or extensions off"));
}

#[test]
fn under_the_profile_the_timer_makes_a_silent_tab_green() {
    let sandbox = with_profile();
    let (tab, _agent) = launch(&sandbox, &["codex"]);
    let _watch = sandbox.watch();
    wait_eq(|| tab.shows("tab"), "🟢 WORKING");
}

#[test]
fn the_supervisor_finds_an_agent_by_what_it_writes_before_its_prompts() {
    let helpers = format!(".codex/tmp/arg0-{}", std::env::consts::OS);
    for (name, folder, file) in [("claude", ".claude/sessions", "1.5f3a.key"), ("codex", &helpers, "codex-arg0Ygmbiv")]
    {
        let sandbox = connected(name);
        sandbox.configure("backfill.seconds = 3600");
        sandbox.write(format!("{folder}/earlier"), "");
        let _watch = sandbox.watch();
        wait_until("the first backfill", || !sandbox.read(sandbox.state().join("heartbeat/latest.json")).is_empty());
        let (tab, _agent) = launch(&sandbox, &[name]);
        sandbox.write(format!("{folder}/{file}"), "");
        wait_until("the tab to be painted", || tab.shows("tab").contains("demo-project"));
    }
}

#[test]
fn pi_asks_for_trust_in_a_project_with_resources_until_that_is_decided() {
    let sandbox = connected("pi");
    write_in_project(&sandbox, ".pi/settings.json", "{}");
    let (tab, agent) = launch(&sandbox, &["pi"]);
    tab.set_last_input(SystemTime::UNIX_EPOCH);
    wait_eq(|| state(&agent), TRUST);
    sandbox.write(".pi/agent/trust.json", json!({sandbox.root.to_str().unwrap(): false}).to_string());
    assert_eq!(state(&agent), "unknown|");
    agent.hook(event("session_start", json!({})));
    assert_eq!(state(&agent), IDLE);
}

#[test]
fn omps_picker_comes_before_its_greeting_and_its_setup_after() {
    let sandbox = connected("omp");
    let ((_first, picking), (_second, fresh)) = (launch(&sandbox, &["omp", "-r"]), launch(&sandbox, &["omp"]));
    fresh.hook(event("session_start", json!({})));
    wait_eq(|| state(&picking), "question|Asks at start-up which session to resume");
    wait_eq(|| state(&fresh), "question|Waits at start-up for its first setup");
    picking.hook(event("session_start", json!({})));
    assert_eq!(state(&picking), IDLE);
    sandbox.write(".omp/agent/config.yml", "setupVersion: 2\n");
    assert_eq!(state(&fresh), IDLE);
}

#[test]
fn a_flag_that_turns_extensions_off_is_named() {
    for words @ [name, flag] in [["omp", "--no-extensions"], ["opencode", "--pure"]] {
        let sandbox = connected(name);
        let (_tab, agent) = launch(&sandbox, &words);
        assert_blocked(&sandbox, &agent, flag);
    }
}
