//! A scratch HOME with a clean environment.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::Value;
use tempfile::TempDir;

use crate::{Job, Outcome};

pub struct Sandbox {
    pub root: PathBuf,
    pub home: PathBuf,
    /// Commands run in this folder.
    pub project: PathBuf,
    pub variables: BTreeMap<String, String>,
    _scratch: TempDir,
    /// This folder is beside the build, so that the stand-ins in it can be hard links.
    stand_ins: TempDir,
    paths_made: AtomicUsize,
}

/// A process group that ends when this is dropped.
pub struct Started(pub Child);

impl Drop for Started {
    fn drop(&mut self) {
        if matches!(self.0.try_wait(), Ok(None)) {
            kill_process_group(Pid::from_child(&self.0), Signal::KILL).ok();
            self.0.kill().ok();
            self.0.wait().ok();
        }
    }
}

/// Looks on the PATH that the tests were started with.
pub fn find_program(name: &str) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let found = std::env::split_paths(&path).map(|folder| folder.join(name)).find(|program| program.is_file());
    found.unwrap_or_else(|| panic!("{name} is not installed; `make test` installs it"))
}

static CHOSEN_BUILD: OnceLock<PathBuf> = OnceLock::new();

/// Takes programs from this folder where it has them, so that a benchmark can run a release build.
pub fn use_build(folder: impl AsRef<Path>) {
    CHOSEN_BUILD.set(folder.as_ref().canonicalize().expect("the build's folder")).unwrap();
}

pub fn built(name: &str) -> PathBuf {
    let chosen = CHOSEN_BUILD.get().map(|folder| folder.join(name)).filter(|program| program.is_file());
    let program = chosen.unwrap_or_else(|| std::env::current_exe().unwrap().parent().unwrap().with_file_name(name));
    assert!(program.exists(), "{} is not built; run `make test`", program.display());
    program
}

impl Default for Sandbox {
    fn default() -> Self {
        // On macOS the path of the user's own temporary folder leaves no room for a socket's name.
        let scratch = tempfile::Builder::new().prefix("dotbar-").tempdir_in("/tmp").unwrap();
        let root = scratch.path().canonicalize().unwrap();
        let [home, bin, tmp, project] = ["home", "bin", "tmp", "demo-project"].map(|name| root.join(name));
        [&home, &bin, &tmp, &project].into_iter().for_each(|folder| fs::create_dir(folder).unwrap());
        symlink(built("status"), bin.join("status")).unwrap();
        let variables = [
            ("HOME", home.display().to_string()),
            ("TMPDIR", tmp.display().to_string()),
            ("PATH", format!("{}:/usr/bin:/bin", bin.display())),
            ("LANG", if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" }.to_owned()),
            ("TERM", "xterm-256color".to_owned()),
            ("SHELL", "/bin/sh".to_owned()),
        ];
        let stand_ins = tempfile::tempdir_in(built("examples")).unwrap();
        let variables = variables.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        Self { root, home, project, variables, _scratch: scratch, stand_ins, paths_made: AtomicUsize::new(0) }
    }
}

impl Sandbox {
    pub fn with(mut self, variables: &[(&str, &str)]) -> Self {
        self.variables.extend(variables.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())));
        self
    }

    pub fn unique(&self, kind: &str) -> PathBuf {
        self.root.join(format!("{kind}{}", self.paths_made.fetch_add(1, Ordering::Relaxed)))
    }

    pub(crate) fn stand_in_called(&self, name: &str) -> PathBuf {
        let program = self.stand_ins.path().join(name);
        match program.exists() {
            true => {}
            // macOS may kill a program that is run through a fresh hard link.
            false if cfg!(target_os = "macos") => _ = fs::copy(built("examples/stand-in"), &program).unwrap(),
            false => fs::hard_link(built("examples/stand-in"), &program).unwrap(),
        }
        program
    }

    /// Makes the stand-in of this name a file of its own, as an agent's second copy is.
    pub fn copy_stand_in(&self, name: &str) {
        let paths = [built("examples/stand-in"), self.stand_ins.path().join(name)];
        let [from, to] = paths.each_ref().map(|path| path.to_str().unwrap());
        self.run(Job::new(&["cp", from, to])).ok();
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().envs(&self.variables).current_dir(&self.project);
        command
    }

    /// Runs a job that has no agent above it.
    pub fn run(&self, job: Job) -> Outcome {
        job.finish(job.command(|program| self.command(program)))
    }

    pub fn status(&self, arguments: &[&str]) -> Outcome {
        self.run(Job::status(arguments))
    }

    pub fn spawn(&self, command: &mut Command) -> Started {
        Started(command.stdin(Stdio::null()).process_group(0).spawn().unwrap())
    }

    pub fn watch(&self) -> Started {
        self.spawn(self.command("status").arg("watch"))
    }

    pub fn app(&self) -> Command {
        self.command(built("dotbar"))
    }

    #[track_caller]
    pub fn scan(&self) -> Vec<Value> {
        serde_json::from_value(self.status(&["scan", "--json"]).json()).unwrap()
    }

    /// `path` is under HOME.
    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// A child writes it, since a descriptor of ours could leak into another test's fork and make the script busy.
    pub fn write_script(&self, path: impl AsRef<Path>, text: &str) -> PathBuf {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        self.run(Job::new(&["sh", "-c", r#"cat > "$0""#, path.to_str().unwrap()]).stdin(text)).ok();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o700)).unwrap();
        path
    }

    /// Puts a shell script on PATH.
    pub fn program(&self, name: &str, script: &str) {
        self.write_script(self.root.join("bin").join(name), &format!("#!/bin/sh\n{script}\n"));
    }

    /// A missing file reads as empty.
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        String::from_utf8_lossy(&fs::read(self.home.join(path)).unwrap_or_default()).into_owned()
    }

    pub fn configure(&self, toml: &str) {
        self.write(".config/dotbar/config.toml", toml);
    }

    pub fn state(&self) -> PathBuf {
        let has_profile = self.variables.contains_key("DOTBAR_PROFILE");
        self.home.join(".local/state").join(if has_profile { "abrams-terminal-status" } else { "dotbar" })
    }

    pub fn record_path(&self, tty: &str) -> PathBuf {
        self.state().join(tty.replace('/', "-") + ".json")
    }

    /// A missing record reads as null.
    pub fn record(&self, tty: &str) -> Value {
        serde_json::from_str(&self.read(self.record_path(tty))).unwrap_or_default()
    }

    /// Takes the tab's lock, as a writer that has hung would.
    pub fn hold_lock(&self, tty: &str) -> fs::File {
        let lock =
            fs::File::open(self.write(self.state().join(".locks").join(tty.replace('/', "-") + ".lock"), "")).unwrap();
        lock.lock().unwrap();
        lock
    }

    /// Returns every file under HOME with its bytes.
    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let listing =
            self.run(Job { cwd: Some(self.home.clone()), ..Job::new(&["find", ".", "!", "-type", "d"]) }).ok();
        listing.lines().map(|path| (path[2..].to_owned(), fs::read(self.home.join(path)).unwrap_or_default())).collect()
    }
}
