//! An edit as unified-diff text.

use std::time::{Duration, Instant};

use dotbar_engine::secrets;
use similar::{Algorithm, DiffTag};

use super::clean;
use crate::escapes::without_escapes;

const CONTEXT: usize = 3;
const SHOWN_BYTES: usize = 96 << 10;
/// After this the diff is still right, but not the shortest.
const TIME_LIMIT: Duration = Duration::from_millis(50);

/// A diff is not masked until it is [`shown`](Self::shown).
#[derive(Default)]
pub struct Diff {
    text: String,
    left_out: usize,
    pub added: u32,
    pub removed: u32,
}

impl Diff {
    pub fn of_patch(text: &str) -> Self {
        let mut diff = Self::default();
        diff.patch(text);
        diff
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    fn push(&mut self, mark: char, line: &str) {
        self.added += u32::from(mark == '+');
        self.removed += u32::from(mark == '-');
        let kept = if self.left_out > 0 { "" } else { clean::head(line, SHOWN_BYTES.saturating_sub(self.text.len())) };
        if self.left_out == 0 && self.text.len() < SHOWN_BYTES {
            self.text.push(mark);
            self.text.extend([kept, "\n"]);
            self.left_out = line.len() - kept.len();
        } else {
            self.left_out += line.len() + 1;
        }
    }

    fn heading(&mut self, words: &str) {
        self.push('@', format!("@ {}", words.replace('\n', " ")).trim_end());
    }

    /// An edit does not say where in the file it is, so its hunks have no line numbers.
    pub fn replace(&mut self, old: &str, new: &str) {
        let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
        let steps =
            similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + TIME_LIMIT));
        for hunk in similar::group_diff_ops(steps, CONTEXT) {
            self.heading("");
            for (tag, before, after) in hunk.iter().map(similar::DiffOp::as_tag_tuple) {
                let is_same = tag == DiffTag::Equal;
                old[before].iter().for_each(|line| self.push(if is_same { ' ' } else { '-' }, line));
                new[after].iter().filter(|_| !is_same).for_each(|line| self.push('+', line));
            }
        }
    }

    /// Takes lines that are marked already, as those of a hunk or of a patch are.
    pub fn patch(&mut self, text: &str) {
        for line in text.lines() {
            match line.chars().next() {
                Some(mark @ ('+' | '-' | ' ')) => self.push(mark, &line[1..]),
                Some('\\') => {}
                _ if ["*** Begin Patch", "*** End Patch", "*** End of File"].contains(&line.trim_end()) => {}
                _ => match line.strip_prefix("*** ").or_else(|| line.strip_prefix("@@")) {
                    Some(words) => self.heading(words.trim()),
                    None => self.push(' ', line),
                },
            }
        }
    }

    pub fn shown(&self) -> String {
        let (marks, bodies): (Vec<_>, Vec<_>) =
            self.text.lines().map(|line| (&line[..1], without_escapes(&line[1..]))).unzip();
        let masked = secrets::mask_lines(&bodies.iter().map(String::as_str).collect::<Vec<_>>());
        let lines = marks.into_iter().zip(masked).map(|(mark, body)| format!("{mark}{body}"));
        let note = (self.left_out > 0).then(|| format!("@@ {}", clean::cut_note(self.left_out)));
        lines.chain(note).collect::<Vec<_>>().join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_secret_shows_as_a_change() {
        let mut diff = Diff::default();
        diff.replace("a\r\npass: one\r\n", "a\r\npass: two\r\nb");
        assert_eq!((diff.shown().as_str(), diff.added, diff.removed), ("@@\n a\n-pass: •••\n+pass: •••\n+b", 2, 1));
    }

    #[test]
    fn a_long_diff_is_cut_but_counted_whole() {
        for (text, added) in
            [("line\n".repeat(100_000), 100_000), ("\n".repeat(200_000), 200_000), ("é".repeat(200_000), 1)]
        {
            let mut diff = Diff::default();
            diff.replace("", &text);
            let shown = diff.shown();
            assert!(shown.len() < SHOWN_BYTES + 100 && shown.ends_with("KiB left out …") && diff.added == added);
        }
    }
}
