//! Changing JSON and TOML text in ways that can be undone to the byte.
