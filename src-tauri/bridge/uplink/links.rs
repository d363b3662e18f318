//! Sends each login its sessions, on a thread of its own, so that a dead link holds up no other.
//!
//! Only a change is sent. Anything sent to a laptop that sleeps makes the kernel drop the connection within minutes,
//! and an agent outside a multiplexer would end with it.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use dotbar_engine::owners::Tab;
use dotbar_engine::status::{FAR_SESSION_LIMIT, FarReport, FarState};
use dotbar_engine::{child, clock};

use crate::client::{Request, Route};
use crate::http::{BODY_LIMIT, SESSIONS_PATH};
use crate::logins::Logins;

/// A report waits for its answer as long as the link lasts, so that none can overtake it.
const PATIENCE: Duration = Duration::from_secs(30 * 86_400);
/// After an answer this slow the report is sent again, since its ages were taken on arrival.
const SLOW: Duration = Duration::from_secs(2);
const RETRY_PAUSE: Duration = Duration::from_secs(2);
const CLOSING_TIME: Duration = Duration::from_secs(1);

struct Link {
    route: Route,
    told: Vec<FarState>,
    news: Sender<Vec<FarState>>,
    sender: JoinHandle<()>,
}

#[derive(Default)]
pub struct Links {
    logins: Logins,
    by_envelope: BTreeMap<Option<String>, Link>,
}

impl Links {
    pub fn tell(&mut self, states: &[(Tab, FarState)]) {
        self.logins.look_again();
        let mut shown: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (Tab { owner, .. }, state) in states {
            let Some(sight) = self.logins.showing(&owner.process, &owner.environment) else { continue };
            let mut state = state.clone();
            (state.window, state.is_out_of_sight) = (sight.window, sight.is_out_of_sight);
            shown.entry(sight.route.envelope.clone()).or_default().push(state);
            self.by_envelope.entry(sight.route.envelope.clone()).or_insert_with(|| Link::open(sight.route));
        }
        for (envelope, link) in &mut self.by_envelope {
            let sessions = shown.remove(envelope).unwrap_or_default();
            if sessions != link.told {
                link.news.send(sessions.clone()).ok();
                link.told = sessions;
            }
        }
        let has_ended =
            |route: &Route| route.address.is_none() && route.socket.as_ref().is_none_or(|its| !its.exists());
        self.by_envelope.retain(|_, link| !(link.told.is_empty() && has_ended(&link.route)));
    }

    /// Takes every session back, and waits a moment for that to go out.
    pub fn close(mut self) {
        self.tell(&[]);
        let senders: Vec<_> = self.by_envelope.into_values().map(|link| link.sender).collect();
        child::within(CLOSING_TIME, || senders.into_iter().for_each(|sender| drop(sender.join())));
    }
}

impl Link {
    fn open(route: Route) -> Self {
        let ((news, received), its_route) = (mpsc::channel(), route.clone());
        Self { route, told: Vec::new(), news, sender: thread::spawn(move || send_each(&its_route, &received)) }
    }
}

fn send_each(route: &Route, news: &Receiver<Vec<FarState>>) {
    let (mut next, mut was_slow) = (news.recv().ok(), false);
    while let Some(sessions) = next {
        let (sessions, began) = (news.try_iter().last().unwrap_or(sessions), Instant::now());
        let request = Request { path: SESSIONS_PATH, agent: None, body: Some(body(&sessions)) };
        next = match route.ask(request, PATIENCE) {
            // A link that is always this slow gets one more report, and no stream of them.
            Ok(_) if began.elapsed() > SLOW && !std::mem::replace(&mut was_slow, true) => Some(sessions),
            Ok(_) => {
                was_slow = false;
                news.recv().ok()
            }
            Err(_) => match news.recv_timeout(RETRY_PAUSE) {
                Err(RecvTimeoutError::Timeout) => Some(sessions),
                newer => newer.ok(),
            },
        };
    }
}

/// The sessions come most urgent first, so those that are left out matter least.
fn body(sessions: &[FarState]) -> Vec<u8> {
    let with = |count: usize| {
        serde_json::to_vec(&FarReport { now_ms: clock::now().ms, sessions: sessions[..count].to_vec() }).ok()
    };
    let counts = (0..=sessions.len().min(FAR_SESSION_LIMIT)).rev();
    counts.filter_map(with).find(|body| body.len() <= BODY_LIMIT).unwrap_or_default()
}
