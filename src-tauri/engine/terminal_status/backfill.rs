//! Repainting every live tab, and the heartbeat that says how that went.

use serde::Serialize;

use super::dot_files::drop_if_contradicted;
use super::iterm_titles::{Freshness, Titles};
use crate::Engine;
use crate::owners::Tab;
use crate::status::Stamp;
use crate::store::{Record, RecordSource};
use crate::tabs::{LockedTab, Timeouts, Write};
use crate::{Result, clock, files, refusal, sessions};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Heartbeat {
    pub painted: usize,
    pub floored: usize,
    pub skipped: usize,
    pub live_owners: usize,
}

impl Heartbeat {
    /// `painted` is where the tab's status came from, or `None` if it was skipped.
    pub fn count(&mut self, painted: Option<RecordSource>) {
        self.live_owners += 1;
        *match painted {
            Some(source) if source.has_status() => &mut self.painted,
            Some(_) => &mut self.floored,
            None => &mut self.skipped,
        } += 1;
    }

    /// Live tabs of which none could be painted are a warning; no tabs at all are not.
    pub fn verdict(&self) -> &'static str {
        if self.live_owners > 0 && self.painted + self.floored == 0 { "WARN" } else { "PASS" }
    }

    pub fn to_json(self) -> serde_json::Value {
        let mut json = serde_json::json!(self);
        json["ts"] = clock::iso(clock::now().ms).into();
        json["verdict"] = self.verdict().into();
        json["status"] = self.verdict().into();
        json
    }

    /// It is written after the work, so that its age proves that the work was done.
    pub(crate) fn write(self, engine: &Engine) {
        let path = engine.paths.expand(&engine.config.backfill.heartbeat, &engine.store.folder);
        if let Err(error) = files::replace_quickly(&path, format!("{:#}\n", self.to_json()).as_bytes()) {
            engine.store.log(&format!("backfill: {error}"));
        }
    }
}

/// Repaints what the tab has, from its record or a `.dot` file, or else makes it plain green.
pub fn start(engine: &Engine, tab: &Tab, at: Stamp, timeouts: Timeouts) -> Result<(RecordSource, Record)> {
    // The terminal may take seconds to answer, so it is asked before the tab is locked.
    let titles = (sessions::of_tab(engine, tab).source == RecordSource::Legacy).then(|| Titles::get(engine));
    let mut locked = LockedTab::open(engine, tab, timeouts)?;
    if let Some(titles) = titles.filter(|titles| titles.freshness != Freshness::Stale) {
        drop_if_contradicted(&mut locked.session, &titles);
    }
    if locked.session.is_ambiguous() {
        return Err(refusal!(
            "the stored status of {} is damaged or contradicts its title", tab.tty;
            "replace it with `status set`"
        ));
    }
    locked.session.facts.floor = true;
    Ok((locked.session.source, locked.commit(Write::Repaint, at)?))
}

pub fn backfill(engine: &Engine) -> Heartbeat {
    let mut heartbeat = Heartbeat::default();
    for tab in engine.owners().tabs() {
        heartbeat.count(start(engine, &tab, clock::now(), Timeouts::other_tab()).ok().map(|(source, _)| source));
    }
    heartbeat.write(engine);
    heartbeat
}
