//! The last word on what is hidden: nothing that a shell could run.
//!
//! A quoted password may hold `&` or a space. But the same characters are a command after `eval`, or where the quotes
//! are not paired as they seem, so there a secret ends at the first of them.

use super::Span;
use super::line::Line;

/// These run their arguments as a script.
const EVALUATORS: [&str; 14] =
    ["eval", "sh", "bash", "zsh", "dash", "ksh", "fish", "ssh", "su", "watch", "alias", "trap", "tmux", "parallel"];
const SEPARATORS: [char; 5] = [';', '&', '|', '<', '>'];

/// Whether a string in this line may be a script, or not be a string at all.
fn may_hold_a_script(line: &str) -> bool {
    let mut words = line.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_-.".contains(letter));
    line.contains("\"$(") || line.contains("$'") || words.any(|word| EVALUATORS.contains(&word))
}

/// After an opening such as `export NAME="` or `"name": "`, what follows can only be data.
fn is_only_a_name(before: &str) -> bool {
    let name = before.trim_start().trim_start_matches("export ").trim_start_matches("- ");
    let name = name.trim_end_matches(['"', '\'', ' ', ':', '=']);
    before.len() < 200 && !name.contains(|letter: char| letter.is_whitespace() || SEPARATORS.contains(&letter))
}

/// Cuts each secret short of any command. `is_in_doubt` if an earlier line has left a quote open.
pub fn spare(line: &Line, is_in_doubt: bool, secrets: &mut [Span]) {
    let may_be_script = std::cell::LazyCell::new(|| is_in_doubt || may_hold_a_script(line.text));
    for secret in secrets {
        let (before, value) = (&line.text[..secret.start], &line.text[secret.clone()]);
        let is_data = !is_in_doubt && before.ends_with(['"', '\'']) && is_only_a_name(before);
        let substitution = value.find("$(").into_iter().chain(value.find('`')).min();
        let separator = value.find(SEPARATORS);
        let cut = match value.find([' ', '\t']) {
            _ if is_data => [substitution.filter(|_| !before.ends_with('\'')), None, None],
            blank if blank.or(separator).is_some() && *may_be_script => [substitution, separator, blank],
            // With no argument, path or variable after it, a separator is far likelier to be part of a password.
            None if !value.contains(['/', '$']) => [substitution, None, None],
            _ => [substitution, separator, None],
        };
        secret.end = secret.start + value[..cut.into_iter().flatten().min().unwrap_or(value.len())].trim_end().len();
    }
}
