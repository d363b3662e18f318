//! The running app and its windows.

use std::cell::OnceCell;
use std::process::{Command, Stdio};

use dotbar_rig::servers::Port;
use dotbar_rig::{Started, built};

use super::element::Element;
use super::screen::{Rect, Screen};
use super::webdriver::WebDriver;

pub const BAR: &str = "Dotbar";
pub const CONNECT: &str = "Connect Dotbar";
pub const INBOX: &str = "Dotbar Inbox";
pub const PANEL: &str = "Dotbar Panel";
pub const TOOLBELT: &str = "Dotbar Toolbelt";

/// Starts a display whose HOME has Claude Code connected.
pub fn connected_screen() -> Screen {
    let screen = Screen::start();
    screen.sandbox.status(&["install", "claude", "--yes"]).ok();
    screen
}

/// Whether the bar is no larger than one row of a few dots and their count.
pub fn is_collapsed(bar: Rect) -> bool {
    bar.height < 40 && bar.width < 180
}

/// The app is killed when this is dropped.
pub struct App<'a> {
    screen: &'a Screen,
    /// The driver attaches when a page is first wanted, since its session would end with a web process that is killed.
    driver: OnceCell<WebDriver>,
    pub process: Started,
    inspector: Port,
}

impl<'a> App<'a> {
    pub fn start(screen: &'a Screen) -> Self {
        Self::run(screen, screen.sandbox.app())
    }

    /// Opens this address in a browser's window, which is `TOOLBELT`.
    pub fn browse(screen: &'a Screen, url: &str) -> Self {
        let mut browser = screen.sandbox.command(built("examples/narrow-browser"));
        browser.arg(url);
        Self::run(screen, browser)
    }

    pub fn run(screen: &'a Screen, mut command: Command) -> Self {
        let inspector = Port::claim();
        command.env("TAURI_WEBVIEW_AUTOMATION", "true").env("WEBKIT_INSPECTOR_SERVER", inspector.address());
        let process = screen.sandbox.spawn(command.stderr(Stdio::null()));
        Self { screen, driver: OnceCell::new(), process, inspector }
    }

    /// Waits for the window with this title to show and for its page to load.
    #[track_caller]
    pub fn page(&self, title: &'static str) -> Element<'_> {
        self.screen.rect(title);
        let driver = self.driver.get_or_init(|| WebDriver::attach(&self.screen.sandbox, &self.inspector.address()));
        Element::page(self.screen, driver, title)
    }

    /// Runs `dotbar find` or `dotbar panel`, and waits until that window is ready for keys.
    #[track_caller]
    pub fn open(&self, title: &'static str) -> Element<'_> {
        let verb = if title == INBOX { "find" } else { "panel" };
        assert!(self.screen.sandbox.app().arg(verb).status().unwrap().success());
        self.focused_page(title)
    }

    /// Waits for a page that is about to open and take the keyboard.
    #[track_caller]
    pub fn focused_page(&self, title: &'static str) -> Element<'_> {
        let page = self.page(title);
        self.screen.has_keyboard(title);
        page
    }
}
