//! What is kept for each page that is open. A page calls itself by a name of its own choice.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::time::{Duration, Instant};

use dotbar_insight::feed::Reader;
use parking_lot::Mutex;

/// A served page cannot say that it has closed.
const KEPT: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(crate) struct Viewer {
    /// The transcript that it follows, with how far that has been read.
    pub transcript: Mutex<Option<Reader>>,
    /// How many searches of history it has begun.
    pub searches: AtomicUsize,
}

#[derive(Default)]
pub struct Viewers(Mutex<BTreeMap<String, (Instant, Arc<Viewer>)>>);

impl Viewers {
    pub(crate) fn named(&self, name: String) -> Arc<Viewer> {
        let mut all = self.0.lock();
        let (asked_at, viewer) = all.entry(name).or_insert_with(|| (Instant::now(), Arc::default()));
        *asked_at = Instant::now();
        viewer.clone()
    }

    pub fn forget(&self, name: &str) {
        self.0.lock().remove(name);
    }

    pub(super) fn forget_silent(&self) {
        self.0.lock().retain(|_, (asked_at, _)| asked_at.elapsed() < KEPT);
    }
}
