//! A reply starts a turn, or waits in Codex's own queue. Given to a turn that runs, it would cut that turn's answer off.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use super::client::{CLIENT_NAME, Client, ThreadState};
use super::presence::Presence;
use crate::agents::tail::Tail;
use crate::status::Facts;
use crate::{Error, Result, clock, refusal};

/// How often the tab of a queued reply is looked at.
const LOOK: Duration = Duration::from_millis(200);
/// Codex begins a turn sooner than this, also one that it takes from its queue.
const STARTING: Duration = Duration::from_millis(700);

/// Whether the last turn came from a client or from the queue, so that no key in any tab has to do with it.
pub fn is_untyped_turn(facts: &Facts) -> bool {
    let tail = Tail::of(Path::new(facts.transcript()));
    let started = tail.lines(&[r#""task_started""#]).find(|line| line.text("/payload/type") == "task_started");
    started.is_some_and(|line| [CLIENT_NAME, "queue"].contains(&&*line.text("/payload/turn_attribution/turn_trigger")))
}

pub fn send(mut client: Client, presence: Presence, text: &str) -> Result<()> {
    let input = json!([{"type": "text", "text": text}]);
    let state = client.state()?;
    client.check_time()?;
    match state {
        ThreadState::Unloaded => Err(refusal!("no tab shows that conversation any more")),
        ThreadState::Asking => Err(refusal!("a request is open, and a reply does not answer it")),
        ThreadState::Resting => {
            client.call("turn/start", json!({"input": input, "turnTrigger": CLIENT_NAME}))?;
            // The turn's start is awaited so that the dot shows it when the user next looks.
            client.hear(STARTING, |message| state_in(message).is_some()).ok();
            Ok(())
        }
        ThreadState::Working => {
            let presence = presence.at_work();
            presence.check().map_err(Error::refused)?;
            let name = format!("{CLIENT_NAME}-{}", clock::now().ns);
            let added = client.call("thread/queue/add", json!({"input": input, "clientUserMessageId": name}))?;
            std::thread::spawn(move || see_through(client, &presence, &added["queuedSubmission"]["id"]));
            Ok(())
        }
    }
}

fn state_in(message: &Value) -> Option<ThreadState> {
    (message["method"] == "thread/status/changed").then(|| ThreadState::of(&message["params"]["status"]))
}

/// Left alone, a queued reply would run after its tab has gone, and would lie unseen after an interrupt. The client
/// is not subscribed, so it keeps nothing alive.
fn see_through(mut client: Client, presence: &Presence, id: &Value) -> Result<()> {
    let queued = json!({"queuedSubmissionId": id});
    loop {
        let has_changed = client.hear(LOOK, |message| state_in(message).is_some())?.is_some();
        client.heard.clear();
        if presence.has_left() {
            return client.call("thread/queue/delete", queued).map(drop);
        }
        if !has_changed {
            continue;
        }
        let works = |message: &Value| state_in(message) == Some(ThreadState::Working);
        let is_stalled = client.state()? == ThreadState::Resting && client.hear(STARTING, works)?.is_none();
        let waiting = client.call("thread/queue/list", json!({}))?;
        let Some(place) = waiting["data"].as_array().into_iter().flatten().position(|entry| entry["id"] == *id) else {
            return Ok(());
        };
        if is_stalled && place == 0 && !presence.has_left() {
            // It fails if a turn has begun meanwhile, and the reply then follows that one.
            client.call("thread/queue/start", queued.clone()).ok();
        }
    }
}
