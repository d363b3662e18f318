//! Opens tmux's windows and reads its layout. What tmux calls a session is a window here, and its window is a tab.

use std::collections::HashSet;
use std::time::Duration;

use super::{Tmux, WANTED_OPTION, layout, socket, word};
use crate::process::{self, Kernel, Table, Tty};
use crate::terminals::build::{self, Builder, Cut, MadePane, NewTab, Target};
use crate::terminals::layout::{LayoutTab, LayoutWindow, NewPane, OpenPane, Panes};
use crate::terminals::opener::{callers_ttys, own_title};
use crate::terminals::{
    AttachedClient, Attachment, Identity, Jump, Opener, Restored, Scope, Spawner, Spot, Terminal, attach,
};
use crate::{Result, child, paths, refusal, text};

/// A new server first reads the user's config, which may load plugins.
const TIMEOUT: Duration = Duration::from_secs(20);
/// The least and the most columns and rows for a session that no client shows.
const SIZES: [(u32, u32); 2] = [(80, 500), (24, 200)];
const PANE_FIELDS: [&str; 9] = [
    "session_id",
    "session_name",
    "window_id",
    "window_name",
    "automatic-rename",
    "window_layout",
    "pane_id",
    "pane_tty",
    "pane_current_path",
];

/// Escapes an argument that tmux expands as a format. Before a `[`, tmux would leave `##` doubled.
fn literal(text: &str) -> String {
    word(&text.replace('#', "##").replace("#[", "##{l:[}"))
}

