//! Looking at the desk: the terminals' layouts, and the sessions in them.

use std::collections::BTreeMap;
use std::path::Path;

use dotbar_engine::agents::Running;
use dotbar_engine::config::{Consent, LaunchTerminal};
use dotbar_engine::owners::Tab as Owned;
use dotbar_engine::process::{Kernel, ProcessId, Table};
use dotbar_engine::secrets::mask;
use dotbar_engine::terminals::Identity;
use dotbar_engine::terminals::desktop::{self, Desktop, Scope};
use dotbar_engine::terminals::layout::{self, Panes, Seen};
use dotbar_engine::{Engine, Result, refusal};

use super::desk::{Desk, Pane, Tab, Trail, Window};
use crate::launch::Marks;
use crate::running::Live;

/// One terminal's windows.
pub struct Layout {
    terminal: String,
    place: String,
    windows: Vec<layout::Window<Seen>>,
}

fn read(desktop: &dyn Desktop, scope: Scope) -> Result<Layout> {
    Ok(Layout { terminal: desktop.name(), place: desktop.place(), windows: desktop.read(scope)? })
}

/// Why terminals did not give their layouts, by name and place.
pub type Refusals = BTreeMap<(String, String), String>;

fn may_ask(engine: &Engine, desktop: &dyn Desktop) -> bool {
    engine.config.front.ask_iterm == Consent::Yes || !desktop.needs_consent()
}

pub fn lacks_consent(engine: &Engine) -> bool {
    desktop::in_use(engine).iter().any(|desktop| !may_ask(engine, &**desktop))
}

/// Every terminal with an agent that can be asked without raising a system prompt.
pub fn unasked(engine: &Engine, agents: &[Running]) -> (Vec<Layout>, Refusals) {
    let tabs = engine.owners().settle(agents.to_vec());
    let (mut layouts, mut refusals) = (Vec::new(), Refusals::new());
    for desktop in desktop::holding(engine, &tabs).iter().filter(|desktop| may_ask(engine, &***desktop)) {
        match read(&**desktop, Scope::All) {
            Ok(layout) => layouts.push(layout),
            Err(error) => drop(refusals.insert((desktop.name(), desktop.place()), error.to_string())),
        }
    }
    if !refusals.is_empty() {
        // One that has just ended has taken its agents' tabs with it.
        let left: Vec<_> = desktop::in_use(engine).iter().map(|desktop| (desktop.name(), desktop.place())).collect();
        refusals.retain(|terminal, _| left.contains(terminal));
    }
    (layouts, refusals)
}

/// What the user asks to save, and why a terminal's layout is missing from it.
pub fn asked(engine: &Engine, scope: Scope, sessions: &[Pane]) -> Result<(Desk, Option<String>)> {
    let here = desktop::choose(engine, LaunchTerminal::Auto);
    if scope == Scope::Current {
        let layout = read(&*here?, scope).map_err(|error| refusal!("{error}, or save all windows"))?;
        return Ok((arrange(&[layout], sessions), None));
    }
    let (mut layouts, mut problem) = (Vec::new(), None);
    for desktop in desktop::in_use(engine) {
        match read(&*desktop, scope) {
            Ok(layout) => layouts.push(layout),
            Err(error) => {
                problem = Some(format!("the sessions in {} were saved one to a tab: {error}", desktop.name()))
            }
        }
    }
    // The caller's own terminal counts even with no agent in it.
    let is_read =
        |here: &dyn Desktop| layouts.iter().any(|read| read.terminal == here.name() && read.place == here.place());
    let own = here.ok().filter(|here| !is_read(&**here) && problem.is_none()).and_then(|here| read(&*here, scope).ok());
    layouts.extend(own);
    Ok((whole(&layouts, sessions), problem))
}

