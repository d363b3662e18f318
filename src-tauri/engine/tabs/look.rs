//! Turns what is shown into how the tab looks, by the user's settings.

use crate::Engine;
use crate::config::{Badge, ColoredTabs, Config};
use crate::owners::Tab;
use crate::status::{Group, Shown};
use crate::terminals::{Identity, Indicator, Look, Tint};

/// The title in every place that shows it, and no colour.
pub fn title_look(config: &Config, title: &str, is_urgent: bool) -> Look {
    let paint = &config.paint;
    let badge = match paint.badge {
        _ if paint.titles_only => None,
        Badge::Never => None,
        Badge::Needs if !is_urgent => Some(String::new()),
        Badge::Needs | Badge::Always => Some(title.to_owned()),
    };
    let variable = Some(paint.user_variable.to_string()).filter(|name| !name.is_empty());
    Look { title: title.to_owned(), badge, variable, ..Look::default() }
}

/// The tab as it was before us. `was_tinted` covers a colour from before the user chose titles only.
pub(super) fn blank_look(config: &Config, was_tinted: bool) -> Look {
    let look = title_look(config, "", false);
    if config.paint.titles_only && !was_tinted {
        return look;
    }
    let badge = (config.paint.badge != Badge::Never).then(String::new);
    Look { color: Some(None), indicator: Some(None), badge, ..look }
}

pub(super) fn look(engine: &Engine, tab: &Tab, shown: &Shown, revision: u64, was_tinted: bool) -> (Look, Option<Tint>) {
    let title = shown.face.title_with(shown.mark(revision, &engine.config));
    let Some(color) =
        engine.config.colors.of(shown.face.color, shown.face.variant).filter(|_| !engine.config.paint.titles_only)
    else {
        return (Look { title, ..blank_look(&engine.config, was_tinted) }, None);
    };
    // A terminal that has a dot of its own ranks sessions by these three words.
    let (word, detail) = match shown.group {
        Group::Needs => ("waiting", shown.reason.as_str()),
        Group::Working => ("working", ""),
        Group::Finished => ("idle", shown.reason.as_str()),
        Group::Snoozed | Group::Parked | Group::Idle | Group::NotConnected => ("idle", ""),
    };
    // The terminal's own hook writes the same dot, in colours that mean other things.
    let home = &engine.paths.home;
    let is_taken = tab.owner.agent.spec().terminals_hook_file.is_some_and(|name| {
        Identity::of(&tab.owner.environment).terminal().has_own_status_hook(home, &tab.owner.folder(home).join(name))
    });
    let indicator = (!is_taken).then(|| Some(Indicator { color, word, detail: detail.to_owned() }));
    let color = Some(color).filter(|_| engine.config.paint.tabs == ColoredTabs::All || shown.group <= Group::Finished);
    let look = Look { color: Some(color), indicator, ..title_look(&engine.config, &title, shown.is_urgent()) };
    let (rank, since_ms) = shown.urgency();
    (look, color.map(|color| Tint { rank, since_ms, color }))
}
