//! `sessions/--<folder>--/<time>_<id>.jsonl`.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{Format, Head, Object, Said, Titles, holds, marker};
use crate::history::words;

pub struct Pi;

impl Format for Pi {
    fn agent(&self) -> &'static str {
        "pi"
    }

    fn place(&self) -> &'static [&'static str] {
        &["sessions", "*"]
    }

    fn read_head(&self, record: &Object, head: &mut Head) {
        match &*record.text("type") {
            // omp's first line, which it rewrites in place. One variable moves both agents' folders, so they can meet.
            "title" if head.id.is_empty() => {
                head.titles.own = words::title(&record.text("title"));
                head.written_by = Some("omp".into());
            }
            "session" if head.id.is_empty() => {
                (head.id, head.cwd) = (record.text("id").into(), record.text("cwd").into());
                head.titles.generated = words::title(&record.text("title"));
                head.is_hidden = head.id.is_empty() || head.cwd.is_empty();
            }
            _ => {}
        }
    }

    fn title_marker(&self) -> Option<&'static Regex> {
        static MARKER: LazyLock<Regex> = LazyLock::new(|| marker(r#"session_info""#));
        Some(&MARKER)
    }

    /// A blank name takes the last one back.
    fn read_title(&self, record: &Object, titles: &mut Titles) {
        if record.text("type") == "session_info" {
            titles.own = words::title(&record.text("name"));
        }
    }

    fn is_silent(&self, line: &[u8]) -> bool {
        holds(line, r#""message":{"role":"toolResult""#)
    }

    fn said(&self, record: &Object) -> Vec<Said> {
        let message = record.object("message");
        Vec::from_iter(Said::new(&message.text("role"), message.get("content")))
    }
}
