//! `status snapshot` and autosave.
