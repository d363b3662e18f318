use std::path::Path;

use dotbar_engine::status::Group;
use dotbar_engine::text::{dotted, escape_markup, shorten};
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

/// Counts each colour that needs the user, then the finished and the working. Each count comes with one of its tiles.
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
    let why = if tile.reason.is_empty() { &tile.state } else { &tile.reason };
    format!("{} {}", tile.emoji, shorten(&dotted(&[&tile.name, &tile.ticket, why]), 80))
}

fn swiftbar_item(tile: &Tile, program: &Path) -> String {
    let jump = |tty| format!(" bash=\"{}\" param1=focus param2={tty} terminal=false", program.display());
    // A `|` would start an item's parameters, and `:name:` would become a picture.
    let text = describe(tile).replace('|', "¦");
    format!("\n{text} | emojize=false symbolize=false{}", tile.tty.as_ref().map(jump).unwrap_or_default())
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
            let tooltip = escape_markup(&board.rows().map(describe).collect::<Vec<_>>().join("\n"));
            let class = board.tiles.first().map_or(json!("none"), |tile| json!(tile.group));
            say_json(&json!({"text": text, "tooltip": tooltip, "class": class}))
        }
        Format::Swiftbar => {
            let program = std::env::current_exe()?;
            let items: String = board.tiles.iter().map(|tile| swiftbar_item(tile, &program)).collect();
            say(format!("{}\n---\n{}{items}", if text.is_empty() { "○" } else { &text }, board.summary))
        }
    }
}
