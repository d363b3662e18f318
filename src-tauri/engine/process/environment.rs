//! A process's variables. They hold secrets, so they are never printed or stored whole.

use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

/// One block with an index, since a survey reads thousands of variables and asks for few.
#[derive(Clone, Default)]
pub struct Environment {
    block: Arc<[u8]>,
    names_and_values: Arc<[(Range<usize>, Range<usize>)]>,
}

impl Environment {
    pub fn get(&self, name: &str) -> Option<&str> {
        let (_, value) = self.names_and_values.iter().find(|(its, _)| self.block[its.clone()] == *name.as_bytes())?;
        std::str::from_utf8(&self.block[value.clone()]).ok().filter(|value| !value.is_empty())
    }

    pub fn is_empty(&self) -> bool {
        self.names_and_values.is_empty()
    }

    /// This includes the empty ones.
    pub fn pairs(&self) -> impl Iterator<Item = (String, String)> {
        let text = |range: &Range<usize>| String::from_utf8_lossy(&self.block[range.clone()]).into_owned();
        self.names_and_values.iter().map(move |(name, value)| (text(name), text(value)))
    }

    pub fn own() -> Self {
        let entries = std::env::vars_os().map(|(name, value)| [name.as_bytes(), b"=", value.as_bytes()].concat());
        Self::of_block(&entries.collect::<Vec<_>>().join(&0))
    }

    pub fn of(pairs: &[(&str, &str)]) -> Self {
        Self::of_block(pairs.iter().flat_map(|(name, value)| [name, "=", value, "\0"]).collect::<String>().as_bytes())
    }

    /// The kernel gives variables as `NAME=value`, with a zero byte between.
    pub(super) fn of_block(block: &[u8]) -> Self {
        let mut next = 0;
        let located = block.split(|&byte| byte == 0).filter_map(|entry| {
            let (start, end) = (next, next + entry.len());
            next = end + 1;
            let equals = start + entry.iter().position(|&byte| byte == b'=')?;
            Some((start..equals, equals + 1..end))
        });
        Self { names_and_values: located.collect(), block: block.into() }
    }
}

#[cfg(test)]
mod tests {
    use super::Environment;

    #[test]
    fn a_variable_is_found_by_its_whole_name() {
        let found = Environment::of_block(b"TERM_PROGRAM=tmux\0\0junk\0TERM=a=b\0TERM=later\0EMPTY=\0BAD=\xff\0LAST=1");
        let values = ["TERM", "TERM_PROGRAM", "LAST", "TER", "junk", "EMPTY", "BAD"].map(|name| found.get(name));
        assert_eq!(values, [Some("a=b"), Some("tmux"), Some("1"), None, None, None, None]);
    }
}
