//! tmux: the pane's title through the tty, the window's colour and the jump through the server.
//!
//! A pane is always found by its tty. `TMUX_PANE` is inherited, so it can name another.

mod layout;
mod opener;
mod socket;
mod theme;
mod viewers;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::process::Command;
use std::time::Duration;

use theme::FORMATS;

use super::opener::callers_ttys;
use super::{
    Feature, Front, Identity, Jump, Kind, Launch, Look, Needs, Spot, Terminal, Tinting, Viewer, outermost, window_title,
};
use crate::process::{Kernel, Pid, Table, Tty, far_side, own_pid};
use crate::status::{Color, Rgb};
use crate::{ErrorKind, Result, child, clock, refusal};

pub const KIND: Kind = Kind {
    variables: &["TMUX"],
    tab_variables: &["TMUX", "TMUX_PANE"],
    features: &[Feature::Color, Feature::Layout],
    launch: Some(Launch { keeps_place: true, ..Launch::new::<Tmux>("tmux", 90, Needs::Nothing) }),
    ..Kind::new::<Tmux>("tmux")
};
const TIMEOUT: Duration = Duration::from_secs(3);
/// This is shorter than a notification's delay, so that a user who sends a prompt and leaves is still told.
const JUST_TYPED_SECONDS: u64 = 3;
/// A command line is sent to the server in one message of at most 16 KiB.
const BYTES_PER_CALL: usize = 12_000;
/// This option holds the window's colour for the user's own formats, and marks the window as painted by us.
const COLOR_OPTION: &str = "@dotbar_color";
/// A jump that finds no client leaves the session here, for the client that is started for it.
const WANTED_OPTION: &str = "@dotbar_wanted";
/// Each style that we set, where its earlier value is kept, and what we add to the colour.
const STYLES: [(&str, &str, &str); 2] = [
    ("window-status-style", "@dotbar_was_style", ""),
    ("window-status-current-style", "@dotbar_was_current_style", ",bold,underscore"),
];

struct Tmux {
    socket: String,
    /// The pid is 0 if it is not known.
    server_pid: Pid,
}

/// tmux takes an argument that ends in `;` for the end of a command.
fn word(text: &str) -> String {
    text.strip_suffix(';').map_or_else(|| text.to_owned(), |rest| format!(r"{rest}\;"))
}

/// `None` unsets the option. With `-q`, a window that has closed meanwhile does not stop the commands after this one.
fn set_option(window: &str, name: &str, value: Option<&str>) -> Vec<String> {
    let words = ["set-option", if value.is_some() { "-wq" } else { "-wqu" }, "-t", window, name];
    words.into_iter().chain(value).map(word).collect()
}

struct Client {
    tty: String,
    /// The tty by which its terminal knows it.
    outer_tty: Option<Tty>,
    /// The terminal that the client runs in.
    outer: Box<dyn Terminal>,
    identity: Identity,
    session: String,
    last_active: u64,
    is_control: bool,
    /// The pane that it shows.
    pane_tty: String,
    pane: String,
    /// Without `focus-events` tmux calls every client focused, so then only typing shows that the user is there.
    is_focused: bool,
}

impl Tmux {
    /// Without `-u`, a caller with no UTF-8 locale gets `_` in place of each character that is not plain ASCII.
    fn command(&self) -> Result<Command> {
        // The server's own program comes first, since a client of another release may not be able to talk to it.
        let own = Kernel.executable(self.server_pid).filter(|path| path.ends_with("tmux") && path.is_file());
        let mut command = Command::new(own.map_or_else(|| child::find("tmux"), Ok)?);
        command.args(["-u", "-S", &self.socket]).env_remove("TMUX").env_remove("TMUX_PANE");
        Ok(command)
    }

    fn run(&self, arguments: &[impl AsRef<OsStr>]) -> Result<String> {
        child::run(self.command()?.args(arguments), TIMEOUT)
    }

