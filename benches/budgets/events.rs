//! What one event costs a host of the supervisor, with few tabs and with many.

use std::thread::sleep;
use std::time::{Duration, Instant};

use dotbar_rig::{Sandbox, StandIn, Started, Tab};

use crate::app;
use crate::crowd::{self, MANY_TABS, SETTLING, TABS};
use crate::report::Report;
use crate::screen::Screen;
use crate::usage::Usage;

/// Both spans end within the host's first minute, after which it repaints and saves every tab, with events or without.
const EVENTS: u32 = 220;
const GAP: Duration = Duration::from_millis(100);

/// Returns the milliseconds of CPU for each event, beyond what the host uses at rest over as long a time.
fn cost(host: &Started, tabs: &[(Tab, StandIn)]) -> f64 {
    let (usage, span) = (Usage::of(host), GAP * EVENTS);
    let (at_rest, began) = (usage.cpu(span), Instant::now());
    let at_work = std::thread::scope(|scope| {
        let measuring = scope.spawn(|| usage.cpu(span));
        for number in 0..EVENTS as usize {
            let (tab, agent) = &tabs[number / 2 % TABS];
            agent.hook(crowd::change(number));
            assert!(!tab.read().is_empty(), "an event painted nothing");
            sleep((GAP * (number as u32 + 1)).saturating_sub(began.elapsed()));
        }
        measuring.join().unwrap()
    });
    (at_work - at_rest) / 100.0 * GAP.as_secs_f64() * 1000.0
}

fn compare(report: &mut Report, name: &str, sandbox: &Sandbox, start: impl Fn() -> Started) {
    let mut tabs = crowd::working_tabs(sandbox, TABS);
    let few = cost(&start(), &tabs);
    tabs.extend(crowd::working_tabs(sandbox, MANY_TABS - TABS));
    let many = cost(&start(), &tabs);
    let what = format!("an event in {name} at {MANY_TABS} tabs, against {TABS}");
    report.at_most(&what, many / few, 2.0, "×", &format!("{many:.2} ms against {few:.2} ms"));
}

pub fn measure(report: &mut Report) {
    let sandbox = crowd::connected(Sandbox::default());
    compare(report, "status watch", &sandbox, || {
        let watch = sandbox.watch();
        sleep(SETTLING);
        watch
    });
    drop(sandbox);
    let mut screen = Screen::start();
    screen.sandbox = crowd::connected(screen.sandbox);
    compare(report, "the app", &screen.sandbox, || app::start(&screen));
}
