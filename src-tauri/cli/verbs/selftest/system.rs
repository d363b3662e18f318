//! What this machine's kernel and programs do when Dotbar asks.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use dotbar_engine::process::{self, Kernel, Table, login_shell};
use dotbar_engine::terminals::{macos, scripts};
use dotbar_engine::{Engine, child, clock};

use crate::output::warn;

/// Checks each kernel call against what the standard library knows of this process.
pub fn kernel_checks() -> Vec<(&'static str, bool)> {
    let pid = process::own_pid();
    let me = Kernel.process(pid).unwrap_or_default();
    let same = |ours: Option<PathBuf>, known: std::io::Result<PathBuf>| {
        ours.is_some_and(|ours| ours.canonicalize().ok() == known.and_then(std::fs::canonicalize).ok())
    };
    let home = std::env::var("HOME").ok();
    let mut checks = vec![
        ("the kernel names this process's parent", me.parent as u32 == std::os::unix::process::parent_id()),
        ("the kernel gives this process's arguments", Kernel.arguments(pid).iter().any(|word| word == "selftest")),
        ("the kernel gives this process's program", same(Kernel.executable(pid), std::env::current_exe())),
        (
            "the kernel gives this process's variables",
            Kernel.environment(pid).is_some_and(|variables| variables.get("HOME") == home.as_deref()),
        ),
        ("the kernel gives this process's folder", same(process::cwd(pid), std::env::current_dir())),
        ("the kernel dates this process's start", (clock::now().ms - me.id.started_ms()).abs() < 60_000),
    ];
    let stdin = std::io::stdin();
    if let (Ok(_), Ok(name)) = (rustix::termios::tcgetsid(&stdin), rustix::termios::ttyname(&stdin, Vec::new()))
        && name.as_c_str() != c"/dev/tty"
    {
        let is_named = me.tty.is_some_and(|tty| tty.device() == Path::new(&*name.to_string_lossy()));
        let is_listed = Kernel.on_terminals(None).iter().any(|process| process.id == me.id);
        checks.push(("the kernel names this terminal, and lists this process on it", is_named && is_listed));
    }
    checks.extend(child_checks());
    if cfg!(target_os = "macos") {
        let reaches_launchd = Kernel.ancestry(pid).any(|ancestor| ancestor.parent == 1);
        checks.push(("the walk through this process's ancestors passes root's login", reaches_launchd));
    }
    checks
}

/// An approval is seen by a shell that has just started, and the end of an agent by its exit.
fn child_checks() -> [(&'static str, bool); 2] {
    let since_ms = clock::now().ms - 1000;
    let mut shell = Command::new("/bin/sh").args(["-c", "read line"]).stdin(std::process::Stdio::piped()).spawn().ok();
    let pid = shell.as_ref().map(|shell| shell.id() as process::Pid);
    let listed = process::started_since(since_ms).into_iter().find(|child| Some(child.id.pid) == pid);
    let is_read = listed.as_ref().is_some_and(|child| {
        let has_arguments = || Kernel.arguments(child.id.pid).iter().any(|word| word == "read line").then_some(());
        clock::wait_for(Duration::from_secs(5), has_arguments).is_some()
    });
    // Waiting closes its input, which ends it.
    shell.as_mut().map(|shell| shell.wait());
    [
        ("the kernel lists a shell that has just started, with its arguments", is_read),
        ("the kernel forgets that shell once it has ended", listed.is_some_and(|child| child.id.alive().is_none())),
    ]
}

/// The app copies the `status` beside it for the hooks. There is no check where there is no app.
pub fn app_check(engine: &Engine) -> Option<(&'static str, bool)> {
    let beside = std::env::current_exe().and_then(std::fs::canonicalize).ok()?.with_file_name("dotbar");
    let installed =
        [&engine.paths.home, Path::new("/")].map(|top| top.join("Applications/Dotbar.app/Contents/MacOS/dotbar"));
    let app = [beside].into_iter().chain(installed).find(|app| app.is_file())?;
    let answer = child::run(Command::new(app.with_file_name("status")).arg("--version"), Duration::from_secs(20));
    Some(("a `status` that runs sits beside the app", answer.is_ok_and(|version| version.starts_with("status "))))
}

pub fn script_checks() -> impl Iterator<Item = (String, bool)> {
    scripts::for_installed_apps().into_iter().map(|script| {
        let name = format!("the AppleScript that {} compiles", script.job);
        let is_compiled = script.compile().inspect_err(|error| warn(&format!("{}: {error}", script.job))).is_ok();
        (name, is_compiled)
    })
}

/// The app gets its PATH this way when the desktop starts it.
pub fn shell_check() -> (&'static str, bool) {
    let has_path = login_shell::variables().is_ok_and(|all| all.iter().any(|(name, _)| name == "PATH"));
    ("the login shell lists its variables", has_path)
}

/// None of these needs consent.
pub fn mac_checks() -> Vec<(&'static str, bool)> {
    if !macos::can_script() {
        return Vec::new();
    }
    let resident = macos::Resident::default();
    vec![
        ("lsappinfo names the app in front", macos::front_app().is_some()),
        ("the osascript of `status watch` names it too", macos::Asker::front_app(&resident).is_some()),
        ("the osascript of `status watch` runs AppleScript", macos::runs_scripts(&resident)),
    ]
}
