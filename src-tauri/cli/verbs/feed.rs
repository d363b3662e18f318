use std::collections::HashMap;
use std::time::Duration;

use anyhow::{anyhow, bail};
use dotbar_engine::owners::Tab;
use dotbar_engine::process::Tty;
use dotbar_engine::text::shorten;
use dotbar_engine::{Engine, attention, tabs};
use dotbar_insight::feed::{self, Call, CallDetail, CallKind, CallResult, Reader, Transcript, Wanted};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use strum::VariantArray;

use super::{Context, one_of};
use crate::output::{GREEN, RED, YELLOW, diff_line, paint, say, say_json, warn, window_width};

const PAUSE: Duration = Duration::from_millis(250);
/// Looking at the tab costs more than looking at its file.
const PAUSES_PER_LOOK: usize = 4;

/// List a session's tool calls, with how each went
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status feed pts/3 --follow
  status feed 1e335c92 --kind edit,bash -n 20
  status feed --show 1  the last call, with its output or its diff")]
pub struct Args {
    /// A tab, or the start of a session's id; with none, this tab, the one in front, or the only one
    #[arg(value_name = "TTY|ID")]
    session: Option<String>,
    /// Go on printing calls as they are made, and again when their results change
    #[arg(long, short)]
    follow: bool,
    /// Only calls of these kinds
    #[arg(long, value_delimiter = ',', value_parser = one_of(CallKind::VARIANTS, Into::into))]
    kind: Vec<CallKind>,
    /// The newest N calls, instead of 400
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Print one call in full: its id from --json, or its place from the end, where 1 is the last
    #[arg(long, value_name = "CALL", conflicts_with = "follow")]
    show: Option<String>,
    /// Print an array, oldest first; with --follow, a call on each line
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct InFull<'a> {
    #[serde(flatten)]
    call: &'a Call,
    #[serde(flatten)]
    detail: &'a CallDetail,
}

fn default_tab(engine: &Engine) -> anyhow::Result<Tab> {
    if let Ok(own) = tabs::own(engine) {
        return Ok(own);
    }
    let mut tabs = engine.owners().tabs();
    let names: Vec<_> = tabs.iter().map(|tab| tab.tty.to_string()).collect();
    if tabs.len() > 1 {
        let in_front = attention::in_front(engine, &tabs);
        tabs.retain(|tab| in_front.contains(&tab.tty));
    }
    match <[Tab; 1]>::try_from(tabs) {
        Ok([tab]) => Ok(tab),
        Err(_) if names.is_empty() => {
            bail!("no agent runs in a tab; give a session's id, as `status sessions` lists them")
        }
        Err(_) => {
            bail!("several tabs have an agent ({}); name one, as in `status feed {}`", names.join(", "), names[0])
        }
    }
}

fn line(call: &Call) -> String {
    let color = match call.result {
        CallResult::Pending => YELLOW,
        CallResult::Ok => GREEN,
        CallResult::Failed => RED,
    };
    let (time, result) = (call.time_of_day(), format!("{:7}", call.result));
    let indent =
        if call.depth == 0 { String::new() } else { format!("{}↳ ", "  ".repeat(usize::from(call.depth) - 1)) };
    let kind = format!("{:6}  {indent}", call.kind);
    let size =
        if call.added + call.removed > 0 { format!("  +{} -{}", call.added, call.removed) } else { String::new() };
    let used = format!("{time}  {result}  {kind}{size}").chars().count();
    let room = window_width().map_or(usize::MAX, |width| width.saturating_sub(used).max(20));
    format!("{time}  {}  {kind}{}{size}", paint(color, &result), shorten(&call.summary, room))
}

