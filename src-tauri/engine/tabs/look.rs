//! Turns what is shown into how the tab looks, by the user's settings.

use super::Engine;
use crate::config::Badge;
use crate::owners::Tab;
use crate::status::{Group, Shown};
use crate::terminals::{Indicator, Look, Tint};

impl Engine {
    /// The title in every place that shows it, and no colour.
    pub(super) fn title_look(&self, title: &str, is_urgent: bool) -> Look {
        let paint = &self.config.paint;
        let badge = match paint.badge {
            _ if paint.titles_only => None,
            Badge::Never => None,
            Badge::Needs if !is_urgent => Some(String::new()),
            Badge::Needs | Badge::Always => Some(title.to_owned()),
        };
        let variable = Some(paint.user_variable.to_string()).filter(|name| !name.is_empty());
        Look { title: title.to_owned(), badge, variable, ..Look::default() }
    }

    /// As the tab was before us. `was_tinted` covers a colour from before the user chose titles only.
    pub(super) fn blank_look(&self, was_tinted: bool) -> Look {
        let look = self.title_look("", false);
        if self.config.paint.titles_only && !was_tinted {
            return look;
        }
        let badge = (self.config.paint.badge != Badge::Never).then(String::new);
        Look { color: Some(None), indicator: Some(None), badge, ..look }
    }

    pub(super) fn look(&self, tab: &Tab, shown: &Shown, revision: u64, was_tinted: bool) -> (Look, Option<Tint>) {
        let title = shown.face.title_with(shown.mark(revision, &self.config));
        let Some(color) =
            self.config.colors.of(shown.face.color, shown.face.variant).filter(|_| !self.config.paint.titles_only)
        else {
            return (Look { title, ..self.blank_look(was_tinted) }, None);
        };
        // iTerm2 ranks sessions by these three words.
        let (word, detail) = match shown.group {
            Group::Needs => ("waiting", shown.reason.as_str()),
            Group::Working => ("working", ""),
            Group::Finished => ("idle", shown.reason.as_str()),
            Group::Snoozed | Group::Parked | Group::Idle | Group::NotConnected => ("idle", ""),
        };
        let indicator =
            (!self.has_iterms_own_hook(tab)).then(|| Some(Indicator { color, word, detail: detail.to_owned() }));
        let look = Look { color: Some(Some(color)), indicator, ..self.title_look(&title, shown.is_urgent()) };
        let (rank, since_ms) = shown.urgency();
        (look, Some(Tint { rank, since_ms, color }))
    }

    /// iTerm2's `cc-status` writes the same dot, in colours that mean other things.
    fn has_iterms_own_hook(&self, tab: &Tab) -> bool {
        tab.owner.agent.name() == "claude"
            && self.paths.home.join(".config/iterm2/cc-status").symlink_metadata().is_ok()
    }
}
