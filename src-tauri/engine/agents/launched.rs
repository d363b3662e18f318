//! What an agent is asked about its start: how far it has come, and whether our hooks can run.

use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use super::command_line::has_any;
use super::wiring::Obstacle;
use super::{Runner, Running};
use crate::status::{Facts, StartPrompt, StartScreen};
use crate::{clock, edit};

/// The kernel dates files by a coarser clock than it dates a start.
const FILE_CLOCK_MS: i64 = 20;
const START_AGAIN: &str = "start it again without that";

/// An agent in its tab.
pub struct Launched<'a> {
    pub home: &'a Path,
    /// The folder with its settings.
    pub folder: &'a Path,
    pub running: &'a Running,
    pub facts: &'a Facts,
}

/// What an agent's files say of its start.
pub struct Progress {
    pub screen: StartScreen,
    /// The file that changes when a prompt is answered, if that is not the session's own.
    pub file: Option<PathBuf>,
}

impl From<StartScreen> for Progress {
    fn from(screen: StartScreen) -> Self {
        Self { screen, file: None }
    }
}

impl Launched<'_> {
    /// Why our hooks do not run in this tab although they are in place.
    pub fn obstacles(&self) -> Vec<Obstacle> {
        let Running { agent, arguments, .. } = self.running;
        if agent.runner(arguments) != Runner::Server {
            return agent.launch_obstacles(self);
        }
        let finding = "it is only the client of a server, and hooks run where the server is".to_owned();
        vec![Obstacle { finding, remedy: "run the agent itself in the tab, under `status wrap` if it is elsewhere" }]
    }

    pub(super) fn cwd(&self) -> &Path {
        Path::new(&self.facts.found.cwd)
    }

    pub(super) fn variable(&self, name: &str) -> Option<&str> {
        self.running.environment.get(name)
    }

    /// A prompt that nothing but the agent's start dates.
    pub(super) fn asks(&self, prompt: StartPrompt) -> StartScreen {
        StartScreen::Prompt { prompt, since_ms: self.facts.started_ms }
    }

    /// When the file was last written, unless that was before the agent started.
    pub(super) fn written_ms(&self, path: &Path) -> Option<i64> {
        let ms = clock::unix_ms(path.symlink_metadata().ok()?.modified().ok()?);
        (ms >= self.facts.started_ms - FILE_CLOCK_MS).then_some(ms)
    }

    /// The files in one of its subfolders that have a fitting name and were written since it started, with their times.
    pub(super) fn written_in(
        &self,
        subfolder: &str,
        fits: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = (PathBuf, i64)> {
        let entries = std::fs::read_dir(self.folder.join(subfolder)).into_iter().flatten().flatten();
        let is_fitting = move |entry: &DirEntry| entry.file_name().to_str().is_some_and(&fits);
        entries.filter(is_fitting).filter_map(|entry| Some((entry.path(), self.written_ms(&entry.path())?)))
    }

    /// When the user last pressed a key in its tab. This may be up to 8 s behind.
    pub(super) fn last_input_ms(&self) -> Option<i64> {
        self.running.process.tty.as_ref()?.last_input_ms()
    }

    /// An obstacle for each of these flags that it was given, and each of these variables that is turned on.
    pub(super) fn switched_off_by(&self, flags: &[&str], variables: &[&str]) -> Vec<Obstacle> {
        let given = flags.iter().filter(|flag| has_any(&self.running.arguments, &[flag]));
        let is_on = |value: &str| ["1", "true", "yes", "on"].iter().any(|word| value.eq_ignore_ascii_case(word));
        let set = variables.iter().filter(|name| self.variable(name).is_some_and(is_on));
        given.chain(set).map(|switch| started_with(switch)).collect()
    }
}

/// The obstacle that a flag or a variable is.
pub(super) fn started_with(switch: &str) -> Obstacle {
    Obstacle { finding: format!("it was started with {switch}, so Dotbar's hooks do not run"), remedy: START_AGAIN }
}

/// An agent's settings from several sources, each with its name. A later one overrides an earlier one.
pub(super) struct Layers(pub Vec<(String, serde_json::Value)>);

impl Layers {
    /// A file that is missing or cannot be read sets nothing.
    pub fn of_json(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let read = |path: PathBuf| (path.display().to_string(), edit::read_json(&path).unwrap_or_default());
        Self(paths.into_iter().map(read).collect())
    }

    /// The value that holds, and its source.
    pub fn get(&self, pointer: &str) -> Option<(&serde_json::Value, &str)> {
        self.0.iter().rev().find_map(|(source, settings)| Some((settings.pointer(pointer)?, source.as_str())))
    }

    /// Gives an obstacle if the setting holds with this value.
    pub fn obstacle_if(&self, pointer: &str, value: bool) -> Option<Obstacle> {
        let (_, source) = self.get(pointer).filter(|(set, _)| **set == value)?;
        let name = pointer[1..].replace('/', ".");
        let finding = format!("{source} has {name} set to {value}, so Dotbar's hooks do not run");
        Some(Obstacle { finding, remedy: "remove that setting, and start the agent again" })
    }
}
