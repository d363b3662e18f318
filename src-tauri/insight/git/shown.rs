//! Makes a diff or a program's output safe to show.

use std::sync::LazyLock;

use dotbar_engine::{secrets, text};
use regex::Regex;

const LINE_CHARS: usize = 2000;

/// A hunk can start in the middle of a private key, where only the shape of a line tells.
fn is_key_material(line: &str) -> bool {
    matches!(line.len(), 64 | 70)
        && line.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
        && line.contains(|letter| matches!(letter, 'G'..='Z'))
        && line.contains(|letter| matches!(letter, 'g'..='z'))
        && line.contains(|letter: char| letter.is_ascii_digit())
}

/// Masks line after line, and remembers being inside a private key.
#[derive(Default)]
struct Masker {
    in_key: bool,
}

impl Masker {
    fn line(&mut self, line: &str) -> String {
        let is_base64 = line.trim().bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
        if (self.in_key && is_base64 && !line.trim().is_empty()) || is_key_material(line.trim()) {
            return secrets::MASK.to_owned();
        }
        if line.contains("PRIVATE KEY") {
            self.in_key = line.contains("-----BEGIN") && !line.contains("-----END");
        }
        // Twice the length, so that a secret that starts in the part shown is seen whole.
        let masked = secrets::mask(text::first_chars(line, 2 * LINE_CHARS));
        // Marked, not dropped: a character that reorders code is worth seeing in a diff.
        text::shorten(&masked, LINE_CHARS).replace(|letter| letter != '\t' && text::is_unsafe(letter), "\u{fffd}")
    }
}

pub fn diff_lines(diff: &str) -> Vec<String> {
    let mut masker = Masker::default();
    let shown = |line: &str| {
        let (sign, rest) = line.split_at(usize::from(line.starts_with(['+', '-', ' '])));
        // After a hunk's range git repeats a line from above it.
        match rest.split_once(" @@ ").filter(|_| line.starts_with("@@ ")) {
            Some((range, above)) => format!("{} @@ {}", masker.line(range), masker.line(above)),
            None => sign.to_owned() + &masker.line(rest),
        }
    };
    diff.lines().map(shown).collect()
}

/// The first lines that are not blank, without their colours.
pub fn output_lines(output: &str, count: usize) -> Vec<String> {
    static COLOR: LazyLock<Regex> = LazyLock::new(|| Regex::new("\x1b\\[[0-9;?]*[A-Za-z]").expect("a fixed pattern"));
    let mut masker = Masker::default();
    // A progress line ends as what follows its last carriage return.
    let lines = output.lines().map(|line| COLOR.replace_all(line.trim_end().rsplit('\r').next().unwrap_or(line), ""));
    lines.filter(|line| !line.trim().is_empty()).take(count).map(|line| masker.line(&line)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_hunk_that_starts_inside_a_key_is_masked_and_a_checksum_is_not() {
        let (key, checksum) = ("MIIEvgQ1".repeat(8), "0123abcd".repeat(8));
        let lines = super::diff_lines(&format!("@@ -5 +5 @@ {key}\n-{key}\n+{checksum}\n"));
        assert_eq!(lines, ["@@ -5 +5 @@ •••", "-•••", &format!("+{checksum}")]);
    }
}
