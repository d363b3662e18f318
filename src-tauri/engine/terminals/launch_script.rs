//! A script that starts a pane's command and deletes itself. A terminal that would expand a command by rules of its own
//! is given only the script's path.

use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::TempPath;

use super::layout::NewPane;
use crate::{Doing, Result, refusal};

/// The file is deleted when this is dropped, unless it has been left to a terminal.
pub struct LaunchScript(TempPath);

impl LaunchScript {
    pub fn of(start: &NewPane) -> Result<Self> {
        Self::titled(start, "", str::to_owned)
    }

    /// `code` gives the escape code that shows the title.
    pub fn titled(start: &NewPane, title: &str, code: fn(&str) -> String) -> Result<Self> {
        let has_nul = |_| refusal!("a folder or command holds a NUL"; "remove it");
        let quoted = |words: &[&str]| shlex::try_join(words.iter().copied()).map_err(has_nul);
        let mut script =
            format!("#!/bin/sh\n/bin/rm -f -- \"$0\"\ncd -- {} || cd\n", quoted(&[&start.folder.to_string_lossy()])?);
        if !title.is_empty() {
            script += &format!("printf %s {}\n", quoted(&[&code(title)])?);
        }
        let command = match start.command.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [] => r#""${SHELL:-/bin/sh}" -l"#.to_owned(),
            ref words => quoted(words)?,
        };
        Self::holding(&format!("{script}exec {command}\n"))
    }

    /// The file goes in /tmp, since the user's own temporary folder may need quoting. macOS runs it by its suffix.
    fn holding(script: &str) -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix("dotbar-").suffix(".command").permissions(Permissions::from_mode(0o700));
        let file = builder.tempfile_in("/tmp").and_then(|mut file| file.write_all(script.as_bytes()).map(|()| file));
        Ok(Self(file.doing("write a script in", Path::new("/tmp"))?.into_temp_path()))
    }

    /// The path holds only letters, digits, `/`, `-` and `.`, so it needs no quoting.
    pub fn path(&self) -> String {
        self.0.display().to_string()
    }

    pub fn command(&self) -> String {
        format!("/bin/sh {}", self.path())
    }

    /// A terminal that restores its windows runs their commands again. This one then starts a shell, since the script
    /// has gone, and anyone may have made a file of its name.
    pub fn lasting_command(&self) -> String {
        format!("/bin/sh -c 'test -O $0 -a ! -h $0 && exec /bin/sh $0; exec ${{SHELL:-/bin/sh}} -l' {}", self.path())
    }

    pub fn leave(mut self) {
        self.0.disable_cleanup(true);
    }
}
