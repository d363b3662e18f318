//! A real tmux server of the sandbox's own.

use std::path::PathBuf;

use crate::{Job, SOCKET_VARIABLE, Sandbox, StandIn, find_program};

pub struct Tmux<'a> {
    sandbox: &'a Sandbox,
    socket: PathBuf,
}

impl Sandbox {
    /// Starts a server with one session, `main`, whose first window holds no agent.
    pub fn tmux(&self) -> Tmux<'_> {
        let tmux = Tmux { sandbox: self, socket: self.unique("tmux") };
        tmux.run(&["new-session", "-d", "-s", "main", "-n", "shell", "cat"]);
        tmux
    }
}

impl Tmux<'_> {
    pub fn job(&self, arguments: &[&str]) -> Job {
        let program = find_program("tmux");
        Job::new(
            &[&[program.to_str().unwrap(), "-u", "-f", "/dev/null", "-S", self.socket.to_str().unwrap()], arguments]
                .concat(),
        )
    }

    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> String {
        self.sandbox.run(self.job(arguments)).ok().trim_end().to_owned()
    }

    /// Runs `new-window`, `split-window` or `new-session` with a shell in the new pane.
    pub fn shell(&self, command: &[&str]) -> StandIn {
        StandIn::launch(self.sandbox, "shell", |program, socket| {
            let variable = format!("{SOCKET_VARIABLE}={}", socket.display());
            self.run(&[command, &["-d", "env", &variable, program.to_str().unwrap()]].concat());
        })
    }

    /// Opens a window with an agent in it, and returns the agent and the window's shell.
    pub fn agent(&self, name: &str, window: &str) -> (StandIn, StandIn) {
        let shell = self.shell(&["new-window", "-t", "main:", "-n", window]);
        (shell.start(self.sandbox, Job::new(&[name])), shell)
    }

    /// Expands a format for the pane on this tty.
    pub fn ask(&self, tty: &str, format: &str) -> String {
        let panes = self.run(&["list-panes", "-a", "-F", &format!("#{{pane_tty}} {format}.")]);
        panes.lines().find_map(|line| line.strip_prefix(&format!("/dev/{tty} "))?.strip_suffix('.')).unwrap().to_owned()
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        self.sandbox.run(self.job(&["kill-server"]));
    }
}
