//! The two hosts of the supervisor: what they use, and how soon the app's dot changes on the screen.

use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox, StandIn, built};
use rustix::process::Signal;
use serde_json::json;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat};
use x11rb::rust_connection::RustConnection;

use crate::crowd::{self, TABS};
use crate::report::{Report, percentile};
use crate::screen::{GREEN, LIGHTBLUE, Rect, Screen};
use crate::usage::Usage;

const BAR: &str = "Dotbar";
/// The work of starting up is over after this long.
const SETTLING: Duration = Duration::from_secs(10);
const HOOKS_TIMED: usize = 60;
const OTHERS_TIMED: usize = 10;

pub fn measure_watch(report: &mut Report, rest: Duration) {
    let sandbox = crowd::connected(Sandbox::default());
    let _tabs = crowd::working_tabs(&sandbox, TABS);
    let watch = sandbox.watch();
    sleep(SETTLING);
    let usage = Usage::of(&watch);
    let (cpu, megabytes) = (usage.cpu(rest), usage.megabytes("Rss"));
    report.at_most("status watch, idle: CPU", cpu, 0.1, "%", "");
    report.at_most("status watch, idle: resident memory", megabytes, 12.0, "MB", "");

    drop(watch);
    crowd::offer_to_restore(&sandbox);
    let watch = sandbox.watch();
    sleep(SETTLING);
    let usage = Usage::of(&watch);
    let (with_cpu, with_megabytes) = (usage.cpu(rest), usage.megabytes("Rss"));
    assert!(sandbox.state().join("snapshots/offered").exists(), "the offer has ended");
    report.at_most("with an offer and a long history: CPU", with_cpu / cpu, 1.1, "×", &format!("{with_cpu:.2}%"));
    let detail = format!("{with_megabytes:.1} MB");
    report.at_most("with an offer and a long history: memory", with_megabytes / megabytes, 1.1, "×", &detail);
}

/// Reads the bar's pixels from the display.
struct BarCamera {
    display: RustConnection,
    bar: Rect,
}

/// Tries every seventh pixel, which cannot step over a dot. Trying all, unoptimised, takes as long as a frame.
fn shows_need(pixels: &[u8]) -> bool {
    let [blue, green, red, _] = LIGHTBLUE.to_le_bytes();
    (0..pixels.len()).step_by(4 * 7).any(|at| pixels[at] == blue && pixels[at + 1] == green && pixels[at + 2] == red)
}

impl BarCamera {
    fn look(&self) -> Vec<u8> {
        let (root, Rect { x, y, width, height }) = (self.display.setup().roots[0].root, self.bar);
        let asked =
            self.display.get_image(ImageFormat::Z_PIXMAP, root, x as i16, y as i16, width as u16, height as u16, !0);
        asked.unwrap().reply().unwrap().data
    }

    /// Returns the milliseconds from the start of `cause` until a need comes or goes.
    fn time(&self, is_coming: bool, cause: impl FnOnce()) -> f64 {
        let mut last = self.look();
        assert_ne!(shows_need(&last), is_coming);
        let began = Instant::now();
        cause();
        let took = loop {
            let (pixels, took) = (self.look(), began.elapsed());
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
    let camera = BarCamera { display: x11rb::connect(Some(&sandbox.variables["DISPLAY"])).unwrap().0, bar };
    let mut line = |what: &str, most, samples: Vec<f64>| {
        report.at_most(
            what,
            percentile(&samples, 0.95),
            most,
            "ms",
            &format!("median {:.0} ms", percentile(&samples, 0.5)),
        );
    };
    let there_and_back =
        |_| [camera.raise_need(agent), camera.time(false, || agent.hook(bash("PostToolUse", "sleep 9")))];
    line("hook to dot, 95th percentile", 50.0, (0..HOOKS_TIMED / 2).flat_map(there_and_back).collect());

    for (what, status) in [("Claude's approval to dot", "busy"), ("Esc to dot", "idle")] {
        let answer = |_| {
            agent.hook(prompt("go"));
            camera.raise_need(agent);
            camera.time(false, || write_session_file(sandbox, agent, json!({"status": status})))
        };
        line(what, 300.0, (0..OTHERS_TIMED).map(answer).collect());
    }
    let (_tab, codex) = sandbox.agent("codex");
    let approve = |_| {
        codex.hook(prompt("go"));
        camera.raise_need(&codex);
        camera.time(false, || _ = codex.spawn(Job::new(&["sleep", "9"]).with("CODEX_THREAD_ID", "session-1")))
    };
    line("Codex's approval to dot", 300.0, (0..OTHERS_TIMED).map(approve).collect());
    let kill = |_| {
        let (_tab, doomed) = crowd::working_tab(sandbox);
        camera.raise_need(&doomed);
        camera.time(false, || doomed.signal(Signal::KILL))
    };
    line("kill -9 to dot", 300.0, (0..OTHERS_TIMED).map(kill).collect());
}

pub fn measure(report: &mut Report, rest: Duration) {
    let mut screen = Screen::start();
    screen.sandbox = crowd::connected(screen.sandbox);
    let sandbox = &screen.sandbox;
    let empty = sandbox.spawn(sandbox.command(built("examples/empty-window")).stderr(Stdio::null()));
    screen.rect("Empty");
    sleep(SETTLING);
    let (empty_megabytes, empty_cpu) = (Usage::of(&empty).megabytes("Pss"), Usage::of(&empty).cpu(rest / 15));
    drop(empty);

    let tabs = crowd::working_tabs(sandbox, TABS);
    let app = sandbox.spawn(sandbox.app().stderr(Stdio::null()));
    screen.shows_color(BAR, GREEN);
    sleep(SETTLING);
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
