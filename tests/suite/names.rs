//! What sessions are called.

use std::path::Path;

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox, StandIn, Tab, wait_eq, wait_until};
use serde_json::{Value, json};

use crate::{fields, iterm};

fn of_session(id: &str, mut payload: Value) -> Value {
    payload["session_id"] = json!(id);
    payload
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// The names in a scan, the oldest session's first.
fn names(sandbox: &Sandbox) -> Vec<String> {
    let mut rows = sandbox.status(&["scan", "--json"]).json().as_array().unwrap().clone();
    rows.sort_by_key(|row| fields(row, "pid").parse::<u32>().unwrap());
    rows.iter().map(|row| fields(row, "name")).collect()
}

/// Writes the tab's title as an agent does.
fn write_own_title(tab: &Tab, agent: &StandIn) {
    agent.run(Job::shell(&format!(r"printf '\033]1;theirs\007' >/dev/{}", tab.tty))).ok();
}

#[test]
fn every_agents_first_prompt_names_its_session_with_no_secret_in_any_file() {
    let sandbox = iterm();
    let typed = "log in with PASSWORD=Zq8vN2mK and make the refunds idempotent";
    for (name, hook) in [
        ("claude", "UserPromptSubmit"),
        ("codex", "UserPromptSubmit"),
        ("copilot", "UserPromptSubmit"),
        ("gemini", "BeforeAgent"),
        ("opencode", "chat.message"),
        ("pi", "input"),
        ("omp", "input"),
    ] {
        let (tab, agent) = sandbox.agent(name);
        for text in [typed, "and now the changelog"] {
            agent.hook(event(hook, json!({"prompt": text, "text": text, "sessionID": "session-1"})));
        }
        assert!(tab.shows("tab").contains(" log in with PASSWORD=••• and make the…"), "{name}");
        assert_eq!(agent.row()["project"], "demo-project");
        agent.kill();
    }
    crate::secrets::assert_nowhere(&sandbox, "Zq8vN2");
}

#[test]
fn a_cleared_conversation_leaves_no_name_behind_though_its_agent_carries_the_title_over() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("claude");
    let titled =
        |id| write_session_file(&sandbox, &agent, json!({"sessionId": id, "name": "Refunds", "nameSource": "auto"}));
    agent.hook(prompt("fix the refunds"));
    titled("session-1");
    agent.hook(stop("Done."));
    assert_eq!(tab.shows("tab"), "🟢✓ Refunds");
    sandbox.status(&["rename", &tab.tty, "mine"]).ok();

    titled("session-2");
    agent.hook(of_session("session-2", event("SessionStart", json!({"source": "clear", "session_title": "Refunds"}))));
    assert_eq!(tab.shows("tab"), "🟢 demo-project");
    agent.hook(of_session("session-2", prompt("write the changelog")));
    assert_eq!(tab.shows("tab"), "🟢 write the changelog");
    let saved = |name| {
        sandbox.status(&["snapshot", "save", name]).ok();
        let mut files = sandbox.files().into_iter();
        String::from_utf8(files.find(|(path, _)| path.ends_with(&format!("/{name}.json"))).unwrap().1).unwrap()
    };
    let cleared = saved("cleared");
    assert!(cleared.contains("session-2") && !cleared.contains("\"mine\""), "{cleared}");
    agent.hook(event("SessionStart", json!({"source": "resume"})));
    assert_eq!(tab.shows("tab"), "🟢 mine");
    assert!(saved("resumed").contains("\"mine\""));
}

#[test]
fn a_session_that_was_open_before_install_is_named_from_its_transcript() {
    let sandbox = iterm();
    let (_tab, agent) = sandbox.agent("claude");
    write_session_file(&sandbox, &agent, json!({"sessionId": "session-1", "name": "api-4f", "nameSource": "derived"}));
    assert_eq!(agent.row()["name"], "demo-project");
    let said = |text| json!({"type": "user", "cwd": "/src/api", "message": {"content": text}});
    let path = ".claude/projects/-src-api/session-1.jsonl";
    sandbox.write(path, lines(&[said("hi"), said("fix the refunds"), said("now the docs")]));
    assert_eq!(agent.row()["name"], "fix the refunds");
    agent.hook(prompt("and the changelog"));
    assert_eq!(agent.row()["name"], "fix the refunds");
}

