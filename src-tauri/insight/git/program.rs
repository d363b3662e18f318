//! Runs git so that it takes no lock, asks nothing, and starts no program that a repository names.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use dotbar_engine::child::{self, Captured};
use dotbar_engine::git::find_program;
use dotbar_engine::{Doing, Result, files, refusal, text};

pub const TIMEOUT: Duration = Duration::from_secs(30);
const OUTPUT_LIMIT: u64 = 64 * files::MIB;

/// These say how the user's git works. Other `GIT_` variables, such as `GIT_DIR`, are about some other repository.
const KEPT_VARIABLES: [&str; 7] = [
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CEILING_DIRECTORIES",
    "GIT_EXEC_PATH",
    "GIT_SSH",
    "GIT_SSL_",
];
/// The value is empty, since git before 2.36 takes `false` for a program's name.
const NO_FSMONITOR: (&str, &str) = ("core.fsmonitor", "");
const NO_HOOKS: (&str, &str) = ("core.hooksPath", "/dev/null");

pub struct Setting {
    /// The key is bytes, since a filter's name need not be UTF-8.
    pub key: Vec<u8>,
    pub value: String,
    /// Whether it comes from the system's or the user's own file, and not from the repository.
    pub is_users: bool,
}

pub struct Git {
    program: PathBuf,
    pub root: PathBuf,
    /// `None` leaves git to find it.
    git_folder: Option<PathBuf>,
    pub settings: Vec<Setting>,
    overrides: Vec<(Vec<u8>, String)>,
    /// The names of the filters that may not run.
    pub filters_off: BTreeSet<Vec<u8>>,
}

fn path_in(mut line: Vec<u8>) -> PathBuf {
    line.pop_if(|byte| *byte == b'\n');
    std::ffi::OsString::from_vec(line).into()
}

/// Runs a git command. An answer that was cut at `limit` counts as a success.
pub fn run(command: &mut Command, limit: u64) -> Result<Captured> {
    let captured = child::capture(command, TIMEOUT, limit)?;
    if captured.status.success() || captured.is_cut { Ok(captured) } else { Err(failure(&captured)) }
}

pub fn failure(captured: &Captured) -> dotbar_engine::Error {
    match text::detail(&captured.stderr) {
        said if said.is_empty() => refusal!("git failed ({})", captured.status),
        said => refusal!("git says: {}", said.trim_start_matches("fatal: ")),
    }
}

pub fn output(command: &mut Command) -> Result<Vec<u8>> {
    let whole = Some(run(command, OUTPUT_LIMIT)?).filter(|captured| !captured.is_cut).map(|captured| captured.stdout);
    whole.ok_or_else(|| refusal!("git's answer is over {} MiB", OUTPUT_LIMIT / files::MIB; "ignore generated files"))
}

impl Git {
    /// Returns `None` outside a working tree.
    pub fn open(folder: &Path) -> Result<Option<Self>> {
        let mut git = Self::at(&folder.canonicalize().doing("open", folder)?)?;
        if !git.root.is_dir() {
            return Err(refusal!("{} is not a folder", text::printable(&folder.to_string_lossy())));
        }
        let top = child::capture(git.command().args(["rev-parse", "--show-toplevel"]), TIMEOUT, OUTPUT_LIMIT)?;
        if !top.status.success() {
            let is_outside = ["not a git repository (or any", "in a work tree"].iter().any(|s| top.stderr.contains(s));
            return if is_outside { Ok(None) } else { Err(failure(&top)) };
        }
        git.root = path_in(top.stdout);
        git.read_settings()?;
        Ok(Some(git))
    }

    /// The repository was there a moment ago, so its absence is an error.
    pub fn reopen(folder: &Path) -> Result<Self> {
        Self::open(folder)?.ok_or_else(|| refusal!("{} is not in a git repository", folder.display()))
    }

    /// Enters a submodule as `git status` does: by its `.git`, with no search upward. Its settings are not read yet.
    pub fn at_submodule(folder: &Path) -> Result<Self> {
        Ok(Self { git_folder: Some(folder.join(".git")), ..Self::at(folder)? })
    }

    pub fn at(folder: &Path) -> Result<Self> {
        Ok(Self {
            program: find_program()?,
            root: folder.to_owned(),
            git_folder: None,
            settings: Vec::new(),
            overrides: [NO_FSMONITOR, NO_HOOKS].map(|(key, value)| (key.into(), value.into())).into(),
            filters_off: BTreeSet::new(),
        })
    }

    pub fn read_settings(&mut self) -> Result<()> {
        let listing = self.bytes(&["config", "--list", "--show-scope", "-z"])?;
        let fields: Vec<_> = listing.split(|&byte| byte == 0).collect();
        if !fields.chunks_exact(2).any(|pair| pair[0] == b"command") {
            return Err(refusal!("this git cannot be kept from a repository's helpers"; "install git 2.31 or later"));
        }
        let setting = |pair: &[&[u8]]| {
            let mut parts = pair[1].splitn(2, |&byte| byte == b'\n');
            let (key, value) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
            // Apple's git has a file of its own, whose scope is `unknown`.
            let is_users = matches!(pair[0], b"system" | b"global" | b"unknown");
            Setting { key: key.into(), value: String::from_utf8_lossy(value).into(), is_users }
        };
        let settings: Vec<_> = fields.chunks_exact(2).map(setting).collect();
        self.turn_off_helpers(&settings);
        self.settings = settings;
        Ok(())
    }

