//! TermDeck's folder and file format, which is why this file names a terminal and an agent. A file is a bare array of
//! tabs. What the format lacks stands under the key `dotbar` of a tab or a pane.
//!
//! A mistake in TermDeck's keys is an error. One under `dotbar` costs only that value, so a later release's file opens.

use std::path::{Path, PathBuf};

use dotbar_engine::paths::Paths;
use dotbar_engine::process::own_variable;
use dotbar_engine::status::{LABEL_LIMIT, Reminder};
use dotbar_engine::terminals::layout::Panes;
use dotbar_engine::text;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::layout::{Foreign, Layout, PaneIdentity, SavedPane, SavedTab, SavedWindow};
use crate::launch::Marks;
use crate::numbers::number;

/// This variable moves TermDeck's folder.
const HOME_VARIABLE: &str = "ITERMSNAP_HOME";
const USUAL_HOME: &str = ".config/itermsnap";
/// TermDeck means this agent where a pane has a session and names none.
const DEFAULT_AGENT: &str = "claude";
pub const PANE_LIMIT: usize = 1000;
/// Splits nest at most this deep.
const DEPTH_LIMIT: usize = 32;
const TERMDECK_TITLE_CHARS: usize = 60;
const TEXT_CHARS: usize = 200;
const LARGEST_SIZE: u32 = 100_000;
const OURS: &str = "dotbar";
/// These are all the keys that this release writes under [`OURS`], for a tab or a pane.
const OWN_KEYS: &str = "window window_name terminal place title layout \
    color label variant ticket name reminder parked attachment destination agent_folder has_transcript trail";

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a tab")]
pub struct WireTab {
    title: Option<String>,
    split: Option<String>,
    panes: Vec<WirePane>,
    #[serde(default)]
    dotbar: Value,
    #[serde(flatten)]
    foreign: Foreign,
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a pane")]
struct WirePane {
    cwd: Option<String>,
    session_id: Option<String>,
    agent: Option<String>,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    dotbar: Value,
    #[serde(flatten)]
    foreign: Foreign,
}

pub fn folder(paths: &Paths) -> PathBuf {
    let given = own_variable(HOME_VARIABLE);
    paths.expand(given.as_deref().unwrap_or(USUAL_HOME), &paths.home).join("snaps")
}

fn value<T: DeserializeOwned + Default>(ours: &Value, key: &str) -> T {
    T::deserialize(&ours[key]).ok().or_else(|| T::deserialize(number(&ours[key])?).ok()).unwrap_or_default()
}

fn line(text: &str) -> String {
    text::printable(text::first_chars(text, TEXT_CHARS))
}

/// Drops the keys that are null or empty.
fn pruned(mut ours: Value) -> Value {
    let Some(keys) = ours.as_object_mut() else { return ours };
    keys.retain(|_, value| !value.is_null() && value != "");
    if keys.is_empty() { Value::Null } else { ours }
}

/// Adds to `foreign` the keys of `ours` that this release does not know.
fn with_unknown(mut foreign: Foreign, ours: &Value) -> Foreign {
    let mut unknown = ours.as_object().cloned().unwrap_or_default();
    unknown.retain(|key, _| !OWN_KEYS.split(' ').any(|own| own == key));
    foreign.extend((!unknown.is_empty()).then(|| (OURS.to_owned(), unknown.into())));
    foreign
}

/// Undoes [`with_unknown`].
fn put_back_unknown(mut ours: Value, foreign: &Foreign) -> (Value, Foreign) {
    let mut foreign = foreign.clone();
    if let Some(Value::Object(unknown)) = foreign.remove(OURS) {
        unknown.into_iter().for_each(|(key, value)| ours[key] = value);
    }
    (ours, foreign)
}

/// TermDeck wants a title for every tab.
pub fn tab_title(title: &str, panes: &Panes<SavedPane>) -> String {
    let folder = panes.list().first().and_then(|pane| Path::new(&pane.folder).file_name()?.to_str());
    let title = if title.is_empty() { folder.unwrap_or("~") } else { title };
    text::printable(text::first_chars(title, TERMDECK_TITLE_CHARS))
}

impl WirePane {
    fn of(pane: &SavedPane) -> Self {
        let Marks { color, label, variant, ticket, name, reminder, is_parked } = &pane.marks;
        let identity = Some(&pane.identity).filter(|identity| **identity != PaneIdentity::default());
        let dotbar = json!({
            "color": color, "label": label, "variant": variant, "ticket": ticket, "name": name, "title": pane.title,
            "reminder": reminder, "parked": is_parked.then_some(true), "attachment": pane.attachment,
            "destination": pane.destination,
            "agent_folder": pane.agent_folder, "has_transcript": pane.has_transcript, "trail": identity,
        });
        let (dotbar, foreign) = put_back_unknown(pruned(dotbar), &pane.foreign);
        Self {
            cwd: Some(pane.folder.clone()),
            session_id: pane.session_id.clone(),
            agent: Some(pane.agent.clone()),
            dotbar,
            foreign,
        }
    }

