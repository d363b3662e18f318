use anyhow::{Result, bail};
use dotbar_engine::config::Colors;
use dotbar_engine::status::{Color, Variant};
use dotbar_engine::tabs::{self, DeclareRequest, Set, Timeouts};
use dotbar_engine::terminal_status;

use super::{Common, Context};

/// Set a tab from an RGB value and a title, as older scripts do
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Examples:
  status paint-legacy ttys003 148 0 211 \"🟣 approve the memo\"
  status paint-legacy ttys003 0 0 0 \"\" 1                       clears the tab"
)]
pub struct Args {
    tty: String,
    red: i64,
    green: i64,
    blue: i64,
    /// Starts with the dot of that colour
    title: String,
    /// 1 clears the tab
    #[arg(default_value = "0", value_parser = ["0", "1"])]
    off: String,
}

impl Args {
    fn set(&self, configured: &Colors) -> Result<Set> {
        let (color, variant, label) = terminal_status::split_title(&self.title);
        let is_given = |colors: &Colors| {
            colors
                .of(color, Variant::Plain)
                .is_some_and(|rgb| [rgb.0, rgb.1, rgb.2].map(i64::from) == [self.red, self.green, self.blue])
        };
        match color {
            _ if self.off == "1" => Ok(Set::default()),
            Color::None => bail!("the title does not start with a status dot such as 🟢; add one"),
            // An old script does not know of the user's own colours.
            _ if !is_given(configured) && !is_given(&Colors::default()) => {
                bail!("the RGB value is not that of {}; make the two agree", color.name())
            }
            _ => Ok(Set { color, variant, label: label.to_owned(), deferential: false }),
        }
    }
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let target = (tabs::named(&context.engine, &args.tty)?, Timeouts::other_tab());
    context.declare(&target, &DeclareRequest::Set(args.set(&context.engine.config.colors)?), &Common::default())
}
