//! What follows from which sessions there are. Most events change none of it, so it is not worked out for each.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::PathBuf;

use super::state::Supervisor;
use crate::process::{ProcessId, Tty};
use crate::sessions::Session;
use crate::{agents, files, install};

#[derive(Default)]
pub(super) struct Roster {
    /// The tabs that a file of each name tells about. Some agents give every session's file the same name.
    pub by_file: BTreeMap<OsString, Vec<Tty>>,
    /// The processes whose exit changes a dot.
    pub processes: BTreeSet<ProcessId>,
    /// The folders and files in which a change means that a dot may have changed.
    pub watched: BTreeSet<PathBuf>,
}

/// All of one session that [`Supervisor::take_stock`] reads.
#[derive(PartialEq)]
pub(super) struct Outline {
    files: [Option<PathBuf>; 2],
    transcript: String,
    runners: (ProcessId, Option<ProcessId>),
    is_closed: bool,
    /// Each of its dots has a key and a project.
    dots: Vec<(String, String)>,
}

impl Outline {
    fn of(session: &Session, title_file: Option<PathBuf>) -> Self {
        Self {
            files: [session.state_file.clone(), title_file],
            transcript: session.facts.transcript().to_owned(),
            runners: (session.owner.process.id, session.daemon),
            is_closed: session.facts.is_closed(),
            dots: session.listed().iter().map(|its| (its.key(), its.facts.project())).collect(),
        }
    }
}

impl Supervisor {
    /// The outlines of these tabs, and of the sessions that have none.
    pub(super) fn outlines(&self, ttys: &BTreeSet<Tty>) -> Vec<Outline> {
        let tabs = ttys.iter().filter_map(|tty| self.tabs.get(tty));
        let in_tabs = tabs.map(|tab| Outline::of(&tab.session, tab.title_file.clone()));
        in_tabs.chain(self.tabless.iter().map(|session| Outline::of(session, None))).collect()
    }

    pub(super) fn take_stock(&mut self) {
        self.roster = Roster { by_file: self.by_file(), processes: self.processes(), watched: self.watched() };
        self.schedule.is_watching_due = true;
        self.meters.forget_all_but(self.tabs.values().map(|tab| &tab.session).chain(&self.tabless));
        self.assign_slots();
    }

    fn by_file(&self) -> BTreeMap<OsString, Vec<Tty>> {
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for (tty, tab) in &self.tabs {
            let paths = tab.session.state_file.iter().chain(&tab.title_file);
            let names = paths.filter_map(|path| Some(path.file_name()?.to_owned()));
            for name in names.chain([tty.file_name("json").into()]) {
                by_file.entry(name).or_default().push(tty.clone());
            }
        }
        by_file
    }

    fn processes(&self) -> BTreeSet<ProcessId> {
        let runners = self.sessions().map(|session| session.daemon.unwrap_or(session.owner.process.id));
        self.agents.iter().map(|process| process.id).chain(runners).collect()
    }

    fn watched(&self) -> BTreeSet<PathBuf> {
        let with_launch_folder =
            agents::ALL.iter().flat_map(|&agent| agent.spec().launch_folders.iter().map(move |name| (agent, name)));
        let launches = with_launch_folder.flat_map(|(agent, name)| {
            install::known_folders(&self.engine, agent).into_iter().map(move |folder| folder.join(name))
        });
        let states =
            self.tabs.values().filter_map(|tab| Some(files::folder_of(tab.session.state_file.as_ref()?).to_owned()));
        // These are watched by themselves, since much else may be written beside them.
        let titles = self.tabs.values().filter_map(|tab| tab.title_file.clone());
        let ours = [self.engine.store.tabs_folder(), self.engine.store.daemon_folder()];
        launches.chain(states).chain(titles).chain(ours).collect()
    }

    fn assign_slots(&mut self) {
        let mut eldest_first: Vec<_> = self.sessions().flat_map(Session::listed).collect();
        eldest_first.sort_by_key(|session| (session.tty.is_none(), session.owner.process.id));
        let awake = eldest_first.into_iter().map(|session| (session.key(), Some(session.facts.project())));
        // A suspended agent keeps its place for when it returns.
        let suspended =
            self.agents.iter().filter(|process| process.suspended).map(|process| (process.id.to_string(), None));
        let present: Vec<_> = awake.chain(suspended).collect();
        self.slots.seat(&present);
    }
}
