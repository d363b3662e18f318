//! `status resume` and `status new`, into a real tmux.

mod settings;

use std::path::Path;

use dotbar_rig::events::start;
use dotbar_rig::{Job, Sandbox, StandIn, Tmux, wait_eq, wait_until};
use serde_json::json;

const ID: &str = "4f1c0000-0000-4000-8000-000000000001";
const HOSTILE: &str = "it's $(touch pwned) `touch pwned` #(touch pwned) \"a\";";

fn past_claude(sandbox: &Sandbox, id: &str, folder: &Path) {
    let line = json!({"type": "user", "cwd": folder, "sessionId": id, "message": {"role": "user", "content": HOSTILE}});
    sandbox.write(format!(".claude/projects/p/{id}.jsonl"), format!("{line}\n"));
}

fn past_pi(sandbox: &Sandbox, agent: &str, id: &str) {
    let header = json!({"type": "session", "id": id, "cwd": sandbox.project});
    let message = json!({"type": "message", "message": {"role": "user", "content": "hello"}});
    sandbox.write(format!(".{agent}/agent/sessions/p/1_{id}.jsonl"), format!("{header}\n{message}\n"));
}

/// Notes its folder, arguments and `$SECRET` in `~/started`, and stays until it reads a line.
fn recording_agent(sandbox: &Sandbox, name: &str) {
    sandbox.program(name, r#"echo "$PWD|$*|$SECRET" >> ~/started; read -r line; echo "$line" > ~/heard"#);
}

/// A shell in a pane, whose commands so open their tabs in this server.
fn caller(tmux: &Tmux) -> StandIn {
    tmux.shell(&["new-window", "-t", "main:"])
}

fn printed(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let line = sandbox.status(&[arguments, &["--print"]].concat()).ok();
    line.trim_end().replace(&format!("cd {} && ", sandbox.project.display()), "")
}

#[test]
fn a_session_resumes_once_in_its_folder_and_nothing_becomes_shell_code() {
    let sandbox = Sandbox::default();
    let folder = sandbox.write(format!("{HOSTILE}/README"), "").parent().unwrap().to_owned();
    past_claude(&sandbox, ID, &folder);
    recording_agent(&sandbox, "claude");
    sandbox.configure("[agents.claude]\nflags = '--model \"big one\"'\nenvironment = ['SECRET=hunter2']\n");
    let tmux = sandbox.tmux();
    let (shell, other) = (caller(&tmux), caller(&tmux));

    let double_click = std::thread::scope(|scope| {
        let clicks = [&shell, &other].map(|shell| scope.spawn(|| shell.status(&["resume", "4f1", "--json"]).json()));
        clicks.map(|click| click.join().unwrap()["outcome"] == "opened")
    });
    assert_eq!(double_click.iter().filter(|&&opened| opened).count(), 1);
    wait_eq(|| sandbox.read("started"), format!("{}|--resume {ID} --model big one|hunter2\n", folder.display()));
    assert_eq!(tmux.run(&["list-windows"]).lines().count(), 4);

    let in_sight = sandbox.run(Job::shell("ps -eo args; cat ~/.local/state/dotbar/launches/*")).ok();
    let settings = sandbox.status(&["config"]).ok() + &sandbox.status(&["config", "--json"]).ok();
    let line = sandbox.status(&["resume", ID, "--print"]).ok();
    assert!(in_sight.contains(ID) && settings.contains("SECRET=") && line.contains(&format!("claude --resume {ID}")));
    assert!(!(in_sight + &settings + &line).contains("hunter2"));

    sandbox.run(Job::shell(&line).stdin("bye\n")).ok();
    assert_eq!(sandbox.read("started").matches("|hunter2").count(), 2);
    assert_eq!(sandbox.run(Job::shell("find .. -name pwned")).ok(), "");
}

#[test]
fn each_shell_passes_its_variables_on_and_stays_after_the_agent() {
    for (shell, file, text) in [
        ("sh", ".profile", "export SECRET=mine"),
        ("bash", ".bash_profile", "export SECRET=mine"),
        ("zsh", ".zshrc", "export SECRET=mine"),
        ("fish", ".config/fish/config.fish", "set -x SECRET mine"),
    ] {
        let sandbox = Sandbox::default().with(&[("SHELL", dotbar_rig::find_program(shell).to_str().unwrap())]);
        sandbox.write(file, text);
        // Or fish would start making them in the background.
        sandbox.write(".local/share/fish/generated_completions/none", "");
        past_claude(&sandbox, ID, &sandbox.project);
        recording_agent(&sandbox, "claude");
        let tmux = sandbox.tmux();
        let caller = caller(&tmux);
        caller.status(&["resume", ID]).ok();
        wait_eq(|| sandbox.read("started"), format!("{}|--resume {ID}|mine\n", sandbox.project.display()));
        let keys = |keys: &[&str]| drop(tmux.run(&[&["send-keys", "-t", "main:2"], keys].concat()));
        let sees = |text: &str| wait_until(text, || tmux.run(&["capture-pane", "-p", "-t", "main:2"]).contains(text));
        let run = |command: &str, file: &str| {
            // A shell that is starting may drop what was typed ahead.
            wait_until(command, || {
                keys(&[command, "Enter"]);
                sandbox.home.join(file).exists()
            });
        };

        keys(&["C-z"]);
        sees("Leave this shell");
        run("touch ~/suspended", "suspended");
        keys(&["exit", "Enter"]);
        run("touch ~/after", "after");
        assert!(sandbox.home.join("heard").exists(), "{shell} did not return to the agent");
        assert_eq!(caller.status(&["resume", ID, "--json"]).json()["outcome"], "opened");
    }
}

#[test]
fn an_agent_survives_ctrl_z_again_and_again_whichever_shell_is_sh() {
    let script = include_str!("../../src-tauri/insight/launch/run_as_job.sh");
    for shell in ["sh", "bash", "zsh"] {
        let sandbox = Sandbox::default();
        let sh = sandbox.home.join("sh");
        std::os::unix::fs::symlink(dotbar_rig::find_program(shell), &sh).unwrap();
        let users_shell = sandbox.write_script("shell", "#!/bin/sh\necho shell >> ~/log; read -r line");
        let agent = r#"echo ready >> ~/log; while read -r line; do echo "$line" >> ~/log; done"#;
        let (tmux, variable) = (sandbox.tmux(), format!("SHELL={}", users_shell.display()));
        let job = [sh.to_str().unwrap(), "-c", script, "ticket", "sh", "-c", agent];
        tmux.run(&[&["new-window", "-t", "main:1", "env", &variable], &job[..]].concat());

        let mut log = "ready\n".to_owned();
        wait_eq(|| sandbox.read("log"), log.clone());
        let round: [(&[&str], _); 2] = [(&["C-z"], "shell\n"), (&["exit", "Enter", "heard", "Enter"], "heard\n")];
        for (keys, answer) in [round.repeat(3), vec![(&["C-c"], "shell\n")]].concat() {
            tmux.run(&[&["send-keys", "-t", "main:1"], keys].concat());
            log += answer;
            wait_eq(|| sandbox.read("log"), log.clone());
        }
    }
}

#[test]
fn an_agent_that_the_login_shell_cannot_find_runs_with_the_callers_path() {
    let sandbox = Sandbox::default();
    sandbox.write(".profile", "PATH=/usr/bin:/bin");
    sandbox.program("pi", "uname > ~/started");
    sandbox.program("uname", "echo ours");
    let tmux = sandbox.tmux();
    caller(&tmux).status(&["new", "pi"]).ok();
    wait_eq(|| sandbox.read("started"), "ours\n");
}

#[test]
fn a_running_session_is_not_opened_again() {
    let sandbox = Sandbox::default();
    let tmux = sandbox.tmux();
    let (agent, _shell) = tmux.agent("claude", "running");
    agent.hook(json!({"hook_event_name": "SessionStart", "session_id": ID, "source": "startup"}));
    past_claude(&sandbox, ID, &sandbox.project);
    // The jump selects its window, and then finds that nobody is looking.
    sandbox.status(&["resume", ID, "--here"]).refused("no terminal is attached");
    assert_eq!(tmux.run(&["display", "-p", "#{window_name} #{session_windows}"]), "running 2");

    agent.signal(rustix::process::Signal::STOP);
    wait_until("the refusal", || sandbox.status(&["resume", ID, "--here"]).stderr.contains("suspended"));
    agent.signal(rustix::process::Signal::CONT);

    let unprompted = caller(&tmux);
    past_claude(&sandbox, "b2", &sandbox.project);
    let _resumed = unprompted.start(&sandbox, Job::new(&["claude", "--resume", "b2"]));
    sandbox.status(&["resume", "b2"]).refused("no terminal is attached");
}

#[test]
fn pi_waits_for_a_pi_that_may_have_its_session() {
    let sandbox = Sandbox::default();
    past_pi(&sandbox, "pi", "p1");
    sandbox.program("pi", r#"echo "pi $*""#);
    let tmux = sandbox.tmux();
    let (unknown, _shell) = tmux.agent("pi", "pi");
    sandbox.status(&["resume", "p1", "--here"]).refused("may have this one");
    assert_eq!(sandbox.status(&["new", "pi", "--here"]).ok(), "pi \n");

    let mut told = start();
    told["hook_event_name"] = "session_start".into();
    unknown.hook(told);
    assert_eq!(sandbox.status(&["resume", "p1", "--here"]).ok(), "pi --session p1\n");
}

#[test]
fn launch_settings_shape_the_command() {
    let sandbox = Sandbox::default();
    past_claude(&sandbox, ID, &sandbox.project);
    past_pi(&sandbox, "omp", "o1");
    assert_eq!(printed(&sandbox, &["new"]), "claude");
    assert_eq!(printed(&sandbox, &["resume", "o1"]), "omp -r o1");
    let overlay = printed(&sandbox, &["new", "omp", "."]);
    assert_eq!(sandbox.read(overlay.strip_prefix("omp --config ").unwrap()), "autoResume: false\n");

    let flags =
        "[agents.claude]\nprefix = 'A=b nice'\nflags = ['--dangerously-skip-permissions', '--max-token', '9']\n";
    sandbox.configure(flags);
    assert_eq!(
        printed(&sandbox, &["resume", ID]),
        format!("/usr/bin/env 'CLAUDE_CODE_DISABLE_AGENT_VIEW=1' 'A=b' nice claude --resume {ID} --max-token 9")
    );
    sandbox.configure(&format!("{flags}skip_permissions = true"));
    assert!(printed(&sandbox, &["new", "claude"]).ends_with("claude --max-token 9 --dangerously-skip-permissions"));
}

#[test]
fn a_session_of_a_second_account_resumes_in_it() {
    let sandbox = Sandbox::default();
    past_claude(&sandbox, ID, &sandbox.project);
    let work = sandbox.home.join("work");
    std::fs::rename(sandbox.home.join(".claude"), &work).unwrap();
    sandbox.run(Job::status(&["install", "claude", "--yes"]).with("CLAUDE_CONFIG_DIR", work.display())).ok();
    assert_eq!(
        printed(&sandbox, &["resume", ID]),
        format!("/usr/bin/env 'CLAUDE_CONFIG_DIR={}' claude --resume {ID}", work.display())
    );

    past_claude(&sandbox, "usual", &sandbox.project);
    sandbox.program("claude", r#"echo "$2 ${CLAUDE_CONFIG_DIR-unset}" >> ~/started"#);
    sandbox.configure("agents.claude.environment = ['CLAUDE_CONFIG_DIR=~/work']");
    let tmux = sandbox.tmux();
    caller(&tmux).status(&["resume", "usual"]).ok();
    wait_eq(|| sandbox.read("started"), "usual unset\n");
    sandbox.status(&["new", "claude", "--here"]).ok();
    assert!(sandbox.read("started").ends_with(&format!(" {}\n", work.display())));
}

#[test]
fn an_agent_goes_through_the_chosen_proxy_and_its_password_is_not_printed() {
    let sandbox =
        Sandbox::default().with(&[("https_proxy", "http://inherited:1"), ("ALL_PROXY", "http://inherited:1")]);
    sandbox.program("claude", r#"echo "$HTTPS_PROXY $https_proxy ${ALL_PROXY-unset}" | tee ~/started"#);
    sandbox.configure(
        "agents.claude.proxy = 'vps'\nnetwork.apis = {claude = 'http://127.0.0.1:1/', codex = '', openai = ''}\n\
        network.proxies = [{name = 'vps', url = 'http://me:hunter2@127.0.0.1:1'}, {name = '-b', url = 'socks5://127.0.0.1:2'}]",
    );
    let through = |flags: &[&str]| sandbox.status(&[&["new", "claude", "--here"], flags].concat());
    let vps = "http://me:hunter2@127.0.0.1:1 http://me:hunter2@127.0.0.1:1 unset\n";
    assert_eq!(through(&[]).ok(), vps);
    assert_eq!(through(&["--proxy", "direct"]).ok(), "  unset\n");
    through(&["--proxy", "nope"]).refused("no proxy is called nope");
    through(&["--proxy", "best"]).refused("no route works");
    let line = printed(&sandbox, &["new", "claude"]);
    assert!(!line.contains("hunter2"));
    assert_eq!(sandbox.run(Job::shell(&line)).ok(), vps);

    let tmux = sandbox.tmux();
    caller(&tmux).status(&["new", "claude", "--proxy=-b"]).ok();
    wait_eq(|| sandbox.read("started"), "socks5://127.0.0.1:2 socks5://127.0.0.1:2 unset\n");
}

#[test]
fn what_cannot_be_launched_says_why() {
    let sandbox = Sandbox::default();
    past_claude(&sandbox, ID, Path::new("/gone/shop"));
    for flag in ["--print", "--here", "--tab"] {
        sandbox.status(&["resume", ID, flag]).refused("/gone/shop is missing");
        sandbox.status(&["new", "codex", "/gone/x", flag]).refused("/gone/x is missing");
    }
    sandbox.status(&["new", "clod"]).refused("'clod' is no agent");
    sandbox.status(&["new", "omp", "--here"]).refused("cannot run omp");
    for setting in [
        "prefix = 'HTTPS_PROXY=http://me:hunter2@host:1'",
        "flags = '--api-key hunter2'",
        "prefix = 'cd /x && nice'",
        "environment = 'A=hunter2'",
    ] {
        sandbox.configure(&format!("[agents.claude]\n{setting}"));
        let outcome = sandbox.status(&["new", "claude", "--print"]);
        assert!(!outcome.stderr.contains("hunter2"));
        outcome.refused("line 2");
    }
}