    fn into_pane(self) -> SavedPane {
        let (ours, session_id) = (&self.dotbar, self.session_id.filter(|id| !id.is_empty()));
        let agent = self.agent.filter(|agent| !agent.is_empty());
        let label = text::printable(&value::<String>(ours, "label"));
        let reminder: Option<Reminder> = value(ours, "reminder");
        SavedPane {
            folder: self.cwd.unwrap_or_default(),
            agent: agent.or_else(|| session_id.as_ref().map(|_| DEFAULT_AGENT.to_owned())).unwrap_or_default(),
            session_id,
            marks: Marks {
                color: value(ours, "color"),
                label: label[..label.floor_char_boundary(LABEL_LIMIT)].to_owned(),
                variant: value(ours, "variant"),
                ticket: line(&value::<String>(ours, "ticket")),
                name: line(&value::<String>(ours, "name")),
                reminder: reminder.map(|reminder| Reminder { line: text::detail(&reminder.line), ..reminder }),
                is_parked: value(ours, "parked"),
            },
            title: line(&value::<String>(ours, "title")),
            attachment: value(ours, "attachment"),
            destination: value(ours, "destination"),
            agent_folder: value::<Option<String>>(ours, "agent_folder").filter(|folder| !folder.is_empty()),
            has_transcript: value(ours, "has_transcript"),
            identity: value(ours, "trail"),
            foreign: with_unknown(self.foreign, ours),
        }
    }
}

/// Describes the splits without the panes, which fill the leaves in order.
fn splits(panes: &Panes<SavedPane>) -> Value {
    let Panes::Split { stacked, parts } = panes else { return json!({}) };
    let sized = |(size, part): &(u32, Panes<SavedPane>)| {
        let mut part = splits(part);
        part["size"] = json!(size);
        part
    };
    json!({"stacked": stacked, "parts": parts.iter().map(sized).collect::<Vec<_>>()})
}

fn fill(splits: &Value, panes: &mut std::slice::Iter<SavedPane>, depth: usize) -> Option<Panes<SavedPane>> {
    let Some(parts) = splits["parts"].as_array() else { return panes.next().cloned().map(Panes::One) };
    if depth == DEPTH_LIMIT || parts.len() < 2 {
        return None;
    }
    let sized = |part| Some((value::<u32>(part, "size").clamp(1, LARGEST_SIZE), fill(part, panes, depth + 1)?));
    Some(Panes::Split { stacked: value(splits, "stacked"), parts: parts.iter().map(sized).collect::<Option<_>>()? })
}

impl WireTab {
    fn of(tab: &SavedTab, window: &SavedWindow, number: usize) -> Self {
        let is_stacked = matches!(tab.panes, Panes::Split { stacked: true, .. });
        let layout = matches!(tab.panes, Panes::Split { .. }).then(|| splits(&tab.panes));
        let mut dotbar = pruned(json!({
            "window": number, "window_name": window.name, "terminal": window.terminal, "place": window.place,
            "layout": layout,
        }));
        dotbar["title"] = json!(tab.title);
        let (dotbar, foreign) = put_back_unknown(dotbar, &tab.foreign);
        Self {
            title: Some(tab_title(&tab.title, &tab.panes)),
            split: Some(if is_stacked { "horizontal" } else { "vertical" }.to_owned()),
            panes: tab.panes.list().into_iter().map(WirePane::of).collect(),
            dotbar,
            foreign,
        }
    }

