//! `sessions/--<folder>--/<time>_<id>.jsonl`, of pi and of omp. omp's subagents are a level further down.

use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::Pi;
use crate::agents::Variables;
use crate::agents::history::{Head, History, Place, SessionTitles, SessionVariable};
use crate::agents::said::{self, Said};
use crate::files;
use crate::jsonl::{Object, holds, marker};

pub const SESSIONS_VARIABLE: &str = "PI_CODING_AGENT_SESSION_DIR";

pub fn usual_place(folder: &Path) -> Place {
    Place::new(folder, &["sessions", "*"])
}

/// A folder that the user chose has the files directly in it. A relative one differs from project to project, so only
/// a running agent shows where it is.
pub fn chosen_place(home: &Path, given: &str) -> Option<Place> {
    let folder = given.strip_prefix("~/").map_or_else(|| given.into(), |rest| home.join(rest));
    folder.is_absolute().then(|| Place::new(&folder, &[]))
}

/// `/skill:NAME` is replaced by the skill's text, and its arguments follow that.
fn typed_skill(text: &str) -> Option<Said> {
    let (name, rest) = text.strip_prefix("<skill name=\"")?.split_once('"')?;
    Some(Said::command(&format!("/skill:{name}"), rest.split_once("\n</skill>")?.1))
}

impl History for Pi {
    fn places(&self, home: &Path, folder: &Path, variable: Variables) -> Vec<Place> {
        let settings: serde_json::Value = files::read_json(&folder.join("settings.json")).unwrap_or_default();
        let given = variable(SESSIONS_VARIABLE);
        let chosen = [given.as_deref(), settings["sessionDir"].as_str()].into_iter().flatten();
        chosen.filter_map(|given| chosen_place(home, given)).chain([usual_place(folder)]).collect()
    }

    fn session_variable(&self) -> Option<SessionVariable> {
        Some(SessionVariable::NamesFolder(SESSIONS_VARIABLE))
    }

    fn read_head(&self, record: &Object, head: &mut Head) {
        match &*record.text("type") {
            // omp begins with this line. One variable moves both agents' folders, so their files can meet.
            "title" if head.id.is_empty() => {
                head.titles.own = said::title(&record.text("title"));
                head.written_by = Some("omp".into());
            }
            "session" if head.id.is_empty() => {
                (head.id, head.cwd) = (record.text("id").into(), record.text("cwd").into());
                head.titles.generated = said::title(&record.text("title"));
                head.is_hidden = head.id.is_empty() || head.cwd.is_empty();
            }
            _ => {}
        }
    }

    fn title_marker(&self) -> Option<&'static Regex> {
        static MARKER: LazyLock<Regex> = LazyLock::new(|| marker(r#"session_info""#));
        Some(&MARKER)
    }

    /// A blank name takes the last one back.
    fn read_title(&self, record: &Object, titles: &mut SessionTitles) {
        if record.text("type") == "session_info" {
            titles.own = said::title(&record.text("name"));
        }
    }

    fn is_silent(&self, line: &[u8]) -> bool {
        holds(line, r#""message":{"role":"toolResult""#)
    }

    fn said(&self, record: &Object) -> Vec<Said> {
        let message = record.object("message");
        let said = Said::new(&message.text("role"), message.get("content"), &[]);
        Vec::from_iter(said.map(|said| said.is_user.then(|| typed_skill(&said.text)).flatten().unwrap_or(said)))
    }
}
