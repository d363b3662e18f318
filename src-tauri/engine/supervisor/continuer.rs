//! Continues the sessions of an incident a few at a time, so that they do not all meet the API at once.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Instant;

use super::state::Followed;
use crate::{Engine, attention, clock};

const AT_A_TIME: usize = 3;

#[derive(Default)]
pub struct Continuer {
    /// When the last few were begun, and the thread that gives them their prompts.
    last: Option<(Instant, JoinHandle<()>)>,
}

impl Continuer {
    pub(super) fn step<'a>(&mut self, engine: &Arc<Engine>, tabs: impl Iterator<Item = &'a Followed>) {
        let pause = engine.config.incidents.stagger_seconds.duration();
        if self.last.as_ref().is_some_and(|(began, thread)| began.elapsed() < pause || !thread.is_finished()) {
            return;
        }
        let now_ms = clock::now().ms;
        let due = tabs.filter(|followed| attention::is_due(&followed.session, now_ms));
        let few: Vec<_> = due.take(AT_A_TIME).map(|followed| followed.tab.clone()).collect();
        if few.is_empty() {
            return;
        }
        let engine = engine.clone();
        let prompt_each = move || {
            for tab in few {
                if let Err(error) = attention::continue_now(&engine, &tab) {
                    engine.store.log(&format!("continue {}: {error}", tab.tty));
                }
            }
        };
        self.last = Some((Instant::now(), std::thread::spawn(prompt_each)));
    }
}
