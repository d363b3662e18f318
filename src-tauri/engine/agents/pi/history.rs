//! `sessions/--<folder>--/<time>_<id>.jsonl`, of pi and of omp. omp's subagents are a level further down.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::agents::history::{Head, History, SessionTitles};
use crate::agents::said::{self, Said};
use crate::jsonl::{Object, holds, marker};

pub struct Sessions {
    /// pi appends a line for each new title, while omp keeps the title at the top.
    pub appends_titles: bool,
}

impl History for Sessions {
    fn place(&self) -> &'static [&'static str] {
        &["sessions", "*"]
    }

    fn read_head(&self, record: &Object, head: &mut Head) {
        match &*record.text("type") {
            // omp begins with this line. One variable moves both agents' folders, so their files can meet.
            "title" if head.id.is_empty() => {
                head.titles.own = said::title(&record.text("title"));
                head.written_by = Some("omp".into());
            }
            "session" if head.id.is_empty() => {
                (head.id, head.cwd) = (record.text("id").into(), record.text("cwd").into());
                head.titles.generated = said::title(&record.text("title"));
                head.is_hidden = head.id.is_empty() || head.cwd.is_empty();
            }
            _ => {}
        }
    }

    fn title_marker(&self) -> Option<&'static Regex> {
        static MARKER: LazyLock<Regex> = LazyLock::new(|| marker(r#"session_info""#));
        self.appends_titles.then(|| &*MARKER)
    }

    /// A blank name takes the last one back.
    fn read_title(&self, record: &Object, titles: &mut SessionTitles) {
        if record.text("type") == "session_info" {
            titles.own = said::title(&record.text("name"));
        }
    }

    fn is_silent(&self, line: &[u8]) -> bool {
        holds(line, r#""message":{"role":"toolResult""#)
    }

    fn said(&self, record: &Object) -> Vec<Said> {
        let message = record.object("message");
        Vec::from_iter(Said::new(&message.text("role"), message.get("content"), &[]))
    }
}
