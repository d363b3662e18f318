//! pi's format, but the title is always at the top. Subagents are in a folder named after their parent's file.

use super::Omp;
use crate::agents::history::{Head, History};
use crate::agents::pi::Pi;
use crate::agents::said::Said;
use crate::jsonl::Object;

impl History for Omp {
    fn place(&self) -> &'static [&'static str] {
        Pi.place()
    }

    fn read_head(&self, record: &Object, head: &mut Head) {
        Pi.read_head(record, head);
    }

    fn is_silent(&self, line: &[u8]) -> bool {
        Pi.is_silent(line)
    }

    fn said(&self, record: &Object) -> Vec<Said> {
        Pi.said(record)
    }
}
