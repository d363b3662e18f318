use clap::Command;
use roff::{Roff, bold, roman};

use super::Context;

/// Print the manual page, for packages
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {}

const APP: &str = "dotbar starts the bar. dotbar find opens the Inbox, and dotbar panel the panel. \
                   dotbar VERB is status VERB, for fish, where status is a builtin.";
const FILES: [(&str, &str); 3] = [
    ("~/.config/dotbar/config.toml", "Settings; status config shows them."),
    ("~/.local/state/dotbar", "A record for each tab."),
    ("~/.local/share/dotbar/bin/status", "The copy of status that hooks call."),
];

fn item(page: &mut Roff, term: &str, meaning: &str) {
    page.control("TP", []).text([bold(term)]).text([roman(meaning)]);
}

/// roff refills prose, and starts a new line for an indented one, such as an example.
fn notes(page: &mut Roff, text: &str) {
    for paragraph in text.split("\n\n") {
        page.control("PP", []);
        for line in paragraph.lines() {
            page.text([roman(line)]);
        }
    }
}

fn describe_verbs(page: &mut Roff, parent: &Command) {
    for verb in parent.get_subcommands().filter(|verb| !verb.is_hide_set()) {
        page.control("SS", verb.get_bin_name());
        page.text([bold(verb.clone().render_usage().to_string().trim_start_matches("Usage: "))]);
        notes(page, &verb.get_about().unwrap_or_default().to_string());
        for argument in verb.get_arguments().filter(|argument| !argument.is_hide_set() && argument.get_id() != "help") {
            let mut meaning = argument.get_help().unwrap_or_default().to_string();
            let choices = argument.get_possible_values();
            if argument.get_action().takes_values() && !choices.is_empty() {
                let names: Vec<_> = choices.iter().map(|choice| choice.get_name()).collect();
                meaning += &format!(" ({})", names.join(", "));
            }
            item(page, &argument.to_string(), meaning.trim());
        }
        if let Some(text) = verb.get_after_help() {
            notes(page, &text.to_string());
        }
        describe_verbs(page, verb);
    }
}

/// Writes one page for all verbs, where clap_mangen would make one for each.
pub fn run(_args: Args, _context: &Context) -> anyhow::Result<()> {
    let mut command = super::args::command();
    command.build();
    let mut page = Roff::new();
    page.control("TH", ["STATUS", "1", "\"\"", concat!("Dotbar ", env!("CARGO_PKG_VERSION"))]);
    // Justifying and hyphenating would garble the examples.
    page.control("ad", ["l"]).control("nh", []);
    page.control("SH", ["NAME"]).text([roman(format!("status, dotbar - {}", command.get_about().unwrap_or_default()))]);
    page.control("SH", ["SYNOPSIS"]).text([bold("status"), roman(" VERB [ARGUMENTS]")]);
    page.control("br", []).text([bold("dotbar"), roman(" [find | panel]")]);
    page.control("SH", ["DESCRIPTION"]).text([roman(APP)]);
    page.control("SH", ["VERBS"]);
    describe_verbs(&mut page, &command);
    page.control("SH", ["EXIT STATUS"]).text([roman("0 done, 1 refused or failed, 2 wrong usage.")]);
    page.control("SH", ["FILES"]);
    FILES.iter().for_each(|(path, meaning)| item(&mut page, path, meaning));
    crate::output::say(page.render().trim_end())
}
