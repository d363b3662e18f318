//! Whatever a settings file holds, our edits are refused with a line or can be taken out to the byte.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::{JsonEdit, TEST_HOOKS, TomlEdit, edited_json};

fn gap() -> impl Strategy<Value = &'static str> {
    select(vec!["", "", "", " ", "\n", "\n  ", "\t", " // é, \n", "/* ] */", "/*\n*/ ", "\n\n", "//\n"])
}

fn container(ends: [char; 2], entry: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    (prop::collection::vec((gap(), entry, gap()), 0..3), any::<bool>(), gap()).prop_map(
        move |(entries, trails, last)| {
            let entries: Vec<_> =
                entries.iter().map(|(before, entry, after)| format!("{before}{entry}{after}")).collect();
            let comma = if trails && !entries.is_empty() { "," } else { "" };
            format!("{}{}{comma}{last}{}", ends[0], entries.join(","), ends[1])
        },
    )
}

fn member(keys: &[&'static str], value: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    (select(keys.to_vec()), gap(), value).prop_map(|(key, gap, value)| format!("\"{key}\":{gap}{value}"))
}

fn json_file() -> impl Strategy<Value = String> {
    let leaf = || {
        let leaves = vec!["null", "1e999", "-0.0", r#""1""#, r#""a""#, r#""//é\ud83d\udfe3""#, r#"{"hooks":[{}]}"#];
        select(leaves).prop_map(str::to_owned)
    };
    let (list, object) = (|| container(['[', ']'], leaf()), ['{', '}']);
    let entry = prop_oneof![
        4 => member(&["hooks", r"hook\u0073"], container(object, member(&["Stop", "0"], list()))),
        4 => member(&["env"], container(object, member(&["X", "é"], prop_oneof![leaf(), list()]))),
        4 => member(&["allow", ""], list()),
        1 => member(&["hooks", "allow", "other"], leaf()),
    ];
    (gap(), container(object, entry), gap()).prop_map(|(before, root, after)| format!("{before}{root}{after}"))
}

fn toml_file() -> impl Strategy<Value = String> {
    let lines = vec![
        "",
        "# é = [tui]",
        "a = 1",
        "b = '''\n[tui]\nterminal_title = []\n'''",
        "[tui]",
        "  [ 'tui' ] # mine",
        "[tui.nux]",
        "[[tui]]",
        "[other]",
        "[tui.terminal_title]",
        "tui.theme = 'x'",
        "tui.nux.a = 1",
        "tui = {}",
        "tui = {\n  a.b = 1, # mine\n}",
        "tui = { terminal_title = ['a'] }",
        "terminal_title = [ ]",
        "\"terminal_title\"=[\n'a', # mine\n]",
    ];
    prop::collection::vec(select(lines), 0..5).prop_map(|lines| lines.join("\n"))
}

/// Gives the file as editors save it, and sometimes damages it.
fn saved(file: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    let junk = select(vec!["", "", "", "", "", "", "", "\n", "\r", "\r\n", " ", "\u{a0}", "\u{2028}", ",", "\"", "/"]);
    (select(vec!["", "\u{feff}"]), file, select(vec!["\n", "\r\n"]), junk, any::<prop::sample::Index>()).prop_map(
        |(bom, file, newline, junk, at)| {
            let mut text = file.replace('\n', newline);
            text.insert_str(text.floor_char_boundary(at.index(text.len() + 1)), junk);
            format!("{bom}{text}")
        },
    )
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn json_comes_back(text in saved(json_file())) {
        let hook = json!({"hooks": [{"command": "ours"}]});
        let edits = [
            JsonEdit::append(&["hooks", "Stop"], hook, ""),
            JsonEdit::set(&["env", "X"], json!("1"), ""),
            JsonEdit::append(&["allow"], json!("a"), ""),
            JsonEdit::append(&["allow"], json!("b"), ""),
        ];
        let mut undo = Vec::new();
        match edited_json(&text, &edits, TEST_HOOKS, &mut undo) {
            Err(fault) => prop_assert!(fault.starts_with("line "), "{fault}"),
            Ok((installed, _)) => {
                prop_assert_eq!(edited_json(&installed, &edits, TEST_HOOKS, &mut undo), Ok((installed.clone(), Vec::new())));
                prop_assert_eq!(edited_json(&installed, &[], TEST_HOOKS, &mut undo).unwrap().0, text, "{:?}", installed);
            }
        }
    }

    #[test]
    fn toml_comes_back(text in saved(toml_file())) {
        let edit = TomlEdit { table: "tui", key: "terminal_title", value: "[]", why: "" };
        match edit.apply(&text) {
            Err(fault) => prop_assert!(fault.starts_with("line "), "{fault}"),
            Ok(None) => prop_assert!(text.contains("[]")),
            Ok(Some((installed, undo))) => {
                prop_assert_eq!(edit.apply(&installed), Ok(None), "{:?}", installed);
                prop_assert_eq!(undo.revert(&installed), Ok(text), "{:?}", installed);
            }
        }
    }
}
