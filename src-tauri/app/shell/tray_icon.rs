//! Draws the tray's icon: a disc in the most urgent colour, or a grey ring.

use dotbar_engine::status::Rgb;
use tauri::image::Image;

/// The icon is drawn at twice the menu bar's 22 points.
const SIZE: usize = 44;
const GREY: Rgb = Rgb(140, 140, 152);
/// A digit is three cells wide and five tall, and each octal digit here is one row of it.
const DIGITS: [u16; 10] = [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717];
const CELL: usize = 4;

/// Says whether a pixel is part of the centred number, in which a blank column follows each digit. `None` means no.
fn is_in_digits(digits: &[u8], x: usize, y: usize) -> Option<bool> {
    let (left, top) = ((SIZE - (digits.len() * 4).checked_sub(1)? * CELL) / 2, (SIZE - 5 * CELL) / 2);
    let (column, row) = (x.checked_sub(left)? / CELL, y.checked_sub(top)? / CELL);
    let glyph = DIGITS[usize::from(digits.get(column / 4)? - b'0')];
    Some(glyph >> (4usize.checked_sub(row)? * 3 + 2usize.checked_sub(column % 4)?) & 1 == 1)
}

/// A `count` of zero is not drawn.
pub fn draw(color: Option<Rgb>, count: usize) -> Image<'static> {
    let digits = if count > 0 { count.min(99).to_string() } else { String::new() };
    let radius = if count > 0 { 21.0 } else { 14.0 };
    let pixel = |index: usize| {
        let (x, y, middle) = (index % SIZE, index / SIZE, (SIZE - 1) as f32 / 2.0);
        let inside = radius - (x as f32 - middle).hypot(y as f32 - middle);
        // Coverage fades over one pixel at each edge. The ring is the disc's outer four pixels.
        let coverage = if color.is_some() { inside } else { inside.min(4.0 - inside) };
        let fill = color.unwrap_or(GREY);
        let Rgb(red, green, blue) = if is_in_digits(digits.as_bytes(), x, y) == Some(true) { fill.ink() } else { fill };
        [red, green, blue, ((coverage + 0.5).clamp(0.0, 1.0) * 255.0) as u8]
    };
    Image::new_owned((0..SIZE * SIZE).flat_map(pixel).collect(), SIZE as u32, SIZE as u32)
}
