//! What a dialog asks, whole and unmasked, and what the user may say to it. It is only ever kept in memory.

mod of_call;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::status::{CallId, Dialog, Need};
use crate::{Error, Result, files, refusal};

/// A longer request is left to its tab.
pub const TEXT_LIMIT: u64 = files::MIB;

/// The refusal for an answer whose request is no longer the one that the user read.
pub fn outdated() -> Error {
    refusal!("that request was settled or has changed"; "look at the session again")
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum RequestKind {
    #[default]
    Permission,
    Question,
    Plan,
}

/// How a request's text is to be drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum TextForm {
    #[default]
    Plain,
    Command,
    /// A line that starts with neither `+`, `-` nor a space is a heading.
    Diff,
    Markdown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ts_rs::TS)]
pub struct Question {
    pub question: String,
    pub options: Vec<String>,
    /// There is one for each option, and it may be empty.
    pub descriptions: Vec<String>,
    pub multiple: bool,
    /// Whether the agent takes an answer that is none of the options.
    pub free_text: bool,
}

/// A part of a call that is not in the request's text, but is approved with it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ts_rs::TS)]
pub struct RequestDetail {
    pub name: String,
    pub value: String,
}

/// A mode in which the session can go on once its plan is approved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ts_rs::TS)]
pub struct PlanMode {
    pub id: String,
    pub label: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub kind: RequestKind,
    pub form: TextForm,
    /// What it wants, to follow "Wants to": "run a command".
    pub wish: String,
    /// Where a command would run.
    pub folder: String,
    pub text: String,
    pub details: Vec<RequestDetail>,
    pub questions: Vec<Question>,
    /// The agent takes the text from this file once it is approved, so it is read anew for each look and each answer.
    pub file: Option<PathBuf>,
    /// The first is the default, and must be one that asks before edits.
    pub modes: Vec<PlanMode>,
    /// Why only the tab can answer, as a sentence.
    pub tab_only: Option<String>,
    /// The call of its dialog, for a request that no hook told of.
    pub call: Option<CallId>,
    /// Whatever the agent's channel needs to answer it. It is a part of the request's id.
    pub handle: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    /// A channel is given a mode exactly if the request has modes.
    Allow { mode: Option<String> },
    /// With a message the agent goes on; without one its turn ends.
    Deny { message: Option<String> },
    /// For each question, the labels or other texts that the user chose.
    Picks(Vec<Vec<String>>),
}

impl Request {
    /// The little that a dialog's one line tells, which is never enough to answer by.
    pub fn of_dialog(dialog: &Dialog) -> Self {
        let kind = if dialog.need == Need::Question { RequestKind::Question } else { RequestKind::Permission };
        let text = if dialog.detail.is_empty() { &dialog.brief } else { &dialog.detail };
        Self { kind, text: text.clone(), ..Self::default() }.in_part()
    }

    /// What is not shown whole cannot be allowed.
    pub fn in_part(self) -> Self {
        self.for_tab_only("Only its tab shows all of this request.")
    }

    pub fn of_questions(questions: Vec<Question>) -> Self {
        let text = questions.iter().map(|asked| asked.question.as_str()).collect::<Vec<_>>().join("\n");
        Self { kind: RequestKind::Question, text, questions, ..Self::default() }
    }

    /// An earlier reason stands.
    pub fn for_tab_only(mut self, why: &str) -> Self {
        self.tab_only.get_or_insert_with(|| why.to_owned());
        self
    }

    /// Refuses an answer that is not a whole answer to this request, and fills in the default mode.
    pub fn complete(&self, answer: Answer) -> Result<Answer> {
        let is_question = self.kind == RequestKind::Question;
        match answer {
            Answer::Allow { .. } if is_question => Err(refusal!("this is a question"; "pick an answer, or deny it")),
            Answer::Allow { mode: None } => Ok(Answer::Allow { mode: self.modes.first().map(|mode| mode.id.clone()) }),
            Answer::Allow { mode: Some(ref id) } if !self.modes.iter().any(|mode| mode.id == *id) => {
                Err(refusal!("this request has no mode {id:?}"))
            }
            Answer::Deny { message } => Ok(Answer::Deny { message: message.filter(|text| !text.trim().is_empty()) }),
            Answer::Picks(_) if !is_question => Err(refusal!("this is no question"; "allow it or deny it")),
            Answer::Picks(ref picks) => self.check_picks(picks).map(|()| answer),
            Answer::Allow { .. } => Ok(answer),
        }
    }

    fn check_picks(&self, picks: &[Vec<String>]) -> Result<()> {
        if picks.len() > self.questions.len() {
            return Err(refusal!("there is no question {}", picks.len()));
        }
        for (index, asked) in self.questions.iter().enumerate() {
            let (number, chosen) = (index + 1, picks.get(index).map_or(&[][..], Vec::as_slice));
            if chosen.is_empty() || chosen.iter().any(|text| text.trim().is_empty()) {
                return Err(refusal!("question {number} has no answer"; "answer every question at once"));
            }
            if chosen.len() > 1 && !asked.multiple {
                return Err(refusal!("question {number} takes one answer"));
            }
            if !asked.free_text && chosen.iter().any(|text| !asked.options.contains(text)) {
                return Err(refusal!("question {number} takes only its options"));
            }
        }
        Ok(())
    }
}
