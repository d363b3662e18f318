use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use dotbar_bridge::inside::Inside;
use dotbar_bridge::uplink;
use dotbar_engine::agents::{self, Agent, PAYLOAD_LIMIT, Payload};
use dotbar_engine::process::far_side;
use dotbar_engine::status::Stamp;
use dotbar_engine::{Engine, inbox, tabs};
use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::{Context, agent_parser};

/// With the waits for the lock and the terminal, this keeps a hook within a second.
const STDIN_WAIT: Duration = Duration::from_millis(400);
const WAIT: &str = "--wait";

/// Take one event from an agent's hook, as JSON on stdin
#[derive(clap::Args)]
#[command(
    after_help = "`status install` wires this up. It prints nothing but the user's decision, and exits 0 whatever
happens; failures go to errors.log in the state folder.

Examples:
  status hook claude < event.json"
)]
pub struct Args {
    #[arg(value_parser = agent_parser())]
    agent: &'static dyn Agent,
    /// At a dialog, stay until it closes, and print the user's decision if the Inbox gives one
    #[arg(long)]
    wait: bool,
}

/// Everything after `hook` is a call, except a request for help alone.
pub fn is_call(words: &[OsString]) -> bool {
    matches!(words, [_, verb, rest @ ..] if verb == "hook" && rest != ["--help"] && rest != ["-h"])
}

/// Only `status -- hook …` gets here through clap.
pub fn run(args: Args, context: &Context) -> Result<()> {
    let words = [args.agent.name()].into_iter().chain(args.wait.then_some(WAIT));
    answer(&Vec::from_iter(words.map(OsString::from)), context.at);
    Ok(())
}

pub fn answer(words: &[OsString], at: Stamp) {
    if !uplink::follows_caller(agent_in(words))
        && let Some(inside) = Inside::detect_for(agent_in(words))
    {
        std::panic::set_hook(Box::new(|_| {}));
        return inside.forward_event(agent_in(words), read_payload);
    }
    std::panic::set_hook(Box::new(|panic| {
        drop(Engine::load().map(|engine| engine.store.log(&format!("hook: {panic}"))))
    }));
    let attempt = || {
        let (bytes, is_whole) = read_stdin();
        let Ok(engine) = Engine::load() else { return };
        if !is_whole {
            engine.store.log(&format!("hook: the payload is over the limit of {} MiB", PAYLOAD_LIMIT >> 20));
        }
        if let Err(error) = handle(&engine, words, &bytes, at) {
            engine.store.log(&format!("hook: {error:#}"));
        }
    };
    std::panic::catch_unwind(attempt).ok();
}

fn agent_in(words: &[OsString]) -> Option<&'static dyn Agent> {
    agents::named(words.first()?.to_str()?)
}

fn handle(engine: &Engine, words: &[OsString], bytes: &[u8], at: Stamp) -> Result<()> {
    let agent = agent_in(words).with_context(|| format!("{words:?} names no agent"))?;
    let (payload, fault) = Payload::parse(bytes);
    fault.inspect(|fault| engine.store.log(&format!("hook {}: bad payload: {fault}", agent.name())));
    let event = agent.decode_with_files(&payload);
    let Some(tab) = tabs::hook(engine, agent, &event, at)? else { return Ok(()) };
    let declared = super::relay::declare(engine, agent, &payload, &tab, at);
    let linked = uplink::start_if_wanted(engine);
    // A container that shares HOME could reach the host's Inbox.
    if !far_side::is_here() {
        inbox::tell(engine, &tab, &event, bytes, at, words.iter().any(|word| word == WAIT));
    }
    Ok(declared.and(linked)?)
}

pub fn read_payload() -> Vec<u8> {
    read_stdin().0
}

/// Reads to the end, so that the agent never sees a broken pipe, but keeps only up to the limit.
fn read_stdin() -> (Vec<u8>, bool) {
    let (stdin, mut bytes, mut is_whole) = (io::stdin(), Vec::new(), true);
    let (mut chunk, mut waited, began) = (Vec::with_capacity(64 * 1024), Duration::ZERO, Instant::now());
    // Only time spent waiting counts: a large payload that keeps coming is read whole, an endless one is not.
    while !stdin.is_terminal() && began.elapsed() < 20 * STDIN_WAIT {
        let (left, asked) = (Timespec::try_from(STDIN_WAIT.saturating_sub(waited)).unwrap_or_default(), Instant::now());
        if poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&left)) == Ok(0) {
            break;
        }
        waited += asked.elapsed();
        // The read goes into spare capacity, since zeroing the buffer would touch sixteen pages.
        chunk.clear();
        match rustix::io::read(&stdin, spare_capacity(&mut chunk)) {
            Ok(count @ 1..) if (bytes.len() + count) as u64 > PAYLOAD_LIMIT || !is_whole => is_whole = false,
            Ok(1..) => bytes.extend_from_slice(&chunk),
            Err(rustix::io::Errno::INTR | rustix::io::Errno::AGAIN) => {}
            Ok(0) | Err(_) => break,
        }
    }
    (bytes, is_whole)
}
