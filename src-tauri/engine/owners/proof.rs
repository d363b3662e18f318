//! A hook proves its agent, whatever the program is called: the process that ran the hook is that agent.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::remembering::Remembering;
use super::{CallerPlace, Owners};
use crate::agents::wiring::OWN_HOOKS;
use crate::agents::{self, Agent, Role, Running};
use crate::process::{Pid, Process, ProcessId, Table};

/// No agent is written for these, so one that runs a hook does so on an agent's behalf.
const SCRIPT_RUNNERS: [&str; 17] = [
    "sh", "ash", "bash", "dash", "zsh", "ksh", "mksh", "csh", "tcsh", "fish", "nu", "pwsh", "busybox", "python",
    "perl", "ruby", "uv",
];
/// This much of a program holds its headers, which differ between any two builds.
const HEAD_BYTES: u64 = 4096;

/// What a process above a hook has to do with it.
enum Part {
    /// It only passes the call on, as `sh -c` or a user's script does.
    GoBetween,
    /// It is a shell at whose prompt the user typed the call.
    Prompt,
    Caller,
}

fn part_of(command_line: &[String], agent: &dyn Agent) -> Part {
    let Some((program, arguments)) = command_line.split_first() else { return Part::GoBetween };
    // A login shell's name starts with a dash, and an interpreter's may end in its version.
    let name = program.rsplit('/').next().unwrap_or(program).trim_start_matches('-').to_lowercase();
    let is_runner = SCRIPT_RUNNERS.contains(&name.trim_end_matches(|letter: char| !letter.is_alphabetic()));
    match arguments {
        [.., verb, name] if verb == "hook" && name == agent.name() => Part::GoBetween,
        [.., command] if (OWN_HOOKS.is_ours)(command) => Part::GoBetween,
        _ if !is_runner => Part::Caller,
        _ if arguments.iter().all(|word| word.starts_with('-')) => Part::Prompt,
        _ => Part::GoBetween,
    }
}

/// One file under two names does not count, since such a program may do another job under each.
fn is_copy(one: &Path, other: &Path) -> bool {
    let head = |path: &Path| {
        let mut bytes = Vec::new();
        File::open(path).ok()?.take(HEAD_BYTES).read_to_end(&mut bytes).ok().map(|_| bytes)
    };
    let (Ok(first), Ok(second)) = (one.metadata(), other.metadata()) else { return false };
    first.len() == second.len() && first.ino() != second.ino() && head(one).is_some_and(|own| Some(own) == head(other))
}

