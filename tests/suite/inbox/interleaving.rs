//! Requests, answers from both sides and deaths of the supervisor, in an order that a seed gives. `make fuzz` tries others.

use std::process::Stdio;
use std::time::Duration;

use dotbar_rig::{Sandbox, Started, wait_until};
use serde_json::{Value, json};

use super::played::Played;
use super::{supervise, with_answers};
use crate::fuzz::mutator::{Mutator, cases};

/// A step takes far longer than a case of the other seeded tests.
const CASES_PER_STEP: usize = 3;
/// About so long passes between the start of `status answer` and the agent's hearing of it.
const RACE_MS: usize = 60;

/// A request as it was read. Every one asks for the same command, so only its id tells it from the others.
struct Seen {
    session: usize,
    dialog: usize,
    request: Value,
}

struct Desk<'a> {
    sandbox: &'a Sandbox,
    agents: Vec<Played<'a>>,
    watch: Option<Started>,
    random: Mutator,
    seen: Vec<Seen>,
    /// The session, the dialog and the verdict of each answer that was given to a request while it was open.
    given: Vec<(usize, usize, String)>,
    taken: usize,
    refused: usize,
}

impl Desk<'_> {
    fn is_open(&self, session: usize) -> bool {
        self.agents[session].verdicts().last().is_some_and(|verdict| verdict == "open")
    }

    fn ask(&mut self, session: usize) {
        let agent = &self.agents[session];
        wait_until("the last dialog to close", || agent.card()["requests"] == json!([]));
        let (dialog, request) = (agent.verdicts().len(), agent.ask("make deploy"));
        assert!(self.seen.iter().all(|seen| seen.request["id"] != request["id"]), "an id came twice");
        self.seen.push(Seen { session, dialog, request });
    }

    /// Mostly the session's newest request, but also a stale one or another session's.
    fn pick_request(&mut self, session: usize) -> usize {
        let newest = self.seen.iter().rposition(|seen| seen.session == session);
        newest.filter(|_| self.random.below(4) > 0).unwrap_or_else(|| self.random.below(self.seen.len()))
    }

    /// `meanwhile` happens at some moment while the answer is on its way.
    fn answer(&mut self, session: usize, meanwhile: Option<fn(&mut Self, usize)>) {
        let index = self.pick_request(session);
        let Seen { session: own, dialog, request } = &self.seen[index];
        let (dialog, id) = (*dialog, request["id"].as_str().unwrap().to_owned());
        let may_arrive = *own == session && self.agents[session].verdicts()[dialog] == "open";
        let must_arrive = may_arrive && meanwhile.is_none() && {
            let listed = self.agents[session].card()["requests"][0].take();
            listed["id"] == *id && listed["answerable"] == true
        };
        let message = format!("answer {}", self.taken + self.refused);
        let (how, verdict) = match self.random.below(2) {
            0 => (vec!["allow"], "allow".to_owned()),
            _ => (vec!["deny", "--message", &message], format!("deny: {message}")),
        };
        self.given.extend(may_arrive.then(|| (session, dialog, verdict.clone())));
        let mut command = self.sandbox.command("status");
        command.args(["answer", &self.agents[session].tab.tty, &id]).args(how).stderr(Stdio::null());
        let mut answering = self.sandbox.spawn(&mut command);
        if let Some(meanwhile) = meanwhile {
            std::thread::sleep(Duration::from_millis(self.random.below(RACE_MS) as u64));
            meanwhile(self, session);
        }
        if answering.0.wait().unwrap().success() {
            assert!(may_arrive, "an answer to a request that was not open was taken");
            // Claude does not say who closed a dialog, so in a dead heat the tab's answer may be the one that counted.
            let counted = &self.agents[session].verdicts()[dialog];
            assert!(*counted == verdict || (meanwhile.is_some() && counted == "tab"), "{counted} for {verdict}");
            self.taken += 1;
        } else {
            assert!(!must_arrive, "an answer to an open request was refused");
            // What was refused must not arrive either, unless the supervisor died before it could say so.
            if may_arrive && self.watch.is_some() {
                self.given.pop();
            }
            self.refused += 1;
        }
    }

    fn settle_in_tab(&mut self, session: usize) {
        if self.is_open(session) {
            self.agents[session].settle_in_tab();
        }
    }

    fn kill_supervisor(&mut self, _: usize) {
        self.watch = None;
    }

    fn step(&mut self) {
        let session = self.random.below(self.agents.len());
        if self.watch.is_none() && self.random.below(2) == 0 {
            self.watch = Some(supervise(self.sandbox));
        }
        match self.random.below(20) {
            3.. if !self.is_open(session) => self.ask(session),
            0..11 => self.answer(session, None),
            11..15 => self.settle_in_tab(session),
            15..18 => self.answer(session, Some(Self::settle_in_tab)),
            18 => self.answer(session, Some(Self::kill_supervisor)),
            _ => self.kill_supervisor(session),
        }
    }
}

#[test]
fn no_answer_strays_none_is_invented_and_nothing_is_left_waiting() {
    let (sandbox, watch) = with_answers(&["claude", "codex", "opencode"]);
    let agents = ["codex", "claude", "claude", "opencode", "opencode"].map(|name| Played::start(&sandbox, name)).into();
    let (random, (seen, given, taken, refused)) = (Mutator::new([]), Default::default());
    let mut desk = Desk { sandbox: &sandbox, agents, watch: Some(watch), random, seen, given, taken, refused };
    desk.ask(0);
    (0..cases() / CASES_PER_STEP).for_each(|_| desk.step());

    (0..desk.agents.len()).for_each(|session| desk.settle_in_tab(session));
    for (session, agent) in desk.agents.iter().enumerate() {
        wait_until("nothing to wait", || !agent.is_held());
        for (dialog, verdict) in agent.verdicts().into_iter().enumerate().filter(|(_, verdict)| verdict != "tab") {
            assert!(desk.given.contains(&(session, dialog, verdict.clone())), "{} got {verdict:?}", agent.name);
        }
        assert_eq!(agent.prompts(), ["go"]);
    }
    println!("{} requests; {} answers taken and {} refused", desk.seen.len(), desk.taken, desk.refused);
    assert!(desk.taken > 0 && desk.refused > 0);
}
