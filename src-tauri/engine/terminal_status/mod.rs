//! What users of terminal_status.py need.

pub mod iterm_titles;
