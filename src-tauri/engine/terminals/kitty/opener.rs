//! Opens kitty's tabs and reads its layout, by remote control where that is on.

use serde_json::{Value, json};

use super::{Kitty, items, layout, panes_of, session, tty_of};
use crate::process::{self, Kernel, Table};
use crate::terminals::build::{self, Builder, Cut, MadePane, NewTab, Target};
use crate::terminals::launch_script::LaunchScript;
use crate::terminals::layout::{LayoutTab, LayoutWindow, NewPane, OpenPane, Panes};
use crate::terminals::opener::callers_ttys;
use crate::terminals::{Identity, Jump, OpenIn, Opener, Restored, Scope, Spawner, Spot, Terminal, spawn};
use crate::{Result, refusal};

/// A resize is asked for in cells of the whole window, so it takes a few to find the right one.
const RESIZES: usize = 4;

/// Finds the caller's window, or else the one last used.
fn current(listing: &Value) -> Option<&Value> {
    let callers = callers_ttys();
    items(listing).max_by_key(|window| {
        let has_caller = panes_of(window).filter_map(tty_of).any(|tty| callers.contains(&tty));
        (has_caller, ["is_focused", "last_focused", "is_active"].map(|key| window[key] == true))
    })
}

fn alone(start: &NewPane) -> [LayoutTab<NewPane>; 1] {
    [LayoutTab { title: String::new(), panes: Panes::One(start.clone()) }]
}

fn find<'a>(listing: &'a Value, id: &str) -> Option<&'a Value> {
    let id: u64 = id.parse().ok()?;
    items(listing).flat_map(panes_of).find(|pane| pane["id"] == id)
}

/// Starts a kitty with one pane, and waits until it answers on the socket that it names to that pane.
fn start_kitty(start: &NewPane, spawner: &Spawner) -> Result<MadePane> {
    let pid = session::start(&alone(start), spawner)?;
    let answering = |child| {
        let kitty = Kitty::detect(&Identity::of(&Kernel.environment(child)?))?;
        Some(kitty.made(panes_of(&kitty.listing().ok()?[0]).next()?["id"].as_u64()?))
    };
    spawn::once_up(|| process::family(pid).into_iter().skip(1).find_map(answering))
        .ok_or_else(|| refusal!("kitty started but does not answer"; "check its `listen_on`"))
}

impl Kitty {
    fn holding(pane: &MadePane) -> Self {
        Self { socket: Some(pane.holder.clone()), ..Self::default() }
    }

    fn made(&self, id: u64) -> MadePane {
        MadePane { id: id.to_string(), holder: self.place(), ..MadePane::default() }
    }

    fn launch(&self, mut payload: Value, start: &NewPane) -> Result<MadePane> {
        // kitty expands variables in a folder, and words such as `@selection` in a command. And it calls a pane that has
        // no title by the name of its first program, which should be a shell's.
        let folder = start.folder.to_string_lossy();
        let is_plain = folder.starts_with('/') && !folder.contains('$') && start.command.is_empty();
        let launcher = (!is_plain).then(|| LaunchScript::of(start)).transpose()?;
        (payload["cwd"], payload["args"]) = match &launcher {
            Some(launcher) => (json!("/"), json!(["/bin/sh", launcher.path()])),
            None => (json!(folder), json!([])),
        };
        let id = self.ask("launch", payload)?;
        launcher.into_iter().for_each(LaunchScript::leave);
        let id = id.as_u64().or_else(|| id.as_str()?.parse().ok()).filter(|&id| id > 0);
        id.map(|id| self.made(id)).ok_or_else(|| refusal!("kitty opened no pane"; "try again"))
    }

    /// Opens a tab in the window of the pane `anchor`, or else a window.
    fn launch_tab(&self, anchor: Option<&str>, start: &NewPane) -> Result<MadePane> {
        let Some(anchor) = anchor else { return self.launch(json!({"type": "os-window"}), start) };
        match self.launch(json!({"type": "tab", "match": format!("window_id:{anchor}")}), start) {
            // Its program may have ended at once, and taken the window with it.
            Err(_) if find(&self.listing().unwrap_or_default(), anchor).is_none() => self.launch_tab(None, start),
            launched => launched,
        }
    }
}

