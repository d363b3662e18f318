//! Makes a transcript's text fit to show: escapes go first, so that none can split a secret, then secrets, then length.

use dotbar_engine::{secrets, text};
use serde_json::Value;

use crate::escapes::without_escapes;

const LINE_BYTES: usize = 8 << 10;
const HEAD_BYTES: usize = 48 << 10;
const TAIL_BYTES: usize = 16 << 10;
/// This is longer than any secret that is known only by how it ends, as a URL's password is.
const WORD_BYTES: usize = 2 << 10;

/// Keeps at most `bytes`, and drops a word that the limit splits: half a secret would not be recognised.
pub fn head(raw: &str, bytes: usize) -> &str {
    if raw.len() <= bytes {
        return raw;
    }
    let kept = &raw[..raw.floor_char_boundary(bytes)];
    let least = kept.floor_char_boundary(kept.len().saturating_sub(WORD_BYTES));
    let rest = &kept[least..];
    &kept[..least + rest.rfind('\n').or_else(|| rest.rfind(' ')).unwrap_or(0)]
}

pub fn line(raw: &str) -> String {
    text::detail(&without_escapes(head(raw.trim_start(), LINE_BYTES)))
}

fn masked(raw: &str) -> String {
    // A progress bar redraws its line after a carriage return.
    secrets::mask(&without_escapes(&raw.replace("\r\n", "\n").replace('\r', "\n")))
}

pub fn cut_note(bytes: usize) -> String {
    format!("… {} KiB left out …", bytes.div_ceil(1024))
}

/// Of a long text it keeps the start and the last whole lines, which is where a command says how it went.
pub fn block(raw: &str) -> String {
    let raw = raw.trim_end();
    if raw.len() <= HEAD_BYTES + TAIL_BYTES {
        return masked(raw);
    }
    let start = head(raw, HEAD_BYTES);
    let end = raw[raw.floor_char_boundary(raw.len() - TAIL_BYTES)..].split_once('\n').map_or("", |(_, whole)| whole);
    format!("{}\n{}\n{}", masked(start), cut_note(raw.len() - start.len() - end.len()), masked(end))
}

/// Cleans each string of JSON that is to be shown as such. Once encoded, an escape would hide where a secret starts.
pub fn strings(value: &mut Value, clean: fn(&str) -> String) {
    match value {
        Value::String(text) => *text = clean(text),
        Value::Array(items) => items.iter_mut().for_each(|item| strings(item, clean)),
        Value::Object(members) => members.values_mut().for_each(|member| strings(member, clean)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_neither_show_nor_hide_a_secret() {
        let raw = "\x1b]0;title\x07\x1b[1mTOKEN\x1b[0m=abc\r\n\x1b(B\u{202e}\tok\x1b]8;;http://x\x1b\\ link\x1b";
        assert_eq!(block(raw), "TOKEN=•••\n\tok link");
        assert_eq!(line(raw), "TOKEN=••• ok link");
    }

    #[test]
    fn no_cut_shows_part_of_a_secret() {
        let secret = " db://me:hunter2hunter2@host ";
        for shift in 0..secret.len() {
            let (before, after) =
                ("é".repeat(HEAD_BYTES / 2 - 20) + &"x".repeat(shift + 11), "y".repeat(TAIL_BYTES - shift));
            let shown = block(&format!("{before}{secret}{}{secret}{after}", "z\n".repeat(9000)));
            assert!(!shown.contains("hun") && !shown.contains("r2") && shown.contains("KiB left out"), "{shift}");
            assert!(!line(&format!("{}{secret}", "x".repeat(170 + shift))).contains("hun"));
        }
    }
}
