//! Reads the terminals' windows, and finds the session in each pane.

use std::collections::BTreeMap;
use std::path::Path;

use dotbar_engine::attention::openers;
use dotbar_engine::config::{Consent, LaunchTerminal};
use dotbar_engine::process::{Kernel, Table, holder_above};
use dotbar_engine::secrets::mask;
use dotbar_engine::sessions::{self, Session};
use dotbar_engine::status::Activity;
use dotbar_engine::terminals::layout::{self, OpenPane, Panes};
use dotbar_engine::terminals::{AttachedClient, Identity, Opener, Scope, outermost};
use dotbar_engine::{Engine, Result, clock, refusal};

use super::layout::{Layout, PaneIdentity, SavedPane, SavedTab, SavedWindow};
use crate::history;
use crate::launch::Marks;

/// A terminal's launch name and its place.
type TerminalKey = (&'static str, String);
/// One terminal's windows.
type TerminalWindows = (TerminalKey, Vec<layout::LayoutWindow<OpenPane>>);
/// Why terminals did not give their layouts.
pub type Refusals = BTreeMap<TerminalKey, String>;

/// What the terminals have told of themselves.
#[derive(Default)]
pub struct OpenTerminals {
    layouts: Vec<TerminalWindows>,
    clients: Vec<AttachedClient>,
}

fn read(opener: &dyn Opener, scope: Scope) -> Result<TerminalWindows> {
    Ok((opener.key(), opener.read(scope)?))
}

fn may_ask(engine: &Engine, opener: &dyn Opener) -> bool {
    engine.config.front.ask_iterm == Consent::Yes || !opener.read_needs_consent()
}

pub fn lacks_consent(engine: &Engine) -> bool {
    openers(engine).readable().iter().any(|opener| !may_ask(engine, &**opener))
}

/// Reads every terminal that has an agent and can be asked without raising a system prompt.
pub fn unasked(engine: &Engine) -> (OpenTerminals, Refusals) {
    let (mut terminals, mut refusals) = (Vec::new(), Refusals::new());
    for opener in openers(engine).readable().iter().filter(|opener| may_ask(engine, &***opener)) {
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
    (OpenTerminals { layouts: terminals, clients: openers(engine).clients() }, refusals)
}

/// Returns what the user asks to save, and why a terminal's layout is missing from it.
pub fn asked(engine: &Engine, scope: Scope) -> Result<(Layout, Option<String>)> {
    let (sessions, openers) = (&sessions(engine), openers(engine));
    let here = openers.choose(LaunchTerminal::Auto);
    if scope == Scope::Current {
        let windows = read(&*here?, scope).map_err(|error| refusal!("{error}, or save all windows"))?;
        return Ok((arrange(&OpenTerminals { layouts: vec![windows], clients: Vec::new() }, sessions), None));
    }
    let (mut terminals, mut problem) = (Vec::new(), None);
    for opener in openers.readable() {
        match read(&*opener, scope) {
            Ok(windows) => terminals.push(windows),
            Err(error) => {
                problem = Some(format!("the sessions in {} were saved one to a tab: {error}", opener.launch_name()))
            }
        }
    }
    // The caller's own terminal counts even with no agent in it.
    let is_read = |here: &dyn Opener| terminals.iter().any(|(key, _)| *key == here.key());
    let own = here.ok().filter(|here| !is_read(&**here) && problem.is_none()).and_then(|here| read(&*here, scope).ok());
    terminals.extend(own);
    Ok((whole(&OpenTerminals { layouts: terminals, clients: openers.clients() }, sessions), problem))
}

fn identity_of(session @ Session { owner, facts, .. }: &Session) -> PaneIdentity {
    let identity = session.tab().map(|tab| outermost(&tab.owner.process)).map(|in_pane| PaneIdentity {
        agent: Some(owner.process.id),
        shell: Kernel.process(owner.process.session).map(|leader| leader.id),
        terminal: holder_above(&in_pane).map(|holder| holder.id),
        terminal_name: Identity::of(&owner.environment).launch_name(),
        tty: in_pane.tty,
        is_working: facts.observed(clock::now().ms).activity == Activity::Working,
        ..PaneIdentity::default()
    });
    identity.unwrap_or_default()
}

fn pane_of(engine: &Engine, session: &Session) -> SavedPane {
    let (Session { owner, facts, .. }, home) = (session, &engine.paths.home);
    let other_account = Some(owner.folder(home)).filter(|folder| *folder != owner.agent.folder(home, &|_| None));
    SavedPane {
        folder: session.folder().to_string_lossy().into_owned(),
        agent: owner.agent.name().to_owned(),
        session_id: session.id().map(str::to_owned),
        title: facts.name(),
        marks: Marks::of(engine, facts),
        agent_folder: other_account.map(|folder| folder.to_string_lossy().into_owned()),
        has_transcript: Some(session.is_resumed() || owner.agent.has_conversation(Path::new(facts.transcript()))),
        identity: identity_of(session),
        ..SavedPane::default()
    }
}

/// Only what the user's own command line said is kept, and nothing that the far side did.
fn pane_of_wrap(wrap: &Session) -> Option<SavedPane> {
    let remote = wrap.facts.remote.as_ref()?;
    Some(SavedPane {
        folder: wrap.folder().to_string_lossy().into_owned(),
        title: remote.place.clone(),
        destination: Some(remote.destination.clone().filter(|there| there.command().is_some())?),
        identity: PaneIdentity { is_working: false, ..identity_of(wrap) },
        ..SavedPane::default()
    })
}

/// Returns a pane for each session. One without a tab, such as a suspended one, counts if it can be resumed.
pub fn sessions(engine: &Engine) -> Vec<SavedPane> {
    let (running, wraps) = sessions::local_and_wraps(engine);
    // A restore must find these sessions when their agents are no longer there to show where they are.
    history::note_places(engine, &running);
    let panes = running.iter().map(|session| pane_of(engine, session));
    let (in_tabs, mut others): (Vec<_>, Vec<_>) = panes.partition(|pane| pane.identity.tty.is_some());
    others.retain(|pane| pane.session_id.is_some() && !in_tabs.iter().any(|other| other.is_same_session(pane)));
    [in_tabs, wraps.iter().filter_map(pane_of_wrap).collect(), others].concat()
}

fn pane_of_client(client: &AttachedClient) -> SavedPane {
    let (tty, terminal_name) = (Some(client.tty.clone()), client.identity.launch_name());
    SavedPane {
        attachment: Some(client.attachment.clone()),
        identity: PaneIdentity { tty, terminal: client.holder, terminal_name, ..PaneIdentity::default() },
        ..SavedPane::default()
    }
}

fn arrange(terminals: &OpenTerminals, sessions: &[SavedPane]) -> Layout {
    let clients: Vec<_> = terminals.clients.iter().map(pane_of_client).collect();
    let session_in = |seen: &OpenPane| {
        sessions.iter().chain(&clients).find(|pane| seen.tty.is_some() && pane.identity.tty == seen.tty)
    };
    let mut layout = Layout::default();
    for ((terminal, place), windows) in &terminals.layouts {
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
            let saved =
                |tab: &layout::LayoutTab<_>| Some(SavedTab::new(&mask(&tab.title), tab.panes.filter_map(&mut pane)?));
            let (terminal, place, name) = (terminal.to_string(), place.clone(), mask(&window.name));
            let tabs = window.tabs.iter().filter_map(saved).collect();
            layout.windows.push(SavedWindow { terminal, place, name, tabs });
        }
    }
    layout.windows.retain(|window| !window.tabs.is_empty());
    layout
}

/// The sessions and clients that are in none of the layouts get a tab each, in one window for each terminal.
pub fn whole(terminals: &OpenTerminals, sessions: &[SavedPane]) -> Layout {
    let mut layout = arrange(terminals, sessions);
    let mut unplaced = BTreeMap::<&str, Vec<SavedTab>>::new();
    // For a client in a terminal that opens no tabs, a restore opens the desktop's own.
    let clients = terminals.clients.iter().filter(|client| client.identity.opener().is_some());
    let clients: Vec<_> = clients.map(pane_of_client).collect();
    for session in sessions.iter().chain(&clients).filter(|session| !layout.panes().any(|pane| pane == *session)) {
        let mut pane = session.clone();
        pane.identity.is_unplaced = true;
        unplaced.entry(&session.identity.terminal_name).or_default().push(SavedTab::new("", Panes::One(pane)));
    }
    let window =
        |(terminal, tabs): (&str, _)| SavedWindow { terminal: terminal.to_owned(), tabs, ..SavedWindow::default() };
    layout.windows.extend(unplaced.into_iter().map(window));
    layout
}
