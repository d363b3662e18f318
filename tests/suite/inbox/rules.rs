//! The rules that hold for every agent. The page's own part of them is in the desktop tests.

use dotbar_rig::{Job, Sandbox, Started, wait_eq, wait_until};
use serde_json::json;

use super::played::Played;
use super::{supervise, with_answers};

const ANSWERED: [&str; 3] = ["claude", "codex", "opencode"];
const REPLIED_TO: [&str; 5] = ["claude", "codex", "opencode", "pi", "omp"];

/// Whatever the test does, no key may reach the agent's terminal.
fn for_each(names: &[&'static str], test: impl Fn(&Sandbox, &Played, &mut Option<Started>)) {
    for name in names {
        println!("with {name}");
        let (sandbox, watch) = with_answers(&[name]);
        let agent = Played::start(&sandbox, name);
        sandbox.wait_for_replies(&agent.tab.tty);
        test(&sandbox, &agent, &mut Some(watch));
        assert_eq!(agent.tab.unread_input(), 0, "{name} was typed to");
    }
}

#[test]
fn each_answer_arrives_once_and_allows_nothing_further() {
    for_each(&ANSWERED, |sandbox, agent, _| {
        let settings = || sandbox.files().into_iter().filter(|(path, _)| !path.contains("state")).collect::<Vec<_>>();
        let before = settings();
        for how in [&["allow"][..], &["deny", "--message", "-Not \"there\".\nÉlsewhere."], &["deny"]] {
            let request = agent.ask("make deploy");
            assert_eq!((&request["answerable"], &request["text"]), (&json!(true), &json!("make deploy")));
            agent.answer(&request, how).ok();
            assert_eq!(agent.card()["requests"], json!([]));
            agent.answer(&request, &["allow"]).refused("settled or has changed");
        }
        assert_eq!(agent.verdicts(), ["allow", "deny: -Not \"there\".\nÉlsewhere.", "deny"]);
        assert!(settings() == before, "an answer changed a file");
    });
}

#[test]
fn the_tab_can_answer_first_and_the_late_answer_misses_the_same_request_asked_again() {
    for_each(&ANSWERED, |_, agent, _| {
        let first = agent.ask("make deploy");
        agent.settle_in_tab();
        wait_until("nothing to wait", || !agent.is_held());
        let second = agent.ask("make deploy");
        agent.answer(&first, &["allow"]).refused("settled or has changed");
        assert_eq!(agent.verdicts(), ["tab", "open"]);
        agent.answer(&second, &["allow"]).ok();
    });
}

#[test]
fn an_id_means_nothing_in_another_session() {
    let (sandbox, _watch) = with_answers(&["claude", "opencode"]);
    let agents = ["claude", "claude", "opencode", "opencode"].map(|name| Played::start(&sandbox, name));
    let requests = agents.each_ref().map(|agent| agent.ask("make deploy"));
    for (agent, request) in agents.iter().zip(requests.iter().cycle().skip(1)) {
        agent.answer(request, &["allow"]).refused("settled or has changed");
        assert_eq!(agent.verdicts(), ["open"]);
    }
}

#[test]
fn nothing_waits_for_a_subagent_whose_dialog_that_would_hide_or_strand() {
    for_each(&["claude", "codex"], |sandbox, agent, _| {
        agent.call(json!(["ask", "make deploy", "child"]));
        let request = sandbox.request(&agent.tab.tty, "make deploy");
        assert_eq!(request["heading"], "A subagent wants to run a command");
        wait_until("nothing to wait", || !agent.is_held());
        agent.answer(&request, &["allow"]).refused("subagent");
        assert_eq!(agent.verdicts(), ["open"]);
    });
}

#[test]
fn a_snooze_or_the_supervisors_death_decides_nothing_and_leaves_nothing_waiting() {
    for_each(&ANSWERED, |sandbox, agent, watch| {
        let request = agent.ask("make deploy");
        sandbox.status(&["snooze", &agent.tab.tty, "15m"]).ok();
        drop(watch.take());
        wait_until("nothing to wait", || !agent.is_held());
        agent.answer(&request, &["allow"]).refused("neither is running");
        agent.reply("Hello.").refused("neither is running");

        agent.call(json!(["ask", "make other"]));
        assert_eq!(sandbox.request(&agent.tab.tty, "make other")["answerable"], false);
        wait_until("nothing to wait", || !agent.is_held());
        // What was refused is not tried again by the next supervisor.
        let _watch = supervise(sandbox);
        agent.card();
        assert_eq!((agent.verdicts(), agent.prompts()), (vec!["open".to_owned(); 2], vec!["go".to_owned()]));
    });
}

#[test]
fn a_request_is_shown_whole_and_unmasked_but_never_stored_or_else_cannot_be_allowed() {
    for_each(&ANSWERED, |sandbox, agent, _| {
        let ending = format!("ghp_{} its-end", "Ab3dE6".repeat(6));
        let request = agent.ask(&format!("make {}\u{202e}\n{ending}", "word ".repeat(5000)));
        assert_eq!(request["text"], format!("make {}‹U+202E›\n{ending}", "word ".repeat(5000)));
        agent.answer(&request, &["deny", "--message", "private words"]).ok();
        let explained = sandbox.status(&["explain", &agent.tab.tty]).ok();
        assert!(explained.contains("you denied a request"), "{explained}");
        for text in sandbox.files().values().map(|bytes| String::from_utf8_lossy(bytes)).chain([explained.into()]) {
            assert!(!text.contains("its-end") && !text.contains("private words"), "{text}");
        }

        let huge = agent.ask(&format!("huge {}", "x".repeat(1 << 20))[..]);
        agent.answer(&huge, &["allow"]).refused("its tab");
        wait_until("nothing to wait", || !agent.is_held());
        assert_eq!(agent.verdicts()[1], "open");
    });
}

#[test]
fn an_agent_may_not_answer_reply_or_read_a_request() {
    for_each(&REPLIED_TO, |sandbox, agent, _| {
        let (tty, (_tab, other)) = (agent.tab.tty.as_str(), sandbox.agent("gemini"));
        other.status(&["reply", tty, "Hello."]).refused("An agent may not");
        let request = agent.ask("make its-secret");
        let deeper = Job::shell(&format!("sh -c 'status answer {tty} {} allow'; exit", request["id"]));
        other.run(deeper).refused("An agent may not");
        let seen = other.status(&["show", tty, "--json"]).json();
        assert!(seen["requests"].as_array().unwrap().len() == 1 && !seen.to_string().contains("its-secret"), "{seen}");
        assert_eq!((agent.verdicts(), agent.prompts()), (vec!["open".to_owned()], vec!["go".to_owned()]));
        for (path, text) in sandbox.files().iter().filter(|(path, _)| !path.ends_with("/status")) {
            let text = String::from_utf8_lossy(text);
            assert!(!text.contains("status answer") && !text.contains("status reply"), "{path} names the verbs");
        }
    });
}

#[cfg(target_os = "linux")]
#[test]
#[cfg_attr(feature = "without-namespaces", ignore = "this machine gives no namespaces")]
fn a_caller_in_another_pid_namespace_may_not_either() {
    use dotbar_engine::process::{Kernel, Table};
    for_each(&["claude"], |sandbox, agent, _| {
        let request = agent.ask("make deploy");
        // `status` would not find the tab from there, so the call is made as it would make it.
        let owner = Kernel.process(agent.pid).unwrap().id;
        let call = json!({"answer": {"owner": owner, "id": request["id"], "answer": {"allow": {"mode": null}}}});
        let socket = sandbox.state().join("inbox/socket/inbox.sock");
        let line = format!("nc -U {}", socket.display());
        let outcome = |line: &str| sandbox.run(Job::shell(line).stdin(format!("{call}\n"))).json();
        let refused = outcome(&format!("unshare -Upf --map-current-user {line}"));
        assert!(refused["Err"].as_str().unwrap().starts_with("A sandbox or a container"));
        assert_eq!(agent.verdicts(), ["open"]);
        assert_eq!(outcome(&line), json!({"Ok": null}));
    });
}

#[test]
fn a_reply_never_answers_and_follows_the_turn() {
    for_each(&REPLIED_TO, |_, agent, _| {
        agent.ask("make deploy");
        agent.reply("1").refused("A request is open");
        agent.settle_in_tab();
        agent.reply(" \n").refused("empty");

        agent.reply("Then \"push\".\nÉnd").ok();
        assert_eq!(agent.prompts(), ["go"]);
        agent.call(json!(["finish"]));
        wait_eq(|| agent.prompts(), ["go", "Then \"push\".\nÉnd"]);
        agent.finish();
        agent.reply("-Thanks.").ok();
        assert_eq!(agent.prompts()[2..], ["-Thanks."]);
        assert_eq!(agent.verdicts(), ["tab"]);
    });
}

#[test]
fn a_reply_does_not_reach_a_conversation_that_took_the_tab_unannounced() {
    for_each(&["claude", "pi", "omp"], |_, agent, _| {
        agent.finish();
        agent.call(json!(["leaveUntold"]));
        agent.reply("Hello.").refused("the tab");
        assert_eq!(agent.prompts(), ["go"]);
    });
}

#[test]
fn nothing_outlives_an_agent_that_is_killed_at_a_dialog() {
    for_each(&REPLIED_TO, |_, agent, _| {
        let request = agent.ask("make deploy");
        assert_eq!(agent.count("status listen"), usize::from(agent.name != "codex"));
        agent.kill();
        wait_until("all of ours to end", || !agent.is_held() && agent.count("status listen") == 0);
        agent.answer(&request, &["allow"]).refused(&agent.tab.tty);
    });
}

#[test]
fn with_answers_off_all_can_be_read_and_nothing_waits_or_listens() {
    for name in REPLIED_TO {
        let sandbox = Sandbox::default();
        sandbox.status(&["install", name, "--yes"]).ok();
        let _watch = supervise(&sandbox);
        let agent = Played::start(&sandbox, name);
        agent.reply("Hello.").refused("Answers are off");
        let request = agent.ask("make deploy");
        assert_eq!(request["text"], "make deploy", "{name}");
        agent.answer(&request, &["allow"]).refused("Answers are off");
        assert!(!agent.is_held() && agent.count("status listen") == 0, "{name}");
    }
}

#[test]
fn turning_answers_off_holds_at_once_for_sessions_that_run() {
    for_each(&ANSWERED, |sandbox, agent, _| {
        let request = agent.ask("make deploy");
        sandbox.status(&["install", agent.name, "--yes", "--no-answers"]).ok();
        agent.answer(&request, &["allow"]).refused("Answers are off");
        assert_eq!(agent.verdicts(), ["open"]);
    });
}
