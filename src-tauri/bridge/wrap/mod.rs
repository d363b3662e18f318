//! `status wrap`: owns a tab for as long as a command runs, and lets that command's far side report to it.

mod command;
mod container;
mod engine_address;
mod link;
mod plan;
mod ssh;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use dotbar_engine::owners::Tab;
use dotbar_engine::process::{self, Environment, Table, far_side};
use dotbar_engine::{Engine, Result, child, refusal, tabs};

use crate::broker::{self, Address};
use crate::{envelope, logins, route, secrets};
use command::WrappedCommand;
use plan::{CommandKind, Plan};

/// The longest that we hold up the command's start, or the prompt after it.
const DELAY_LIMIT: Duration = Duration::from_secs(3);
const BROKER_CHECK: Duration = Duration::from_secs(3);

/// The command line's crate does these things for `wrap`.
#[derive(Clone, Copy)]
pub struct Callbacks {
    /// This says why there will be no status.
    pub note: fn(&str),
    pub complain: fn(&str),
}

struct Prepared {
    engine: Engine,
    plan: Plan,
    tab: Option<Tab>,
    hint: Option<String>,
}

/// Returns the command as it would run, with placeholders for the secrets.
pub fn print(words: &[OsString]) -> Result<String> {
    let kind = CommandKind::of(words)?;
    let address = Address { token: "TOKEN".to_owned(), ..broker::ensure(&Engine::load()?)? };
    Ok(kind.plan(words, &address, "ENVELOPE")?.shown())
}

/// Runs the command, and ends this process as the command ends. `words` is not empty.
pub fn run(words: &[OsString], callbacks: Callbacks) -> ! {
    let command = words.to_vec();
    let prepared = child::within(DELAY_LIMIT, move || prepare(&command))
        .unwrap_or_else(|| Err(refusal!("the broker or the state folder does not answer"; "see `status doctor`")));
    let Prepared { engine, plan, tab, hint } = prepared.unwrap_or_else(|error| {
        (callbacks.note)(&format!("no status for this command: {error}"));
        run_unchanged(words, callbacks)
    });
    hint.inspect(|hint| (callbacks.note)(hint));
    let engine = Arc::new(engine);
    let ending = WrappedCommand::start(&plan).map(|running| {
        if let Some((tab, socket)) = tab.clone().zip(plan.round_trip.clone()) {
            let engine = Arc::clone(&engine);
            std::thread::Builder::new().spawn(move || link::watch(&engine, &tab, &socket)).ok();
        }
        let engine = Arc::clone(&engine);
        std::thread::Builder::new().spawn(move || keep_broker(&engine)).ok();
        running.wait()
    });
    child::within(DELAY_LIMIT, move || {
        tab.inspect(|tab| drop(tabs::remote::end(&engine, tab)));
        if let [program, arguments @ ..] = &plan.afterwards[..] {
            child::run(Command::new(program).args(arguments), DELAY_LIMIT / 2).ok();
        }
        plan.round_trip.map(std::fs::remove_file)
    });
    match ending {
        Ok(Ok(status)) => command::end_as(status),
        Ok(Err(error)) => {
            (callbacks.complain)(&format!("cannot wait for the command: {error}"));
            std::process::exit(1)
        }
        Err(_) => run_unchanged(words, callbacks),
    }
}

fn prepare(words: &[OsString]) -> Result<Prepared> {
    let engine = Engine::load()?;
    if is_nested(&engine) {
        return Err(
            refusal!("a `wrap` inside a `wrap` cannot reach the tab"; "wrap one command that goes all the way, such as `ssh -J`"),
        );
    }
    let kind = CommandKind::of(words)?;
    let owned = kind.reach().map(|reach| own_tab(&engine).map(|tab| (tab, reach))).transpose()?;
    let address = broker::ensure(&engine)?;
    let Some((tab, reach)) = owned else {
        return Ok(Prepared { plan: kind.plan(words, &address, "")?, engine, tab: None, hint: None });
    };
    let envelope = envelope::seal(&engine, tab.owner.process.id, reach)?;
    let address = Address { token: secrets::token_for(&address.token, &envelope), ..address };
    let plan = kind.plan(words, &address, &envelope)?;
    let hint =
        if let CommandKind::Container(container) = &kind { container.missing_mount(words, &address) } else { None };
    tabs::remote::begin(&engine, &tab, kind.remote(words))?;
    Ok(Prepared { engine, plan, tab: Some(tab), hint })
}

/// The variables alone do not tell, since a multiplexer keeps those of a `wrap` that has ended.
fn is_nested(engine: &Engine) -> bool {
    let (owners, parent) = (engine.owners(), std::os::unix::process::parent_id() as process::Pid);
    let mut above = owners.table.ancestry(parent).filter_map(|ancestor| owners.ours(ancestor));
    above.any(|running| running.agent.is_remote())
        || (far_side::is_here() && logins::own_route(&Environment::own()).is_some())
}

fn own_tab(engine: &Engine) -> Result<Tab> {
    let own = engine.owners().table.process(process::own_pid());
    tabs::remote::wrapped_tab(engine, own.ok_or_else(|| refusal!("the process table cannot be read"))?.id)
}

/// Brings back a broker that was killed, at the same address.
fn keep_broker(engine: &Engine) {
    loop {
        std::thread::sleep(BROKER_CHECK);
        broker::ensure(engine).ok();
    }
}

/// Becomes the command, without the variables of a `wrap` above. If it cannot be run, the exit code is the one that a shell would give.
fn run_unchanged(words: &[OsString], callbacks: Callbacks) -> ! {
    let mut command = Command::new(&words[0]);
    route::ALL.iter().for_each(|name| _ = command.env_remove(name));
    let error = command.args(&words[1..]).exec();
    (callbacks.complain)(&format!("cannot run {}: {error}; check its name and PATH", words[0].display()));
    std::process::exit(if error.kind() == ErrorKind::NotFound { 127 } else { 126 })
}
