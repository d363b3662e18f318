//! The main thread's open requests, as the daemon tells a client that has just subscribed.

use std::collections::HashSet;
use std::path::Path;

use serde_json::{Value, json};

use super::client::{Client, ThreadState};
use crate::agents::codex::request::{PATCH_TOOL, QUESTION_TOOL, SHELL_TOOL};
use crate::agents::request::{Request, RequestDetail, TEXT_LIMIT, TextForm};
use crate::agents::tools::ToolCall;
use crate::status::{CallId, Facts};
use crate::{Result, text};

const COMMAND: &str = "item/commandExecution/requestApproval";
const FILE_CHANGE: &str = "item/fileChange/requestApproval";
const QUESTION: &str = "item/tool/requestUserInput";
/// These say nothing of what allowing once would do. Any field that is neither here nor in the text is shown.
const BOOKKEEPING: &str = "threadId turnId itemId startedAtMs commandActions availableDecisions \
    proposedExecpolicyAmendment proposedNetworkPolicyAmendments isBlocking autoResolutionMs";
/// A request with one of these is for more than its one command or change.
const WIDER: [&str; 4] = ["networkApprovalContext", "additionalPermissions", "grantRoot", "approvalId"];
const NOT_PLAIN: &str = "Only its tab can answer this kind of request.";

/// The oldest comes first. If there are any, the client is left subscribed.
pub fn requests(client: &mut Client, facts: &Facts) -> Result<Vec<Request>> {
    if client.state()? != ThreadState::Asking {
        return Ok(Vec::new());
    }
    // The requests follow the response, and only the next response shows that all have come.
    client.subscribe(json!({}))?;
    client.subscribe(json!({}))?;
    // A change's diff is only in the turn's items, which can be long.
    let turn = match open(&client.heard).iter().any(|asked| asked["method"] == FILE_CHANGE) {
        true => client.subscribe(json!({"initialTurnsPage": {"limit": 1, "itemsView": "full"}}))?,
        false => Value::Null,
    };
    let items = list(&turn["initialTurnsPage"]["data"][0]["items"]);
    Ok(open(&client.heard).into_iter().map(|asked| request(asked, items, facts)).collect())
}

pub fn resolves(message: &Value, id: &Value) -> bool {
    message["method"] == "serverRequest/resolved" && message["params"]["requestId"] == *id
}

