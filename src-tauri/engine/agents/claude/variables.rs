//! The `env` of Claude Code's settings.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::agents::command_line::flag_value;
use crate::agents::{Startup, VariableFile};

const MANAGED: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};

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
    let global = if folder == home.join(".claude") { home } else { folder }.join(".claude.json");
    let wanted = flag_value(arguments, "--setting-sources").unwrap_or("user,project,local");
    let sources = [
        ("user", folder.join("settings.json")),
        ("project", cwd.join(".claude/settings.json")),
        ("local", cwd.join(".claude/settings.local.json")),
    ];
    let sources = sources.into_iter().filter(|(source, _)| wanted.contains(source)).map(|(_, path)| read(path));
    let given = flag_value(arguments, "--settings").map(|value| match value.trim_start().starts_with('{') {
        true => VariableFile { path: "--settings".into(), ..VariableFile::json_text(value, variables) },
        false => read(cwd.join(value)),
    });
    let all = [read(global)].into_iter().chain(sources).chain(given).chain([read(MANAGED.into())]);
    all.map(|file| VariableFile { overrides: true, is_reread: true, ..file }).collect()
}
