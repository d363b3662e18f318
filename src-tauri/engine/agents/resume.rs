//! Sessions' ids, and the commands that resume them.

use super::{Agent, Running, shell};
use crate::Result;

/// Whether this may stand in a command or a file's name as a session's id.
pub fn is_session_id(id: &str) -> bool {
    let is_edge = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
    id.len() <= 128
        && is_edge(id.as_bytes().first())
        && is_edge(id.as_bytes().last())
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._:-".contains(&byte))
}

/// The line that resumes a session without any launch settings, in its folder if that can be pasted safely.
pub fn resume_line(agent: &dyn Agent, id: &str, folder: &str) -> Result<String> {
    let folder = Some(folder).filter(|folder| folder.starts_with('/') && shell::is_safe_to_paste(folder));
    shell::line(folder, [agent.name(), agent.spec().resume_word, id])
}

impl Running {
    /// The session that its arguments resume. An agent may not tell its session's id until the next prompt.
    pub fn resumed_id(&self) -> Option<&str> {
        let spec = self.agent.spec();
        let is_resume = |word: &str| [spec.resume_word, "-r"].contains(&word) || spec.short_resume_word == Some(word);
        let is_fork = self.arguments.iter().any(|word| word.starts_with("--fork"));
        self.flags().find(|(word, _)| is_resume(word) && !is_fork).map(|(_, id)| id)
    }

    /// Each argument with what would be its value, after `=` or as the next word.
    pub(super) fn flags(&self) -> impl Iterator<Item = (&str, &str)> {
        let joined = self.arguments.iter().filter_map(|word| word.split_once('='));
        joined.chain(self.arguments.windows(2).map(|pair| (pair[0].as_str(), pair[1].as_str())))
    }
}
