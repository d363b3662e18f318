//! The verbs, and the help that groups them by use.

use std::ffi::OsString;

use clap::{Args as _, Command, CommandFactory, FromArgMatches, Parser};

use crate::verbs::{self, Context};

/// Declares each verb once: its arguments, its module's `run`, and its heading in the help.
macro_rules! verbs {
    ($($heading:literal: [$($verb:ident => $module:ident),* $(,)?],)*) => {
        #[derive(Parser)]
        #[command(name = "status", version, about = "Shows which coding agent's tab needs you and why, and takes you there")]
        // Scripts written for terminal_status.py may shorten or repeat a flag.
        #[command(infer_long_args = true, args_override_self = true, disable_help_subcommand = true)]
        pub enum Verb {
            $($($verb(verbs::$module::Args),)*)*
        }

        const HEADINGS: &[(&str, &[&str])] = &[$(($heading, &[$(stringify!($module)),*])),*];

        impl Verb {
            /// Describing every verb to clap would take as long as all else that `status set` does.
            fn parse_alone(words: &[OsString]) -> Option<Self> {
                let name = words.get(1)?.to_str().filter(|name| !name.contains('_'))?.replace('-', "_");
                let alone = Command::new("status").infer_long_args(true).args_override_self(true).disable_help_subcommand(true);
                match name.as_str() {
                    $($(stringify!($module) => {
                        let matches = verbs::$module::Args::augment_args(alone).try_get_matches_from(&words[1..]).ok()?;
                        verbs::$module::Args::from_arg_matches(&matches).ok().map(Self::$verb)
                    })*)*
                    _ => None,
                }
            }

            pub fn run(self, context: &Context) -> anyhow::Result<()> {
                match self {
                    $($(Self::$verb(args) => verbs::$module::run(args, context),)*)*
                }
            }
        }
    };
}

verbs! {
    "See and jump": [Scan => scan, Next => next, Focus => focus, Line => line, Explain => explain, Status => status, Current => current],
    "Deal with a session": [Snooze => snooze, Park => park, Rename => rename, OpenTicket => open_ticket, ResumeCommand => resume_command],
    "Find and bring back": [Sessions => sessions, Resume => resume, New => new, Snapshot => snapshot],
    "Look around": [Feed => feed, Git => git, Net => net],
    "Say why a tab stops": [Set => set, Clear => clear, SetVariant => set_variant, Ticket => ticket, AutoBind => auto_bind],
    "Containers and SSH": [Wrap => wrap, Setup => setup, Broker => broker],
    "Set up": [Install => install, Uninstall => uninstall, Doctor => doctor, Config => config, Completions => completions, Watch => watch, Hook => hook],
    "Repaint and check": [Start => start, Repaint => repaint, Backfill => backfill, Headers => headers, Audit => audit, PaintLegacy => paint_legacy, Selftest => selftest],
    "": [Tint => tint, Launch => launch, Manual => manual],
}

const EXAMPLES: &str = "Examples:
  status install                               connect your agents
  status scan                                  see who needs you
  status set purple \"approve the refund memo\"  say why this tab stops

`status VERB --help` has more. Exit codes: 0 done, 1 refused or failed, 2 wrong usage.";

pub fn command() -> Command {
    Verb::command()
}

fn with_grouped_help(command: Command) -> Command {
    let mut groups = String::new();
    for (heading, modules) in HEADINGS.iter().filter(|(heading, _)| !heading.is_empty()) {
        groups += &format!("{heading}:\n");
        for verb in modules.iter().filter_map(|module| command.find_subcommand(module.replace('_', "-"))) {
            groups += &format!("  {:16}{}\n", verb.get_name(), verb.get_about().unwrap_or_default());
        }
        groups += "\n";
    }
    command.help_template(format!(
        "{{about}}\n\nUsage: status VERB [ARGUMENTS]\n\n{groups}Options:\n{{options}}\n\n{EXAMPLES}\n"
    ))
}

pub fn parse(words: &[OsString]) -> Result<Verb, clap::Error> {
    let words = with_dashed_text_last(words);
    // Help and complaints come from the whole command.
    Verb::parse_alone(&words).map_or_else(
        || Verb::from_arg_matches(&with_grouped_help(command()).bin_name("status").try_get_matches_from(&words)?),
        Ok,
    )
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
                let words: Vec<_> = ["status".to_owned()].into_iter().chain(example).map(OsString::from).collect();
                assert!(parse(&words).is_ok(), "{words:?}");
            }
        }
    }
}
