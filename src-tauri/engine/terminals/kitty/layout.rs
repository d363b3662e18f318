//! Reads a tab of kitty's `ls` as nested panes.

use serde_json::Value;

use super::{items, tty_of};
use crate::terminals::layout::{LayoutTab, OpenPane};
use crate::terminals::opener::own_title;
use crate::terminals::sizes::{self, Block};

/// kitty does not tell a window's shape; this is 16:10 in cells twice as high as wide.
const USUAL_SHAPE: f64 = 3.2;

fn block(pane: &Value) -> Block<OpenPane> {
    let seen = OpenPane { tty: tty_of(pane), folder: pane["cwd"].as_str().unwrap_or("/").into() };
    Block::one(seen, ["columns", "lines"].map(|side| pane[side].as_u64().unwrap_or(1) as u32))
}

/// A group is a pane with the overlays that cover it. Layouts are made of groups.
fn groups(tab: &Value) -> Vec<(u64, &Value)> {
    fn ids(pair: &Value) -> Vec<u64> {
        match pair {
            Value::Object(_) => [ids(&pair["one"]), ids(&pair["two"])].concat(),
            id => id.as_u64().into_iter().collect(),
        }
    }
    if tab["groups"].is_array() {
        let lowest = |group: &Value| items(&tab["windows"]).find(|pane| pane["id"] == group["windows"][0]);
        return items(&tab["groups"]).filter_map(|group| Some((group["id"].as_u64()?, lowest(group)?))).collect();
    }
    // An older kitty does not list them, but numbers them in the order of its panes.
    let mut ids = ids(&tab["layout_state"]["pairs"]);
    ids.sort();
    if ids.len() != items(&tab["windows"]).count() {
        ids.clear();
    }
    ids.into_iter().chain(std::iter::repeat(0)).zip(items(&tab["windows"])).collect()
}

fn splits(pair: &Value, groups: &[(u64, &Value)]) -> Option<Block<OpenPane>> {
    match pair {
        Value::Object(_) => Block::joined(
            ["one", "two"].iter().filter_map(|side| splits(&pair[side], groups)),
            pair["horizontal"] == false,
        ),
        id => groups.iter().find(|(group, _)| id == group).map(|(_, pane)| block(pane)),
    }
}

pub fn tab(tab: &Value) -> Option<LayoutTab<OpenPane>> {
    let groups = groups(tab);
    let blocks = || groups.iter().map(|(_, pane)| block(pane));
    let state = &tab["layout_state"];
    let known = match tab["layout"].as_str().unwrap_or_default() {
        "splits" => splits(&state["pairs"], &groups).filter(|found| found.panes.list().len() == groups.len()),
        name @ ("vertical" | "horizontal") => Block::joined(blocks(), name == "vertical"),
        name @ ("tall" | "fat") => {
            let full = [state["num_full_size_windows"].as_u64(), tab["layout_opts"]["full_size"].as_u64()];
            let full = full.into_iter().flatten().next().unwrap_or(1) as usize;
            let mut parts: Vec<_> =
                blocks().take(full).chain(Block::joined(blocks().skip(full), name == "tall")).collect();
            if tab["layout_opts"]["mirrored"] == true {
                parts.reverse();
            }
            Block::joined(parts, name == "fat")
        }
        _ => None,
    };
    let is_automatic = || items(&tab["windows"]).any(|pane| pane["title"] == tab["title"]);
    let is_own = tab["title_overridden"].as_bool().unwrap_or_else(|| !is_automatic());
    Some(LayoutTab {
        title: own_title(tab["title"].as_str().filter(|_| is_own).unwrap_or_default()),
        panes: known.map(|block| block.panes).or_else(|| sizes::arrange(blocks().collect(), USUAL_SHAPE))?,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_overlay_is_no_pane_and_groups_have_numbers_of_their_own() {
        let pane = |id: u64, cwd: &str| json!({"id": id, "cwd": cwd, "title": "same", "columns": 40, "lines": 24});
        let listed = json!({
            "title": "same", "title_overridden": true, "layout": "splits",
            "layout_state": {"pairs": {"one": 8, "two": 7}},
            "groups": [{"id": 7, "windows": [1, 3]}, {"id": 8, "windows": [2]}],
            "windows": [pane(1, "/a"), pane(2, "/b"), pane(3, "/overlay")],
        });
        let found = tab(&listed).unwrap();
        let folders: Vec<_> = found.panes.list().iter().map(|pane| pane.folder.display().to_string()).collect();
        assert_eq!((found.title.as_str(), folders.join(" ")), ("same", "/b /a".to_owned()));
    }
}
