//! Keeps each dot in its place on the bar, among those of its project.

use std::collections::BTreeMap;

use crate::views::Slot;

/// A session that ends leaves a gap, which the next new one of its project fills.
#[derive(Default)]
pub struct Slots {
    clusters: Vec<Cluster>,
    by_key: BTreeMap<String, Slot>,
}

struct Cluster {
    project: String,
    seats: Vec<Option<String>>,
}

impl Slots {
    /// Each session has its key and its project, or no project to stay where it is. Newcomers are seated in this order.
    pub fn seat(&mut self, present: &[(String, Option<String>)]) {
        let projects = BTreeMap::from_iter(present.iter().map(|(key, project)| (key, project.as_ref())));
        for Cluster { project, seats } in &mut self.clusters {
            let stays = |key: &String| projects.get(key).is_some_and(|now| now.is_none_or(|now| now == project));
            for left in seats.iter_mut().filter_map(|seat| seat.take_if(|key| !stays(key))) {
                self.by_key.remove(&left);
            }
        }
        for (key, project) in present {
            if let Some(project) = project.as_ref().filter(|_| self.of(key).is_none()) {
                self.add(key, project);
            }
        }
        self.clusters.retain(|cluster| cluster.seats.iter().any(Option::is_some));
        for Cluster { seats, .. } in &mut self.clusters {
            while seats.pop_if(|seat| seat.is_none()).is_some() {}
            // A cluster that is mostly gaps has no places left worth keeping.
            if seats.len() > 2 * seats.iter().flatten().count() + 1 {
                seats.retain(Option::is_some);
            }
        }
        for (cluster, Cluster { seats, .. }) in self.clusters.iter().enumerate() {
            let taken = seats.iter().enumerate().filter_map(|(seat, key)| Some((key.clone()?, Slot { cluster, seat })));
            self.by_key.extend(taken);
        }
    }

    fn add(&mut self, key: &str, project: &str) {
        let index = self.clusters.iter().position(|cluster| cluster.project == project).unwrap_or_else(|| {
            self.clusters.push(Cluster { project: project.to_owned(), seats: Vec::new() });
            self.clusters.len() - 1
        });
        let seats = &mut self.clusters[index].seats;
        match seats.iter_mut().find(|seat| seat.is_none()) {
            Some(gap) => *gap = Some(key.to_owned()),
            None => seats.push(Some(key.to_owned())),
        }
    }

    pub fn of(&self, key: &str) -> Option<Slot> {
        self.by_key.get(key).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::Slots;

    #[test]
    fn a_dot_stands_with_its_project_and_keeps_its_place_until_that_is_mostly_gaps() {
        let mut slots = Slots::default();
        // A letter's project is its case.
        let mut seat = |keys: &str| {
            slots.seat(&Vec::from_iter(keys.chars().map(|key| (key.into(), Some(key.is_uppercase().to_string())))));
            let seats = |seats: &[Option<String>]| seats.iter().map(|seat| seat.as_deref().unwrap_or("_")).collect();
            slots.clusters.iter().map(|cluster| seats(&cluster.seats)).collect::<Vec<String>>().join("|")
        };
        let seen = [seat("aXbcd"), seat("acdXY"), seat("acdeY"), seat("dY"), seat("Y")];
        assert_eq!(seen, ["abcd|X", "a_cd|XY", "aecd|_Y", "d|_Y", "_Y"]);
    }
}
