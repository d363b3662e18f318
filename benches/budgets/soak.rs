//! A long flood of events, after which every state must be right and nothing may have grown.

use std::time::{Duration, Instant};

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox, StandIn, Started, Tab, wait_eq};

use crate::crowd::{self, TABS};
use crate::report::Report;
use crate::usage::Usage;

const EVENTS_A_SECOND: usize = 200;
const SENDERS: usize = 5;

/// Returns how many events were sent.
fn flood(tabs: &mut [(Tab, StandIn)], span: Duration) -> usize {
    let (began, gap) = (Instant::now(), Duration::from_secs(1) * SENDERS as u32 / EVENTS_A_SECOND as u32);
    let send = move |tabs: &mut [(Tab, StandIn)]| {
        let mut sent = 0;
        while began.elapsed() < span {
            std::thread::sleep((gap * sent as u32).saturating_sub(began.elapsed()));
            let ((tab, agent), step) = (&tabs[sent % tabs.len()], sent / tabs.len());
            let command = format!("make {}", step / 5);
            let turn = [
                prompt("go"),
                bash("PreToolUse", &command),
                permission(&command),
                bash("PostToolUse", &command),
                stop("Done."),
            ];
            agent.hook(turn[step % turn.len()].clone());
            tab.read();
            sent += 1;
        }
        sent
    };
    std::thread::scope(|scope| {
        let senders: Vec<_> = tabs.chunks_mut(TABS / SENDERS).map(|tabs| scope.spawn(move || send(tabs))).collect();
        senders.into_iter().map(|sender| sender.join().unwrap()).sum()
    })
}

/// Lets the supervisor catch up, and returns its megabytes, its descriptors and the state folder's kilobytes.
fn resources_held(sandbox: &Sandbox, watch: &Started) -> [f64; 3] {
    std::thread::sleep(Duration::from_secs(2));
    let disk = sandbox.run(Job::shell("du -sk --apparent-size ~/.local/state | cut -f1")).ok();
    [Usage::of(watch).megabytes("Rss"), Usage::of(watch).descriptors() as f64, disk.trim().parse().unwrap()]
}

pub fn measure(report: &mut Report, span: Duration) {
    let sandbox = crowd::connected(Sandbox::default());
    let mut tabs = crowd::working_tabs(&sandbox, TABS);
    let watch = sandbox.watch();
    // By then each record's bounded lists are full.
    let first_part = span / 4;
    let mut sent = flood(&mut tabs, first_part);
    let early = resources_held(&sandbox, &watch);
    sent += flood(&mut tabs, span - first_part);
    let late = resources_held(&sandbox, &watch);

    let endings = [
        (stop("Done."), "done", "00ff78"),
        (permission("rm"), "permission", "00b0f0"),
        (prompt("go"), "working", "00c853"),
    ];
    for ((tab, agent), (event, activity, color)) in tabs.iter().zip(endings.iter().cycle()) {
        agent.hook(event.clone());
        wait_eq(|| (agent.row()["activity"].clone(), tab.shows("colour")), ((*activity).into(), (*color).to_owned()));
    }
    let detail = format!("{sent} events; all {TABS} final states are right");
    report.at_least(
        "soak: events a second",
        sent as f64 / span.as_secs_f64(),
        0.99 * EVENTS_A_SECOND as f64,
        "",
        &detail,
    );
    for (index, (what, most, unit)) in
        [("memory", 1.0, "MB"), ("descriptors", 0.0, ""), ("disk", 50.0, "kB")].into_iter().enumerate()
    {
        let detail = format!("{:.1} after a quarter of it, {:.1} at its end", early[index], late[index]);
        report.at_most(&format!("soak: growth of {what}"), late[index] - early[index], most, unit, &detail);
    }
}
