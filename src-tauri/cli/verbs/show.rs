use dotbar_engine::agents::request::TextForm;
use dotbar_engine::inbox::ShownRequest;
use dotbar_engine::text::{dotted, printable};
use dotbar_engine::{sessions, tabs};
use dotbar_insight::card::{self, Card};

use super::Context;
use crate::output::{say, say_json};

/// Show a session's last prompt, its answer and its open requests
#[derive(clap::Args)]
#[command(after_help = "A request is shown whole, with no secret masked.

Examples:
  status show pts/3
  status show pts/3 --json")]
pub struct Args {
    /// As `status scan` lists it
    tty: String,
    /// Print the card as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let tab = tabs::named(&context.engine, &args.tty)?;
    let card = card::of(&context.engine, &sessions::of_tab(&context.engine, &tab));
    if args.json {
        return say_json(&card);
    }
    let Card { prompt, answer, requests, problem, .. } = card;
    let said = [prompt.map(|prompt| marked("> ", &prompt)), answer, problem.map(|problem| printable(&problem))];
    let asked = requests.iter().map(|request| request_in_words(request, tab.tty.as_str()));
    let parts: Vec<_> = said.into_iter().flatten().chain(asked).collect();
    say(if parts.is_empty() { "Nothing has been said yet.".to_owned() } else { parts.join("\n\n") })
}

/// The mark keeps a line of the agent's from posing as one of ours.
fn marked(mark: &str, text: &str) -> String {
    text.split('\n').map(|line| format!("{mark}{line}")).collect::<Vec<_>>().join("\n")
}

fn request_in_words(request: &ShownRequest, tty: &str) -> String {
    let mut body = Vec::new();
    if request.questions.is_empty() && !(request.text.is_empty() && request.form == TextForm::Plain) {
        body.push(request.text.clone());
    }
    for (index, asked) in request.questions.iter().enumerate() {
        body.push(format!("{}. {}{}", index + 1, asked.question, if asked.multiple { " (one or more)" } else { "" }));
        let options = asked.options.iter().zip(&asked.descriptions);
        body.extend(options.map(|(label, description)| format!("   {}", dotted(&[label, description]))));
    }
    body.extend(request.details.iter().map(|detail| format!("({}: {})", detail.name, detail.value)));
    let answer = format!("status answer {tty} {}", request.id);
    let modes = request.modes.iter().map(|mode| mode.id.as_str()).collect::<Vec<_>>().join("|");
    let how = match &request.why {
        Some(why) => printable(why),
        None if !request.questions.is_empty() => format!("{answer} --pick 1=…"),
        None if !modes.is_empty() => format!("{answer} allow [--mode {modes}]\n{answer} deny [--message TEXT]"),
        None => format!("{answer} allow\n{answer} deny [--message TEXT]"),
    };
    let lines =
        [dotted(&[&request.heading, &request.folder])].into_iter().chain(body.iter().map(|text| marked("│ ", text)));
    lines.chain([how]).collect::<Vec<_>>().join("\n")
}
