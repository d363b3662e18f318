//! Coming back from a break: what each session left behind, putting it away, and closing it.

use dotbar_rig::events::*;
use dotbar_rig::{Job, wait_eq};
use serde_json::json;

use crate::harness::*;

#[test]
fn rows_say_what_is_left_and_the_merged_are_closed_from_a_list() {
    let screen = connected_screen();
    let sandbox = &screen.sandbox;
    sandbox.write(".gitconfig", "[user]\nname = T\nemail = t@example.com\n");
    let script = "git init -qb main; git commit --allow-empty -m first; git clone -q --bare . ../remote
        git remote add origin ../remote; git fetch; git remote set-head origin main
        for name in dirty local merged spared; do
          git worktree add -b $name ../$name; (cd ../$name; echo x >$name; git add .; git commit -m $name)
        done
        git merge --no-edit merged spared; git push origin main; touch ../dirty/notes";
    sandbox.run(Job::shell(&format!("set -e; {script}"))).ok();
    let sessions = Sessions::start(&screen, 4);
    for (agent, name) in sessions.agents.iter().zip(["dirty", "local", "merged", "spared"]) {
        agent.hook(event("Stop", json!({"cwd": sandbox.root.join(name), "last_assistant_message": "Done."})));
        sandbox.status(&["rename", &agent.tty, name]).ok();
    }
    let inbox = sessions.app.open(INBOX);
    let rows = ["dirty*1 uncommitted*", "local*1 unpushed*", "merged*· merged ·*", "spared*· merged ·*"];
    inbox.lists("option", &rows);
    screen.press("Down ctrl+g");
    let git = inbox.find("region", "Git & PR");
    git.find("heading", "The branch against origin/main: 1 file*");
    git.find("summary", "*local").click();
    git.says("+x");

    screen.press("ctrl+k");
    inbox.find("menuitem", "Close the finished and merged…").click();
    let dialog = inbox.find("dialog", "Close the finished and merged?");
    dialog.lists("checkbox", &["merged", "spared"]);
    dialog.find("checkbox", "spared").click();
    dialog.find("button", "Close").click();
    inbox.says("Closed: 1 session");
    assert_eq!(sandbox.scan().len(), 3);
    assert!(sandbox.root.join("merged/merged").exists() && sessions.agents[3].row()["name"] == "spared");
}

#[test]
fn each_action_on_a_row_is_undone_and_closing_asks_about_one_that_waits() {
    let screen = connected_screen();
    let sessions = Sessions::start(&screen, 2);
    let [asking, finished] = &sessions.agents[..] else { unreachable!() };
    asking.hook(question("Which?"));
    finished.hook(stop("Done."));
    screen.sandbox.status(&["unread", &finished.tty, "--off"]).ok();
    let inbox = sessions.app.open(INBOX);
    let choose = |label| {
        screen.press("ctrl+k");
        inbox.find("menuitem", label).click();
    };
    let question = inbox.find("option", "*Question · Which?");
    for (label, receipt, state) in [("Park", "Parked", "Parked · Which?"), ("Snooze 2h", "Snoozed", "Snoozed*")] {
        question.is("[aria-selected=true]");
        choose(label);
        inbox.says(receipt).find("option", &format!("demo-project · {state}"));
        screen.press("ctrl+z");
    }
    question.is("[aria-selected=true]");

    choose("Clear");
    inbox.find("alert", "*an open dialog cannot be cleared*");
    choose("Clear");
    inbox.says("Cleared:").find("option", "demo-project 2 · Cleared*");
    screen.press("ctrl+z");
    inbox.find("option", "demo-project 2 · Seen*").is("[aria-selected=true]");

    screen.press("ctrl+u");
    wait_eq(|| finished.row()["seen"].take(), false);
    question.is("[aria-selected=true]");
    choose("Close");
    inbox.find("dialog", "Close “demo-project”?").says("It is waiting for you.").find("button", "Close").click();
    wait_eq(|| screen.sandbox.scan().len(), 1);
}
