//! Opens kitty's tabs and reads its layout, by remote control where that is on.

use serde_json::{Value, json};

use super::{Kitty, LAUNCH, instance_of, items, layout, session, tty_of};
use crate::process::{self, Kernel, Table};
use crate::terminals::build::{self, Builder, Cut};
use crate::terminals::launch_script::LaunchScript;
use crate::terminals::layout::{NewPane, OpenPane, Panes, Tab, Window};
use crate::terminals::opener::callers_ttys;
use crate::terminals::{Identity, Jump, OpenIn, Opener, Restored, Scope, Spawner, spawn};
use crate::{Result, refusal};

/// A resize is asked for in cells of the whole window, so it takes a few to find the right one.
const RESIZES: usize = 4;

fn panes_of(window: &Value) -> impl Iterator<Item = &Value> {
    items(&window["tabs"]).flat_map(|tab| items(&tab["windows"]))
}

/// Finds the caller's window, or else the one last used.
fn current(listing: &Value) -> Option<&Value> {
    let callers = callers_ttys();
    items(listing).max_by_key(|window| {
        let has_caller = panes_of(window).filter_map(tty_of).any(|tty| callers.contains(&tty));
        (has_caller, ["is_focused", "last_focused", "is_active"].map(|key| window[key] == true))
    })
}

fn alone(start: &NewPane) -> [Tab<NewPane>; 1] {
    [Tab { title: String::new(), panes: Panes::One(start.clone()) }]
}

struct TabBuilder<'a> {
    spawner: &'a Spawner,
    /// This is `None` until a kitty has been started.
    kitty: Option<Kitty>,
    /// A pane of the window that gets the tabs.
    anchor: Option<u64>,
}

impl TabBuilder<'_> {
    fn kitty(&self) -> Result<&Kitty> {
        self.kitty.as_ref().ok_or_else(|| refusal!("kitty has not started"))
    }

    fn start(&mut self, start: &NewPane) -> Result<u64> {
        let pid = session::start(&alone(start), self.spawner)?;
        let answering = |child| {
            let kitty = instance_of(&Identity::of(&Kernel.environment(child)?))?;
            let pane = panes_of(&kitty.listing().ok()?[0]).next()?["id"].as_u64()?;
            Some((kitty, pane))
        };
        let found = spawn::once_up(|| process::family(pid).into_iter().skip(1).find_map(answering));
        let (kitty, pane) =
            found.ok_or_else(|| refusal!("kitty started but does not answer"; "check its `listen_on`"))?;
        self.kitty = Some(kitty);
        Ok(pane)
    }

    fn launch(&self, mut payload: Value, start: &NewPane) -> Result<u64> {
        // kitty expands variables in a folder, and words such as `@selection` in a command.
        let folder = start.folder.to_string_lossy();
        let is_plain = folder.starts_with('/')
            && !folder.contains('$')
            && !start.command.iter().any(|word| word.contains('$') || word.starts_with(['@', '~']));
        let launcher = (!is_plain).then(|| LaunchScript::of(start, "")).transpose()?;
        (payload["cwd"], payload["args"]) = match &launcher {
            Some(launcher) => (json!("/"), json!(["/bin/sh", launcher.path()])),
            None => (json!(folder), json!(start.command)),
        };
        let id = self.kitty()?.ask("launch", payload)?;
        launcher.into_iter().for_each(LaunchScript::leave);
        let id = id.as_u64().or_else(|| id.as_str()?.parse().ok()).filter(|&id| id > 0);
        id.ok_or_else(|| refusal!("kitty opened no pane"; "try again"))
    }

    fn cut(&self, old: u64, cut: &Cut, start: &NewPane) -> Result<u64> {
        let (kitty, tab) = (self.kitty()?, format!("window_id:{old}"));
        let use_splits = || kitty.ask("goto-layout", json!({"match": tab, "layout": "splits"}));
        use_splits().or_else(|_| {
            kitty.ask("set-enabled-layouts", json!({"match": tab, "layouts": ["splits", "stack"]}))?;
            use_splits()
        })?;
        // An older kitty knows no `next_to`, and splits the pane that has the focus.
        kitty.ask("focus-window", json!({"match": format!("id:{old}")}))?;
        let location = if cut.stacked { "hsplit" } else { "vsplit" };
        let new = self.launch(
            json!({"type": "window", "match": tab, "next_to": format!("id:{old}"), "location": location}),
            start,
        )?;
        resize(kitty, [old, new], cut);
        Ok(new)
    }
}