    /// Returns these fields of each row. A field may hold tabs and line breaks, so a mark that none holds ends it.
    fn list<const N: usize>(&self, command: &[&str], fields: [&str; N]) -> Result<Vec<[String; N]>> {
        let mark = format!("<{}>", clock::now().ns);
        let format = fields.map(|field| format!("#{{{field}}}{mark}")).concat();
        let output = self.run(&[command, &["-F", &format]].concat())?;
        let cells: Vec<_> = output.trim_end().split_terminator(&mark).map(str::to_owned).collect();
        let mut rows = cells.as_chunks::<N>().0.to_vec();
        // Each row but the first starts with the line break that ended the one before.
        rows.iter_mut().for_each(|row| row[0] = row[0].trim_start().to_owned());
        Ok(rows)
    }

    /// Runs them in as few calls as will hold them.
    fn run_all(&self, commands: Vec<Vec<String>>) -> Result<()> {
        let mut call = Vec::new();
        for command in commands {
            let bytes: usize = call.iter().chain(&command).map(|word: &String| word.len() + 1).sum();
            if bytes > BYTES_PER_CALL && !call.is_empty() {
                self.run(&std::mem::take(&mut call))?;
            }
            call.extend(command.into_iter().chain([";".to_owned()]));
        }
        if call.is_empty() { Ok(()) } else { self.run(&call).map(drop) }
    }

    /// Returns a window option's value where `which` says, and not one that is inherited there.
    fn option(&self, which: &[&str]) -> Result<Option<String>> {
        let said = self.run(&[&["show-options", "-wqv"], which].concat())?;
        Ok(Some(said.trim_end_matches('\n').to_owned()).filter(|value| !value.is_empty()))
    }

    /// Returns the commands that give a window this colour, or that give it back its own styles.
    fn recolor(&self, window: &str, color: Option<Rgb>, is_painted: bool) -> Result<Vec<Vec<String>>> {
        let mut commands = Vec::new();
        let mut set = |name: &str, value: Option<String>| commands.push(set_option(window, name, value.as_deref()));
        for (name, was, _) in STYLES {
            if color.is_none() {
                set(name, self.option(&["-t", window, was])?);
                set(was, None);
            } else if !is_painted {
                set(was, self.option(&["-t", window, name])?);
            }
        }
        set(COLOR_OPTION, color.map(String::from));
        if let Some(color) = color {
            STYLES.into_iter().for_each(|(name, _, extra)| set(name, Some(style(color) + extra)));
        }
        Ok(commands)
    }

    /// Returns the pane's tty, session, window and id, once for each session that has it. The list is never empty.
    fn places_of(&self, tty: &Tty) -> Result<Vec<[String; 4]>> {
        let mut places = self.list(&["list-panes", "-a"], ["pane_tty", "session_id", "window_id", "pane_id"])?;
        places.retain(|[pane_tty, ..]| Tty::parse(pane_tty).as_ref() == Some(tty));
        let inherited =
            || refusal!("tmux has no pane on {tty}"; "restart the agent without the TMUX variable that it inherited");
        Some(places).filter(|places| !places.is_empty()).ok_or_else(inherited)
    }

    fn clients(&self) -> Result<Vec<Client>> {
        let fields = [
            "client_tty",
            "client_pid",
            "session_id",
            "client_activity",
            "client_control_mode",
            "pane_tty",
            "pane_id",
            "client_flags",
            "focus-events",
        ];
        let client = |[tty, pid, session, active, control, pane_tty, pane, flags, hears_focus]: [String; 9]| {
            let last_active: u64 = active.parse().ok()?;
            let has_just_typed = last_active.abs_diff(clock::now().ms as u64 / 1000) <= JUST_TYPED_SECONDS;
            let (pid, is_control) = (pid.parse().ok()?, control == "1");
            let variables = Kernel.inherited_environment(pid);
            // The client of a laptop that sleeps stays focused.
            let is_focus_known = hears_focus == "1" && !far_side::has(&variables);
            let is_focused = flags.contains("focused") && (is_focus_known || has_just_typed);
            let identity = Identity::of(&variables);
            let outer = identity.terminal();
            let outer_tty = Kernel.process(pid).and_then(|client| outermost(&client).tty).or_else(|| Tty::parse(&tty));
            Some(Client {
                tty,
                outer_tty,
                outer,
                identity,
                session,
                last_active,
                is_control,
                pane_tty,
                pane,
                is_focused,
            })
        };
        let clients = self.list(&["list-clients"], fields)?.into_iter().filter_map(client);
        // A control client shows the user nothing, unless its terminal embeds the panes.
        Ok(clients.filter(|client| !client.is_control || client.outer.app().is_some()).collect())
    }

