//! A launch gets exactly its settings, or does not start.

use super::*;

const AGENT_VIEW: &str = "CLAUDE_CODE_DISABLE_AGENT_VIEW";
const PROXIES: &str = "network.proxies = [{name = 'plain', url = 'http://127.0.0.1:1'}, \
    {name = 'listed', url = 'http://127.0.0.1:2', no_proxy = 'only.test'}]\n";

#[test]
fn codex_keeps_away_from_the_shared_daemon_when_it_has_settings_of_its_own() {
    let sandbox = Sandbox::default();
    for (settings, flags, ending) in [
        ("flags = '-m big'", &[][..], "codex -m big"),
        ("prefix = 'nice'", &[], "nice codex --no-daemon"),
        ("environment = ['A=b']", &[], "-- codex --no-daemon"),
        ("proxy = 'plain'", &[], "-- codex --no-daemon"),
        ("", &["--proxy", "direct"], "-- codex --no-daemon"),
        ("prefix = 'nice', flags = '--no-daemon'", &[], "nice codex --no-daemon"),
        ("prefix = 'nice', flags = '--remote unix://'", &[], "nice codex --remote unix://"),
    ] {
        sandbox.configure(&format!("{PROXIES}agents.codex = {{{settings}}}"));
        let line = printed(&sandbox, &[&["new", "codex"], flags].concat());
        assert!(line.ends_with(ending), "{settings}: {line}");
    }
}

