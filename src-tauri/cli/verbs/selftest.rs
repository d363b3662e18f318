mod about;
mod rules;
mod system;

use dotbar_engine::{Engine, doctor};
use serde_json::json;

use super::Context;
use crate::output::{fail_if, say, say_json};

/// Check the rules, the kernel calls and the running app; touches no tab
#[derive(clap::Args)]
#[command(after_help = "The report holds nothing private, so it can go into a bug report as it is. On macOS it also
compiles the AppleScripts for each terminal that is installed, which may start that terminal.

Examples:
  status selftest")]
pub struct Args {
    /// Print each check as JSON
    #[arg(long)]
    json: bool,
    /// Wait for the app to start, and fail if it does not
    #[arg(long)]
    app: bool,
}

fn running_app_checks(engine: &Engine, is_expected: bool) -> Vec<(String, bool)> {
    let Some(program) = doctor::app::running(engine, is_expected) else {
        return Vec::from_iter(is_expected.then(|| ("the app is running".to_owned(), false)));
    };
    let asked = doctor::app::ask(engine, program);
    let answers = ("the running app answers a second start".to_owned(), asked.is_ok());
    [answers].into_iter().chain(asked.unwrap_or_default()).collect()
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let engine = &context.engine;
    let checks = [system::kernel_checks(), rules::checks(), vec![system::shell_check()], system::mac_checks()].concat();
    let checks = checks.into_iter().chain(system::app_check(engine)).map(|(name, ok)| (name.to_owned(), ok));
    let checks: Vec<_> = checks.chain(system::script_checks()).chain(running_app_checks(engine, args.app)).collect();
    let passed = checks.iter().filter(|(_, ok)| *ok).count();
    let word = |ok| if ok { "PASS" } else { "FAIL" };
    if args.json {
        say_json(&checks.iter().map(|(name, ok)| json!({"check": name, "ok": ok})).collect::<Vec<_>>())?;
    } else {
        about::lines(engine).into_iter().try_for_each(say)?;
        checks.iter().try_for_each(|(name, ok)| say(format!(" {} {name}", word(*ok))))?;
        say(format!("selftest: {} ({passed}/{})", word(passed == checks.len()), checks.len()))?;
    }
    fail_if(passed < checks.len())
}
