//! A real pty with a shell on it, and what a terminal would make of the bytes written there.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::os::fd::OwnedFd;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rustix::fs::{Mode, OFlags};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{Action, OptionalActions, tcflow, tcgetattr, tcsetattr, tcsetwinsize};

use crate::{Job, SOCKET_VARIABLE, Sandbox, StandIn, Started};

/// The variables of a tab in iTerm2.
pub const ITERM: [(&str, &str); 3] = [
    ("TERM_PROGRAM", "iTerm.app"),
    ("TERM_PROGRAM_VERSION", "3.6.11"),
    ("ITERM_SESSION_ID", "w0t0p0:6F1C0A52-93D4-4B7E-8A10-2C5E7D9B3F64"),
];

/// What iTerm2 shows: `tab`, `window`, `colour`, `badge`, `variable`, `status`, and any `stray` bytes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effect(pub BTreeMap<&'static str, String>);

impl Effect {
    pub fn of(sent: &str) -> Self {
        let mut effect = Self::default();
        effect.apply(sent);
        effect
    }

    fn apply(&mut self, sent: &str) {
        let decoded = |text: &str| String::from_utf8(BASE64_STANDARD.decode(text).unwrap()).unwrap();
        let mut channels = [0u8; 3];
        for piece in sent.split_inclusive('\x07') {
            let body = piece.strip_prefix("\x1b]").and_then(|rest| rest.strip_suffix('\x07'));
            let (key, value) = match body.and_then(|body| body.split_once(';')) {
                Some(("1", title)) => ("tab", title.to_owned()),
                Some(("2", title)) => ("window", title.to_owned()),
                Some(("21337", status)) => ("status", status.to_owned()),
                Some(("6", "1;bg;*;default")) => ("colour", "default".to_owned()),
                Some(("6", setting)) => {
                    let index = ["red", "green", "blue"].iter().position(|name| setting.contains(name)).unwrap();
                    channels[index] = setting.rsplit(';').next().unwrap().parse().unwrap();
                    ("colour", channels.map(|channel| format!("{channel:02x}")).concat())
                }
                Some(("1337", setting)) => match setting.split_once('=').unwrap() {
                    ("SetColors", colour) => {
                        ("colour", colour.trim_start_matches("tab=").trim_start_matches("srgb:").to_owned())
                    }
                    ("SetBadgeFormat", badge) => ("badge", decoded(badge)),
                    (_, variable) => {
                        ("variable", variable.split_once('=').map_or(String::new(), |(_, value)| decoded(value)))
                    }
                },
                _ => ("stray", piece.to_owned()),
            };
            self.0.insert(key, value);
        }
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }
}

/// The terminal's end of a pty.
struct Master {
    descriptor: OwnedFd,
    unread: Vec<u8>,
    /// This many of the zero bytes that `jam` wrote are still to come.
    filler: usize,
}

impl Master {
    fn drain(&mut self) {
        let mut chunk = [0; 4096];
        while let Ok(count @ 1..) = rustix::io::read(&self.descriptor, &mut chunk) {
            for &byte in &chunk[..count] {
                if byte == 0 && self.filler > 0 { self.filler -= 1 } else { self.unread.push(byte) }
            }
        }
    }

    /// A Mac's pty holds only about five paints, so it is read all the time, as a terminal would.
    fn keep_draining(master: &Arc<Mutex<Self>>) {
        let master = Arc::downgrade(master);
        std::thread::spawn(move || {
            while master.upgrade().map(|master| master.lock().unwrap().drain()).is_some() {
                std::thread::sleep(Duration::from_millis(1));
            }
        });
    }
}

pub struct Tab {
    pub shell: StandIn,
    pub tty: String,
    // This is dropped first, since on macOS a process cannot end while its terminal holds unread output.
    master: Arc<Mutex<Master>>,
    slave: File,
    shown: RefCell<Effect>,
    unfinished: RefCell<Vec<u8>>,
    _process: Option<Started>,
}

