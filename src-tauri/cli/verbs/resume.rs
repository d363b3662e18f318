use anyhow::{Result, bail};
use dotbar_engine::config::{Launch, OpenIn};
use dotbar_engine::text;
use dotbar_insight::git::{self, Replacement};
use dotbar_insight::history;
use dotbar_insight::launch::{self, Launched, Place, Request};
use serde_json::json;

use super::{Context, focus};
use crate::output::{say, say_json, warn};

/// Open a past session again, or go to it if it is running
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status resume 4f1c
  status resume 4f1c --here
  status resume 4f1c --recreate   makes its worktree again first")]
pub struct Args {
    /// As `status sessions` lists it; a unique start of it will do
    id: String,
    /// If its worktree is gone, make that again from its branch
    #[arg(long, conflicts_with = "print")]
    recreate: bool,
    /// If its worktree is gone, resume it in the repository
    #[arg(long, conflicts_with = "recreate")]
    in_repository: bool,
    #[command(flatten)]
    opening: Opening,
}

#[derive(clap::Args)]
pub struct Opening {
    /// Run it in this terminal
    #[arg(long, group = "place")]
    here: bool,
    /// Open a tab, whatever launch.open_in says
    #[arg(long, group = "place")]
    tab: bool,
    /// Open a window
    #[arg(long, group = "place")]
    window: bool,
    /// Go through this proxy of the config, `direct`, or the `best` that works
    #[arg(long, value_name = "NAME")]
    proxy: Option<String>,
    /// Only print the command
    #[arg(long)]
    print: bool,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

impl Opening {
    pub fn open(&self, request: Request, context: &Context) -> Result<()> {
        let (engine, request) = (&context.engine, &Request { proxy: self.proxy.clone(), ..request });
        if self.print {
            launch::check_folder(&request.folder)?;
            let line = launch::shell_line(engine, request)?;
            return if self.json { say_json(&json!({"command": line})) } else { say(line) };
        }
        let place = match self {
            Self { here: true, .. } => Place::Here,
            Self { tab: true, .. } => Place::New(Launch { open_in: OpenIn::Tab, ..engine.config.launch }),
            Self { window: true, .. } => Place::New(Launch { open_in: OpenIn::Window, ..engine.config.launch }),
            _ => Place::New(engine.config.launch.clone()),
        };
        let folder = engine.paths.abbreviate(&request.folder);
        let (outcome, sentence, jump) = match launch::launch(engine, request, place)? {
            Launched::Opened(jump) => ("opened", format!("Opened {} in {folder}", request.agent), Some(jump)),
            Launched::Found(jump) => ("running", "It is running already; went to its tab".to_owned(), Some(jump)),
            Launched::Starting => ("starting", "It is being opened already".to_owned(), None),
        };
        jump.into_iter().for_each(focus::report);
        launch::path_warning(engine, request).filter(|_| outcome == "opened").inspect(|warning| warn(warning));
        let answer =
            json!({"outcome": outcome, "agent": request.agent, "id": request.session_id, "cwd": request.folder});
        if self.json { say_json(&answer) } else { say(sentence) }
    }
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let (engine, past) = (&context.engine, history::find(&context.engine, &args.id)?);
    let mut request = Request::resume(&past);
    if let Some(lost) = git::lost_worktree(engine, &past) {
        request.folder = match args {
            Args { recreate: true, .. } => lost.replace(Replacement::Recreate)?,
            Args { in_repository: true, .. } => lost.replace(Replacement::Repository)?,
            _ => {
                let [root, repository] = [&lost.root, &lost.repository].map(|path| engine.paths.abbreviate(path));
                let again = lost.branch.map(|branch| format!("--recreate makes it again from {branch}, and "));
                let remedy = format!("{}--in-repository resumes in {repository}", again.unwrap_or_default());
                bail!(text::printable(&format!("the worktree {root} is missing; {remedy}")));
            }
        };
    }
    args.opening.open(request, context)
}
