//! Parses a call, and groups the verbs by use in the help.

use std::ffi::OsString;

use clap::{Command, CommandFactory, FromArgMatches};

use super::{HEADINGS, Verb};

/// The help leads with these, and `status help all` has the rest.
const EVERYDAY: &[(&str, &[&str])] = &[
    ("Set up", &["install", "doctor"]),
    ("See who needs you, and answer", &["scan", "next", "show", "answer", "reply", "set"]),
    ("Bring back, or work elsewhere", &["sessions", "resume", "snapshot", "wrap"]),
];
const MORE: &str = "Examples:
  status install                               connect your agents
  status scan                                  see who needs you
  status set purple \"approve the refund memo\"  say why this tab stops

`status help VERB` has more, and `status help all` lists every verb.
Exit codes: 0 done, 1 refused or failed, 2 wrong usage.";

pub fn command() -> Command {
    Verb::command()
}

fn with_grouped_help(command: Command, headings: &[(&str, &[&str])]) -> Command {
    let mut groups = String::new();
    for (heading, modules) in headings.iter().filter(|(heading, _)| !heading.is_empty()) {
        groups += &format!("{heading}:\n");
        for verb in modules.iter().filter_map(|module| command.find_subcommand(module.replace('_', "-"))) {
            groups += &format!("  {:16}{}\n", verb.get_name(), verb.get_about().unwrap_or_default());
        }
        groups += "\n";
    }
    command.help_template(format!(
        "{{about}}\n\nUsage: status VERB [ARGUMENTS]\n\n{groups}Options:\n{{options}}\n\n{MORE}\n"
    ))
}

pub fn parse(words: &[OsString]) -> Result<Verb, clap::Error> {
    let help = || OsString::from("--help");
    let (words, headings) = match words {
        [program, verb, topic] if verb == "help" && topic == "all" => (vec![program.clone(), help()], HEADINGS),
        // After any other word, `--help` could end up as an argument of a command that then runs.
        [program, verb, topic @ ..] if verb == "help" && topic.len() <= 1 => {
            ([program].into_iter().chain(topic).cloned().chain([help()]).collect(), EVERYDAY)
        }
        _ => (with_dashed_text_last(words), EVERYDAY),
    };
    // Help and complaints come from the whole command.
    Verb::parse_alone(&words).map_or_else(
        || {
            Verb::from_arg_matches(
                &with_grouped_help(command(), headings).bin_name("status").try_get_matches_from(&words)?,
            )
        },
        Ok,
    )
}

/// Parses the words after `status` of a call that another process made.
pub fn parse_call(arguments: &[String]) -> Result<Verb, clap::Error> {
    parse(&["status".into()].into_iter().chain(arguments.iter().map(OsString::from)).collect::<Vec<_>>())
}

/// As in Python's argparse, a word with a space in it is text even if it starts with a dash.
fn with_dashed_text_last(words: &[OsString]) -> Vec<OsString> {
    let is_dashed_text = |word: &OsString| {
        word.to_str()
            .is_some_and(|word| word.starts_with('-') && word.split('=').next().is_some_and(|name| name.contains(' ')))
    };
    let mut words = words.to_vec();
    if words.get(1).is_some_and(|verb| verb == "set")
        && !words.contains(&"--".into())
        && let Some(index) = words.iter().position(is_dashed_text)
    {
        let text = words.remove(index);
        words.extend(["--".into(), text]);
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_verb_has_examples_that_parse() {
        command().debug_assert();
        for verb in command().get_subcommands().filter(|verb| !verb.is_hide_set()) {
            let help = verb.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples: Vec<_> = help
                .lines()
                .filter_map(|line| dotbar_engine::agents::shell::status_calls(line.trim().split("  ").next()?).pop())
                .collect();
            assert!(!examples.is_empty(), "{} has no example", verb.get_name());
            for example in examples {
                assert!(parse_call(&example).is_ok(), "{example:?}");
            }
        }
    }
}
