//! Whether a tab can be painted and jumped to.

use super::{Checks, Level};
use crate::owners::Tab;
use crate::sessions::Session;
use crate::store::APPLIED;
use crate::terminals::{Identity, explain_miss};

pub(super) fn check(tab: &Tab, session: &Session, report: &mut Checks) {
    let tty = &tab.tty;
    if let Some(record) = session.record.as_ref().filter(|record| record.render_status != APPLIED) {
        let why = record.render_error.as_deref().unwrap_or("the last paint was cut short");
        report.flag(Level::Broken, tty.as_str(), why, "once the terminal takes output, run `status backfill`");
    }
    let terminal = Identity::of(&tab.owner.environment).terminal();
    match terminal.check(&tab.outer_tty()).map_err(|error| explain_miss(&tab.owner.process, error)) {
        Ok(()) => report.ok(tty.as_str(), format!("{} can be painted and jumped to", terminal.name())),
        Err(error) => {
            let remedy = error.remedy.as_deref().unwrap_or("check that the terminal's server is running");
            report.flag(Level::Warning, tty.as_str(), &error.problem, remedy);
        }
    }
}
