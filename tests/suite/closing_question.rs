//! A finished turn that ends in a question. `extensions.rs` and `remote/shim.rs` have the messages that are shortened.

use dotbar_rig::Sandbox;
use dotbar_rig::events::{event, prompt, stop, timestamp};
use serde_json::json;

use crate::{copilot, fields};

const ANSWER: &str =
    "I fixed the rounding bug.\n\nOne test fails. **Shall I push with API_KEY=hunter2hunter2 now?**\n1. Yes\n2. Later";
const LINE: &str = "done|Asks: Shall I push with API_KEY=••• now?";

#[test]
fn it_is_the_line_whether_a_hook_or_a_file_has_the_message() {
    let sandbox = Sandbox::default();
    let [claude, codex, gemini, copilot] = ["claude", "codex", "gemini", "copilot"].map(|name| sandbox.agent(name));
    claude.1.hook(stop(ANSWER));
    gemini.1.hook(event("AfterAgent", json!({"prompt_response": ANSWER})));
    let rollout = sandbox.home.join("rollout.jsonl");
    codex.1.hook(event("UserPromptSubmit", json!({"prompt": "go", "transcript_path": rollout})));
    let end = json!({"type": "task_complete", "last_agent_message": ANSWER});
    sandbox.write(rollout, format!("{}\n", json!({"timestamp": timestamp(), "type": "event_msg", "payload": end})));
    copilot::begin(&sandbox, &copilot.1);
    copilot::finish(&sandbox, &copilot.1, ANSWER);
    for (tab, agent) in [&claude, &codex, &gemini, &copilot] {
        assert_eq!(fields(&agent.row(), "activity reason"), LINE, "{}", agent.name);
        assert!(!sandbox.record(&tab.tty).to_string().contains("hunter2"));
    }
}

#[test]
fn it_comes_before_an_older_finish_in_the_list_and_the_queue() {
    let sandbox = Sandbox::default();
    let [(_older_tab, older), (_asking_tab, asking)] = ["claude", "claude"].map(|name| sandbox.agent(name));
    let next = || sandbox.status(&["next", "--dry-run", "--json"]).json()["tty"].take();
    older.hook(stop("Built."));
    asking.hook(stop(ANSWER));
    assert_eq!(next(), asking.tty);
    let list = sandbox.status(&["scan"]).ok();
    assert!(list.find("Asks: ").unwrap() < list.find("Built.").unwrap(), "{list}");
    asking.hook(prompt("yes"));
    asking.hook(stop("Pushed."));
    assert_eq!(next(), older.tty);
}
