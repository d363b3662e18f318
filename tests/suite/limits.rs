//! Input at and past each limit, under a cap on memory and CPU time that cost in step with the input stays far below.

use std::fs::File;
use std::path::Path;

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox};
use serde_json::json;

use crate::{fields, iterm};

const CONFIG: &str = ".config/dotbar/config.toml";
const SETTINGS: &str = ".claude/settings.json";
const TRANSCRIPT: &str = ".claude/projects/p/long.jsonl";
const MIB: u64 = 1 << 20;

/// macOS takes no cap on memory. Threads would each reserve an arena of 64 MiB, which counts against it.
fn capped(line: &str) -> Job {
    let memory = if cfg!(target_os = "linux") { "ulimit -v 524288;" } else { "" };
    Job::shell(&format!("set -e; ulimit -c 0; ulimit -t 20; {memory} exec status {line}")).with("MALLOC_ARENA_MAX", 1)
}

/// Fills the file with zeros, which take no room on the disk.
fn grow(path: &Path, size: u64) {
    File::options().write(true).open(path).unwrap().set_len(size).unwrap();
}

fn many(count: usize, each: impl Fn(usize) -> String) -> String {
    (0..count).map(each).collect()
}

#[test]
fn a_label_or_a_file_past_its_limit_is_refused_unread() {
    let sandbox = iterm();
    let (_tab, agent) = sandbox.agent("claude");
    agent.run(capped(&format!("set purple {}", "x".repeat(100_000)))).refused("512");
    for (path, limit, command) in [
        (SETTINGS, 16, "install claude --yes"),
        (".codex/config.toml", 16, "install codex --yes"),
        (".config/itermsnap/snaps/big.json", 2, "snapshot restore big --yes"),
        (".config/agentbelt/config.json", 1, "config import agentbelt"),
        (CONFIG, 1, "config check"),
    ] {
        let path = sandbox.write(path, "");
        for size in [limit * MIB + 1, 4096 * MIB] {
            grow(&path, size);
            sandbox.run(capped(command)).refused(&format!("limit of {limit} MiB"));
            assert_eq!(path.metadata().unwrap().len(), size);
        }
    }
}

#[test]
fn a_record_past_its_limit_is_invalid_and_the_next_declaration_replaces_it() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("claude");
    agent.status(&["set", "purple", "first"]).ok();
    let path = sandbox.record_path(&tab.tty);
    let record = sandbox.read(&path);
    for (size, source) in [(MIB, "canonical"), (MIB + 1, "invalid")] {
        sandbox.write(&path, record.clone() + &" ".repeat(size as usize - record.len()));
        assert_eq!(agent.run(capped("status")).json()["status_source"], source);
    }
    grow(&path, 4096 * MIB);
    agent.run(capped("set purple second")).ok();
    assert_eq!(fields(&agent.row(), "status_source color"), "canonical|purple");
}

