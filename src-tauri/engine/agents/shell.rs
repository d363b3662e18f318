//! Writes a line for a shell, and finds the `status` calls that one spells out. It runs nothing.

use crate::{Result, refusal, text};

const COMMAND_LIMIT: usize = 64 * 1024;
/// A record holds a hash of each, and must stay under its own limit.
const CALLS_KEPT: usize = 64;

pub fn is_safe_to_paste(word: &str) -> bool {
    !word.contains(text::is_unsafe)
}

/// A line for a POSIX shell that runs `words` in `folder`, with every word quoted.
pub fn line<'a>(folder: Option<&'a str>, words: impl IntoIterator<Item = &'a str>) -> Result<String> {
    let change = folder.map(|folder| shlex::try_join(["cd", folder]));
    let commands: Result<Vec<_>, _> = change.into_iter().chain([shlex::try_join(words)]).collect();
    commands.map(|commands| commands.join(" && ")).map_err(|error| refusal!("cannot quote the command: {error}"))
}

/// The arguments of each call whose words are all literal.
pub fn status_calls(command: &str) -> Vec<Vec<String>> {
    simple_commands(command).into_iter().filter_map(status_arguments).take(CALLS_KEPT).collect()
}

/// The arguments of the call that the command begins with, which runs whatever follows it.
pub fn leading_status_call(command: &str) -> Option<Vec<String>> {
    status_arguments(simple_commands(command).first()?)
}

fn status_arguments(simple_command: &str) -> Option<Vec<String>> {
    let words = shlex::split(simple_command)?;
    let mut words = words.into_iter().skip_while(|word| word == "command" || word == "env" || word.contains('='));
    matches!(words.next()?.rsplit('/').next()?, "status" | "dotbar").then_some(())?;
    let arguments: Vec<_> = words.collect();
    let expands =
        simple_command.split_once(" set ").is_some_and(|(_, rest)| rest.contains(['$', '`']) && !rest.contains('\''));
    (!expands).then_some(arguments)
}

/// Splits at operators outside quotes, and drops each command's redirections.
fn simple_commands(command: &str) -> Vec<&str> {
    if command.len() > COMMAND_LIMIT || !(command.contains("status") || command.contains("dotbar")) {
        return Vec::new();
    }
    let (mut commands, mut start, mut redirection) = (Vec::new(), 0, None);
    let (mut quote, mut escaped) = (None, false);
    for (index, letter) in command.char_indices().chain([(command.len(), ';')]) {
        match (quote, letter) {
            _ if std::mem::take(&mut escaped) => {}
            (None | Some('"'), '\\') => escaped = true,
            (Some(open), _) if letter == open => quote = None,
            (None, '"' | '\'') => quote = Some(letter),
            (None, '<' | '>') if redirection.is_none() => {
                let before = &command[start..index];
                redirection = Some(start + before.strip_suffix(" 2").unwrap_or(before).len());
            }
            (None, ';' | '&' | '|' | '\n' | '(' | ')') => {
                commands.push(command[start..redirection.take().unwrap_or(index)].trim());
                start = index + 1;
            }
            _ => {}
        }
    }
    commands.retain(|simple| !simple.is_empty());
    commands
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_are_found_among_other_commands() {
        let command = r#"cd x && ~/bin/status set purple "a; b" 2>/dev/null || A=1 dotbar clear"#;
        assert_eq!(status_calls(command), [vec!["set", "purple", "a; b"], vec!["clear"]]);
        assert_eq!(leading_status_call(command), None);
    }

    #[test]
    fn a_mention_or_an_expansion_is_no_call() {
        for command in [
            "git status",
            "echo 'status set pink'",
            "echo status set pink",
            r#"status set pink "$WHY""#,
            "status set 'pink",
        ] {
            assert!(status_calls(command).is_empty(), "{command}");
        }
    }
}
