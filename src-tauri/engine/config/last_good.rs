//! The settings that stay in force while the config has a mistake.

use std::path::PathBuf;

use super::load::{self, ProfileChoice};
use super::{Config, Mistake};
use crate::paths::Paths;
use crate::{files, text};

/// These start programs, open connections or hold secrets, so the copy is made without them.
const TABLES_LEFT_OUT: [&str; 3] = ["agents", "network", "repo_checks"];
const KEYS_LEFT_OUT: [&str; 5] = ["command", "lookup_command", "create_command", "command_environment", "url"];

/// The config if it is sound, with its text. Otherwise the last sound one or else the defaults, with the mistake.
pub fn in_force(paths: &Paths, choice: ProfileChoice) -> (Config, Result<String, Mistake>) {
    match load::source(&paths.config_file()).and_then(|source| Ok((load::with_profile(&source, choice)?, source))) {
        Ok((config, source)) => (config, Ok(source)),
        Err(mistake) => {
            let earlier = load::load(&copy_path(paths), choice).or_else(|_| load::with_profile("", choice));
            (earlier.unwrap_or_default(), Err(mistake))
        }
    }
}

/// The copy is not under `store.folder`, which only the config can name. A trial with another config file has a copy of its own.
fn copy_path(paths: &Paths) -> PathBuf {
    let hash = text::hash(paths.config_file().into_os_string().into_encoded_bytes());
    paths.state_home.join(format!("dotbar/last-good-config/{hash:08x}.toml"))
}

/// Keeps a sound config for later. Every hook comes here, so the copy's first line tells whether it is current.
pub fn keep(paths: &Paths, source: &str) {
    let copy = copy_path(paths);
    let kept = files::read(&copy, crate::paths::CONFIG_LIMIT).ok().flatten();
    let heading = format!("# {:08x}\n", text::hash(source.bytes()));
    if kept.map_or(source.is_empty(), |kept| kept.starts_with(heading.as_bytes())) {
        return;
    }
    let mut settings = load::table(source);
    settings.retain(|name, _| !TABLES_LEFT_OUT.contains(&name));
    for table in settings.iter_mut().filter_map(|(_, value)| value.as_table_mut()) {
        table.retain(|key, _| !KEYS_LEFT_OUT.contains(&key));
    }
    // A full disk must not fail the caller; the defaults then stand in.
    files::replace_quickly(&copy, format!("{heading}{settings}").as_bytes()).ok();
}
