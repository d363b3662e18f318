//! Opening tabs and reading layouts in each terminal.

mod inside;
mod scripted;
mod tmux;
