//! A session's card. A page names a session by its key, and a past one by its id.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use dotbar_engine::agents::request::TextForm;
use dotbar_engine::{Engine, agents, attention, child, sessions, tabs, text};
use dotbar_insight::card::{self, Card};
use dotbar_insight::history::{self, Past};
use serde::Serialize;

use crate::markdown::{self, Piece};
use crate::state::Shared;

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

impl DrawnCard {
    /// A request's text is not masked, since it is approved as it is written.
    pub(crate) fn only_to_read(self) -> Self {
        let card = Card { requests: Vec::new(), can_reply: false, why_no_reply: None, ..self.card };
        Self { card, answer: self.answer, plans: BTreeMap::new(), answers_are_off: false }
    }
}

pub fn card(shared: &Shared, engine: &Engine, key: String) -> Result<DrawnCard> {
    let session = match shared.board.tile(&key)?.tty {
        Some(_) => Some(sessions::of_tab(engine, &tabs::with_key(engine, &key)?)),
        None => sessions::awake(engine).into_iter().find(|session| session.key() == key),
    };
    let session = session.context("that session has ended")?;
    let agent = session.agent();
    let is_reachable = session.tty.is_some() && session.remote_place().is_none() && agent.spec().channel.is_some();
    Ok(drawn(card::of(engine, &session), is_reachable && !engine.manifest.takes_answers(agent.name())))
}

/// The page names a session, never a URL.
pub fn open_ticket(shared: &Shared, _: &Engine, key: String) -> Result<()> {
    Ok(child::open_url(&shared.board.tile(&key)?.ticket_url.clone().context("tickets.url is not set")?)?)
}

/// `since_ms` names the turn that was read.
pub fn mark_seen(shared: &Shared, engine: &Engine, key: String, since_ms: i64) -> Result<()> {
    let tile = shared.board.tile(&key)?;
    match tile.tty {
        Some(_) => attention::mark_seen(engine, &tabs::with_key(engine, &key)?, since_ms),
        None if tile.since_ms == since_ms => tabs::acknowledge_tabless(engine, &key)?,
        None => {}
    }
    Ok(())
}

pub fn open_link(_: &Shared, _: &Engine, url: String) -> Result<()> {
    let url = markdown::web_address(&url).context("Only http and https links are opened.")?;
    Ok(child::open_url(url.as_str())?)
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
pub fn ended_sessions(_: &Shared, engine: &Engine) -> Result<Vec<EndedSession>> {
    let ended = |past: Past| EndedSession {
        agent: agents::named(past.agent).map_or(past.agent, |agent| agent.display_name()),
        folder: text::printable(&engine.paths.abbreviate(Path::new(&past.cwd))),
        id: past.id,
        title: past.title,
        updated_ms: past.updated_ms,
    };
    let all = history::all(engine);
    Ok(all.into_iter().filter(|past| !past.live).map(ended).collect())
}

pub fn past_card(_: &Shared, engine: &Engine, id: String) -> Result<DrawnCard> {
    Ok(drawn(card::of_past(&history::find(engine, &id)?), false))
}
