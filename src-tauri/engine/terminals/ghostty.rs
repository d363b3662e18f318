//! Ghostty: the title, and on macOS the jump and new tabs by AppleScript. Elsewhere each new pane gets a window.

use std::time::Duration;

use super::build::{Builder, MadePane, NewTab, Target};
use super::launch_script::LaunchScript;
use super::scripts::Script;
use super::{Identity, Jump, Kind, Launch, Needs, Opener, Spawner, Terminal, macos, window_title, write};
use crate::process::Tty;
use crate::{ErrorKind, Result, child, clock, refusal, text};

pub const KIND: Kind = Kind {
    bundle_id: Some("com.mitchellh.ghostty"),
    launch: Some(Launch::new::<Ghostty>("ghostty", 50, Needs::Display)),
    scripts: &[
        Script { job: "selects a tab in Ghostty", source: FOCUS },
        Script { job: "opens a tab in Ghostty", source: MAKE },
    ],
    ..Kind::new::<Ghostty>("Ghostty")
};
const FIRST_SCRIPTABLE: [u32; 3] = [1, 3, 0];
const FOCUS: &str = r#"on run argv
tell application id "com.mitchellh.ghostty"
    repeat 20 times
        set marked to every terminal whose name is item 1 of argv
        if (count marked) is 1 then
            focus item 1 of marked
            return "found"
        end if
        delay 0.05
    end repeat
end tell
return "missing"
end run"#;

/// Takes `new`, `front` or a window's id, and prints the id of the window that got the tab.
const MAKE: &str = r#"on run argv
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

struct Ghostty {
    version: Option<[u32; 3]>,
}

impl Terminal for Ghostty {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn detect(identity: &Identity) -> Option<Self> {
        let version = text::version(identity.get("TERM_PROGRAM_VERSION"));
        (identity.get("TERM_PROGRAM") == "ghostty").then_some(Self { version })
    }

    fn check(&self, _tty: &Tty) -> Result<()> {
        if self.version.is_some_and(|version| version < FIRST_SCRIPTABLE) || !macos::can_script() {
            return Err(refusal!(
                "jumping to a tab needs Ghostty 1.3 or later, on macOS";
                "look for the tab by its title"
            ));
        }
        Ok(())
    }

    /// Ghostty 1.3 does not tell a terminal's tty, so the tab is marked by a title that no other has.
    fn focus(&self, tty: &Tty) -> Result<Jump> {
        self.check(tty)?;
        let marker = format!("Dotbar {}", clock::now().ns);
        write(tty, &window_title(&marker), Duration::from_millis(500))?;
        let answer = macos::script("Ghostty", FOCUS, &marker);
        write(tty, &window_title(""), Duration::from_millis(500))?;
        match answer?.as_str() {
            "found" => Ok(Jump::Exact),
            _ => Err(refusal!("Ghostty did not show the title that marks the tab"; "remove `title` from its config")),
        }
    }

    fn jump_takes_title(&self) -> bool {
        true
    }
}

impl Opener for Ghostty {
    fn at(_place: &str) -> Result<Self> {
        if !macos::can_script() {
            child::find("ghostty")?;
        }
        Ok(Self { version: None })
    }
}

impl Builder for Ghostty {
    fn tab(&self, tab: &NewTab, spawner: &Spawner) -> Result<MadePane> {
        let launcher = LaunchScript::titled(tab.start, tab.title, window_title)?;
        if !macos::can_script() {
            spawner.detached(&child::find("ghostty")?, &["-e", "/bin/sh", &launcher.path()])?;
            launcher.leave();
            return Ok(MadePane { note: Some("Ghostty opened a window for each pane"), ..MadePane::default() });
        }
        let window = match tab.target {
            Target::New => "new",
            Target::Current => "front",
            Target::Of(pane) => &pane.holder,
        };
        let made = macos::spawning_script(spawner, "Ghostty", MAKE, &[window, &launcher.command(), tab.title]);
        let holder = made.map_err(|error| match error.kind {
            ErrorKind::AppTooOld => refusal!("opening a tab needs Ghostty 1.3 or later"; "update it"),
            _ => error,
        })?;
        launcher.leave();
        Ok(MadePane { holder, ..MadePane::default() })
    }
}
