//! The cap on connections. At the cap a newcomer is let in, and the oldest of the largest group makes room,
//! so whoever holds many connections loses only their own.

use std::collections::BTreeMap;
use std::sync::Arc;

use dotbar_engine::process::ProcessId;
use parking_lot::Mutex;
use tokio::sync::oneshot;

/// A macOS app has 256 descriptors for everything.
const CONNECTION_LIMIT: usize = 96;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Transport {
    Socket,
    Port,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    /// These connections have shown no envelope yet.
    Unidentified(Transport),
    Wrap(ProcessId),
}

#[derive(Default)]
struct Connections {
    arrivals: u64,
    /// Dropping the sender tells the connection to leave.
    by_arrival: BTreeMap<u64, (Group, oneshot::Sender<()>)>,
}

#[derive(Clone, Default)]
pub struct ConnectionLimit(Arc<Mutex<Connections>>);

/// A connection holds its slot until this is dropped.
pub struct Slot {
    limit: ConnectionLimit,
    arrival: u64,
}

impl ConnectionLimit {
    /// The receiver wakes when the slot has gone to another connection.
    pub fn admit(&self, transport: Transport) -> (Slot, oneshot::Receiver<()>) {
        let mut connections = self.0.lock();
        if connections.by_arrival.len() >= CONNECTION_LIMIT {
            let mut groups = BTreeMap::new();
            for (&arrival, &(group, _)) in &connections.by_arrival {
                groups.entry(group).or_insert((0, arrival)).0 += 1;
            }
            if let Some((_, oldest)) = groups.into_values().max() {
                connections.by_arrival.remove(&oldest);
            }
        }
        connections.arrivals += 1;
        let (arrival, (stay, displaced)) = (connections.arrivals, oneshot::channel());
        connections.by_arrival.insert(arrival, (Group::Unidentified(transport), stay));
        (Slot { limit: self.clone(), arrival }, displaced)
    }
}

impl Slot {
    pub fn belongs_to(&self, wrap: ProcessId) {
        if let Some((group, _)) = self.limit.0.lock().by_arrival.get_mut(&self.arrival) {
            *group = Group::Wrap(wrap);
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.limit.0.lock().by_arrival.remove(&self.arrival);
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::oneshot::error::TryRecvError;

    use super::*;

    #[test]
    fn a_flood_displaces_only_its_own_oldest() {
        let limit = ConnectionLimit::default();
        let mut callers = vec![limit.admit(Transport::Socket), limit.admit(Transport::Port)];
        callers[1].0.belongs_to(ProcessId::default());
        callers.extend((0..500).map(|_| limit.admit(Transport::Port)));
        let staying: Vec<_> = (0..502).filter(|&n| callers[n].1.try_recv() == Err(TryRecvError::Empty)).collect();
        assert_eq!(staying, [0, 1].into_iter().chain(504 - CONNECTION_LIMIT..502).collect::<Vec<_>>());
    }
}
