//! Where the bar and the Inbox go, in logical pixels.

use serde::{Deserialize, Serialize};

const MARGIN: f64 = 8.0;
/// This is half the bar at its widest, so that a new bar grows towards the middle of the screen.
const FIRST_OFFSET: f64 = 200.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ts_rs::TS)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

/// A display's work area, or a window's place in one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub corner: Point,
    pub width: f64,
    pub height: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, ts_rs::TS)]
pub struct Content {
    pub width: f64,
    pub height: f64,
    /// This is the height of the dots alone, which stay put when the rest opens.
    pub strip: f64,
    /// The list shows, and so the bar has the keyboard.
    pub is_open: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    pub corner: Point,
    /// The dots start at this point.
    pub anchor: Point,
    /// The rest opens above the dots, and not below them.
    pub upward: bool,
    /// The bar may be this tall at most.
    pub room: f64,
}

impl Area {
    fn distance_to(&self, point: Point) -> f64 {
        let gap = |value: f64, start: f64, length: f64| (start - value).max(value - start - length).max(0.0);
        gap(point.x, self.corner.x, self.width).hypot(gap(point.y, self.corner.y, self.height))
    }
}

fn nearest(areas: &[Area], point: Point) -> Option<&Area> {
    areas.iter().min_by(|one, other| one.distance_to(point).total_cmp(&other.distance_to(point)))
}

/// Centres a window on the display that has the pointer, and shrinks it to fit there.
pub fn centered(width: f64, height: f64, pointer: Point, areas: &[Area]) -> Option<Area> {
    let area = nearest(areas, pointer)?;
    let (width, height) = (width.min(area.width - 2.0 * MARGIN), height.min(area.height - 2.0 * MARGIN));
    let corner =
        Point { x: area.corner.x + (area.width - width) / 2.0, y: area.corner.y + (area.height - height) / 2.0 };
    Some(Area { corner, width, height })
}

/// `wanted` is where the user left the dots; `areas` has the main display first. The bar is kept
/// whole on the nearest display, so it comes back when its own goes.
pub fn place(wanted: Option<Point>, content: Content, areas: &[Area]) -> Option<Placement> {
    let main = areas.first()?;
    let wanted =
        wanted.unwrap_or(Point { x: main.corner.x + main.width / 2.0 - FIRST_OFFSET, y: main.corner.y + MARGIN });
    let area = nearest(areas, wanted)?;
    let within = |value: f64, start: f64, spare: f64| value.min(start + spare).max(start);
    let x = within(wanted.x, area.corner.x, area.width - content.width);
    let y = within(wanted.y, area.corner.y, area.height - content.strip);
    let (above, below) = (y + content.strip - area.corner.y, area.corner.y + area.height - y);
    let upward = above > below;
    let corner = Point { x, y: if upward { y + content.strip - content.height } else { y } };
    Some(Placement { corner, anchor: Point { x, y }, upward, room: above.max(below) - MARGIN })
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAIN: Area = Area { corner: Point { x: 0.0, y: 25.0 }, width: 1440.0, height: 875.0 };
    const SIDE: Area = Area { corner: Point { x: 1440.0, y: 0.0 }, width: 1920.0, height: 1080.0 };
    const OPEN: Content = Content { width: 400.0, height: 300.0, strip: 40.0, is_open: true };

    #[test]
    fn the_bar_comes_back_when_its_display_goes() {
        let wanted = Some(Point { x: 3000.0, y: 10.0 });
        assert_eq!(place(wanted, OPEN, &[MAIN, SIDE]).unwrap().corner, Point { x: 2960.0, y: 10.0 });
        assert_eq!(place(wanted, OPEN, &[MAIN]).unwrap().corner, Point { x: 1040.0, y: 25.0 });
    }

    #[test]
    fn the_inbox_opens_on_the_pointers_display_and_fits_a_small_one() {
        let on_side = centered(960.0, 540.0, Point { x: 1500.0, y: 10.0 }, &[MAIN, SIDE]);
        assert_eq!(on_side, Some(Area { corner: Point { x: 1920.0, y: 270.0 }, width: 960.0, height: 540.0 }));
        let on_small = centered(960.0, 540.0, Point::default(), &[Area { width: 800.0, height: 480.0, ..MAIN }]);
        assert_eq!(on_small, Some(Area { corner: Point { x: 8.0, y: 33.0 }, width: 784.0, height: 464.0 }));
    }

    #[test]
    fn near_the_bottom_it_opens_upward_and_the_dots_stay_put() {
        let placement = place(Some(Point { x: 100.0, y: 800.0 }), OPEN, &[MAIN]).unwrap();
        assert_eq!((placement.upward, placement.corner.y, placement.anchor.y), (true, 540.0, 800.0));
    }
}
