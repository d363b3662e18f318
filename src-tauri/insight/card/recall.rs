//! Finds a dialog's call in the transcript, for when no supervisor was there to be told of it.

use std::path::Path;

use dotbar_engine::agents::feed::FeedStep;
use dotbar_engine::agents::request::Request;
use dotbar_engine::files::MIB;
use dotbar_engine::jsonl::{lines, stop_if, with_record};
use dotbar_engine::sessions::Session;
use dotbar_engine::status::Dialog;
use serde_json::Value;

/// A call that still asks is among the last.
const REACH: u64 = 4 * MIB;

/// A dialog names its call by a hash of the tool and its subject. Where that fits no call, the one call that has not
/// ended is the one that asks. Between several, none is guessed.
pub fn request(session: &Session, transcript: &Path, thread: &str, dialog: &Dialog) -> Option<Request> {
    let (feed, cwd) = (session.owner.agent.spec().feed.filter(|_| thread.is_empty())?, session.facts.cwd());
    let (mut ended, mut pending) = (Vec::new(), Vec::new());
    let mut visit = |step: FeedStep| {
        match step {
            FeedStep::Ended { id, .. } => ended.push(id.into_owned()),
            FeedStep::Began { id, name, input } if !ended.iter().any(|over| *over == id) => {
                let input = serde_json::from_str(&input).unwrap_or_else(|_| Value::from(input.into_owned()));
                pending.push((name.into_owned(), input));
            }
            FeedStep::TurnEnded => return stop_if(true),
            _ => {}
        }
        stop_if(false)
    };
    let read = feed.open(transcript).ok()?.backwards(REACH, |block| {
        let marked = lines::split(block).rev().filter(|line| feed.marker().is_match(line));
        let mut flows = marked.filter_map(|line| {
            with_record(line, |record| feed.steps(record).into_iter().rev().try_for_each(&mut visit))
        });
        flows.try_for_each(|flow| flow)
    });
    read.ok()?;
    let call = dialog.call?;
    if pending.len() > 1 {
        pending.retain(|(name, input)| feed.call_in_hooks(name, input) == call);
    }
    let [(name, input)] = pending.as_slice() else { return None };
    Some(Request::of_call(name, input, cwd))
}
