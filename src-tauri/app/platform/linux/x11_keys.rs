//! Global shortcuts on X11. Tauri's plugin polls for them twenty times a second, which is more than all else that the idle
//! app does.
//!
//! At a shortcut the X server queues all further keys until we let them go, so none slips into the window that the user is
//! leaving.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use rustix::process::{Signal, getpid, kill_process};
use tauri::AppHandle;
use tauri_plugin_global_shortcut::{Code, Modifiers, Shortcut};
use tokio::signal::unix::{SignalKind, signal};
use x11rb::CURRENT_TIME;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::screensaver::ConnectionExt as _;
use x11rb::protocol::xproto::{Allow, AtomEnum, ConnectionExt, Grab, GrabMode, GrabStatus, Keycode, ModMask};
use x11rb::rust_connection::RustConnection;

use crate::state::report;

/// The whole desktop goes without keys meanwhile.
const LONGEST_HOLD: Duration = Duration::from_secs(3);
const LOOK_AGAIN: Duration = Duration::from_millis(3);
const MODIFIERS: [(Modifiers, ModMask); 4] = [
    (Modifiers::SHIFT, ModMask::SHIFT),
    (Modifiers::CONTROL, ModMask::CONTROL),
    (Modifiers::ALT, ModMask::M1),
    (Modifiers::SUPER, ModMask::M4),
];

struct Binding {
    key: Keycode,
    modifiers: ModMask,
    press: fn(&AppHandle),
}

struct Keyboard {
    display: RustConnection,
    root: u32,
    bindings: Mutex<Vec<Binding>>,
    /// Keys are being kept for a window that is opening.
    is_holding: Mutex<bool>,
}

static KEYBOARD: OnceLock<Option<Arc<Keyboard>>> = OnceLock::new();

/// Returns X's name for a key, up to its case. Most of the W3C's names differ from X's only by a prefix.
fn x_name(code: Code) -> String {
    let name = code.to_string();
    let other = match code {
        Code::Backquote => "grave",
        Code::Quote => "apostrophe",
        Code::Backspace => "BackSpace",
        Code::Enter => "Return",
        Code::PageUp => "Page_Up",
        Code::PageDown => "Page_Down",
        Code::CapsLock => "Caps_Lock",
        Code::NumLock => "Num_Lock",
        Code::ScrollLock => "Scroll_Lock",
        Code::PrintScreen => "Print",
        Code::AudioVolumeDown => "AudioLowerVolume",
        Code::AudioVolumeUp => "AudioRaiseVolume",
        Code::AudioVolumeMute => "AudioMute",
        Code::MediaTrackNext => "AudioNext",
        Code::MediaTrackPrevious => "AudioPrev",
        _ => ["Key", "Digit", "Arrow"].into_iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(&name),
    };
    other.replace("Numpad", "KP_").replace("Media", "Audio")
}

fn keysym(code: Code) -> Option<u32> {
    const VOID: u32 = 0xff_ffff;
    let name = x_name(code);
    let spellings = [name.to_lowercase(), name];
    spellings.iter().map(|name| *gtk::gdk::keys::Key::from_name(name)).find(|keysym| ![0, VOID].contains(keysym))
}

impl Keyboard {
    fn connect(app: &AppHandle) -> Option<Arc<Self>> {
        let (display, screen) = RustConnection::connect(None).ok()?;
        let keyboard = Arc::new(Self {
            root: display.setup().roots[screen].root,
            display,
            bindings: Mutex::default(),
            is_holding: Mutex::default(),
        });
        let (listener, app) = (keyboard.clone(), app.clone());
        std::thread::Builder::new().spawn(move || listener.listen(&app)).ok()?;
        let suspended = keyboard.clone();
        tauri::async_runtime::spawn(async move { report(suspended.let_go_while_suspended().await) });
        Some(keyboard)
    }

    fn listen(&self, app: &AppHandle) {
        let mut released = None;
        while let Ok(event) = self.display.wait_for_event() {
            match event {
                Event::KeyRelease(key) => released = Some((key.detail, key.time)),
                // A key that is held repeats as a release and a press at one instant.
                Event::KeyPress(key) if released != Some((key.detail, key.time)) => {
                    let is_held = |mask: ModMask| u16::from(key.state) & u16::from(mask) != 0;
                    let is_pressed = |bound: &&Binding| {
                        bound.key == key.detail
                            && MODIFIERS.iter().all(|&(_, mask)| is_held(mask) == bound.modifiers.contains(mask))
                    };
                    let press = self.bindings.lock().iter().find(is_pressed).map(|bound| bound.press);
                    press.inspect(|press| press(app));
                }
                _ => {}
            }
            let is_holding = self.is_holding.lock();
            if !*is_holding {
                report(self.thaw());
            }
        }
    }

    /// After Ctrl-Z nobody would thaw the keyboard, so a shortcut would freeze it for the whole desktop.
    async fn let_go_while_suspended(&self) -> Result<()> {
        let mut asked = signal(SignalKind::from_raw(Signal::TSTP.as_raw()))?;
        while asked.recv().await.is_some() {
            self.ungrab_all()?;
            self.display.ungrab_keyboard(CURRENT_TIME)?.check()?;
            let mut continued = signal(SignalKind::from_raw(Signal::CONT.as_raw()))?;
            kill_process(getpid(), Signal::STOP)?;
            continued.recv().await;
            self.bindings.lock().iter().for_each(|bound| report(self.grab(bound)));
        }
        Ok(())
    }

