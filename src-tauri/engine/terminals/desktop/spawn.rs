//! Starting a terminal or a server, which passes its variables on to every tab that it will ever have.

use std::process::Command;

/// What agents set for their own children. With these, a new agent would take itself for a nested one.
const OF_AGENTS: &[&str] = &[
    "AGENT",
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_AGENT_SDK_*",
    "CLAUDE_CODE_*",
    "CLAUDE_ENV_FILE",
    "CLAUDE_PID",
    "CLAUDE_PROJECT_DIR",
    "CODEX_CI",
    "CODEX_SANDBOX*",
    "CODEX_SESSION_ID",
    "CODEX_THREAD_ID",
    "GEMINI_CLI",
    "GEMINI_PROJECT_DIR",
    "GEMINI_SESSION_ID",
    "OPENCODE",
    "OPENCODE_PID",
    "PI_CODING_AGENT",
];
/// With these, the new tabs would be taken for the caller's.
const OF_TERMINALS: &[&str] = &[
    "ITERM_SESSION_ID",
    "KITTY_LISTEN_ON",
    "KITTY_PID",
    "KITTY_WINDOW_ID",
    "STY",
    "TERM_PROGRAM*",
    "TERM_SESSION_ID",
    "TMUX",
    "TMUX_PANE",
    "WEZTERM_PANE",
    "WEZTERM_UNIX_SOCKET",
    "WINDOWID",
    "ZELLIJ",
    "ZELLIJ_PANE_ID",
    "ZELLIJ_SESSION_NAME",
];
/// How agents keep their commands from waiting for a person.
const UNATTENDED: [(&str, &str); 5] =
    [("GIT_EDITOR", "true"), ("GIT_PAGER", "cat"), ("GH_PAGER", "cat"), ("PAGER", "cat"), ("NO_COLOR", "1")];

pub fn without_callers_variables(command: &mut Command) -> &mut Command {
    let names = |patterns: &[&str]| -> Vec<String> {
        let fits = |name: &String| {
            patterns
                .iter()
                .any(|pattern| pattern.strip_suffix('*').map_or(name == pattern, |stem| name.starts_with(stem)))
        };
        std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(fits).collect()
    };
    let mut unwanted = names(OF_AGENTS);
    if !unwanted.is_empty() {
        let set = UNATTENDED.iter().filter(|(name, value)| std::env::var(name).is_ok_and(|found| found == *value));
        unwanted.extend(set.map(|(name, _)| (*name).to_owned()));
    }
    for name in unwanted.into_iter().chain(names(OF_TERMINALS)) {
        command.env_remove(name);
    }
    command.current_dir(crate::paths::home().ok().filter(|home| home.is_dir()).unwrap_or_else(|| "/".into()))
}
