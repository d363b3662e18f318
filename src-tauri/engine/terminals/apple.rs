//! Terminal.app: the title, and a jump by AppleScript.

use super::{Identity, Jump, Terminal, macos};
use crate::process::Tty;
use crate::{Result, refusal};

/// By index, since iterating windows fails on macOS 15; and in `try`, since one with no tabs raises an error.
/// A refusal of consent is raised before that, by the count.
pub(super) const SELECT: &str = r#"on run argv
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

pub fn detect(identity: &Identity) -> Option<Box<dyn Terminal>> {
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

    fn is_behind(&self) -> bool {
        macos::is_behind("com.apple.Terminal")
    }
}
