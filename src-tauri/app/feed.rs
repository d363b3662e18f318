//! Hosts the supervisor, and pushes each new board to the pages, the tray and the notifier.

use std::sync::Arc;
use std::time::Duration;

use dotbar_engine::Engine;
use dotbar_engine::owners::Tab;
use dotbar_engine::supervisor::{Interest, SupervisorKind, Update, supervise};
use dotbar_engine::tabs::{Board, Tile};
use parking_lot::Mutex;
use tauri::{AppHandle, Emitter, Manager};

use crate::notifications::Notifications;
use crate::snapshots::Autosave;
use crate::{platform, report, shortcuts, tray};

const RESTART_DELAY: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Feed {
    board: Mutex<Option<Board>>,
    pub interest: Arc<Interest>,
}

impl Feed {
    /// `None` until the first pass is done.
    pub fn board(&self) -> Option<Board> {
        self.board.lock().clone()
    }

    pub fn tile(&self, key: &str) -> anyhow::Result<Tile> {
        let tile = self.board().and_then(|board| board.tiles.into_iter().find(|tile| tile.key == key));
        tile.ok_or_else(|| anyhow::anyhow!("that session has ended"))
    }

    pub fn tab(&self, engine: &Engine, key: &str) -> anyhow::Result<Tab> {
        anyhow::ensure!(self.tile(key)?.tty.is_some(), "this session has no tab");
        Ok(engine.tab_with_key(key)?)
    }
}

fn publish(app: &AppHandle, board: &Board) {
    *app.state::<Feed>().board.lock() = Some(board.clone());
    report(app.emit("board", board));
    platform::stay_awake(app, !board.tiles.is_empty());
    tray::refresh(app);
}

fn pass_on(app: &AppHandle, update: Update) {
    app.state::<Autosave>().saver.see(&update);
    let Update { engine, board, .. } = update;
    shortcuts::apply(app, &engine.config.shortcuts);
    publish(app, &board);
    app.state::<Notifications>().news.send((engine, board.tiles)).ok();
}

pub fn start(app: AppHandle) {
    tauri::async_runtime::spawn(async move {
        while let Err(error) =
            supervise(SupervisorKind::App, app.state::<Feed>().interest.clone(), |update| pass_on(&app, update)).await
        {
            publish(&app, &Board::not_running(error));
            tokio::time::sleep(RESTART_DELAY).await;
        }
    });
}
