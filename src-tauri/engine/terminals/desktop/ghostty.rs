//! Ghostty: tabs by AppleScript on macOS, and elsewhere a window for each pane.

use super::build::{self, Builder};
use super::launcher::Launcher;
use super::{Desktop, Restored, spawn};
use crate::terminals::OpenIn;
use crate::terminals::layout::{Start, Window};
use crate::terminals::{Jump, macos};
use crate::{Result, child, refusal};

/// Takes `new`, `front` or a window's id, and prints the id of the window that got the tab.
pub const MAKE: &str = r#"on run argv
set {wanted, launcher, heading} to argv
tell application id "com.mitchellh.ghostty"
    set setup to new surface configuration
    set command of setup to launcher
    if wanted is "front" and (count windows) > 0 then set wanted to id of front window
    if (get id of windows) contains {wanted} then
        set theWindow to window id wanted
        set theTab to new tab in theWindow with configuration setup
    else
        set theWindow to new window with configuration setup
        set theTab to selected tab of theWindow
    end if
    try
        if heading is not "" then perform action ("set_tab_title:" & heading) on (focused terminal of theTab)
        focus (focused terminal of theTab)
    end try
    activate
    return id of theWindow
end tell
end run"#;

pub struct Ghostty;

/// The window that gets the tabs, as `MAKE` takes it.
struct Making(String);

impl Builder for Making {
    type Pane = ();

    fn tab(&mut self, title: &str, start: &Start) -> Result<()> {
        let launcher = Launcher::of(start, title)?;
        if macos::can_script() {
            // With no dictionary to explain its words, the script does not compile.
            self.0 =
                spawn::script("Ghostty", MAKE, &[&self.0, &launcher.command(), title]).map_err(|error| {
                    match ["(-2740)", "(-2741)"].iter().any(|code| error.to_string().contains(code)) {
                        true => refusal!("opening a tab needs Ghostty 1.3 or later"; "update it"),
                        false => error,
                    }
                })?;
        } else {
            spawn::detached(&child::find("ghostty")?, &["-e".to_owned(), "/bin/sh".to_owned(), launcher.path()])?;
        }
        launcher.leave();
        Ok(())
    }

    fn show(&mut self, (): &()) -> Result<Jump> {
        Ok(Jump::Exact)
    }
}

impl Desktop for Ghostty {
    fn name(&self) -> String {
        "ghostty".to_owned()
    }

    fn open(&self, start: &Start, open_in: OpenIn) -> Result<Jump> {
        build::open(&mut Making(if open_in == OpenIn::Tab { "front" } else { "new" }.to_owned()), start)
    }

    fn restore(&self, window: &Window<Start>) -> Result<Restored> {
        let restored = build::restore(&mut Making("new".to_owned()), window)?;
        Ok(if macos::can_script() { restored } else { restored.noting("Ghostty opened a window for each pane") })
    }
}
