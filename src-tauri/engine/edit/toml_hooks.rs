//! Puts our hooks into a TOML file and takes them out again, leaving every other byte alone.

use std::collections::BTreeSet;
use std::ops::Range;

use toml_edit::{Item, Table};

use super::toml_text::{end_of_line, newline_of, parse, spliced};
use super::{Fault, JsonEdit, OWN_HOOKS_LIMIT, OwnHooks, line_at};

/// The members of a list, whether it is written with brackets or with headings.
fn members(list: Option<&Item>) -> impl Iterator<Item = &Item> {
    (0..).map_while(move |index: usize| list?.get(index))
}

/// Each hook of ours in the file's order: its event, the index of its group, and its own index in that group.
fn own_handlers(document: &Table, own: OwnHooks) -> Vec<(&str, usize, usize)> {
    let events = document.get("hooks").and_then(Item::as_table_like).into_iter().flat_map(|hooks| hooks.iter());
    let is_ours = |handler: &Item| handler.get("command").and_then(Item::as_str).is_some_and(own.is_ours);
    let mut found = Vec::new();
    for (event, groups) in events {
        for (group_index, group) in members(Some(groups)).enumerate() {
            let ours = members(group.get("hooks")).enumerate().filter(|(_, handler)| is_ours(handler));
            found.extend(ours.map(|(index, _)| (event, group_index, index)));
        }
    }
    found
}

pub fn hooked_events(text: &str, own: OwnHooks) -> Result<BTreeSet<String>, Fault> {
    Ok(own_handlers(&*parse(text)?, own).into_iter().map(|(event, ..)| event.to_owned()).collect())
}

/// Makes the file hold exactly these hooks of ours.
pub fn apply(text: &str, hooks: &[JsonEdit], own: OwnHooks) -> Result<String, Fault> {
    if own_handlers(&*parse(text)?, own).len() > OWN_HOOKS_LIMIT {
        return Err(format!("`hooks` runs Dotbar more often than the limit of {OWN_HOOKS_LIMIT}"));
    }
    let wanted: Vec<_> = hooks.iter().filter_map(JsonEdit::hook).collect();
    let mut text = text.to_owned();
    while let Some(shorter) = without_one(&text, own, |event| wanted.iter().all(|(kept, _)| *kept != event))? {
        text = shorter;
    }
    let present = hooked_events(&text, own)?;
    for (event, handler) in wanted.into_iter().filter(|(event, _)| !present.contains(*event)) {
        text = with_hook(&text, own, event, handler)?;
    }
    Ok(text)
}

/// Ours goes last, so that the user's hooks keep their positions.
fn with_hook(text: &str, own: OwnHooks, event: &str, handler: &serde_json::Value) -> Result<String, Fault> {
    // JSON's strings and numbers are TOML's too.
    let keys: Vec<_> =
        handler.as_object().into_iter().flatten().map(|(key, value)| format!("{key} = {value}")).collect();
    let group = format!("hooks = [{{ {} }}]", keys.join(", "));
    let (document, newline) = (parse(text)?, newline_of(text));
    let table = document.get("hooks");
    let groups = table.and_then(|table| table.get(event));
    let (place, added) = match groups {
        Some(list) if list.is_array() => match members(groups).last() {
            Some(last) => (span(last).end, format!(", {{ {group} }}")),
            None => (span(list).start + 1, format!("{{ {group} }}")),
        },
        None if let Some(inline) = table.filter(|table| table.is_inline_table()) => {
            (span(inline).start + 1, format!(" {event} = [{{ {group} }}],"))
        }
        _ => (text.len(), format!("{newline}[[hooks.{event}]]{newline}{group}{newline}")),
    };
    let edited = spliced(text, place..place, &added);
    if hooked_events(&edited, own).is_ok_and(|events| events.contains(event)) {
        return Ok(edited);
    }
    let start = groups.or(table).map_or(0, |item| span(item).start);
    Err(format!("line {}: `hooks.{event}` should be a list of tables", line_at(text, start)))
}

fn span(item: &Item) -> Range<usize> {
    item.span().unwrap_or_default()
}

/// Takes out the last unwanted hook of ours. Gives `None` if there is none.
fn without_one(text: &str, own: OwnHooks, is_unwanted: impl Fn(&str) -> bool) -> Result<Option<String>, Fault> {
    let document = parse(text)?;
    let found = own_handlers(&document, own).into_iter().rfind(|(event, ..)| is_unwanted(event));
    let Some((event, group_index, index)) = found else { return Ok(None) };
    let groups = &document["hooks"][event];
    let group = &groups[group_index];
    let (handler, is_alone) = (&group["hooks"][index], members(group.get("hooks")).count() == 1);
    // An empty group stays where later ones would move up, since an agent may trust a hook by its position.
    if !is_alone || groups.get(group_index + 1).is_some() {
        return Ok(Some(without(text, handler)));
    }
    let Range { start, end } = span(group);
    Ok(Some(match text[..start].strip_suffix(&format!(" {event} = [")).zip(text[end..].strip_prefix("],")) {
        // This is the whole key that was added to an inline table.
        Some((before, after)) => [before, after].concat(),
        // A handler under its own heading stands after its group, so it goes first.
        None if handler.is_table() => without(&without(text, handler), group),
        None => without(text, group),
    }))
}

