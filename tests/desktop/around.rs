//! The Actions and Git views, and the Network page with its settings.

use std::io::Write;

use dotbar_rig::events::*;
use dotbar_rig::{Job, wait_eq, wait_for, wait_until};
use serde_json::json;

use crate::bar::{BAR, BUTTON, LIGHTBLUE, connected};
use crate::desk::{Desk, HOSTILE, MAGENTA, PANEL};
use crate::screen::{Rect, Screen};

/// Green on the page's grey: a line that a diff adds.
const ADDED_LINE: [u8; 3] = [0x33, 0x3e, 0x3b];

const TABS_Y: usize = 300;
const ACTION_Y: usize = 350;
const FILE_Y: usize = 400;
const COPY_Y: usize = 150;

fn has_added_line(screen: &Screen) -> bool {
    let is_it = |pixel: &&[u8]| pixel.iter().zip(ADDED_LINE).all(|(&seen, wanted)| seen.abs_diff(wanted) < 3);
    screen.pixels(screen.rect(PANEL)).chunks(3).filter(is_it).count() > 3000
}

#[test]
fn a_new_call_and_a_changed_file_each_open_to_a_diff() {
    let screen = connected();
    let sandbox = &screen.sandbox;
    sandbox.run(Job::shell("git init -q && echo \"$TEXT\" > new.txt").with("TEXT", HOSTILE)).ok();
    let transcript = sandbox.write(".claude/projects/p/s1.jsonl", "");
    let desk = Desk::with(&screen, 1);
    desk.agents[0].hook(event("UserPromptSubmit", json!({"transcript_path": transcript, "cwd": sandbox.project})));
    desk.open_panel();
    let panel = screen.rect(PANEL);
    // Rows come in their own time, and a click before that does nothing.
    let open_row_at = |y| {
        wait_until("a diff", || {
            screen.click((panel.x + 600, panel.y + y));
            (0..5).any(|_| has_added_line(&screen))
        });
        assert_eq!(screen.find(panel, MAGENTA), None);
    };
    let input = json!({"file_path": "a.txt", "old_string": "old", "new_string": HOSTILE});
    let call = json!({"type": "assistant", "message": {"content": [{"type": "tool_use", "id": "t1", "name": "Edit", "input": input}]}});
    writeln!(std::fs::File::options().append(true).open(&transcript).unwrap(), "{call}").unwrap();
    open_row_at(ACTION_Y);
    screen.click((panel.x + 440, panel.y + TABS_Y));
    wait_until("the Git view", || !has_added_line(&screen));
    open_row_at(FILE_Y);
}

#[test]
fn a_connection_error_leads_to_the_network_page_which_copies_a_password_that_it_never_shows() {
    let screen = connected();
    let sandbox = &screen.sandbox;
    sandbox.configure(
        "network.apis = {claude = 'http://127.0.0.1:1/', codex = '', openai = ''}\n\
        network.proxies = [{name = 'vps', url = 'http://me:hunter2@127.0.0.1:1'}]",
    );
    let desk = Desk::with(&screen, 1);
    desk.agents[0].hook(event("StopFailure", json!({"last_assistant_message": "API Error: Connection error."})));
    let (dot, closed) = (screen.see(BAR, LIGHTBLUE), screen.rect(BAR));
    screen.click((closed.x + closed.width - 30, dot.1));
    let row = wait_for("the row", || {
        let bar = screen.rect(BAR);
        (bar.height > 90).then(|| screen.find(Rect { y: bar.y + 50, height: bar.height - 50, ..bar }, LIGHTBLUE))?
    });
    screen.click((row.0 + 60, row.1 + 17));
    desk.has_keyboard(PANEL);
    let panel = screen.rect(PANEL);
    let clipboard = || sandbox.run(Job::shell("xclip -o -selection clipboard")).stdout;
    wait_until("the export line", || {
        [COPY_Y, COPY_Y + 45].into_iter().any(|y| {
            screen.click((panel.x + 740, panel.y + y));
            (0..5).any(|_| clipboard().contains("me:hunter2@127.0.0.1:1"))
        })
    });
    wait_eq(|| screen.find(panel, BUTTON), None);
}
