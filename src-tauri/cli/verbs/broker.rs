use dotbar_bridge::broker;
use dotbar_engine::Engine;
use dotbar_engine::tabs::{DeclareRequest, Guard};

use super::{Context, Verb, args};

const DECLARING_VERBS: [&str; 4] = ["set", "clear", "set-variant", "ticket"];
/// No real call has this many words. The limit bounds what a caller can make the parser do.
const WORD_LIMIT: usize = 32;

/// Take the status of sessions in containers and over SSH, until interrupted
#[derive(clap::Args)]
#[command(after_help = "You rarely need this: `status wrap` starts a broker, and the app and `status watch` host one.
If another is serving already, this one waits to take over.

Examples:
  status broker")]
pub struct Args {
    /// End a minute after the last `status wrap`, or at once if another broker serves
    #[arg(long)]
    until_idle: bool,
    #[arg(long, hide = true, requires = "until_idle")]
    detach: bool,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    if args.detach {
        return Ok(broker::detach(&context.engine)?);
    }
    if args.until_idle {
        // This fails only for a shell's own job, which should stay with its terminal.
        rustix::process::setsid().ok();
        return Ok(broker::serve_until_idle(remote_request)?);
    }
    Ok(broker::serve(remote_request)?)
}

/// This is the broker's [`broker::DeclarationParser`].
pub fn remote_request(words: &[String], engine: &Engine) -> Result<(DeclareRequest, Guard), String> {
    let other_verb = || "only set, clear, set-variant and ticket reach the tab from here".to_owned();
    if !words.first().is_some_and(|verb| DECLARING_VERBS.contains(&verb.as_str())) {
        return Err(other_verb());
    }
    if words.len() > WORD_LIMIT {
        return Err("there are too many arguments; quote the label".to_owned());
    }
    let verb = args::parse_call(words).map_err(|usage| {
        let usage = usage.to_string();
        let mistake = usage.strip_prefix("error: ").and_then(|rest| rest.split("\n\n").next());
        let mistake: Vec<_> = mistake.unwrap_or("the broker gives no help").split_whitespace().collect();
        format!("{}; see `status {} --help` on the host", mistake.join(" "), words[0])
    })?;
    // The broker's own variables say nothing of the caller.
    let guard = verb.declaring().map(|flags| Guard { forced: flags.force || flags.boot, ..Guard::default() });
    let guard = guard.ok_or_else(other_verb)?;
    if let Verb::Set(args) = &verb {
        args.request().map_err(|error| error.to_string())?;
    }
    let request = verb.own_request(engine).ok_or(match verb {
        Verb::Ticket(_) => "that is not a ticket; give one that fits the host's pattern, a number, or `clear`",
        _ => "a session elsewhere can set only its own tab; leave out --tty and --all",
    })?;
    Ok((request, guard))
}
