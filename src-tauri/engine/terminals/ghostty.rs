//! Ghostty: the title, and on macOS the jump and new tabs by AppleScript. Elsewhere each new pane gets a window.

use std::time::Duration;

use super::build::{self, Builder};
use super::launch_script::LaunchScript;
use super::layout::{NewPane, Window};
use super::scripts::Script;
use super::{
    Identity, Jump, Kind, Launch, Needs, OpenIn, Opener, Restored, Spawner, Terminal, macos, window_title, write,
};
use crate::process::Tty;
use crate::{ErrorKind, Result, child, clock, refusal, text};

pub const KIND: Kind = Kind {
    launch: Some(&LAUNCH),
    scripts: &[
        Script { job: "selects a tab in Ghostty", source: FOCUS },
        Script { job: "opens a tab in Ghostty", source: MAKE },
    ],
    ..Kind::new("Ghostty", detect)
};
const LAUNCH: Launch = Launch {
    name: "ghostty",
    rank: 50,
    needs: Needs::Display,
    is_installed: || child::find("ghostty").is_ok(),
    opener: |_| {
        if !macos::can_script() {
            child::find("ghostty")?;
        }
        Ok(Box::new(Ghostty { version: None }))
    },
    keeps_place: false,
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

fn detect(identity: &Identity) -> Option<Box<dyn Terminal>> {
    let version = text::version(identity.get("TERM_PROGRAM_VERSION"));
    (identity.get("TERM_PROGRAM") == "ghostty").then(|| Box::new(Ghostty { version }) as _)
}

impl Terminal for Ghostty {
    fn name(&self) -> String {
        "ghostty".to_owned()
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

    fn opener(self: Box<Self>) -> Option<Box<dyn Opener>> {
        Some(self)
    }

    fn is_behind(&self) -> bool {
        macos::is_behind("com.mitchellh.ghostty")
    }
}

struct TabBuilder<'a> {
    spawner: &'a Spawner,
    /// The window that gets the tabs, as `MAKE` takes it.
    window: String,
}

impl Builder for TabBuilder<'_> {
    type Pane = ();

    fn tab(&mut self, title: &str, start: &NewPane) -> Result<()> {
        let launcher = LaunchScript::of(start, title)?;
        if macos::can_script() {
            let made = self.spawner.script("Ghostty", MAKE, &[&self.window, &launcher.command(), title]);
            self.window = made.map_err(|error| match error.kind {
                ErrorKind::AppTooOld => refusal!("opening a tab needs Ghostty 1.3 or later"; "update it"),
                _ => error,
            })?;
        } else {
            self.spawner
                .detached(&child::find("ghostty")?, &["-e".to_owned(), "/bin/sh".to_owned(), launcher.path()])?;
        }
        launcher.leave();
        Ok(())
    }

    fn show(&mut self, (): &()) -> Result<Jump> {
        Ok(Jump::Exact)
    }
}

impl Opener for Ghostty {
    fn launch_name(&self) -> &'static str {
        LAUNCH.name
    }

    fn open(&self, start: &NewPane, open_in: OpenIn, spawner: &Spawner) -> Result<Jump> {
        let window = if open_in == OpenIn::Tab { "front" } else { "new" }.to_owned();
        build::open(&mut TabBuilder { spawner, window }, start)
    }

    fn restore(&self, window: &Window<NewPane>, spawner: &Spawner) -> Result<Restored> {
        let restored = build::restore(&mut TabBuilder { spawner, window: "new".to_owned() }, window)?;
        Ok(if macos::can_script() { restored } else { restored.noting("Ghostty opened a window for each pane") })
    }
}
