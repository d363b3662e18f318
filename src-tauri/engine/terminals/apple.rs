//! Terminal.app: the title, a jump by AppleScript, and a window for each new pane.

use std::process::Command;
use std::time::Duration;

use super::build::{self, Builder};
use super::launch_script::LaunchScript;
use super::layout::{NewPane, Window};
use super::scripts::Script;
use super::{Identity, Jump, Kind, Launch, Needs, OpenIn, Opener, Restored, Spawner, Terminal, macos};
use crate::process::Tty;
use crate::{Result, child, refusal};

pub const KIND: Kind = Kind {
    launch: Some(&LAUNCH),
    scripts: &[Script { job: "selects a tab in Terminal", source: SELECT }],
    ..Kind::new("Terminal.app", detect)
};
const LAUNCH: Launch = Launch {
    name: "terminal",
    rank: 20,
    needs: Needs::MacOs,
    is_installed: || true,
    opener: |_| Ok(Box::new(Apple)),
    keeps_place: false,
};
const BUNDLE_ID: &str = "com.apple.Terminal";

/// The script goes by index, since iterating windows fails on macOS 15. It uses `try`, since a window with no tabs
/// raises an error. A refusal of consent is raised before that, by the count.
const SELECT: &str = r#"on run argv
tell application id "com.apple.Terminal"
    repeat with w from 1 to count windows
        try
            set windowId to id of window w
            repeat with t from 1 to count tabs of window id windowId
                if tty of tab t of window id windowId is item 1 of argv then
                    set selected of tab t of window id windowId to true
                    set miniaturized of window id windowId to false
                    set index of window id windowId to 1
                    activate
                    return "found"
                end if
            end repeat
        end try
    end repeat
end tell
return "missing"
end run"#;

struct Apple;

fn detect(identity: &Identity) -> Option<Box<dyn Terminal>> {
    (identity.get("TERM_PROGRAM") == "Apple_Terminal").then(|| Box::new(Apple) as _)
}

impl Terminal for Apple {
    fn name(&self) -> String {
        "terminal.app".to_owned()
    }

    fn focus(&self, tty: &Tty) -> Result<Jump> {
        match macos::script("Terminal", SELECT, &tty.device().to_string_lossy())?.as_str() {
            "found" => Ok(Jump::Exact),
            _ => Err(refusal!("Terminal has no tab on {tty}")),
        }
    }

    fn opener(self: Box<Self>) -> Option<Box<dyn Opener>> {
        Some(self)
    }

    fn is_behind(&self) -> bool {
        macos::is_behind(BUNDLE_ID)
    }
}

/// No script can make Terminal.app open a tab. It runs a `.command` file in a new window, and that needs no consent.
struct WindowBuilder<'a>(&'a Spawner);

impl Builder for WindowBuilder<'_> {
    type Pane = ();

    fn tab(&mut self, title: &str, start: &NewPane) -> Result<()> {
        let launcher = LaunchScript::of(start, title)?;
        let mut open = Command::new(child::find_system("open")?);
        open.args(["-b", BUNDLE_ID, &launcher.path()]);
        child::run(self.0.clean(&mut open), Duration::from_secs(20)).map(|_| launcher.leave())
    }

    fn show(&mut self, (): &()) -> Result<Jump> {
        Ok(Jump::Exact)
    }
}

impl Opener for Apple {
    fn launch_name(&self) -> &'static str {
        LAUNCH.name
    }

    fn open(&self, start: &NewPane, _open_in: OpenIn, spawner: &Spawner) -> Result<Jump> {
        build::open(&mut WindowBuilder(spawner), start)
    }

    fn restore(&self, window: &Window<NewPane>, spawner: &Spawner) -> Result<Restored> {
        Ok(build::restore(&mut WindowBuilder(spawner), window)?
            .noting("Terminal opened a window for each pane; Window → Merge All Windows makes them tabs"))
    }
}
