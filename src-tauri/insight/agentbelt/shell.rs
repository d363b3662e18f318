//! agentbelt gave a prefix and flags to a shell, and we never do. Only what means the same without one comes over.

use std::path::Path;

use dotbar_engine::config::Variable;
use serde::Deserialize;
use serde_json::Value;

type Command = Vec<String>;

const NEEDS_SHELL: &str = "it needs a shell; put it in a script, and name that as the prefix";

/// The words of each command, where `;`, `&&` or a line break ends one.
fn commands(given: &Value) -> Result<Vec<Command>, &'static str> {
    let Some(text) = given.as_str() else {
        return Ok(vec![Command::deserialize(given).or(Err("give a list of words, or one text"))?]);
    };
    let (mut parts, mut start, mut quote) = (Vec::new(), 0, None);
    let text = text.trim();
    let mut letters = text.char_indices().peekable();
    while let Some((at, letter)) = letters.next() {
        match (quote, letter) {
            (Some(open), _) if open == letter => quote = None,
            (Some('\''), _) => {}
            (_, '\\') => _ = letters.next(),
            (_, '$' | '`') | (None, '|' | '<' | '>' | '(' | ')') => return Err(NEEDS_SHELL),
            (None, '\'' | '"') => quote = Some(letter),
            (None, ';' | '\n' | '&') => {
                parts.push(&text[start..at]);
                start = 1 + if letter == '&' { letters.next_if_eq(&(at + 1, '&')).ok_or(NEEDS_SHELL)?.0 } else { at };
            }
            _ => {}
        }
    }
    parts.into_iter().chain([&text[start..]]).map(|part| shlex::split(part).ok_or("a quote is not closed")).collect()
}

pub fn flags(given: &Value) -> Result<Command, &'static str> {
    <[Command; 1]>::try_from(commands(given)?).map(|[words]| words).map_err(|_| NEEDS_SHELL)
}

/// Returns the prefix's `NAME=value` words, and the command that wraps the agent.
pub fn prefix(given: &Value, home: &Path) -> Result<(Vec<String>, Command), &'static str> {
    let is_variable = |word: &String| Variable::try_from(word.clone()).is_ok();
    let expanded = |variable: String| match variable.split_once('=') {
        Some((name, value)) if value.starts_with("~/") => format!("{name}={}", home.join(&value[2..]).display()),
        _ => variable,
    };
    let (mut variables, mut wrapper) = (Vec::new(), Vec::new());
    for mut words in commands(given)? {
        // A command such as `source env.sh;` runs before the agent, not around it.
        if !wrapper.is_empty() {
            return Err(NEEDS_SHELL);
        }
        if matches!(&words[..], [first, second, ..] if (first == "env" || first == "export") && is_variable(second)) {
            words.remove(0);
        }
        wrapper = words.split_off(words.iter().take_while(|word| is_variable(word)).count());
        variables.extend(words.into_iter().map(expanded));
    }
    Ok((variables, wrapper))
}
