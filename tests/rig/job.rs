//! A command for a stand-in to run as its child.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Job {
    pub words: Vec<String>,
    /// These are added to the runner's own.
    pub variables: BTreeMap<String, String>,
    pub stdin: String,
    pub cwd: Option<PathBuf>,
    /// The stand-in answers at once, and leaves the job running.
    pub background: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    /// This is false if the job left unread more of its input than a pipe holds.
    pub took_stdin: bool,
    /// The time runs from before the job's start until its output has closed.
    pub took: Duration,
}

impl Job {
    pub fn new(words: &[&str]) -> Self {
        Self { words: words.iter().map(|&word| word.to_owned()).collect(), ..Self::default() }
    }

    pub fn status(arguments: &[&str]) -> Self {
        Self::new(&[&["status"], arguments].concat())
    }

    pub fn shell(script: &str) -> Self {
        Self::new(&["sh", "-c", script])
    }

    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.variables.insert(name.to_owned(), value.to_string());
        self
    }

    pub fn stdin(self, stdin: impl ToString) -> Self {
        Self { stdin: stdin.to_string(), ..self }
    }

    pub fn command(&self, base: impl FnOnce(&str) -> Command) -> Command {
        let mut command = base(&self.words[0]);
        command.args(&self.words[1..]).envs(&self.variables);
        self.cwd.iter().for_each(|cwd| _ = command.current_dir(cwd));
        command
    }

    /// Waits for its output to close, as an agent does.
    pub fn finish(&self, mut command: Command) -> Outcome {
        // What fits in the pipe is there beforehand, so that starting a thread is no part of a short job's time.
        let (reader, mut writer) = std::io::pipe().unwrap();
        let (first, rest) = self.stdin.as_bytes().split_at(self.stdin.len().min(4096));
        writer.write_all(first).unwrap();
        let writer = (!rest.is_empty()).then_some(writer);
        let began = Instant::now();
        let spawned = command.stdin(reader).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let child: Child = spawned.unwrap_or_else(|error| panic!("cannot run {:?}: {error}", self.words));
        // The command holds the pipe's other end.
        drop(command);
        std::thread::scope(|scope| {
            let feeding = writer.map(|mut writer| scope.spawn(move || writer.write_all(rest).is_ok()));
            let (output, took) = (child.wait_with_output().unwrap(), began.elapsed());
            let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
            Outcome {
                code: output.status.code().unwrap_or(-1),
                stdout: text(&output.stdout),
                stderr: text(&output.stderr),
                took_stdin: feeding.is_none_or(|feeding| feeding.join().unwrap()),
                took,
            }
        })
    }
}

impl Outcome {
    /// Checks that the job succeeded, and returns its output.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{self:#?}");
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// Checks for exit code 1 and one line that holds `cause`.
    #[track_caller]
    pub fn refused(self, cause: &str) {
        assert!(
            self.code == 1 && self.stderr.contains(cause) && self.stderr.trim().lines().count() == 1,
            "wanted {cause:?}: {self:#?}"
        );
    }

    #[track_caller]
    pub fn silent(self) {
        assert_eq!((self.code, &*self.stdout, &*self.stderr, self.took_stdin), (0, "", "", true));
    }
}
