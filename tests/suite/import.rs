//! `status config import agentbelt`.

use std::os::unix::fs::PermissionsExt;

use dotbar_rig::{Job, Sandbox};
use serde_json::json;

const IMPORT: [&str; 3] = ["config", "import", "agentbelt"];
const OURS: &str = ".config/dotbar/config.toml";

#[test]
fn settings_come_over_once_and_what_is_left_out_is_said() {
    let sandbox = Sandbox::default();
    let theirs = json!({
        "port": 47811, "open_in": "window", "autosave": false,
        "agents": {
            "claude": {"prefix": "HTTPS_PROXY='http://me:hunter2$@host:1' nice", "flags": "--model 'big one'", "skip_permissions": true},
            "codex": {"prefix": "A=b", "proxy": "vps"},
            "pi": {"prefix": "KEY=$(cat key)", "flags": ""},
        },
        "proxies": [{"name": "vps", "url": "socks5h://me:hunter2@h:1080/", "no_proxy": "localhost"}, {"name": "odd", "url": "ftp://me:hunter2@h"}],
        "servers": [{"host": "box", "port": "2222", "banner": false}],
        "keenetic": {"host": "10.0.0.1", "login": "root", "password": "hunter2"},
        "repo_checks": [{"name": "Up", "file": "compose.yml", "cmd": "docker compose ps --format '{{.Name}} x'", "timeout": 5}],
    });
    let text = format!("\u{feff}{theirs:#}\n").replace('\n', "\r\n");
    sandbox.write(".config/agentbelt/config.json", &text);
    sandbox.configure("# mine\n[launch]\nopen_in = 'tab'\n");
    let before = sandbox.files();
    assert!(sandbox.status(&[&IMPORT[..], &["--dry-run"]].concat()).ok().contains("proxies vps"));
    assert_eq!(sandbox.files(), before);

    let said = sandbox.status(&IMPORT).ok();
    let left_out: Vec<_> =
        said.split("Left out:\n").nth(1).unwrap().lines().map(|line| line.trim().split(':').next().unwrap()).collect();
    assert_eq!(left_out, ["agents.codex.prefix", "agents.pi.prefix", "open_in", "port", "proxies odd"]);
    let config = sandbox.status(&["config", "--json"]).json();
    assert!(!format!("{said}{config}").contains("hunter2"));
    assert_eq!(config["mistakes"], json!([]));
    for (pointer, value) in [
        (
            "/agents/claude",
            json!({"prefix": ["nice"], "flags": ["--model", "big one"], "environment": ["HTTPS_PROXY=•••"], "proxy": "", "skip_permissions": true}),
        ),
        ("/agents/codex/proxy", json!("vps")),
        ("/network/proxies", json!([{"name": "vps", "url": "socks5h://me:•••@h:1080", "no_proxy": "localhost"}])),
        ("/network/servers", json!([{"name": "", "host": "box", "port": 2222, "banner": false}])),
        ("/network/router", json!({"host": "10.0.0.1", "login": "root", "password": "•••"})),
        ("/repo_checks/0/command", json!(["docker", "compose", "ps", "--format", "{{.Name}} x"])),
        ("/launch/open_in", json!("tab")),
        ("/snapshots/autosave", json!(false)),
    ] {
        assert_eq!(config["settings"].pointer(pointer), Some(&value), "{pointer}");
    }
    let ours = sandbox.read(OURS);
    assert!(ours.starts_with("# mine\n") && ours.contains("HTTPS_PROXY=http://me:hunter2$@host:1"), "{ours}");
    assert_eq!(sandbox.home.join(OURS).metadata().unwrap().permissions().mode() & 0o777, 0o600);

    assert!(sandbox.status(&IMPORT).ok().starts_with("Nothing new"));
    assert_eq!((sandbox.read(OURS), sandbox.read(".config/agentbelt/config.json")), (ours, text));
}

#[test]
fn shell_text_comes_over_only_where_it_means_the_same_without_a_shell() {
    let import = |key: &str, text: &str| {
        let sandbox = Sandbox::default();
        sandbox.write(".config/agentbelt/config.json", json!({"agents": {"pi": {key: text}}}).to_string());
        let said = sandbox.status(&IMPORT).ok();
        (said, sandbox.read(OURS).replace(sandbox.home.to_str().unwrap(), "HOME"))
    };
    for (key, text, wanted) in [
        ("prefix", "export A=1; export B='x;$' && nice", "environment = [\"A=1\", \"B=x;$\"]\nprefix = [\"nice\"]\n"),
        ("prefix", "A=1;B=~/work;", "environment = [\"A=1\", \"B=HOME/work\"]\n"),
        ("flags", r#"--say "a|b \$5""#, "flags = [\"--say\", \"a|b $5\"]\n"),
    ] {
        assert_eq!(import(key, text).1, format!("[agents.pi]\n{wanted}"));
    }
    for (key, text) in [
        ("prefix", "source ~/env.sh;"),
        ("prefix", "A=1; cd work&&"),
        ("flags", "--quiet 2>/dev/null"),
        ("flags", "--quiet; clear"),
        ("flags", r#"--say "it's" $HOME"#),
    ] {
        let (said, ours) = import(key, text);
        assert!(said.contains(&format!("\n  agents.pi.{key}: it needs a shell")) && ours.is_empty(), "{text}: {said}");
    }
    assert!(import("flags", "--token=hunter2").0.contains("\n  agents.pi.flags: this holds a secret"));
}

#[test]
fn a_missing_or_broken_file_is_named_and_changes_nothing() {
    let sandbox = Sandbox::default();
    sandbox.status(&IMPORT).refused(".config/agentbelt/config.json");
    let path = sandbox.write("belt/config.json", "{\n\"proxies\": [oops");
    sandbox.run(Job::status(&IMPORT).with("AGENTBELT_HOME", path.parent().unwrap().display())).refused("line 2");
    assert_eq!(sandbox.read(OURS), "");
}
