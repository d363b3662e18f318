//! HANDOVER: delete this file. app imports `terminals::Scope`. insight/launch/mod.rs calls
//! `Openers::among(…).choose(settings.terminal)?.open(&start, settings.open_in, &Spawner::new(…))`, as
//! insight/snapshots/restore.rs does.

pub use super::Scope;
use super::layout::NewPane;
use super::{Jump, LaunchTerminal, OpenIn, Opener, Openers, Spawner};
use crate::{Engine, Result, agents};

pub struct Chosen(Box<dyn Opener>);

pub fn choose(engine: &Engine, wanted: LaunchTerminal) -> Result<Chosen> {
    Openers::among(engine.owners().tabs().iter().map(|tab| &tab.owner.environment)).choose(wanted).map(Chosen)
}

impl Chosen {
    pub fn open(&self, start: &NewPane, open_in: OpenIn) -> Result<Jump> {
        self.0.open(start, open_in, &Spawner::new(agents::ALL.iter().flat_map(|agent| agent.spec().child_variables)))
    }
}
