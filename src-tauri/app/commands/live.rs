//! The live sessions: the board that a page starts from, and one session in full.

use anyhow::Result;
use dotbar_engine::status::{Activity, Change, Color};
use dotbar_engine::terminals::{self, Feature};
use dotbar_engine::views::{self, Board, EvidenceLine};
use dotbar_engine::{Engine, process, sessions, text};
use dotbar_insight::launch;
use dotbar_insight::snapshots::AutosaveStatus;
use parking_lot::Mutex;
use serde::Serialize;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
use tauri::{AppHandle, Manager};

use crate::board_changes::SentBoard;
use crate::shell::bar::{self, Bar};
use crate::shell::windows::{PanelTarget, Wanted};
use crate::state::{report, shared};

#[derive(Serialize, ts_rs::TS)]
pub struct FirstBoard {
    board: Option<Board>,
    /// The next change has the number after this.
    number: u32,
    shows_bar: bool,
    /// This names the terminal that an offer may ask consent for.
    consent_terminal: String,
}

/// A page asks once, when it has loaded or was reloaded after a crash. Events tell it of each change after that.
pub fn board(app: &AppHandle) -> FirstBoard {
    report(bar::tell_room(app));
    let (number, board) = app.state::<SentBoard>().0.lock().clone();
    FirstBoard {
        board,
        number,
        shows_bar: app.state::<Bar>().is_visible(),
        consent_terminal: terminals::names_with(Feature::FrontConsent),
    }
}

pub fn autosave_status(app: &AppHandle) -> AutosaveStatus {
    shared(app).autosave_status.lock().clone()
}

#[derive(Serialize, ts_rs::TS)]
pub struct Detail {
    folder: String,
    terminal: String,
    resume_command: Option<String>,
    /// This reads like "610 MB in 9 processes · 3% CPU".
    usage: String,
    /// Each stretch has the time at which it began, and its kind.
    #[ts(type = r#"Array<[number, "working" | "waiting" | "resting"]>"#)]
    timeline: Vec<(i64, &'static str)>,
    decided_by: &'static str,
    #[ts(type = "Array<{ source: string, says: string, age_ms: number }>")]
    evidence: Vec<EvidenceLine>,
}

/// CPU use is a difference between two looks at the same processes, so the last look is kept.
#[derive(Default)]
pub struct UsageMeter(Mutex<Option<(process::Pid, System)>>);

impl UsageMeter {
    /// Describes the memory and CPU that a process and its descendants use.
    fn read(&self, root: process::Pid) -> String {
        let mut last = self.0.lock();
        let earlier = last.take().filter(|(pid, _)| *pid == root).map(|(_, system)| system);
        let has_cpu = earlier.is_some();
        let Some(mut system) = earlier.or_else(|| System::new().ok()) else { return String::new() };
        let family: Vec<_> = process::family(root).into_iter().map(|pid| Pid::from(pid as usize)).collect();
        // Former members are refreshed too, since that is how sysinfo forgets those that have exited.
        let asked: Vec<_> =
            system.processes().keys().filter(|pid| !family.contains(pid)).chain(&family).copied().collect();
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory().with_cpu();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&asked), true, wanted);
        let members: Vec<_> = family.iter().filter_map(|pid| system.process(*pid)).collect();
        let megabytes = members.iter().map(|member| member.memory()).sum::<u64>() / 1_000_000;
        let cpu = members.iter().map(|member| member.cpu_usage()).sum::<f32>().abs();
        let memory =
            format!("{megabytes} MB in {} {}", members.len(), if members.len() == 1 { "process" } else { "processes" });
        *last = Some((root, system));
        text::dotted(&[&memory, &if has_cpu { format!("{cpu:.0}% CPU") } else { String::new() }])
    }
}

fn stretch(change: &Change) -> (i64, &'static str) {
    let kind = match (change.color, change.activity) {
        (Color::Green, Activity::Working | Activity::Background) => "working",
        (Color::Green, Activity::Done) => "waiting",
        (Color::Green | Color::Pink | Color::None, _) => "resting",
        _ => "waiting",
    };
    (change.ms, kind)
}

pub fn detail(app: &AppHandle, engine: &Engine, key: String) -> Result<Detail> {
    let tab = shared(app).board.tab(engine, &key)?;
    let explanation = views::explain(engine, &tab);
    Ok(Detail {
        folder: shared(app).board.tile(&key)?.folder.clone(),
        terminal: explanation.row.terminal,
        resume_command: launch::resume_line(engine, &sessions::of_tab(engine, &tab)).ok(),
        usage: app.state::<UsageMeter>().read(tab.owner.process.id.pid),
        timeline: explanation.changes.iter().map(stretch).collect(),
        decided_by: explanation.decided_by,
        evidence: explanation.evidence,
    })
}

/// Returns what the panel was opened for, once.
pub fn wanted(app: &AppHandle) -> PanelTarget {
    std::mem::take(&mut app.state::<Wanted>().0.lock())
}
