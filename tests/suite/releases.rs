//! The files of every release still open, with all that they hold. Those under `fixtures/releases/` never change.

mod write;

use std::fs;
use std::path::{Path, PathBuf};

use dotbar_engine::config::{self, Config};
use dotbar_engine::manifest::Manifest;
use dotbar_engine::status::Shown;
use dotbar_engine::store::Record;
use dotbar_rig::{Job, SOCKET_VARIABLE, Sandbox, StandIn, Tab};
use serde_json::{Value, json};

use crate::fields;
use crate::fuzz::{fixtures, name};

/// Stands for the sandbox's folder in the files.
const ROOT: &str = "/sandbox";
const DATA: &str = ".local/share/dotbar";
/// Each with what the user had in it before `status install`.
const AGENTS_FILES: [(&str, &str); 3] = [
    (".claude/settings.json", "{\n  \"env\": {\"CLAUDE_CODE_DISABLE_TERMINAL_TITLE\": \"0\"} // mine\n}\n"),
    (".codex/config.toml", "model = 'large'\n"),
    (".codex/hooks.json", ""),
];

/// A shell under `status wrap`.
pub fn wrapped_shell(sandbox: &Sandbox, tab: &Tab) -> StandIn {
    StandIn::launch(sandbox, "shell", |program, socket| {
        let socket = format!("{SOCKET_VARIABLE}={}", socket.display());
        tab.shell.spawn(Job::status(&["wrap", "--", "env", &socket, program.to_str().unwrap()]));
    })
}

fn releases() -> Vec<PathBuf> {
    let releases = fixtures("releases");
    assert!(!releases.is_empty());
    releases
}

