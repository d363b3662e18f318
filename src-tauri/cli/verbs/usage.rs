use dotbar_engine::sessions::{self, Session};
use dotbar_engine::text::printable;
use dotbar_engine::views::{self, Account, AccountWindow};
use dotbar_engine::{Engine, clock};

use super::Context;
use crate::output::{self, say, say_json};
use crate::table;

/// Show each account's limits, and how full each session's context is
#[derive(clap::Args)]
#[command(
    after_help = "The figures are what the agents last said on this machine. `status scan --json` has each session's
context.

Examples:
  status usage
  status usage --json"
)]
pub struct Args {
    /// Print an array of accounts
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, Context { engine, .. }: &Context) -> anyhow::Result<()> {
    let mut sessions = sessions::all(engine);
    sessions.iter_mut().for_each(Session::keep_usage);
    let accounts = views::current_accounts(engine, &sessions);
    if args.json {
        return say_json(&accounts);
    }
    let limits = match accounts.is_empty() {
        true => "No agent has told of a limit that still holds.".to_owned(),
        false => limit_lines(engine, &accounts).join("\n"),
    };
    let contexts = context_lines(&sessions);
    say(if contexts.len() > 1 { format!("{limits}\n\n{}", contexts.join("\n")) } else { limits })
}

fn limit_lines(engine: &Engine, accounts: &[Account]) -> Vec<String> {
    let now_ms = clock::now().ms;
    let from_now = |time: &str| clock::parse_iso(time).unwrap_or(now_ms) - now_ms;
    let line = |account: &Account, window: &AccountWindow| {
        [
            account.display_name.clone(),
            printable(&engine.paths.abbreviate(account.folder.as_ref())),
            length(window.minutes.into()),
            format!("{:.0}%", window.percent),
            window
                .resets_at
                .as_ref()
                .map(|time| format!("in {}", length(from_now(time) / 60_000 + 1)))
                .unwrap_or_default(),
            format!("{} ago", clock::age(-from_now(&account.as_of))),
        ]
    };
    let lines = accounts.iter().flat_map(|account| account.windows.iter().map(move |window| line(account, window)));
    let columns =
        [("AGENT", None), ("ACCOUNT", Some(12)), ("LIMIT", None), ("USED", None), ("RESETS", None), ("AS OF", None)];
    table::lines(columns, lines, output::window_width())
}

fn context_lines(sessions: &[Session]) -> Vec<String> {
    let line = |session: &Session| {
        let context = session.facts.context(&session.usage())?;
        Some([
            session.tty.as_ref().map_or("-".to_owned(), ToString::to_string),
            printable(&session.facts.name()),
            session.agent().display_name().to_owned(),
            format!("{}%", context.percent),
            format!("{} of {}", context.used, context.window),
        ])
    };
    let columns = [("TTY", None), ("SESSION", Some(12)), ("AGENT", None), ("CONTEXT", None), ("TOKENS", None)];
    table::lines(columns, sessions.iter().filter_map(line), output::window_width())
}

/// Examples are `5h`, `1h 59m` and `3d 11h`.
fn length(minutes: i64) -> String {
    let units = [(minutes / 1440, 'd'), (minutes / 60 % 24, 'h'), (minutes % 60, 'm')];
    let largest = units.iter().skip_while(|(count, _)| *count == 0).take(2).filter(|(count, _)| *count > 0);
    largest.map(|(count, unit)| format!("{count}{unit}")).collect::<Vec<_>>().join(" ")
}
