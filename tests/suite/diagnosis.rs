//! `status explain` and `status doctor`.

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox};
use serde_json::{Value, json};

use crate::{fields, iterm};

#[test]
fn explain_names_the_evidence_that_decided() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("claude");
    let decided_by = || sandbox.status(&["explain", &tab.tty, "--json"]).json()["decided_by"].take();
    assert_eq!(decided_by(), "nothing");
    agent.hook(prompt("a private thought"));
    agent.hook(permission("make"));
    assert_eq!(decided_by(), "hook");
    write_session_file(&sandbox, &agent, json!({"status": "busy"}));
    assert_eq!(decided_by(), "agent_file");
    agent.status(&["set", "purple", "memo"]).ok();
    let text = agent.status(&["explain"]).ok();
    for words in [
        "Shown       🟣✦ memo",
        "Decided by  what was declared",
        "hook           permission",
        "busy · ~/.claude/sessions/",
        "🔵 permission",
    ] {
        assert!(text.contains(words) && !text.contains("private"), "{words}: {text}");
    }
}

#[test]
fn the_change_log_is_bounded() {
    let sandbox = iterm();
    let (_tab, agent) = sandbox.agent("claude");
    [prompt("go"), stop("Done.")].into_iter().cycle().take(60).for_each(|payload| agent.hook(payload));
    let changes = agent.status(&["explain", "--json"]).json()["changes"].take();
    assert_eq!(
        (changes.as_array().unwrap().len(), fields(&changes[23], "activity evidence").as_str()),
        (24, "done|hook")
    );
}

/// Each broken link, with its remedy.
fn broken(sandbox: &Sandbox) -> String {
    let outcome = sandbox.status(&["doctor", "--json"]);
    let checks: Vec<Value> = serde_json::from_str(&outcome.stdout).unwrap();
    let broken: Vec<_> = checks
        .iter()
        .filter(|check| check["level"] == "broken")
        .map(|check| fields(check, "subject finding remedy"))
        .collect();
    assert_eq!(outcome.code, i32::from(!broken.is_empty()));
    broken.join("\n")
}

#[test]
fn doctor_finds_each_broken_link_and_its_remedy_mends_it() {
    let sandbox = iterm();
    sandbox.program("claude", "echo 2.1.358");
    assert!(broken(&sandbox).contains("Claude Code|it is not connected|run `status install claude`"));
    let settings = ".claude/settings.json";
    let faults: [(&dyn Fn(), &str); 4] = [
        (&|| drop(sandbox.write(settings, "{}")), "lacks Dotbar's hook for every event"),
        (
            &|| drop(sandbox.write(settings, sandbox.read(settings).replace("\"Stop\"", "\"Mine\""))),
            "lacks Dotbar's hook for Stop|",
        ),
        (
            &|| sandbox.program("claude", "echo 2.1.292"),
            "hook for Interrupt, PostModelSwitch, which this release may not know",
        ),
        (
            &|| std::fs::remove_file(sandbox.home.join(".local/share/dotbar/bin/status")).unwrap(),
            "hook program|cannot run",
        ),
    ];
    sandbox.status(&["install", "claude", "--yes"]).ok();
    for (cause, finding) in faults {
        cause();
        assert!(
            broken(&sandbox).contains(finding) && broken(&sandbox).ends_with("run `status install`"),
            "{}",
            broken(&sandbox)
        );
        sandbox.status(&["install", "claude", "--yes"]).ok();
        assert_eq!(broken(&sandbox), "");
    }

    let (tab, agent) = sandbox.agent("claude");
    tab.jam(true);
    agent.hook(prompt("go"));
    sandbox.write(settings, sandbox.read(settings).replacen('{', r#"{"disableAllHooks": true,"#, 1));
    let text = sandbox.status(&["doctor"]).stdout;
    for words in [
        "disableAllHooks",
        "Ctrl-Q",
        "sent its last event",
        "iterm2 can be painted",
        "1 failure in the last hour",
        "status watch",
    ] {
        assert!(text.contains(words), "{words}: {text}");
    }
}

#[test]
fn codex_is_broken_and_not_connected_until_it_trusts_the_hooks() {
    let sandbox = iterm();
    sandbox.status(&["install", "codex", "--yes"]).ok();
    let (_tab, agent) = sandbox.agent("codex");
    let started = now_ms();
    dotbar_rig::wait_until("the file system's coarser clock", || now_ms() > started + 30);
    sandbox.write(".codex/thread-writer-locks/a.lock", "");
    assert!(broken(&sandbox).contains("Trust all"));
    assert_eq!(agent.row()["activity"], "unknown");

    let trust = |event| {
        format!(
            "[hooks.state.\"{}/.codex/hooks.json:{event}:0:0\"]\ntrusted_hash = 'sha256:0'\n",
            sandbox.home.display()
        )
    };
    sandbox.write(
        ".codex/config.toml",
        ["user_prompt_submit", "pre_tool_use", "post_tool_use", "stop"].map(trust).concat(),
    );
    assert_eq!((broken(&sandbox).as_str(), agent.row()["activity"].as_str()), ("", Some("idle")));
}

#[test]
fn a_connection_error_leads_to_the_network_and_another_error_does_not() {
    let sandbox = Sandbox::default();
    let (_tab, agent) = sandbox.agent("claude");
    for (said, leads) in
        [("API Error: Unable to connect to API (ECONNREFUSED)", true), ("API Error: 529 Overloaded", false)]
    {
        agent.hook(prompt("go"));
        agent.hook(event("StopFailure", json!({"error": "unknown", "last_assistant_message": said})));
        assert_eq!(["explain", "scan"].map(|verb| agent.status(&[verb]).ok().contains("`status net`")), [leads; 2]);
    }
}

#[test]
fn doctor_warns_of_secrets_that_others_can_read() {
    let sandbox = Sandbox::default();
    for (setting, mode, warns) in [
        ("network.router.password = 'x'", "644", true),
        ("network.router.password = 'x'", "600", false),
        ("", "644", false),
    ] {
        sandbox.configure(setting);
        sandbox.run(Job::shell(&format!("chmod {mode} ~/.config/dotbar/config.toml"))).ok();
        assert_eq!(sandbox.status(&["doctor"]).stdout.contains("chmod 600"), warns);
    }
}
