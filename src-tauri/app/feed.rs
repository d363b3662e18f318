//! Hosts the supervisor, and pushes each new board to the page and the tray.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use dotbar_engine::supervisor::{Host, supervise};
use dotbar_engine::tabs::{Board, Tile};
use tauri::{AppHandle, Emitter, Manager};

use crate::{bar, platform, report, tray};

const RESTART_DELAY: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Feed(Mutex<Option<Board>>);

impl Feed {
    /// `None` until the first pass is done.
    pub fn board(&self) -> Option<Board> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn tile(&self, key: &str) -> anyhow::Result<Tile> {
        let tile = self.board().and_then(|board| board.tiles.into_iter().find(|tile| tile.key == key));
        tile.ok_or_else(|| anyhow::anyhow!("that session has ended"))
    }
}

fn publish(app: &AppHandle, board: &Board) {
    *app.state::<Feed>().0.lock().unwrap_or_else(PoisonError::into_inner) = Some(board.clone());
    report(app.emit_to(bar::LABEL, "board", board));
    platform::stay_awake(app, !board.tiles.is_empty());
    tray::refresh(app);
}

pub fn start(app: AppHandle) {
    tauri::async_runtime::spawn(async move {
        while let Err(error) = supervise(Host::App, Default::default(), |update| publish(&app, &update.board)).await {
            // Old dots would be a lie.
            publish(
                &app,
                &Board { summary: "Not running".to_owned(), problem: Some(error.to_string()), ..Board::default() },
            );
            tokio::time::sleep(RESTART_DELAY).await;
        }
    });
}
