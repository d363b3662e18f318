//! Reads the config so that a mistake costs only the setting that it is in.

use std::collections::HashSet;
use std::fmt;
use std::path::Path;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toml_edit::{Document, Item, TableLike};

use super::Config;
use crate::files;

pub const CONFIG_LIMIT: u64 = files::MIB;
/// A profile is nothing but settings that the user's own file can still override.
pub const PROFILES: [(&str, &str); 1] = [("terminal-status", include_str!("terminal-status.toml"))];
const BROKEN_LINES_SKIPPED: usize = 20;
/// Each setting carries its whole path, so that is cut to more than any real one has.
const KEY_CHARS: usize = 60;
const KEY_DEPTH: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Mistake {
    /// `None` where the mistake is not in a line of the file.
    pub line: Option<usize>,
    pub key: String,
    pub problem: String,
}

impl fmt::Display for Mistake {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let place = [self.line.map(|line| format!("line {line}")).unwrap_or_default(), self.key.clone()];
        place.iter().filter(|part| !part.is_empty()).try_for_each(|part| write!(out, "{part}: "))?;
        out.write_str(&self.problem)
    }
}

struct Setting {
    keys: Vec<String>,
    value: Value,
    line: Option<usize>,
}

/// `chosen` (from the environment) beats the file's profile, which beats the one that `install` `recorded`.
pub fn load(path: &Path, chosen: Option<&str>, recorded: Option<&str>) -> (Config, Vec<Mistake>) {
    let mut mistakes = Vec::new();
    let text = files::read(path, CONFIG_LIMIT).unwrap_or_else(|error| {
        mistakes.push(Mistake { line: None, key: String::new(), problem: error.to_string() });
        None
    });
    let config = parse(&decode(&text.unwrap_or_default()), chosen, recorded, &mut mistakes);
    (config, mistakes)
}

/// UTF-8, or the UTF-16 that some editors write.
pub fn decode(bytes: &[u8]) -> String {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    }
}

fn parse(text: &str, chosen: Option<&str>, recorded: Option<&str>, mistakes: &mut Vec<Mistake>) -> Config {
    // Most users have no file, and their hooks need not page in the parser.
    let own = if text.is_empty() { Vec::new() } else { settings(text, mistakes) };
    let in_file = own
        .iter()
        .find(|setting| setting.keys == ["profile"])
        .and_then(|setting| Some((setting.value.as_str()?, setting.line)));
    let (mut profile, line) =
        chosen.map(|name| (name, None)).or(in_file).unwrap_or((recorded.unwrap_or_default(), None));
    let preset = PROFILES.iter().find(|(name, _)| *name == profile).map(|(_, preset)| settings(preset, mistakes));
    if preset.is_none() && !std::mem::take(&mut profile).is_empty() {
        let problem = format!("no such profile; the profiles are: {}", PROFILES.map(|(name, _)| name).join(", "));
        mistakes.push(Mistake {
            line,
            key: if line.is_some() { "profile" } else { "DOTBAR_PROFILE" }.to_owned(),
            problem,
        });
    }
    let (mut accepted, mut proxies) = (json!({}), HashSet::new());
    for Setting { keys, value, line } in preset.iter().flatten().chain(&own) {
        let alone = keys.iter().rfold(value.clone(), |inner, key| json!({ key: inner }));
        let problem = match Config::deserialize(&alone) {
            Ok(_) if value.to_string().contains('\u{fffd}') => {
                "this is not UTF-8 text; save the file as UTF-8".to_owned()
            }
            // serde would take a list for a table, entry by entry.
            Ok(_) if value.is_array() && is_table(keys) => "expected a table".to_owned(),
            Ok(alone) if alone.network.proxies.iter().any(|proxy| !proxies.insert(proxy.name.to_string())) => {
                format!("another proxy is called {}", value[0]["name"])
            }
            Ok(_) => match (keys.iter().fold(&mut accepted, |table, key| &mut table[key]), value) {
                (Value::Array(earlier), Value::Array(entry)) if entry.first().is_some_and(Value::is_object) => {
                    earlier.push(entry[0].clone());
                    continue;
                }
                (slot, _) => {
                    *slot = value.clone();
                    continue;
                }
            },
            Err(error) => in_our_words(&error),
        };
        mistakes.push(Mistake { line: *line, key: keys.join("."), problem });
    }
    mistakes.sort_by_key(|mistake| mistake.line);
    Config { profile: profile.to_owned(), ..Config::deserialize(&accepted).unwrap_or_default() }
}

