//! The rules of ownership, the guard and backfill, on a scripted process table.

use std::path::Path;

use dotbar_engine::agents;
use dotbar_engine::config::Config;
use dotbar_engine::owners::Owners;
use dotbar_engine::process::{Scripted, Table};
use dotbar_engine::status::{
    Caller, Color, Declaration, Declared, Event, EventKind, Facts, Fingerprint, Shown, Stamp, Variant,
};
use dotbar_engine::tabs::Guard;
use dotbar_engine::terminal_status::Heartbeat;

const CALLER: i32 = 9;

/// Says whether a caller below these agents, the outermost first, may declare.
fn may_declare(agents: &[(&str, &str)], guard: Guard, facts: &Facts) -> bool {
    let mut table = Scripted::default();
    for (parent, (tty, command)) in (1..).zip(agents) {
        table.add(parent + 1, parent, tty, command);
    }
    table.add(CALLER, agents.len() as i32 + 1, "", "status set pink");
    let caller = || Caller { command_lines: vec![table.arguments(CALLER)], ..Caller::default() };
    Owners { table: &table, home: Path::new(Scripted::HOME) }.own_tab(CALLER).is_ok()
        && guard.check(&facts.hooks, caller).is_ok()
}

fn calling_from(thread: &str) -> Facts {
    let started = EventKind::ToolStarted {
        call: 0,
        detail: String::new(),
        command: Some(Fingerprint::new("status set pink", &[])),
    };
    let mut facts = Facts::default();
    facts.apply_event(&Event { thread: thread.to_owned(), kind: Some(started), ..Event::default() }, Stamp::default());
    facts
}

fn color_after_backfill(declared: Option<Color>) -> Color {
    let (mut facts, at) = (Facts::default(), Stamp::default());
    declared
        .inspect(|&color| facts.declarations.add(at, Declaration::Set(Declared::new(color, "", Variant::Plain, at))));
    facts.floor = true;
    Shown::of(&facts, &Config::default(), 0).face.color
}

pub fn checks() -> Vec<(&'static str, bool)> {
    let agent = agents::ALL[0].name();
    let (tab, silent) = ([("pts/1", agent)], Facts::default());
    let child = Guard { child_session: true, ..Guard::default() };
    let (forced, bridge) = (Guard { forced: true, ..child }, Guard { is_remote_controlled: true, ..child });
    let verdict = |painted, live_owners| Heartbeat { painted, live_owners, ..Heartbeat::default() }.verdict();
    vec![
        ("a top-level session may declare", may_declare(&tab, Guard::default(), &silent)),
        ("with no hooks, a possible subagent may not", !may_declare(&tab, child, &silent)),
        ("--force and --boot may", may_declare(&tab, forced, &silent)),
        ("a Remote Control session may", may_declare(&tab, bridge, &silent)),
        ("with hooks, the main agent may", may_declare(&tab, child, &calling_from(""))),
        ("with hooks, a subagent may not", !may_declare(&tab, Guard::default(), &calling_from("a1"))),
        ("a nested agent may not, even forced", !may_declare(&[tab[0], ("", agent)], forced, &silent)),
        ("a caller with no agent may not", !may_declare(&[], bridge, &silent)),
        ("backfill keeps a declared colour", color_after_backfill(Some(Color::Purple)) == Color::Purple),
        ("backfill makes a tab with no status green", color_after_backfill(None) == Color::Green),
        ("the heartbeat warns when no live tab was painted", verdict(0, 3) == "WARN"),
        ("the heartbeat passes when one was, or there is none", [verdict(1, 3), verdict(0, 0)] == ["PASS"; 2]),
    ]
}
