//! What `status watch` uses while nothing happens.

use std::thread::sleep;
use std::time::Duration;

use dotbar_rig::Sandbox;
use dotbar_rig::events::*;

use crate::crowd::{self, SETTLING, TABS};
use crate::report::Report;
use crate::usage::Usage;

/// Two idle runs differ by less than this factor.
const SAME: f64 = 1.1;

pub fn measure(report: &mut Report, rest: Duration) {
    let sandbox = crowd::connected(Sandbox::default());
    let tabs = crowd::working_tabs(&sandbox, TABS);
    let watch = sandbox.watch();
    sleep(SETTLING);
    let usage = Usage::of(&watch);
    let (cpu, megabytes) = (usage.cpu(rest), usage.megabytes("Rss"));
    report.at_most("status watch, idle: CPU", cpu, 0.1, "%", "");
    let detail = format!("{:.1} MB of it is not from a file", usage.megabytes("Anonymous"));
    report.at_most("status watch, idle: resident memory", megabytes, 12.0, "MB", &detail);

    drop(watch);
    crowd::offer_to_restore(&sandbox);
    let watch = sandbox.watch();
    sleep(SETTLING);
    let usage = Usage::of(&watch);
    let (with_cpu, with_megabytes) = (usage.cpu(rest), usage.megabytes("Rss"));
    assert!(sandbox.state().join("snapshots/offered").exists(), "the offer has ended");
    report.at_most("with an offer and a long history: CPU", with_cpu / cpu, SAME, "×", &format!("{with_cpu:.2}%"));
    let detail = format!("{with_megabytes:.1} MB");
    report.at_most("with an offer and a long history: memory", with_megabytes / megabytes, SAME, "×", &detail);

    drop((watch, tabs));
    measure_requests(report, rest, cpu);
}

fn measure_requests(report: &mut Report, rest: Duration, cpu_without: f64) {
    let sandbox = crowd::answering(Sandbox::default());
    let tabs = crowd::working_tabs(&sandbox, TABS);
    let watch = sandbox.watch();
    sleep(SETTLING);
    let before = Usage::of(&watch).megabytes("Pss");
    let asking = Vec::from_iter(tabs.iter().map(|(_, agent)| agent.ask(&sandbox, permission("make"))));
    sleep(SETTLING);
    let usage = Usage::of(&watch).with(asking.iter().map(|asking| asking.pid));
    let (cpu, megabytes) = (usage.cpu(rest), usage.megabytes("Pss"));
    assert!(asking.iter().all(|asking| asking.is_waiting()), "a request has ended");
    report.at_most("fifty requests waiting: CPU", cpu / cpu_without, SAME, "×", &format!("{cpu:.2}%"));
    report.at_most("fifty requests waiting: memory of each", (megabytes - before) / TABS as f64, 2.0, "MB", "");
}