fn is_table(keys: &[String]) -> bool {
    static DEFAULTS: LazyLock<Value> = LazyLock::new(|| json!(Config::default()));
    keys.iter().fold(&*DEFAULTS, |table, key| &table[key]).is_object()
}

/// serde quotes a value of the wrong type, and that may be a password.
pub(super) fn in_our_words(error: &serde_json::Error) -> String {
    const KINDS: [(&str, &str); 4] = [
        ("a nonzero u16", "a port from 1 to 65535"),
        ("u32", "a whole number"),
        ("usize", "a whole number"),
        ("f64", "a number"),
    ];
    let said = error.to_string();
    let plainly = |(theirs, ours)| Some(format!("{}{ours}", said.strip_suffix(theirs)?));
    let said = KINDS.into_iter().find_map(plainly).unwrap_or(said);
    match said.rsplit_once(", expected ").filter(|_| said.starts_with("invalid type: string")) {
        Some((_, expected)) => format!("expected {expected}, not text"),
        None => said.replace("unknown field", "unknown key").replace("unknown variant", "unknown value"),
    }
}

/// Every key with its value. A line that is not TOML is reported and left out.
fn settings(text: &str, mistakes: &mut Vec<Mistake>) -> Vec<Setting> {
    let mut lines: Vec<_> = text.lines().collect();
    for _ in 0..BROKEN_LINES_SKIPPED {
        let text = lines.join("\n");
        let starts: Vec<_> = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let line_at = |offset: usize| 1 + starts.partition_point(|&newline| newline < offset);
        match Document::parse(text.as_str()) {
            Ok(document) => {
                let mut found = Vec::new();
                collect(document.as_table(), &[], &line_at, &mut found);
                return found;
            }
            Err(error) => {
                // An unclosed list is noticed lines after it began.
                let noticed = line_at(error.span().map_or(0, |span| span.start));
                let Some(index) = lines.iter().take(noticed).rposition(|line| !line.trim().is_empty()) else { break };
                let problem = match lines[index].contains('\u{a0}') {
                    true => "this line has a no-break space, as text from a web page may; type a plain one".to_owned(),
                    false => error.message().trim().replace('\n', ": "),
                };
                let key = std::mem::take(&mut lines[index]).split_once('=').map_or("", |(key, _)| key.trim());
                // Where the `=` is missing, this is the start of a value, which may be a password.
                let is_key = key.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-.".contains(letter));
                let key = crate::text::shorten(if is_key { key } else { "" }, KEY_CHARS);
                mistakes.push(Mistake { line: Some(index + 1), key, problem });
            }
        }
    }
    let problem = "too many lines are not TOML, so none of the file is used; mend them".to_owned();
    mistakes.push(Mistake { line: None, key: String::new(), problem });
    Vec::new()
}

fn collect(table: &dyn TableLike, above: &[String], line_at: &dyn Fn(usize) -> usize, found: &mut Vec<Setting>) {
    for (key, item) in table.iter() {
        let keys = [above, &[crate::text::shorten(key, KEY_CHARS)]].concat();
        let line = table.key(key).and_then(|key| key.span()).map(|span| line_at(span.start));
        let entries: Vec<_> = match item {
            Item::ArrayOfTables(tables) => tables.iter().map(|table| (table.span(), from_table(table))).collect(),
            Item::Value(toml_edit::Value::Array(items)) if items.iter().all(|item| item.is_inline_table()) => {
                items.iter().map(|item| (item.span(), from_toml(item))).collect()
            }
            _ => Vec::new(),
        };
        match item.as_table_like() {
            Some(_) if keys.len() == KEY_DEPTH => found.push(Setting { keys, value: Value::Null, line }),
            Some(inner) => collect(inner, &keys, line_at, found),
            None if entries.is_empty() => {
                found.push(Setting { keys, value: item.as_value().map_or(Value::Null, from_toml), line })
            }
            // Each entry of a list of tables stands or falls alone.
            None => found.extend(entries.into_iter().map(|(span, entry)| Setting {
                keys: keys.clone(),
                value: json!([entry]),
                line: span.map(|span| line_at(span.start)).or(line),
            })),
        }
    }
}

pub(super) fn from_table(table: &dyn TableLike) -> Value {
    members(table, 0)
}

fn from_toml(value: &toml_edit::Value) -> Value {
    nested(value, 0)
}

fn members(table: &dyn TableLike, depth: usize) -> Value {
    table
        .iter()
        .map(|(key, item)| (key, item.as_value().map_or(Value::Null, |value| nested(value, depth + 1))))
        .collect()
}

