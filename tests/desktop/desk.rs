//! Working through many sessions by keyboard: the queue, the finder, notifications and the panel.

use std::process::Stdio;

use dotbar_rig::events::*;
use dotbar_rig::{Job, StandIn, Started, Tmux, wait_eq, wait_for, wait_until};
use rustix::fs::{Mode, OFlags};
use rustix::process::Signal;
use rustix::termios::{Action, tcflow};
use serde_json::json;

use crate::bar::{BAR, BUTTON, GREEN, LIGHTBLUE, YELLOW, connected, start_app};
use crate::screen::{Rect, Screen};

pub const FINDER: &str = "Dotbar Finder";
pub const PANEL: &str = "Dotbar Panel";
/// As markup, this would draw a block of `MAGENTA`.
pub const HOSTILE: &str = "<font color=#ff00ff size=7>███</font>&amp;";
pub const MAGENTA: u32 = 0xff00ff;

pub struct Desk<'a> {
    screen: &'a Screen,
    pub tmux: Tmux<'a>,
    pub agents: Vec<StandIn>,
    _running: (Vec<StandIn>, [Started; 2]),
}

impl<'a> Desk<'a> {
    /// Working sessions, each in a window of a tmux that an xterm shows, and the app with its shortcuts taken.
    pub fn with(screen: &'a Screen, count: usize) -> Self {
        let (sandbox, tmux) = (&screen.sandbox, screen.sandbox.tmux());
        let (agents, shells): (Vec<_>, _) = (0..count).map(|index| tmux.agent("claude", &format!("w{index}"))).unzip();
        agents.iter().for_each(|agent| agent.hook(prompt("go")));
        let mut xterm = sandbox.command("xterm");
        xterm.args(["-T", "terminal", "-geometry", "80x8+0+660", "-e"]).args(tmux.job(&["attach"]).words);
        let terminal = sandbox.spawn(xterm.stderr(Stdio::null()));
        let desk = Self { screen, tmux, agents, _running: (shells, [start_app(screen), terminal]) };
        screen.see(BAR, GREEN);
        screen.has_keyboard("terminal");
        desk
    }

    #[track_caller]
    fn is_in(&self, index: usize) {
        wait_eq(
            || self.tmux.run(&["display", "-p", "#{pane_tty}"]),
            self.tmux.ask(&self.agents[index].tty, "#{pane_tty}"),
        );
    }

    pub fn open_panel(&self) {
        assert!(self.screen.sandbox.app().arg("panel").status().unwrap().success());
        self.screen.see(PANEL, BUTTON);
        self.screen.has_keyboard(PANEL);
    }

    fn open_finder(&self) {
        self.screen.xdotool("key ctrl+alt+p");
        self.screen.see(FINDER, GREEN);
        self.screen.has_keyboard(FINDER);
    }
}

#[test]
fn seventy_sessions_are_worked_through_by_keyboard() {
    let screen = connected();
    let desk = Desk::with(&screen, 70);
    let agents = &desk.agents;
    agents[5].hook(stop("Done."));
    agents[40].hook(question("Which?"));
    agents[63].hook(permission("make"));
    agents[20].status(&["set", "purple", HOSTILE]).ok();
    agents[12].hook(permission("make test"));
    for index in [63, 12, 20, 40, 5, 63] {
        screen.xdotool("key ctrl+alt+n");
        desk.is_in(index);
    }
    assert_eq!(agents[5].row()["seen"], true);

    screen.sandbox.status(&["rename", &agents[33].tty, &format!("Émile {HOSTILE}")]).ok();
    desk.open_finder();
    screen.see(FINDER, LIGHTBLUE);
    screen.xdotool("type '<font'");
    wait_until("the list to be filtered", || screen.find(screen.rect(FINDER), LIGHTBLUE).is_none());
    screen.see(FINDER, GREEN);
    assert_eq!(screen.find(screen.rect(FINDER), MAGENTA), None, "a name or a label was read as markup");
    screen.xdotool("type ' emile'");
    screen.xdotool("key Return");
    desk.is_in(33);
    wait_eq(|| screen.window(FINDER), None);

    // It opens empty, on the most urgent. Esc gives the keyboard back and goes nowhere.
    desk.open_finder();
    screen.see(FINDER, LIGHTBLUE);
    for (keys, snoozed) in [("Down ctrl+s", 12), ("ctrl+s", 20)] {
        screen.xdotool(&format!("key {keys}"));
        wait_until("the snooze", || agents[snoozed].row()["snoozed_until"].is_string());
    }
    screen.xdotool("key Escape");
    wait_eq(|| screen.window(FINDER), None);
    screen.has_keyboard("terminal");
    desk.is_in(33);
}

