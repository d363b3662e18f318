//! pi's format, but the title is always at the top. Subagents are in a folder named after their parent's file.

use super::pi::Pi;
use super::{Format, Head, Object, Said};

pub struct Omp;

impl Format for Omp {
    fn agent(&self) -> &'static str {
        "omp"
    }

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
