//! A launch gets exactly its settings, or does not start.

use super::*;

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
        // Codex refuses the flag a second time, and beside a server.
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
        // In these ours wins, or is the same.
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
