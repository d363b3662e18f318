//! Tells of each row that changes: to the host, and to the user's own command.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use serde_json::{Value, json};

use crate::sessions::Session;
use crate::status::{Activity, Color, Group, Variant};
use crate::views::{self, Row};
use crate::{Engine, child, clock};

const COMMAND_TIMEOUT: Duration = Duration::from_secs(15);
/// Changes that may wait for a slow command before more are dropped.
const BACKLOG: usize = 512;

#[derive(Default)]
pub struct Reporter {
    rows: BTreeMap<String, Row>,
    /// The state of each session that the command was last told of.
    told: BTreeMap<String, State>,
    has_started: bool,
    /// It leads to a thread that runs the command for one change at a time, in order.
    runner: Option<mpsc::SyncSender<(Arc<Engine>, Row)>>,
}

/// What counts as a change of state. A working session's detail does not, since it changes with every tool call.
#[derive(PartialEq)]
struct State(Color, Variant, Activity, Group, Option<String>);

impl State {
    fn of(Row { shown, reason, .. }: &Row) -> Self {
        let reason = shown.is_urgent().then(|| reason.clone());
        Self(shown.face.color, shown.face.variant, shown.observed.activity, shown.group, reason)
    }
}

impl Reporter {
    /// Returns the rows that changed. One that has gone comes a last time, with `live` false.
    /// `read` are the sessions that were read again. `present` has every key, if any session can have gone.
    pub fn report<'a>(
        &mut self,
        engine: &Arc<Engine>,
        read: impl Iterator<Item = &'a Session>,
        present: Option<BTreeSet<String>>,
        runs_command: bool,
    ) -> Vec<Row> {
        let (now_ms, mut changes, mut news) = (clock::now().ms, Vec::new(), Vec::new());
        for session in read {
            let (key, row) = (session.key(), views::row(engine, session, now_ms));
            let is_new_state = |told: &State| *told != State::of(&row) && !row.shown.observed.is_unconfirmed_finish();
            if self.told.get(&key).is_none_or(is_new_state) {
                self.told.insert(key.clone(), State::of(&row));
                news.push(row.clone());
            }
            if self.rows.get(&key).map(gist) != Some(gist(&row)) {
                changes.push(row.clone());
            }
            self.rows.insert(key, row);
        }
        let gone = present.map(|present| Vec::from_iter(self.rows.extract_if(.., |key, _| !present.contains(key))));
        for (key, row) in gone.into_iter().flatten() {
            self.told.remove(&key);
            let gone = Row { live: false, ..row };
            news.push(gone.clone());
            changes.push(gone);
        }
        if std::mem::replace(&mut self.has_started, true)
            && runs_command
            && !engine.config.notifications.command.is_empty()
            && engine.sound_config().is_ok()
        {
            news.iter().for_each(|row| self.run_command(engine, row));
        }
        changes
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

/// A row without its count of tokens, which changes with each call of the model. Its percent stays.
fn gist(row: &Row) -> Value {
    let mut gist = json!(row);
    gist.pointer_mut("/context/used").map(Value::take);
    gist
}

fn run(engine: &Engine, row: &Row) {
    let Some((program, arguments)) = engine.config.notifications.command.split_first() else { return };
    let mut command = Command::new(engine.paths.expand(program, Path::new("")));
    if let Err(error) = child::run_with_input(command.args(arguments), &format!("{}\n", json!(row)), COMMAND_TIMEOUT) {
        engine.store.log(&format!("notifications.command: {error}"));
    }
}
