//! Reads the terminals' windows, and finds the session in each pane.

use std::collections::BTreeMap;
use std::path::Path;

use dotbar_engine::agents::Running;
use dotbar_engine::config::{Consent, LaunchTerminal};
use dotbar_engine::owners::Tab as Owned;
use dotbar_engine::process::{Kernel, ProcessId, Table};
use dotbar_engine::secrets::mask;
use dotbar_engine::terminals::layout::{self, OpenPane, Panes};
use dotbar_engine::terminals::{Identity, Opener, Openers, Scope};
use dotbar_engine::{Engine, Result, refusal};

use super::layout::{Layout, PaneIdentity, SavedPane, SavedTab, SavedWindow};
use crate::launch::DeclaredState;
use dotbar_engine::sessions::Session;

/// One terminal's windows.
pub struct TerminalWindows {
    terminal: String,
    place: String,
    windows: Vec<layout::Window<OpenPane>>,
}

pub fn openers(engine: &Engine) -> Openers {
    Openers::among(engine.owners().tabs().iter().map(|tab| &tab.owner.environment))
}

fn read(opener: &dyn Opener, scope: Scope) -> Result<TerminalWindows> {
    Ok(TerminalWindows {
        terminal: opener.launch_name().to_owned(),
        place: opener.place(),
        windows: opener.read(scope)?,
    })
}

