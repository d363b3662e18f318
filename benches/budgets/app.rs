//! What the app uses, and how soon its dot changes on the screen.

use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use dotbar_rig::events::*;
use dotbar_rig::{Job, StandIn, Started, built};
use rustix::process::Signal;
use serde_json::json;

use crate::crowd::{self, SETTLING, TABS};
use crate::display::{Display, shows_need};
use crate::report::Report;
use crate::screen::{GREEN, Rect, Screen};
use crate::usage::Usage;

const BAR: &str = "Dotbar";
const HOOKS_TIMED: usize = 60;
const OTHERS_TIMED: usize = 10;

/// Reads the bar's pixels from the display.
struct BarCamera {
    display: Display,
    bar: Rect,
}

impl BarCamera {
    /// Returns the milliseconds from the start of `cause` until a need comes or goes.
    fn time(&self, is_coming: bool, cause: impl FnOnce()) -> f64 {
        let mut last = self.display.look(self.bar);
        assert_ne!(shows_need(&last), is_coming);
        let began = Instant::now();
        cause();
        let took = loop {
            let (pixels, took) = (self.display.look(self.bar), began.elapsed());
            // Searching every picture would take a core from the app.
            if pixels != last && shows_need(&pixels) == is_coming {
                break took;
            }
            assert!(took < Duration::from_secs(20), "the dot never changed");
            last = pixels;
            sleep(Duration::from_millis(2));
        };
        // The pause is uneven, so that no cause keeps step with a timer.
        sleep(Duration::from_millis(300) + Duration::from_micros(u64::from(took.subsec_nanos()) % 250_000));
        took.as_secs_f64() * 1000.0
    }

    fn raise_need(&self, agent: &StandIn) -> f64 {
        self.time(true, || agent.hook(permission("sleep 9")))
    }
}

fn measure_delays(report: &mut Report, screen: &Screen, agent: &StandIn) {
    let (sandbox, bar) = (&screen.sandbox, screen.rect(BAR));
    // The bar grows to both sides with its summary.
    let bar = Rect { x: bar.x - 40, width: bar.width + 80, ..bar };
    let camera = BarCamera { display: Display::of(screen), bar };
    let there_and_back =
        |_| [camera.raise_need(agent), camera.time(false, || agent.hook(bash("PostToolUse", "sleep 9")))];
    report.delay("hook to dot", 50.0, (0..HOOKS_TIMED / 2).flat_map(there_and_back).collect());

    for (what, status) in [("Claude's approval to dot", "busy"), ("Esc to dot", "idle")] {
        let answer = |_| {
            agent.hook(prompt("go"));
            camera.raise_need(agent);
            camera.time(false, || write_session_file(sandbox, agent, json!({"status": status})))
        };
        report.delay(what, 300.0, (0..OTHERS_TIMED).map(answer).collect());
    }
    let (_tab, codex) = sandbox.agent("codex");
    let approve = |_| {
        codex.hook(prompt("go"));
        camera.raise_need(&codex);
        camera.time(false, || _ = codex.spawn(Job::new(&["sleep", "9"]).with("CODEX_THREAD_ID", "session-1")))
    };
    report.delay("Codex's approval to dot", 300.0, (0..OTHERS_TIMED).map(approve).collect());
    let kill = |_| {
        let (_tab, doomed) = crowd::working_tab(sandbox);
        camera.raise_need(&doomed);
        camera.time(false, || doomed.signal(Signal::KILL))
    };
    report.delay("kill -9 to dot", 300.0, (0..OTHERS_TIMED).map(kill).collect());
}

/// Returns the megabytes of an empty Tauri window, and the percentage of a core that it uses over `span`.
pub fn empty_window(screen: &Screen, span: Duration) -> (f64, f64) {
    let sandbox = &screen.sandbox;
    let empty = sandbox.spawn(sandbox.command(built("examples/empty-window")).stderr(Stdio::null()));
    screen.rect("Empty");
    sleep(SETTLING);
    (Usage::of(&empty).megabytes("Pss"), Usage::of(&empty).cpu(span))
}

pub fn start(screen: &Screen) -> Started {
    let app = screen.sandbox.spawn(screen.sandbox.app().stderr(Stdio::null()));
    screen.shows_color(BAR, GREEN);
    sleep(SETTLING);
    app
}

pub fn measure(report: &mut Report, rest: Duration) {
    let mut screen = Screen::start();
    screen.sandbox = crowd::connected(screen.sandbox);
    let (empty_megabytes, empty_cpu) = empty_window(&screen, rest / 15);
    let tabs = crowd::working_tabs(&screen.sandbox, TABS);
    let app = start(&screen);
    let usage = Usage::of(&app);
    report.at_most("the app, idle: CPU", usage.cpu(rest), 0.3, "%", &format!("an empty window {empty_cpu:.2}%"));
    let megabytes = usage.megabytes("Pss");
    let detail = format!("{megabytes:.0} MB against {empty_megabytes:.0} MB");
    report.at_most("the app's memory above an empty window's", megabytes - empty_megabytes, 25.0, "MB", &detail);

    measure_delays(report, &screen, &tabs[0].1);
    tabs[1..=10].iter().for_each(|(_, agent)| agent.hook(permission("make")));
    sleep(SETTLING);
    report.at_most("the app, ten dots pulsing: CPU", Usage::of(&app).cpu(rest / 10), 2.0, "%", "");
}
