//! The route of each running agent. The orders of variables and files are those that the real agents showed.

use dotbar_rig::StandIn;
use dotbar_rig::events::prompt;

use super::*;

const HOME_PROXY: &str = "http://me:hunter2@127.0.0.1:3128/";
const OTHER: &str = "socks5h://me:hunter2@127.0.0.1:1080";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::default();
    configure(&sandbox, NO_APIS, &proxy("home", HOME_PROXY));
    sandbox
}

fn route(sandbox: &Sandbox, tty: &str) -> String {
    let found = net(sandbox);
    assert!(!found.to_string().contains("hunter2"));
    let row = found["agents"].as_array().unwrap().iter().find(|row| row["tty"] == tty).unwrap();
    row["proxy"].as_str().unwrap().to_owned()
}

fn start(sandbox: &Sandbox, parent: &StandIn, command: &str, variables: &[(&str, &str)]) -> StandIn {
    let job = Job::new(&command.split(' ').collect::<Vec<_>>());
    parent.start(sandbox, variables.iter().fold(job, |job, (name, value)| job.with(name, value)))
}

#[test]
fn each_agent_goes_by_its_own_order_of_variables() {
    let sandbox = sandbox();
    let both = [("HTTPS_PROXY", HOME_PROXY), ("https_proxy", OTHER)];
    for (command, variables, shown) in [
        ("claude", &[("HTTP_PROXY", HOME_PROXY)][..], "home"),
        ("claude", &both, "127.0.0.1:1080"),
        ("claude", &[("HTTPS_PROXY", "")], "direct"),
        ("claude", &[both[0], ("NO_PROXY", "localhost, corp.test")], "home"),
        ("claude", &[both[0], ("NO_PROXY", "localhost, .anthropic.com")], "unknown"),
        ("claude", &[both[0], ("no_proxy", "*")], "unknown"),
        ("codex", &both, "home"),
        ("codex", &[("HTTP_PROXY", HOME_PROXY)], "direct"),
        ("codex --remote unix://", &[], "unknown"),
        ("gemini", &[("http_proxy", HOME_PROXY), ("ALL_PROXY", OTHER)], "home"),
        ("pi", &[("ALL_PROXY", HOME_PROXY)], "direct"),
        ("opencode", &[("HTTP_PROXY", OTHER), ("all_proxy", HOME_PROXY)], "home"),
        ("opencode attach", &[], "unknown"),
        ("omp", &[("PI_PROXY", HOME_PROXY), both[1]], "home"),
        ("omp", &[("PI_PROXY_ANTHROPIC", HOME_PROXY)], "unknown"),
        ("copilot", &both, "127.0.0.1:1080"),
        ("dotbar wrap -- sleep", &[], "unknown"),
    ] {
        let tab = sandbox.tab();
        let _agent = start(&sandbox, &tab.shell, command, variables);
        assert_eq!(route(&sandbox, &tab.tty), shown, "{command} {variables:?}");
        assert!(!sandbox.status(&["net"]).ok().contains("hunter2"));
    }
}

#[test]
fn a_proxy_in_an_agents_own_files_is_found() {
    let (env, line) = (json!({"env": {"HTTPS_PROXY": HOME_PROXY}}).to_string(), format!("HTTPS_PROXY='{HOME_PROXY}'"));
    let (inherited, given) = ([("HTTPS_PROXY", OTHER)], format!("claude --settings {env}"));
    for (command, variables, file, text, shown) in [
        ("claude", &inherited[..], ".claude/settings.json", &*env, "home"),
        ("claude", &[], ".claude.json", &env, "home"),
        ("claude", &[], "../demo-project/.claude/settings.local.json", &env, "home"),
        ("claude --setting-sources=project", &[], ".claude/settings.json", &env, "direct"),
        (&given, &[], ".claude/settings.json", r#"{"env": {"HTTPS_PROXY": "old:1"}}"#, "home"),
        ("claude", &[], ".claude/settings.json", &env[1..], "unknown"),
        ("codex", &inherited, ".codex/.env", &line, "home"),
        ("codex", &[], ".codex/.env", "HTTPS_PROXY=$OURS", "unknown"),
        ("pi", &[], ".pi/agent/settings.json", &json!({"httpProxy": HOME_PROXY}).to_string(), "home"),
        ("omp", &[], ".omp/.env", &format!("NAME=two words\n{line}"), "home"),
        ("copilot", &[], ".copilot/settings.json", &json!({"proxyUrl": HOME_PROXY}).to_string(), "home"),
        ("gemini", &inherited, ".gemini/.env", &line, "127.0.0.1:1080"),
    ] {
        let sandbox = sandbox();
        sandbox.write(file, text);
        let tab = sandbox.tab();
        let _agent = start(&sandbox, &tab.shell, command, variables);
        assert_eq!(route(&sandbox, &tab.tty), shown, "{command} {file} {text}");
    }
}

#[test]
fn a_file_that_the_agent_may_not_have_read_gives_no_route() {
    let sandbox = sandbox();
    let file = sandbox.write("../.env", format!("HTTPS_PROXY={HOME_PROXY}"));
    let (tab, gemini) = sandbox.agent("gemini");
    assert_eq!(route(&sandbox, &tab.tty), "unknown");
    gemini.hook(dotbar_rig::events::start());
    assert_eq!(route(&sandbox, &tab.tty), "home");
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(60);
    std::fs::File::open(file).unwrap().set_modified(later).unwrap();
    assert_eq!(route(&sandbox, &tab.tty), "unknown");
}

#[test]
fn a_session_in_a_daemon_has_the_daemons_route() {
    let sandbox = sandbox();
    let (first, second, apart) = (sandbox.tab(), sandbox.tab(), sandbox.tab());
    let starter = start(&sandbox, &first.shell, "codex", &[]);
    let daemon = start(&sandbox, &starter, "codex app-server", &[]);
    let _client = start(&sandbox, &second.shell, "codex resume 4f1c", &[("HTTPS_PROXY", HOME_PROXY)]);
    let _own = start(&sandbox, &apart.shell, "codex --no-daemon", &[("HTTPS_PROXY", HOME_PROXY)]);
    let routes = || [&first, &second, &apart].map(|tab| route(&sandbox, &tab.tty));
    assert_eq!(routes(), ["direct", "unknown", "home"]);

    let mut asked = prompt("go");
    asked["session_id"] = json!("4f1c");
    daemon.hook(asked);
    assert_eq!(routes(), ["direct", "direct", "home"]);
}