#[test]
fn a_burst_is_one_notification_the_tab_in_front_gets_none_and_a_click_jumps() {
    let screen = connected();
    let sandbox = &screen.sandbox;
    let _server = sandbox.spawn(sandbox.command("dunst").stderr(Stdio::null()));
    let log = std::fs::File::create(sandbox.home.join("bus.log")).unwrap();
    let _monitor = sandbox.spawn(sandbox.command("dbus-monitor").arg("member=Notify").stdout(log));
    let dunstctl = |words: &str| sandbox.run(Job::shell(&format!("dunstctl {words}"))).stdout.trim().to_owned();
    wait_eq(|| dunstctl("count displayed"), "0");
    wait_until("the monitor", || sandbox.read("bus.log").contains("NameLost"));
    sandbox.configure("[notifications]\ndelay_seconds = 600\n");
    let desk = Desk::with(&screen, 70);
    let sent = || sandbox.read("bus.log").matches("member=Notify").count();

    // The delay outlasts the hooks, however slowly this machine sends them.
    desk.agents[10..40].iter().for_each(|agent| agent.hook(event("StopFailure", json!({"error": "rate_limit"}))));
    sandbox.configure("");
    wait_until("the burst's notification", || sandbox.read("bus.log").contains("30 sessions need you"));
    wait_eq(|| dunstctl("count displayed"), "1");
    dunstctl("action 0");
    desk.is_in(10);
    desk.agents[10..40].iter().for_each(|agent| agent.hook(prompt("again")));
    wait_eq(|| dunstctl("count displayed"), "0");

    // Told of together or in turn, the tab in front would have shown before the other.
    desk.agents[10].hook(question("In front?"));
    desk.agents[50].hook(question("<b>Which</b>?"));
    wait_until("the second notification", || sandbox.read("bus.log").contains("&lt;b&gt;Which&lt;/b&gt;?"));
    assert_eq!(sent(), 2);
    wait_eq(|| dunstctl("count displayed"), "1");
    dunstctl("action 0");
    desk.is_in(50);
    desk.agents[50].hook(prompt("that one"));
    wait_eq(|| dunstctl("count displayed"), "0");
}

#[test]
fn the_panel_follows_the_tab_in_front_acts_and_saves_settings_by_keyboard() {
    let screen = connected();
    let sandbox = &screen.sandbox;
    sandbox.configure("# mine\n[bar]\npulse = true # why\n");
    let desk = Desk::with(&screen, 3);
    desk.agents[0].hook(permission("make"));
    desk.agents[1].hook(question("Which?"));
    desk.open_panel();
    screen.see(PANEL, YELLOW);
    // The selected row has a stripe of the buttons' colour, level with its dot.
    let is_selected = |color| {
        let list = Rect { width: 40, ..screen.rect(PANEL) };
        let stripe = screen.find(Rect { width: 6, ..list }, BUTTON);
        stripe.zip(screen.find(list, color)).is_some_and(|(stripe, dot)| stripe.1.abs_diff(dot.1) < 16)
    };
    screen.activate("terminal");
    desk.tmux.run(&["select-window", "-t", &desk.tmux.ask(&desk.agents[1].tty, "#{window_id}")]);
    wait_until("the panel to follow", || is_selected(YELLOW));
    screen.activate(PANEL);
    screen.has_keyboard(PANEL);

    // Past Jump, the two snoozes, Park and Clear.
    screen.xdotool("key Tab Tab Tab Tab Tab Tab Return");
    screen.xdotool("type 'new name'");
    screen.xdotool("key Return");
    wait_eq(|| desk.agents[1].row()["name"].clone(), "new name");
    screen.xdotool("key Tab Tab Tab Tab Tab Tab Tab Return");
    let clipboard = || sandbox.run(Job::shell("xclip -o -selection clipboard")).stdout;
    wait_eq(clipboard, desk.agents[1].row()["resume_command"].as_str().unwrap());

    screen.xdotool("key ctrl+5");
    wait_until("the settings", || screen.find(screen.rect(PANEL), YELLOW).is_none());
    let panel = screen.rect(PANEL);
    wait_for("a ticked box", || screen.find(Rect { y: panel.y + 100, height: 300, ..panel }, BUTTON));
    // Past Disconnect and Show the bar.
    screen.xdotool("key Tab Tab Tab space");
    wait_eq(|| sandbox.read(".config/dotbar/config.toml"), "# mine\n[bar]\npulse = false # why\n");
    screen.xdotool("key shift+Tab shift+Tab Return");
    wait_until("the question", || screen.pixels(Rect { width: 1, height: 1, ..panel })[0] < 0x14);
    screen.xdotool("key Tab Return");
    wait_until("the hooks to go", || !sandbox.read(".claude/settings.json").contains("hook claude"));
    screen.xdotool("key ctrl+w");
    wait_eq(|| screen.window(PANEL), None);
}