    /// Returns `None` for a tab without panes.
    fn into_tab(self) -> Option<SavedTab> {
        let list: Vec<_> = self.panes.into_iter().map(WirePane::into_pane).collect();
        let mut unplaced = list.iter();
        // A layout no longer fits once another program has added or removed a pane.
        let panes = fill(&self.dotbar["layout"], &mut unplaced, 0).filter(|_| unplaced.len() == 0).or_else(|| {
            let parts = list.iter().map(|pane| (1, Panes::One(pane.clone()))).collect();
            let stacked = self.split.as_deref() == Some("horizontal");
            Panes::Split { stacked, parts }.filter_map(&mut |pane| Some(pane.clone()))
        })?;
        let theirs = self.title.unwrap_or_default();
        let ours = self.dotbar["title"].as_str().filter(|ours| tab_title(ours, &panes) == theirs);
        Some(SavedTab {
            title: line(ours.unwrap_or(&theirs)),
            panes,
            foreign: with_unknown(self.foreign, &self.dotbar),
        })
    }
}

pub fn to_tabs(layout: &Layout) -> Vec<WireTab> {
    let windows = layout.windows.iter().enumerate();
    windows.flat_map(|(number, window)| window.tabs.iter().map(move |tab| WireTab::of(tab, window, number))).collect()
}

pub fn from_tabs(tabs: Vec<WireTab>) -> Layout {
    let mut windows: Vec<(u64, SavedWindow)> = Vec::new();
    for saved in tabs {
        let (ours, number) = (&saved.dotbar, value(&saved.dotbar, "window"));
        let window = SavedWindow {
            terminal: line(&value::<String>(ours, "terminal")),
            place: value(ours, "place"),
            name: line(&value::<String>(ours, "window_name")),
            tabs: Vec::new(),
        };
        let Some(tab) = saved.into_tab() else { continue };
        match windows.iter_mut().find(|(known, _)| *known == number) {
            Some((_, known)) => known.tabs.push(tab),
            None => windows.push((number, SavedWindow { tabs: vec![tab], ..window })),
        }
    }
    Layout { windows: windows.into_iter().map(|(_, window)| window).collect() }
}

pub fn write(layout: &Layout) -> String {
    serde_json::to_string_pretty(&to_tabs(&layout.without_identities())).unwrap_or_default() + "\n"
}

/// The error says what is wrong, and where.
pub fn read(file: &str) -> Result<Layout, String> {
    let file = file.trim_start_matches('\u{feff}');
    if !file.trim_start().starts_with('[') {
        return Err("it is not a JSON array of tabs".to_owned());
    }
    let tabs: Vec<WireTab> = serde_json::from_str(file).map_err(|error| {
        // The message may quote a value of any length, and ends with the place.
        let message = error.to_string();
        let what = message.trim_end_matches(&format!(" at line {} column {}", error.line(), error.column()));
        format!("line {}: {}", error.line(), text::shorten(&text::printable(what), 100))
    })?;
    if tabs.iter().map(|tab| tab.panes.len()).sum::<usize>() > PANE_LIMIT {
        return Err(format!("it has more panes than the limit of {PANE_LIMIT}"));
    }
    Ok(from_tabs(tabs).without_identities())
}

#[cfg(test)]
mod tests {
    use dotbar_engine::status::{Color, Variant};
    use proptest::prelude::*;

    use super::*;

