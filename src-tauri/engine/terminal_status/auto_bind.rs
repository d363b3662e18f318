//! Gives an unbound tab a ticket: one that is named, one that is looked up, or last a new one.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Engine;
use crate::config::Variable;
use crate::files::{self, Lock};
use crate::owners::Tab;
use crate::process::{Pid, Tty};
use crate::sessions::{self, Session};
use crate::tabs::{self, DeclareRequest, Timeouts};
use crate::{Result, child, clock, refusal, text};

const TOPIC_CHARS: usize = 60;

/// What happened. A failure is one more action, so that an outage never fails the hook that called.
#[derive(Debug, Serialize)]
pub struct Binding {
    pub action: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Binding {
    fn new(action: &'static str, ticket: Option<&str>) -> Self {
        Self { action, ticket: ticket.map(str::to_owned), error: None }
    }
}

/// Times are in seconds since 1970.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct LastAttempt {
    /// terminal_status.py wrote no pid, so only the times tell whose its files are.
    pid: Option<Pid>,
    ticket: String,
    bound_at: f64,
    last_attempt: f64,
}

pub fn auto_bind(engine: &Engine, tab: &Tab, prompt: &str) -> Result<Binding> {
    let bound = sessions::of_tab(engine, tab).facts.ticket().id;
    if !bound.is_empty() {
        return Ok(Binding::new("already-bound", Some(&bound)));
    }
    let path = engine.store.tabs_folder().join(".autobind").join(tab.tty.file_name("json"));
    // Two prompts in quick succession must not both create a ticket.
    let Some(_deciding) = Lock::take(&path.with_extension("lock"), Duration::ZERO)? else {
        return Ok(Binding::new("locked", None));
    };
    let (id, now) = (tab.owner.process.id, clock::now().ms as f64 / 1000.0);
    let is_owners = |last: &LastAttempt| {
        last.pid.is_none_or(|pid| pid == id.pid)
            && last.bound_at.max(last.last_attempt) * 1000.0 >= id.started_ms() as f64
    };
    let last = files::read_json(&path).filter(is_owners).unwrap_or_default();
    if !last.ticket.is_empty() {
        bind_and_show(engine, tab, &last.ticket).ok();
        return Ok(Binding::new("rebound", Some(&last.ticket)));
    }
    let pause = clock::seconds_from_env("TERMINAL_STATUS_AUTOBIND_RATE_LIMIT", 20.0);
    if (0.0..pause.as_secs_f64()).contains(&(now - last.last_attempt)) {
        return Ok(Binding::new("rate-limited", None));
    }

    let binding = find_or_create(engine, tab, prompt);
    let last = match (&binding.ticket, &binding.error) {
        (None, None) => return Ok(binding),
        // A ticket that was created is remembered even unbound, or the next prompt would create another.
        (Some(ticket), error) if error.is_none() || binding.action == "created-bind-failed" => {
            LastAttempt { ticket: ticket.clone(), bound_at: now, ..last }
        }
        _ => LastAttempt { last_attempt: now, ..last },
    };
    if let Err(error) = files::replace_json(&path, &LastAttempt { pid: Some(id.pid), ..last }) {
        engine.store.log(&format!("auto-bind: {error}"));
    }
    Ok(binding)
}

fn find_or_create(engine: &Engine, tab: &Tab, prompt: &str) -> Binding {
    let (tickets, session) = (&engine.config.tickets, sessions::of_tab(engine, tab));
    let failure = |action, id: Option<&str>, error: crate::Error| Binding {
        error: Some(error.to_string()),
        ..Binding::new(action, id)
    };
    let bind = |id: &str, action, failed| {
        bind_and_show(engine, tab, id)
            .map_or_else(|error| failure(failed, Some(id), error), |()| Binding::new(action, Some(id)))
    };
    if let Some(id) = tickets.find(prompt) {
        return bind(&id, "bound-explicit", "explicit-bind-failed");
    }
    // A lookup that failed may have had a ticket to give, so nothing is created after one.
    match run_ticket_command(engine, &tickets.lookup_command, &session, prompt) {
        Ok(Some(id)) => return bind(&id, "bound-lookup", "lookup-bind-failed"),
        Ok(None) => {}
        Err(error) => return failure("lookup-failed", None, error),
    }
    if prompt.split_whitespace().nth(2).is_none() || prompt.trim_start().starts_with('/') {
        return Binding::new("skipped-trivial", None);
    }
    match run_ticket_command(engine, &tickets.create_command, &session, prompt) {
        Ok(Some(id)) => bind(&id, "created", "created-bind-failed"),
        Ok(None) if tickets.create_command.is_empty() => Binding::new("no-create-command", None),
        Ok(None) => failure("create-failed", None, refusal!("the create command printed no ticket id")),
        Err(error) => failure("create-failed", None, error),
    }
}

fn bind_and_show(engine: &Engine, tab: &Tab, id: &str) -> Result<()> {
    tabs::declare(engine, tab, &DeclareRequest::Ticket(id.to_owned()), clock::now(), Timeouts::own_tab())?;
    super::header(engine, tab).ok();
    Ok(())
}

/// Runs it without a shell, and returns the first id that it prints.
fn run_ticket_command(engine: &Engine, words: &[String], session: &Session, prompt: &str) -> Result<Option<String>> {
    let tickets = &engine.sound_config()?.tickets;
    let Some((program, arguments)) = words.split_first() else { return Ok(None) };
    let here = std::env::current_dir().unwrap_or_default();
    let opening = text::masked_line(prompt);
    // A topic that starts with a dash would be taken for an option.
    let topic = opening.trim_start_matches(['-', ' ']);
    let values = [
        ("{topic}", text::first_chars(topic, TOPIC_CHARS)),
        ("{project}", &here.file_name().unwrap_or_default().to_string_lossy()),
        ("{cwd}", &here.to_string_lossy()),
        ("{tty}", session.tty.as_ref().map_or("", Tty::as_str)),
        ("{agent}", session.owner.agent.name()),
        ("{session_id}", session.facts.session_id()),
        ("{branch}", &session.facts.branch),
    ];
    let mut command = Command::new(engine.paths.expand(program, Path::new("")));
    command.args(arguments.iter().map(|word| fill(word, &values)));
    for (name, value) in tickets.command_environment.iter().map(Variable::name_and_value) {
        command.env(name, fill(value, &values));
    }
    if !tickets.command_folder.is_empty() {
        command.current_dir(engine.paths.expand(&tickets.command_folder, &here));
    }
    Ok(tickets.find(&child::run(&mut command, tickets.timeout_seconds.duration())?))
}

/// Fills the template in one pass, so that a prompt that mentions `{cwd}` stays as it was typed.
fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let filled =
        |piece: &str| values.iter().find_map(|(name, value)| Some(piece.strip_suffix(name)?.to_owned() + value));
    template.split_inclusive('}').map(|piece| filled(piece).unwrap_or(piece.to_owned())).collect()
}