impl Sandbox {
    pub fn tab(&self) -> Tab {
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC).unwrap();
        grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave = File::from(rustix::fs::open(ptsname(&master, Vec::new()).unwrap(), flags, Mode::empty()).unwrap());
        rustix::fs::fcntl_setfl(&master, OFlags::NONBLOCK).unwrap();
        let mut modes = tcgetattr(&slave).unwrap();
        modes.make_raw();
        tcsetattr(&slave, OptionalActions::Now, &modes).unwrap();
        let master = Arc::new(Mutex::new(Master { descriptor: master, unread: Vec::new(), filler: 0 }));
        if cfg!(target_os = "macos") {
            Master::keep_draining(&master);
        }
        let mut process = None;
        let shell = StandIn::launch(self, "shell", |program, socket| {
            let mut command = self.command(program);
            command
                .arg("--lead")
                .env(SOCKET_VARIABLE, socket)
                .stdin(slave.try_clone().unwrap())
                .stdout(slave.try_clone().unwrap());
            process = Some(Started(command.spawn().unwrap()));
        });
        Tab {
            tty: shell.tty.clone(),
            shell,
            master,
            slave,
            shown: RefCell::default(),
            unfinished: RefCell::default(),
            _process: process,
        }
    }

    /// Opens a tab with an agent in it.
    pub fn agent(&self, name: &str) -> (Tab, StandIn) {
        let tab = self.tab();
        let agent = tab.shell.start(self, Job::new(&[name]));
        (tab, agent)
    }
}

impl Tab {
    /// Returns what was written since the last call.
    pub fn read(&self) -> String {
        let mut master = self.master.lock().unwrap();
        master.drain();
        let bytes = std::mem::take(&mut master.unread);
        let mut unfinished = self.unfinished.borrow_mut();
        unfinished.extend_from_slice(&bytes);
        let whole = unfinished.iter().rposition(|&byte| byte == 7).map_or(0, |last| last + 1);
        self.shown.borrow_mut().apply(&String::from_utf8_lossy(unfinished.drain(..whole).as_slice()));
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// Returns one part of the `Effect` of all that was ever written, or `-` if that part was never touched.
    pub fn shows(&self, key: &str) -> String {
        self.read();
        self.shown.borrow().get(key).unwrap_or("-").to_owned()
    }

    /// How many bytes wait for whoever reads the terminal.
    pub fn unread_input(&self) -> u64 {
        rustix::io::ioctl_fionread(&self.slave).unwrap()
    }

    pub fn type_in(&self, keys: &str) {
        assert_eq!(rustix::io::write(&self.master.lock().unwrap().descriptor, keys.as_bytes()), Ok(keys.len()));
    }

    /// Dates the last input that was read from the tty, which is all that Dotbar learns of typing.
    pub fn set_last_input(&self, time: std::time::SystemTime) {
        self.slave.set_times(std::fs::FileTimes::new().set_accessed(time)).unwrap();
    }

    /// Stops or restarts the tty's output, as Ctrl-S and Ctrl-Q do.
    pub fn jam(&self, is_jammed: bool) {
        let mut master = self.master.lock().unwrap();
        master.drain();
        tcflow(&self.slave, if is_jammed { Action::OOff } else { Action::OOn }).unwrap();
        if !is_jammed {
            return master.drain();
        }
        // Linux refuses the next write at once, whereas a Mac takes writes until its queue is full.
        let flags = OFlags::WRONLY | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let writer = rustix::fs::open(format!("/dev/{}", self.tty), flags, Mode::empty()).unwrap();
        while rustix::io::write(&writer, &[0]) == Ok(1) {
            master.filler += 1;
        }
    }

    pub fn resize(&self, columns: u16) {
        tcsetwinsize(&self.slave, rustix::termios::Winsize { ws_row: 24, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 })
            .unwrap();
    }
}
