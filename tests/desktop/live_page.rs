//! The panel's Live page, with its Actions and Git views.

use std::io::Write;

use dotbar_rig::events::*;
use dotbar_rig::{Job, wait_eq, wait_until};
use serde_json::json;

use crate::harness::*;

/// A line that a diff adds has this green behind it, give or take the rounding of its blend with the page's grey.
const ADDED_LINE: [u8; 3] = [0x33, 0x3e, 0x3b];

#[track_caller]
fn shows_added_line(screen: &Screen, view: &Element) {
    view.says_literally(&format!("+{MARKUP}"));
    let is_green = |pixel: &&[u8]| pixel.iter().zip(ADDED_LINE).all(|(&seen, wanted)| seen.abs_diff(wanted) < 3);
    wait_until("a green line", || screen.pixels(view.rect()).chunks(3).filter(is_green).count() > 3000);
}

#[test]
fn it_follows_the_tab_in_front_and_acts_by_keyboard() {
    let screen = connected_screen();
    let sessions = Sessions::start(&screen, 3);
    let asking = &sessions.agents[1];
    sessions.agents[0].hook(permission("make"));
    asking.hook(question("Which?"));
    let panel = sessions.app.open(PANEL);
    panel.lists("option", &["*Permission · Allow Bash: make", "*Question · Which?", "*Working*"]);
    screen.activate(TERMINAL);
    sessions.tmux.run(&["select-window", "-t", &sessions.tmux.ask(&asking.tty, "#{window_id}")]);
    panel.find("option", "*Which?").is("[aria-selected=true]").has_color(YELLOW);
    panel.find("region", "demo-project 2").says("Claude Code").find("group", "Request").says("Which?");

    screen.activate(PANEL);
    screen.press("ctrl+k");
    panel.find("menuitem", "Rename…").press("Return");
    panel.find("textbox", "New name").is(":focus");
    screen.type_text("new name");
    screen.press("Return");
    wait_eq(|| asking.row()["name"].take(), "new name");
    panel.find("heading", "new name");
    panel.lacks("textbox", "New name");

    let command = asking.row()["resume_command"].as_str().unwrap().to_owned();
    screen.press("ctrl+k");
    panel.find("menuitem", "Copy resume command").press("Return");
    panel.find("alert", &format!("Copied: {command}"));
    wait_eq(|| screen.clipboard(), command);
}

#[test]
fn a_new_call_and_a_changed_file_each_open_to_a_diff() {
    let screen = connected_screen();
    let sandbox = &screen.sandbox;
    sandbox.run(Job::shell("git init -q && echo \"$TEXT\" > new.txt").with("TEXT", MARKUP)).ok();
    let transcript = sandbox.write(".claude/projects/p/s1.jsonl", "");
    let sessions = Sessions::start(&screen, 1);
    let place = json!({"transcript_path": transcript, "cwd": sandbox.project});
    sessions.agents[0].hook(event("UserPromptSubmit", place));
    let panel = sessions.app.open(PANEL);
    panel.find("button", "Actions").click();
    let actions = panel.find("region", "Actions");
    actions.says("No tool calls yet.");

    let input = json!({"file_path": "a.txt", "old_string": "old", "new_string": MARKUP});
    let call = json!({"type": "tool_use", "id": "t1", "name": "Edit", "input": input});
    let line = json!({"type": "assistant", "message": {"content": [call]}});
    writeln!(std::fs::File::options().append(true).open(&transcript).unwrap(), "{line}").unwrap();
    actions.find("summary", "*a.txt*").click();
    shows_added_line(&screen, actions.says("-old"));

    panel.find("button", "Git & PR").click();
    panel.lacks("region", "Actions");
    let git = panel.find("region", "Git & PR");
    git.says("No commits yet.").find("heading", "Uncommitted: 1 file*");
    git.find("summary", "*new.txt").click();
    shows_added_line(&screen, &git);
}