/// Moves the border between two panes as near to the cut as kitty allows. Each try measures how far a step moves it.
fn resize(kitty: &Kitty, pair: [u64; 2], cut: &Cut) -> Option<()> {
    let (side, axis) = if cut.stacked { ("lines", "vertical") } else { ("columns", "horizontal") };
    let excess = || {
        let listing = kitty.listing().ok()?;
        let [old, new] =
            pair.map(|id| items(&listing).flat_map(panes_of).find(|pane| pane["id"] == id)?[side].as_f64());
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

impl Builder for TabBuilder<'_> {
    type Pane = u64;

    fn tab(&mut self, title: &str, start: &NewPane) -> Result<u64> {
        let is_open = |id: &u64| {
            let listing = self.kitty().and_then(Kitty::listing).unwrap_or_default();
            items(&listing).flat_map(panes_of).any(|pane| pane["id"] == *id)
        };
        let pane = match self.anchor {
            _ if self.kitty.is_none() => self.start(start),
            Some(anchor) => match self.launch(json!({"type": "tab", "match": format!("window_id:{anchor}")}), start) {
                // Its program may have ended at once, and taken the window with it.
                Err(_) if !is_open(&anchor) => self.launch(json!({"type": "os-window"}), start),
                launched => launched,
            },
            None => self.launch(json!({"type": "os-window"}), start),
        }?;
        self.anchor = Some(pane);
        if !title.is_empty() {
            // The title is set apart from `launch`, which takes the title `current` for a command.
            self.kitty()?.ask("set-tab-title", json!({"match": format!("window_id:{pane}"), "title": title})).ok();
        }
        Ok(pane)
    }

    fn split(&mut self, pane: &u64, cut: &Cut, start: &NewPane) -> Option<Result<u64>> {
        Some(self.cut(*pane, cut, start))
    }

    fn show(&mut self, pane: &u64) -> Result<Jump> {
        self.kitty()?.raise(*pane)
    }
}

impl Opener for Kitty {
    fn launch_name(&self) -> &'static str {
        LAUNCH.name
    }

    fn place(&self) -> String {
        self.socket.clone().unwrap_or_default()
    }

    fn is_readable(&self) -> bool {
        self.socket.is_some()
    }

    fn read(&self, scope: Scope) -> Result<Vec<Window<OpenPane>>> {
        let listing = self.listing()?;
        let chosen: Vec<_> = match scope {
            Scope::All => items(&listing).collect(),
            Scope::Current => current(&listing).into_iter().collect(),
        };
        let window = |window: &Value| Window {
            name: String::new(),
            tabs: items(&window["tabs"]).filter_map(layout::tab).collect(),
        };
        Ok(chosen.into_iter().map(window).filter(|window| !window.tabs.is_empty()).collect())
    }

    fn open(&self, start: &NewPane, open_in: OpenIn, spawner: &Spawner) -> Result<Jump> {
        let Ok(listing) = self.listing() else { return session::start(&alone(start), spawner).map(|_| Jump::Exact) };
        let window = current(&listing).filter(|_| open_in == OpenIn::Tab);
        let anchor = window.and_then(|window| panes_of(window).next()?["id"].as_u64());
        build::open(&mut TabBuilder { spawner, kitty: Some(self.clone()), anchor }, start)
    }

    fn restore(&self, window: &Window<NewPane>, spawner: &Spawner) -> Result<Restored> {
        let kitty = self.listing().is_ok().then(|| self.clone());
        if kitty.is_some() || session::will_listen() {
            return build::restore(&mut TabBuilder { spawner, kitty, anchor: None }, window);
        }
        session::start(&window.tabs, spawner)?;
        let has_splits = window.tabs.iter().any(|tab| tab.panes.list().len() > 1);
        let note = "kitty's remote control is off, so each pane took half of the one before it";
        Ok(Restored { failures: Vec::new(), note: has_splits.then(|| note.to_owned()) })
    }
}
