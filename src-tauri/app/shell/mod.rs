//! What the user sees of the app outside its pages: windows, the tray, shortcuts and notifications.

pub mod actions;
pub mod bar;
pub mod inbox;
pub mod login;
pub mod notifications;
pub mod placement;
pub mod shortcuts;
pub mod tray;
mod tray_icon;
pub mod windows;