fn open(heard: &[Value]) -> Vec<&Value> {
    let mut seen = HashSet::new();
    let is_open = |id: &Value| !heard.iter().any(|message| resolves(message, id));
    let mut open =
        Vec::from_iter(heard.iter().filter(|it| it.get("id").is_some_and(|id| seen.insert(id) && is_open(id))));
    open.sort_by_key(|asked| asked["id"].as_i64());
    open
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn request(asked: &Value, items: &[Value], facts: &Facts) -> Request {
    let params = &asked["params"];
    let item = items.iter().find(|item| item["id"] == params["itemId"]).unwrap_or(&Value::Null);
    let (mut request, in_text): (_, &[&str]) = match string(&asked["method"]) {
        COMMAND => (command(params), &["command", "cwd"]),
        FILE_CHANGE => (file_change(list(&item["changes"]), facts), &[]),
        QUESTION => (question(params), &["questions"]),
        _ => (Request { text: string(&params["message"]).to_owned(), ..Request::default() }, &["message"]),
    };
    let is_shown = |(name, value): &(&String, &Value)| {
        let is_usual =
            value.is_null() || [("kind", "command"), ("environmentId", "local")].contains(&(name, string(value)));
        !is_usual && !in_text.contains(&name.as_str()) && !BOOKKEEPING.split(' ').any(|known| known == *name)
    };
    let shown = params.as_object().into_iter().flatten().filter(is_shown);
    request.details = shown.map(|(name, value)| RequestDetail::new(name.clone(), value.clone())).collect();
    // The number may be used again by another daemon, but not with this turn and this item.
    request.handle = json!({"id": asked["id"], "params": params});
    if ![COMMAND, FILE_CHANGE, QUESTION].contains(&string(&asked["method"])) {
        request.for_tab_only(NOT_PLAIN)
    } else if WIDER.iter().any(|name| !params[name].is_null()) {
        request.for_tab_only("It asks for more than this one step, so only its tab can answer it.")
    } else if request.text.is_empty() || request.text.len() as u64 > TEXT_LIMIT {
        Request { text: text::headline(&request.text), ..request }.in_part()
    } else {
        request
    }
}

/// The id that the dialog's hook gave to the same call.
fn call(tool: &str, input: Value) -> CallId {
    ToolCall::new(tool, &input, "").id()
}

fn command(params: &Value) -> Request {
    let line = string(&params["command"]);
    let words = shlex::split(line).unwrap_or_default();
    let is_system_shell = |program: &str| {
        let name = program.trim_start_matches("/usr").strip_prefix("/bin/");
        name.is_some_and(|name| ["sh", "bash", "zsh"].contains(&name))
    };
    // The model may name any program as its shell, and then that is shown too.
    let text = match words.as_slice() {
        [shell, flag, script] if is_system_shell(shell) && (flag == "-lc" || flag == "-c") => script,
        _ => line,
    };
    let request = Request {
        form: TextForm::Command,
        wish: "run a command".to_owned(),
        folder: string(&params["cwd"]).to_owned(),
        text: text.to_owned(),
        call: Some(call(SHELL_TOOL, json!({"command": words.last()}))),
        ..Request::default()
    };
    let offers_once = params["availableDecisions"].as_array().is_none_or(|offered| offered.contains(&json!("accept")));
    if offers_once && ["", "command"].contains(&string(&params["kind"])) {
        request
    } else {
        request.for_tab_only(NOT_PLAIN)
    }
}

fn file_change(changes: &[Value], facts: &Facts) -> Request {
    // The hook names the file that the patch has first, as the patch writes it.
    let paths = changes.iter().map(|change| Path::new(string(&change["path"])));
    let spellings = paths.flat_map(|path| [path, path.strip_prefix(facts.cwd()).unwrap_or(path)]);
    let mut calls = spellings.map(|path| call(PATCH_TOOL, json!({"path": path})));
    let dialogs = facts.open_dialogs();
    Request {
        form: TextForm::Diff,
        wish: if changes.len() == 1 { "edit a file" } else { "edit files" }.to_owned(),
        text: changes.iter().map(diff).collect::<Option<Vec<_>>>().unwrap_or_default().join("\n"),
        call: calls.find(|&call| dialogs.iter().any(|(_, dialog)| dialog.value.call == Some(call))),
        ..Request::default()
    }
}

/// A file that is added or deleted comes as its bare content. Gives `None` for a change that is not understood.
fn diff(change: &Value) -> Option<String> {
    let name = |path: &Value| Some(path.as_str()?.replace('\n', "\\n"));
    let (path, body, new_path) = (name(&change["path"])?, change["diff"].as_str()?, &change["kind"]["move_path"]);
    let (heading, sign, body) = match change["kind"]["type"].as_str()? {
        "add" => (format!("Write {path}"), "+", body),
        "delete" => (format!("Delete {path}"), "-", body),
        "update" if new_path.is_null() => (format!("Edit {path}"), "", body),
        "update" => {
            let body = body.strip_suffix(&format!("\n\nMoved to: {}", string(new_path))).unwrap_or(body);
            (format!("Move {path} to {}", name(new_path)?), "", body)
        }
        _ => return None,
    };
    Some(body.split_terminator('\n').fold(format!("@@ {heading}"), |diff, line| diff + "\n" + sign + line))
}

fn question(params: &Value) -> Request {
    let (asked, input) = (list(&params["questions"]), json!({"questions": params["questions"]}));
    let mut request = Request::of_call(QUESTION_TOOL, &input, "");
    request.call = Some(call(QUESTION_TOOL, input));
    for (question, asked) in request.questions.iter_mut().zip(asked) {
        question.free_text = asked["isOther"] == true || question.options.is_empty();
    }
    // Answers go by id, so two questions that share one cannot both be answered.
    let ids = HashSet::<_>::from_iter(asked.iter().filter_map(|asked| asked["id"].as_str()));
    if asked.iter().any(|asked| asked["isSecret"] == true) {
        request.for_tab_only("It asks for a secret, which you type only in its tab.")
    } else if asked.is_empty() || ids.len() < asked.len() {
        request.for_tab_only(NOT_PLAIN)
    } else {
        request
    }
}
