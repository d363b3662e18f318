use std::path::Path;

use anyhow::{Result, bail};
use dotbar_engine::{Engine, clock, text};
use dotbar_insight::snapshots::{self, Outcome, Plan, PlannedPane, Scope, Summary};

use super::Context;
use crate::output::{agrees, say, say_json, warn, window_width};
use crate::table;

/// Save the desk, or get it back
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status snapshot save friday
  status snapshot save review --current  only this window, or a multiplexer's session
  status snapshot restore friday         shows what it will open, and asks
  status snapshot restore last-desk      what was open before the last restart")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print the answer as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Save windows, tabs, splits and the session in each pane
    Save {
        name: String,
        /// Only the current window
        #[arg(long, conflicts_with = "all")]
        current: bool,
        /// Every window, which is the default
        #[arg(long)]
        all: bool,
    },
    /// Open what a snapshot holds and does not run already
    Restore {
        name: String,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
        /// Only show what would open
        #[arg(long)]
        dry_run: bool,
        /// Leave out the session that has this name, or whose id starts so
        #[arg(long, value_name = "NAME|ID")]
        skip: Vec<String>,
    },
    /// List the snapshots, newest first
    List,
    /// Remove a snapshot; its file stays as NAME.json.bak
    Delete { name: String },
    /// Turn down the offer to restore the last desk
    Dismiss,
}

pub fn run(Args { action, json }: Args, context: &Context) -> Result<()> {
    let engine = &context.engine;
    match action.unwrap_or(Action::List) {
        Action::Save { name, current, .. } => {
            save(engine, &name, if current { Scope::Current } else { Scope::All }, json)
        }
        Action::Restore { name, yes, dry_run, skip } => restore(engine, &name, &skip, yes, dry_run, json),
        Action::List => list(engine, json),
        Action::Delete { name } => {
            snapshots::delete(engine, &name)?;
            let shown = text::printable(&name);
            let line = format!("Deleted {shown}; its file stays as {shown}.json.bak");
            if json { say_json(&serde_json::json!({"deleted": name})) } else { say(line) }
        }
        Action::Dismiss => {
            let offer = snapshots::autosave_status(engine).offer;
            snapshots::dismiss(engine)?;
            let line = if offer.is_some() { "Dismissed the last desk" } else { "No desk is offered" };
            if json { say_json(&serde_json::json!({"dismissed": offer})) } else { say(line) }
        }
    }
}

fn contents(saved: &Summary) -> String {
    [(saved.sessions, "session"), (saved.tabs, "tab"), (saved.windows, "window")]
        .map(|(number, noun)| text::count(number, noun))
        .join(", ")
}

fn save(engine: &Engine, name: &str, scope: Scope, json: bool) -> Result<()> {
    let saved = snapshots::save(engine, name, scope)?;
    saved.summary.problem.iter().for_each(|problem| warn(&text::printable(problem)));
    if json {
        return say_json(&saved);
    }
    say(format!("Saved {name}: {}", contents(&saved.summary)))?;
    let Some(old) = saved.replaced else { return Ok(()) };
    let held = if old.problem.is_some() { "a file that cannot be read".to_owned() } else { contents(&old) };
    let age = clock::age(clock::now().ms - old.saved_ms);
    say(format!("It replaces the one of {age} ago ({held}), which stays as {name}.json.bak"))
}

fn list(engine: &Engine, json: bool) -> Result<()> {
    let (autosave, all) = (snapshots::autosave_status(engine), snapshots::list(engine));
    let row = |saved: &Summary| {
        let age = format!("{} ago", clock::age(clock::now().ms - saved.saved_ms));
        [text::printable(&saved.name), age, saved.problem.clone().unwrap_or_else(|| contents(saved))]
    };
    let columns = ["NAME", "SAVED", "HOLDS"].map(|heading| (heading, None));
    match &all[..] {
        _ if json => say_json(&all)?,
        [] => say("No snapshots yet; `status snapshot save NAME` makes one")?,
        _ => say(table::lines(columns, all.iter().map(row), None).join("\n"))?,
    }
    autosave.problem.iter().for_each(|problem| warn(problem));
    snapshots::advice(engine).inspect(|advice| warn(advice));
    let Some(offer) = autosave.offer.filter(|_| !json) else { return Ok(()) };
    say(format!(
        "\nA restart ended {}: `status snapshot restore {}`, or `status snapshot dismiss`",
        text::count(offer.sessions, "session"),
        offer.name
    ))
}

fn lines(engine: &Engine, plan: &Plan) -> String {
    let row = |pane: &PlannedPane| {
        let verdict = match pane.outcome {
            Outcome::Open => "open",
            Outcome::Running | Outcome::Skipped => "skip",
            Outcome::Cannot => "cannot",
        };
        [
            verdict.to_owned(),
            pane.window.clone(),
            pane.name.clone(),
            if pane.agent.is_empty() { "shell".to_owned() } else { pane.agent.clone() },
            pane.session_id.clone().unwrap_or_default(),
            engine.paths.abbreviate(Path::new(&pane.folder)),
            text::dotted(&[&pane.why, &pane.state]),
        ]
    };
    let columns = [("", 6), ("WINDOW", 6), ("NAME", 16), ("AGENT", 6), ("SESSION", 9), ("FOLDER", 16), ("NOTE", 30)]
        .map(|(heading, least)| (heading, Some(least)));
    let mut lines = table::lines(columns, plan.panes.iter().map(row), window_width());
    lines.extend(plan.notes.iter().cloned());
    lines.join("\n")
}

fn restore(engine: &Engine, name: &str, left_out: &[String], yes: bool, dry_run: bool, json: bool) -> Result<()> {
    let plan = snapshots::plan(engine, name, left_out)?;
    let to_open = plan.count(Outcome::Open);
    let asks = !yes && to_open > 0;
    match json {
        true if dry_run => say_json(&plan)?,
        true if asks => eprintln!("{}", lines(engine, &plan)),
        false if !plan.panes.is_empty() => say(lines(engine, &plan))?,
        _ => {}
    }
    if dry_run {
        return Ok(());
    }
    let question = format!("\nOpen {} in {}?", text::count(to_open, "pane"), plan.terminal);
    if asks && !agrees(&question)? {
        bail!("nothing was opened; answer y, or pass --yes");
    }
    // With nothing shown to open, nothing was agreed to.
    let done = if to_open > 0 { snapshots::restore(engine, name, left_out)? } else { plan.clone() };
    if json {
        say_json(&done)?;
    } else {
        let (opened, skipped) = (text::count(done.count(Outcome::Open), "pane"), done.count(Outcome::Running));
        say(format!("Opened {opened}; {skipped} already running"))?;
        done.notes.iter().filter(|note| !plan.notes.contains(note)).try_for_each(say)?;
    }
    for pane in done.panes.iter().filter(|pane| pane.outcome == Outcome::Cannot) {
        let what = if pane.agent.is_empty() { "the shell" } else { &pane.agent };
        warn(&format!("cannot restore {what} in tab {}: {}", pane.tab, pane.why));
    }
    crate::output::fail_if(done.count(Outcome::Cannot) > 0)
}
