//! Warp: the title, and a jump by the URL that it gives each pane.

use super::{Identity, Jump, Kind, Terminal};
use crate::process::Tty;
use crate::{Result, child, refusal};

pub const KIND: Kind =
    Kind { variables: &["WARP_FOCUS_URL"], bundle_id: Some("dev.warp.Warp-Stable"), ..Kind::new::<Warp>("Warp") };

struct Warp {
    url: String,
}

impl Terminal for Warp {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn detect(identity: &Identity) -> Option<Self> {
        (identity.get("TERM_PROGRAM") == "WarpTerminal")
            .then(|| Self { url: identity.get("WARP_FOCUS_URL").to_owned() })
    }

    /// The variable could hold any URL, so only this one shape is opened.
    fn check(&self, _tty: &Tty) -> Result<()> {
        let (scheme, id) = self.url.split_once("://session/").unwrap_or_default();
        let is_warps = scheme.starts_with("warp") && scheme.bytes().all(|byte| byte.is_ascii_lowercase());
        if is_warps && id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Ok(());
        }
        Err(refusal!("this Warp gave the pane no focus URL"; "update it to 2026.05.27 or later"))
    }

    fn focus(&self, tty: &Tty) -> Result<Jump> {
        self.check(tty).and_then(|()| child::open_url(&self.url)).map(|()| Jump::Exact)
    }
}
