//! What a hook call does.

use std::path::Path;

use super::commit::{Timeouts, apply_event, observe};
use super::daemon;
use crate::Engine;
use crate::Result;
use crate::agents::{Agent, Running};
use crate::owners::{CallerPlace, Tab};
use crate::process::Pid;
use crate::status::{Event, EventKind, Limits, Stamp};

/// `at` is when the hook's process started. Returns the tab that the event was for; a call from an agent that owns
/// none does nothing.
pub fn hook(engine: &Engine, agent: &dyn Agent, event: &Event, at: Stamp) -> Result<Option<Tab>> {
    if event.kind.is_none() {
        return Ok(None);
    }
    let prove = |processes: Vec<_>| processes.into_iter().try_for_each(|id| engine.processes.prove(id, agent.name()));
    let (place, proven) = engine.owners().place_of_hook(std::os::unix::process::parent_id() as Pid, agent);
    prove(proven)?;
    match place {
        CallerPlace::Tab(tab) if tab.owner.agent.name() == agent.name() => {
            observe(engine, &tab, Timeouts::HOOK, at, |session| {
                // A tab whose conversation has moved into a daemon still measures itself.
                session.daemon.take_if(|_| event.kind != Some(EventKind::Measured));
                apply_event(engine, &mut session.facts, event, at);
            })?;
            note_limits(engine, &tab.owner, event, at);
            if event.is_quit {
                engine.store.note_quit(tab.owner.process.id);
            }
            Ok(Some(tab))
        }
        CallerPlace::UnderDaemon(host) if host.agent.name() == agent.name() => {
            let tab = daemon::hook(engine, &host, event, at)?;
            note_limits(engine, &host, event, at);
            // Its tab may hold the agent under another name. The next prompt is then linked to that.
            if tab.is_none() && matches!(event.kind, Some(EventKind::Opened | EventKind::Prompted { .. })) {
                prove(engine.owners().unknown_clients(&host))?;
            }
            Ok(tab)
        }
        _ => Ok(None),
    }
}

/// Limits that an agent only writes are left in its transcript until its session ends, since no supervisor may run.
fn note_limits(engine: &Engine, running: &Running, event: &Event, at: Stamp) {
    let transcript = Path::new(&event.about.transcript);
    let limits = match event.kind {
        _ if !event.usage.limits.is_empty() => Some(Limits { ms: at.ms, windows: event.usage.limits.clone() }),
        Some(EventKind::Closed) if event.thread.is_empty() && transcript.is_absolute() => {
            running.agent.usage(transcript).limits
        }
        _ => None,
    };
    if let Some(limits) = limits {
        engine.store.note_limits(running.account(&engine.paths.home, limits));
    }
}
