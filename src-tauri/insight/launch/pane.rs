//! What `status launch` does inside the new pane.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use dotbar_engine::process::{ProcessId, status_program};
use dotbar_engine::status::Destination;
use dotbar_engine::terminals::layout::NewPane;
use dotbar_engine::{Doing, Engine, Error, Result, child, refusal, sessions, text};

use super::reservation::{Reservation, TIME_TO_START};
use super::{Marks, check_folder, command};

const LOOK_INTERVAL: Duration = Duration::from_millis(100);
const RUN_AS_JOB: &str = include_str!("run_as_job.sh");

/// `Arrive` becomes `Start`, in the same process.
#[derive(Clone, Copy, PartialEq)]
pub enum PaneStage {
    /// Wait for our turn, then pass through the user's shell, whose files set the PATH and keys that agents need.
    Arrive,
    /// Run the agent as a job.
    Start,
    /// Wait beside the agent until it can be given its marks.
    Mark,
}

fn user_shell() -> PathBuf {
    std::env::var_os("SHELL").map(PathBuf::from).filter(|shell| shell.is_file()).unwrap_or_else(|| "/bin/sh".into())
}

fn takes_our_scripts(shell: &Path) -> bool {
    ["sh", "bash", "dash", "fish", "ksh", "zsh"].iter().any(|name| shell.ends_with(name))
}

/// A pane that enters a host or container under `status wrap`. It starts from the user's shell, whose files set the PATH
/// and ssh's agent, and leaves one.
pub fn wrap_pane(folder: &Path, to: &Destination) -> Option<NewPane> {
    let script = format!(r#""$DOTBAR_STATUS" wrap -- {}; exec "$SHELL" -l"#, to.command()?.join(" "));
    let (status, shell) = (status_program().ok()?, user_shell());
    let runner = if takes_our_scripts(&shell) { shell.display().to_string() } else { "/bin/sh".to_owned() };
    let variables = [format!("DOTBAR_STATUS={}", status.display()), format!("SHELL={}", shell.display())];
    let command =
        [&["/usr/bin/env".to_owned()][..], &variables, &[runner], &["-l", "-i", "-c", &script].map(str::to_owned)];
    Some(NewPane { folder: folder.to_owned(), command: command.concat() })
}

fn replace_process(command: &mut Command) -> Error {
    let cause = command.exec();
    refusal!("cannot run {}: {cause}", command.get_program().display())
}

fn enter(folder: &Path) -> Result<()> {
    check_folder(folder)?;
    std::env::set_current_dir(folder).doing("enter", folder)
}

/// A pane that closed at once would take the reason with it, so a failure leaves a shell.
pub fn run_in_pane(engine: &Engine, path: &Path, stage: PaneStage) -> Result<()> {
    let outcome = match stage {
        PaneStage::Mark => return mark(engine, &Reservation::read(path)?),
        PaneStage::Arrive => Reservation::claim(engine, path).and_then(|reservation| arrive(engine, reservation)),
        PaneStage::Start => Reservation::read(path)
            .and_then(|reservation| start(engine, &reservation).inspect_err(|_| reservation.cancel())),
    };
    let (Ok(failure) | Err(failure)) = outcome;
    eprintln!("status: {}", text::printable(&failure.to_string()));
    Err(replace_process(Command::new(user_shell()).arg("-l")))
}

/// This and [`start`] replace the process, so even their `Ok` is a failure: that of the last step.
fn arrive(engine: &Engine, reservation: Reservation) -> Result<Error> {
    std::thread::sleep(Duration::from_millis(reservation.request.delay_ms));
    // We enter before the shell's files are read, since some of them go by the folder. `start` reports a failure.
    enter(&reservation.request.folder).ok();
    let shell = user_shell();
    if !takes_our_scripts(&shell) {
        return start(engine, &reservation);
    }
    let mut login = Command::new(shell);
    login.args(["-l", "-i", "-c", r#"exec "$DOTBAR_STATUS" launch --start "$DOTBAR_RESERVATION""#]);
    login.env("DOTBAR_STATUS", status_program()?).env("DOTBAR_RESERVATION", &reservation.path);
    Ok(replace_process(&mut login))
}

/// The PATH in which the agent is found goes first, since that one also has the Node that it needs.
fn search_path(reservation: &Reservation) -> OsString {
    let own = std::env::var_os("PATH").unwrap_or_default();
    let mut both = [own.as_os_str(), reservation.search_path.as_ref()];
    if child::on_path(&reservation.request.agent).is_none() {
        both.reverse();
    }
    let mut folders = Vec::new();
    for folder in both.iter().flat_map(std::env::split_paths) {
        if !folders.contains(&folder) && !folder.as_os_str().is_empty() {
            folders.push(folder);
        }
    }
    std::env::join_paths(folders).unwrap_or(own)
}

fn start(engine: &Engine, reservation: &Reservation) -> Result<Error> {
    let (request, status) = (&reservation.request, status_program()?);
    enter(&request.folder)?;
    let mut job = Command::new("/bin/sh");
    job.args(["-c", RUN_AS_JOB]).arg(&reservation.path).arg(&status).args(command::through_status(engine, request)?);
    if request.marks != Marks::default() {
        let mut marker = Command::new(&status);
        marker.args(["launch", "--mark"]).arg(&reservation.path).stdin(Stdio::null()).stdout(Stdio::null());
        marker.stderr(Stdio::null()).process_group(0).spawn().doing("run", &status)?;
    }
    job.env("PATH", search_path(reservation)).env("SHELL", user_shell()).env("PWD", &request.folder);
    Ok(replace_process(job.env_remove("DOTBAR_STATUS").env_remove("DOTBAR_RESERVATION")))
}

/// Returns only if it fails.
pub(super) fn run_here(engine: &Engine, reservation: &Reservation) -> Error {
    let request = &reservation.request;
    let prepare = || {
        Reservation::claim(engine, &reservation.path)?;
        enter(&request.folder)?;
        command::with_settings(engine, request, &command::words(engine, request)?)
    };
    prepare().map_or_else(|failure| failure, |mut agent| replace_process(agent.env("PWD", &request.folder)))
}

/// A launcher owns the tab until its child is there, so each owner is marked until one tells its session.
fn mark(engine: &Engine, reservation: &Reservation) -> Result<()> {
    let (began, mut marked) = (Instant::now(), None);
    while began.elapsed() < TIME_TO_START && reservation.path.exists() {
        let Some(holder) = reservation.holder.and_then(ProcessId::alive) else { break };
        if let Some(tab) = engine.owners().tabs_in(Some(holder.session)).pop() {
            if marked.replace(tab.owner.process.id) != Some(tab.owner.process.id)
                && let Err(failure) =
                    reservation.request.marks.apply(engine, &tab, reservation.request.session_id.as_deref())
            {
                engine.store.log(&format!("restore {}: {failure}", tab.tty));
            }
            if !sessions::of_tab(engine, &tab).facts.session_id().is_empty() {
                break;
            }
        }
        std::thread::sleep(LOOK_INTERVAL);
    }
    Ok(())
}
