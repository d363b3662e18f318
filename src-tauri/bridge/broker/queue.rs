//! One `wrap`'s requests: its rate limit, its queue, and a thread while there is work. Queues share nothing.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use dotbar_engine::Engine;
use dotbar_engine::process::ProcessId;
use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::request::{TabRequest, Task, host_failed};
use crate::http::Reply;

const BURST: usize = 200;
const PER_SECOND: f64 = 50.0;
/// Events over the limit wait here, the newest of them, so that the last word of a flood still counts.
const LATE_LIMIT: usize = 64;
const LATE_PAUSE: Duration = Duration::from_millis(20);
const LOG_PAUSE: Duration = Duration::from_secs(10);

struct State {
    allowance: f64,
    counted_at: Instant,
    waiting: VecDeque<(TabRequest, oneshot::Sender<Reply>)>,
    late: VecDeque<TabRequest>,
    has_worker: bool,
    logged_at: Option<Instant>,
}

#[derive(Clone)]
pub struct SessionQueue {
    wrap: ProcessId,
    state: Arc<Mutex<State>>,
}

impl State {
    fn allows_another(&mut self) -> bool {
        let earned = std::mem::replace(&mut self.counted_at, Instant::now()).elapsed().as_secs_f64() * PER_SECOND;
        self.allowance = (self.allowance + earned).min(BURST as f64);
        let is_allowed = self.allowance >= 1.0 && self.waiting.len() < BURST;
        self.allowance -= f64::from(is_allowed);
        is_allowed
    }
}

impl SessionQueue {
    pub fn new(wrap: ProcessId) -> Self {
        let (waiting, late, has_worker, logged_at) = Default::default();
        let state = State { allowance: BURST as f64, counted_at: Instant::now(), waiting, late, has_worker, logged_at };
        Self { wrap, state: Arc::new(Mutex::new(state)) }
    }

    /// A request that was taken is carried out whether or not its caller stays for the reply.
    pub fn submit(&self, request: TabRequest) -> oneshot::Receiver<Reply> {
        let (mut state, (reply, replied)) = (self.state.lock(), oneshot::channel());
        if state.allows_another() {
            state.waiting.push_back((request, reply));
        } else {
            reply.send(Reply::refusal(429, "this session sends too much; try again in a second")).ok();
            if matches!(request.task, Task::Event(_)) {
                if state.late.len() == LATE_LIMIT {
                    state.late.pop_front();
                }
                state.late.push_back(request);
            }
        }
        if !state.has_worker {
            let queue = self.clone();
            state.has_worker = thread::Builder::new().spawn(move || queue.work()).is_ok();
        }
        replied
    }

    fn work(&self) {
        loop {
            let mut state = self.state.lock();
            // Requests carry their time of arrival, so the order in which they are carried out does not matter.
            let (request, reply) = match state.waiting.pop_front() {
                Some((request, reply)) => (request, Some(reply)),
                None => match state.late.pop_back() {
                    Some(request) => (request, None),
                    None => return state.has_worker = false,
                },
            };
            drop(state);
            let is_late = reply.is_none();
            catch_unwind(AssertUnwindSafe(|| self.finish(&request, reply))).ok();
            if is_late {
                thread::sleep(LATE_PAUSE);
            }
        }
    }

    fn finish(&self, request: &TabRequest, reply: Option<oneshot::Sender<Reply>>) {
        // The engine is loaded for each request, as a hook loads it, so that changed settings count at once.
        let Ok(engine) = Engine::load().map(Engine::in_app) else { return };
        let answer = request.run(&engine, self.wrap).unwrap_or_else(|cause| {
            // Only this queue's one worker logs, so the time cannot change between the two locks.
            if self.state.lock().logged_at.is_none_or(|then| then.elapsed() > LOG_PAUSE) {
                self.state.lock().logged_at = Some(Instant::now());
                engine.store.log(&format!("broker: {cause}"));
            }
            host_failed()
        });
        reply.map(|reply| reply.send(answer));
    }
}
