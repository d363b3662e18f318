//! Hosts the engine's supervisor, and passes each new board to the pages, the tray, the notifier, autosave and the Toolbelt.

use std::time::Duration;

use dotbar_engine::supervisor::{SupervisorKind, Update, UserActivity, supervise};
use dotbar_engine::views::Board;
use dotbar_pages::toolbelt;
use tauri::{AppHandle, Manager};

use crate::board_changes::SentBoard;
use crate::events::PageEvent;
use crate::platform;
use crate::shell::bar::Bar;
use crate::shell::notifications::Notifications;
use crate::shell::{shortcuts, tray};
use crate::state::{report, shared};

const RESTART_DELAY: Duration = Duration::from_secs(2);

fn publish(app: &AppHandle, board: &Board) {
    report(PageEvent::Board(app.state::<SentBoard>().replace(board.clone())).send(app));
    platform::stay_awake(app, !board.tiles.is_empty());
    tray::refresh(app);
}

fn pass_on(app: &AppHandle, toolbelt: &mut toolbelt::Host, update: Update) {
    shared(app).see(&update);
    let Update { engine, board, .. } = update;
    toolbelt.see(shared(app), &engine);
    shortcuts::apply(app, &engine.config.shortcuts);
    publish(app, &board);
    app.state::<Notifications>().news.send((engine, board)).ok();
}

pub fn start(app: AppHandle) {
    let interest = shared(&app).board.interest.clone();
    let handle = app.clone();
    let user_activity =
        move || UserActivity { sees_dots: handle.state::<Bar>().is_visible(), idle_for: platform::idle_time(&handle) };
    interest.user_activity.get_or_init(|| Box::new(user_activity));
    tauri::async_runtime::spawn(async move {
        let mut toolbelt = toolbelt::Host::default();
        while let Err(error) =
            supervise(SupervisorKind::App, interest.clone(), |update| pass_on(&app, &mut toolbelt, update)).await
        {
            let board = Board::not_running(error);
            *shared(&app).board.latest.lock() = Some(board.clone());
            publish(&app, &board);
            tokio::time::sleep(RESTART_DELAY).await;
        }
    });
}
