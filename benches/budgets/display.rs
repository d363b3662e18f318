//! Reads pixels and presses keys without starting a program, which would take longer than what is timed.

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat, KEY_PRESS_EVENT, KEY_RELEASE_EVENT};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;

use crate::screen::{LIGHTBLUE, Rect, Screen};

/// These are the codes of Xvfb's keyboard.
#[derive(Clone, Copy)]
pub enum Key {
    Escape = 9,
    Y = 29,
    P = 33,
    Control = 37,
    Alt = 64,
    Up = 111,
    Down = 116,
}

pub struct Display(RustConnection);

/// Tries every seventh pixel, which cannot step over a dot. Trying all, unoptimised, takes as long as a frame.
pub fn shows_need(pixels: &[u8]) -> bool {
    let [blue, green, red, _] = LIGHTBLUE.to_le_bytes();
    (0..pixels.len()).step_by(4 * 7).any(|at| pixels[at] == blue && pixels[at + 1] == green && pixels[at + 2] == red)
}

impl Display {
    pub fn of(screen: &Screen) -> Self {
        Self(x11rb::connect(Some(&screen.sandbox.variables["DISPLAY"])).unwrap().0)
    }

    pub fn look(&self, Rect { x, y, width, height }: Rect) -> Vec<u8> {
        let root = self.0.setup().roots[0].root;
        let asked = self.0.get_image(ImageFormat::Z_PIXMAP, root, x as i16, y as i16, width as u16, height as u16, !0);
        asked.unwrap().reply().unwrap().data
    }

    /// Presses the keys together.
    pub fn press(&self, keys: &[Key]) {
        let downs = keys.iter().map(|&key| (KEY_PRESS_EVENT, key));
        for (kind, key) in downs.chain(keys.iter().rev().map(|&key| (KEY_RELEASE_EVENT, key))) {
            self.0.xtest_fake_input(kind, key as u8, 0, 0, 0, 0, 0).unwrap();
        }
        self.0.flush().unwrap();
    }

    /// The window that gets the keys.
    pub fn focus(&self) -> u32 {
        self.0.get_input_focus().unwrap().reply().unwrap().focus
    }
}