#[test]
fn claude_cannot_move_to_the_shared_daemon_when_it_has_settings_of_its_own() {
    let sandbox = Sandbox::default();
    sandbox.program("claude", r#"echo "${CLAUDE_CODE_DISABLE_AGENT_VIEW-unset}""#);
    for (settings, value) in [
        ("flags = '--model big'", "unset"),
        ("prefix = 'nice'", "1"),
        ("proxy = 'plain'", "1"),
        ("environment = ['A=b']", "1"),
        ("environment = ['CLAUDE_CODE_DISABLE_AGENT_VIEW=0']", "0"),
    ] {
        sandbox.configure(&format!("{PROXIES}agents.claude = {{{settings}}}"));
        assert_eq!(sandbox.status(&["new", "claude", "--here"]).ok().trim(), value, "{settings}");
    }
}

#[test]
fn loopback_and_the_users_own_exceptions_go_past_a_proxy_that_lists_none() {
    let sandbox = Sandbox::default();
    sandbox.program("pi", r#"[ "$NO_PROXY" = "$no_proxy" ] && echo "$NO_PROXY""#);
    sandbox.configure(PROXIES);
    let exceptions = |proxy, upper, lower| {
        let launch = Job::status(&["new", "pi", "--here", "--proxy", proxy]);
        sandbox.run(launch.with("NO_PROXY", upper).with("no_proxy", lower)).ok()
    };
    assert_eq!(exceptions("plain", "", ""), "localhost,127.0.0.1,::1\n");
    assert_eq!(exceptions("plain", "a.test, localhost", "b.test"), "a.test,localhost,b.test,127.0.0.1,::1\n");
    assert_eq!(exceptions("plain", "*", ""), "localhost,127.0.0.1,::1\n");
    assert_eq!(exceptions("listed", "a.test", ""), "only.test\n");
    sandbox.configure(&format!("{PROXIES}agents.pi.environment = ['NO_PROXY=c.test']"));
    assert_eq!(exceptions("plain", "a.test", ""), "c.test,localhost,127.0.0.1,::1\n");

    let paste = Job::shell(&format!("{} && pi", sandbox.status(&["net", "export", "plain"]).ok().trim()));
    let pasted = sandbox.run(paste.with("NO_PROXY", "a.test").with("no_proxy", "a.test")).ok();
    assert_eq!(pasted, "a.test,localhost,127.0.0.1,::1\n");
}

#[test]
fn a_launch_that_the_agents_own_files_would_undo_is_refused() {
    let other = "http://me:hunter2@127.0.0.1:3";
    let env = |name: &str, value: &str| json!({"env": {name: value}}).to_string();
    for (agent, file, text, proxy, lost) in [
        ("claude", ".claude/settings.json", env("https_proxy", other), "plain", "https_proxy"),
        ("claude", ".claude/settings.json", env("HTTP_PROXY", other), "direct", "HTTP_PROXY"),
        ("claude", ".claude/settings.json", env("KEY", "hunter2"), "plain", "KEY"),
        ("codex", ".codex/.env", format!("HTTPS_PROXY={other}"), "plain", "HTTPS_PROXY"),
        ("codex", ".codex/.env", "HTTPS_PROXY=\nhttps_proxy=".to_owned(), "plain", "HTTPS_PROXY"),
        ("pi", ".pi/agent/settings.json", json!({"httpProxy": other}).to_string(), "direct", "HTTPS_PROXY"),
        ("claude", ".claude/settings.json", env("NO_PROXY", "*"), "plain", "NO_PROXY"),
        ("claude", ".claude/settings.json", env("NO_PROXY", "corp.example"), "plain", "NO_PROXY"),
        ("claude", ".claude/settings.json", env("no_proxy", "only.test,.anthropic.com"), "listed", "no_proxy"),
        ("claude", ".claude/settings.json", env("NO_PROXY", "*"), "best", "NO_PROXY"),
        ("claude", ".claude/settings.json", env(AGENT_VIEW, "0"), "direct", AGENT_VIEW),
        // In these ours wins, or is the same.
        ("claude", ".claude/settings.json", env("NO_PROXY", "corp.example, only.test"), "listed", ""),
        ("claude", ".claude/settings.json", env("NO_PROXY", "*"), "direct", ""),
        ("claude", ".claude/settings.json", env(AGENT_VIEW, "true"), "direct", ""),
        ("claude", ".claude/settings.json", env("HTTPS_PROXY", other), "plain", ""),
        ("claude", ".claude/settings.json", env("KEY", "ours"), "direct", ""),
        ("codex", ".codex/.env", "HTTPS_PROXY=http://127.0.0.1:1/".to_owned(), "plain", ""),
        ("gemini", ".gemini/.env", format!("HTTPS_PROXY={other}\nKEY=theirs"), "plain", ""),
    ] {
        let sandbox = Sandbox::default();
        sandbox.program(agent, "echo started");
        sandbox.configure(&format!("{PROXIES}agents.{agent}.environment = ['KEY=ours']"));
        sandbox.write(file, &text);
        let outcome = sandbox.status(&["new", agent, "--here", "--proxy", proxy]);
        assert_eq!(outcome.stdout, if lost.is_empty() { "started\n" } else { "" }, "{text}: {outcome:?}");
        assert!(!outcome.stderr.contains("hunter2"));
        if !lost.is_empty() {
            outcome.refused(&format!("would take {lost} from ~/{file}"));
        }
    }
}

#[test]
fn a_proxy_in_the_environment_does_not_lose_to_its_other_spelling() {
    let sandbox = Sandbox::default().with(&[("https_proxy", "http://127.0.0.1:3")]);
    sandbox.program("claude", r#"echo "${https_proxy:-$HTTPS_PROXY}""#);
    sandbox.configure("agents.claude.environment = ['HTTPS_PROXY=http://127.0.0.1:1']");
    assert_eq!(sandbox.status(&["new", "claude", "--here"]).ok(), "http://127.0.0.1:1\n");
    sandbox.write(".claude/settings.json", json!({"env": {"https_proxy": "http://127.0.0.1:3"}}).to_string());
    sandbox.status(&["new", "claude", "--here"]).refused("would take https_proxy from ~/.claude/settings.json");
}

#[test]
fn a_path_in_the_environment_needs_only_the_agent() {
    let sandbox = Sandbox::default();
    sandbox.program("claude", "echo started");
    sandbox.write("only/.keep", "");
    std::os::unix::fs::symlink(sandbox.root.join("bin/claude"), sandbox.home.join("only/claude")).unwrap();
    sandbox.configure("agents.claude.environment = ['PATH=~/only']");
    assert_eq!(sandbox.status(&["new", "claude", "--here"]).ok(), "started\n");
}
