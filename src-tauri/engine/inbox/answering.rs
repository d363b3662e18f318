//! What the supervisor does for a user who looks, answers or replies.

use std::thread::sleep;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::held::{Held, is_fresh};
use super::open::{self, OpenRequest};
use super::session_of;
use super::shown::visible;
use crate::agents::channel::{Channel, Line, Reach};
use crate::agents::request::{Answer, Question, outdated};
use crate::process::ProcessId;
use crate::sessions::Session;
use crate::status::{Given, Stamp};
use crate::tabs::{self, Timeouts};
use crate::{Engine, Error, Result, clock, refusal};

/// A channel starts nothing later than this, so that its outcome comes while the caller still waits.
const STARTING: Duration = Duration::from_secs(8);
/// How long an agent has to close a dialog after its hook gave the decision.
const CLOSING: Duration = Duration::from_secs(5);
const LOOK_AGAIN: Duration = Duration::from_millis(15);

#[derive(Default, Serialize, Deserialize)]
pub struct Listing {
    pub requests: Vec<Listed>,
    pub why_no_reply: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Listed {
    pub id: String,
    pub open: OpenRequest,
    /// Why only the tab can answer it.
    pub why: Option<String>,
}

/// The session's channel, or why the user must go to its tab.
pub fn channel_of(engine: &Engine, session: &Session) -> Result<&'static dyn Channel, String> {
    let agent = session.agent();
    if let Some(place) = session.remote_place() {
        return Err(format!("It runs in {place}, so only its tab can reach it."));
    }
    let channel =
        agent.spec().channel.ok_or_else(|| format!("{} is reached only in its tab.", agent.display_name()))?;
    if !engine.manifest.takes_answers(agent.name()) {
        return Err("Answers are off. Turn them on in Settings, or with `status install --answers`.".to_owned());
    }
    Ok(channel)
}

/// A daemon is reached without a hook or a listener, so this needs no supervisor.
pub fn interrupt(engine: &Engine, session: &Session) -> Result<()> {
    let answering =
        Answering { engine, held: &Held::default(), session: session.clone(), until: Instant::now() + STARTING };
    answering.through_channel(None, |channel, reach| channel.interrupt(reach)).map_err(Error::refused)?
}

/// One session as it is at this moment.
pub struct Answering<'a> {
    engine: &'a Engine,
    held: &'a Held,
    session: Session,
    until: Instant,
}

impl<'a> Answering<'a> {
    pub fn new(engine: &'a Engine, held: &'a Held, owner: ProcessId) -> Result<Self> {
        let until = Instant::now() + STARTING;
        loop {
            let session = session_of(engine, owner)?;
            let is_on_its_way = |at: Stamp| is_fresh(at) && !held.was_told(owner, at);
            let is_local = session.remote_place().is_none();
            if !(is_local && session.facts.open_dialogs().iter().any(|(_, dialog)| is_on_its_way(dialog.at))) {
                return Ok(Self { engine, held, session, until });
            }
            sleep(LOOK_AGAIN);
        }
    }

    fn owner(&self) -> ProcessId {
        self.session.owner.process.id
    }

    /// `at` is the stamp of the request in hand.
    fn through_channel<T>(&self, at: Option<Stamp>, act: impl FnOnce(&dyn Channel, &Reach) -> T) -> Result<T, String> {
        let Session { owner: running, facts, daemon, .. } = &self.session;
        let hook = at.and_then(|at| self.held.hook(self.owner(), at));
        let listener = self.held.listener(daemon.unwrap_or(self.owner()));
        let reach = Reach {
            folder: &running.folder(&self.engine.paths.home),
            running,
            facts,
            daemon: *daemon,
            until: self.until,
            hook: hook.as_deref().map(|line| line as &dyn Line),
            listener: listener.as_deref().map(|line| line as &dyn Line),
        };
        Ok(act(channel_of(self.engine, &self.session)?, &reach))
    }

    fn open_requests(&self) -> Vec<OpenRequest> {
        let mut open = open::of_dialogs(&self.session, |at| self.held.request(self.owner(), at));
        let Some(since_ms) = open.iter().find(|open| open.thread.is_empty()).map(|open| open.since_ms) else {
            return open;
        };
        match self.through_channel(None, |channel, reach| channel.requests(reach)) {
            // With none listed, the dialog is one that the agent's own interface raised, or it has just closed.
            Ok(Some(Ok(listed))) if !listed.is_empty() => {
                open.retain(|open| !open.thread.is_empty());
                let thread = String::new;
                let of_main = |request| OpenRequest { at: None, since_ms, thread: thread(), request, untold: None };
                open.extend(listed.into_iter().map(of_main));
                open.sort_by_key(|open| open.since_ms);
            }
            Ok(Some(Err(error))) => open.iter_mut().for_each(|open| {
                open.request.tab_only = Some(format!("Dotbar cannot reach it: {}.", error.problem));
            }),
            _ => {}
        }
        open
    }

