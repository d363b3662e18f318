//! Terminal.app: the title, a jump by AppleScript, and a window for each new pane.

use std::process::Command;
use std::time::Duration;

use super::build::{Builder, MadePane, NewTab};
use super::launch_script::LaunchScript;
use super::scripts::Script;
use super::{Identity, Jump, Kind, Launch, Needs, Opener, Spawner, Spot, Terminal, macos, window_title};
use crate::process::Tty;
use crate::{Result, child, refusal};

pub const KIND: Kind = Kind {
    bundle_id: Some(BUNDLE_ID),
    launch: Some(Launch::new::<Apple>("terminal", 20, Needs::MacOs)),
    scripts: &[
        Script { job: "selects a tab in Terminal", source: SELECT },
        Script { job: "names Terminal's front tab", source: CURRENT_TTY },
    ],
    ..Kind::new::<Apple>("Terminal.app")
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

const CURRENT_TTY: &str = r#"tell application id "com.apple.Terminal" to return tty of selected tab of front window"#;

struct Apple;

impl Terminal for Apple {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn detect(identity: &Identity) -> Option<Self> {
        (identity.get("TERM_PROGRAM") == "Apple_Terminal").then_some(Self)
    }

    /// The jump that follows needs the same consent.
    fn selected(&self, target: &Spot, _may_script: bool) -> Option<Spot> {
        target.beside(Tty::parse(&macos::script("Terminal", CURRENT_TTY, "").ok()?))
    }

    fn focus(&self, tty: &Tty) -> Result<Jump> {
        match macos::script("Terminal", SELECT, &tty.device().to_string_lossy())?.as_str() {
            "found" => Ok(Jump::Exact),
            _ => Err(refusal!("Terminal has no tab on {tty}")),
        }
    }
}

impl Opener for Apple {
    fn at(_place: &str) -> Result<Self> {
        Ok(Self)
    }
}

impl Builder for Apple {
    /// No script can make Terminal.app open a tab. It runs a `.command` file in a new window, and that needs no consent.
    fn tab(&self, tab: &NewTab, spawner: &Spawner) -> Result<MadePane> {
        let launcher = LaunchScript::titled(tab.start, tab.title, window_title)?;
        let mut open = Command::new(child::find_system("open")?);
        child::run(spawner.clean(&mut open).args(["-b", BUNDLE_ID, &launcher.path()]), Duration::from_secs(20))?;
        launcher.leave();
        let note = Some("Terminal opened a window for each pane; Window → Merge All Windows makes them tabs");
        Ok(MadePane { note, ..MadePane::default() })
    }
}
