//! A display, a session bus and a window manager of the test's own.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::Once;

use dotbar_rig::{Job, Sandbox, Started, wait_eq, wait_for, wait_until};
use parking_lot::{Mutex, MutexGuard};
use rustix::process::{Pid, Signal, kill_process};

pub const WIDTH: usize = 1280;
pub const HEIGHT: usize = 800;

pub const GREEN: u32 = 0x00c853;
pub const LIGHTBLUE: u32 = 0x00b0f0;
pub const YELLOW: u32 = 0xffcc00;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

impl Rect {
    pub fn middle(self) -> (usize, usize) {
        (self.x + self.width / 2, self.y + self.height / 2)
    }
}

pub struct Screen {
    /// The window manager comes first.
    services: Vec<Started>,
    pub sandbox: Sandbox,
    /// Tests take turns, because software rendering is slow even with one display.
    _turn: MutexGuard<'static, ()>,
}

/// Starts a server and returns the address that it prints once it is ready.
fn serve(sandbox: &Sandbox, command: &mut Command) -> (Started, String) {
    let mut server = sandbox.spawn(command.stdout(Stdio::piped()).stderr(Stdio::null()));
    let mut address = String::new();
    BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut address).unwrap();
    (server, address.trim().to_owned())
}

impl Screen {
    pub fn start() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock();
        let sandbox = Sandbox::default().with(&[
            ("NO_AT_BRIDGE", "1"),
            ("LIBGL_ALWAYS_SOFTWARE", "1"),
            ("GTK_THEME", "Adwaita:dark"),
        ]);
        // Xvfb makes no socket file, so it cannot replace that of the machine's own display.
        let size = format!("{WIDTH}x{HEIGHT}x24");
        let (display, number) = serve(
            &sandbox,
            sandbox.command("Xvfb").args(["-displayfd", "1", "-nolisten", "unix", "-noreset", "-screen", "0", &size]),
        );
        // The bus starts no services, so no portal or keyring comes up behind the test's back.
        let policy = r#"<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>"#;
        let config = format!(
            "<busconfig><type>session</type><listen>unix:path={}</listen>{policy}</busconfig>",
            sandbox.unique("bus").display()
        );
        let config = sandbox.write(sandbox.unique("bus-config"), config);
        let (bus, address) = serve(
            &sandbox,
            sandbox.command("dbus-daemon").args(["--nofork", "--print-address", "--config-file"]).arg(config),
        );
        let runtime = sandbox.root.join("tmp").display().to_string();
        let sandbox = sandbox.with(&[
            ("DISPLAY", &format!(":{number}")),
            ("DBUS_SESSION_BUS_ADDRESS", &address),
            ("XDG_RUNTIME_DIR", &runtime),
        ]);
        let manager = sandbox.spawn(
            sandbox
                .command("openbox")
                .args(["--startup", "sh -c 'touch ~/managed'"])
                .stdout(Stdio::null())
                .stderr(Stdio::null()),
        );
        wait_until("the window manager", || sandbox.home.join("managed").exists());
        take_screenshot_on_panic(&sandbox);
        Self { services: vec![manager, bus, display], sandbox, _turn: turn }
    }

    /// From now on no window can open or get the focus.
    pub fn hang_window_manager(&self) {
        kill_process(Pid::from_child(&self.services[0].0), Signal::STOP).unwrap();
    }

    pub fn xdotool(&self, arguments: &str) -> String {
        self.sandbox.run(Job::shell(&format!("xdotool {arguments}"))).stdout.trim().to_owned()
    }

    /// Presses keys in turn, as in `Down ctrl+s`.
    pub fn press(&self, keys: &str) {
        self.xdotool(&format!("key {keys}"));
    }

    pub fn type_text(&self, text: &str) {
        self.sandbox.run(Job::new(&["xdotool", "type", "--", text])).ok();
    }

    pub fn clipboard(&self) -> String {
        self.sandbox.run(Job::shell("xclip -o -selection clipboard")).stdout
    }

    /// Returns the id of the visible window with this title.
    pub fn window(&self, title: &str) -> Option<String> {
        self.xdotool(&format!("search --onlyvisible --name '^{title}$'")).lines().next().map(str::to_owned)
    }

    pub fn activate(&self, title: &str) {
        self.xdotool(&format!("windowactivate --sync {}", self.window(title).unwrap()));
    }

    #[track_caller]
    pub fn has_keyboard(&self, title: &str) {
        let window = wait_for(title, || self.window(title));
        wait_eq(|| self.xdotool("getactivewindow"), window.as_str());
    }

    /// Returns the place of the window with this title, if it shows.
    pub fn find_rect(&self, title: &str) -> Option<Rect> {
        let about = self.sandbox.run(Job::new(&["xwininfo", "-id", &self.window(title)?])).stdout;
        let number = |name: &str| about.lines().find_map(|line| line.trim().strip_prefix(name)?.trim().parse().ok());
        Some(Rect {
            x: number("Absolute upper-left X:")?,
            y: number("Absolute upper-left Y:")?,
            width: number("Width:")?,
            height: number("Height:")?,
        })
    }

    /// Waits for the window with this title to show, and returns its place.
    #[track_caller]
    pub fn rect(&self, title: &str) -> Rect {
        wait_for(title, || self.find_rect(title))
    }

    /// Returns three bytes for each pixel: red, green and blue.
    pub fn pixels(&self, Rect { x, y, width, height }: Rect) -> Vec<u8> {
        let crop = format!("{width}x{height}+{x}+{y}");
        self.sandbox
            .command("import")
            .args(["-silent", "-window", "root", "-crop", &crop, "-depth", "8", "rgb:-"])
            .output()
            .unwrap()
            .stdout
    }

    /// Returns the middle of what has exactly this colour.
    pub fn find_color(&self, within: Rect, color: u32) -> Option<(usize, usize)> {
        let pixels = self.pixels(within);
        let found: Vec<_> = pixels
            .chunks(3)
            .enumerate()
            .filter(|(_, pixel)| *pixel == &color.to_be_bytes()[1..])
            .map(|(index, _)| index)
            .collect();
        let middle = |of: &dyn Fn(usize) -> usize| found.iter().map(|&index| of(index)).sum::<usize>() / found.len();
        (found.len() >= 8).then(|| {
            (within.x + middle(&|index| index % within.width), within.y + middle(&|index| index / within.width))
        })
    }

    /// Waits for a window to show this colour, and returns where it does.
    #[track_caller]
    pub fn shows_color(&self, title: &str, color: u32) -> (usize, usize) {
        wait_for(&format!("#{color:06x} in {title}"), || self.find_color(self.rect(title), color))
    }

    pub fn point(&self, (x, y): (usize, usize)) {
        self.xdotool(&format!("mousemove {x} {y}"));
    }

    pub fn click(&self, at: (usize, usize)) {
        self.point(at);
        self.xdotool("click 1");
    }
}

/// The picture goes to `target/tmp`. A panic hook takes it, because by the time of a drop the windows have gone.
fn take_screenshot_on_panic(sandbox: &Sandbox) {
    static CAMERA: Mutex<Option<Command>> = Mutex::new(None);
    static HOOK: Once = Once::new();
    *CAMERA.lock() = Some(sandbox.command("import"));
    HOOK.call_once(|| {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            let test = std::thread::current().name().unwrap_or_default().replace("::", "-");
            let path = format!("{}/{test}.png", env!("CARGO_TARGET_TMPDIR"));
            let camera = CAMERA.lock().take();
            camera.map(|mut import| import.args(["-silent", "-window", "root", &path]).status());
            report(panic);
        }));
    });
}
