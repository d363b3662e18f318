use anyhow::Result;
use dotbar_engine::config::ScanFormat;
use dotbar_engine::status::StopCause;
use dotbar_engine::status::{Color, Group, Variant};
use dotbar_engine::text::{dotted, printable, unless_said};
use dotbar_engine::views::{self, Row};
use dotbar_engine::{Engine, clock, terminal_status};

use super::Context;
use crate::output::{self, say, say_json};
use crate::table;

/// List every agent's tab, the most urgent first
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status scan
  status scan --json | jq '.[] | select(.activity == \"permission\")'")]
pub struct Args {
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
pub struct Format {
    /// Print an array of rows
    #[arg(long)]
    json: bool,
    /// Print tty, colour, live, pid, label and variant, with tabs between
    #[arg(long)]
    tsv: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    print(&terminal_status::scan(&context.engine), &args.format, &context.engine)
}

pub fn print(rows: &[Row], format: &Format, engine: &Engine) -> Result<()> {
    let lines: Vec<_> = match format {
        Format { tsv: true, .. } => rows
            .iter()
            .map(|row| {
                [&tty(row), row.color.name(), "true", &row.pid, &printable(&row.label), row.variant.name()].join("\t")
            })
            .collect(),
        Format { json: true, .. } => return say_json(&rows),
        _ if engine.config.scan.format == ScanFormat::Plain => rows.iter().map(plain_line).collect(),
        _ => {
            engine.config_warning().iter().for_each(|warning| output::warn(warning));
            let mut lines = table_lines(rows);
            if rows.iter().any(|row| row.shown.observed.stop_cause() == Some(StopCause::Network)) {
                lines.push("A session could not connect; `status net` checks the network.".to_owned());
            }
            lines
        }
    };
    if lines.is_empty() { Ok(()) } else { say(lines.join("\n")) }
}

fn tty(row: &Row) -> String {
    row.tty.as_ref().map_or("-".to_owned(), ToString::to_string)
}

fn plain_line(row: &Row) -> String {
    let source: &str = row.status_source.into();
    format!("{} {} [{}] {}", tty(row), printable(&row.label), source, row.warnings.join(", "))
}

fn table_lines(rows: &[Row]) -> Vec<String> {
    if rows.is_empty() {
        return vec!["No coding agent is running in a terminal.".to_owned()];
    }
    let mut rows: Vec<_> = rows.iter().collect();
    rows.sort_by_key(|row| row.shown.urgency());
    let now_ms = clock::now().ms;
    let cells = |row: &&Row| {
        let dot = if row.shown.group == Group::NotConnected { Color::None } else { row.color }.dot();
        let stop = if row.variant == Variant::Stopped { Variant::STOP_MARK } else { "" };
        let why = dotted(&[
            &row.reason,
            if row.status_source.is_damaged() { row.status_source.explanation() } else { "" },
            &row.warnings.join(", "),
        ]);
        let state = views::state_name(&row.shown).to_lowercase();
        [
            format!("{dot}{stop}"),
            tty(row),
            match (row.remote.as_deref().unwrap_or_default(), row.remote_sessions.len()) {
                (place, ..=1) => place.to_owned(),
                (place, count) => format!("{place}, 1 of {count}"),
            },
            row.name.clone(),
            unless_said(&row.project, &row.name).to_owned(),
            row.ticket.clone(),
            state,
            clock::age(now_ms - row.shown.since_ms),
            why,
        ]
        .map(|cell| printable(&cell))
    };
    let columns = [
        ("", None),
        ("TTY", None),
        ("WHERE", Some(10)),
        ("NAME", Some(20)),
        ("PROJECT", Some(8)),
        ("TICKET", Some(8)),
        ("STATE", Some(10)),
        ("FOR", None),
        ("WHY", Some(16)),
    ];
    let lines = table::lines(columns, rows.iter().map(cells), output::window_width());
    let (bold, dim, normal) = (1, 2, 0);
    let styles = rows.iter().map(|row| match row.shown.group {
        _ if row.shown.is_urgent() => bold,
        group if group > Group::Working => dim,
        _ => normal,
    });
    [dim].into_iter().chain(styles).zip(lines).map(|(style, line)| output::paint(style, &line)).collect()
}