    fn check_answerable(&self, open: &OpenRequest) -> Result<(), String> {
        let possible =
            self.through_channel(open.at, |channel, reach| channel.can_answer(reach, &open.thread, &open.request))?;
        open.request.tab_only.clone().map_or(possible.map_err(str::to_owned), Err)
    }

    fn check_reply(&self) -> Result<(), String> {
        self.through_channel(None, |channel, reach| channel.can_reply(reach))??;
        if self.session.facts.observed(clock::now().ms).activity.is_dialog() {
            return Err("A request is open, and a reply does not answer it.".to_owned());
        }
        Ok(())
    }

    pub fn list(&self) -> Listing {
        let judged =
            |open: OpenRequest| Listed { id: open.id(&self.session), why: self.check_answerable(&open).err(), open };
        let requests = self.open_requests().into_iter().map(judged).collect();
        Listing { requests, why_no_reply: self.check_reply().err() }
    }

    pub fn answer(&self, id: &str, answer: Answer) -> Result<()> {
        channel_of(self.engine, &self.session).map_err(Error::refused)?;
        let all = self.open_requests();
        let open = all.iter().find(|open| open.id(&self.session) == id).ok_or_else(outdated)?;
        self.check_answerable(open).map_err(Error::refused)?;
        let answer = open.request.complete(with_true_labels(answer, &open.request.questions))?;
        // A hook only knows that it printed the decision, so its dialog is seen to close. Nothing shows that
        // while another stays open, and any other channel has heard from the agent.
        let awaited = open.at.filter(|&at| all.len() == 1 && self.held.hook(self.owner(), at).is_some());
        let sent = self.through_channel(open.at, |channel, reach| channel.answer(reach, &open.request, &answer));
        sent.map_err(Error::refused)??;
        let taken = awaited.map_or(Ok(()), |at| self.await_closing(at));
        let given = match answer {
            Answer::Allow { .. } => Given::Allowed,
            Answer::Deny { .. } => Given::Denied,
            Answer::Picks(_) => Given::Picked,
        };
        self.note(given, &if awaited.is_some() { Vec::new() } else { self.dialogs_of(open, &all) });
        taken
    }

    /// The dialogs that an answer to this request closes.
    fn dialogs_of(&self, open: &OpenRequest, all: &[OpenRequest]) -> Vec<Stamp> {
        let listed = || all.iter().filter(|other| other.at.is_none());
        let is_only_listed = listed().count() == 1;
        // Two requests for the same call share a dialog.
        let has_twin = listed().filter(|other| other.request.call == open.request.call).count() > 1;
        let dialogs = self.session.facts.open_dialogs().into_iter().filter(|(thread, dialog)| match open.at {
            Some(at) => dialog.at == at,
            None => thread.is_empty() && !has_twin && (is_only_listed || dialog.value.call == open.request.call),
        });
        dialogs.map(|(_, dialog)| dialog.at).collect()
    }

    fn await_closing(&self, at: Stamp) -> Result<()> {
        let began = Instant::now();
        while session_of(self.engine, self.owner()).is_ok_and(|session| session.facts.is_dialog_open(at)) {
            if began.elapsed() > CLOSING {
                return Err(
                    refusal!("the agent was given the answer, but its dialog is still open"; "look at its tab"),
                );
            }
            sleep(LOOK_AGAIN);
        }
        Ok(())
    }

    pub fn reply(&self, session_id: &str, text: &str) -> Result<()> {
        channel_of(self.engine, &self.session).map_err(Error::refused)?;
        if self.session.facts.session_id() != session_id {
            return Err(refusal!("the tab shows another conversation now"; "look at it again"));
        }
        if text.trim().is_empty() {
            return Err(refusal!("the reply is empty"));
        }
        self.check_reply().map_err(Error::refused)?;
        self.through_channel(None, |channel, reach| channel.reply(reach, text)).map_err(Error::refused)??;
        self.note(Given::Replied, &[]);
        Ok(())
    }

    /// The agent has the answer whatever becomes of the record, so a failure is only logged.
    fn note(&self, given: Given, closed: &[Stamp]) {
        let (Some(tab), at) = (self.session.tab(), clock::now()) else { return };
        let noted = tabs::observe(self.engine, &tab, Timeouts::other_tab(), at, |session| {
            session.facts.note_answer(given, closed, at);
        });
        noted.unwrap_or_else(|error| self.engine.store.log(&format!("answer in {}: {error}", tab.tty)));
    }
}

/// The user picks a label as it is shown, which may have characters spelled out.
fn with_true_labels(mut answer: Answer, questions: &[Question]) -> Answer {
    if let Answer::Picks(picks) = &mut answer {
        for (chosen, asked) in picks.iter_mut().zip(questions) {
            for pick in chosen {
                asked.options.iter().find(|label| visible(label) == *pick).inspect(|label| pick.clone_from(label));
            }
        }
    }
    answer
}
