//! VS Code and Cursor: the title. Nothing outside an editor can pick one of its terminals.

use super::{Identity, Jump, Kind, Terminal, macos};
use crate::process::Tty;
use crate::{Result, refusal};

pub const KIND: Kind =
    Kind { variables: &["__CFBundleIdentifier", "CURSOR_TRACE_ID"], ..Kind::new::<Editor>("VS Code") };
const CURSOR: &str = "com.todesktop.230313mzl4w4u92";

struct Editor {
    is_cursor: bool,
    /// Only macOS sets this.
    bundle_id: Option<String>,
}

impl Terminal for Editor {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn detect(identity: &Identity) -> Option<Self> {
        let is_bundle_id = |id: &&str| {
            id.starts_with(char::is_alphabetic)
                && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte))
        };
        let bundle_id = Some(identity.get("__CFBundleIdentifier")).filter(is_bundle_id).map(str::to_owned);
        let is_cursor = bundle_id.as_deref() == Some(CURSOR) || !identity.get("CURSOR_TRACE_ID").is_empty();
        (identity.get("TERM_PROGRAM") == "vscode").then_some(Self { is_cursor, bundle_id })
    }

    fn name(&self) -> String {
        if self.is_cursor { "cursor" } else { "vscode" }.to_owned()
    }

    fn check(&self, _tty: &Tty) -> Result<()> {
        Err(refusal!(
            "{} lets no other program pick one of its terminals", if self.is_cursor { "Cursor" } else { "VS Code" };
            "look for it by its title"
        ))
    }

    /// Opening the agent's folder would raise the right window only if that is the workspace, and open a new one if not.
    fn focus(&self, tty: &Tty) -> Result<Jump> {
        let limit = self.check(tty).map(|()| Jump::Exact);
        let (Some(bundle_id), Err(why)) = (&self.bundle_id, &limit) else { return limit };
        macos::activate(bundle_id)?;
        Ok(Jump::Partial(format!("The editor is in front, but {why}")))
    }

    fn is_behind(&self) -> bool {
        self.bundle_id.as_deref().is_some_and(macos::is_behind)
    }
}