/// tmux stores a session's name with backslashes before some characters.
fn unescaped(name: &str) -> String {
    name.split(r"\\").map(|piece| piece.replace(r"\$", "$")).collect::<Vec<_>>().join(r"\")
}

impl Tmux {
    /// Returns `None` if no server runs.
    fn sessions(&self) -> Result<Option<Vec<[String; 3]>>> {
        match self.list(&["list-sessions"], ["session_id", "session_activity", "session_name"]) {
            Err(_) if std::os::unix::net::UnixStream::connect(&self.socket).is_err() => Ok(None),
            listed => listed.map(Some),
        }
    }

    /// Finds the caller's session, or else the one last used.
    fn current_session(&self) -> Result<Option<String>> {
        let Some(sessions) = self.sessions()?.filter(|all| !all.is_empty()) else { return Ok(None) };
        let panes = self.list(&["list-panes", "-a"], ["session_id", "pane_tty", "pane_id"])?;
        let pane_on = |own: &Tty| panes.iter().find(|[_, tty, _]| Tty::parse(tty).as_ref() == Some(own));
        let is_inside = std::env::var("TMUX").is_ok_and(|value| value.starts_with(&format!("{},", self.socket)));
        let named = std::env::var("TMUX_PANE").ok().filter(|_| is_inside);
        let own = callers_ttys().iter().find_map(pane_on).map(|[.., pane]| pane).or(named.as_ref());
        let has_caller = |id| panes.iter().any(|[session, _, pane]| session == id && Some(pane) == own);
        let shown = self.list(&["list-clients"], ["session_id"])?.concat();
        let best = sessions
            .iter()
            .max_by_key(|[id, active, _]| (has_caller(id), shown.contains(id), active.parse::<u64>().ok()));
        Ok(best.map(|[id, ..]| id.clone()))
    }

    /// tmux does not keep proportions when it resizes, so a session starts at the size at which it will be seen.
    fn size_for(&self, tabs: &[LayoutTab<NewPane>]) -> [u32; 2] {
        let clients = self.list(&["list-clients"], ["client_activity", "window_width", "window_height"]);
        let numbers =
            |row: [String; 3]| Some((row[0].parse::<u64>().ok()?, [row[1].parse().ok()?, row[2].parse().ok()?]));
        let latest = clients.unwrap_or_default().into_iter().filter_map(numbers).max();
        let saved = |axis: usize| {
            let most = tabs.iter().map(|tab| layout::extent(&tab.panes, axis == 1)).max();
            most.unwrap_or_default().clamp(SIZES[axis].0, SIZES[axis].1)
        };
        latest.map_or_else(|| [0, 1].map(saved), |(_, size)| size)
    }

    fn spawn(&self, command: &[&str], title: &str, start: &NewPane, spawner: &Spawner) -> Result<MadePane> {
        let mut tmux = self.command()?;
        tmux.args(command).args(["-d", "-P", "-F", "#{session_id} #{pane_id}"]);
        tmux.args(["-c", &literal(&start.folder.to_string_lossy())]);
        if !title.is_empty() {
            tmux.args(["-n", &literal(title)]);
        }
        tmux.arg("--");
        // tmux gives a lone word to the shell as code.
        if start.command.len() == 1 {
            tmux.args(["/bin/sh", "-c", r#"exec "$0""#]);
        }
        tmux.args(start.command.iter().map(|argument| word(argument)));
        let said = child::run(spawner.clean(&mut tmux), TIMEOUT)?;
        match said.lines().last().unwrap_or_default().split(' ').collect::<Vec<_>>()[..] {
            [session, id] => Ok(MadePane { id: id.to_owned(), holder: session.to_owned(), ..MadePane::default() }),
            _ => Err(refusal!("tmux opened no pane on {}", self.socket; "check that it starts by hand")),
        }
    }

    fn new_session(&self, taken: &[[String; 3]], tab: &NewTab, spawner: &Spawner) -> Result<MadePane> {
        let wanted = text::printable(&tab.window.name).replace(['.', ':'], "_");
        let is_free = |name: &String| !taken.iter().any(|[.., other]| unescaped(other) == *name);
        let mut variants = [wanted.clone()].into_iter().chain((2..).map(|number| format!("{wanted}-{number}")));
        let free = variants.find(is_free).unwrap_or_default();
        let name = literal(&free);
        let [width, height] = self.size_for(&tab.window.tabs).map(|cells| cells.to_string());
        let named: &[&str] = if wanted.is_empty() { &[] } else { &["-s", &name] };
        let command = [&["new-session", "-x", &width, "-y", &height], named].concat();
        Ok(MadePane { window: Some(free), ..self.spawn(&command, tab.title, tab.start, spawner)? })
    }
}

impl Builder for Tmux {
    fn tab(&self, tab: &NewTab, spawner: &Spawner) -> Result<MadePane> {
        let wanted = match tab.target {
            Target::New => None,
            Target::Current => self.current_session()?,
            Target::Of(pane) => Some(pane.holder.clone()),
        };
        let Some(sessions) = self.sessions()? else {
            socket::prepare(&self.socket)?;
            return self.new_session(&[], tab, spawner);
        };
        match wanted.filter(|id| sessions.iter().any(|[other, ..]| other == id)) {
            Some(id) => {
                let after = |window: &str| {
                    self.spawn(&["new-window", "-a", "-t", &format!("{id}:{window}")], tab.title, tab.start, spawner)
                };
                match tab.target {
                    Target::Of(pane) if pane.id.starts_with('@') => after(&pane.id),
                    _ => after("{end}"),
                }
            }
            None => self.new_session(&sessions, tab, spawner),
        }
    }

    /// The id is the window's, which the new one follows.
    fn find(&self, spot: &Spot) -> Option<MadePane> {
        let [_, holder, id, _] = self.places_of(&spot.tty).ok()?.swap_remove(0);
        Some(MadePane { id, holder, ..MadePane::default() })
    }

    fn split(&self, pane: &MadePane, cut: &Cut, start: &NewPane, spawner: &Spawner) -> Option<MadePane> {
        let (flag, extent) = if cut.stacked { ("-v", "#{pane_height}") } else { ("-h", "#{pane_width}") };
        let room: f64 = self.run(&["display-message", "-p", "-t", &pane.id, extent]).ok()?.trim().parse().ok()?;
        let borders = (cut.parts - 1) as f64;
        let kept = ((room - borders) * cut.kept).round().min(room - 2.0 * borders).max(1.0);
        let rest = (room - kept - 1.0).max(1.0).to_string();
        self.spawn(&["split-window", flag, "-l", &rest, "-t", &pane.id], "", start, spawner).ok()
    }

    fn show(&self, pane: &MadePane, _spawner: &Spawner) -> Result<Jump> {
        let panes = self.list(&["list-panes", "-a"], ["pane_id", "pane_tty"]).unwrap_or_default();
        let tty = panes.iter().find(|[id, _]| *id == pane.id).and_then(|[_, tty]| Tty::parse(tty));
        self.focus(&tty.ok_or_else(|| refusal!("its program has already ended"))?)
    }
}

impl Opener for Tmux {
    fn at(place: &str) -> Result<Self> {
        let socket = if place.is_empty() { socket::default() } else { place.to_owned() };
        child::find("tmux")?;
        socket::check(&socket)?;
        Ok(Self { socket, server_pid: 0 })
    }

    fn place(&self) -> String {
        self.socket.clone()
    }

    fn attached(&self) -> Vec<AttachedClient> {
        let clients = self.clients().unwrap_or_default();
        let sessions = if clients.is_empty() { None } else { self.sessions().ok().flatten() }.unwrap_or_default();
        let describe = |client: super::Client| {
            let [.., name] = sessions.iter().find(|[id, ..]| *id == client.session)?;
            let (terminal, place) = (self.launch_name().to_owned(), self.place());
            Some(AttachedClient {
                attachment: Attachment { terminal, place, window: unescaped(name), is_embedded: client.is_control },
                identity: client.identity,
                holder: process::holder_of(client.outer_tty.as_ref()?).map(|holder| holder.id),
                tty: client.outer_tty?,
            })
        };
        clients.into_iter().filter_map(describe).collect()
    }

    fn attach_pane(&self, to: Option<&Attachment>) -> Option<NewPane> {
        let sessions = self.sessions().ok()??;
        let session = match to {
            Some(to) => sessions.into_iter().find(|[.., name]| unescaped(name) == to.window),
            None => {
                let wanted = self.run(&["show-options", "-sqv", WANTED_OPTION]).unwrap_or_default();
                sessions.into_iter().max_by_key(|[id, ..]| id == wanted.trim())
            }
        };
        let ([id, ..], program) = (session?, self.command().ok()?.get_program().to_string_lossy().into_owned());
        let embedded = to.is_some_and(|to| to.is_embedded).then_some("-CC");
        let words = [&program, "-S", &self.socket].into_iter().chain(embedded).chain(["attach", "-t", &id]);
        Some(attach::pane_with(words.map(str::to_owned)))
    }

    fn started_from(&self) -> Option<Identity> {
        Kernel.environment(self.server_pid).map(|variables| Identity::of(&variables))
    }

    fn read(&self, scope: Scope) -> Result<Vec<LayoutWindow<OpenPane>>> {
        let current = self.current_session()?;
        let current = current.ok_or_else(|| refusal!("no tmux session runs on {}", self.socket; "start one"))?;
        // A single listing makes sure that the layouts and the panes are of the same moment.
        let mut rows = self.list(&["list-panes", "-a"], PANE_FIELDS)?;
        rows.retain(|[session, ..]| scope == Scope::All || *session == current);
        let seen = |[.., tty, folder]: &[String; 9]| OpenPane {
            tty: Tty::parse(tty),
            folder: if folder.is_empty() { paths::home().unwrap_or_default() } else { folder.into() },
        };
        let tab = |panes: &[[String; 9]]| {
            let [_, _, _, name, is_automatic, layout, ..] = &panes[0];
            let mut numbered = |number: &u32| panes.iter().find(|row| row[6] == format!("%{number}")).map(seen);
            // A layout that leaves a pane out, as a later tmux's might, must not lose it.
            let in_a_row =
                || Panes::Split { stacked: false, parts: panes.iter().map(|row| (1, Panes::One(seen(row)))).collect() };
            let laid_out = layout::parse(layout).and_then(|layout| layout.filter_map(&mut numbered));
            let count = panes.iter().map(|row| &row[6]).collect::<HashSet<_>>().len();
            LayoutTab {
                title: if is_automatic == "1" { String::new() } else { own_title(name) },
                panes: laid_out.filter(|found| found.list().len() == count).unwrap_or_else(in_a_row),
            }
        };
        // Grouped sessions and linked windows show one window several times. The eldest session keeps it.
        let mut sessions: Vec<_> = rows.chunk_by(|one, next| one[0] == next[0]).collect();
        sessions.sort_by_key(|rows| (rows[0][0].len(), &rows[0][0]));
        let mut counted = HashSet::new();
        let windows = sessions.into_iter().map(|rows| {
            let tabs = rows.chunk_by(|one, next| one[2] == next[2]).filter(|panes| counted.insert(panes[0][2].clone()));
            LayoutWindow { name: unescaped(&rows[0][1]), tabs: tabs.map(tab).collect() }
        });
        Ok(windows.filter(|window| !window.tabs.is_empty()).collect())
    }

    fn restore(&self, window: &LayoutWindow<NewPane>, spawner: &Spawner) -> Result<Restored> {
        // A server that has hung is found once, not once for each pane.
        self.sessions()?;
        build::restore(self, window, spawner)
    }
}
