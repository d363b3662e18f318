//! Tells of each row that changes: to the host, and to the user's own command.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use serde_json::json;

use crate::process::Tty;
use crate::sessions::Session;
use crate::views::{self, Row};
use crate::{Engine, child, clock};

const COMMAND_TIMEOUT: Duration = Duration::from_secs(15);
/// Changes that may wait for a slow command before more are dropped.
const BACKLOG: usize = 512;

#[derive(Default)]
pub struct Reporter {
    rows: BTreeMap<String, Row>,
    has_started: bool,
    /// It leads to a thread that runs the command for one change at a time, in order.
    runner: Option<mpsc::SyncSender<(Arc<Engine>, Row)>>,
}

/// What counts as a change of state. A working session's detail does not, since it changes with every tool call.
fn state(row: &Row) -> impl PartialEq {
    (row.live, row.color, row.variant, row.activity, row.shown.group, row.shown.is_urgent().then_some(&row.reason))
}

impl Reporter {
    /// Returns the rows that changed. One that has gone comes a last time, with `live` false.
    /// Only the tabs in `reread` can have a new row.
    pub fn report<'a>(
        &mut self,
        engine: &Arc<Engine>,
        sessions: impl Iterator<Item = &'a Session>,
        reread: &BTreeSet<Tty>,
        runs_command: bool,
    ) -> Vec<Row> {
        let (now_ms, mut before, mut changes) = (clock::now().ms, std::mem::take(&mut self.rows), Vec::new());
        for session in sessions {
            let is_untouched = session.tty.as_ref().is_some_and(|tty| !reread.contains(tty));
            let row = match before.remove(&session.key()) {
                Some(row) if is_untouched => row,
                known => {
                    let row = views::row(engine, session, now_ms);
                    let is_new_state = known.as_ref().is_none_or(|known| state(known) != state(&row));
                    if is_new_state || json!(known) != json!(row) {
                        changes.push((is_new_state, row.clone()));
                    }
                    row
                }
            };
            self.rows.insert(session.key(), row);
        }
        changes.extend(before.into_values().map(|row| (true, Row { live: false, ..row })));
        if std::mem::replace(&mut self.has_started, true)
            && runs_command
            && !engine.config.notifications.command.is_empty()
            && engine.sound_config().is_ok()
        {
            changes.iter().filter(|(is_new_state, _)| *is_new_state).for_each(|(_, row)| self.run_command(engine, row));
        }
        changes.into_iter().map(|(_, row)| row).collect()
    }

    fn run_command(&mut self, engine: &Arc<Engine>, row: &Row) {
        let runner = self.runner.get_or_insert_with(|| {
            let (runner, changes) = mpsc::sync_channel::<(Arc<Engine>, Row)>(BACKLOG);
            std::thread::spawn(move || changes.into_iter().for_each(|(engine, row)| run(&engine, &row)));
            runner
        });
        if runner.try_send((engine.clone(), row.clone())).is_err() {
            engine.store.log("notifications.command is too slow, so a change was dropped");
        }
    }
}

fn run(engine: &Engine, row: &Row) {
    let Some((program, arguments)) = engine.config.notifications.command.split_first() else { return };
    let mut command = Command::new(engine.paths.expand(program, Path::new("")));
    if let Err(error) = child::run_with_input(command.args(arguments), &format!("{}\n", json!(row)), COMMAND_TIMEOUT) {
        engine.store.log(&format!("notifications.command: {error}"));
    }
}
