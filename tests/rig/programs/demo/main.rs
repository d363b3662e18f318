//! `make demo`: scripted sessions in the windows of a scratch tmux server, with the real bar and Inbox over them.
//!
//! usage: demo [SESSIONS]

mod actor;
mod scenes;

use std::io::IsTerminal;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};

use dotbar_rig::Sandbox;

use crate::actor::Actor;
use crate::scenes::SCENES;

/// The app needs these variables to reach the desktop.
const DESKTOP: [&str; 6] =
    ["DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS", "GTK_THEME"];
const WELCOME: &str = "Ctrl+Alt+P opens the Inbox, and a dot leads to its window. Ctrl-B then D ends the demo.";
/// Scenes begin in turn, so that the queue has the same order each time.
const STAGGER: std::time::Duration = std::time::Duration::from_millis(300);

fn main() {
    let count = std::env::args().nth(1).map_or(SCENES.len(), |count| count.parse().expect("the number of sessions"));
    let sandbox = Sandbox::default();
    sandbox.configure("tickets.url = 'https://example.com/browse/{id}'\n");
    sandbox.status(&["install", "claude", "--yes", "--answers"]).ok();
    let tmux = sandbox.tmux();
    let mut app = sandbox.app();
    app.env("DOTBAR_INSTANCE", "demo").envs(std::env::vars().filter(|(name, _)| DESKTOP.contains(&name.as_str())));
    let _app = sandbox.spawn(app.stderr(Stdio::null()));
    sandbox.wait_for_inbox();

    let is_over = AtomicBool::new(false);
    let scenes = SCENES.iter().cycle().take(count).enumerate();
    let cast: Vec<_> =
        scenes.map(|(index, scene)| (Actor::enter(&sandbox, &tmux, scene, index, &is_over), scene)).collect();
    std::thread::scope(|scope| {
        for (index, (actor, scene)) in cast.into_iter().enumerate() {
            scope.spawn(move || {
                std::thread::sleep(STAGGER * (index % SCENES.len()) as u32);
                (scene.play)(&actor).and_then(|()| actor.take_prompts())
            });
        }
        if std::io::stdin().is_terminal() {
            tmux.run(&["send-keys", "-t", "main:0", "-l", WELCOME]);
            tmux.job(&["attach"]).command(|program| Command::new(program)).env_remove("TMUX").status().ok();
        } else {
            println!("The demo runs until its input ends.");
            std::io::copy(&mut std::io::stdin(), &mut std::io::sink()).ok();
        }
        is_over.store(true, Ordering::Relaxed);
    });
}
