use dotbar_engine::clock::{self, age};
use dotbar_engine::status::StopCause;
use dotbar_engine::tabs;
use dotbar_engine::text::{dotted, printable};
use dotbar_engine::views::{self, Explanation};

use super::Context;
use crate::output::{say, say_json};

const CHANGES_SHOWN: usize = 12;

/// Say what a tab shows, and on what evidence
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status explain pts/3
  status explain --json  this tab, from the agent's own shell")]
pub struct Args {
    /// As `status scan` lists it; with none, this tab
    tty: Option<String>,
    /// Print the row, the evidence and the changes as JSON
    #[arg(long)]
    json: bool,
}

fn in_words(source: &str) -> &str {
    match source {
        "declared" => "what was declared",
        "hook" => "the agent's hooks",
        "agent_file" => "the agent's own file",
        "process_table" => "the process table",
        "silence" => "silence: it reached its prompt with our hooks in place and has sent nothing",
        "launch" => "how far its launch has come",
        "settings" => "its flags and settings, which keep our hooks from running",
        "nothing" => "nothing: its hooks do not run; `status doctor` says why",
        other => other,
    }
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let engine = &context.engine;
    let explanation =
        views::explain(engine, &args.tty.map_or_else(|| tabs::own(engine), |tty| tabs::named(engine, &tty))?);
    if args.json {
        return say_json(&explanation);
    }
    let (Explanation { row, decided_by, evidence, changes }, now_ms) = (&explanation, clock::now().ms);
    let mut lines = vec![
        format!("Shown       {}", row.label),
        format!("Activity    {}", dotted(&[row.activity.name(), &row.detail])),
        format!("Decided by  {}, {} ago", in_words(decided_by), age(now_ms - row.shown.since_ms)),
        String::new(),
        "Evidence".to_owned(),
    ];
    if row.shown.observed.stop_cause() == Some(StopCause::Network) {
        lines.insert(2, "Next        `status net` says whether the network is the problem".to_owned());
    }
    let evidence_line = |age_ms, source: &str, says: &str| format!("  {:>4} ago  {source:13}  {says}", age(age_ms));
    lines.extend(evidence.iter().map(|line| evidence_line(line.age_ms, line.source, &line.says)));
    if !changes.is_empty() {
        lines.extend([String::new(), "Recent changes".to_owned()]);
    }
    lines.extend(changes.iter().rev().take(CHANGES_SHOWN).map(|change| {
        let source = if change.is_declared { "declared" } else { change.evidence.name() };
        let what = dotted(&[change.activity.name(), change.variant.name()]);
        evidence_line(now_ms - change.ms, source, &format!("{} {what}", change.color.dot()))
    }));
    say(lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n"))
}