/// The first ancestor that is not on the agent's tty holds the other end of it.
fn terminal_process(tab: &Owned) -> Option<ProcessId> {
    let mut ancestors = Kernel.ancestry(tab.owner.process.parent);
    ancestors.find(|above| above.tty.as_ref() != Some(&tab.tty) && above.name != "login").map(|above| above.id)
}

/// As `launch.terminal` calls it.
fn terminal_name(tab: &Owned) -> String {
    Identity::of(&tab.owner.environment).terminal().name().trim_end_matches(".app").to_owned()
}

/// A session without a tab, such as a suspended one, counts if it can be resumed.
pub fn sessions(engine: &Engine, live: &[Live]) -> Vec<Pane> {
    let other_account = |live: &Live| {
        let usual = live.agent.folder(&engine.paths.home, &|_| None);
        (live.agent_folder != usual).then(|| live.agent_folder.to_string_lossy().into_owned())
    };
    let has_tab = |id: &Option<String>| live.iter().any(|other| other.tab.is_some() && other.id == *id);
    let pane = |live: &Live| Pane {
        folder: live.folder.to_string_lossy().into_owned(),
        agent: live.agent.name().to_owned(),
        session_id: live.id.clone(),
        marks: Marks::of(&live.facts),
        agent_folder: other_account(live),
        has_transcript: Some(live.is_resumed || live.agent.has_conversation(Path::new(live.facts.transcript()))),
        trail: Trail {
            tty: live.tab.as_ref().map(|tab| tab.tty.clone()),
            agent: live.tab.as_ref().map(|tab| tab.owner.process.id),
            terminal: live.tab.as_ref().and_then(terminal_process),
            terminal_name: live.tab.as_ref().map(terminal_name).unwrap_or_default(),
            ..Trail::default()
        },
        ..Pane::default()
    };
    live.iter().filter(|live| live.tab.is_some() || (live.id.is_some() && !has_tab(&live.id))).map(pane).collect()
}

fn arrange(layouts: &[Layout], sessions: &[Pane]) -> Desk {
    let session_in = |seen: &Seen| sessions.iter().find(|pane| seen.tty.is_some() && pane.trail.tty == seen.tty);
    let mut desk = Desk::default();
    for Layout { terminal, place, windows } in layouts {
        let seen = windows.iter().flat_map(|window| &window.tabs).flat_map(|tab| tab.panes.list());
        let process = seen.filter_map(session_in).find_map(|pane| pane.trail.terminal);
        let mut pane = |seen: &Seen| {
            Some(session_in(seen).cloned().unwrap_or_else(|| Pane {
                folder: seen.folder.to_string_lossy().into_owned(),
                trail: Trail { tty: seen.tty.clone(), terminal: process, ..Trail::default() },
                ..Pane::default()
            }))
        };
        for window in windows {
            let tabs = window
                .tabs
                .iter()
                .filter_map(|tab| Some(Tab::new(&mask(&tab.title), tab.panes.filter_map(&mut pane)?)));
            let (terminal, place, name) = (terminal.clone(), place.clone(), mask(&window.name));
            desk.windows.push(Window { terminal, place, name, tabs: tabs.collect() });
        }
    }
    desk.windows.retain(|window| !window.tabs.is_empty());
    desk
}

/// The sessions that are in none of the layouts get a tab each, in one window for each terminal.
pub fn whole(layouts: &[Layout], sessions: &[Pane]) -> Desk {
    let mut desk = arrange(layouts, sessions);
    let mut loose = BTreeMap::<&str, Vec<Tab>>::new();
    for session in sessions.iter().filter(|session| !desk.panes().any(|pane| pane == *session)) {
        let pane = Pane { trail: Trail { is_loose: true, ..session.trail.clone() }, ..session.clone() };
        loose.entry(&session.trail.terminal_name).or_default().push(Tab::new("", Panes::One(pane)));
    }
    let window = |(terminal, tabs): (&str, _)| Window { terminal: terminal.to_owned(), tabs, ..Window::default() };
    desk.windows.extend(loose.into_iter().map(window));
    desk
}
