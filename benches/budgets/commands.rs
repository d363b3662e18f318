//! What a call of `status` costs its caller. Cases take turns, so that other load hits them alike.

use std::collections::BTreeMap;

use dotbar_engine::{agents, paths};
use dotbar_rig::{Job, Sandbox, StandIn, Tab, wait_eq};

use crate::crowd::{self, MANY_TABS, TABS, change};
use crate::report::{Report, percentile};

const RUNS: usize = 201;

#[derive(Default)]
struct Times(BTreeMap<&'static str, Vec<f64>>);

impl Times {
    fn run(&mut self, case: &'static str, agent: &StandIn, job: Job) -> String {
        let outcome = agent.run(job);
        self.0.entry(case).or_default().push(outcome.took.as_secs_f64() * 1000.0);
        outcome.ok()
    }

    fn paint(&mut self, case: &'static str, (tab, agent): &(Tab, StandIn), job: Job) {
        self.run(case, agent, job);
        assert!(!tab.read().is_empty(), "{case} painted nothing");
    }

    fn scan(&mut self, case: &'static str, agent: &StandIn, program: &str, rows: usize) {
        let listed: Vec<serde_json::Value> =
            serde_json::from_str(&self.run(case, agent, Job::new(&[program, "scan", "--json"]))).unwrap();
        assert!(listed.len() >= rows, "{case} missed some tabs");
    }

    fn median(&self, case: &str) -> f64 {
        percentile(&self.0[case], 0.5)
    }

    /// Returns the ratio of two medians, and both of them in words.
    fn ratio(&self, over: &str, under: &str) -> (f64, String) {
        let (above, below) = (self.median(over), self.median(under));
        (above / below, format!("{above:.2} ms against {below:.2} ms"))
    }
}

fn common_cases(times: &mut Times, sandbox: &Sandbox, tabs: &[(Tab, StandIn)], run: usize) {
    let status = sandbox.home.join(paths::PROGRAM_UNDER_HOME).display().to_string();
    times.run("nothing", &tabs[1].1, Job::new(&["/bin/true"]).stdin(change(run)));
    times.paint("hook", &tabs[1], Job::new(&[&status, "hook", "claude"]).stdin(change(run)));
    if run.is_multiple_of(4) {
        times.scan("scan", &tabs[0].1, &status, tabs.len());
    }
}

pub fn measure(report: &mut Report) {
    let sandbox = crowd::connected(Sandbox::default());
    let mut tabs = crowd::working_tabs(&sandbox, TABS - 1);
    let tmux = sandbox.tmux();
    let (in_pane, _shell) = tmux.agent("claude", "pane");
    let installed = agents::wiring::hook_command(agents::named("claude").unwrap());
    // With no supervisor, each dialog would leave a process that keeps the title, and those would crowd the next cases.
    let as_supervisor = sandbox.hold_lock("supervisor");
    let mut times = Times::default();
    for run in 0..RUNS {
        let color = ["purple", "green"][run % 2];
        common_cases(&mut times, &sandbox, &tabs, run);
        times.paint("set", &tabs[0], Job::status(&["set", color, "x"]));
        times.run("installed", &in_pane, Job::new(&["/bin/sh", "-c", &installed]).stdin(change(run)));
        // The window is coloured after the hook has returned, and that must not run into the next case.
        wait_eq(|| tmux.ask(&in_pane.tty, "#{@dotbar_color}"), ["#00b0f0", "#00c853"][run % 2]);
    }
    for (what, case, most) in
        [("hook, against nothing", "hook", 2.0), ("installed hook in tmux, against nothing", "installed", 3.0)]
    {
        let (ratio, detail) = times.ratio(case, "nothing");
        report.at_most(what, ratio, most, "×", &detail);
    }
    println!("     set takes {:.2} ms, and scan {:.2} ms", times.median("set"), times.median("scan"));

    tabs.extend(crowd::working_tabs(&sandbox, MANY_TABS - TABS));
    let mut crowded = Times::default();
    (0..RUNS).for_each(|run| common_cases(&mut crowded, &sandbox, &tabs, run + RUNS));
    // The two sets are measured at different times, so each is taken against its own program that does nothing.
    for (case, most) in [("hook", 1.1), ("scan", 10.0)] {
        let ((many, detail), (few, _)) = (crowded.ratio(case, "nothing"), times.ratio(case, "nothing"));
        report.at_most(&format!("{case} at {MANY_TABS} tabs, against {TABS}"), many / few, most, "×", &detail);
    }

    drop(as_supervisor);
    for tab in &tabs[2..TABS] {
        times.paint("unsupervised", tab, Job::status(&["hook", "claude"]).stdin(change(0)));
    }
    println!("     a dialog's hook with no supervisor takes {:.2} ms", times.median("unsupervised"));
}