    /// `name` is a path from the root, as git lists it.
    pub fn path(&self, name: &[u8]) -> PathBuf {
        self.root.join(OsStr::from_bytes(name))
    }

    /// Overrides a setting in every later command.
    pub fn set(&mut self, key: impl Into<Vec<u8>>, value: &str) {
        self.overrides.push((key.into(), value.to_owned()));
    }

    pub fn values<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a Setting> {
        self.settings.iter().filter(move |setting| setting.key == key.as_bytes())
    }

    pub fn value(&self, key: &str) -> Option<&str> {
        self.values(key).last().map(|setting| setting.value.as_str())
    }

    /// The remotes that matter: `origin` or else the first, then the one that `branch` follows.
    pub fn remotes(&self, branch: Option<&str>) -> Vec<String> {
        let keys = self.settings.iter().filter_map(|setting| str::from_utf8(&setting.key).ok());
        let all: Vec<_> = keys.filter_map(|key| key.strip_prefix("remote.")?.strip_suffix(".url")).collect();
        let named = |name: &str| all.iter().find(|&&remote| remote == name);
        let followed = branch.and_then(|branch| named(self.value(&format!("branch.{branch}.remote"))?));
        let mut chosen: Vec<_> = named("origin").or(all.first()).into_iter().chain(followed).collect();
        chosen.dedup();
        chosen.into_iter().map(|&remote| remote.to_owned()).collect()
    }

    /// Prepares a command of the user's own, which may need their filters, hooks and network.
    pub fn users_command(root: &Path, program: &Path) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            let starts = |prefix: &str| name.as_bytes().starts_with(prefix.as_bytes());
            if starts("GIT_") && !KEPT_VARIABLES.into_iter().any(starts) {
                command.env_remove(name);
            }
        }
        command.current_dir(root).env("PWD", root);
        command.envs(std::env::join_paths(child::search_folders()).map(|path| ("PATH", path)));
        command.envs([
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GIT_ASKPASS", ""),
            ("GCM_INTERACTIVE", "never"),
            ("SSH_ASKPASS", "/usr/bin/false"),
            ("SSH_ASKPASS_REQUIRE", "force"),
            ("GH_PROMPT_DISABLED", "1"),
            ("GIT_CONFIG_COUNT", "1"),
            ("GIT_CONFIG_KEY_0", NO_FSMONITOR.0),
            ("GIT_CONFIG_VALUE_0", NO_FSMONITOR.1),
        ]);
        command
    }

    /// The guards are all in the environment, so they hold for any git that `program` runs.
    pub fn guarded(&self, program: &Path) -> Command {
        let mut command = Self::users_command(&self.root, program);
        for (index, (key, value)) in self.overrides.iter().enumerate() {
            command.env(format!("GIT_CONFIG_KEY_{index}"), OsStr::from_bytes(key));
            command.env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        command.env("GIT_CONFIG_COUNT", self.overrides.len().to_string());
        if cfg!(target_os = "macos") {
            let folders = [files::folder_of(&self.program).to_owned()].into_iter().chain(child::search_folders());
            command.envs(std::env::join_paths(folders).map(|path| ("PATH", path)));
        }
        command.envs([
            ("LC_ALL", "C"),
            ("GIT_PAGER", "cat"),
            ("GIT_LITERAL_PATHSPECS", "1"),
            ("GIT_NO_LAZY_FETCH", "1"),
            // This serves a git that does not know the variable above.
            ("GIT_ALLOW_PROTOCOL", ""),
        ]);
        command
    }

    pub fn command(&self) -> Command {
        let mut command = self.guarded(&self.program);
        command.envs(self.git_folder.iter().map(|folder| ("GIT_DIR", folder)));
        command
    }

    /// An older git passes only the settings of its command line on to a submodule, so they are repeated there.
    pub fn command_for_submodules(&self) -> Command {
        let mut command = self.command();
        for (index, (key, _)) in self.overrides.iter().enumerate() {
            let variable = format!("=GIT_CONFIG_VALUE_{index}");
            command.arg(OsStr::from_bytes(&[b"--config-env=", &key[..], variable.as_bytes()].concat()));
        }
        command
    }

    pub fn bytes(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        output(self.command().args(arguments))
    }

    pub fn text(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments)?).trim_end_matches('\n').to_owned())
    }

    /// `which` is an option of `rev-parse`, such as `--git-dir`.
    pub fn folder(&self, which: &str) -> Result<PathBuf> {
        Ok(path_in(self.bytes(&["rev-parse", "--path-format=absolute", which])?))
    }
}
