//! Brings a multiplexer back attached: in the pane that held its client, or else in a terminal that is opened for it.

use std::collections::BTreeMap;
use std::rc::Rc;

use dotbar_engine::terminals::layout::NewPane;
use dotbar_engine::terminals::{Attachment, Opener, Restored};
use dotbar_engine::{Engine, attention};

use super::layout::SavedWindow;
use super::plan::{Decision, Outcome};

type TerminalKey = (&'static str, String);

fn multiplexer_of(engine: &Engine, to: &Attachment) -> Option<Box<dyn Opener>> {
    attention::openers(engine).at(&to.terminal, &to.place).ok()
}

/// Decides for a client's pane, which would open in `terminal`. `opening` has the windows that the restore opens.
pub fn decide(
    engine: &Engine,
    to: &Attachment,
    terminal: &dyn Opener,
    opening: &[(TerminalKey, String)],
    decision: &mut Decision,
) {
    let Some(multiplexer) = multiplexer_of(engine, to).filter(|multiplexer| multiplexer.key() != terminal.key()) else {
        return decision.end(Outcome::Skipped, "it cannot be attached here");
    };
    if opening.contains(&(multiplexer.key(), to.window.clone())) {
        return;
    }
    if multiplexer.attached().iter().any(|client| client.attachment.window == to.window) {
        decision.end(Outcome::Running, "already attached");
    } else if multiplexer.attach_pane(Some(to)).is_none() {
        decision.end(Outcome::Skipped, "there is nothing to attach to");
    }
}

/// What a restore has opened in multiplexers so far.
#[derive(Default)]
pub struct Attaching {
    /// The name that each window got, under its terminal and its saved name.
    names: BTreeMap<(TerminalKey, String), String>,
    /// Each multiplexer that nobody sees, with what to say if that stays so.
    unseen: BTreeMap<TerminalKey, (Rc<dyn Opener>, String)>,
}

impl Attaching {
    pub fn note(&mut self, opener: &Rc<dyn Opener>, window: &SavedWindow, restored: &Restored) {
        self.names.extend(restored.name.clone().map(|name| ((opener.key(), window.name.clone()), name)));
        if let Some(how_to_attach) = restored.unseen.clone() {
            self.unseen.entry(opener.key()).or_insert((opener.clone(), how_to_attach));
        }
    }

    pub fn pane(&self, engine: &Engine, to: &Attachment) -> Option<NewPane> {
        let multiplexer = multiplexer_of(engine, to)?;
        let window = self.names.get(&(multiplexer.key(), to.window.clone())).unwrap_or(&to.window).clone();
        multiplexer.attach_pane(Some(&Attachment { window, ..to.clone() }))
    }

    /// Attaches those that none of the `opened` panes does. Returns what the user must do themselves.
    pub fn finish(self, engine: &Engine, opened: &[&Attachment]) -> Vec<String> {
        let is_seen = |(_, place): &TerminalKey, multiplexer: &dyn Opener| {
            (opened.iter().any(|to| to.place == *place) && multiplexer.await_client())
                || attention::attach(engine, multiplexer).is_ok()
        };
        let unseen = self.unseen.into_iter().filter(|(key, (multiplexer, _))| !is_seen(key, &**multiplexer));
        unseen.map(|(_, (_, how_to_attach))| how_to_attach).collect()
    }
}