    fn grab(&self, &Binding { key, modifiers, .. }: &Binding) -> Result<()> {
        // To X, Caps Lock and Num Lock are modifiers too.
        for locks in [ModMask::default(), ModMask::LOCK, ModMask::M2, ModMask::LOCK | ModMask::M2] {
            self.display
                .grab_key(false, self.root, modifiers | locks, key, GrabMode::ASYNC, GrabMode::SYNC)?
                .check()?;
        }
        Ok(())
    }

    fn ungrab_all(&self) -> Result<()> {
        Ok(self.display.ungrab_key(Grab::ANY, self.root, ModMask::ANY)?.check()?)
    }

    fn thaw(&self) -> Result<()> {
        Ok(self.display.allow_events(Allow::ASYNC_KEYBOARD, CURRENT_TIME)?.check()?)
    }

    /// GTK gives the focus to a child of its window.
    fn is_focus_in(&self, title: &str) -> Result<bool> {
        let focus = self.display.get_input_focus()?.reply()?.focus;
        for window in [focus, self.display.query_tree(focus)?.reply()?.parent] {
            let name = self.display.get_property(false, window, AtomEnum::WM_NAME, AtomEnum::ANY, 0, 64)?.reply()?;
            if name.value == title.as_bytes() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn hand_over(&self, title: &str, is_ready: impl Fn() -> bool) -> Result<()> {
        let (began, has_focus) = (Instant::now(), || self.is_focus_in(title).unwrap_or(false));
        while !(is_ready() && has_focus()) && began.elapsed() < LONGEST_HOLD {
            std::thread::sleep(LOOK_AGAIN);
        }
        let mut is_holding = self.is_holding.lock();
        *is_holding = false;
        // Keys that were meant for a window which never came end here. In a terminal they could answer a dialog.
        let dropped = if has_focus() { Ok(()) } else { self.thaw() };
        self.display.ungrab_keyboard(CURRENT_TIME)?.check()?;
        dropped
    }

    fn key_for(&self, code: Code) -> Result<Keycode> {
        let (first, last) = (self.display.setup().min_keycode, self.display.setup().max_keycode);
        let map = self.display.get_keyboard_mapping(first, last - first + 1)?.reply()?;
        let keys = (first..=last).zip(map.keysyms.chunks(map.keysyms_per_keycode.max(1).into()));
        let found = keysym(code).and_then(|keysym| keys.into_iter().find(|(_, keysyms)| keysyms.contains(&keysym)));
        Ok(found.context("the keyboard has no such key")?.0)
    }
}

/// Keeps what is typed from now on, until the window with this title has the focus and is ready for it.
pub fn hold_keys_for(title: &'static str, is_ready: impl Fn() -> bool + Send + 'static) {
    let Some(Some(keyboard)) = KEYBOARD.get() else { return };
    let grab = || {
        let asked = keyboard.display.grab_keyboard(false, keyboard.root, CURRENT_TIME, GrabMode::ASYNC, GrabMode::SYNC);
        anyhow::Ok(asked?.reply()?.status)
    };
    let mut is_holding = keyboard.is_holding.lock();
    // The grab fails while another program has the keyboard, as a menu does.
    if !*is_holding && grab().is_ok_and(|status| status == GrabStatus::SUCCESS) {
        *is_holding = true;
        std::thread::spawn(move || report(keyboard.hand_over(title, is_ready)));
    }
}

pub fn take_key(app: &AppHandle, shortcut: Shortcut, press: fn(&AppHandle)) -> Result<()> {
    let keyboard = KEYBOARD.get_or_init(|| Keyboard::connect(app)).as_ref().context("there is no X display")?;
    let held = MODIFIERS.into_iter().filter(|(modifier, _)| shortcut.mods.contains(*modifier));
    let (key, modifiers) =
        (keyboard.key_for(shortcut.key)?, held.fold(ModMask::default(), |all, (_, mask)| all | mask));
    ensure!(
        !keyboard.bindings.lock().iter().any(|bound| (bound.key, bound.modifiers) == (key, modifiers)),
        "it is bound already"
    );
    let binding = Binding { key, modifiers, press };
    keyboard.grab(&binding)?;
    keyboard.bindings.lock().push(binding);
    Ok(())
}

/// The time since the last key or click. Wayland tells X of none in its own windows.
pub fn idle_time(app: &AppHandle) -> Option<Duration> {
    let is_all_x11 = std::env::var_os("WAYLAND_DISPLAY").is_none();
    let keyboard = KEYBOARD.get_or_init(|| Keyboard::connect(app)).as_ref().filter(|_| is_all_x11)?;
    let idle = keyboard.display.screensaver_query_info(keyboard.root).ok()?.reply().ok()?;
    Some(Duration::from_millis(idle.ms_since_user_input.into()))
}

pub fn release_keys(_app: &AppHandle) -> Result<()> {
    let Some(Some(keyboard)) = KEYBOARD.get() else { return Ok(()) };
    keyboard.bindings.lock().clear();
    keyboard.ungrab_all()
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_kind_of_key_has_its_keysym() {
        for (shortcut, keysym) in [
            ("N", 0x6e),
            ("7", 0x37),
            ("F12", 0xffc9),
            ("Space", 0x20),
            ("[", 0x5b),
            ("`", 0x60),
            ("Left", 0xff51),
            ("Delete", 0xffff),
            ("PageUp", 0xff55),
            ("NumpadAdd", 0xffab),
            ("MediaPlay", 0x1008_ff14),
            ("VolumeUp", 0x1008_ff13),
        ] {
            assert_eq!(super::keysym(shortcut.parse::<super::Shortcut>().unwrap().key), Some(keysym), "{shortcut}");
        }
    }
}
