//! `make demo`: scripted sessions in the windows of a scratch tmux server, with the real bar over them.
//!
//! usage: demo [SESSIONS]

use std::io::IsTerminal;
use std::sync::mpsc;
use std::time::Duration;

use dotbar_rig::events::{bash, event, permission, prompt, question, start, stop};
use dotbar_rig::{Job, Sandbox, StandIn};
use serde_json::json;

const NAMES: [&str; 12] = [
    "mobile",
    "billing",
    "blog",
    "checkout",
    "old-admin",
    "deploy",
    "search",
    "infra",
    "api",
    "docs-site",
    "reports",
    "scratch",
];
/// The bar needs these variables to reach the desktop.
const DESKTOP: [&str; 6] =
    ["DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS", "GTK_THEME"];

fn set_the_scene(agent: &StandIn, name: &str) {
    let declare = |color, label| drop(agent.status(&["set", color, label]).ok());
    match name {
        "scratch" => return,
        "blog" | "api" => return agent.hook(start()),
        _ => agent.hook(prompt(if name == "search" { "finish TK-4402" } else { "go on" })),
    }
    match name {
        "checkout" => agent.hook(permission("npm run migrate -- --env staging")),
        "billing" => {
            declare("purple", "TK-4388 approve the refund memo");
            agent.hook(stop("The memo is ready."));
        }
        "infra" => declare("orange", "TK-4410 Paste the staging API token"),
        "old-admin" => declare("pink", "until the release"),
        "docs-site" => agent.hook(question("Keep the v1 URLs or redirect them?")),
        "search" => agent.hook(stop("All 214 tests pass; PR is open")),
        "deploy" => agent.hook(event("Stop", json!({"background_tasks": [{"id": "b1", "type": "shell"}]}))),
        "reports" => agent.hook(event("StopFailure", json!({"error": "rate_limit"}))),
        _ => {
            agent.hook(event("PreToolUse", json!({"tool_name": "Edit", "tool_input": {"file_path": "LoginScreen.kt"}})))
        }
    }
}

fn main() {
    let count = std::env::args().nth(1).map_or(NAMES.len(), |count| count.parse().expect("the number of sessions"));
    let sandbox = Sandbox::default();
    sandbox.configure("tickets.url = 'https://example.com/browse/{id}'\n");
    let tmux = sandbox.tmux();
    let mut sessions = Vec::new();
    for name in NAMES.into_iter().cycle().take(count) {
        let folder = sandbox.write(format!("src/{name}/README"), "").with_file_name("");
        let shell = tmux.shell(&["new-window", "-t", "main:", "-n", name, "-c", folder.to_str().unwrap()]);
        shell.spawn(Job::new(&[
            "echo",
            &format!("This is the scripted session \"{name}\". Ctrl-B then D ends the demo."),
        ]));
        let agent = shell.start(&sandbox, Job::new(&["claude"]));
        set_the_scene(&agent, name);
        sessions.push((agent, shell));
    }
    sandbox.status(&["install", "claude", "--yes"]).ok();
    let mut app = sandbox.app();
    app.env("DOTBAR_INSTANCE", "demo").envs(std::env::vars().filter(|(name, _)| DESKTOP.contains(&name.as_str())));
    let _app = sandbox.spawn(app.stderr(std::process::Stdio::null()));

    let (over, is_over) = mpsc::channel::<()>();
    let first = sessions.first().map(|(agent, _)| agent);
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let build = "./gradlew assemble";
            let story =
                [permission(build), bash("PostToolUse", build), stop("The login screen builds."), prompt("go on")];
            for (step, agent) in story.iter().cycle().zip(first.into_iter().cycle()) {
                if is_over.recv_timeout(Duration::from_secs(10)) != Err(mpsc::RecvTimeoutError::Timeout) {
                    break;
                }
                agent.hook(step.clone());
            }
        });
        if std::io::stdin().is_terminal() {
            tmux.run(&[
                "send-keys",
                "-t",
                "main:0",
                "-l",
                "Click a dot to go to its window. Ctrl-B then D ends the demo.",
            ]);
            tmux.job(&["attach"])
                .command(|program| std::process::Command::new(program))
                .env_remove("TMUX")
                .status()
                .unwrap();
        } else {
            println!("The demo runs until its input ends.");
            std::io::copy(&mut std::io::stdin(), &mut std::io::sink()).unwrap();
        }
        drop(over);
    });
}
