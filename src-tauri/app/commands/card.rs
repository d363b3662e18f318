//! A session's card, and what the user says back. A page names a session by its key, and a past one by its id.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use dotbar_engine::agents::request::{Answer, TextForm};
use dotbar_engine::{Engine, agents, attention, child, inbox, sessions, tabs, text};
use dotbar_insight::card::{self, Card};
use dotbar_insight::history::{self, Past, Search};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tauri::{AppHandle, Manager};

use crate::markdown::{self, Piece};
use crate::state::LiveBoard;

#[derive(Serialize, ts_rs::TS)]
pub struct DrawnCard {
    card: Card,
    /// The card's answer, rendered.
    answer: Vec<Piece>,
    /// Each request that is in Markdown, rendered, by its id.
    plans: BTreeMap<String, Vec<Piece>>,
    /// Answering from here is possible for this session, but has not been turned on.
    answers_are_off: bool,
}

fn drawn(mut card: Card, answers_are_off: bool) -> DrawnCard {
    let answer = markdown::answer(&card.answer.take().unwrap_or_default());
    let plans = card.requests.iter().filter(|request| request.form == TextForm::Markdown);
    let plans = plans.map(|plan| (plan.id.clone(), markdown::request(&plan.text))).collect();
    DrawnCard { card, answer, plans, answers_are_off }
}

pub fn card(app: &AppHandle, engine: &Engine, key: String) -> Result<DrawnCard> {
    let session = match app.state::<LiveBoard>().tile(&key)?.tty {
        Some(_) => Some(sessions::of_tab(engine, &tabs::with_key(engine, &key)?)),
        None => sessions::awake(engine).into_iter().find(|session| session.key() == key),
    };
    let session = session.context("that session has ended")?;
    let agent = session.agent();
    let is_reachable = session.tty.is_some() && session.remote_place().is_none() && agent.spec().channel.is_some();
    Ok(drawn(card::of(engine, &session), is_reachable && !engine.manifest.takes_answers(agent.name())))
}

pub fn answer(app: &AppHandle, engine: &Engine, key: String, id: String, answer: Answer) -> Result<()> {
    let tab = app.state::<LiveBoard>().tab(engine, &key)?;
    Ok(inbox::answer(engine, tab.owner.process.id, &id, answer)?)
}

pub fn reply(app: &AppHandle, engine: &Engine, key: String, session_id: String, text: String) -> Result<()> {
    let tab = app.state::<LiveBoard>().tab(engine, &key)?;
    Ok(inbox::reply(engine, tab.owner.process.id, &session_id, &text)?)
}

/// `since_ms` names the turn that was read.
pub fn mark_seen(app: &AppHandle, engine: &Engine, key: String, since_ms: i64) -> Result<()> {
    let tile = app.state::<LiveBoard>().tile(&key)?;
    match tile.tty {
        Some(_) => attention::mark_seen(engine, &tabs::with_key(engine, &key)?, since_ms),
        None if tile.since_ms == since_ms => tabs::acknowledge_tabless(engine, &key)?,
        None => {}
    }
    Ok(())
}

pub fn open_link(_: &AppHandle, _: &Engine, url: String) -> Result<()> {
    let url = markdown::web_address(&url).context("Only http and https links are opened.")?;
    Ok(child::open_url(url.as_str())?)
}

/// What the user has half typed to a session.
#[derive(Clone, Serialize, Deserialize, ts_rs::TS)]
pub struct Draft {
    text: String,
    /// The conversation that it was written to.
    session_id: String,
    /// The request that it was written for, or empty for a reply.
    request: String,
}

/// The app keeps them, by session, since both windows show them and the panel's page ends when it closes.
#[derive(Default)]
pub struct Drafts(Mutex<BTreeMap<String, Draft>>);

pub fn drafts(app: &AppHandle) -> BTreeMap<String, Draft> {
    app.state::<Drafts>().0.lock().clone()
}

pub fn keep_draft(app: &AppHandle, key: String, draft: Option<Draft>) {
    let mut drafts = app.state::<Drafts>().inner().0.lock();
    match draft {
        Some(draft) => drafts.insert(key, draft),
        None => drafts.remove(&key),
    };
}

#[derive(Serialize, ts_rs::TS)]
pub struct EndedSession {
    id: String,
    agent: &'static str,
    title: String,
    folder: String,
    updated_ms: i64,
}

/// The newest comes first.
pub fn ended_sessions(_: &AppHandle, engine: &Engine) -> Result<Vec<EndedSession>> {
    let ended = |past: Past| EndedSession {
        agent: agents::named(past.agent).map_or(past.agent, |agent| agent.display_name()),
        folder: text::printable(&engine.paths.abbreviate(Path::new(&past.cwd))),
        id: past.id,
        title: past.title,
        updated_ms: past.updated_ms,
    };
    let all = history::list(engine, &Search::default(), &|_, _| true);
    Ok(all.into_iter().filter(|past| !past.live).map(ended).collect())
}

pub fn past_card(_: &AppHandle, engine: &Engine, id: String) -> Result<DrawnCard> {
    Ok(drawn(card::of_past(&history::find(engine, &id)?), false))
}