#[test]
fn a_resumed_session_has_its_name_before_any_hook() {
    let sandbox = iterm();
    let id = "01a2c38f-d79e-7d20-9aa5-0c3c7b733700";
    let records = [
        json!({"type": "session_meta", "payload": {"id": id, "cwd": "/src/api"}}),
        json!({"type": "event_msg", "payload": {"type": "user_message", "message": "fix the refunds"}}),
    ];
    sandbox.write(format!(".codex/sessions/2026/01/02/rollout-2026-01-02T10-00-00-{id}.jsonl"), lines(&records));
    let tab = sandbox.tab();
    let agent = tab.shell.start(&sandbox, Job::new(&["codex", "resume", id]));
    assert_eq!(agent.row()["name"], "fix the refunds");
    sandbox.write(".codex/session_index.jsonl", lines(&[json!({"id": id, "thread_name": "Refunds"})]));
    assert_eq!(agent.row()["name"], "Refunds");
    agent.hook(of_session("another", prompt("write the changelog")));
    assert_eq!(agent.row()["name"], "write the changelog");
}

#[test]
fn a_session_that_is_resumed_in_a_new_file_is_named_from_its_earlier_one() {
    let sandbox = iterm();
    let (id, chats) = ("9c7be901-c761-4088-ac87-2d30b418039d", ".gemini/tmp/api/chats");
    let records = [json!({"sessionId": id}), json!({"type": "user", "content": [{"text": "fix the refunds"}]})];
    sandbox.write(format!("{chats}/session-2026-01-02T10-00-9c7be901.jsonl"), lines(&records));
    let newer = sandbox.write(format!("{chats}/session-2026-01-03T10-00-9c7be901.jsonl"), lines(&records[..1]));
    let (tab, agent) = sandbox.agent("gemini");
    agent.hook(of_session(id, event("SessionStart", json!({"source": "resume", "transcript_path": newer}))));
    assert_eq!(tab.shows("tab"), "🟢 fix the refunds");
}

#[test]
fn a_number_outlasts_quits_and_supervisors_and_goes_to_nobody_else() {
    let sandbox = iterm();
    let open = || {
        let (tab, agent) = sandbox.agent("claude");
        agent.hook(start());
        agent.hook(prompt("go"));
        (tab, agent)
    };
    let [first, (second_tab, second), third, last] = [(); 4].map(|()| open());
    assert_eq!(last.0.shows("tab"), "🟢 demo-project 4");
    [first, third].into_iter().for_each(|(_tab, agent)| agent.kill());
    assert_eq!(names(&sandbox), ["demo-project 2", "demo-project 4"]);

    last.1.kill();
    write_own_title(&second_tab, &second);
    let _watch = sandbox.watch();
    wait_eq(|| second_tab.shows("tab"), "🟢 demo-project 2");
    let _newest = open();
    assert_eq!(names(&sandbox), ["demo-project 2", "demo-project 5"]);
}

#[test]
fn sessions_that_only_a_scan_has_seen_keep_their_numbers_too() {
    let sandbox = iterm();
    sandbox.status(&["install", "codex", "--yes"]).ok();
    let [(_tab, first), _second, _third] = [(); 3].map(|()| sandbox.agent("codex"));
    assert_eq!(names(&sandbox), ["demo-project", "demo-project 2", "demo-project 3"]);
    first.kill();
    assert_eq!(names(&sandbox), ["demo-project 2", "demo-project 3"]);
}

#[test]
fn a_remote_session_is_named_by_its_prompt_and_has_its_far_folder_as_project() {
    let sandbox = iterm();
    let tab = sandbox.tab();
    let far = crate::releases::wrapped_shell(&sandbox, &tab);
    let hook = |mut payload: Value| {
        payload["cwd"] = json!("/srv/shop");
        far.run(Job::status(&["hook", "claude"]).stdin(payload)).silent();
    };
    hook(prompt("refund with PASSWORD=Zq8vN2mK"));
    wait_eq(|| fields(&sandbox.status(&["scan", "--json"]).json()[0], "name project"), "refund with PASSWORD=•••|shop");
    crate::secrets::assert_nowhere(&sandbox, "Zq8vN2");
    hook(of_session("session-2", start()));
    wait_eq(|| names(&sandbox).concat(), "shop");
}

#[test]
fn our_title_follows_the_one_that_an_agent_writes_after_its_hook() {
    for (sandbox, ours) in [(iterm(), "🔵✦ demo-project · Allow Bash"), (crate::with_profile(), "🔵✦ NEEDS STEVE")]
    {
        sandbox.configure("backfill.seconds = 3600");
        let (tab, agent) = sandbox.agent("claude");
        let _watch = sandbox.watch();
        wait_until("the first paint", || tab.shows("tab") != "-");
        agent.hook(permission("make"));
        write_own_title(&tab, &agent);
        write_session_file(&sandbox, &agent, json!({"status": "waiting", "waitingFor": "permission prompt"}));
        wait_eq(|| tab.shows("tab").replace('✧', "✦").replace("TK REQUIRED · ", ""), ours);
    }
}

