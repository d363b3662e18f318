//! Running other programs, always with a timeout.

use std::io::{Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

use crate::error::{Doing, Result};
use crate::{files, refusal, text};

/// An app started from the desktop does not have the shell's PATH.
const USUAL_FOLDERS: [&str; 4] = ["/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin", "/usr/bin"];
/// How often a program's output is measured, so that one that never stops cannot fill the disk.
const SIZE_CHECK: Duration = Duration::from_millis(50);

/// The absolute folders of PATH, then the usual ones: a PATH for a child that runs in someone else's folder.
pub fn search_folders() -> Vec<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).filter(|folder| folder.is_absolute()).chain(USUAL_FOLDERS.map(PathBuf::from)).collect()
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    std::env::split_paths(&path)
        .filter(|folder| folder.is_absolute())
        .map(|folder| folder.join(name))
        .find(|file| file.is_file())
}

pub fn find(name: &str) -> Result<PathBuf> {
    let usual = || USUAL_FOLDERS.iter().map(|folder| Path::new(folder).join(name)).find(|file| file.is_file());
    on_path(name).or_else(usual).ok_or_else(|| refusal!("cannot find the program {name}"; "put it on PATH"))
}

/// Returns what the program printed. On a timeout its whole process group is ended.
pub fn run(command: &mut Command, timeout: Duration) -> Result<String> {
    wait(command.stdin(Stdio::null()), timeout)
}

pub fn run_with_input(command: &mut Command, input: &str, timeout: Duration) -> Result<String> {
    wait(give(command, input)?, timeout)
}

fn give<'a>(command: &'a mut Command, input: &str) -> Result<&'a mut Command> {
    let stdin = tempfile::tempfile()
        .and_then(|mut file| file.write_all(input.as_bytes()).and_then(|()| file.rewind()).map(|()| file));
    let stdin = stdin.doing("give input to", Path::new(command.get_program()))?;
    Ok(command.stdin(stdin))
}

/// The opener may become the user's browser, so one that is still running after a moment is left to it.
pub fn open_url(url: &str) -> Result<()> {
    let opener = if cfg!(target_os = "macos") { find_system("open") } else { find("xdg-open") }?;
    let mut command = Command::new(&opener);
    let mut child = command
        .arg(url)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
        .doing("run", &opener)?;
    let (finished, ending) = mpsc::channel();
    std::thread::spawn(move || finished.send(child.wait()));
    match ending.recv_timeout(Duration::from_secs(2)) {
        Ok(Ok(status)) if !status.success() => Err(refusal!("{} could not open {url} ({status})", opener.display())),
        _ => Ok(()),
    }
}

/// What a program left behind, whether it succeeded or not.
pub struct Captured {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: String,
    /// It printed more than the limit, and may have been ended for that.
    pub is_cut: bool,
}

/// Keeps `limit` bytes of each stream. Only a timeout and a program that cannot start are errors.
pub fn capture(command: &mut Command, timeout: Duration, limit: u64) -> Result<Captured> {
    collect(command.stdin(Stdio::null()), timeout, limit)
}

pub fn capture_with_input(command: &mut Command, input: &str, timeout: Duration, limit: u64) -> Result<Captured> {
    collect(give(command, input)?, timeout, limit)
}

fn wait(command: &mut Command, timeout: Duration) -> Result<String> {
    let Captured { status, stdout, stderr, .. } = collect(command, timeout, 16 * files::MIB)?;
    let output = String::from_utf8_lossy(&stdout).into_owned();
    if status.success() {
        return Ok(output);
    }
    let program = Path::new(command.get_program()).display();
    Err(refusal!("{program} failed ({status}): {}", text::detail(&(stderr + " " + &output))))
}

fn collect(command: &mut Command, timeout: Duration, limit: u64) -> Result<Captured> {
    let program = PathBuf::from(command.get_program());
    // Files, not pipes: a grandchild or a hung tmux server can hold a pipe open for ever.
    let file =
        || tempfile::tempfile().and_then(|file| Ok((file.try_clone()?, file))).doing("capture the output of", &program);
    let ((stdout, output), (stderr, errors)) = (file()?, file()?);
    let mut child = command.stdout(stdout).stderr(stderr).process_group(0).spawn().doing("run", &program)?;
    let group = Pid::from_child(&child);
    let (finished, ending) = mpsc::channel();
    std::thread::spawn(move || finished.send(child.wait()));
    let is_too_long = || [&output, &errors].iter().any(|file| file.metadata().is_ok_and(|about| about.len() > limit));
    let deadline = Instant::now() + timeout;
    let status = loop {
        if let Ok(status) = ending.recv_timeout(SIZE_CHECK.min(deadline.saturating_duration_since(Instant::now()))) {
            break status.doing("wait for", &program)?;
        }
        let is_late = Instant::now() >= deadline;
        if is_late || is_too_long() {
            kill_process_group(group, Signal::KILL).ok();
        }
        if is_late {
            return Err(refusal!("{} did not finish within {} s", program.display(), timeout.as_secs_f32()));
        }
    };
    let contents = |mut file: &std::fs::File| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.take(limit).read_to_end(&mut bytes)).ok();
        bytes
    };
    let stderr = String::from_utf8_lossy(&contents(&errors)).into_owned();
    Ok(Captured { status, stdout: contents(&output), stderr, is_cut: is_too_long() })
}

/// One of macOS's own programs, which a namesake earlier on PATH must not replace there.
pub fn find_system(name: &str) -> Result<PathBuf> {
    if cfg!(target_os = "macos") {
        return Ok(Path::new("/usr/bin").join(name));
    }
    on_path(name).ok_or_else(|| refusal!("this needs macOS's program {name}"))
}

/// For a call that has no timeout of its own, such as a name lookup. A thread is left to it if it takes longer.
pub fn within<T: Send + 'static>(limit: Duration, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (done, outcome) = std::sync::mpsc::channel();
    std::thread::Builder::new().spawn(move || done.send(work()).ok()).ok()?;
    outcome.recv_timeout(limit).ok()
}
