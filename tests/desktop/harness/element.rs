//! Finds the parts of a page as a screen reader would, and works them with the display's own pointer and keyboard.
//!
//! ```text
//! let panel = app.open(PANEL);
//! panel.find("button", "Settings").click();
//! panel.find("form", "Proxy vps").find("textbox", "Name").fill("home");
//! panel.find("alert", "Saved*");
//! ```
//!
//! WebKit computes the roles and names. A name must match whole, and `*` in it stands for any text. An element that
//! has no name, such as an alert or a table's row, goes by its text. A `<summary>` has no role, and is a "summary".
//!
//! Each method waits for what it needs. If that never comes, the failure lists the roles and names on the page.

use std::fmt::Debug;

use dotbar_rig::poll;
use regex_lite::Regex;
use serde_json::Value;

use super::screen::{Rect, Screen};
use super::webdriver::{Answer, WebDriver};

/// A page that took this text for HTML would gain a `<font>`. The tag is left open, because History drops closed
/// ones and a folder's name cannot hold a slash.
pub const MARKUP: &str = "<font color=red>bold &amp; red";
/// These tags have a role without saying so. Asking WebKit about every other element would be slow.
const TAGS_WITH_ROLES: &str =
    "a, button, details, dialog, form, h1, h2, h3, input, nav, section, select, summary, textarea, tr";

/// This is the way to an element. It is followed anew at each use, so it outlives a redraw.
#[derive(Clone)]
pub struct Element<'a> {
    screen: &'a Screen,
    driver: &'a WebDriver,
    /// The window and its page both have this title.
    title: &'static str,
    /// Each step is a role and a name. With none, this is the whole page.
    path: Vec<(String, String)>,
}

/// These methods find and read.
impl<'a> Element<'a> {
    #[track_caller]
    pub(super) fn page(screen: &'a Screen, driver: &'a WebDriver, title: &'static str) -> Self {
        let page = Self { screen, driver, title, path: Vec::new() };
        page.wait_until("to load", "return document.readyState === 'complete'");
        page
    }

    /// Waits until exactly one visible element within this one has the role and the name.
    #[track_caller]
    pub fn find(&self, role: &str, name: &str) -> Self {
        let mut found = self.clone();
        found.path.push((role.to_owned(), name.to_owned()));
        found.wait("to show", Ok);
        found
    }

    /// Waits until no visible element within this one has the role and the name.
    #[track_caller]
    pub fn lacks(&self, role: &str, name: &str) {
        self.wait(&format!("to have no {role} {name:?}"), |element| {
            expect(self.matches(&element, role, name)?.len(), 0)
        });
    }

    /// Waits until the visible elements with this role have these names, in this order.
    #[track_caller]
    pub fn lists(&self, role: &str, names: &[&str]) {
        self.wait(&format!("to list {names:?}"), |element| {
            let found: Vec<_> = self.parts(&element, Some(role))?.into_iter().map(|part| part.name).collect();
            let is_same =
                found.len() == names.len() && found.iter().zip(names).all(|(name, wanted)| fits(name, wanted));
            is_same.then_some(()).ok_or(format!("it lists {found:?}"))
        });
    }

