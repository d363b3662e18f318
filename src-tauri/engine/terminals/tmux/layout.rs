//! tmux's `window_layout`, such as `b25f,80x24,0,0{40x24,0,0,1,39x24,41,0[39x12,41,0,2,39x11,41,13,3]}`.

use crate::terminals::layout::Panes;

/// Returns the panes' numbers, with their sizes in cells.
pub fn parse(layout: &str) -> Option<Panes<u32>> {
    let (_checksum, mut rest) = layout.split_once(',')?;
    cell(&mut rest).map(|(_, panes)| panes)
}

fn skip(rest: &mut &str, letter: char) -> Option<()> {
    rest.strip_prefix(letter).map(|after| *rest = after)
}

fn number(rest: &mut &str) -> Option<u32> {
    let (digits, after) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(rest.len()));
    *rest = after;
    digits.parse().ok()
}

fn cell(rest: &mut &str) -> Option<([u32; 2], Panes<u32>)> {
    let width = number(rest)?;
    let [height, left, top] = ['x', ',', ','].map(|before| skip(rest, before).and_then(|()| number(rest)));
    let size = [width, left.and(top).and(height)?];
    if skip(rest, ',').is_some() {
        return Some((size, Panes::One(number(rest)?)));
    }
    let stacked = skip(rest, '[').map(|()| true).or_else(|| skip(rest, '{').map(|()| false))?;
    let mut parts = Vec::new();
    while parts.is_empty() || skip(rest, ',').is_some() {
        let (size, part) = cell(rest)?;
        parts.push((size[usize::from(stacked)], part));
    }
    skip(rest, if stacked { ']' } else { '}' })?;
    Some((size, Panes::Split { stacked, parts }))
}

/// Returns the columns or rows that these panes took, if their sizes are cells.
pub fn extent<P>(panes: &Panes<P>, down: bool) -> u32 {
    match panes {
        Panes::One(_) => 1,
        Panes::Split { stacked, parts } if *stacked == down => {
            let with_border = parts.iter().map(|(size, part)| extent(part, down).max(*size).saturating_add(1));
            with_border.fold(0, u32::saturating_add).saturating_sub(1)
        }
        Panes::Split { parts, .. } => parts.iter().map(|(_, part)| extent(part, down)).max().unwrap_or(1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_layout_is_read_whole_or_not_at_all() {
        let layout = "b25f,80x24,0,0{40x24,0,0,1,39x24,41,0[39x12,41,0,2,39x11,41,13,3]}";
        let right = Panes::Split { stacked: true, parts: vec![(12, Panes::One(2)), (11, Panes::One(3))] };
        let panes = Panes::Split { stacked: false, parts: vec![(40, Panes::One(1)), (39, right)] };
        assert_eq!([extent(&panes, false), extent(&panes, true)], [80, 24]);
        assert_eq!(parse(layout), Some(panes));
        (0..layout.len()).for_each(|end| assert_eq!(parse(&layout[..end]), None));
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_damaged_layout_is_refused_or_has_only_panes_that_it_names(
            at in 5..66usize, cut in 0..3usize, junk in r"[\[\]{},xé0-9]{0,3}|4294967295|(1x1,0,0\{){1,50}",
        ) {
            let mut layout = "b25f,80x24,0,0{40x24,0,0,1,39x24,41,0[39x12,41,0,2,39x11,41,13,3]}".to_owned();
            layout.replace_range(at..layout.len().min(at + cut), &junk);
            if let Some(panes) = parse(&layout) {
                assert!(extent(&panes, false) > 0 && extent(&panes, true) > 0);
                assert!(panes.list().iter().all(|pane| layout.contains(&pane.to_string())));
            }
        }
    }
}
