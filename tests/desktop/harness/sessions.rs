//! The sessions that the app is to show, running and past.

use std::process::Stdio;

use dotbar_rig::events::prompt;
use dotbar_rig::{Sandbox, StandIn, Started, Tmux, wait_eq};
use serde_json::json;

use super::app::{App, BAR};
use super::screen::{GREEN, Screen};

/// The title of the xterm that a test types into.
pub const TERMINAL: &str = "terminal";

/// Working sessions, each in a window of a tmux that an xterm shows, and the app above them.
pub struct Sessions<'a> {
    pub tmux: Tmux<'a>,
    pub agents: Vec<StandIn>,
    pub app: App<'a>,
    _shells: Vec<StandIn>,
    _terminal: Started,
}

impl<'a> Sessions<'a> {
    /// Returns once the dots show, by when the app has taken its shortcuts, and the xterm has the keyboard.
    pub fn start(screen: &'a Screen, count: usize) -> Self {
        let (sandbox, tmux) = (&screen.sandbox, screen.sandbox.tmux());
        let (agents, shells): (Vec<_>, _) = (0..count).map(|index| tmux.agent("claude", &format!("w{index}"))).unzip();
        agents.iter().for_each(|agent| agent.hook(prompt("go")));
        let mut xterm = sandbox.command("xterm");
        xterm.args(["-T", TERMINAL, "-geometry", "80x8+0+660", "-e"]).args(tmux.job(&["attach"]).words);
        let terminal = sandbox.spawn(xterm.stderr(Stdio::null()));
        let sessions = Self { tmux, agents, app: App::start(screen), _shells: shells, _terminal: terminal };
        screen.shows_color(BAR, GREEN);
        screen.has_keyboard(TERMINAL);
        sessions
    }

    /// Waits until tmux shows the pane of the agent with this index.
    #[track_caller]
    pub fn has_in_front(&self, index: usize) {
        wait_eq(|| self.tmux.run(&["display", "-p", "#{pane_tty}"]), format!("/dev/{}", self.agents[index].tty));
    }
}

/// Writes a past session for each id and prompt, and puts a `claude` on PATH that adds its arguments to `~/started`.
pub fn claude_with_history(sandbox: &Sandbox, sessions: &[(&str, &str)]) {
    sandbox.program("claude", r#"echo "$*" >> ~/started; exec cat"#);
    for (id, said) in sessions {
        let line = json!({"type": "user", "cwd": sandbox.project, "message": {"role": "user", "content": said}});
        sandbox.write(format!(".claude/projects/p/{id}.jsonl"), format!("{line}\n"));
    }
}