    /// Waits until its visible text holds these words. Any run of white space counts as one space.
    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        self.wait(&format!("to say {words:?}"), |element| {
            let text = self.text_of(&element)?;
            text.contains(words).then_some(()).ok_or(format!("it says {text:?}"))
        });
        self
    }

    /// Waits until it says these words, which hold `MARKUP`, and checks that no part of the page took them for HTML.
    #[track_caller]
    pub fn says_literally(&self, markup: &str) -> &Self {
        self.says(markup).wait_until("to hold no injected element", "return !document.querySelector('font')");
        self
    }

    /// Checks that a secret is in none of its text, attributes or fields, whether they show or not.
    #[track_caller]
    pub fn hides(&self, secret: &str) {
        let script = "return element.outerHTML + [...element.querySelectorAll('input')].map(({ value }) => value)";
        let contents = self.wait("to be read", |element| self.driver.run(&element, script)).to_string();
        assert!(!contents.contains(secret), "{} holds {secret:?}", self.title);
    }

    /// Waits until it fits a CSS selector for a state, such as `:checked`, `:disabled` or `[aria-selected=true]`.
    #[track_caller]
    pub fn is(&self, state: &str) -> &Self {
        self.wait_until(&format!("to be {state}"), &format!("return element.matches({state:?})"));
        self
    }

    /// Waits until its middle is in sight, or until that is scrolled away or covered.
    #[track_caller]
    pub fn is_in_sight(&self, wanted: bool) {
        let script = "const { x, y, width, height } = element.getBoundingClientRect();
            return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));";
        let what = if wanted { "to be in sight" } else { "to be out of sight" };
        self.wait(what, |element| expect(self.driver.run(&element, script)?, wanted));
    }

    /// Waits until no part that shows reaches past the window's right edge.
    #[track_caller]
    pub fn fits_the_window(&self) {
        let script = "return [...element.querySelectorAll('*')]
            .filter((part) => part.getBoundingClientRect().right > innerWidth + 1).map((part) => part.outerHTML)";
        self.wait("to fit", |element| expect(self.driver.run(&element, script)?, Value::Array(Vec::new())));
    }

    /// Waits until the display shows this colour where the element is.
    #[track_caller]
    pub fn has_color(&self, color: u32) -> &Self {
        self.wait(&format!("to show #{color:06x}"), |element| {
            self.screen.find_color(self.rect_of(&element)?, color).ok_or("it has other colours".to_owned())
        });
        self
    }

    /// Returns its place on the display.
    #[track_caller]
    pub fn rect(&self) -> Rect {
        self.wait("to have a place", |element| self.rect_of(&element))
    }
}

/// These methods use the pointer and the keyboard.
impl Element<'_> {
    /// Scrolls to it and puts the pointer on it.
    #[track_caller]
    pub fn hover(&self) {
        // A window may still be moving, so the place counts only when it is the same twice and the page agrees.
        let mut last_place = None;
        self.wait("to be under the pointer", |element| {
            self.driver.run(&element, "element.scrollIntoView({ block: 'nearest' })")?;
            let rect = self.rect_of(&element)?;
            // The pointer goes to the left end, because buttons appear over the rest of a row.
            let place = Rect { width: rect.width.min(rect.height), ..rect }.middle();
            self.screen.point(place);
            expect(last_place.replace(place), Some(place))?;
            expect(self.driver.run(&element, "return element.matches(':hover')")?, true)
        });
    }

    #[track_caller]
    pub fn click(&self) {
        self.is(":not(:disabled)").hover();
        self.screen.xdotool("click 1");
    }

    /// Presses Tab until it has the focus, and so shows that a user can reach it without a pointer.
    #[track_caller]
    pub fn tab_to(&self) {
        self.screen.has_keyboard(self.title);
        let mut pressed_at = Value::Null;
        self.wait("to be reached by Tab", |element| {
            let focused = self.driver.run(&element, "return document.activeElement")?;
            // A second press before the page has taken the first could pass the element.
            if focused != element && focused != pressed_at {
                self.screen.press("Tab");
                pressed_at = focused.clone();
            }
            (focused == element).then_some(()).ok_or("the focus is elsewhere".to_owned())
        });
    }

    /// Goes to it by Tab, and presses keys there as `Screen::press` does.
    #[track_caller]
    pub fn press(&self, keys: &str) {
        self.tab_to();
        self.screen.press(keys);
    }

    /// Waits until the page has taken one more repeat of a key that is held.
    #[track_caller]
    pub fn has_heard_a_repeat(&self) {
        let script = "window.addEventListener('keydown', ({ repeat }) => (window.hasRepeated ||= repeat));
            return window.hasRepeated === true";
        self.wait_until("to hear a held key", script);
    }

    /// Goes to a field by Tab, and types over what it holds.
    #[track_caller]
    pub fn fill(&self, text: &str) {
        self.press("ctrl+a");
        self.screen.type_text(text);
        self.wait(&format!("to hold {text:?}"), |field| expect(self.driver.run(&field, "return element.value")?, text));
    }
}

/// A visible element that has a role.
struct Part {
    element: Value,
    role: String,
    name: String,
}