#[test]
fn a_shortcut_that_is_taken_is_said_and_another_can_be_set() {
    let screen = connected();
    let desk = Desk::with(&screen, 2);
    let quiet = screen.rect(BAR).height;
    // Openbox has this one for changing desktops.
    screen.sandbox.configure("[shortcuts]\nnext = 'Ctrl+Alt+J'\nfind = 'Ctrl+Alt+Left'\n");
    wait_until("the bar to say so", || screen.rect(BAR).height > quiet + 24);
    desk.agents[0].hook(permission("make"));
    screen.xdotool("key Num_Lock ctrl+alt+j");
    desk.is_in(0);
    assert!(screen.sandbox.app().arg("find").status().unwrap().success());
    screen.see(FINDER, LIGHTBLUE);
    screen.has_keyboard(FINDER);
    screen.activate("terminal");
    wait_eq(|| screen.window(FINDER), None);
}

#[test]
fn tmux_gets_its_colour_though_the_paint_fails() {
    let screen = connected();
    let desk = Desk::with(&screen, 1);
    let asking = &desk.agents[0];
    let shell = desk.tmux.shell(&["split-window", "-t", "main:w0"]);
    let working = shell.start(&screen.sandbox, Job::new(&["claude"]));
    working.hook(prompt("go"));
    asking.hook(permission("make"));
    let color = || desk.tmux.ask(&asking.tty, "#{@dotbar_color}");
    wait_eq(color, "#00b0f0");
    desk.open_finder();
    screen.see(FINDER, LIGHTBLUE);
    // As Ctrl-S in that pane.
    let pane =
        rustix::fs::open(format!("/dev/{}", asking.tty), OFlags::WRONLY | OFlags::NOCTTY, Mode::empty()).unwrap();
    tcflow(&pane, Action::OOff).unwrap();
    screen.xdotool("key ctrl+s");
    wait_eq(color, "#00c853");
}

#[test]
fn an_action_on_a_stale_row_does_not_reach_the_next_agent_on_its_tty() {
    let screen = connected();
    let sandbox = &screen.sandbox;
    let (tab, first) = sandbox.agent("claude");
    first.hook(permission("make"));
    let desk = Desk::with(&screen, 1);
    desk.open_finder();
    desk.agents[0].hook(question("Which?"));
    screen.see(FINDER, YELLOW);
    screen.xdotool("type make");
    wait_until("the list to be filtered", || screen.find(screen.rect(FINDER), YELLOW).is_none());
    // No event tells of a suspended agent, so its row stays until a later tick.
    first.signal(Signal::STOP);
    let second = tab.shell.start(sandbox, Job::new(&["claude"]));
    screen.xdotool("key ctrl+s ctrl+a");
    // A snooze that is asked for later shows that the first has been dealt with.
    screen.xdotool("type which");
    screen.see(FINDER, YELLOW);
    screen.xdotool("key ctrl+s");
    wait_until("the later snooze", || desk.agents[0].row()["snoozed_until"].is_string());
    assert_eq!(second.row()["snoozed_until"], json!(null));
}
