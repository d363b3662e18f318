//! Running other programs, always with a timeout.

use std::io::{Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};

use crate::error::{Doing, Result};
use crate::{files, refusal, text};

/// An app started from the desktop does not have the shell's PATH.
const USUAL_FOLDERS: [&str; 4] = ["/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin", "/usr/bin"];

pub fn on_path(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    std::env::split_paths(&path)
        .filter(|folder| folder.is_absolute())
        .map(|folder| folder.join(name))
        .find(|file| file.is_file())
}

pub fn find(name: &str) -> Result<PathBuf> {
    let usual = || USUAL_FOLDERS.iter().map(|folder| Path::new(folder).join(name)).find(|file| file.is_file());
    on_path(name).or_else(usual).ok_or_else(|| refusal!("cannot find the program {name}; put it on PATH"))
}

/// Returns what the program printed. On a timeout its whole process group is ended.
pub fn run(command: &mut Command, timeout: Duration) -> Result<String> {
    wait(command.stdin(Stdio::null()), timeout)
}

pub fn run_with_input(command: &mut Command, input: &str, timeout: Duration) -> Result<String> {
    let stdin = tempfile::tempfile()
        .and_then(|mut file| file.write_all(input.as_bytes()).and_then(|()| file.rewind()).map(|()| file));
    let stdin = stdin.doing("give input to", Path::new(command.get_program()))?;
    wait(command.stdin(stdin), timeout)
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

fn wait(command: &mut Command, timeout: Duration) -> Result<String> {
    let program = PathBuf::from(command.get_program());
    // Files, not pipes: a grandchild or a hung tmux server can hold a pipe open for ever.
    let capture =
        || tempfile::tempfile().and_then(|file| Ok((file.try_clone()?, file))).doing("capture the output of", &program);
    let ((stdout, output), (stderr, errors)) = (capture()?, capture()?);
    let mut child = command.stdout(stdout).stderr(stderr).process_group(0).spawn().doing("run", &program)?;
    let group = Pid::from_child(&child);
    let (finished, ending) = mpsc::channel();
    std::thread::spawn(move || finished.send(child.wait()));
    let Ok(status) = ending.recv_timeout(timeout) else {
        kill_process_group(group, Signal::KILL).ok();
        return Err(refusal!("{} did not finish within {} s", program.display(), timeout.as_secs_f32()));
    };
    let status = status.doing("wait for", &program)?;
    let contents = |mut file: std::fs::File| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.take(16 * files::MIB).read_to_end(&mut bytes)).ok();
        String::from_utf8_lossy(&bytes).into_owned()
    };
    if status.success() {
        return Ok(contents(output));
    }
    let said = contents(errors) + " " + &contents(output);
    Err(refusal!("{} failed ({status}): {}", program.display(), text::detail(&said)))
}

/// One of macOS's own programs, which a namesake earlier on PATH must not replace there.
pub fn find_system(name: &str) -> Result<PathBuf> {
    if cfg!(target_os = "macos") {
        return Ok(Path::new("/usr/bin").join(name));
    }
    on_path(name).ok_or_else(|| refusal!("this needs macOS's program {name}"))
}