#[test]
fn a_payload_of_any_shape_gives_its_event() {
    let objects = |size: u64| format!("[{}0]", r#"{"a":0},"#.repeat(size as usize / 8));
    for (field, logged) in [(objects(8 * MIB), ""), (objects(33 * MIB), "32 MiB"), ("[".repeat(1 << 20), "recursion")] {
        let sandbox = iterm();
        let (_tab, agent) = sandbox.agent("claude");
        sandbox.write("payload", format!(r#"{{"hook_event_name":"Stop","x":{field}}}"#));
        agent.run(capped("hook claude < ~/payload")).silent();
        let log = sandbox.read(sandbox.state().join("errors.log"));
        assert!(log.contains(logged) && log.is_empty() == logged.is_empty(), "{log}");
        assert_eq!(agent.row()["activity"], "done");
    }
}

#[test]
fn commands_full_of_status_calls_do_not_fill_the_record() {
    let sandbox = iterm();
    let (_tab, agent) = sandbox.agent("claude");
    for index in 0..12 {
        let command = format!("{}echo {index}", "status;".repeat(9000));
        agent.run(capped("hook claude").stdin(bash("PreToolUse", &command))).silent();
    }
    assert_eq!(sandbox.read(sandbox.state().join("errors.log")), "");
    assert_eq!(agent.row()["activity"], "working");
}

#[test]
fn a_transcript_is_read_past_a_line_larger_than_memory() {
    let sandbox = Sandbox::default();
    let user = json!({"type": "user", "cwd": "/p", "message": {"role": "user", "content": "hello"}});
    let call = |id| json!({"type": "tool_use", "id": format!("t{id}"), "name": "Bash", "input": {"command": "ls"}});
    let calls: Vec<_> = (0..60_000).map(call).collect();
    let answer = json!({"type": "assistant", "timestamp": timestamp(), "message": {"content": calls}});
    let path = sandbox.write(TRANSCRIPT, format!("{user}\n"));
    let file = File::options().write(true).open(path).unwrap();
    std::os::unix::fs::FileExt::write_all_at(&file, format!("\n{answer}\n").as_bytes(), 520 * MIB).unwrap();
    assert_eq!(sandbox.run(capped("sessions --json")).json()[0]["title"], "hello");
    assert_eq!(sandbox.run(capped("feed long --json -n 1")).json()[0]["id"], "t59999");
}

#[test]
fn a_config_of_any_shape_is_read_or_refused_within_the_limits() {
    let sandbox = Sandbox::default();
    let long = "a".repeat(400_000);
    let deep = format!("{}1{}", format!("{{{}a = ", "a.".repeat(75)).repeat(75), "}".repeat(75));
    let flags = |unit: &str| format!("agents.pi.flags = ['{}']", unit.repeat(2000));
    for (text, mistakes) in [
        (format!("[{long}]\n{}", many(5000, |n| format!("k{n} = 1\n"))), 1),
        (format!("{long} = [{}]", "{},".repeat(5000)), 1),
        (format!("a = {deep}"), 1),
        (format!("agents.pi.flags = [{deep}]"), 1),
        ("oops\n".repeat(20_000), 1),
        (many(18_000, |n| format!("[[network.proxies]]\nname = 'p{n}'\nurl = 'http://h:1'\n")), 0),
        (flags("mysql sshpass -p y "), 1),
        (flags("eyJ-AKIAABCDEFGHIJKLMNOP-"), 1),
    ] {
        sandbox.configure(&format!("bar.pulse = false\n{text}"));
        let config = sandbox.run(capped("config --json")).json();
        assert_eq!(config["mistakes"].as_array().unwrap().len(), mistakes, "{}", &text[..40]);
        assert_eq!(config["settings"]["bar"]["pulse"], mistakes > 0);
    }
}

#[test]
fn an_import_of_many_proxies_comes_over_unless_the_config_could_not_hold_it() {
    let sandbox = Sandbox::default();
    let import = |count| {
        let proxies: Vec<_> = (0..count).map(|n| json!({"name": format!("p{n}"), "url": "http://h:1"})).collect();
        sandbox.write(
            ".config/agentbelt/config.json",
            json!({"proxies": proxies, "servers": [{"host": "h", "port": 2222.0}]}).to_string(),
        );
        sandbox.run(capped("config import agentbelt"))
    };
    import(22_000).refused("would pass the limit of 1 MiB");
    assert_eq!(sandbox.read(CONFIG), "");
    import(5000).ok();
    assert_eq!(sandbox.read(CONFIG).matches("[[network.proxies]]").count(), 5000);
    assert!(sandbox.read(CONFIG).contains("port = 2222\n"));
}

#[test]
fn settings_of_any_shape_are_planned_or_refused() {
    let sandbox = Sandbox::default();
    let plan = |text: String| {
        sandbox.write(SETTINGS, text);
        sandbox.run(capped("install claude --dry-run"))
    };
    assert!(
        plan(format!("{{\n\"a\": 1{}\n{}}}", " ".repeat(30_000), "//\n".repeat(10_000))).ok().contains("hook claude")
    );
    plan(format!(r#"{{"a": {}"#, "[".repeat(1 << 20))).refused("nesting depth");
    let ours =
        json!({"hooks": [{"command": dotbar_engine::agents::wiring::hook_command(dotbar_engine::agents::ALL[1])}]});
    plan(json!({"hooks": {"Stop": vec![ours; 5000]}}).to_string()).refused("limit of 100");
}
