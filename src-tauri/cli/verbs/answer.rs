use anyhow::bail;
use dotbar_engine::agents::request::Answer;
use dotbar_engine::{inbox, tabs};

use super::Context;

/// Allow or deny a session's request, or answer its question
#[derive(clap::Args)]
#[command(
    after_help = "It needs `status install --answers`, and the app or `status watch`. It exits 0 once the agent has
taken the answer. An agent may not call it.

Examples:
  status answer pts/3 ID allow
  status answer pts/3 ID deny --message \"Use the staging database.\"
  status answer pts/3 ID --pick 1=Blue --pick 2=Small --pick 2=Huge"
)]
pub struct Args {
    /// As `status scan` lists it
    tty: String,
    /// The request, as `status show` names it
    id: String,
    #[arg(required_unless_present = "pick", conflicts_with = "pick")]
    decision: Option<Decision>,
    /// With deny: say why, and the agent goes on; without it, its turn ends
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "pick")]
    message: Option<String>,
    /// With allow, for a plan: the mode to go on in, if not the one that asks before edits
    #[arg(long, conflicts_with = "pick")]
    mode: Option<String>,
    /// A question's number, and an option's label or any other text
    #[arg(long, value_name = "N=ANSWER", value_parser = parse_pick)]
    pick: Vec<(u8, String)>,
}

#[derive(Clone, clap::ValueEnum)]
enum Decision {
    Allow,
    Deny,
}

fn parse_pick(given: &str) -> Result<(u8, String), &'static str> {
    let parsed = given.split_once('=').and_then(|(number, text)| Some((number.parse().ok()?, text.to_owned())));
    parsed.filter(|(number, _)| *number > 0).ok_or("give the question's number from 1, then = and the answer")
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let answer = match (args.decision, args.message, args.mode) {
        (Some(Decision::Allow), Some(_), _) => bail!("--message goes with deny, not with allow"),
        (Some(Decision::Deny), _, Some(_)) => bail!("--mode goes with allow, not with deny"),
        (Some(Decision::Allow), None, mode) => Answer::Allow { mode },
        (Some(Decision::Deny), message, None) => Answer::Deny { message },
        (None, ..) => {
            let last = args.pick.iter().map(|(number, _)| *number).max().unwrap_or(0);
            let picks_for =
                |wanted| args.pick.iter().filter(move |(number, _)| *number == wanted).map(|(_, text)| text.clone());
            Answer::Picks((1..=last).map(|number| picks_for(number).collect()).collect())
        }
    };
    let tab = tabs::named(&context.engine, &args.tty)?;
    Ok(inbox::answer(&context.engine, tab.owner.process.id, &args.id, answer)?)
}
