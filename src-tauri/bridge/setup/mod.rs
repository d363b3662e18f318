//! Puts `status`, or the shim, where the hook line finds it on a remote host or in a container.

mod program;
mod shell;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use dotbar_engine::paths::{PROGRAM_UNDER_HOME, Paths};
use dotbar_engine::{Doing, Result, agents, files, refusal, text};

use program::Program;
pub use shell::RemoteShell;

pub const SHIM: &str = include_str!("shim.sh");

/// `$1` is the program under HOME, and `$2` a file that exists only on this side. `HOOKS_FILES` is replaced by
/// the agents' files of hooks.
const LOOK: &str = r#"cd "${HOME:?}" || exit
echo "dotbar-home=$HOME"; echo "dotbar-system=$(uname -s)"; echo "dotbar-machine=$(uname -m)"
[ -e "$1" ] && echo dotbar-present=yes
"./$1" --version </dev/null 2>/dev/null | grep -q "^status " && echo dotbar-whole=yes
[ -e "$2" ] && echo dotbar-shared=yes
grep -qsF "$1" HOOKS_FILES && echo dotbar-hooks=yes
for tool in curl socat python3 node; do command -v $tool >/dev/null && echo dotbar-socket-tool=yes; done
nc -h 2>&1 | grep -q -e -U && echo dotbar-socket-tool=yes
for tool in nc wget; do command -v $tool >/dev/null && echo dotbar-port-tool=yes; done
exit 0"#;

/// `$2` is the size. Whatever goes wrong, the old file stays.
const COPY: &str = r#"set -e; cd "${HOME:?}"; mkdir -p "${1%/*}"; new=$1.new$$; trap 'rm -f "$new"' EXIT
[ ! -d "$1" ] || { echo "$1 is a folder" >&2; exit 1; }
cat >"$new"; chmod 755 "$new"
[ $(wc -c <"$new") -eq "$2" ] || { echo "the copy was cut off" >&2; exit 1; }
"./$new" --version </dev/null >/dev/null
mv -f "$new" "$1""#;

pub struct Setup {
    shell: RemoteShell,
    program: Program,
    /// What `LOOK` printed, among whatever the login scripts did.
    seen: String,
}

fn fact<'a>(seen: &'a str, name: &str) -> Option<&'a str> {
    seen.lines().find_map(|line| Some(line.split_once(&format!("dotbar-{name}="))?.1))
}

impl Setup {
    /// Looks at the far side, and changes nothing there.
    pub fn plan(paths: &Paths, shell: RemoteShell, given: Option<&Path>) -> Result<Self> {
        // Neither paths nor inode numbers survive a mount, but a fresh file shows through one.
        let own = paths.program();
        let nearest = own.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(&paths.home);
        let marker =
            tempfile::Builder::new().prefix(".dotbar-").tempfile_in(nearest).doing("put a marker in", nearest)?;
        let marker_name = marker.path().strip_prefix(&paths.home).unwrap_or(marker.path()).to_string_lossy();
        let hooks_files: Vec<_> = agents::ALL.iter().filter_map(|agent| agent.spec().hooks_file).collect();
        let look = LOOK.replace("HOOKS_FILES", &hooks_files.join(" "));
        let seen = shell.run(&look, &[PROGRAM_UNDER_HOME, &marker_name], &[])?;
        let (Some(system), Some(machine)) = (fact(&seen, "system"), fact(&seen, "machine")) else {
            return Err(refusal!("{} ran no shell script", shell.name; "it needs a POSIX sh"));
        };
        if fact(&seen, "shared").is_some() {
            return Err(refusal!(
                "{} shares this machine's home, so ~/{PROGRAM_UNDER_HOME} there is your own", shell.name;
                "if it does not run there, \
                 mount the file from `status setup shim FILE` over it"
            ));
        }
        let program = Program::choose(system, machine, given)?;
        if program.source.is_none() && fact(&seen, "whole").is_some() {
            return Err(refusal!(
                "{} has a whole `status`, which reports to this tab too and which the shim would disable", shell.name;
                "leave it"
            ));
        }
        Ok(Self { shell, program, seen })
    }

    fn target(&self) -> String {
        text::printable(&format!("{}/{PROGRAM_UNDER_HOME}", fact(&self.seen, "home").unwrap_or("~")))
    }

    pub fn preview(&self) -> String {
        let what = match &self.program.source {
            Some(path) => format!("the static program {}", path.display()),
            None => "the shell shim".to_owned(),
        };
        let replacing = if fact(&self.seen, "present").is_some() { ", in place of the file there" } else { "" };
        let (size, name) = (self.program.bytes.len(), &self.shell.name);
        format!("Copy {what} ({size} bytes) to {} on {name}{replacing}. No other file changes.", self.target())
    }

    pub fn apply(&self) -> Result<()> {
        let bytes = &self.program.bytes;
        self.shell.run(COPY, &[PROGRAM_UNDER_HOME, &bytes.len().to_string()], bytes).map(drop)
    }

    /// Lists what is left for the user to do.
    pub fn next_steps(&self) -> Vec<String> {
        let is_shim = self.program.source.is_none();
        let mut steps = Vec::new();
        let has = |tool| fact(&self.seen, tool).is_some();
        if is_shim && !has("socket-tool") && !(has("port-tool") && self.shell.is_given_the_port()) {
            steps.push("The shim needs curl, socat, python3, node or an nc with -U; install one there.".to_owned());
        }
        if fact(&self.seen, "hooks").is_none() {
            let remedy = if is_shim {
                "copy the \"hooks\" of your own agents' settings; they suit every machine".to_owned()
            } else {
                format!("run `{} install` there, outside `status wrap`; it shows each change and asks", self.target())
            };
            steps.push(format!(
                "No hooks of Dotbar were found there. If its agents use this machine's settings, run `status install` \
                 here. Otherwise {remedy}."
            ));
        }
        steps
    }
}

/// Writes the shim to a file that the user can mount. Only an earlier shim is replaced.
pub fn write_shim(path: &Path) -> Result<()> {
    if fs::read(path).is_ok_and(|old| !old.is_empty() && !old.starts_with(b"#!/bin/sh\n# Dotbar's shim")) {
        return Err(refusal!("{} exists and is not the shim", path.display(); "name a new file"));
    }
    let path = std::path::absolute(path).doing("find", path)?;
    files::replace_durably(&path, SHIM.as_bytes(), 0o755)?;
    fs::set_permissions(&path, Permissions::from_mode(0o755)).doing("write", &path)
}
