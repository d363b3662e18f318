//! Ghostty: the title, and on macOS a jump by AppleScript.

use std::time::Duration;

use super::{Identity, Jump, Terminal, macos, window_title, write};
use crate::process::Tty;
use crate::{Result, clock, refusal, text};

const FIRST_SCRIPTABLE: [u32; 3] = [1, 3, 0];
pub(super) const FOCUS: &str = r#"on run argv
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

struct Ghostty {
    version: Option<[u32; 3]>,
}

pub fn detect(identity: &Identity) -> Option<Box<dyn Terminal>> {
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

    fn is_behind(&self) -> bool {
        macos::is_behind("com.mitchellh.ghostty")
    }
}
