//! What the pages in `ui/` ask for, with no word of Tauri, and the server that shows one of them outside the app.

pub mod commands;
mod markdown;
pub mod state;
pub mod toolbelt;
