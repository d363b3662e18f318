//! A theme whose formats set their own background hides a window's style. Such a window gets a mark in front.

use super::{COLOR_OPTION, Tmux, set_option};
use crate::{Result, refusal};

/// Each format of a window's entry in the status line, and where a window's own is kept while it is marked.
pub const FORMATS: [(&str, &str); 2] =
    [("window-status-format", "@dotbar_was_format"), ("window-status-current-format", "@dotbar_was_current_format")];
/// This stands before the theme's first style, so it is drawn in the window's.
const MARK: &str = "#{?@dotbar_color, ● ,}";
/// Unlike the mark, this can follow any style of the theme's.
const RESTYLE: &str = "#{?@dotbar_color,#[#{window-status-style}],}";

/// Cuts a format after each style, and says whether the piece ends in one that sets a background.
fn pieces(format: &str) -> impl Iterator<Item = (&str, bool)> {
    format.split_inclusive(']').map(|piece| {
        let style = piece.rsplit_once("#[").map_or("", |(_, style)| style);
        (piece, style.split("bg=").skip(1).any(|color| !color.starts_with("default")))
    })
}

fn hides_color(format: &str) -> bool {
    !format.contains(COLOR_OPTION) && pieces(format).any(|(_, sets_background)| sets_background)
}

/// The line of tmux.conf with which this format gives way to a window's colour.
fn mended(name: &str, format: &str) -> String {
    let restyled =
        pieces(format).flat_map(|(piece, sets_background)| [piece, if sets_background { RESTYLE } else { "" }]);
    format!("set -g {name} '{}'", restyled.collect::<String>().replace('\'', r"'\''"))
}

impl Tmux {
    /// Returns the commands that give each window the mark if it needs one, and else its own format back. Each window
    /// comes with whether it has a colour, its format as it is, and the one that is kept for it.
    pub(super) fn mark_windows<'a>(
        &self,
        (name, was): (&str, &str),
        windows: impl Iterator<Item = (&'a str, bool, &'a str, &'a str)> + Clone,
    ) -> Result<Vec<Vec<String>>> {
        // A marked window has a copy of the theme's format, which may have changed since.
        let is_any_marked = windows.clone().any(|(_, _, shown, _)| shown.starts_with(MARK));
        let global = if is_any_marked { self.option(&["-g", name])?.unwrap_or_default() } else { String::new() };
        let mut commands = Vec::new();
        for (window, has_color, shown, kept) in windows {
            let (is_marked, kept) = (shown.starts_with(MARK), Some(kept).filter(|kept| !kept.is_empty()));
            let plain = if is_marked { kept.unwrap_or(&global) } else { shown };
            let mut set = |name, value: Option<&str>| commands.push(set_option(window, name, value));
            if has_color && hides_color(plain) {
                if !is_marked {
                    set(was, self.option(&["-t", window, name])?.as_deref());
                }
                if shown.strip_prefix(MARK) != Some(plain) {
                    set(name, Some(&format!("{MARK}{plain}")));
                }
            } else if is_marked {
                set(name, kept);
                set(was, None);
            }
        }
        Ok(commands)
    }

    /// Fails, with the lines that mend it, if the theme leaves a window only the mark.
    pub(super) fn check_theme(&self) -> Result<()> {
        let mut lines = Vec::new();
        for (name, _) in FORMATS {
            lines.extend(self.option(&["-g", name])?.filter(|format| hides_color(format)).map(|it| mended(name, &it)));
        }
        if lines.is_empty() {
            return Ok(());
        }
        Err(refusal!(
            "tmux's theme hides a window's colour, so only a mark before its name has it";
            "to colour the name too, end tmux.conf with this line and reload it: {}", lines.join(" ; ")
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_background_of_its_own_hides_the_colour() {
        for format in ["#I:#W#{?window_flags,#{window_flags}, }", "#[fg=red,bg=default]#W", "[bg=x] #W"] {
            assert!(!hides_color(format), "{format}");
        }
        let themed = "#[fg=white]#[bg=#44475a] #I #W";
        assert!(hides_color(themed) && !hides_color(&mended("name", themed)));
    }
}