fn read(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Each single value with its JSON pointer.
fn leaves(value: &Value, pointer: String) -> Vec<(String, &Value)> {
    let below = |step: &dyn std::fmt::Display, inner| leaves(inner, format!("{pointer}/{step}"));
    match value {
        Value::Object(members) => members.iter().flat_map(|(key, member)| below(key, member)).collect(),
        Value::Array(items) => items.iter().enumerate().flat_map(|(index, item)| below(&index, item)).collect(),
        _ => vec![(pointer, value)],
    }
}

/// A later release may add to what it read, but loses none of it.
#[track_caller]
fn assert_holds(now: &Value, then: &Value) {
    for (pointer, value) in leaves(then, String::new()) {
        assert_eq!(now.pointer(&pointer).unwrap_or(&Value::Null), value, "{pointer}");
    }
}

#[test]
fn each_config_gives_the_settings_that_it_gave() {
    for release in releases() {
        let config = config::load(&release.join("config.toml"), Default::default()).unwrap();
        assert_holds(&json!(config), &read(release.join("settings.json")));
        // These are masked there.
        assert_eq!(config.network.router.password.reveal(), "hunter2");
        assert_eq!(config.network.proxies[0].url.reveal(), "socks5h://me:hunter2@vps.example:1080");
    }
}

#[test]
fn each_record_is_read_whole_and_shows_what_it_showed() {
    for release in releases() {
        let mut seen = Vec::new();
        for path in fixtures(release.join("records")) {
            let record = Record::parse(&fs::read(&path).unwrap()).unwrap();
            assert_holds(&json!(record), &read(&path));
            let own = record.dotbar.unwrap().facts;
            let facts = own.far().next().unwrap_or(&own).clone();
            let shown = Shown::of(&facts, &Config::default(), facts.started_ms + 60_000);
            assert_eq!(shown.face.title(), record.title);
            let (activity, is_snoozed) = (shown.observed.activity.name(), shown.snoozed_until_ms.is_some());
            let place = facts.remote.map(|remote| remote.place).unwrap_or_default();
            seen.push(format!("{}|{activity}|{is_snoozed}|{place}", name(&path)));
        }
        let mut wanted = vec![
            "declared.json|unknown|false|",
            "far.json|error|false|env",
            "hooks.json|permission|false|",
            "remote.json|question|false|env",
            "snoozed.json|done|true|",
        ];
        wanted.retain(|line| name(&release) != "0.1.0" || !line.starts_with("far"));
        assert_eq!(seen, wanted);
    }
}

/// A HOME that holds what this release installed, perhaps when it had another path.
fn installed_by(release: &Path, has_moved: bool) -> Sandbox {
    let sandbox = Sandbox::default();
    let root = if has_moved { sandbox.root.join("former") } else { sandbox.root.clone() };
    // The hooks of that release make their store again at the recorded place.
    fs::create_dir_all(root.join("home/.local/state/dotbar")).unwrap();
    sandbox.program("claude", "echo '2.1.358 (Claude Code)'");
    let put = |path: &str, from: &str| {
        let text = fs::read_to_string(release.join("install").join(from)).unwrap();
        sandbox.write(path, text.replace(ROOT, root.to_str().unwrap()));
    };
    ["install.json", "changes.json"].iter().for_each(|name| put(&format!("{DATA}/{name}"), name));
    AGENTS_FILES.iter().for_each(|(path, _)| put(path, &path[1..]));
    sandbox
}

#[track_caller]
fn assert_is_undone_to_the_byte(sandbox: &Sandbox) {
    sandbox.status(&["uninstall", "--yes"]).ok();
    let mut left = sandbox.files();
    left.retain(|path, _| !path.starts_with(".local/state/"));
    let theirs = AGENTS_FILES.iter().filter(|(_, text)| !text.is_empty());
    assert_eq!(left, theirs.map(|(path, text)| (path.to_string(), text.as_bytes().to_vec())).collect());
}

#[test]
fn each_install_is_known_and_can_be_undone() {
    for release in releases() {
        let sandbox = installed_by(&release, false);
        let now = Manifest::read(&sandbox.home);
        assert_holds(&json!(now), &read(Manifest::path(&sandbox.home)));
        assert!(now.connected_ms("codex", &sandbox.home.join(".codex")).is_some());
        assert_is_undone_to_the_byte(&sandbox);
    }
}

#[test]
fn each_install_is_upgraded_and_undone_to_the_byte_also_after_home_has_moved() {
    for release in releases() {
        assert_is_undone_to_the_byte(&installed_by(&release, true));
        for has_moved in [false, true] {
            let sandbox = installed_by(&release, has_moved);
            let hooks = sandbox.read(".codex/hooks.json");
            sandbox.status(&["install", "--yes"]).ok();
            assert_eq!(sandbox.read(".codex/hooks.json"), hooks, "Codex would ask for trust again");
            assert!(sandbox.read(".claude/settings.json").contains("Bash(status set:*)"));
            assert!(sandbox.home.join(".claude/skills/dotbar-status/SKILL.md").exists());
            assert_eq!(sandbox.status(&["config", "--json"]).json()["state_folder"], json!(sandbox.state()));
            assert_eq!(Manifest::read(&sandbox.home).connections.len(), 2);
            assert_is_undone_to_the_byte(&sandbox);
        }
    }
}

#[test]
fn the_switch_that_cost_claude_its_titles_is_taken_out_by_the_next_install_unless_it_is_the_users() {
    const SWITCH: &str = "CLAUDE_CODE_DISABLE_TERMINAL_TITLE";
    let (path, theirs) = AGENTS_FILES[0];
    let is_outdated =
        |sandbox: &Sandbox| sandbox.status(&["doctor"]).stdout.contains(&format!("still has env.{SWITCH}"));
    let sandbox = installed_by(&releases()[0], false);
    assert!(is_outdated(&sandbox));
    assert!(sandbox.status(&["install", "--yes"]).ok().contains("Take out what an earlier install put in"));
    assert!(sandbox.read(path).contains(&format!(r#""{SWITCH}": "0""#)));
    assert!(!is_outdated(&sandbox));

    sandbox.write(path, sandbox.read(path).replace(r#"TITLE": "0""#, r#"TITLE": "1""#));
    assert!(!is_outdated(&sandbox));
    assert!(sandbox.status(&["install", "--yes"]).ok().contains("No file needs changing"));
    sandbox.status(&["uninstall", "--yes"]).ok();
    assert_eq!(sandbox.read(path), theirs.replace("\"0\"", "\"1\""));
}

#[test]
fn folders_that_the_first_release_had_from_variables_are_not_taken_for_a_former_home() {
    let sandbox = installed_by(&releases()[0], false);
    let (path, disk) = (Manifest::path(&sandbox.home), sandbox.root.join("disk"));
    let mut manifest = read(&path);
    (manifest["state_home"], manifest["config_home"]) = (json!(disk.join(".local/state")), json!(disk.join(".config")));
    manifest["connections"][0]["folder"] = json!(sandbox.root.join("unmounted/.claude"));
    sandbox.write(path, manifest.to_string());
    assert_holds(&json!(Manifest::read(&sandbox.home)), &manifest);
}

#[test]
fn an_unmounted_config_folder_with_an_agents_folder_in_it_is_not_taken_for_a_former_home() {
    let sandbox = installed_by(&releases()[0], false);
    let (path, config_home) = (Manifest::path(&sandbox.home), sandbox.root.join("unmounted/.config"));
    let mut manifest = read(&path);
    manifest["config_home"] = json!(config_home);
    manifest["connections"][0]["folder"] = json!(config_home.join("claude"));
    sandbox.write(path, manifest.to_string());
    assert_holds(&json!(Manifest::read(&sandbox.home)), &manifest);
}

#[test]
fn an_earlier_releases_extension_is_replaced_and_removed_also_after_home_has_moved() {
    const EARLIER: &str = "// Added by Dotbar. `status uninstall` removes it.\nconst asItWasThen = true;\n";
    for (agent, folder, subfolder) in [
        ("pi", ".pi/agent", "extensions"),
        ("omp", ".omp/agent", "extensions"),
        ("opencode", ".config/opencode", "plugins"),
    ] {
        for (former, upgrades) in [("home", true), ("former", true), ("former", false)] {
            let sandbox = Sandbox::default();
            let (former, file) = (sandbox.root.join(former), format!("{folder}/{subfolder}/dotbar-{agent}.js"));
            let connections = json!([{"agent": agent, "folder": former.join(folder), "since_ms": 1, "release": null}]);
            let manifest = json!({"state_home": former.join(".local/state"), "connections": connections});
            let entry = json!({"agent": agent, "written": dotbar_engine::text::hash(EARLIER.bytes())});
            sandbox.write(Manifest::path(&sandbox.home), manifest.to_string());
            let ledger = json!({former.join(&file).to_str().unwrap(): entry});
            sandbox.write(format!("{DATA}/changes.json"), ledger.to_string());
            let extension = sandbox.write(&file, EARLIER);
            assert!(Manifest::read(&sandbox.home).connected_ms(agent, &sandbox.home.join(folder)).is_some());
            if upgrades {
                sandbox.status(&["install", agent, "--yes"]).ok();
                let text = sandbox.read(&file);
                assert!(text.contains("\nfunction send(") && !text.contains("send.js"), "{text}");
            }
            sandbox.status(&["uninstall", "--yes"]).ok();
            assert!(!extension.exists(), "{agent}");
        }
    }
}

#[test]
fn the_parts_that_the_first_release_left_out_stay_out() {
    let sandbox = installed_by(&releases()[0], false);
    sandbox.status(&["install", "--yes", "--no-skill", "--no-permission"]).ok();
    // That release had this ledger for these choices, and no word of them in its manifest.
    let first = fs::read_to_string(releases()[0].join("install/install.json")).unwrap();
    sandbox.write(Manifest::path(&sandbox.home), first.replace(ROOT, sandbox.root.to_str().unwrap()));
    sandbox.status(&["install", "--yes"]).ok();
    assert!(!sandbox.read(".claude/settings.json").contains("permissions"));
    assert!(!sandbox.home.join(".claude/skills").exists() && !sandbox.home.join(".codex/skills").exists());
}

#[test]
fn each_snapshot_opens_the_same_desk() {
    for release in releases() {
        let mut sandbox = Sandbox::default();
        sandbox.variables.insert("TMUX_TMPDIR".to_owned(), sandbox.root.display().to_string());
        let file = fs::read_to_string(release.join("snapshot.json")).unwrap();
        let path = sandbox.write(write::SNAPSHOT, file.replace(ROOT, sandbox.root.to_str().unwrap()));
        write::shop(&sandbox);
        sandbox.program("claude", "echo \"$@\" > ~/started; exec sleep 600");
        let list = sandbox.status(&["snapshot", "list", "--json"]).json();
        assert_eq!(fields(&list[0], "problem windows tabs sessions"), "null|1|2|1");
        let pane = &read(path)[1]["panes"][0];
        assert_eq!(fields(&pane["dotbar"], "color label ticket"), "purple|approve the refund|SHOP-12");

        let tmux = sandbox.tmux();
        tmux.shell(&["new-window", "-t", "main:"]).status(&["snapshot", "restore", "desk", "--yes"]).ok();
        dotbar_rig::wait_eq(|| sandbox.read("started"), "--resume session-1\n");
        let panes = tmux.run(&["list-panes", "-a", "-F", "#{window_name} #{pane_at_top} #{b:pane_current_path}"]);
        assert!(panes.contains("checkout 1 shop\ncheckout 0 shop"), "{panes}");
    }
}
