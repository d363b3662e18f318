//! All that the served page may ask. Nothing here answers, replies, changes a setting or gives a request's text.

use std::sync::Arc;

use anyhow::Result;
use dotbar_engine::Engine;
use dotbar_engine::views::{Board, Tile};
use serde::Serialize;
use serde_json::Value;

use crate::commands::card::{self, DrawnCard};
use crate::commands::history::{self, Listing};
use crate::commands::{argument, calls, git, network, snapshots};
use crate::state::{Shared, engine};

#[derive(Default, Serialize)]
struct InFront {
    tile: Option<Arc<Tile>>,
    summary: String,
    problem: Option<String>,
}

fn in_front(shared: &Shared) -> InFront {
    shared.board.interest.note_page();
    let of = |board: &Board| InFront {
        tile: board.tiles.iter().find(|tile| board.front.as_ref() == Some(&tile.key)).cloned(),
        summary: board.summary.clone(),
        problem: board.problem.clone(),
    };
    shared.board.latest.lock().as_ref().map(of).unwrap_or_default()
}

/// These stand in for the app's commands of the same names.
mod own {
    use super::*;

    pub fn card(shared: &Shared, engine: &Engine, key: String) -> Result<DrawnCard> {
        Ok(card::card(shared, engine, key)?.only_to_read())
    }

    pub fn history(shared: &Shared, engine: &Engine, query: String, viewer: String) -> Result<Listing> {
        history::search(shared, engine, query, viewer, |_, _| true)
    }
}

/// It takes the arguments as a JSON object, and returns the result as JSON text.
type Command = fn(&Shared, &Value) -> Result<String>;

macro_rules! allowed {
    ($($module:ident::$name:ident($($argument:ident),*);)*) => {
        pub fn command(name: &str) -> Option<Command> {
            Some(match name {
                "in_front" => |shared, _| Ok(serde_json::to_string(&in_front(shared))?),
                $(stringify!($name) => |shared, _given| {
                    let result = $module::$name(shared, &engine()?, $(argument(_given, stringify!($argument))?),*)?;
                    Ok(serde_json::to_string(&result)?)
                },)*
                _ => return None,
            })
        }
    };
}

allowed! {
    own::card(key);
    card::mark_seen(key, since_ms);
    card::open_link(url);
    card::open_ticket(key);
    card::past_card(id);
    calls::calls(key, afresh, viewer);
    calls::call(id, viewer);
    git::leftovers(with_pulls);
    git::repository(key);
    git::fetch(key);
    git::pulls(key);
    git::repo_checks(key);
    git::diff(key, path, is_whole);
    own::history(query, viewer);
    history::resume(id, agent, proxy, replacement);
    history::resume_command(id);
    snapshots::snapshots();
    snapshots::save_snapshot(name, all);
    snapshots::delete_snapshot(name);
    snapshots::restore_snapshot(name, apply, left_out);
    network::network_is_set_up();
    network::routes_in_use();
    network::routes();
    network::servers();
    network::router();
    network::copy_export(name);
}