/// Why terminals did not give their layouts, by name and place.
pub type Refusals = BTreeMap<(&'static str, String), String>;

fn may_ask(engine: &Engine, opener: &dyn Opener) -> bool {
    engine.config.front.ask_iterm == Consent::Yes || !opener.read_needs_consent()
}

pub fn lacks_consent(engine: &Engine) -> bool {
    openers(engine).readable().iter().any(|opener| !may_ask(engine, &**opener))
}

/// Reads every terminal that has an agent and can be asked without raising a system prompt.
pub fn unasked(engine: &Engine, agents: &[Running]) -> (Vec<TerminalWindows>, Refusals) {
    let tabs = engine.owners().settle(agents.to_vec());
    let (mut terminals, mut refusals) = (Vec::new(), Refusals::new());
    let readable = Openers::among(tabs.iter().map(|tab| &tab.owner.environment)).readable();
    for opener in readable.iter().filter(|opener| may_ask(engine, &***opener)) {
        match read(&**opener, Scope::All) {
            Ok(windows) => terminals.push(windows),
            Err(error) => drop(refusals.insert(opener.key(), error.to_string())),
        }
    }
    if !refusals.is_empty() {
        // A terminal that has just ended has taken its agents' tabs with it, and its refusal is no problem.
        let left: Vec<_> = openers(engine).readable().iter().map(|opener| opener.key()).collect();
        refusals.retain(|terminal, _| left.contains(terminal));
    }
    (terminals, refusals)
}

/// Returns what the user asks to save, and why a terminal's layout is missing from it.
pub fn asked(engine: &Engine, scope: Scope, sessions: &[SavedPane]) -> Result<(Layout, Option<String>)> {
    let here = openers(engine).choose(LaunchTerminal::Auto);
    if scope == Scope::Current {
        let windows = read(&*here?, scope).map_err(|error| refusal!("{error}, or save all windows"))?;
        return Ok((arrange(&[windows], sessions), None));
    }
    let (mut terminals, mut problem) = (Vec::new(), None);
    for opener in openers(engine).readable() {
        match read(&*opener, scope) {
            Ok(windows) => terminals.push(windows),
            Err(error) => {
                problem = Some(format!("the sessions in {} were saved one to a tab: {error}", opener.launch_name()))
            }
        }
    }
    // The caller's own terminal counts even with no agent in it.
    let is_read = |here: &dyn Opener| {
        terminals.iter().any(|read| read.terminal == here.launch_name() && read.place == here.place())
    };
    let own = here.ok().filter(|here| !is_read(&**here) && problem.is_none()).and_then(|here| read(&*here, scope).ok());
    terminals.extend(own);
    Ok((whole(&terminals, sessions), problem))
}

/// The first ancestor that is not on the agent's tty holds the other end of it.
fn terminal_process(tab: &Owned) -> Option<ProcessId> {
    let mut ancestors = Kernel.ancestry(tab.owner.process.parent);
    ancestors.find(|above| above.tty.as_ref() != Some(&tab.tty) && above.name != "login").map(|above| above.id)
}

/// A session without a tab, such as a suspended one, counts if it can be resumed.
pub fn sessions(engine: &Engine, live: &[Session]) -> Vec<SavedPane> {
    let other_account = |live: &Session| {
        let usual = live.owner.agent.folder(&engine.paths.home, &|_| None);
        Some(live.owner.folder(&engine.paths.home))
            .filter(|folder| *folder != usual)
            .map(|folder| folder.to_string_lossy().into_owned())
    };
    let has_tab = |id: Option<&str>| live.iter().any(|other| other.tab().is_some() && other.id() == id);
    let pane = |live: &Session| SavedPane {
        folder: live.folder().to_string_lossy().into_owned(),
        agent: live.owner.agent.name().to_owned(),
        session_id: live.id().map(str::to_owned),
        marks: DeclaredState::of(&live.facts),
        agent_folder: other_account(live),
        has_transcript: Some(
            live.is_resumed() || live.owner.agent.has_conversation(Path::new(live.facts.transcript())),
        ),
        identity: PaneIdentity {
            tty: live.tab().map(|tab| tab.tty),
            agent: live.tab().map(|tab| tab.owner.process.id),
            terminal: live.tab().as_ref().and_then(terminal_process),
            terminal_name: live.tab().map(|tab| Identity::of(&tab.owner.environment).launch_name()).unwrap_or_default(),
            ..PaneIdentity::default()
        },
        ..SavedPane::default()
    };
    live.iter().filter(|live| live.tab().is_some() || (live.id().is_some() && !has_tab(live.id()))).map(pane).collect()
}

fn arrange(terminals: &[TerminalWindows], sessions: &[SavedPane]) -> Layout {
    let session_in = |seen: &OpenPane| sessions.iter().find(|pane| seen.tty.is_some() && pane.identity.tty == seen.tty);
    let mut layout = Layout::default();
    for TerminalWindows { terminal, place, windows } in terminals {
        let seen = windows.iter().flat_map(|window| &window.tabs).flat_map(|tab| tab.panes.list());
        let process = seen.filter_map(session_in).find_map(|pane| pane.identity.terminal);
        let mut pane = |seen: &OpenPane| {
            Some(session_in(seen).cloned().unwrap_or_else(|| SavedPane {
                folder: seen.folder.to_string_lossy().into_owned(),
                identity: PaneIdentity { tty: seen.tty.clone(), terminal: process, ..PaneIdentity::default() },
                ..SavedPane::default()
            }))
        };
        for window in windows {
            let tabs = window
                .tabs
                .iter()
                .filter_map(|tab| Some(SavedTab::new(&mask(&tab.title), tab.panes.filter_map(&mut pane)?)));
            let (terminal, place, name) = (terminal.clone(), place.clone(), mask(&window.name));
            layout.windows.push(SavedWindow { terminal, place, name, tabs: tabs.collect() });
        }
    }
    layout.windows.retain(|window| !window.tabs.is_empty());
    layout
}

/// The sessions that are in none of the layouts get a tab each, in one window for each terminal.
pub fn whole(terminals: &[TerminalWindows], sessions: &[SavedPane]) -> Layout {
    let mut layout = arrange(terminals, sessions);
    let mut unplaced = BTreeMap::<&str, Vec<SavedTab>>::new();
    for session in sessions.iter().filter(|session| !layout.panes().any(|pane| pane == *session)) {
        let pane =
            SavedPane { identity: PaneIdentity { is_unplaced: true, ..session.identity.clone() }, ..session.clone() };
        unplaced.entry(&session.identity.terminal_name).or_default().push(SavedTab::new("", Panes::One(pane)));
    }
    let window =
        |(terminal, tabs): (&str, _)| SavedWindow { terminal: terminal.to_owned(), tabs, ..SavedWindow::default() };
    layout.windows.extend(unplaced.into_iter().map(window));
    layout
}
