//! Hosts the engine's supervisor, and passes each new board to the pages, the tray, the notifier and autosave.

use std::time::Duration;

use dotbar_engine::supervisor::{SupervisorKind, Update, UserActivity, supervise};
use dotbar_engine::views::Board;
use tauri::{AppHandle, Manager};

use crate::events::PageEvent;
use crate::platform;
use crate::shell::bar::Bar;
use crate::shell::notifications::Notifications;
use crate::shell::{shortcuts, tray};
use crate::state::{Autosave, LiveBoard, report};

const RESTART_DELAY: Duration = Duration::from_secs(2);

fn publish(app: &AppHandle, board: &Board) {
    *app.state::<LiveBoard>().latest.lock() = Some(board.clone());
    report(PageEvent::Board(board.clone()).send(app));
    platform::stay_awake(app, !board.tiles.is_empty());
    tray::refresh(app);
}

fn pass_on(app: &AppHandle, update: Update) {
    app.state::<Autosave>().saver.see(&update);
    let Update { engine, board, .. } = update;
    shortcuts::apply(app, &engine.config.shortcuts);
    publish(app, &board);
    app.state::<Notifications>().news.send((engine, board.rows().cloned().collect())).ok();
}

pub fn start(app: AppHandle) {
    let interest = app.state::<LiveBoard>().interest.clone();
    let handle = app.clone();
    let user_activity = move || match handle.state::<Bar>().is_visible() {
        true => platform::idle_time(&handle).map_or(UserActivity::Unknown, UserActivity::IdleFor),
        false => UserActivity::NotLooking,
    };
    interest.user_activity.get_or_init(|| Box::new(user_activity));
    tauri::async_runtime::spawn(async move {
        while let Err(error) = supervise(SupervisorKind::App, interest.clone(), |update| pass_on(&app, update)).await {
            publish(&app, &Board::not_running(error));
            tokio::time::sleep(RESTART_DELAY).await;
        }
    });
}
