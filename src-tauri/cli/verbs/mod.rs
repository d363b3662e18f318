//! One file to a verb, and what several of them share.

pub mod args;
pub mod inside;
pub mod relay;

use std::ffi::OsString;

use anyhow::{Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args as _, FromArgMatches};
use dotbar_engine::agents::{self, Agent};
use dotbar_engine::attention::{self, Action};
use dotbar_engine::owners::Tab;
use dotbar_engine::process::far_side;
use dotbar_engine::status::Stamp;
use dotbar_engine::store::Record;
use dotbar_engine::tabs::{self, DeclareRequest, Guard, Set, Timeouts};
use dotbar_engine::{Engine, clock, terminal_status, text, views};

use crate::output::{say, say_json};

/// Declares each verb once: its heading in the help, and its module, which has its `Args` and its `run`.
macro_rules! verbs {
    ($($heading:literal: [$($verb:ident => $module:ident),* $(,)?],)*) => {
        $($(pub mod $module;)*)*

        #[derive(clap::Parser)]
        #[command(name = "status", version, about = "Shows which coding agent's tab needs you and why, and takes you there")]
        // Scripts written for terminal_status.py may shorten or repeat a flag.
        #[command(infer_long_args = true, args_override_self = true, disable_help_subcommand = true)]
        pub enum Verb {
            $($($verb($module::Args),)*)*
        }

        const HEADINGS: &[(&str, &[&str])] = &[$(($heading, &[$(stringify!($module)),*])),*];

        impl Verb {
            /// Describing every verb to clap would take as long as all else that `status set` does.
            fn parse_alone(words: &[OsString]) -> Option<Self> {
                let name = words.get(1)?.to_str().filter(|name| !name.contains('_'))?.replace('-', "_");
                let alone = clap::Command::new("status").infer_long_args(true).args_override_self(true).disable_help_subcommand(true);
                match name.as_str() {
                    $($(stringify!($module) => {
                        let matches = $module::Args::augment_args(alone).try_get_matches_from(&words[1..]).ok()?;
                        $module::Args::from_arg_matches(&matches).ok().map(Self::$verb)
                    })*)*
                    _ => None,
                }
            }

            pub fn run(self, context: &Context) -> anyhow::Result<()> {
                match self {
                    $($(Self::$verb(args) => $module::run(args, context),)*)*
                }
            }
        }
    };
}

verbs! {
    "See and jump": [Scan => scan, Next => next, Focus => focus, Back => back, Line => line, Explain => explain, Status => status, Current => current],
    "Read and answer": [Show => show, Answer => answer, Reply => reply, Incidents => incidents],
    "Deal with a session": [Snooze => snooze, Park => park, Unread => unread, Close => close, Rename => rename, OpenTicket => open_ticket, ResumeCommand => resume_command],
    "Find and bring back": [Sessions => sessions, Resume => resume, New => new, Snapshot => snapshot],
    "Look around": [Usage => usage, Feed => feed, Git => git, Net => net],
    "Say why a tab stops": [Set => set, Clear => clear, SetVariant => set_variant, Ticket => ticket, AutoBind => auto_bind],
    "Containers and SSH": [Wrap => wrap, Setup => setup, Broker => broker],
    "Set up": [Install => install, Uninstall => uninstall, Doctor => doctor, Config => config, Toolbelt => toolbelt, Completions => completions, Watch => watch, Hook => hook],
    "Repaint and check": [Start => start, Repaint => repaint, Backfill => backfill, Headers => headers, Audit => audit, PaintLegacy => paint_legacy, Selftest => selftest],
    "": [Tint => tint, KeepTitle => keep_title, Launch => launch, Listen => listen, Manual => manual, Variables => variables, Uplink => uplink],
}

pub struct Context {
    pub engine: Engine,
    /// The process started at this time.
    pub at: Stamp,
}