/// These methods ask the page.
impl Element<'_> {
    /// Finds the element and gives it to `attempt`, again and again until both succeed.
    #[track_caller]
    fn wait<T>(&self, what: &str, mut attempt: impl FnMut(Value) -> Answer<T>) -> T {
        let mut problem = String::new();
        let found = poll(|| self.locate().and_then(&mut attempt).map_err(|latest| problem = latest).ok());
        let Some(found) = found else {
            let path: String = self.path.iter().map(|(role, name)| format!(" > {role} {name:?}")).collect();
            let outline = self.outline().unwrap_or_else(|problem| problem);
            panic!("timed out waiting for {}{path} {what}: {problem}\nThe page has:\n{outline}", self.title)
        };
        found
    }

    #[track_caller]
    fn wait_until(&self, what: &str, script: &str) {
        self.wait(what, |element| expect(self.driver.run(&element, script)?, true));
    }

    fn body(&self) -> Answer {
        self.driver.switch_to(self.title)?;
        self.driver.run(&Value::Null, "return document.body")
    }

    fn locate(&self) -> Answer {
        self.path.iter().try_fold(self.body()?, |within, (role, name)| match &self.matches(&within, role, name)?[..] {
            [only] => Ok(only.element.clone()),
            all => Err(format!("{} elements are {role} {name:?}", all.len())),
        })
    }

    fn matches(&self, within: &Value, role: &str, name: &str) -> Answer<Vec<Part>> {
        Ok(self.parts(within, Some(role))?.into_iter().filter(|part| fits(&part.name, name)).collect())
    }

    /// Lists what has the wanted role, or with none what has any.
    fn parts(&self, within: &Value, wanted: Option<&str>) -> Answer<Vec<Part>> {
        let stated = wanted.map_or("[role]".to_owned(), |role| format!("[role={role}]"));
        let selector = format!("{stated}, :is({TAGS_WITH_ROLES}):not([role])");
        let script = format!("return [...element.querySelectorAll('{selector}')].filter((it) => it.checkVisibility())");
        let mut parts = Vec::new();
        for element in self.driver.run(within, &script)?.as_array().into_iter().flatten() {
            let mut role = self.driver.ask(element, "computedrole")?;
            if role.is_empty() && self.driver.ask(element, "name")? == "summary" {
                role = "summary".to_owned();
            }
            if wanted.map_or(!role.is_empty(), |wanted| wanted == role) {
                let label = self.driver.ask(element, "computedlabel")?;
                let name = if label.is_empty() { self.text_of(element)? } else { one_line(&label) };
                parts.push(Part { element: element.clone(), role, name });
            }
        }
        Ok(parts)
    }

    fn outline(&self) -> Answer<String> {
        Ok(self.parts(&self.body()?, None)?.iter().map(|part| format!("  {} {:?}\n", part.role, part.name)).collect())
    }

    /// WebDriver's own command for this runs lines together, and reads what is hidden too.
    fn text_of(&self, element: &Value) -> Answer<String> {
        Ok(one_line(self.driver.run(element, "return element.innerText")?.as_str().unwrap_or_default()))
    }

    fn rect_of(&self, element: &Value) -> Answer<Rect> {
        let script = "const { x, y, width, height } = element.getBoundingClientRect();
            return [x, y, width, height, innerWidth, innerHeight].map(Math.round);";
        let [x, y, width, height, page_width, page_height]: [usize; 6] =
            serde_json::from_value(self.driver.run(element, script)?).map_err(|_| "it is scrolled away")?;
        let window = self.screen.find_rect(self.title).ok_or("its window is hidden")?;
        // The two differ while the window is being resized.
        expect((page_width, page_height), (window.width, window.height))?;
        Ok(Rect { x: window.x + x, y: window.y + y, width, height })
    }
}

fn expect<T: PartialEq<W> + Debug, W: Debug>(found: T, wanted: W) -> Answer<()> {
    (found == wanted).then_some(()).ok_or_else(|| format!("found {found:?} in place of {wanted:?}"))
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn fits(name: &str, pattern: &str) -> bool {
    let pieces: Vec<_> = pattern.split('*').map(regex_lite::escape).collect();
    Regex::new(&format!("^{}$", pieces.join(".*"))).unwrap().is_match(name)
}