fn show(reader: &Reader, which: &str, as_json: bool) -> anyhow::Result<()> {
    let calls = reader.calls();
    let by_place = || calls.iter().rev().nth(which.parse::<usize>().ok()?.checked_sub(1)?);
    let call = reader.held().iter().find(|call| call.id == which).or_else(by_place).ok_or_else(|| {
        anyhow!("'{which}' is none of the newest {} calls; give an id from --json or a place from the end, and -n to look further back", calls.len())
    })?;
    let detail = reader.detail(&call.id)?;
    if as_json {
        return say_json(&InFull { call, detail: &detail });
    }
    let diff = detail.diff.lines().map(diff_line).collect::<Vec<_>>().join("\n");
    let parts = [line(call), detail.input, diff, detail.output];
    say(parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n"))
}

/// With nothing to print, a closed pipe would go unnoticed.
fn is_unread() -> bool {
    let stdout = std::io::stdout();
    let mut watched = [PollFd::new(&stdout, PollFlags::OUT)];
    poll(&mut watched, Some(&Timespec::default())).is_ok()
        && watched[0].revents().intersects(PollFlags::ERR | PollFlags::HUP)
}

/// `look` gives the session to follow now. A file that is away for a while, as in a rename, is waited for.
fn follow(
    mut reader: Option<Reader>,
    look: impl Fn() -> Option<Transcript>,
    wanted: &Wanted,
    as_json: bool,
) -> anyhow::Result<()> {
    let print = |call: &Call| if as_json { say_json(call) } else { say(line(call)) };
    let key = |call: &Call| [&call.id, &call.time, &call.summary].map(String::clone);
    let results = |reader: &Reader| reader.held().iter().map(|call| (key(call), call.result)).collect();
    let mut printed: HashMap<_, _> = reader.as_ref().map(results).unwrap_or_default();
    reader.iter().flat_map(Reader::calls).try_for_each(|call| print(&call))?;
    for pause in (1..).take_while(|_| !is_unread()) {
        std::thread::sleep(PAUSE);
        let transcript = (pause % PAUSES_PER_LOOK == 0).then(&look).flatten();
        let next =
            transcript.filter(|transcript| reader.as_ref().is_none_or(|reader| reader.transcript() != transcript));
        // The old session's last calls come first.
        if let Some(reader) = &mut reader
            && reader.advance().unwrap_or(false)
        {
            let is_news = |call: &&Call| printed.get(&key(call)) != Some(&call.result);
            reader.held().iter().filter(is_news).try_for_each(print)?;
            printed = results(reader);
        }
        // A rewound session goes on in a new transcript that has its earlier calls, so what was printed still counts.
        if let Some(transcript) = next
            && reader.replace(Reader::open_for(transcript, wanted.clone())).is_some()
        {
            warn("following a new transcript");
        }
    }
    Ok(())
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let (engine, wanted) = (&context.engine, Wanted { count: args.limit, kinds: args.kind });
    let open = |transcript| {
        let mut reader = Reader::open_for(transcript, wanted.clone());
        reader.advance().map(|_| reader)
    };
    let (tab, transcript) = match args.session.as_deref() {
        Some(id) if Tty::parse(id).is_none() => (None, Ok(feed::transcript_by_id(engine, id)?)),
        named => {
            let tab = named.map_or_else(|| default_tab(engine), |tty| Ok(tabs::named(engine, tty)?))?;
            feed::format_of(tab.owner.agent.name())?;
            (Some(tab.tty.clone()), feed::transcript_of(engine, &tab))
        }
    };
    if args.follow {
        let reader = transcript.inspect_err(|why| warn(&why.to_string())).ok().map(open).transpose()?;
        let look = || {
            let tab = match &tab {
                Some(tty) => tabs::named(engine, tty.as_str()).ok(),
                None => {
                    feed::tab_running(engine, |id| args.session.as_ref().is_some_and(|start| id.starts_with(start)))
                }
            };
            feed::transcript_of(engine, &tab?).ok()
        };
        return follow(reader, look, &wanted, args.json);
    }
    let reader = open(transcript?)?;
    let calls = reader.calls();
    match args.show {
        Some(which) => show(&reader, &which, args.json),
        None if args.json => say_json(&calls),
        None if calls.is_empty() => {
            say(if wanted.kinds.is_empty() { "No tool calls." } else { "No tool calls of that kind." })
        }
        None => say(calls.iter().map(line).collect::<Vec<_>>().join("\n")),
    }
}
