//! The head of the report. It names no user, host, folder, project or session.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use dotbar_engine::process::Environment;
use dotbar_engine::terminals::Identity;
use dotbar_engine::{Engine, agents, child, text};

const TIMEOUT: Duration = Duration::from_secs(5);

fn system() -> String {
    let said = |name: &str, flag| child::run(Command::new(child::find_system(name).ok()?).arg(flag), TIMEOUT).ok();
    let named = |name: &str, release: String| format!("{name} {}", dotted(text::version(release.trim())));
    let system = said("sw_vers", "-productVersion").map(|release| named("macOS", release));
    system.or_else(|| Some(named("Linux", said("uname", "-r")?))).unwrap_or_default()
}

/// Only the numbers are kept, since a build's name may hold its owner's.
fn dotted(version: Option<[u32; 3]>) -> String {
    version.map(|[major, minor, patch]| format!("{major}.{minor}.{patch}")).unwrap_or_default()
}

/// Each hook pays this, on top of its own work.
fn start_time() -> Option<Duration> {
    let once = |_| {
        let (mut command, began) = (Command::new(dotbar_engine::process::status_program().ok()?), Instant::now());
        child::run(command.arg("--version"), TIMEOUT).ok().map(|_| began.elapsed())
    };
    (0..5).filter_map(once).min()
}

pub fn lines(engine: &Engine) -> Vec<String> {
    let variables = Environment::own();
    let terminal = Identity::of(&variables).terminal().kind().display_name;
    let release = dotted(variables.get("TERM_PROGRAM_VERSION").and_then(text::version));
    let shell = variables.get("SHELL").and_then(|path| Path::new(path).file_name()?.to_str()).unwrap_or("none");
    let connected = agents::listed(|agent| engine.manifest.connections_of(agent.name()).next().is_some());
    let toolbelt = if engine.config.toolbelt.enabled { "on" } else { "off" };
    let mut lines = vec![
        format!("Dotbar {} on {}, {}", env!("CARGO_PKG_VERSION"), system(), std::env::consts::ARCH),
        format!("Terminal: {}; shell: {}", format!("{terminal} {release}").trim_end(), text::printable(shell)),
        format!("Connected: {}; Toolbelt: {toolbelt}", if connected.is_empty() { "no agent" } else { &connected }),
    ];
    lines.extend(start_time().map(|time| format!("`status` starts in {:.1} ms", time.as_secs_f64() * 1000.0)));
    lines
}