    fn any_panes() -> impl Strategy<Value = Panes<SavedPane>> {
        let pane = ("/[a-zé ]{0,70}", "(codex|pi)?", "[a-z'\"]{0,9}").prop_map(|(folder, agent, label)| {
            let marks = Marks { color: Some(Color::Purple), label, variant: Variant::Stopped, ..Marks::default() };
            let session_id = (!agent.is_empty()).then(|| "id-1".to_owned());
            Panes::One(SavedPane { folder, agent, session_id, marks, ..SavedPane::default() })
        });
        pane.prop_recursive(4, 16, 3, |part| {
            (any::<bool>(), prop::collection::vec((1..500u32, part), 2..4))
                .prop_map(|(stacked, parts)| Panes::Split { stacked, parts })
        })
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn windows_splits_and_marks_come_back(
            windows in prop::collection::vec(prop::collection::vec(("[a-z日 ]{0,80}", any_panes()), 1..3), 0..3),
        ) {
            let window = |tabs: Vec<(String, _)>| SavedWindow {
                terminal: "tmux".to_owned(),
                tabs: tabs.into_iter().map(|(title, panes)| SavedTab::new(&title, panes)).collect(),
                ..SavedWindow::default()
            };
            let layout = Layout { windows: windows.into_iter().map(window).collect() };
            prop_assert_eq!(read(&write(&layout)), Ok(layout));
        }

        #[test]
        fn a_damaged_file_is_read_or_refused_in_one_line(at in 0..1500usize, junk in "[\\[\\]{}\",:0-9e\\\\\n-]{0,4}") {
            let mut file = include_str!("../../../tests/fixtures/snapshots/dotbar-0.1.json").to_owned();
            file.replace_range(at..at + junk.len(), &junk);
            match read(&file) {
                Ok(layout) => prop_assert_eq!(read(&write(&layout)), Ok(layout)),
                Err(why) => prop_assert!(why.len() < 200 && !why.contains('\n')),
            }
        }
    }

    fn tab(ours: Value) -> SavedTab {
        // A pane's title is its session's, and need not agree with anything.
        let mut of_pane = ours.clone();
        of_pane.as_object_mut().map(|keys| keys.remove("title"));
        let panes = json!([{"cwd": "/a", "dotbar": of_pane}, {"cwd": "/b"}]);
        let file = json!([{"title": "theirs", "split": "horizontal", "panes": panes, "dotbar": ours}]);
        read(&file.to_string()).unwrap().windows.remove(0).tabs.remove(0)
    }

    #[test]
    fn what_is_wrong_under_our_key_costs_only_that() {
        let deep = (0..40).fold(json!({}), |inner, _| json!({"parts": [inner, {}]}));
        let layouts = [json!({"parts": [{}, {}, {}]}), json!({"parts": []}), json!({}), json!("wide"), deep];
        let others = [json!(7), json!({"color": "mauve", "label": [], "window": -1, "title": "since renamed"})];
        for ours in layouts.map(|layout| json!({"layout": layout})).into_iter().chain(others) {
            assert_eq!(tab(ours), tab(Value::Null));
        }
        assert!(matches!(tab(Value::Null).panes, Panes::Split { stacked: true, .. }));
    }

    #[test]
    fn numbers_count_however_another_program_wrote_them() {
        let file = |window: Value, size: Value| {
            let ours = json!({"window": window, "layout": {"parts": [{"size": size}, {"size": 1}]}});
            read(&json!([{"panes": [{}]}, {"panes": [{}, {}], "dotbar": ours}]).to_string()).unwrap()
        };
        assert_eq!(file(json!(1), json!(60)).windows.len(), 2);
        assert_eq!(file(json!(1.0), json!("60")), file(json!(1), json!(60)));
    }

    #[test]
    fn text_is_cut_and_loses_its_controls() {
        let tab = tab(json!({"label": format!("\x1b{}", "日".repeat(900)), "name": "a\x07\u{202e}b"}));
        let marks = &tab.panes.list()[0].marks;
        assert_eq!((marks.label.clone(), marks.name.as_str()), ("日".repeat(170), "ab"));
    }
}
