use clap_complete::Shell;

use super::Context;

/// Print completions for bash, zsh or fish
#[derive(clap::Args)]
#[command(after_help = "In fish `status` is a builtin, so the completions there are for `dotbar VERB`.

Examples:
  status completions bash > ~/.local/share/bash-completion/completions/status
  status completions zsh > ~/.zfunc/_status
  dotbar completions fish > ~/.config/fish/completions/dotbar.fish")]
pub struct Args {
    #[arg(value_parser = ["bash", "zsh", "fish"])]
    shell: String,
}

pub fn run(args: Args, _context: &Context) -> anyhow::Result<()> {
    let shell: Shell = args.shell.parse().map_err(anyhow::Error::msg)?;
    let all = super::args::command();
    // clap_complete would offer hidden verbs too.
    let mut command =
        clap::Command::new("status").subcommands(all.get_subcommands().filter(|verb| !verb.is_hide_set()).cloned());
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, if shell == Shell::Fish { "dotbar" } else { "status" }, &mut script);
    crate::output::say(String::from_utf8(script)?.trim_end())
}
