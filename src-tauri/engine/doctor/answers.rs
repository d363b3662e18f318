//! Whether answers are on, and what keeps them from working. Lost wiring is reported with its agent's hooks.

use super::{Checks, Level, START, is_supervised};
use crate::install::answers::{answered, names, too_old_for_answers};
use crate::owners::Tab;
use crate::sessions::Session;
use crate::{Engine, clock, inbox};

const SUBJECT: &str = "answers";

pub(super) fn check(engine: &Engine, report: &mut Checks) {
    let (manifest, agents) = (&engine.manifest, answered(&engine.manifest));
    if agents.is_empty() {
        return report.ok(SUBJECT, "off; `status install --answers` lets the Inbox answer and reply");
    }
    let on = format!("on for {}", names(&agents));
    match is_supervised(engine) {
        true => report.ok(SUBJECT, on),
        false => report.flag(Level::Warning, SUBJECT, on + ", but no supervisor runs to pass them on", START),
    }
    let chosen = manifest.connections.iter().filter(|connected| manifest.takes_answers(&connected.agent));
    for finding in chosen.filter_map(too_old_for_answers) {
        report.flag(Level::Warning, SUBJECT, finding, "upgrade it, then run `status install`");
    }
}

pub(super) fn check_session(engine: &Engine, tab: &Tab, session: &Session, report: &mut Checks) {
    let (agent, observed) = (tab.owner.agent, session.facts.observed(clock::now().ms));
    let mut its_folders = engine.manifest.connections_of(agent.name());
    let should_work = agent.spec().channel.is_some()
        && engine.manifest.takes_answers(agent.name())
        && its_folders.all(|connected| too_old_for_answers(connected).is_none());
    // A session that is starting, or has a dialog open, rightly takes no reply.
    if should_work
        && !observed.is_loading()
        && !observed.activity.is_dialog()
        && let Some(why) = inbox::why_unreachable(engine, tab.owner.process.id)
    {
        let finding = format!("the Inbox cannot reach {} in {}", agent.display_name(), session.facts.name());
        report.flag(Level::Warning, tab.tty.as_str(), finding, &why);
    }
}
