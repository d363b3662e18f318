//! The real app and real terminals on a virtual X display, driven with its pointer and keyboard.
//!
//! A test finds things on a page by role and name, and reads their text: see `harness/element.rs`. It looks at pixels
//! only for a colour.
#![cfg(target_os = "linux")]

mod bar;
mod connect;
mod finishing;
mod harness;
mod history_page;
mod inbox_queue;
mod inbox_window;
mod keyboard;
mod kitty;
mod live_page;
mod network_page;
mod notifications;
mod opening;
mod restoring;
mod settings_page;
mod shortcuts;
mod snapshots_page;
mod starting;
mod toolbelt;
mod xterm;
