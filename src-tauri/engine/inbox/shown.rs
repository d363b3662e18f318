//! A request as people see it. Nothing is masked, and nothing can hide or pose as something else.

use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Serialize;

use super::answering::Listed;
use crate::agents::request::{PlanMode, Question, Request, RequestDetail, RequestKind, TextForm};
use crate::{Engine, clock};

#[derive(Clone, Debug, PartialEq, Serialize, ts_rs::TS)]
pub struct ShownRequest {
    pub id: String,
    pub kind: RequestKind,
    /// An example is "Wants to run a command".
    pub heading: String,
    /// Where a command would run, or empty.
    pub folder: String,
    pub since: String,
    pub form: TextForm,
    pub text: String,
    pub details: Vec<RequestDetail>,
    pub questions: Vec<Question>,
    pub modes: Vec<PlanMode>,
    pub answerable: bool,
    /// Why only the tab can answer.
    pub why: Option<String>,
}

/// Spells out controls, and characters that reorder text or have no width. Newlines and tabs stay.
pub fn visible(text: &str) -> String {
    static HIDDEN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = concat!(
            r"[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u{34f}\u{61c}\u{115f}\u{1160}\u{17b4}\u{17b5}\u{180b}-\u{180f}",
            r"\u{200b}-\u{200f}\u{2028}-\u{202e}\u{2060}-\u{206f}\u{3164}\u{fe00}-\u{fe0d}\u{feff}\u{ffa0}",
            r"\u{fff0}-\u{fffb}\u{1bca0}-\u{1bca3}\u{1d173}-\u{1d17a}\u{e0000}-\u{e0fff}]"
        );
        Regex::new(pattern).expect("the tests compile it")
    });
    let spelled =
        |found: &Captures| found[0].chars().map(|letter| format!("‹U+{:04X}›", u32::from(letter))).collect::<String>();
    HIDDEN.replace_all(text, spelled).into_owned()
}

/// A name with a newline in it could pose as the lines that follow it.
fn one_line(text: &str) -> String {
    visible(text).replace('\n', "‹U+000A›")
}

fn heading(request: &Request, is_subagents: bool) -> String {
    let says = match request.kind {
        RequestKind::Question => "has a question".to_owned(),
        _ if request.wish.is_empty() => "wants permission".to_owned(),
        _ => format!("wants to {}", one_line(&request.wish)),
    };
    if is_subagents { format!("A subagent {says}") } else { says[..1].to_uppercase() + &says[1..] }
}

impl ShownRequest {
    pub(super) fn new(engine: &Engine, Listed { id, open, why }: Listed) -> Self {
        let request = &open.request;
        let each = |texts: &[String]| texts.iter().map(|text| visible(text)).collect();
        let question = |asked: &Question| Question {
            question: visible(&asked.question),
            options: each(&asked.options),
            descriptions: each(&asked.descriptions),
            ..*asked
        };
        let detail =
            |detail: &RequestDetail| RequestDetail { name: one_line(&detail.name), value: visible(&detail.value) };
        Self {
            id,
            kind: request.kind,
            heading: heading(request, !open.thread.is_empty()),
            folder: engine.paths.abbreviate(Path::new(&one_line(&request.folder))),
            since: clock::iso(open.since_ms),
            form: request.form,
            text: visible(&request.text),
            details: request.details.iter().map(detail).collect(),
            questions: request.questions.iter().map(question).collect(),
            modes: request.modes.clone(),
            answerable: why.is_none(),
            why,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::visible;

    #[test]
    fn what_could_hide_is_spelled_out_and_the_rest_is_left_alone() {
        assert_eq!(visible("a\u{202e}b\x1b[2K\r\u{200b}\u{e0041}"), "a‹U+202E›b‹U+001B›[2K‹U+000D›‹U+200B›‹U+E0041›");
        assert_eq!(visible("é 日本\tשלום\n✔️"), "é 日本\tשלום\n✔️");
        assert!((0..0x3000).filter_map(char::from_u32).all(|letter| {
            !crate::text::is_unsafe(letter) || "\n\t".contains(letter) || visible(&letter.to_string()).starts_with('‹')
        }));
    }
}
