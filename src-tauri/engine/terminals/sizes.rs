//! Works out how panes nest from their order and sizes, for a terminal that tells no more.

use super::layout::Panes;

/// Columns and rows.
pub type Size = [u32; 2];

/// The search keeps this many ways to lay out each run of panes.
const KEPT: usize = 8;
/// With more panes the search would be slow.
const MOST_PANES: usize = 24;
/// The cells by which a border or a pane's title bar can make two sides differ.
const SLACK: u32 = 2;

/// Panes with the room that they take.
#[derive(Clone)]
pub struct Block<P> {
    pub size: Size,
    pub panes: Panes<P>,
}

impl<P> Block<P> {
    pub fn one(pane: P, size: Size) -> Self {
        Self { size, panes: Panes::One(pane) }
    }

    pub fn joined(blocks: impl IntoIterator<Item = Self>, stacked: bool) -> Option<Self> {
        blocks.into_iter().reduce(|first, second| first.join(second, stacked))
    }

    fn join(self, other: Self, stacked: bool) -> Self {
        let along = usize::from(stacked);
        let side = |axis: usize| match [self.size[axis], other.size[axis]] {
            [first, second] if axis == along => first.saturating_add(second).saturating_add(1),
            [first, second] => first.max(second),
        };
        let size = [0, 1].map(side);
        let parts = |block: Self| match block.panes {
            Panes::Split { stacked: same, parts } if same == stacked => parts,
            panes => vec![(block.size[along], panes)],
        };
        Self { size, panes: Panes::Split { stacked, parts: [self, other].into_iter().flat_map(parts).collect() } }
    }
}

/// Finds the nesting in which neighbours best share a side. It joins the panes into ever longer runs, trying each cut
/// of a run both side by side and stacked. Where that leaves a choice, as four equal panes do, the window's `shape`
/// decides, which is its columns over its rows.
pub fn arrange<P: Clone>(panes: Vec<Block<P>>, shape: f64) -> Option<Panes<P>> {
    let count = panes.len();
    if count == 0 || count > MOST_PANES {
        return Block::joined(panes, false).map(|block| block.panes);
    }
    // `runs[length - 1][first]` holds the best ways for that run, each with the cells by which it is off.
    let mut runs = vec![panes.into_iter().map(|pane| vec![(0u32, pane)]).collect::<Vec<_>>()];
    for length in 2..=count {
        let ways = |first: usize| {
            let mut pairs = Vec::new();
            for cut in 1..length {
                for (before, one) in &runs[cut - 1][first] {
                    for (after, other) in &runs[length - cut - 1][first + cut] {
                        pairs.extend([false, true].map(|stacked| {
                            let across = usize::from(!stacked);
                            let off = one.size[across].abs_diff(other.size[across]).saturating_sub(SLACK);
                            (off.saturating_add(*before).saturating_add(*after), stacked, one, other)
                        }));
                    }
                }
            }
            pairs.sort_by_key(|(off, stacked, ..)| (*off, *stacked));
            let mut best: Vec<(u32, Block<P>)> = Vec::new();
            for (off, stacked, one, other) in pairs.into_iter().take(KEPT * KEPT) {
                let block = one.clone().join(other.clone(), stacked);
                if best.len() < KEPT && best.iter().all(|(_, kept)| kept.size != block.size) {
                    best.push((off, block));
                }
            }
            best
        };
        runs.push((0..=count - length).map(ways).collect());
    }
    let badness = |(off, block): &(u32, Block<P>)| {
        let own = f64::from(block.size[0].max(1)) / f64::from(block.size[1].max(1));
        f64::from(*off) + 4.0 * (own / shape).ln().abs()
    };
    runs.pop()?
        .pop()?
        .into_iter()
        .min_by(|one, other| badness(one).total_cmp(&badness(other)))
        .map(|(_, block)| block.panes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(sizes: &[Size], shape: f64) -> String {
        fn draw(panes: &Panes<usize>) -> String {
            match panes {
                Panes::One(number) => number.to_string(),
                Panes::Split { stacked, parts } => {
                    let parts: Vec<_> = parts.iter().map(|(_, part)| draw(part)).collect();
                    format!("({})", parts.join(if *stacked { "/" } else { "|" }))
                }
            }
        }
        draw(
            &arrange(sizes.iter().enumerate().map(|(number, size)| Block::one(number, *size)).collect(), shape)
                .unwrap(),
        )
    }

    #[test]
    fn common_sides_and_then_the_windows_shape_decide() {
        assert_eq!(drawn(&[[80, 24]], 3.3), "0");
        assert_eq!(drawn(&[[60, 50], [99, 24], [99, 23]], 3.2), "(0|(1/2))");
        assert_eq!(drawn(&[[160, 20], [40, 28], [118, 13], [118, 13]], 3.2), "(0/(1|(2/3)))");
        assert_eq!(drawn(&[[80, 50]; 2], 3.2), "(0|1)");
        assert_eq!(drawn(&[[160, 24]; 2], 3.2), "(0/1)");
        assert_eq!(drawn(&[[80, 24]; 4], 3.2), "((0/1)|(2/3))");
        assert_eq!(drawn(&[[39, 50]; 4], 3.2), "(0|1|2|3)");
    }
}