/// Dotted keys in inline tables can nest deeper than the stack allows.
fn nested(value: &toml_edit::Value, depth: usize) -> Value {
    use toml_edit::Value as Toml;
    match value {
        _ if depth > KEY_DEPTH => Value::Null,
        Toml::String(text) => json!(text.value()),
        Toml::Integer(number) => json!(number.value()),
        Toml::Float(number) => json!(number.value()),
        Toml::Boolean(flag) => json!(flag.value()),
        Toml::Array(items) => items.iter().map(|item| nested(item, depth + 1)).collect(),
        Toml::InlineTable(table) => members(table, depth),
        Toml::Datetime(_) => Value::Null,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::to_toml;
    use crate::status::Rgb;

    fn read(text: &str) -> (Config, Vec<String>) {
        let mut mistakes = Vec::new();
        let config = parse(&decode(text.as_bytes()), None, None, &mut mistakes);
        (config, mistakes.iter().map(|mistake| format!("{}:{}", mistake.line.unwrap(), mistake.key)).collect())
    }

    #[test]
    fn a_mistake_names_its_line_and_key_and_costs_nothing_else() {
        let text = "\u{feff}profile = 'terminal-status'\r\n[colors]\r\ngreen = 'lime'\r\npink = '#010203'\r\nmauve = '#000000'\r\n\r\n[labels]\r\npink = oops\r\ngreen = 'GO'\r\n";
        let (config, mistakes) = read(text);
        assert_eq!(mistakes, ["3:colors.green", "5:colors.mauve", "8:pink"]);
        assert_eq!((config.colors.green, config.colors.pink), (Rgb(0, 200, 83), Rgb(1, 2, 3)));
        assert_eq!((&*config.labels.green, &*config.labels.lightblue), ("GO", "NEEDS STEVE"));
    }

    #[test]
    fn each_kind_of_value_is_checked() {
        for line in [
            "profile = 'x'",
            "tickets.pattern = '('",
            "tickets.url = 'file:///{id}'",
            "backfill.seconds = 0",
            "paint.badge = 'no'",
            "labels = []",
            r#"labels.pink = "\u001b""#,
        ] {
            let key = line.split(' ').next().unwrap();
            assert_eq!(read(line), (Config::default(), vec![format!("1:{key}")]));
        }
    }

    #[test]
    fn a_mistake_is_said_in_plain_words() {
        let mut mistakes = Vec::new();
        parse("bar.pulse =\u{a0}true\nnetwork.servers = [{host = 'h', port = '22'}]", None, None, &mut mistakes);
        assert!(mistakes[0].problem.contains("no-break space"));
        assert_eq!(mistakes[1].problem, "expected a port from 1 to 65535, not text");
    }

    #[test]
    fn the_printed_settings_read_back_the_same() {
        for text in ["", "profile = 'terminal-status'\nbackfill.seconds = 0.5"] {
            let (config, _) = read(text);
            assert_eq!(read(&to_toml(&config)), (config, vec![]));
        }
    }

    #[test]
    fn an_entry_of_a_list_stands_or_falls_alone_and_no_password_is_repeated() {
        let proxy = |name: &str, url: &str| format!("[[network.proxies]]\nname = '{name}'\nurl = '{url}'\n");
        let text = [
            ("a", "socks5h://me:hunter2@[::1]:9/"),
            ("b", "http://me:hunter2@no-port"),
            ("a", "http://h:1"),
            ("c", "https://hunter2@h:2"),
        ]
        .map(|(name, url)| proxy(name, url))
        .concat()
            + "[network]\nservers = [{host = 'h'}, {host = '-oops'}]\nrouter.password = 22222\nkey 'hunter2=='\n";
        let mut mistakes = Vec::new();
        let config = parse(&text, None, None, &mut mistakes);
        assert_eq!(
            read(&text).1,
            ["4:network.proxies", "7:network.proxies", "14:network.servers", "15:network.router.password", "16:"]
        );
        let urls: Vec<_> = config.network.proxies.iter().map(|proxy| proxy.url.reveal()).collect();
        assert_eq!(
            (urls, config.network.servers.len()),
            (vec!["socks5h://me:hunter2@[::1]:9".to_owned(), "https://hunter2@h:2".to_owned()], 1)
        );
        let said = format!("{config:?} {mistakes:?} {}", to_toml(&config));
        assert!(!said.contains("hunter2") && !said.contains("22222"), "{said}");
    }
}
