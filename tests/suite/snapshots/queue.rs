//! A restore brings back what the user had yet to deal with, and nothing that they were done with.

use super::autosave::{ids, offer};
use super::*;

fn tell(agent: &StandIn, word: &str, mut payload: Value) {
    payload["session_id"] = json!(format!("id-{word}"));
    agent.hook(payload);
}

#[test]
fn what_waited_was_unread_or_was_cut_off_is_queued_again_under_its_name() {
    let sandbox = sandbox();
    let tmux = sandbox.tmux();
    let words = ["asks", "unread", "works", "seen", "parked", "unticked"];
    let sessions = words.map(|word| session(&sandbox, &tmux, &["new-window", "-t", "main:"], "claude", word));
    let states = [permission("make"), stop("It works."), prompt("go"), stop("Old news."), question("Which?"), stop("")];
    for ((word, (agent, _)), state) in words.iter().zip(&sessions).zip(states) {
        tell(agent, word, state);
        sandbox.status(&["rename", &agent.tty, &format!("The one that {word}")]).ok();
    }
    sandbox.status(&["unread", &sessions[3].0.tty, "--off"]).ok();
    sandbox.status(&["park", &sessions[4].0.tty]).ok();
    snapshot(&sandbox, &["save", "desk"]).ok();
    end_server(&sandbox, &tmux);
    drop(sessions);

    let plan = snapshot(&sandbox, &["restore", "desk", "--yes", "--json", "--skip", "id-unticked"]).ok();
    assert_eq!(
        panes(&plan, "name state")[1..3],
        ["The one that asks|Was waiting · Allow Bash: make", "The one that unread|Unread · It works."]
    );
    assert_eq!(panes(&plan, "outcome")[6], "skipped");
    let [asks, unread, works, seen, parked] = [0, 1, 2, 3, 4].map(|at| {
        let agent = take_over(&sandbox, "claude", words[at]);
        tell(&agent, words[at], event("SessionStart", json!({"source": "resume"})));
        agent
    });
    let shown = |agent: &StandIn| fields(&agent.row(), "name color reminder reason");
    let expected = [
        "The one that asks|lightblue|permission|Was waiting · Allow Bash: make",
        "The one that unread|green|unread|It works.",
        "The one that works|yellow|cut_off|Cut off · hello",
        "The one that seen|green|null|",
        "The one that parked|pink|question|Was waiting · Which?",
    ];
    wait_eq(|| [&asks, &unread, &works, &seen, &parked].map(shown), expected);
    assert!(commands(&sandbox, "unticked").is_empty());

    let counts = || fields(&sandbox.status(&["line", "--json"]).json(), "needs finished");
    assert_eq!(counts(), "2|1");
    tell(&asks, "asks", prompt("go on"));
    [works, unread].iter().for_each(|agent| drop(sandbox.status(&["unread", &agent.tty, "--off"]).ok()));
    assert_eq!(counts(), "0|0");
}

#[test]
fn a_session_that_the_user_quit_or_closed_is_not_offered() {
    let sandbox = sandbox();
    sandbox.configure("snapshots.autosave_seconds = 0.1");
    let tmux = sandbox.tmux();
    let open = |word| session(&sandbox, &tmux, &["new-window", "-t", "main:"], "claude", word);
    let (_watch, [said, closed, silent, crashed, _stays]) =
        (sandbox.watch(), ["said", "closed", "silent", "crashed", "stays"].map(open));
    tell(&closed.0, "closed", prompt("go"));
    tell(&crashed.0, "crashed", prompt("go"));
    wait_until("the turn to be saved", || saved(&sandbox, "last-desk").to_string().matches("cut_off").count() == 2);
    crashed.0.kill();
    tell(&said.0, "said", event("SessionEnd", json!({"reason": "prompt_input_exit"})));
    drop(said);
    sandbox.status(&["close", &closed.0.tty, "--yes"]).ok();
    // Its shell lives on, which it would not at a shutdown.
    silent.0.kill();
    wait_eq(|| ids(&sandbox, "last-desk"), "id-crashed id-stays");
    tmux.run(&["kill-server"]);
    wait_eq(|| offer(&sandbox), "2 sessions");
}
