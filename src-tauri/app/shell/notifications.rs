//! Shows the notifications that the engine's `Notifier` calls for, and opens the Inbox at a click on one.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::Result;
use dotbar_engine::attention::{self, Notice, Notifier};
use dotbar_engine::status::Group;
use dotbar_engine::views::{Board, Tile};
use dotbar_engine::{Engine, clock, tabs};
use parking_lot::Mutex;
use tauri::{AppHandle, Manager};

use super::inbox;
use crate::platform;
use crate::state::{report, shared};

type News = (Arc<Engine>, Board);

pub struct Notifications {
    pub news: mpsc::Sender<News>,
    /// Each notification that is showing has the keys of its sessions or of their causes here, under its id.
    shown: Mutex<BTreeMap<i32, Vec<String>>>,
}

pub fn start(app: &AppHandle) {
    let (news, boards) = mpsc::channel();
    app.manage(Notifications { news, shown: Mutex::default() });
    report(platform::notifications::start(app, |app, id| {
        let keys = app.state::<Notifications>().shown.lock().remove(&id);
        let only = keys.filter(|keys| keys.len() == 1).and_then(|mut keys| keys.pop());
        inbox::open_inbox(app, only.map(|key| shared(app).board.row_key(key)));
    }));
    let app = app.clone();
    std::thread::spawn(move || follow(&app, &boards));
}

/// Feeds each board to the notifier, and wakes between boards when a notification falls due.
fn follow(app: &AppHandle, boards: &Receiver<News>) {
    let (mut notifier, mut latest, mut id) = (Notifier::default(), None::<Arc<Engine>>, 0);
    loop {
        let due_ms = latest.as_ref().and_then(|engine| notifier.due_ms(&engine.config.notifications));
        let wait =
            due_ms.map_or(Duration::MAX, |ms| Duration::from_millis(u64::try_from(ms - clock::now().ms).unwrap_or(0)));
        match (boards.recv_timeout(wait), &latest) {
            (Ok((engine, board)), _) => {
                let tiles = Vec::from_iter(board.rows().filter(|row| row.group <= Group::Finished).cloned());
                notifier.see(&tiles, &engine.config.notifications, clock::now().ms);
                report(withdraw_answered(app, &tiles));
                latest = Some(engine);
            }
            (Err(RecvTimeoutError::Timeout), Some(engine)) => {
                id += 1;
                report(show(app, engine, &mut notifier, id));
            }
            (Err(_), _) => return,
        }
    }
}

/// Shows one notification for the sessions that are due, leaving out those whose tab is in front.
fn show(app: &AppHandle, engine: &Engine, notifier: &mut Notifier, id: i32) -> Result<()> {
    let mut tiles = notifier.take_due(&engine.config.notifications, clock::now().ms);
    let tabs: Vec<_> = tiles.iter().filter_map(|tile| tabs::with_key(engine, &tile.key).ok()).collect();
    let in_front: Vec<_> = attention::in_front(engine, &tabs).iter().map(ToString::to_string).collect();
    let is_in_front =
        |tile: &mut Tile| !tile.is_out_of_sight && tile.tty.as_ref().is_some_and(|tty| in_front.contains(tty));
    tiles.extract_if(.., is_in_front).for_each(|tile| notifier.note_in_front(&tile));
    let Some(notice) = Notice::of(&tiles) else { return Ok(()) };
    let keys = tiles.into_iter().map(|tile| tile.cause.unwrap_or(tile.key)).collect();
    app.state::<Notifications>().shown.lock().insert(id, keys);
    platform::notifications::show(app, id, &notice, engine.config.notifications.sound)
}

/// Takes back each notification whose sessions no longer wait.
fn withdraw_answered(app: &AppHandle, waiting: &[Tile]) -> Result<()> {
    let waits = |key: &String| waiting.iter().any(|tile| tile.key == *key || tile.cause.as_ref() == Some(key));
    let state = app.state::<Notifications>();
    let answered: Vec<_> =
        state.shown.lock().extract_if(.., |_, keys| !keys.iter().any(waits)).map(|(id, _)| id).collect();
    if !answered.is_empty() {
        platform::notifications::withdraw(app, answered)?;
    }
    Ok(())
}