impl<T: Table> Owners<'_, T> {
    /// Where a hook of `agent` stands, whose parent is `pid`. It also returns the processes that only this hook shows to
    /// be that agent, which whoever asks next must be told through [`Table::proven_agent`].
    pub fn place_of_hook(&self, pid: Pid, agent: &dyn Agent) -> (CallerPlace, Vec<ProcessId>) {
        let mut tty_below = None;
        for above in self.table.ancestry(pid) {
            if let Some(running) = self.recognise(above.clone()) {
                return (self.place_under(running), Vec::new());
            }
            // What holds the other end of the caller's tty is a terminal.
            if tty_below.is_some() && tty_below != above.tty {
                break;
            }
            match part_of(&self.table.arguments(above.id.pid), agent) {
                Part::GoBetween => tty_below = above.tty,
                Part::Prompt => break,
                Part::Caller => return self.prove(above, agent),
            }
        }
        (self.place_of(pid), Vec::new())
    }

    /// The caller's launcher or daemon may never run a hook, so an ancestor that runs the same program is proven too.
    fn prove(&self, caller: Process, agent: &dyn Agent) -> (CallerPlace, Vec<ProcessId>) {
        let program = self.program(&caller);
        let is_kin = |above: &Process| program.is_some() && self.program(above) == program;
        let kin = self.table.ancestry(caller.parent).filter(is_kin).map(|above| above.id);
        let proven: Vec<_> = kin.chain([caller.id]).collect();
        let owners = Owners { table: &Remembering::new(self.table).knowing(&proven, agent.name()), home: self.home };
        let Some(running) = owners.recognise(caller) else { return (CallerPlace::NoAgent, Vec::new()) };
        if let Some(served) = self.served_by(&running) {
            return (self.place_under(served), Vec::new());
        }
        // A multiplexer's server that is made to run a hook must not turn all its panes' agents into nested ones.
        let matters = owners.is_ours(&running)
            && (running.process.tty.is_some() || running.role == Role::Daemon || owners.enclosing(&running).is_some());
        match owners.place_under(running) {
            // Only a shell, whatever it is called, hands the terminal to the command that it runs.
            CallerPlace::Tab(tab) if !tab.owner.process.foreground => (CallerPlace::NoAgent, Vec::new()),
            place => (place, if matters { proven } else { Vec::new() }),
        }
    }

    /// The agent whose events this program passes on, as a dispatcher of hooks or a host of extensions does. That is on
    /// pipes. A nested agent has a flag, a terminal, a program that drives it, or the outer one's own program.
    fn served_by(&self, caller: &Running) -> Option<Running> {
        let Running { agent, arguments, process, .. } = caller;
        if agent.role(arguments) != Role::Interactive || !self.table.is_piped(process.id.pid) {
            return None;
        }
        let passes_on =
            |above: &Process| matches!(part_of(&self.table.arguments(above.id.pid), *agent), Part::GoBetween);
        let starter = self.recognise(self.table.ancestry(process.parent).find(|above| !passes_on(above))?)?;
        (starter.agent.name() == agent.name() && self.program(&starter.process) != self.program(process))
            .then_some(starter)
    }

    /// The executable, with its script if it is an interpreter.
    fn program(&self, process: &Process) -> Option<(PathBuf, Option<String>)> {
        let executable = self.table.executable(process.id.pid)?;
        if !agents::is_interpreter(&executable) {
            return Some((executable, None));
        }
        let script = self.table.arguments(process.id.pid).into_iter().skip(1).find(|word| !word.starts_with('-'));
        Some((executable, Some(script.filter(|script| !script.is_empty())?)))
    }

    /// A daemon runs its clients' hooks, so they are proven by running its program, or the one that it was copied from.
    /// This returns those that are on a tty where no agent is known.
    pub(crate) fn unknown_clients(&self, daemon: &Running) -> Vec<ProcessId> {
        let Some((executable, script)) = self.program(&daemon.process) else { return Vec::new() };
        let mut others = self.table.on_terminals(None);
        let known = others.iter().filter_map(|process| self.recognise(process.clone()));
        let (daemons, clients): (Vec<_>, Vec<_>) = known.partition(|running| running.role == Role::Daemon);
        others.retain(|process| {
            daemons.iter().all(|daemon| daemon.process.id != process.id)
                && clients.iter().all(|client| client.process.tty != process.tty)
                && self.program(process).is_some_and(|(its, its_script)| {
                    its_script == script && (its == executable || is_copy(&its, &executable))
                })
        });
        let is_launcher = |parent: &Process| others.iter().any(|child| child.parent == parent.id.pid);
        others.iter().filter(|process| !is_launcher(process)).map(|process| process.id).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::Scripted;

    /// Each process is the child of the one before, and the last runs a hook. Returns the tab's owner and the proven.
    fn hook_below(chain: &[(&str, &str)]) -> (Option<Pid>, Vec<Pid>) {
        let mut table = Scripted::default();
        for (parent, (tty, command)) in (0..).zip(chain) {
            table.add(parent + 1, parent, tty, command);
        }
        let owners = Owners { table: &table, home: Path::new(Scripted::HOME) };
        let (place, proven) = owners.place_of_hook(chain.len() as Pid, agents::named("claude").unwrap());
        let owner = if let CallerPlace::Tab(tab) = place { Some(tab.owner.process.id.pid) } else { None };
        (owner, proven.iter().map(|id| id.pid).collect())
    }

    #[test]
    fn what_passes_a_call_on_is_not_the_agent() {
        for between in ["/bin/sh -c x", "-zsh -c x", "python3.12 hooks.py", "timeout 5 status hook claude"] {
            assert_eq!(hook_below(&[("pts/0", "claude"), ("", between)]), (Some(1), vec![]), "{between}");
            assert_eq!(hook_below(&[("pts/0", "other"), ("", between)]), (Some(1), vec![1]), "{between}");
        }
    }

    #[test]
    fn a_call_by_hand_proves_no_shell_and_no_terminal() {
        assert_eq!(hook_below(&[("pts/0", "vim"), ("pts/0", "-bash")]), (None, vec![]));
        assert_eq!(hook_below(&[("pts/0", "xterm"), ("pts/1", "bash --rcfile x")]), (None, vec![]));
        assert_eq!(hook_below(&[("", "tmux"), ("", "sh -c x")]), (None, vec![]));
    }

    #[test]
    fn a_shell_that_is_not_known_by_name_is_not_proven_either() {
        let mut table = Scripted::default();
        table.add(1, 0, "pts/0", "elvish").process.foreground = false;
        let owners = Owners { table: &table, home: Path::new(Scripted::HOME) };
        let (place, proven) = owners.place_of_hook(1, agents::named("claude").unwrap());
        assert!(matches!(place, CallerPlace::NoAgent) && proven.is_empty());
    }

    #[test]
    fn a_launcher_or_a_daemon_of_the_same_program_is_proven_with_it() {
        let relaunched = [("pts/0", "node task.js"), ("pts/0", "node a.js"), ("pts/0", "node --big-heap a.js")];
        assert_eq!(hook_below(&relaunched), (Some(3), vec![2, 3]));
        assert_eq!(hook_below(&[("", "other --bg-pty-host"), ("pts/4", "other")]), (None, vec![1, 2]));
    }
}
