//! The Actions and Git views, and the Network page with its settings.

use std::io::Write;

use dotbar_rig::events::*;
use dotbar_rig::{Job, wait_eq, wait_for, wait_until};
use serde_json::json;

use crate::bar::{BAR, BUTTON, LIGHTBLUE, WARNING, connected};
use crate::desk::{Desk, HOSTILE, MAGENTA, PANEL};
use crate::screen::{Rect, Screen};

/// The timeline of a working session, below which the views are.
const TIMELINE: u32 = 0x00a845;
/// Green on the page's grey: a line that a diff adds.
const ADDED_LINE: [u8; 3] = [0x33, 0x3e, 0x3b];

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
    let top = screen.see(PANEL, TIMELINE).1;
    // Rows come in their own time, and a click before that does nothing.
    let open_row_at = |y| {
        wait_until("a diff", || {
            screen.click((panel.x + 600, top + y));
            (0..5).any(|_| has_added_line(&screen))
        });
        assert_eq!(screen.find(panel, MAGENTA), None);
    };
    let input = json!({"file_path": "a.txt", "old_string": "old", "new_string": HOSTILE});
    let call = json!({"type": "assistant", "message": {"content": [{"type": "tool_use", "id": "t1", "name": "Edit", "input": input}]}});
    writeln!(std::fs::File::options().append(true).open(&transcript).unwrap(), "{call}").unwrap();
    open_row_at(115);
    screen.click((panel.x + 440, top + 52));
    wait_until("the Git view", || !has_added_line(&screen));
    open_row_at(218);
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
    screen.has_keyboard(PANEL);
    let panel = screen.rect(PANEL);
    let clipboard = || sandbox.run(Job::shell("xclip -o -selection clipboard")).stdout;
    // Two clicks on one spot would be a double click, whose second half is ignored.
    let mut spots = [825, 875].into_iter().cycle();
    wait_until("the export line", || {
        screen.click((panel.x + spots.next().unwrap(), panel.y + 152));
        clipboard().contains("me:hunter2@127.0.0.1:1")
    });

    screen.xdotool("key ctrl+5");
    wait_for("a ticked box", || screen.find(Rect { y: panel.y + 100, height: 300, ..panel }, BUTTON));
    // Past Disconnect and the 27 single settings, to the proxy's name.
    screen.xdotool(&format!("key {} ctrl+a x Return", ["Tab"; 29].join(" ")));
    wait_until("the rename", || sandbox.read(".config/dotbar/config.toml").contains(r#"name = "x""#));
    assert!(sandbox.read(".config/dotbar/config.toml").contains("me:hunter2@127.0.0.1:1"));
}

#[test]
fn a_remote_session_is_marked_and_a_click_goes_to_its_local_tab() {
    let screen = connected();
    let desk = Desk::with(&screen, 1);
    let shell = desk.tmux.shell(&["new-window", "-t", "main:", "-n", "far"]);
    let event =
        event("PermissionRequest", json!({"cwd": format!("/srv/{HOSTILE}").replace("</", "<"), "tool_name": "Bash"}));
    let script = r#"echo "$EVENT" | status hook claude; exec sleep 600"#;
    shell.spawn(Job::status(&["wrap", "--", "sh", "-c", script]).with("EVENT", event));
    let (dot, closed) = (screen.see(BAR, LIGHTBLUE), screen.rect(BAR));
    screen.click((closed.x + closed.width - 30, dot.1));
    let mark = screen.see(BAR, WARNING);
    assert_eq!(screen.find(screen.rect(BAR), MAGENTA), None);
    screen.click(mark);
    wait_eq(|| desk.tmux.run(&["display", "-p", "#{window_name}"]), "far");
}
