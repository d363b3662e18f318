//! The real app and real terminals on a virtual X display, driven with the pointer and judged by their pixels.
#![cfg(target_os = "linux")]

mod around;
mod bar;
mod connect;
mod desk;
mod history;
mod keyboard;
mod kitty;
mod opening;
mod screen;
mod xterm;
