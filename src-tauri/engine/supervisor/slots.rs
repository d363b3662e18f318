//! Keeps each dot in its place on the bar.

/// A session that ends leaves a gap, which the next new one fills.
#[derive(Debug)]
pub struct Slots<K>(Vec<Option<K>>);

impl<K> Default for Slots<K> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: PartialEq + Clone> Slots<K> {
    /// Newcomers are seated in the order given.
    pub fn seat(&mut self, present: &[K]) {
        for slot in &mut self.0 {
            slot.take_if(|key| !present.contains(key));
        }
        for key in present {
            if self.of(key).is_none() {
                let gap = self.0.iter().position(Option::is_none).unwrap_or(self.0.len());
                self.0.resize(self.0.len().max(gap + 1), None);
                self.0[gap] = Some(key.clone());
            }
        }
        while self.0.pop_if(|slot| slot.is_none()).is_some() {}
        // A bar that is mostly gaps has no places left worth keeping.
        if self.0.len() > 2 * present.len() + 1 {
            self.0.retain(Option::is_some);
        }
    }

    pub fn of(&self, key: &K) -> Option<usize> {
        self.0.iter().position(|slot| slot.as_ref() == Some(key))
    }
}

#[cfg(test)]
mod tests {
    use super::Slots;

    #[test]
    fn a_dot_keeps_its_place_until_the_bar_is_mostly_gaps() {
        let mut slots = Slots::default();
        slots.seat(&['a', 'b', 'c', 'd']);
        slots.seat(&['a', 'c', 'd']);
        assert_eq!(slots.0, [Some('a'), None, Some('c'), Some('d')]);
        slots.seat(&['a', 'c', 'd', 'e']);
        assert_eq!((slots.of(&'e'), slots.of(&'d')), (Some(1), Some(3)));
        slots.seat(&['d']);
        assert_eq!(slots.0, [Some('d')]);
    }
}
