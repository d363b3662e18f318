//! A tab as `status scan --json` reports it.

use serde::Serialize;

use super::{Engine, Session, Source, Tabless, View};
use crate::config::AgentLaunch;
use crate::process::Tty;
use crate::status::{Activity, Color, Face, Shown, Variant, Wording};
use crate::store::{APPLIED, Owner, legacy};
use crate::terminal_status::iterm_titles::Titles;
use crate::terminals::Identity;
use crate::{clock, text};

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub tty: Option<Tty>,
    /// Text, as terminal_status.py gave it.
    pub pid: String,
    pub runtime: &'static str,
    pub live: bool,
    pub ticket: String,
    pub ticket_source: String,
    pub status_source: Source,
    pub owner: Option<Owner>,
    pub color: Color,
    pub label: String,
    pub variant: Variant,
    pub updated_at: Option<String>,
    pub revision: Option<u64>,
    pub warnings: Vec<String>,
    pub terminal_visible: bool,
    pub terminal_api: &'static str,
    pub activity: Activity,
    pub detail: String,
    pub since: String,
    pub seen: bool,
    pub session_id: String,
    pub cwd: String,
    pub name: String,
    pub terminal: String,
    pub reason: String,
    pub branch: String,
    pub ticket_url: Option<String>,
    pub snoozed_until: Option<String>,
    pub resume_command: Option<String>,
    /// Where a session behind `status wrap` runs.
    pub remote: Option<String>,
    #[serde(skip)]
    pub shown: Shown,
}

impl Row {
    /// What makes `status audit` fail.
    pub fn is_suspect(&self) -> bool {
        !self.warnings.is_empty() || self.status_source.is_damaged()
    }
}

impl Source {
    /// Why a tab has no colour.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Canonical | Self::Legacy => "Status cleared",
            Self::Invalid => "Invalid status record — refresh dot",
            Self::OwnerChanged => "New session — status not set",
            Self::LegacyConflict => "Conflicting old status — refresh dot",
            Self::Missing | Self::LegacyStale | Self::LegacyEmpty => "Status not set",
        }
    }
}

impl Engine {
    pub(super) fn live_titles(&self) -> Titles {
        if self.config.scan.ask_iterm { Titles::get(&self.store.lock_path("iterm.titles")) } else { Titles::default() }
    }

    /// Every live session: the stopped ones first, then by colour, then by tty.
    pub fn scan(&self) -> Vec<Row> {
        let titles = self.live_titles();
        let sessions = self.sessions(&titles);
        let now_ms = clock::now().ms;
        let tabless = self.tabless(sessions.iter());
        let views = sessions
            .iter()
            .map(Session::view)
            .chain(tabless.iter().map(Tabless::view))
            .filter(|view| !view.facts.is_closed());
        let mut rows: Vec<_> = views.map(|view| self.row(view, Some(&titles), now_ms)).collect();
        rows.sort_by_cached_key(|row| (row.variant != Variant::Stopped, row.color));
        rows
    }

    pub fn row(&self, view: View, titles: Option<&Titles>, now_ms: i64) -> Row {
        let View { owner, facts, in_tab } = view;
        let (tab, record) = (in_tab.map(|session| &session.tab), in_tab.and_then(|session| session.record.as_ref()));
        let live_title = tab.zip(titles).and_then(|(tab, titles)| titles.by_tty.get(&tab.tty));
        let shown = Shown::of(facts, &self.config, now_ms);
        let ticket = facts.ticket();
        Row {
            tty: tab.map(|tab| tab.tty.clone()),
            pid: owner.process.id.pid.to_string(),
            runtime: view.agent().name(),
            remote: view.place().map(str::to_owned),
            live: true,
            ticket_url: self.config.tickets.link(&ticket.id).filter(|_| view.place().is_none()),
            ticket: ticket.id,
            ticket_source: ticket.source,
            status_source: view.source(),
            owner: record.map(|record| record.owner.clone()).or_else(|| tab.map(Owner::of)),
            color: shown.face.color,
            label: self.row_label(view, &shown, record.map_or(0, |record| record.revision)),
            variant: shown.face.variant,
            updated_at: record.map(|record| record.updated_at.clone()),
            revision: record.map(|record| record.revision),
            warnings: in_tab
                .map(|session| self.warnings(session, live_title.map_or("", String::as_str)))
                .unwrap_or_default(),
            terminal_visible: live_title.is_some(),
            terminal_api: titles.map_or("unavailable", |titles| titles.api),
            activity: shown.observed.activity,
            detail: shown.observed.detail.clone(),
            since: clock::iso(shown.since_ms),
            seen: shown.seen,
            session_id: facts.session_id().to_owned(),
            cwd: facts.cwd().to_owned(),
            name: facts.name(),
            terminal: tab.map(|_| Identity::of(&owner.environment).terminal().name()).unwrap_or_default(),
            reason: shown.reason.clone(),
            branch: facts.branch.clone(),
            snoozed_until: shown.snoozed_until_ms.map(clock::iso),
            resume_command: self.row_resume_command(view),
            shown,
        }
    }

    /// The agent's own command would lose its launch settings, of which the prefix may be a sandbox.
    fn row_resume_command(&self, view: View) -> Option<String> {
        let plain = view.resume_command().ok()?;
        let settings = self.sound_config().map(|config| config.agents.of(view.owner.agent.name()));
        match settings.is_ok_and(|settings| settings.is_none_or(|settings| *settings == AgentLaunch::default())) {
            true => Some(plain),
            false => shlex::try_join(["status", "resume", view.facts.session_id(), "--here"]).ok(),
        }
    }

    fn row_label(&self, view: View, shown: &Shown, revision: u64) -> String {
        let ticket = if shown.face.ticket.is_empty() { &*self.config.tickets.placeholder } else { &shown.face.ticket };
        if shown.face.color == Color::None {
            let name = if self.config.names_sessions() { view.facts.name() } else { String::new() };
            return format!("{} {}", Color::None.dot(), text::dotted(&[ticket, &name, view.source().explanation()]));
        }
        Face { ticket: ticket.to_owned(), ..shown.face.clone() }.title_with(shown.mark(revision, &self.config))
    }

    fn warnings(&self, session: &Session, live_title: &str) -> Vec<String> {
        let Some(record) = &session.record else { return Vec::new() };
        let mut warnings = Vec::new();
        if ![Color::None, record.state].contains(&Color::of_title(live_title)) {
            warnings.push("window_title_disagrees".to_owned());
        }
        if self.keeps_mirrors() {
            warnings.extend(legacy::mirror_warnings(&self.paths.home, &session.tab.tty, &record.title));
        }
        match record.render_status.as_str() {
            APPLIED => {}
            "" => warnings.push("display_update_unknown".to_owned()),
            status => warnings.push(format!("display_update_{}", text::printable(status))),
        }
        warnings
    }
}
