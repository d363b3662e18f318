//! The `status` command: each verb parses, calls the engine, and prints.

mod output;
mod table;
mod verbs;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::process::ExitCode;

use dotbar_bridge::asylum;
use dotbar_engine::process::{far_side, has_variable};
use dotbar_engine::status::Stamp;
use dotbar_engine::{Engine, clock, text};

pub use verbs::broker::remote_request;
pub use verbs::uninstall::other_data;
use verbs::{Context, Verb, args, relay};

pub fn run() -> ExitCode {
    // The time is taken before anything slow, so that an older event never overtakes a newer one.
    let at = clock::now();
    let words: Vec<OsString> = std::env::args_os().collect();
    if asylum::is_call(&words) {
        asylum::answer(&words[1..], verbs::hook::read_payload, at);
        return ExitCode::SUCCESS;
    }
    // A hook never goes through clap, whose exit code 2 would block the agent's prompt.
    if verbs::hook::is_call(&words) {
        verbs::hook::answer(&words[2..], at);
        return ExitCode::SUCCESS;
    }
    let verb = args::parse(&words).unwrap_or_else(|usage| usage.exit());
    if let Verb::Wrap(wrap) = &verb
        && !wrap.print
    {
        verbs::wrap::launch(wrap);
    }
    let outcome = match verbs::inside::run(&verb, &words) {
        // The hook there declares for a call that a sandbox has kept from the broker.
        Some(Err(failure)) if far_side::is_here() => match Engine::load() {
            Ok(engine) => leave_to_hook(&words, failure, &engine),
            Err(_) => Err(failure),
        },
        Some(outcome) => outcome,
        None => run_here(verb, &words, at),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    if !error.is::<output::AlreadyReported>() {
        output::warn(&text::printable(&format!("{error:#}").replace('\n', " ")));
    }
    ExitCode::FAILURE
}

fn run_here(verb: Verb, words: &[OsString], at: Stamp) -> anyhow::Result<()> {
    let engine = Engine::load()?;
    if has_variable("TERMINAL_STATUS_DEBUG") {
        output::warn(&format!("state in {}; processes are read from the kernel", engine.store.folder.display()));
    }
    let context = Context { engine, at };
    verb.run(&context).or_else(|failure| leave_to_hook(words, failure, &context.engine))
}

fn leave_to_hook(words: &[OsString], failure: anyhow::Error, engine: &Engine) -> anyhow::Result<()> {
    relay::note(words, &failure, engine).map(|note| output::warn(&note)).ok_or(failure)
}
