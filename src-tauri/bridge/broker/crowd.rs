//! The cap on connections. At the cap a newcomer is let in, and the oldest of the largest group makes room,
//! so whoever holds many connections loses only their own.

use std::collections::BTreeMap;
use std::sync::Arc;

use dotbar_engine::process::ProcessId;
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::oneshot;

/// A macOS app has 256 descriptors for everything.
const CONNECTION_LIMIT: usize = 96;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Door {
    Socket,
    Port,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    /// Those that have shown no envelope yet.
    Strangers(Door),
    Wrap(ProcessId),
}

#[derive(Default)]
struct Present {
    arrivals: u64,
    /// Dropping the sender tells the connection to leave.
    by_arrival: BTreeMap<u64, (Group, oneshot::Sender<()>)>,
}

#[derive(Clone, Default)]
pub struct Crowd(Arc<Mutex<Present>>);

/// One connection's place, until this is dropped.
pub struct Place {
    crowd: Crowd,
    arrival: u64,
}

impl Crowd {
    fn present(&self) -> MutexGuard<'_, Present> {
        self.0.lock()
    }

    /// The receiver wakes when the place has gone to another.
    pub fn admit(&self, door: Door) -> (Place, oneshot::Receiver<()>) {
        let mut present = self.present();
        if present.by_arrival.len() >= CONNECTION_LIMIT {
            let mut groups = BTreeMap::new();
            for (&arrival, &(group, _)) in &present.by_arrival {
                groups.entry(group).or_insert((0, arrival)).0 += 1;
            }
            if let Some((_, oldest)) = groups.into_values().max() {
                present.by_arrival.remove(&oldest);
            }
        }
        present.arrivals += 1;
        let (arrival, (stay, displaced)) = (present.arrivals, oneshot::channel());
        present.by_arrival.insert(arrival, (Group::Strangers(door), stay));
        (Place { crowd: self.clone(), arrival }, displaced)
    }
}

impl Place {
    pub fn belongs_to(&self, wrap: ProcessId) {
        if let Some((group, _)) = self.crowd.present().by_arrival.get_mut(&self.arrival) {
            *group = Group::Wrap(wrap);
        }
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.crowd.present().by_arrival.remove(&self.arrival);
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::oneshot::error::TryRecvError;

    use super::*;

    #[test]
    fn a_flood_displaces_only_its_own_oldest() {
        let crowd = Crowd::default();
        let mut callers = vec![crowd.admit(Door::Socket), crowd.admit(Door::Port)];
        callers[1].0.belongs_to(ProcessId::default());
        callers.extend((0..500).map(|_| crowd.admit(Door::Port)));
        let staying: Vec<_> = (0..502).filter(|&n| callers[n].1.try_recv() == Err(TryRecvError::Empty)).collect();
        assert_eq!(staying, [0, 1].into_iter().chain(504 - CONNECTION_LIMIT..502).collect::<Vec<_>>());
    }
}