    fn latest_client(&self) -> Option<Client> {
        self.clients().ok()?.into_iter().max_by_key(|client| client.last_active)
    }

    /// The session from whose popup or key binding we were run. Those are the server's children that are in no pane.
    fn invoking_session(&self) -> Result<Option<String>> {
        let prefix = format!("{},{},", self.socket, self.server_pid);
        let session = std::env::var("TMUX").ok().and_then(|value| Some(format!("${}", value.strip_prefix(&prefix)?)));
        if session.is_none() || !Kernel.ancestry(own_pid()).any(|above| above.id.pid == self.server_pid) {
            return Ok(None);
        }
        let (panes, own) = (self.list(&["list-panes", "-a"], ["pane_tty"])?, callers_ttys());
        Ok(session.filter(|_| !panes.iter().filter_map(|[tty]| Tty::parse(tty)).any(|tty| own.contains(&tty))))
    }

    /// The tty of the client whose key opened the latest popup. No format tells that, and keys that are typed into a
    /// popup do not count as their client's activity, so it is taken from the server's messages.
    fn popups_client(&self) -> Option<String> {
        let messages = self.run(&["show-messages"]).ok()?;
        // The newest comes first, as in `21:57: /dev/pts/1 key N: display-popup -E sh`.
        let (who, _) = messages.lines().find_map(|line| line.split_once(": display-popup"))?;
        Some(who.split_once(" key ")?.0.rsplit(' ').next()?.to_owned())
    }

    fn is_in_sight(&self, client: &Client, may_script: bool) -> Result<bool> {
        if client.is_control {
            return client.outer.shows_embedded_pane(&client.pane, may_script);
        }
        let (outer, Some(own)) = (&client.outer, client.outer_tty.clone()) else { return Ok(false) };
        if outer.server() == self.server() {
            return Ok(client.is_focused);
        }
        match outer.front(std::slice::from_ref(&own), may_script) {
            Ok(Front::Tab(front)) => Ok(front == own),
            Ok(Front::Elsewhere) => Ok(false),
            // If a scripted terminal does not say, the client could be in any of its tabs.
            said if outer.app().is_some() => said.map(|_| false),
            _ => Ok(client.is_focused && !outer.is_behind()),
        }
    }
}

fn style(color: Rgb) -> String {
    format!("bg={color},fg={}", color.ink())
}

impl Terminal for Tmux {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn detect(identity: &Identity) -> Option<Self> {
        // A terminal that was started from a pane has TMUX too, but says who it is.
        let term = identity.get("TERM");
        let is_another = identity.has_own_term() || !matches!(identity.get("TERM_PROGRAM"), "" | "tmux");
        if is_another && !term.starts_with("screen") && !term.starts_with("tmux") {
            return None;
        }
        let mut parts = identity.get("TMUX").rsplitn(3, ',').skip(1);
        Some(Self { server_pid: parts.next()?.parse().ok()?, socket: parts.next()?.to_owned() })
    }

    /// tmux drops a title that holds a character which its C library does not know, as the pink heart
    /// is for many. So one without the newest emoji goes first.
    fn codes(&self, look: &Look) -> String {
        let is_recent = |letter: char| ('\u{1fa70}'..='\u{1faff}').contains(&letter);
        let fallback =
            look.title.contains(is_recent).then(|| look.title.replace(Color::Pink.dot(), "🌸").replace(is_recent, ""));
        fallback.iter().chain([&look.title]).map(|title| window_title(title)).collect()
    }

    fn server(&self) -> Option<String> {
        Some(format!("tmux {}", self.socket))
    }

