//! Which agent owns a tab.

mod proof;
mod remembering;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use remembering::Remembering;

use crate::agents::{self, Role, Running};
use crate::process::{Pid, Process, Table, Tty};
use crate::{Result, refusal, terminals};

/// A tty and the agent that owns it.
#[derive(Clone)]
pub struct Tab {
    pub tty: Tty,
    pub owner: Running,
    /// Behind a `wrap`, the id of the far session that is meant.
    pub far: Option<u32>,
}

impl Tab {
    pub fn new(tty: Tty, owner: Running) -> Self {
        Self { tty, owner, far: None }
    }

    /// Whether the owner is still this process, awake, and on this tty.
    pub fn is_still_owned(&self) -> bool {
        self.owner.process.id.alive().is_some_and(|now| !now.suspended && now.tty.as_ref() == Some(&self.tty))
    }

    /// The tty by which the terminal knows the tab. It is another if the shell runs on a second pty.
    pub fn outer_tty(&self) -> Tty {
        terminals::outermost(&self.owner.process).tty.unwrap_or_else(|| self.tty.clone())
    }
}

/// Where a caller stands, by its ancestry alone.
pub enum CallerPlace {
    Tab(Tab),
    /// Under a daemon that serves several tabs, whose ancestors say nothing about this session.
    UnderDaemon(Running),
    Nowhere(&'static str),
    NoAgent,
}

/// The ownership rules, over one process table and for one HOME.
pub struct Owners<'a, T> {
    pub table: &'a T,
    pub home: &'a Path,
}