#[test]
fn our_title_follows_an_agents_own_with_no_supervisor_too() {
    let sandbox = iterm();
    sandbox.status(&["install", "claude", "--yes"]).ok();
    let (tab, agent) = sandbox.agent("claude");
    agent.hook(prompt("fix the refunds"));
    agent.hook(stop("Done."));
    write_own_title(&tab, &agent);
    wait_eq(|| tab.shows("tab"), "🟢✓ fix the refunds");
}

#[test]
fn a_title_that_comes_with_no_hook_reaches_the_tab() {
    let sandbox = iterm();
    sandbox.configure("backfill.seconds = 3600");
    let (codex, copilot) = (".codex/session_index.jsonl", ".copilot/session-state/session-1/workspace.yaml");
    sandbox.write(codex, "");
    sandbox.write(copilot, "name: fix the refunds\nuser_named: false\n");
    let _watch = sandbox.watch();
    for (name, file, titled) in [
        ("codex", codex, r#"{"id": "session-1", "thread_name": "TITLE"}"#),
        ("copilot", copilot, "name: TITLE\nuser_named: false"),
    ] {
        let (tab, agent) = sandbox.agent(name);
        agent.hook(prompt("fix the refunds"));
        for title in ["Idempotent refunds", "Billing bug"] {
            sandbox.write(file, titled.replace("TITLE", title) + "\n");
            wait_eq(|| tab.shows("tab"), format!("🟢 {title}"));
        }
    }
}

#[test]
fn the_first_prompt_of_a_namesake_is_told_apart_by_its_own_hook() {
    let sandbox = iterm();
    let tabs = [(); 2].map(|()| sandbox.agent("claude"));
    tabs.iter().for_each(|(_, agent)| agent.hook(prompt("fix the refunds")));
    assert_eq!(tabs.each_ref().map(|(tab, _)| tab.shows("tab")), ["🟢 fix the refunds", "🟢 fix the refunds 2"]);
}

#[test]
fn a_list_shows_the_project_unless_the_name_is_that_word() {
    let sandbox = iterm();
    let (_tab, agent) = sandbox.agent("claude");
    let times_shown = || sandbox.status(&["scan"]).ok().split_whitespace().filter(|word| *word == "web").count();
    let cwd = sandbox.home.join("web");
    agent.hook(event("SessionStart", json!({"cwd": cwd})));
    assert_eq!(times_shown(), 1);
    agent.hook(event("UserPromptSubmit", json!({"cwd": cwd, "prompt": "webhooks come twice"})));
    assert_eq!((fields(&agent.row(), "name").as_str(), times_shown()), ("webhooks come twice", 1));
}

#[test]
fn the_project_is_the_repository_from_each_of_its_worktrees_and_folders() {
    let sandbox = iterm();
    let script =
        "git() { command git -c user.name=a -c user.email=a@b -c protocol.file.allow=always \"$@\"; }; set -e; cd
        for name in shop lib; do git init -q $name; git -C $name commit -q --allow-empty -m first; done
        mkdir -p shop/web plain/notes
        git -C shop worktree add -q ../trees/fix
        git -C shop submodule -q add ../lib vendor/lib
        git -C shop/vendor/lib worktree add -q ~/trees/lib-fix
        git clone -q --bare shop mirror.git; git -C mirror.git worktree add -q ../trees/of-bare
        git clone -q --bare shop store/.bare; echo 'gitdir: ./.bare' > store/.git; git -C store worktree add -q next";
    sandbox.run(Job::shell(script)).ok();
    let (_tab, agent) = sandbox.agent("claude");
    for (folder, project) in [
        ("shop", "shop"),
        ("shop/web", "shop"),
        ("trees/fix", "shop"),
        ("shop/vendor/lib", "lib"),
        ("trees/lib-fix", "lib"),
        ("mirror.git", "mirror"),
        ("trees/of-bare", "mirror"),
        ("store", "store"),
        ("store/next", "store"),
        ("plain/notes", "notes"),
    ] {
        agent.hook(of_session(folder, event("SessionStart", json!({"cwd": sandbox.home.join(folder)}))));
        let name = Path::new(folder).file_name().unwrap().display();
        assert_eq!(fields(&agent.row(), "name project"), format!("{name}|{project}"));
    }
}
