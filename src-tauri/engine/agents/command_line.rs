//! Tells an agent and its role from a process's command line.

use std::path::Path;

use super::{ALL, Agent, Role, wrap};
use crate::text::is_among;

const INTERPRETERS: [&str; 3] = ["node", "nodejs", "bun"];

pub(super) fn base_name(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    [".exe", ".js", ".mjs"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

pub(crate) fn is_interpreter(program: &Path) -> bool {
    INTERPRETERS.contains(&base_name(&program.to_string_lossy()))
}

/// Rules out most processes by the kernel's short name, without reading their arguments.
pub(crate) fn could_be(short_name: &str) -> bool {
    let mut names = INTERPRETERS.into_iter().chain(ALL.iter().map(|agent| agent.name()));
    // An installer may name the program after its version, and some Node releases rename their main thread.
    short_name.starts_with(|letter: char| letter.is_ascii_digit())
        || short_name == "MainThread"
        || wrap::PROGRAMS.contains(&short_name)
        || names.any(|name| short_name.trim_start_matches('.').starts_with(name))
}

/// The agent that a command line starts, its role, and its own arguments. `proven` is the agent that it is if its name
/// does not say.
pub(crate) fn recognise(
    mut command_line: Vec<String>,
    proven: Option<&'static dyn Agent>,
) -> Option<(&'static dyn Agent, Role, Vec<String>)> {
    let program = if is_interpreter(Path::new(command_line.first()?)) {
        1 + command_line[1..].iter().position(|word| !word.starts_with('-'))?
    } else {
        0
    };
    let mut arguments = command_line.split_off(program + 1);
    // A process that retitles itself leaves empty arguments behind.
    arguments.retain(|word| !word.is_empty());
    let path = &command_line[program];
    let agent = ALL.iter().copied().find(|agent| base_name(path) == agent.name() || agent.is_installed_at(path));
    let agent = agent.or_else(|| wrap::is_call(path, &arguments).then_some(&wrap::Wrap as _)).or(proven)?;
    Some((agent, agent.role(&arguments), arguments))
}

pub(super) fn has_any(arguments: &[String], flags: &[&str]) -> bool {
    arguments.iter().any(|word| flags.contains(&word.split('=').next().unwrap_or(word)))
}

/// The value of the last `--flag VALUE` or `--flag=VALUE`.
pub(super) fn flag_value<'a>(arguments: &'a [String], flag: &str) -> Option<&'a str> {
    arguments.iter().enumerate().rev().find_map(|(index, word)| match word.strip_prefix(flag)? {
        "" => arguments.get(index + 1).map(String::as_str),
        rest => rest.strip_prefix('='),
    })
}

/// Whether one of these flags is given without the value that it may take.
pub(super) fn lacks_value(arguments: &[String], flags: &[&str]) -> bool {
    let is_bare = |flag: &&str| flag_value(arguments, flag).is_none_or(|value| value.starts_with('-'));
    flags.iter().filter(|flag| has_any(arguments, &[flag])).any(is_bare)
}

/// The first word that is neither a flag nor the value of one of `valued_flags`.
pub(super) fn subcommand<'a>(arguments: &'a [String], valued_flags: &str) -> &'a str {
    let is_value = |index: usize| index > 0 && is_among(&arguments[index - 1], valued_flags);
    let found = (0..arguments.len()).find(|&index| !arguments[index].starts_with('-') && !is_value(index));
    found.map_or("", |index| &arguments[index])
}

/// The role of an agent that has no daemon.
pub(super) fn plain_role(arguments: &[String], utilities: &str, headless_flags: &[&str]) -> Role {
    let is_utility = arguments.first().is_some_and(|first| is_among(first, utilities));
    let is_headless =
        is_utility || has_any(arguments, headless_flags) || has_any(arguments, &["-v", "--version", "-h", "--help"]);
    if is_headless { Role::Headless } else { Role::Interactive }
}
