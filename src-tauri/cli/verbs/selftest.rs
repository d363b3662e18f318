use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use dotbar_engine::config::Config;
use dotbar_engine::owners::Owners;
use dotbar_engine::process::{self, Kernel, Scripted, Table};
use dotbar_engine::status::{
    Caller, Color, Declaration, Declared, Event, EventKind, Facts, Fingerprint, Shown, Stamp, Variant,
};
use dotbar_engine::tabs::Guard;
use dotbar_engine::terminal_status::Heartbeat;
use dotbar_engine::terminals::scripts;
use dotbar_engine::{agents, child, clock};
use serde_json::json;

use super::Context;
use crate::output::{fail_if, say, say_json, warn};

/// Check the rules, the kernel calls and the installation; touches no tab
#[derive(clap::Args)]
#[command(
    after_help = "On macOS it also compiles the AppleScripts for each terminal that is installed, which may start that terminal.

Examples:
  status selftest"
)]
pub struct Args {
    /// Print each check as JSON
    #[arg(long)]
    json: bool,
}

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

fn checks() -> Vec<(&'static str, bool)> {
    let agent = agents::ALL[0].name();
    let (tab, silent) = ([("pts/1", agent)], Facts::default());
    let child = Guard { child_session: true, ..Guard::default() };
    let (forced, bridge) = (Guard { forced: true, ..child }, Guard { is_remote_controlled: true, ..child });
    let verdict = |painted, live_owners| Heartbeat { painted, live_owners, ..Heartbeat::default() }.verdict();
    let own_pid = process::own_pid();
    vec![
        (
            "the kernel names this process's parent",
            Kernel.process(own_pid).is_some_and(|me| me.parent as u32 == std::os::unix::process::parent_id()),
        ),
        ("the kernel gives this process's arguments", Kernel.arguments(own_pid).iter().any(|word| word == "selftest")),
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

/// Checks each kernel call against what the standard library knows of this process.
fn kernel_checks() -> Vec<(&'static str, bool)> {
    let pid = process::own_pid();
    let me = Kernel.process(pid).unwrap_or_default();
    let same = |ours: Option<PathBuf>, known: std::io::Result<PathBuf>| {
        ours.is_some_and(|ours| ours.canonicalize().ok() == known.and_then(std::fs::canonicalize).ok())
    };
    let home = std::env::var("HOME").ok();
    let mut checks = vec![
        ("the kernel gives this process's program", same(Kernel.executable(pid), std::env::current_exe())),
        (
            "the kernel gives this process's variables",
            Kernel.environment(pid).is_some_and(|variables| variables.get("HOME") == home.as_deref()),
        ),
        ("the kernel gives this process's folder", same(process::cwd(pid), std::env::current_dir())),
        ("the kernel dates this process's start", (clock::now().ms - me.id.started_ms()).abs() < 60_000),
    ];
    let stdin = std::io::stdin();
    if let (Ok(_), Ok(name)) = (rustix::termios::tcgetsid(&stdin), rustix::termios::ttyname(&stdin, Vec::new()))
        && name.as_c_str() != c"/dev/tty"
    {
        let is_named = me.tty.is_some_and(|tty| tty.device() == Path::new(&*name.to_string_lossy()));
        let is_listed = Kernel.on_terminals(None).iter().any(|process| process.id == me.id);
        checks.push(("the kernel names this terminal, and lists this process on it", is_named && is_listed));
    }
    if cfg!(target_os = "macos") {
        let reaches_launchd = Kernel.ancestry(pid).any(|ancestor| ancestor.parent == 1);
        checks.push(("the walk through this process's ancestors passes root's login", reaches_launchd));
    }
    checks
}

/// The app copies the `status` beside it for the hooks. There is no check where there is no app.
fn app_check() -> Option<(&'static str, bool)> {
    let beside = std::env::current_exe().and_then(std::fs::canonicalize).ok()?.with_file_name("dotbar");
    let app =
        [beside, "/Applications/Dotbar.app/Contents/MacOS/dotbar".into()].into_iter().find(|app| app.is_file())?;
    let answer = child::run(Command::new(app.with_file_name("status")).arg("--version"), Duration::from_secs(20));
    Some(("a `status` that runs sits beside the app", answer.is_ok_and(|version| version.starts_with("status "))))
}

fn script_checks() -> impl Iterator<Item = (String, bool)> {
    scripts::for_installed_apps().into_iter().map(|script| {
        let name = format!("the AppleScript that {} compiles", script.job);
        let is_compiled = script.compile().inspect_err(|error| warn(&format!("{}: {error}", script.job))).is_ok();
        (name, is_compiled)
    })
}

pub fn run(args: Args, _context: &Context) -> anyhow::Result<()> {
    let checks = checks().into_iter().chain(kernel_checks()).chain(app_check());
    let checks: Vec<_> = checks.map(|(name, ok)| (name.to_owned(), ok)).chain(script_checks()).collect();
    let passed = checks.iter().filter(|(_, ok)| *ok).count();
    let word = |ok| if ok { "PASS" } else { "FAIL" };
    if args.json {
        say_json(&checks.iter().map(|(name, ok)| json!({"check": name, "ok": ok})).collect::<Vec<_>>())?;
    } else {
        checks.iter().try_for_each(|(name, ok)| say(format!(" {} {name}", word(*ok))))?;
        say(format!("selftest: {} ({passed}/{})", word(passed == checks.len()), checks.len()))?;
    }
    fail_if(passed < checks.len())
}
