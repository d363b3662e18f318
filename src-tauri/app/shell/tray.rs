//! The menu-bar icon and its menu.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use dotbar_engine::status::{Group, Rgb};
use dotbar_engine::text;
use dotbar_engine::views::{Board, Tile};
use parking_lot::Mutex;
use tauri::menu::{CheckMenuItemBuilder, Menu, MenuBuilder, MenuItemBuilder};
use tauri::tray::TrayIconBuilder;
use tauri::{AppHandle, Manager, Wry};

use super::{actions, bar, inbox, login, tray_icon};
use crate::platform;
use crate::state::{report, shared};

pub const ID: &str = "dotbar";
/// The Inbox has the rest.
const LISTED: usize = 20;
/// A menu is as wide as its longest line. A long name and project still leave room for the reason.
const LINE_CHARS: usize = 90;
const NAME_CHARS: usize = 40;
const PROJECT_CHARS: usize = 16;
/// Building the menu holds the main thread, which the bar needs first to draw its dot.
const REDRAW_DELAY: Duration = Duration::from_millis(150);

/// The icon and the menu are rebuilt only when their contents change, since rebuilding closes an open menu.
#[derive(Clone, PartialEq)]
struct Contents {
    color: Option<Rgb>,
    count: usize,
    summary: String,
    /// Each session has its key and its line of the menu.
    sessions: Vec<(String, String)>,
    unlisted: usize,
    bar_is_visible: bool,
    starts_at_login: bool,
}

#[derive(Default)]
struct Tray {
    shown: Mutex<Option<Contents>>,
    is_queued: AtomicBool,
}

/// A number or a branch at the end stays, since it may be all that tells two sessions apart.
fn short_name(name: &str) -> String {
    let is_suffix = |word: &str| word.parse::<u32>().is_ok() || word.starts_with('(');
    match name.rsplit_once(' ').filter(|(_, last)| is_suffix(last)) {
        Some((start, suffix)) => format!("{} {suffix}", text::shorten(start, NAME_CHARS)),
        None => text::shorten(name, NAME_CHARS),
    }
}

fn entry(tile: &Tile) -> (String, String) {
    // What a working session does changes with every tool call.
    let why = if tile.group == Group::Needs { &tile.reason } else { &tile.state };
    let (name, project) = (short_name(&tile.name), text::shorten(&tile.project, PROJECT_CHARS));
    let line = text::shorten(&text::dotted(&[&name, &project, &tile.ticket, why]), LINE_CHARS);
    // A single `&` would mark a mnemonic.
    (tile.key.clone(), format!("{} {}", tile.emoji, line.replace('&', "&&")))
}

impl Contents {
    fn of(app: &AppHandle, board: &Board) -> Self {
        Self {
            color: board.tiles.first().and_then(|tile| tile.color.clone()?.try_into().ok()),
            count: board.count_rows(if board.count(Group::Needs) > 0 { Group::Needs } else { Group::Finished }),
            summary: board.summary.clone(),
            sessions: board.rows().take(LISTED).map(entry).collect(),
            unlisted: board.rows().skip(LISTED).count(),
            bar_is_visible: app.state::<bar::Bar>().is_visible(),
            starts_at_login: login::is_on(),
        }
    }

    fn menu(&self, app: &AppHandle) -> tauri::Result<Menu<Wry>> {
        let heading = MenuItemBuilder::new(&self.summary).enabled(false).build(app)?;
        let mut menu =
            self.sessions.iter().fold(MenuBuilder::new(app).item(&heading), |menu, (key, line)| menu.text(key, line));
        if self.unlisted > 0 {
            menu = menu.text("more", format!("{} more…", self.unlisted));
        }
        menu.separator()
            .text("next", "Next who needs you")
            .text("back", "Back to where you were")
            .text("inbox", "Inbox…")
            .text("panel", "Panel and settings…")
            .separator()
            .item(&CheckMenuItemBuilder::with_id("bar", "Show bar").checked(self.bar_is_visible).build(app)?)
            .item(&CheckMenuItemBuilder::with_id("login", "Start at login").checked(self.starts_at_login).build(app)?)
            .text("connect", "Connect agents…")
            .separator()
            .text("quit", "Quit")
            .build()
    }
}

pub fn create(app: &AppHandle) -> Result<()> {
    app.manage(Tray::default());
    let icon = TrayIconBuilder::with_id(ID)
        .icon(tray_icon::draw(None, 0))
        .menu(&MenuBuilder::new(app).text("quit", "Quit").build()?);
    icon.on_menu_event(|app, event| choose(app, event.id().as_ref())).build(app)?;
    Ok(())
}

fn choose(app: &AppHandle, id: &str) {
    // The system has already flipped a tick, whether or not the change works.
    *app.state::<Tray>().shown.lock() = None;
    match id {
        "quit" => app.exit(0),
        "bar" => report(bar::set_visible(app, !app.state::<bar::Bar>().is_visible())),
        "login" => login::set(app, !login::is_on()).unwrap_or_else(|error| bar::tell(app, &format!("{error:#}"))),
        "next" => actions::next(app),
        "back" => actions::back(app),
        "inbox" | "more" => inbox::open_inbox(app, None),
        "panel" => actions::open_panel(app, None, None),
        "connect" => actions::open_connect(app),
        key => actions::jump(app, key.to_owned()),
    }
}

/// Any thread may call this, and as often as the board changes.
pub fn refresh(app: &AppHandle) {
    if !app.state::<Tray>().is_queued.swap(true, Ordering::AcqRel) {
        let (app, handle) = (app.clone(), app.clone());
        tauri::async_runtime::spawn(async move {
            tokio::time::sleep(REDRAW_DELAY).await;
            report(app.run_on_main_thread(move || report(redraw(&handle))));
        });
    }
}

fn redraw(app: &AppHandle) -> Result<()> {
    let state = app.state::<Tray>();
    state.is_queued.store(false, Ordering::Release);
    let board = shared(app).board.latest.lock().clone();
    let contents = Contents::of(app, &board.unwrap_or_default());
    let before = state.shown.lock().replace(contents.clone());
    if before.as_ref() == Some(&contents) {
        return Ok(());
    }
    let tray = app.tray_by_id(ID).context("the tray icon has gone")?;
    if before.is_none_or(|before| (before.color, before.count) != (contents.color, contents.count)) {
        let (beside, inside) = if platform::TRAY_HAS_TITLE { (contents.count, 0) } else { (0, contents.count) };
        tray.set_icon(Some(tray_icon::draw(contents.color, inside)))?;
        tray.set_title((beside > 0).then(|| beside.to_string()))?;
    }
    tray.set_tooltip(Some(&contents.summary))?;
    Ok(tray.set_menu(Some(contents.menu(app)?))?)
}
