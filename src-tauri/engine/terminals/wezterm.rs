//! WezTerm: the title, and a jump by its command line.

use std::time::Duration;

use serde_json::Value;

use super::{Identity, Jump, Look, Terminal, desktop, macos, osc, window_title};
use crate::process::Tty;
use crate::{Result, refusal, text};

pub const VARIABLES: &[&str] = &["WEZTERM_UNIX_SOCKET", "WEZTERM_EXECUTABLE_DIR"];
const BUNDLE_ID: &str = "com.github.wez.wezterm";

struct WezTerm(Identity);

pub fn detect(identity: &Identity) -> Option<Box<dyn Terminal>> {
    (identity.get("TERM_PROGRAM") == "WezTerm").then(|| Box::new(WezTerm(identity.clone())) as _)
}

/// Once a pane is selected.
pub(super) fn raise() -> Result<Jump> {
    if cfg!(target_os = "macos") {
        return macos::activate(BUNDLE_ID).map(|()| Jump::Exact);
    }
    Ok(Jump::Partial("The WezTerm pane is selected, but Dotbar cannot raise its window".to_owned()))
}

impl WezTerm {
    fn cli(&self, arguments: &[&str]) -> Result<String> {
        desktop::wezterm::WezTerm::of(&self.0).cli_within(Duration::from_secs(3), arguments)
    }

    fn pane_on(&self, tty: &Tty) -> Result<u64> {
        let panes: Vec<Value> = serde_json::from_str(&self.cli(&["list", "--format", "json"])?).unwrap_or_default();
        let ours = panes.iter().find(|pane| pane["tty_name"].as_str().and_then(Tty::parse).as_ref() == Some(tty));
        ours.and_then(|pane| pane["pane_id"].as_u64())
            .ok_or_else(|| refusal!("WezTerm has no pane on {tty}"; "look for it by its title"))
    }
}

impl Terminal for WezTerm {
    fn name(&self) -> String {
        "wezterm".to_owned()
    }

    /// An icon title outranks the window title there, so both are set.
    fn codes(&self, look: &Look) -> String {
        osc(&format!("1;{}", text::printable(&look.title))) + &window_title(&look.title)
    }

    fn check(&self, tty: &Tty) -> Result<()> {
        self.pane_on(tty).map(drop)
    }

    fn focus(&self, tty: &Tty) -> Result<Jump> {
        self.cli(&["activate-pane", "--pane-id", &self.pane_on(tty)?.to_string()])?;
        raise()
    }

    fn is_behind(&self) -> bool {
        macos::is_behind(BUNDLE_ID)
    }
}