/// Takes out a member of a list: a heading with its keys, or a value with its comma.
fn without(text: &str, member: &Item) -> String {
    let Range { start, end } = span(member);
    let Some(table) = member.as_table() else {
        let (before, after) = (&text[..start], &text[end..]);
        return match (before.strip_suffix(", "), after.trim_start().strip_prefix(',')) {
            (Some(before), _) if !before.rsplit('\n').next().is_some_and(|line| line.contains('#')) => [before, after],
            (_, after_comma) => [before, after_comma.unwrap_or(after)],
        }
        .concat();
    };
    let last_value = table.get_values().into_iter().filter_map(|(_, value)| Some(value.span()?.end)).max();
    let (before, after) = (&text[..start], &text[end_of_line(text, last_value.unwrap_or(end))..]);
    let newline = if after.starts_with("\r\n") { "\r\n" } else { "\n" };
    let after = after.strip_prefix(newline).unwrap_or(after);
    // The line break that was added before the heading goes too, unless that would join two lines.
    let is_spare = |before: &&str| before.ends_with('\n') || after.is_empty() || after.starts_with(newline);
    [before.strip_suffix(newline).filter(is_spare).unwrap_or(before), after].concat()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::edit::TEST_HOOKS;

    const THEIRS: &str = "{ hooks = [{ command = 'mine' }] }";

    fn apply(text: &str, hooks: &[JsonEdit]) -> Result<String, Fault> {
        super::apply(text, hooks, TEST_HOOKS)
    }

    fn hooks() -> [JsonEdit; 2] {
        let group = json!({"hooks": [{"type": "command", "command": "ours", "timeout": 5}]});
        ["Stop", "PreToolUse"].map(|event| JsonEdit::append(&["hooks", event], group.clone(), ""))
    }

    fn positions_of_theirs(text: &str) -> Vec<(usize, usize)> {
        let settings = toml::from_str(text).unwrap();
        let theirs = crate::edit::handlers(&settings).filter(|found| found.command == "mine");
        let positions: Vec<_> = theirs.map(|found| (found.group, found.index)).collect();
        assert!(!positions.is_empty());
        positions
    }

    #[test]
    fn every_way_of_writing_hooks_takes_ours_and_comes_back_the_same() {
        for text in [
            "[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = 'mine'\n\n[other]\na = 1\n",
            "\u{feff}[[hooks.Stop]] # mine\r\nhooks = [{ command = 'mine' }]",
            "[hooks]\nStop = [@]\nPreToolUse = []\n",
            "[hooks]\nStop = [\n  @, # one\n  @ # two\n]\n",
            "hooks.Stop = [@,]\n[hooks.state.x]\ntrusted_hash = 'a'\n",
            "hooks = { Stop = [@] }\n",
        ] {
            let text = text.replace('@', THEIRS);
            let edited = apply(&text, &hooks()).unwrap();
            assert_eq!(hooked_events(&edited, TEST_HOOKS).unwrap().len(), 2, "{edited}");
            assert_eq!(positions_of_theirs(&edited), positions_of_theirs(&text), "{edited}");
            assert_eq!(apply(&edited, &hooks()).unwrap(), edited);
            assert_eq!(apply(&edited, &[]).unwrap(), text, "{edited}");
        }
    }

    #[test]
    fn what_was_written_since_stays_and_keeps_its_position() {
        let later = "[[hooks.Stop]]\nhooks = [{ command = 'mine' }]\n[hooks.state.x]\nb = 2\n";
        let removed = apply(&(apply("a = 1", &hooks()).unwrap() + later), &[]).unwrap();
        assert_eq!(removed, format!("a = 1\n[[hooks.Stop]]\nhooks = []\n{later}"));
        let reformatted = "a = 1\n\n[[hooks.Stop]]\n\n[[hooks.Stop.hooks]]\ncommand = 'ours'\n[b]\n";
        assert_eq!(apply(reformatted, &[]).unwrap(), "a = 1\n[b]\n");
    }

    #[test]
    fn a_fault_names_its_line() {
        let fault = apply("a = 1\nhooks.Stop = 2\n", &hooks()).unwrap_err();
        assert_eq!(fault, "line 2: `hooks.Stop` should be a list of tables");
    }
}
