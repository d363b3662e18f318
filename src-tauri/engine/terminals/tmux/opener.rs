//! Opens tmux's windows and reads its layout. What tmux calls a session is a window here, and its window is a tab.

use std::collections::HashSet;
use std::time::Duration;

use super::{LAUNCH, Tmux, layout, socket, word};
use crate::process::Tty;
use crate::terminals::build::{self, Builder, Cut};
use crate::terminals::layout::{NewPane, OpenPane, Panes, Tab, Window};
use crate::terminals::opener::{callers_ttys, own_title};
use crate::terminals::{Jump, OpenIn, Opener, Restored, Scope, Spawner, Terminal};
use crate::{Result, child, clock, paths, refusal, text};

/// A new server first reads the user's config, which may load plugins.
const TIMEOUT: Duration = Duration::from_secs(20);
/// The least and the most columns and rows for a session that no client shows.
const SIZES: [(u32, u32); 2] = [(80, 500), (24, 200)];

/// Escapes an argument that tmux expands as a format. Before a `[`, tmux would leave `##` doubled.
fn literal(text: &str) -> String {
    word(&text.replace('#', "##").replace("#[", "##{l:[}"))
}

/// tmux stores a session's name with backslashes before some characters.
fn unescaped(name: &str) -> String {
    name.split(r"\\").map(|piece| piece.replace(r"\$", "$")).collect::<Vec<_>>().join(r"\")
}

impl Tmux {
    /// Works as `list` does, for fields that may hold tabs and line breaks.
    fn table<const N: usize>(&self, command: &[&str], fields: [&str; N]) -> Result<Vec<[String; N]>> {
        let mark = format!("<{}>", clock::now().ns);
        let format = fields.map(|field| format!("#{{{field}}}{mark}")).concat();
        let output = self.run(&[command, &["-F", &format]].concat())?;
        let cells: Vec<_> = output.split(&mark).collect();
        // Each row but the first starts with the line break that ended the one before.
        let row = |row: &[&str]| {
            std::array::from_fn(|index| if index == 0 { row[0].trim_start() } else { row[index] }.to_owned())
        };
        Ok(cells.chunks_exact(N).map(row).collect())
    }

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
        let holding = |is_it: &dyn Fn(&[String; 3]) -> bool| {
            Some(panes.iter().filter(|pane| is_it(pane)).map(|[session, ..]| session).collect::<Vec<_>>())
                .filter(|found| !found.is_empty())
        };
        let mut ttys = callers_ttys().into_iter();
        let by_tty = ttys.find_map(|own| holding(&|[_, tty, _]| Tty::parse(tty).as_ref() == Some(&own)));
        let is_inside = std::env::var("TMUX").is_ok_and(|value| value.starts_with(&format!("{},", self.socket)));
        let named = std::env::var("TMUX_PANE").ok().filter(|_| is_inside);
        let callers = by_tty.or_else(|| holding(&|[.., pane]| Some(pane) == named.as_ref())).unwrap_or_default();
        let shown = self.list(&["list-clients"], ["session_id"])?.concat();
        let rank =
            |[id, active, _]: &&[String; 3]| (callers.contains(&id), shown.contains(id), active.parse::<u64>().ok());
        Ok(sessions.iter().max_by_key(rank).map(|[id, ..]| id.clone()))
    }

    /// tmux does not keep proportions when it resizes, so a session starts at the size at which it will be seen.
    fn size_for(&self, tabs: &[Tab<NewPane>]) -> [u32; 2] {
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
}

#[derive(Clone)]
struct MadePane {
    session: String,
    id: String,
    tty: Option<Tty>,
}

struct TabBuilder<'a> {
    tmux: &'a Tmux,
    spawner: &'a Spawner,
    /// The session has no id until it is made.
    id: Option<String>,
    name: String,
    size: [u32; 2],
}

