use dotbar_engine::status::Group;
use dotbar_engine::text::{dotted, shorten};
use dotbar_engine::views::{self, Board, Tile};
use serde_json::json;

use super::Context;
use crate::output::{say, say_json};

/// Print a compact summary for a status bar or a prompt
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status line                   such as 🔵2 🟡1 ✓3 🟢5; in tmux, put #(status line) in status-right
  status line --format waybar   for a custom module with \"return-type\": \"json\"
  status line --format swiftbar")]
pub struct Args {
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Print the counts as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    /// The text, with each count in its dot's colour
    Tmux,
    Waybar,
    Swiftbar,
}

/// Each colour that needs the user, then the finished and the working, with one tile of each and how many there are.
fn counts(board: &Board) -> Vec<(&str, &Tile, usize)> {
    let mut counts: Vec<(&str, &Tile, usize)> = Vec::new();
    for tile in board.tiles.iter().filter(|tile| tile.group <= Group::Working) {
        let symbol = if tile.group == Group::Finished { "✓" } else { &tile.emoji };
        match counts.iter_mut().find(|(known, ..)| *known == symbol) {
            Some((.., count)) => *count += 1,
            None => counts.push((symbol, tile, 1)),
        }
    }
    counts
}

fn describe(tile: &Tile) -> String {
    format!(
        "{} {}",
        tile.emoji,
        shorten(
            &dotted(&[&tile.name, &tile.ticket, if tile.reason.is_empty() { &tile.state } else { &tile.reason }]),
            80
        )
    )
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let board = views::current_board(&context.engine);
    let line = |part: &dyn Fn(&str, &Tile, usize) -> String| {
        counts(&board).into_iter().map(|(symbol, tile, count)| part(symbol, tile, count)).collect::<Vec<_>>().join(" ")
    };
    let text = line(&|symbol, _, count| format!("{symbol}{count}"));
    let [needs, finished, working] = [Group::Needs, Group::Finished, Group::Working].map(|group| board.count(group));
    match args.format {
        _ if args.json => say_json(
            &json!({"text": text, "summary": board.summary, "needs": needs, "finished": finished, "working": working, "sessions": board.tiles.len()}),
        ),
        Format::Text => say(text),
        Format::Tmux => say(line(&|symbol, tile, count| {
            format!("{symbol}#[bold,fg={}]{count}#[default]", tile.color.as_deref().unwrap_or("default"))
        })),
        Format::Waybar => {
            // Waybar reads a tooltip as Pango markup.
            let tooltip =
                dotbar_engine::text::escape_markup(&board.tiles.iter().map(describe).collect::<Vec<_>>().join("\n"));
            say_json(
                &json!({"text": text, "tooltip": tooltip, "class": board.tiles.first().map_or(json!("none"), |tile| json!(tile.group))}),
            )
        }
        Format::Swiftbar => {
            let program = std::env::current_exe()?;
            // A `|` would start an item's parameters, and `:name:` would become a picture.
            let item = |tile: &Tile| {
                let jump = tile
                    .tty
                    .as_ref()
                    .map(|tty| format!(" bash=\"{}\" param1=focus param2={tty} terminal=false", program.display()));
                format!(
                    "\n{} | emojize=false symbolize=false{}",
                    describe(tile).replace('|', "¦"),
                    jump.unwrap_or_default()
                )
            };
            say(format!(
                "{}\n---\n{}{}",
                if text.is_empty() { "○" } else { &text },
                board.summary,
                board.tiles.iter().map(item).collect::<String>()
            ))
        }
    }
}
