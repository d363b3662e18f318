//! Running other programs, always with a timeout.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::error::{Doing, Error, Result};
use crate::{files, refusal, text};

/// An app started from the desktop does not have the shell's PATH.
const USUAL_FOLDERS: [&str; 4] = ["/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin", "/usr/bin"];
/// How often a program's output is measured, so that one that never stops cannot fill the disk.
const SIZE_CHECK: Duration = Duration::from_millis(50);

/// Returns the absolute folders of PATH, then the usual ones. A child that runs in someone else's folder gets these as
/// its PATH.
pub fn search_folders() -> Vec<PathBuf> {
    path_folders().into_iter().chain(USUAL_FOLDERS.map(PathBuf::from)).collect()
}

fn path_folders() -> Vec<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).filter(|folder| folder.is_absolute()).collect()
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    path_folders().iter().map(|folder| folder.join(name)).find(|file| file.is_file())
}

pub fn find(name: &str) -> Result<PathBuf> {
    let found = search_folders().iter().map(|folder| folder.join(name)).find(|file| file.is_file());
    found.ok_or_else(|| refusal!("cannot find the program {name}"; "put it on PATH"))
}

/// Returns what the program printed, if it succeeded.
pub fn run(command: &mut Command, timeout: Duration) -> Result<String> {
    run_with_input(command, "", timeout)
}

pub fn run_with_input(command: &mut Command, input: &str, timeout: Duration) -> Result<String> {
    let captured = capture_with_input(command, input, timeout, 16 * files::MIB)?;
    if captured.status.success() { Ok(captured.output()) } else { Err(captured.failure(command.get_program())) }
}

/// Keeps `limit` bytes of each stream. Only a timeout and a program that cannot start are errors.
pub fn capture(command: &mut Command, timeout: Duration, limit: u64) -> Result<Captured> {
    capture_with_input(command, "", timeout, limit)
}

pub fn capture_with_input(command: &mut Command, input: &str, timeout: Duration, limit: u64) -> Result<Captured> {
    let (_, captured) = run_limited(command, input.as_bytes(), timeout, limit, AtLimit::KillGroup)?;
    captured.ok_or_else(|| {
        refusal!("{} did not finish within {} s", command.get_program().display(), timeout.as_secs_f32())
    })
}

/// The program that opens the URL may become the user's browser, so it is left alone if it still runs after a moment.
pub fn open_url(url: &str) -> Result<()> {
    let program = if cfg!(target_os = "macos") { find_system("open") } else { find("xdg-open") }?;
    let mut command = Command::new(&program);
    match run_limited(command.arg(url).process_group(0), &[], Duration::from_secs(2), 0, AtLimit::LeaveRunning)? {
        (_, Some(Captured { status, .. })) if !status.success() => {
            Err(refusal!("{} could not open {url} ({status})", program.display()))
        }
        _ => Ok(()),
    }
}

/// What a program left behind, whether it succeeded or not.
pub struct Captured {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: String,
    /// The program printed more than the limit, and may have been ended for that.
    pub is_cut: bool,
}

impl Captured {
    pub fn output(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    pub fn failure(&self, program: impl AsRef<Path>) -> Error {
        let said = text::detail(&format!("{} {}", self.stderr, self.output()));
        refusal!("{} failed ({}): {said}", program.as_ref().display(), self.status)
    }
}

/// What happens to a program that takes too long or prints too much.
#[derive(Clone, Copy, PartialEq)]
pub enum AtLimit {
    /// The program gets a process group of its own, and the whole group is killed.
    KillGroup,
    /// The program stays in our process group, where it can ask for a password, and it alone is killed.
    KillProcess,
    /// The program may run for days, so what it prints on stdout is discarded.
    LeaveRunning,
}

/// Starts a program and waits for it. Returns its pid, and what it left behind if it ended within `timeout`.
/// Each stream may hold `limit` bytes; with a limit of 0 the output is discarded.
pub fn run_limited(
    command: &mut Command,
    input: &[u8],
    timeout: Duration,
    limit: u64,
    at_limit: AtLimit,
) -> Result<(i32, Option<Captured>)> {
    let program = PathBuf::from(command.get_program());
    command.stdin(input_file(input).doing("give input to", &program)?);
    // The output goes to files, since a grandchild or a hung server could hold a pipe open for ever.
    let file = |is_kept: bool| {
        let file = if is_kept && limit > 0 { tempfile::tempfile() } else { File::create("/dev/null") };
        file.and_then(|file| Ok((file.try_clone()?, file))).doing("capture the output of", &program)
    };
    let ((stdout, output), (stderr, errors)) = (file(at_limit != AtLimit::LeaveRunning)?, file(true)?);
    if at_limit == AtLimit::KillGroup {
        command.process_group(0);
    }
    let mut child = command.stdout(stdout).stderr(stderr).spawn().doing("run", &program)?;
    let pid = Pid::from_child(&child);
    // The thread also reaps a program that outlasts this call.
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
            match at_limit {
                AtLimit::KillGroup => kill_process_group(pid, Signal::KILL).unwrap_or_default(),
                AtLimit::KillProcess => kill_process(pid, Signal::KILL).unwrap_or_default(),
                AtLimit::LeaveRunning => {}
            }
        }
        if is_late {
            return Ok((pid.as_raw_pid(), None));
        }
    };
    let contents = |mut file: &File| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.take(limit).read_to_end(&mut bytes)).ok();
        bytes
    };
    let stderr = String::from_utf8_lossy(&contents(&errors)).into_owned();
    Ok((pid.as_raw_pid(), Some(Captured { status, stdout: contents(&output), stderr, is_cut: is_too_long() })))
}

fn input_file(input: &[u8]) -> io::Result<Stdio> {
    if input.is_empty() {
        return Ok(Stdio::null());
    }
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    Ok(file.into())
}

/// Finds one of macOS's own programs, which a namesake earlier on PATH must not replace there.
pub fn find_system(name: &str) -> Result<PathBuf> {
    if cfg!(target_os = "macos") {
        return Ok(Path::new("/usr/bin").join(name));
    }
    on_path(name).ok_or_else(|| refusal!("this needs macOS's program {name}"))
}

/// Bounds a call that has no timeout of its own, such as a name lookup. Its thread runs on if it takes longer.
pub fn within<T: Send + 'static>(limit: Duration, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (done, outcome) = mpsc::channel();
    let thread = std::thread::Builder::new().spawn(move || done.send(work()).ok()).ok()?;
    // A thread that lingered could take a signal that the caller goes on to hold back.
    outcome.recv_timeout(limit).ok().inspect(|_| drop(thread.join()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::{Kernel, Table};

    #[test]
    fn a_program_that_prints_without_end_is_killed_and_its_output_cut() {
        for at_limit in [AtLimit::KillGroup, AtLimit::KillProcess] {
            let mut endless = Command::new("sh");
            endless.args(["-c", "read word; while :; do echo $word; done"]);
            let ended = run_limited(&mut endless, b"a\n", Duration::from_secs(60), 4, at_limit).unwrap().1.unwrap();
            assert_eq!((ended.output().as_str(), ended.is_cut, ended.status.code()), ("a\na\n", true, None));
        }
    }

    #[test]
    fn a_program_that_is_left_running_outlasts_the_timeout() {
        let (pid, ended) =
            run_limited(Command::new("sleep").arg("60"), &[], Duration::ZERO, 0, AtLimit::LeaveRunning).unwrap();
        assert!(ended.is_none());
        assert!(Kernel.process(pid).is_some());
        kill_process(Pid::from_raw(pid).unwrap(), Signal::KILL).unwrap();
    }
}
