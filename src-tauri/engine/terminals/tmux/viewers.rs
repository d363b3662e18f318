//! Which clients are attached to which panes.

use std::os::unix::fs::MetadataExt;

use super::Tmux;
use crate::Result;
use crate::process::Tty;
use crate::terminals::Viewer;

/// This format goes through each pane of each window of a client's session.
const PANES: &str = "W:#{P:#{pane_tty} #{window_active} #{window_index}:#{window_name}\t}";

impl Tmux {
    pub(super) fn list_viewers(&self) -> Result<Vec<Viewer>> {
        // tmux makes its socket executable while a client is attached, which saves asking a server that has none.
        if std::fs::metadata(&self.socket).is_ok_and(|socket| socket.mode() & 0o100 == 0) {
            return Ok(Vec::new());
        }
        let mut viewers = Vec::new();
        for [client, last_active, panes] in self.list(&["list-clients"], ["client_pid", "client_activity", PANES])? {
            viewers.extend(panes.split('\t').filter_map(|pane| {
                let [pane, is_active, window] = pane.splitn(3, ' ').collect::<Vec<_>>().try_into().ok()?;
                Some(Viewer {
                    client: client.parse().ok()?,
                    last_active: last_active.parse().ok()?,
                    pane: Tty::parse(pane)?,
                    window: window.to_owned(),
                    is_out_of_sight: is_active != "1",
                })
            }));
        }
        Ok(viewers)
    }
}
