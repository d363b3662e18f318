//! What a question or a plan asks. A permission's hook has only a sentence, so its call is found in the log.

use serde_json::{Value, json};

use crate::agents::Payload;
use crate::agents::request::{Question, Request};

pub fn of_hook(payload: &Payload) -> Option<Request> {
    let input = &payload.0["tool_input"];
    match payload.text("/tool_name") {
        "AskUserQuestion" => Some(Request::of_questions(questions(input))),
        "exit_plan_mode" => Some(Request::of_call("", &json!({"plan": input["summary"].as_str()?}), "")),
        _ => None,
    }
}

/// A question is a message above a form, whose fields are given as a JSON schema.
fn questions(input: &Value) -> Vec<Question> {
    let message =
        Question { question: input["message"].as_str().unwrap_or_default().to_owned(), ..Question::default() };
    let fields = input["requestedSchema"]["properties"].as_object().into_iter().flatten();
    let mut fields = Vec::from_iter(fields.map(|(name, field)| question(name, field)));
    match fields.len() {
        1 => vec![Question { question: message.question, ..fields.remove(0) }],
        _ => [message].into_iter().chain(fields).collect(),
    }
}

fn question(name: &str, field: &Value) -> Question {
    let choice = field.get("items").unwrap_or(field);
    let options = ["enum", "oneOf", "anyOf"].iter().filter_map(|key| choice[key].as_array()).flatten();
    let options =
        Vec::from_iter(options.filter_map(|option| option.get("title").unwrap_or(option).as_str().map(str::to_owned)));
    Question {
        question: field["title"].as_str().unwrap_or(name).to_owned(),
        descriptions: vec![String::new(); options.len()],
        options,
        multiple: field["type"] == "array",
        free_text: true,
    }
}
