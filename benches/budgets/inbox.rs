//! How soon the Inbox follows a key, and what it keeps once it is hidden.

use std::fs::OpenOptions;
use std::io::Write;
use std::thread::sleep;
use std::time::{Duration, Instant};

use dotbar_rig::events::*;
use dotbar_rig::{Sandbox, StandIn, Tab, wait_until};
use serde_json::json;

use crate::app;
use crate::crowd::{self, SETTLING};
use crate::display::{Display, Key, shows_need};
use crate::report::Report;
use crate::screen::{Rect, Screen};
use crate::usage::Usage;

const INBOX: &str = "Dotbar Inbox";
const SESSIONS: usize = 70;
const SAMPLES: usize = 20;
const HUGE_BYTES: usize = 500_000_000;
/// A card that has not changed for this long is complete.
const STILL: Duration = Duration::from_millis(400);
/// A request takes no answer in its first moments.
const GUARDED: Duration = Duration::from_millis(1500);

/// Returns the milliseconds from pressing the keys until `is_done`.
fn time(display: &Display, keys: &[Key], mut is_done: impl FnMut() -> bool) -> f64 {
    let began = Instant::now();
    display.press(keys);
    while !is_done() {
        assert!(began.elapsed() < Duration::from_secs(20), "the keys did nothing");
        sleep(Duration::from_millis(2));
    }
    began.elapsed().as_secs_f64() * 1000.0
}

/// Returns the milliseconds from pressing the key until the last change of these pixels.
fn time_until_still(display: &Display, key: Key, part: Rect) -> f64 {
    let (mut last, mut changed_at) = (display.look(part), None::<Instant>);
    let whole = time(display, &[key], || {
        let pixels = display.look(part);
        if pixels != last {
            (last, changed_at) = (pixels, Some(Instant::now()));
        }
        changed_at.is_some_and(|at| at.elapsed() > STILL)
    });
    whole - changed_at.unwrap().elapsed().as_secs_f64() * 1000.0
}

/// Ends the agent's turn with an answer of its own, after earlier turns of about so many bytes.
fn finish(sandbox: &Sandbox, agent: &StandIn, earlier_bytes: usize) {
    let turn = |answer: String| {
        let line = |role, content| json!({"type": role, "message": {"role": role, "content": content}});
        format!("{}\n{}\n", line("user", json!("go")), line("assistant", json!([{"type": "text", "text": answer}])))
    };
    let transcript = sandbox.write(format!(".claude/projects/{}/session-1.jsonl", agent.pid), "");
    let (mut file, earlier) = (OpenOptions::new().append(true).open(&transcript).unwrap(), turn("word ".repeat(2000)));
    (0..earlier_bytes / earlier.len()).for_each(|_| file.write_all(earlier.as_bytes()).unwrap());
    let answer = format!("- {} is **done**, and `make` passes.\n", agent.pid).repeat(12);
    file.write_all(turn(answer).as_bytes()).and_then(|()| file.sync_all()).unwrap();
    agent.hook(event("UserPromptSubmit", json!({"transcript_path": transcript})));
    agent.hook(stop("Done."));
}

fn measure_opening(report: &mut Report, screen: &Screen, display: &Display, agent: &StandIn) -> Rect {
    let shortcut = [Key::Control, Key::Alt, Key::P];
    agent.hook(permission("make"));
    display.press(&shortcut);
    screen.has_keyboard(INBOX);
    let (inbox, focus) = (screen.rect(INBOX), display.focus());
    let dots = Rect { width: 40, height: 150, ..inbox };
    let open = |_| {
        // The need is new to the Inbox, so its last picture cannot pass for the next.
        agent.hook(bash("PostToolUse", "make"));
        wait_until("the need to go", || !shows_need(&display.look(dots)));
        sleep(STILL);
        time(display, &[Key::Escape], || display.focus() != focus);
        sleep(STILL);
        agent.hook(permission("make"));
        sleep(GUARDED);
        time(display, &shortcut, || display.focus() == focus && shows_need(&display.look(dots)))
    };
    report.delay("shortcut to Inbox", 100.0, (0..SAMPLES).map(open).collect());
    agent.hook(bash("PostToolUse", "make"));
    inbox
}

fn reopen(screen: &Screen) {
    screen.press("Escape");
    sleep(GUARDED);
    screen.press("ctrl+alt+p");
    screen.has_keyboard(INBOX);
    sleep(GUARDED);
}

fn measure_allowing(report: &mut Report, screen: &Screen, display: &Display, tabs: &[(Tab, StandIn)]) {
    let asking = Vec::from_iter(tabs.iter().map(|(_, agent)| {
        let asking = agent.ask(&screen.sandbox, permission("make"));
        screen.sandbox.request(&agent.tty, "make");
        asking
    }));
    reopen(screen);
    let allow = |asking: &dotbar_rig::Asking| {
        let took = time(display, &[Key::Control, Key::Y], || asking.has_answer());
        assert_eq!(asking.decision()["behavior"], "allow");
        sleep(GUARDED);
        took
    };
    report.delay("key that allows to the hook's answer", 50.0, asking.iter().map(allow).collect());
}

pub fn measure(report: &mut Report) {
    let mut screen = Screen::start();
    screen.sandbox = crowd::answering(screen.sandbox);
    let (sandbox, display) = (&screen.sandbox, Display::of(&screen));
    let (empty_megabytes, _) = app::empty_window(&screen, Duration::ZERO);
    let tabs = crowd::working_tabs(sandbox, SESSIONS);
    let app = app::start(&screen);
    let inbox = measure_opening(report, &screen, &display, &tabs[0].1);
    measure_allowing(report, &screen, &display, &tabs[..SAMPLES]);

    // The longest wait comes first, so the huge transcript is the second row's.
    for ((_, agent), bytes) in tabs.iter().zip([100_000, HUGE_BYTES, 100_000]) {
        finish(sandbox, agent, bytes);
    }
    reopen(&screen);
    let answer = Rect { x: inbox.x + inbox.width / 2, y: inbox.y + 100, width: 60, height: 250 };
    let (mut huge, mut usual) = (Vec::new(), Vec::new());
    for key in [Key::Down, Key::Up].into_iter().cycle().take(SAMPLES) {
        huge.push(time_until_still(&display, key, answer));
        usual.push(time_until_still(&display, key, answer));
    }
    report.delay("row to card", 50.0, usual);
    report.delay("row to card, on 500 MB", 50.0, huge);

    screen.press("Escape");
    sleep(SETTLING);
    let megabytes = Usage::of(&app).megabytes("Pss");
    let detail = format!("{megabytes:.0} MB against {empty_megabytes:.0} MB");
    report.at_most("memory above an empty window's, after the Inbox", megabytes - empty_megabytes, 60.0, "MB", &detail);
}
