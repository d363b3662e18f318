//! What the desktop tests share. Each module uses only those that are named before it here: `screen`, `webdriver`,
//! `element`, `app`, `sessions`.

mod app;
mod element;
mod screen;
mod sessions;
mod webdriver;

pub use app::{App, BAR, CONNECT, INBOX, PANEL, TOOLBELT, connected_screen, is_collapsed};
pub use element::{Element, MARKUP};
pub use screen::{GREEN, HEIGHT, LIGHTBLUE, Rect, Screen, WIDTH, YELLOW};
pub use sessions::{Sessions, TERMINAL, claude_with_history};
