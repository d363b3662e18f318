//! Takes a terminal's escape sequences out of a program's output.

use std::sync::LazyLock;

use dotbar_engine::text;
use regex::Regex;

/// Also drops every other unsafe character, except for newlines and tabs.
pub fn without_escapes(raw: &str) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]";
        Regex::new(pattern).expect("the tests compile it")
    });
    text::printable_lines(&ESCAPE.replace_all(raw, ""))
}