/// Moves the border between two panes as near to the cut as kitty allows. Each try measures how far a step moves it.
fn resize(kitty: &Kitty, pair: [&str; 2], cut: &Cut) -> Option<()> {
    let (side, axis) = if cut.stacked { ("lines", "vertical") } else { ("columns", "horizontal") };
    let excess = || {
        let listing = kitty.listing().ok()?;
        let [old, new] = pair.map(|id| find(&listing, id)?[side].as_f64());
        Some(old? - (old? + new?) * cut.kept)
    };
    let (mut off, mut cells_per_step) = (excess()?, 1.0);
    for _ in 0..RESIZES {
        let steps = (-off / cells_per_step).round();
        if off.abs() <= 0.5 || steps == 0.0 {
            break;
        }
        let payload = json!({"match": format!("id:{}", pair[0]), "axis": axis, "increment": steps as i64});
        kitty.ask("resize-window", payload).ok()?;
        let now = excess()?;
        (off, cells_per_step) = (now, ((now - off) / steps).max(cells_per_step / 2.0));
    }
    Some(())
}

impl Builder for Kitty {
    fn tab(&self, &NewTab { title, start, target, .. }: &NewTab, spawner: &Spawner) -> Result<MadePane> {
        let pane = if let Target::Of(pane) = target {
            Self::holding(pane).launch_tab(Some(&pane.id), start)?
        } else if let Ok(listing) = self.listing() {
            let window = current(&listing).filter(|_| matches!(target, Target::Current));
            let anchor = window.and_then(|window| Some(panes_of(window).next()?["id"].to_string()));
            self.launch_tab(anchor.as_deref(), start)?
        } else {
            start_kitty(start, spawner)?
        };
        if !title.is_empty() {
            // The title is set apart from `launch`, which takes the title `current` for a command.
            let payload = json!({"match": format!("window_id:{}", pane.id), "title": title});
            Self::holding(&pane).ask("set-tab-title", payload).ok();
        }
        Ok(pane)
    }

    fn find(&self, spot: &Spot) -> Option<MadePane> {
        Some(self.made(self.pane_on(&spot.tty).ok()?.parse().ok()?))
    }

    fn split(&self, old: &MadePane, cut: &Cut, start: &NewPane, _spawner: &Spawner) -> Option<MadePane> {
        let (kitty, tab, pane) = (Self::holding(old), format!("window_id:{}", old.id), format!("id:{}", old.id));
        let use_splits = || kitty.ask("goto-layout", json!({"match": tab, "layout": "splits"})).ok();
        if use_splits().is_none() {
            kitty.ask("set-enabled-layouts", json!({"match": tab, "layouts": ["splits", "stack"]})).ok()?;
            use_splits()?;
        }
        // An older kitty knows no `next_to`, and splits the pane that has the focus.
        kitty.ask("focus-window", json!({"match": pane})).ok()?;
        let location = if cut.stacked { "hsplit" } else { "vsplit" };
        let payload = json!({"type": "window", "match": tab, "next_to": pane, "location": location});
        let new = kitty.launch(payload, start).ok()?;
        resize(&kitty, [&old.id, &new.id], cut);
        Some(new)
    }

    fn show(&self, pane: &MadePane, _spawner: &Spawner) -> Result<Jump> {
        Self::holding(pane).raise(&pane.id)
    }
}

impl Opener for Kitty {
    fn at(_place: &str) -> Result<Self> {
        session::program().map(|_| Self::default())
    }

    fn place(&self) -> String {
        self.socket.clone().unwrap_or_default()
    }

    fn is_readable(&self) -> bool {
        self.socket.is_some()
    }

    fn read(&self, scope: Scope) -> Result<Vec<LayoutWindow<OpenPane>>> {
        let listing = self.listing()?;
        let chosen: Vec<_> = match scope {
            Scope::All => items(&listing).collect(),
            Scope::Current => current(&listing).into_iter().collect(),
        };
        let window = |window: &Value| LayoutWindow {
            name: String::new(),
            tabs: items(&window["tabs"]).filter_map(layout::tab).collect(),
        };
        Ok(chosen.into_iter().map(window).filter(|window| !window.tabs.is_empty()).collect())
    }

    fn open(&self, start: &NewPane, open_in: OpenIn, beside: Option<&Spot>, spawner: &Spawner) -> Result<Jump> {
        match self.listing() {
            Ok(_) => build::open(self, start, open_in, beside, spawner),
            Err(_) => session::start(&alone(start), spawner).map(|_| Jump::Exact),
        }
    }

    fn restore(&self, window: &LayoutWindow<NewPane>, spawner: &Spawner) -> Result<Restored> {
        if self.listing().is_ok() || session::will_listen() {
            return build::restore(self, window, spawner);
        }
        session::start(&window.tabs, spawner)?;
        let has_splits = window.tabs.iter().any(|tab| tab.panes.list().len() > 1);
        let note = "kitty's remote control is off, so each pane took half of the one before it";
        Ok(Restored { note: has_splits.then(|| note.to_owned()), ..Restored::default() })
    }
}