impl<T: Table> Owners<'_, T> {
    pub fn recognise(&self, process: Process) -> Option<Running> {
        let (pid, proven) =
            (process.id.pid, self.table.proven_agent(process.id).and_then(|name| agents::owner_named(&name)));
        if proven.is_none() && !agents::could_be(&process.name) {
            return None;
        }
        let (agent, mut role, arguments) = agents::recognise(self.table.arguments(pid), proven)?;
        // A program that drives an agent through pipes need give it no flag that says so.
        if role == Role::Interactive && !agent.is_remote() && process.tty.is_some() && self.table.is_piped(pid) {
            role = Role::Headless;
        }
        Some(Running { agent, role, arguments, environment: self.table.inherited_environment(pid), process })
    }

    fn is_ours(&self, running: &Running) -> bool {
        let Some(home) = running.environment.get("HOME").map(Path::new) else { return false };
        home == self.home
            || matches!((home.canonicalize(), self.home.canonicalize()), (Ok(theirs), Ok(ours)) if theirs == ours)
    }

    /// Whether the parent only started the real program and stays on, as Node or a version manager's shim does.
    /// So does a subcommand that prepares something and then hands the terminal to the agent proper.
    pub(crate) fn launches(&self, parent: &Running, child: &Running) -> bool {
        let program = |running: &Running| self.table.executable(running.process.id.pid);
        let is_shim = |path| Some(path) != program(child) && !self.table.has_run_hooks(&parent.process);
        let is_launcher = |path: PathBuf| agents::is_interpreter(&path) || is_shim(path);
        let is_subcommand = |word: &String| !word.starts_with('-') && !child.arguments.contains(word);
        let hands_over =
            || [parent.role, child.role] == [Role::Interactive; 2] && parent.arguments.iter().any(is_subcommand);
        child.process.parent == parent.process.id.pid
            && parent.agent.name() == child.agent.name()
            && child.process.tty == parent.process.tty
            && child.process.session == parent.process.session
            && (parent.agent.spec().restarts_as_child || hands_over() || program(parent).is_some_and(is_launcher))
    }

    /// The nearest agent of ours above this one, not counting its own launchers.
    fn enclosing(&self, running: &Running) -> Option<Running> {
        let mut outermost = running.clone();
        for above in self.table.ancestry(running.process.parent).filter_map(|ancestor| self.recognise(ancestor)) {
            if self.launches(&above, &outermost) {
                outermost = above;
            } else if self.is_ours(&above) {
                return Some(above);
            }
        }
        None
    }

    fn place_under(&self, running: Running) -> CallerPlace {
        if !self.is_ours(&running) {
            return CallerPlace::Nowhere("the agent above this process has another HOME, so it is not ours");
        }
        match (running.role, running.process.tty.clone()) {
            (Role::Daemon, _) => CallerPlace::UnderDaemon(running),
            (Role::Headless, _) | (_, None) => CallerPlace::Nowhere("a headless agent owns no tab"),
            _ if running.process.suspended => CallerPlace::Nowhere("a suspended agent owns no tab"),
            (_, Some(tty)) => match self.enclosing(&running) {
                None => CallerPlace::Tab(Tab::new(tty, running)),
                Some(daemon) if daemon.role == Role::Daemon && daemon.process.id.pid == running.process.parent => {
                    CallerPlace::UnderDaemon(running)
                }
                Some(_) => CallerPlace::Nowhere("an agent nested in another owns no tab"),
            },
        }
    }

    /// The nearest agent above `pid` decides.
    pub fn place_of(&self, pid: Pid) -> CallerPlace {
        let nearest = self.table.ancestry(pid).find_map(|ancestor| self.recognise(ancestor));
        nearest.map_or(CallerPlace::NoAgent, |running| self.place_under(running))
    }

    /// The caller's tab, provided that no second agent disputes it.
    pub fn own_tab(&self, pid: Pid) -> Result<Tab> {
        let why = match self.place_of(pid) {
            CallerPlace::Tab(tab) if self.is_undisputed(&tab) => return Ok(tab),
            CallerPlace::Tab(_) => "another agent runs on this tty too",
            CallerPlace::UnderDaemon(_) => "this session runs under a shared daemon and is not linked to a tab",
            CallerPlace::Nowhere(why) => why,
            CallerPlace::NoAgent => "no coding agent is above this process",
        };
        Err(refusal!(
            "{why}";
            "run this from the agent's own shell, or name a tab from `status scan` with `status set --tty`"
        ))
    }

    fn is_undisputed(&self, tab: &Tab) -> bool {
        let Process { id, session, .. } = tab.owner.process;
        let wins_in = |session| self.tabs_in(session).iter().any(|won| won.owner.process.id == id);
        // A list of children can skip one while others end, so a refusal rests on the whole table.
        wins_in(Some(session)) || wins_in(None)
    }

    /// Every owned tab, by tty.
    pub fn tabs(&self) -> Vec<Tab> {
        self.tabs_in(None)
    }

    pub fn tabs_in(&self, session: Option<Pid>) -> Vec<Tab> {
        self.tabs_among(self.table.on_terminals(session), |_| {})
    }

    /// `meanwhile` is given each agent as it comes, before it is known whether that owns a tab.
    pub(crate) fn tabs_among(
        &self,
        processes: impl IntoIterator<Item = Process>,
        meanwhile: impl FnMut(&Running),
    ) -> Vec<Tab> {
        let owners = Owners { table: &Remembering::new(self.table), home: self.home };
        let agents = processes
            .into_iter()
            .inspect(|process| owners.table.note(process))
            .filter_map(|process| owners.ours(process));
        owners.claims(agents.inspect(meanwhile).collect())
    }

    /// Our agents that have a terminal, whether or not they own it.
    pub fn agents(&self) -> Vec<Running> {
        self.table.on_terminals(None).into_iter().filter_map(|process| self.ours(process)).collect()
    }

    pub fn ours(&self, process: Process) -> Option<Running> {
        self.recognise(process).filter(|running| self.is_ours(running))
    }

    /// Decides which of these agents own a tab.
    pub fn settle(&self, agents: Vec<Running>) -> Vec<Tab> {
        Owners { table: &Remembering::new(self.table), home: self.home }.claims(agents)
    }

    fn claims(&self, agents: Vec<Running>) -> Vec<Tab> {
        let is_launcher = |parent: &Running| {
            agents.iter().any(|child| child.role == Role::Interactive && self.launches(parent, child))
        };
        let mut claims: BTreeMap<Tty, Vec<Tab>> = BTreeMap::new();
        for running in agents.iter().filter(|running| !is_launcher(running)) {
            if let CallerPlace::Tab(tab) = self.place_under(running.clone()) {
                claims.entry(tab.tty.clone()).or_default().push(tab);
            }
        }
        let sole = |mut rivals: Vec<Tab>| {
            if rivals.len() > 1 {
                rivals.retain(|tab| tab.owner.process.foreground);
            }
            rivals.pop().filter(|_| rivals.is_empty())
        };
        claims.into_values().filter_map(sole).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::Scripted;

    fn owners(table: &Scripted) -> Vec<(Pid, &'static str)> {
        let tabs = Owners { table, home: Path::new(Scripted::HOME) }.tabs();
        tabs.iter().map(|tab| (tab.owner.process.id.pid, tab.owner.agent.name())).collect()
    }

    #[test]
    fn each_way_of_installing_is_recognised() {
        for command in [
            "claude",
            "/u/.local/share/claude/versions/2.0.53",
            "node /u/node_modules/@anthropic-ai/claude-code/cli.js",
            "node --no-warnings /u/bin/claude",
        ] {
            let mut table = Scripted::default();
            table.add(2, 1, "pts/0", command);
            assert_eq!(owners(&table), [(2, "claude")], "{command}");
        }
    }

    #[test]
    fn lookalikes_and_headless_runs_own_nothing() {
        for command in [
            "vim claude",
            "node server.js claude",
            "claude-monitor",
            "claude -p hi",
            "claude mcp serve",
            "codex exec hi",
            "codex -c a=b exec hi",
        ] {
            let mut table = Scripted::default();
            table.add(2, 1, "pts/0", command);
            assert_eq!(owners(&table), [], "{command}");
        }
    }

    #[test]
    fn a_launcher_and_its_child_are_one_agent() {
        let mut table = Scripted::default();
        table.add(2, 1, "pts/0", "node /u/.bin/codex");
        table.add(3, 2, "pts/0", "/u/vendor/codex");
        assert_eq!(owners(&table), [(3, "codex")]);
    }

    #[test]
    fn a_subcommand_may_hand_its_tab_to_the_agent_but_not_to_a_headless_one() {
        for (child, owner) in [("opencode", 3), ("opencode -s ses_1", 3), ("opencode run hi", 2)] {
            let mut table = Scripted::default();
            table.add(2, 1, "pts/0", "opencode pr 1");
            table.add(3, 2, "pts/0", child);
            assert_eq!(owners(&table), [(owner, "opencode")], "{child}");
        }
    }

    #[test]
    fn a_nested_agent_leaves_the_tab_to_the_outer_one() {
        let mut table = Scripted::default();
        table.add(2, 1, "pts/0", "claude");
        table.add(3, 2, "pts/0", "claude");
        table.add(4, 2, "pts/7", "codex");
        assert_eq!(owners(&table), [(2, "claude")]);
    }

    #[test]
    fn the_foreground_settles_a_dispute_or_nobody_owns_the_tab() {
        let mut table = Scripted::default();
        table.add(2, 1, "pts/0", "claude").process.foreground = false;
        table.add(3, 1, "pts/0", "codex");
        table.add(4, 1, "pts/0", "claude").process.suspended = true;
        assert_eq!(owners(&table), [(3, "codex")]);
        table.add(5, 1, "pts/0", "claude");
        assert_eq!(owners(&table), []);
    }

    #[test]
    fn an_agent_with_another_home_neither_owns_nor_encloses() {
        let mut table = Scripted::default();
        table.add(2, 1, "pts/0", "claude").home = "/home/real".into();
        table.add(3, 2, "pts/1", "codex");
        table.add(4, 2, "", "status");
        assert_eq!(owners(&table), [(3, "codex")]);
        assert!(matches!(
            Owners { table: &table, home: Path::new(Scripted::HOME) }.place_of(4),
            CallerPlace::Nowhere(_)
        ));
    }

    #[test]
    fn a_daemon_hides_the_tab_that_started_it() {
        let mut table = Scripted::default();
        table.add(2, 1, "pts/0", "codex");
        table.add(3, 2, "", "codex app-server --listen unix://");
        table.add(4, 3, "", "status");
        assert!(matches!(
            Owners { table: &table, home: Path::new(Scripted::HOME) }.place_of(4),
            CallerPlace::UnderDaemon(_)
        ));
    }
}
