//! Aligned columns that fit the window.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

const GAP: &str = "  ";

/// A column has a heading, and the least width to which it may be cut. `None` never cuts it.
type Column<'a> = (&'a str, Option<usize>);

fn cut(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let mut used = 0;
    let fits = |letter: &char| {
        used += letter.width().unwrap_or(0);
        used < width
    };
    let mut kept: String = text.chars().take_while(fits).chain((width > 0).then_some('…')).collect();
    // A variation selector widens the character before it.
    while kept.width() > width && kept.pop().is_some() {}
    kept
}

/// Cuts a line to the window, if there is one.
pub fn fitted(line: &str, window: Option<usize>) -> String {
    cut(line.trim_end(), window.unwrap_or(usize::MAX))
}

/// Returns the headings and then each row. A column that is empty in every row is left out.
pub fn lines<const N: usize>(
    columns: [Column; N],
    rows: impl Iterator<Item = [String; N]>,
    window: Option<usize>,
) -> Vec<String> {
    let (headings, least) = (columns.map(|(heading, _)| heading.to_owned()), columns.map(|(_, least)| least));
    let rows: Vec<_> = rows.collect();
    let used: Vec<_> = (0..N).filter(|&index| rows.iter().any(|row| !row[index].is_empty())).collect();
    let mut widths: [usize; N] =
        std::array::from_fn(|index| rows.iter().map(|row| row[index].width()).fold(headings[index].len(), usize::max));
    let window = window.unwrap_or(usize::MAX);
    while used.iter().map(|&index| widths[index] + GAP.len()).sum::<usize>() > window.saturating_add(GAP.len()) {
        let spare = |index: usize| least[index].map_or(0, |least| widths[index].saturating_sub(least));
        let Some(&roomiest) = used.iter().filter(|&&index| spare(index) > 0).max_by_key(|&&index| spare(index)) else {
            break;
        };
        widths[roomiest] -= 1;
    }
    let line = |row: &[String; N]| {
        let cells = used.iter().map(|&index| {
            let cell = cut(&row[index], widths[index]);
            format!("{cell}{}", " ".repeat(widths[index] - cell.width()))
        });
        cut(cells.collect::<Vec<_>>().join(GAP).trim_end(), window)
    };
    [headings].iter().chain(&rows).map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_characters_align_and_nothing_passes_the_edge() {
        let columns = [("", None), ("NAME", Some(4)), ("EMPTY", None), ("WHY", Some(5))];
        let rows = [["🟣🛑", "日本語", "", "approve the refund memo"], ["🟢", "a", "", "ok"]]
            .map(|row| row.map(str::to_owned));
        assert_eq!(
            lines(columns, rows.iter().cloned(), Some(24)),
            ["      NAME    WHY", "🟣🛑  日本語  approve t…", "🟢    a       ok"]
        );
        for window in 0..40 {
            assert!(lines(columns, rows.iter().cloned(), Some(window)).iter().all(|line| line.width() <= window));
        }
    }
}
