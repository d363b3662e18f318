//! Repainting every live tab, and the heartbeat that says how that went.

use serde::Serialize;

use super::{Engine, Source, Timeouts};
use crate::{clock, files};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Heartbeat {
    pub painted: usize,
    pub floored: usize,
    pub skipped: usize,
    pub live_owners: usize,
}

impl Heartbeat {
    /// `painted` is where the tab's status came from, or `None` if it was skipped.
    pub fn count(&mut self, painted: Option<Source>) {
        self.live_owners += 1;
        *match painted {
            Some(Source::Canonical | Source::Legacy) => &mut self.painted,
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
}

impl Engine {
    pub fn backfill(&self) -> Heartbeat {
        let mut heartbeat = Heartbeat::default();
        for tab in self.owners().tabs() {
            heartbeat.count(self.start(&tab, clock::now(), Timeouts::other_tab()).ok().map(|(source, _)| source));
        }
        self.write_heartbeat(heartbeat);
        heartbeat
    }

    /// Written after the work, so that its age proves that the work was done.
    pub(crate) fn write_heartbeat(&self, heartbeat: Heartbeat) {
        let path = self.paths.expand(&self.config.backfill.heartbeat, &self.store.folder);
        if let Err(error) = files::replace_quickly(&path, format!("{:#}\n", heartbeat.to_json()).as_bytes()) {
            self.store.log(&format!("backfill: {error}"));
        }
    }
}