impl TabBuilder<'_> {
    fn spawn(&self, command: &[&str], title: &str, start: &NewPane) -> Result<MadePane> {
        let mut words: Vec<_> = command.iter().map(|&word| word.to_owned()).collect();
        words.extend(["-d", "-P", "-F", "#{session_id} #{pane_id} #{pane_tty}", "-c"].map(str::to_owned));
        words.push(literal(&start.folder.to_string_lossy()));
        if !title.is_empty() {
            words.extend(["-n".to_owned(), literal(title)]);
        }
        words.push("--".to_owned());
        // tmux gives a lone word to the shell as code.
        if start.command.len() == 1 {
            words.extend(["/bin/sh", "-c", r#"exec "$0""#].map(str::to_owned));
        }
        words.extend(start.command.iter().map(|argument| word(argument)));
        let said = child::run(self.spawner.clean(&mut self.tmux.command(&words)?), TIMEOUT)?;
        match said.lines().last().unwrap_or_default().split(' ').collect::<Vec<_>>()[..] {
            [session, id, tty] => Ok(MadePane { session: session.to_owned(), id: id.to_owned(), tty: Tty::parse(tty) }),
            _ => Err(refusal!("tmux opened no pane on {}", self.tmux.socket; "check that it starts by hand")),
        }
    }

    fn begin(&self, taken: &[[String; 3]], title: &str, start: &NewPane) -> Result<MadePane> {
        let wanted = text::printable(&self.name).replace(['.', ':'], "_");
        let is_free = |name: &String| !taken.iter().any(|[.., other]| unescaped(other) == *name);
        let mut variants = [wanted.clone()].into_iter().chain((2..).map(|number| format!("{wanted}-{number}")));
        let name = literal(&variants.find(is_free).unwrap_or_default());
        let [width, height] = self.size.map(|cells| cells.to_string());
        let named: &[&str] = if wanted.is_empty() { &[] } else { &["-s", &name] };
        self.spawn(&[&["new-session", "-x", &width, "-y", &height], named].concat(), title, start)
    }
}

impl Builder for TabBuilder<'_> {
    type Pane = MadePane;

    fn tab(&mut self, title: &str, start: &NewPane) -> Result<MadePane> {
        let sessions = self.tmux.sessions()?;
        if sessions.is_none() {
            socket::prepare(&self.tmux.socket)?;
        }
        let sessions = sessions.unwrap_or_default();
        // A session ends with its last pane, whose program may have failed at once.
        let pane = match self.id.as_ref().filter(|id| sessions.iter().any(|[other, ..]| other == *id)) {
            Some(id) => self.spawn(&["new-window", "-a", "-t", &format!("{id}:{{end}}")], title, start),
            None => self.begin(&sessions, title, start),
        }?;
        self.id = Some(pane.session.clone());
        Ok(pane)
    }

    fn split(&mut self, pane: &MadePane, cut: &Cut, start: &NewPane) -> Option<Result<MadePane>> {
        let (flag, extent) = if cut.stacked { ("-v", "#{pane_height}") } else { ("-h", "#{pane_width}") };
        let room: f64 = self.tmux.run(&["display-message", "-p", "-t", &pane.id, extent]).ok()?.trim().parse().ok()?;
        let borders = (cut.parts - 1) as f64;
        let kept = ((room - borders) * cut.kept).round().min(room - 2.0 * borders).max(1.0);
        let rest = (room - kept - 1.0).max(1.0).to_string();
        Some(self.spawn(&["split-window", flag, "-l", &rest, "-t", &pane.id], "", start))
    }

    fn show(&mut self, pane: &MadePane) -> Result<Jump> {
        let tty = pane.tty.as_ref().filter(|tty| self.tmux.check(tty).is_ok());
        self.tmux.focus(tty.ok_or_else(|| refusal!("its program has already ended"))?)
    }
}

impl Opener for Tmux {
    fn launch_name(&self) -> &'static str {
        LAUNCH.name
    }

    fn place(&self) -> String {
        self.socket.clone()
    }

    fn is_readable(&self) -> bool {
        true
    }

    fn read(&self, scope: Scope) -> Result<Vec<Window<OpenPane>>> {
        let current = self.current_session()?;
        let current = current.ok_or_else(|| refusal!("no tmux session runs on {}", self.socket; "start one"))?;
        // A single listing makes sure that the layouts and the panes are of the same moment.
        let mut rows = self.table(
            &["list-panes", "-a"],
            [
                "session_id",
                "session_name",
                "window_id",
                "window_name",
                "automatic-rename",
                "window_layout",
                "pane_id",
                "pane_tty",
                "pane_current_path",
            ],
        )?;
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
            Tab {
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
            Window { name: unescaped(&rows[0][1]), tabs: tabs.map(tab).collect() }
        });
        Ok(windows.filter(|window| !window.tabs.is_empty()).collect())
    }

    fn open(&self, start: &NewPane, open_in: OpenIn, spawner: &Spawner) -> Result<Jump> {
        let id = if open_in == OpenIn::Tab { self.current_session()? } else { None };
        let name = start.folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        build::open(&mut TabBuilder { tmux: self, spawner, id, name, size: self.size_for(&[]) }, start)
    }

    fn restore(&self, window: &Window<NewPane>, spawner: &Spawner) -> Result<Restored> {
        // A server that has hung is found once, not once for each pane.
        self.sessions()?;
        let mut session =
            TabBuilder { tmux: self, spawner, id: None, name: window.name.clone(), size: self.size_for(&window.tabs) };
        build::restore(&mut session, window)
    }
}
