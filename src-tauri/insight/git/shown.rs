//! Makes a diff or a program's output safe to show.

use dotbar_engine::{secrets, text};

use crate::escapes::without_escapes;

const LINE_CHARS: usize = 2000;

fn shown<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    // Twice the length is masked, so that a secret that starts in the part shown is seen whole.
    let starts: Vec<_> = lines.map(|line| text::first_chars(line, 2 * LINE_CHARS)).collect();
    // A character that reorders code is worth seeing in a diff, so it is marked and not dropped.
    let is_marked = |letter| letter != '\t' && text::is_unsafe(letter);
    let masked = secrets::mask_lines(&starts);
    masked.iter().map(|line| text::shorten(line, LINE_CHARS).replace(is_marked, "\u{fffd}")).collect()
}

/// Splits a line's sign or a hunk's range from the file's own text. After a range git repeats a line from above it.
fn split_sign(line: &str) -> (&str, &str) {
    let after_range = line.find(" @@ ").filter(|_| line.starts_with("@@ ")).map(|at| at + " @@ ".len());
    line.split_at(after_range.unwrap_or(usize::from(line.starts_with(['+', '-', ' ']))))
}

pub fn diff_lines(diff: &str) -> Vec<String> {
    let (signs, bodies): (Vec<_>, Vec<_>) = diff.lines().map(split_sign).unzip();
    signs.into_iter().zip(shown(bodies.into_iter())).map(|(sign, body)| sign.to_owned() + &body).collect()
}

/// The first lines that are not blank, without their colours.
pub fn output_lines(output: &str, count: usize) -> Vec<String> {
    // A progress line ends as what follows its last carriage return.
    let lines = output.lines().map(|line| without_escapes(line.trim_end().rsplit('\r').next().unwrap_or(line)));
    let lines: Vec<_> = lines.filter(|line| !line.trim().is_empty()).take(count).collect();
    shown(lines.iter().map(AsRef::as_ref))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_hunk_that_starts_inside_a_key_is_masked_and_a_checksum_is_not() {
        let (key, checksum) = ("MIIEvgQ1".repeat(8), "0123abcd".repeat(8));
        let lines = super::diff_lines(&format!("@@ -5 +5 @@ {key}\n-\"{key}\",\n }}\n+{checksum}\n"));
        assert_eq!(lines, ["@@ -5 +5 @@ •••", "-\"•••\",", " }", &format!("+{checksum}")]);
    }
}
