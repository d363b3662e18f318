//! Keeps each dot in its place on the bar.

/// A session that ends leaves a gap, which the next new one fills.
#[derive(Default)]
pub struct Slots(Vec<Option<String>>);

impl Slots {
    /// Newcomers are seated in the order given.
    pub fn seat(&mut self, present: &[String]) {
        for slot in &mut self.0 {
            slot.take_if(|key| !present.contains(key));
        }
        for key in present {
            match self.0.iter().position(Option::is_none) {
                _ if self.of(key).is_some() => {}
                Some(gap) => self.0[gap] = Some(key.clone()),
                None => self.0.push(Some(key.clone())),
            }
        }
        while self.0.pop_if(|slot| slot.is_none()).is_some() {}
        // A bar that is mostly gaps has no places left worth keeping.
        if self.0.len() > 2 * present.len() + 1 {
            self.0.retain(Option::is_some);
        }
    }

    pub fn of(&self, key: &str) -> Option<usize> {
        self.0.iter().position(|slot| slot.as_deref() == Some(key))
    }
}

#[cfg(test)]
mod tests {
    use super::Slots;

    #[test]
    fn a_dot_keeps_its_place_until_the_bar_is_mostly_gaps() {
        let mut slots = Slots::default();
        let mut seat = |keys: &str| {
            slots.seat(&keys.chars().map(String::from).collect::<Vec<_>>());
            slots.0.iter().map(|slot| slot.as_deref().unwrap_or("_")).collect::<String>()
        };
        assert_eq!([seat("abcd"), seat("acd"), seat("acde"), seat("d")], ["abcd", "a_cd", "aecd", "d"]);
    }
}
