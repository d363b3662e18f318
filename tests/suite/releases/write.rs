//! Has the program write this release's files.

use dotbar_rig::events::*;

use super::*;

pub const SNAPSHOT: &str = ".config/itermsnap/snaps/desk.json";

/// A project's folder, with a conversation that can be resumed.
pub fn shop(sandbox: &Sandbox) -> (PathBuf, PathBuf) {
    let cwd = sandbox.home.join("shop");
    fs::create_dir(&cwd).unwrap();
    let line = json!({"type": "user", "cwd": cwd, "message": {"content": "hello"}});
    (cwd, sandbox.write(".claude/projects/shop/session-1.jsonl", format!("{line}\n")))
}

fn keep(sandbox: &Sandbox, from: impl AsRef<Path>, to: PathBuf) {
    fs::create_dir_all(to.parent().unwrap()).unwrap();
    fs::write(to, sandbox.read(from).replace(sandbox.root.to_str().unwrap(), ROOT)).unwrap();
}

fn records(folder: &Path) {
    let sandbox = crate::iterm();
    let [declared, hooks, snoozed] = ["claude", "claude", "codex"].map(|name| sandbox.agent(name));
    declared.1.status(&["set", "purple", "SHOP-12 approve the refund", "--stopped"]).ok();
    let subagents = from_subagent(bash("PreToolUse", "status set green"));
    let events = [start(), prompt("fix SHOP-7"), subagents, bash("PreToolUse", "make"), permission("make")];
    events.into_iter().for_each(|event| hooks.1.hook(event));
    [prompt("tidy up"), stop("Tidied.")].into_iter().for_each(|event| snoozed.1.hook(event));
    sandbox.status(&["rename", &snoozed.0.tty, "review"]).ok();
    sandbox.status(&["snooze", &snoozed.0.tty, "20m"]).ok();
    let remote = sandbox.tab();
    let far = wrapped_shell(&sandbox, &remote);
    for payload in [event("SessionStart", json!({"source": "startup", "cwd": "/srv/api"})), question("Which branch?")] {
        far.run(Job::status(&["hook", "claude"]).stdin(payload)).silent();
    }
    let behind = sandbox.tab();
    let login = wrapped_shell(&sandbox, &behind);
    let state = json!({"id": "1", "agent": "codex", "name": "api", "window": "2:api", "activity": "error", "since": 0});
    let headers = r#"-H "Authorization: Bearer $DOTBAR_BROKER_TOKEN" -H "X-Asylum-Session: $DOTBAR_SESSION""#;
    let post = format!(r#"curl -sf --unix-socket "$DOTBAR_BROKER_SOCK" {headers} -d @- http://localhost/sessions"#);
    login.run(Job::shell(&post).stdin(json!({"now_ms": 0, "sessions": [state]}))).ok();
    keep(&sandbox, sandbox.record_path(&behind.tty), folder.join("far.json"));
    for (name, tab) in [("declared", &declared.0), ("hooks", &hooks.0), ("snoozed", &snoozed.0), ("remote", &remote)] {
        keep(&sandbox, sandbox.record_path(&tab.tty), folder.join(format!("{name}.json")));
    }
}

fn install(folder: &Path) {
    let sandbox = Sandbox::default();
    sandbox.program("claude", "echo '2.1.358 (Claude Code)'");
    AGENTS_FILES.iter().filter(|(_, text)| !text.is_empty()).for_each(|(path, text)| drop(sandbox.write(path, text)));
    sandbox.status(&["install", "claude", "codex", "--yes"]).ok();
    for name in ["install.json", "changes.json"] {
        keep(&sandbox, format!("{DATA}/{name}"), folder.join(name));
    }
    AGENTS_FILES.iter().for_each(|(path, _)| keep(&sandbox, path, folder.join(&path[1..])));
}

fn snapshot(file: PathBuf) {
    let mut sandbox = Sandbox::default();
    sandbox.variables.insert("TMUX_TMPDIR".to_owned(), sandbox.root.display().to_string());
    let (tmux, (cwd, transcript)) = (sandbox.tmux(), shop(&sandbox));
    let shell = tmux.shell(&["new-window", "-t", "main:", "-n", "checkout", "-c", cwd.to_str().unwrap()]);
    let _below = tmux.shell(&["split-window", "-t", "main:checkout", "-c", cwd.to_str().unwrap()]);
    let agent = shell.start(&sandbox, Job::new(&["claude"]));
    agent.hook(event("SessionStart", json!({"source": "startup", "cwd": cwd, "transcript_path": transcript})));
    agent.status(&["set", "purple", "SHOP-12 approve the refund", "--stopped"]).ok();
    shell.status(&["snapshot", "save", "desk"]).ok();
    keep(&sandbox, SNAPSHOT, file);
}

#[test]
#[ignore = "for a new release: make its folder, put a config.toml with every key there, and run this"]
fn write_this_releases_files() {
    let release = releases().into_iter().find(|folder| name(folder) == env!("CARGO_PKG_VERSION")).unwrap();
    assert!(!release.join("settings.json").exists(), "this release has its files");
    records(&release.join("records"));
    install(&release.join("install"));
    snapshot(release.join("snapshot.json"));
    let sandbox = Sandbox::default();
    sandbox.configure(&fs::read_to_string(release.join("config.toml")).unwrap());
    let settings = &sandbox.status(&["config", "--json"]).json()["settings"];
    let defaults = json!(Config::default());
    for (pointer, value) in leaves(settings, String::new()) {
        assert_ne!(defaults.pointer(&pointer), Some(value), "set {pointer} in config.toml");
    }
    fs::write(release.join("settings.json"), format!("{settings:#}\n")).unwrap();
}