/// The flags that most of terminal_status.py's commands take.
#[derive(clap::Args, Default)]
pub struct Common {
    /// Skip the guard against subagents, for a session that you know owns its tab
    #[arg(long)]
    force: bool,
    /// The same, for a call from one of the session's own hooks
    #[arg(long)]
    boot: bool,
    /// Print no confirmation
    #[arg(long)]
    quiet: bool,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

impl Common {
    fn guard(&self) -> Guard {
        Guard::from_environment(self.force || self.boot || terminal_status::is_forced())
    }

    fn confirm(&self, context: &Context, tab: &Tab, record: &Record) -> Result<()> {
        let title = if record.title.is_empty() { "CLEARED" } else { &record.title };
        match self {
            _ if far_side::is_here() => inside::confirm(self),
            Self { json: true, .. } => context.say_row(tab),
            Self { quiet: true, .. } => Ok(()),
            _ => say(format!("/terminal-status → {} {}", tab.tty.device().display(), text::printable(title))),
        }
    }
}

impl Verb {
    /// Returns the flags of a verb that declares, which the far side of `status wrap` may use too.
    fn declaring(&self) -> Option<&Common> {
        match self {
            Self::Set(args) => Some(&args.common),
            Self::Clear(args) => Some(&args.common),
            Self::SetVariant(args) => Some(&args.common),
            Self::Ticket(args) => Some(&args.common),
            _ => None,
        }
    }

    /// Returns what this call declares for the caller's own tab, unless it is not valid or names another tab.
    fn own_request(&self, engine: &Engine) -> Option<DeclareRequest> {
        match self {
            Self::Set(args) if args.tty.is_empty() && args.all.is_none() => args.request().ok(),
            Self::Clear(args) if args.tty.is_empty() => Some(DeclareRequest::Set(Set::default())),
            Self::SetVariant(args) if args.tty.is_empty() => Some(args.request()),
            Self::Ticket(args) => args.id(&engine.config.tickets).ok().map(DeclareRequest::Ticket),
            _ => None,
        }
    }
}

impl Context {
    fn act(&self, tty: &str, action: Action) -> Result<()> {
        Ok(attention::act(&self.engine, &tabs::named(&self.engine, tty)?, &action).map(drop)?)
    }

    /// Returns the tab that `--tty` names, or else the caller's own.
    fn target(&self, tty: &str, common: &Common) -> Result<(Tab, Timeouts)> {
        Ok(match tty {
            "" => (tabs::declarable(&self.engine, common.guard())?, Timeouts::own_tab()),
            named => (tabs::named(&self.engine, named)?, Timeouts::other_tab()),
        })
    }

    fn declare(&self, (tab, timeouts): &(Tab, Timeouts), request: &DeclareRequest, common: &Common) -> Result<()> {
        let record = tabs::declare(&self.engine, tab, request, self.at, *timeouts)?;
        dotbar_bridge::uplink::start_if_wanted(&self.engine)?;
        record.map_or(Ok(()), |record| common.confirm(self, tab, &record))
    }

    fn say_row(&self, tab: &Tab) -> Result<()> {
        let session = dotbar_engine::sessions::of_tab(&self.engine, &Tab { far: None, ..tab.clone() });
        say_json(&views::row(&self.engine, &session, clock::now().ms))
    }
}

/// Does every tab, even after one has failed or the output has closed.
fn for_each_tab(tabs: &[Tab], mut act: impl FnMut(&Tab) -> Result<()>) -> Result<()> {
    let is_closed_pipe = |error: &anyhow::Error| error.is::<std::io::Error>();
    let failures: Vec<_> = tabs
        .iter()
        .filter_map(|tab| Some(format!("{}: {}", tab.tty, act(tab).err().filter(|error| !is_closed_pipe(error))?)))
        .collect();
    if !failures.is_empty() {
        bail!("{}", failures.join("; "));
    }
    Ok(())
}

/// Takes one of `choices`, each by its name.
fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let names = PossibleValuesParser::new(choices.iter().map(|&choice| name(choice)));
    names.try_map(move |given| choices.iter().copied().find(|&choice| name(choice) == given).ok_or("not a choice"))
}

fn agent_parser() -> impl TypedValueParser<Value = &'static dyn Agent> {
    one_of(agents::ALL, |agent| agent.name())
}
