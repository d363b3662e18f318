//! The `env` of Claude Code's settings.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::settings;
use crate::agents::command_line::flag_value;
use crate::agents::{Startup, VariableFile};

#[derive(Deserialize)]
struct Settings {
    #[serde(default)]
    env: BTreeMap<String, Value>,
}

fn variables(settings: Settings) -> BTreeMap<String, String> {
    let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    settings.env.into_iter().map(|(name, value)| (name, text(value))).collect()
}

pub fn files(&Startup { home, folder, cwd, arguments }: &Startup) -> Vec<VariableFile> {
    let read = |path| VariableFile::json(path, variables);
    let given = flag_value(arguments, "--settings").map(|value| match value.trim_start().starts_with('{') {
        true => VariableFile { path: "--settings".into(), ..VariableFile::json_text(value, variables) },
        false => read(cwd.join(value)),
    });
    let own =
        [settings::state_file(home, folder)].into_iter().chain(settings::chosen(arguments, folder, cwd)).map(read);
    let all = own.chain(given).chain(settings::managed().map(read));
    all.map(|file| VariableFile { overrides: true, is_reread: true, ..file }).collect()
}
