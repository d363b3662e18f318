//! What users of terminal_status.py need beyond the record itself. No layer below knows of this one: the `.dot` files
//! reach them as a [`Mirror`].

mod auto_bind;
mod backfill;
mod dot_files;
mod iterm_titles;
mod scan;

pub use auto_bind::{Binding, auto_bind};
pub use backfill::{Heartbeat, backfill, start};
pub use dot_files::split_title;
pub use scan::scan;

use crate::context::{Engine, Mirror};
use crate::owners::Tab;
use crate::tabs::{self, LockedTab, Timeouts};
use crate::terminals::{self, Identity};
use crate::{Result, clock, views};

/// The `.dot` files go by tty, so a container leaves them to its host.
pub(crate) fn mirror(engine: &Engine) -> Option<&'static dyn Mirror> {
    (engine.config.store.mirrors && !engine.store.is_in_container()).then_some(&dot_files::DotFiles)
}

/// Scripts that cannot pass `--force` set this variable.
pub fn is_forced() -> bool {
    std::env::var_os("CLAUDE_COLORDOTS_FORCE").is_some_and(|value| value == "1")
}

/// Writes the row's label and the agent's uptime as the title, until the next paint.
pub fn header(engine: &Engine, tab: &Tab) -> Result<String> {
    let timeouts = Timeouts::own_tab();
    let locked = LockedTab::open(engine, tab, timeouts)?;
    let now_ms = clock::now().ms;
    let row = views::row(engine, &locked.session, now_ms);
    let minutes = (now_ms - locked.session.facts.started_ms).max(0) / 60_000;
    let title = format!("{} · up {}h {}m", row.label, minutes / 60, minutes % 60);
    let look = tabs::title_look(&engine.config, &title, row.shown.is_urgent());
    terminals::write(&tab.tty, &Identity::of(&tab.owner.environment).terminal().codes(&look), timeouts.terminal)?;
    Ok(title)
}
