use anyhow::{Result, bail};
use dotbar_engine::agents::{self, Agent};
use dotbar_engine::config::ColoredTabs;
use dotbar_engine::install::{Connection, Options, Preview};

use super::{Context, agent_parser, one_of};
use crate::output::{ask, say, say_json};

/// Connect your agents, after showing what will change
#[derive(clap::Args)]
#[command(after_help = format!("Examples:
  status install                       every agent that is found
  status install {} --dry-run
  status install --answers             also answers and replies from the Inbox
  status install --yes --titles-only   leaves the tabs' colours alone", agents::ALL[0].name()))]
pub struct Args {
    /// With none, every agent that is found
    #[arg(value_name = "AGENT", value_parser = agent_parser())]
    agents: Vec<&'static dyn Agent>,
    #[command(flatten)]
    consent: Consent,
    /// Set titles, but no colours or badges
    #[arg(long)]
    titles_only: bool,
    /// Colour all tabs, or only those that need you or have finished unseen
    #[arg(long, conflicts_with = "titles_only", value_parser = one_of(&ColoredTabs::ALL, ColoredTabs::name))]
    tabs: Option<ColoredTabs>,
    /// Turn off the agents' own desktop notifications, since the app gives them
    #[arg(long)]
    quiet_agents: bool,
    /// Turn those on again
    #[arg(long, conflicts_with = "quiet_agents")]
    no_quiet_agents: bool,
    /// Leave out the skill that teaches the agent `status set`
    #[arg(long)]
    no_skill: bool,
    /// Add the skill, after it was left out
    #[arg(long, conflicts_with = "no_skill")]
    skill: bool,
    /// Leave out the rule that allows `status set` without a dialog
    #[arg(long)]
    no_permission: bool,
    /// Add the rule, after it was left out
    #[arg(long, conflicts_with = "no_permission")]
    permission: bool,
    /// Let the Inbox, `status answer` and `status reply` answer the agents
    #[arg(long)]
    answers: bool,
    /// Turn that off again
    #[arg(long, conflicts_with = "answers")]
    no_answers: bool,
    /// Turn down a profile that is offered
    #[arg(long)]
    no_profile: bool,
    /// Take the profile, after it was turned down
    #[arg(long, conflicts_with = "no_profile")]
    profile: bool,
    /// Leave alone the link through which agents in Asylum light their tabs
    #[arg(long)]
    no_asylum: bool,
    /// Take that link, also if Asylum is not found
    #[arg(long, conflicts_with = "no_asylum")]
    asylum: bool,
    /// Link `status` into ~/.local/bin, unless another program has that name
    #[arg(long)]
    link: bool,
}

#[derive(clap::Args)]
pub struct Consent {
    /// Do not ask
    #[arg(long, short)]
    pub yes: bool,
    /// Only show what would change
    #[arg(long)]
    pub dry_run: bool,
    /// Print the preview as JSON
    #[arg(long)]
    pub json: bool,
}

pub const DECLINED: &str = "nothing was changed; answer y, or pass --yes";

impl Consent {
    pub fn show(&self, preview: &Preview) -> Result<()> {
        if self.json {
            return say_json(preview);
        }
        let mut lines = Vec::new();
        for file in preview.files.iter().chain(&preview.by_hand) {
            let details: String = file.reasons.iter().chain(&file.diff).map(|line| format!("  {line}\n")).collect();
            lines.push(format!("{}\n{details}", file.path));
        }
        if lines.is_empty() {
            lines.push("No file needs changing.".to_owned());
        }
        say([&lines[..], &preview.notes].concat().join("\n").trim_end())
    }

    pub fn conclude(&self, line: &str) -> Result<()> {
        if self.json { Ok(()) } else { say(line) }
    }
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let Args { consent, titles_only, link, .. } = &args;
    let choice = |yes: bool, no: bool| (yes || no).then_some(yes);
    let mut options = Options {
        titles_only: *titles_only,
        colored_tabs: args.tabs,
        quiet: choice(args.quiet_agents, args.no_quiet_agents),
        skill: choice(args.skill, args.no_skill),
        permission: choice(args.permission, args.no_permission),
        answers: choice(args.answers, args.no_answers),
        link: Some(*link),
        profile: choice(args.profile, args.no_profile),
        asylum: choice(args.asylum, args.no_asylum),
    };
    loop {
        let connection = Connection::plan(&context.engine, &args.agents, &options)?;
        let preview = connection.preview();
        consent.show(&preview)?;
        if consent.dry_run {
            return Ok(());
        }
        let answer = if consent.yes || preview.files.is_empty() {
            "y".to_owned()
        } else {
            ask("\nGo ahead? y: yes, t: yes with titles only, c: choose the parts, n: no [y/t/c/N]")?
        };
        let outcome = match answer.as_str() {
            "y" | "yes" => connection.apply()?,
            "t" => connection.with_titles_only()?.apply()?,
            "c" => {
                options = choose(&connection, &preview, options)?;
                continue;
            }
            _ => bail!(DECLINED),
        };
        if !outcome.connected.is_empty() {
            consent
                .conclude(&format!("\nConnected: {}. `status uninstall` undoes this.", outcome.connected.join(", ")))?;
        }
        return Ok(outcome.check()?);
    }
}

/// An empty answer keeps a part as it was shown.
fn choose(connection: &Connection, preview: &Preview, given: Options) -> Result<Options> {
    let agrees = |question: &str, usual: bool| {
        let answer = ask(&format!("{question} {}", if usual { "[Y/n]" } else { "[y/N]" }))?;
        anyhow::Ok(if usual { !answer.starts_with('n') } else { answer.starts_with('y') })
    };
    let takes = |name: &String| agrees(&format!("Use the profile \"{name}\"?"), connection.takes_profile());
    let parts = connection.parts();
    Ok(Options {
        titles_only: !agrees("Colour the tabs?", true)?,
        skill: Some(agrees("Add the skill that teaches the agent to say why it stops?", parts.skill)?),
        permission: Some(agrees("Allow `status set` and `status clear` without a dialog?", parts.permission)?),
        answers: Some(agrees("Answer the agents and reply to them from the Inbox?", parts.answers)?),
        link: Some(agrees("Link `status` into ~/.local/bin?", true)?),
        profile: preview.offered_profile.as_ref().map(takes).transpose()?,
        ..given
    })
}