    fn tint(&self, tinting: &Tinting) -> Result<()> {
        let [(format, was_format), (current_format, was_current_format)] = FORMATS;
        let fields = [
            "pane_tty",
            "window_id",
            COLOR_OPTION,
            STYLES[0].0,
            format,
            was_format,
            current_format,
            was_current_format,
        ];
        let mut panes: BTreeMap<_, Vec<Tty>> = BTreeMap::new();
        for [tty, window @ ..] in self.list(&["list-panes", "-a"], fields)? {
            panes.entry(window).or_default().extend(Tty::parse(&tty));
        }
        let windows: Vec<_> =
            panes.into_iter().map(|(window, ttys)| (window, tinting.color_of(ttys.into_iter()))).collect();
        let mut commands = Vec::new();
        for ([window, painted, current, ..], color) in &windows {
            if !color.map_or(painted.is_empty(), |color| *painted == color.to_string() && *current == style(color)) {
                commands.extend(self.recolor(window, *color, !painted.is_empty())?);
            }
        }
        for (index, names) in FORMATS.into_iter().enumerate() {
            let marks = windows.iter().map(|([window, _, _, formats @ ..], color)| {
                (window.as_str(), color.is_some(), formats[2 * index].as_str(), formats[2 * index + 1].as_str())
            });
            commands.extend(self.mark_windows(names, marks)?);
        }
        self.run_all(commands)
    }

    /// Takes the pane of the latest client that neither tmux nor the client's own terminal knows to be out of sight.
    fn front(&self, ttys: &[Tty], may_script: bool) -> Result<Front> {
        let mut clients = self.clients()?;
        clients.sort_by_key(|client| std::cmp::Reverse(client.last_active));
        for client in &clients {
            let pane = Tty::parse(&client.pane_tty).filter(|pane| ttys.contains(pane));
            if let Some(pane) = pane
                && self.is_in_sight(client, may_script)?
            {
                return Ok(Front::Tab(pane));
            }
        }
        Ok(Front::Elsewhere)
    }

    fn selected(&self, target: &Spot, _may_script: bool) -> Option<Spot> {
        target.beside(Tty::parse(&self.latest_client()?.pane_tty))
    }

    fn viewers(&self) -> Option<Result<Vec<Viewer>>> {
        Some(self.list_viewers())
    }

    fn shown_in(&self) -> Option<Spot> {
        let client = self.latest_client().filter(|client| client.outer.server() != self.server())?;
        Some(Spot { identity: client.identity, tty: client.outer_tty? })
    }

    fn needs_consent(&self) -> bool {
        self.clients().is_ok_and(|clients| clients.iter().any(|client| client.outer.app().is_some()))
    }

    fn check(&self, tty: &Tty) -> Result<()> {
        self.places_of(tty).and_then(|_| self.check_theme())
    }

    fn focus(&self, tty: &Tty) -> Result<Jump> {
        let places = self.places_of(tty)?;
        // A window can be linked into several sessions, so each client may have its own way to it.
        let place_for = |client: &Client| places.iter().find(|[_, session, ..]| *session == client.session);
        let (clients, invoking) = (self.clients()?, self.invoking_session()?);
        let is_in_popup = invoking.is_some() && !callers_ttys().is_empty();
        let popups_client = is_in_popup.then(|| self.popups_client()).flatten();
        let client = clients.iter().max_by_key(|client| {
            let is_invoking = invoking.as_ref() == Some(&client.session);
            (is_invoking, popups_client.as_ref() == Some(&client.tty), place_for(client).is_some(), client.last_active)
        });
        let [_, session, window, pane] = client.and_then(place_for).unwrap_or(&places[0]);
        let target = format!("{session}:{window}.{pane}");
        let Some(client) = client else {
            let select = ["select-window", "-t", &target, ";", "select-pane", "-t", &target];
            self.run(&[&select[..], &[";", "set-option", "-s", WANTED_OPTION, session]].concat())?;
            let socket = shlex::try_quote(&self.socket).unwrap_or_default();
            return Err(refusal!(
                "no terminal is attached to this tmux server";
                "run: tmux -S {socket} attach -t '{session}'"
            )
            .of_kind(ErrorKind::Detached));
        };
        self.run(&["switch-client", "-c", &client.tty, "-t", &target])?;
        let outer = &client.outer;
        let raised = match &client.outer_tty {
            _ if client.is_control => outer.focus_embedded_pane(pane),
            Some(outer_tty) if outer.server() != self.server() => outer.focus(outer_tty),
            _ => Err(refusal!("its client's own terminal is unknown")),
        };
        Ok(raised.unwrap_or_else(|why| Jump::Partial(format!("The tmux pane is selected, but {why}"))))
    }
}
