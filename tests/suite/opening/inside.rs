//! An opener is chosen by the variables of the process that asks, so each request is made by a copy of this test
//! program in the sandbox.

use dotbar_engine::terminals::layout::{LayoutTab, LayoutWindow, NewPane, OpenPane, Panes};
use dotbar_engine::terminals::{Openers, Scope, Spawner};
use dotbar_engine::{Engine, agents};
use dotbar_rig::{Job, Sandbox};
use serde_json::{Value, from_value, json};

const REQUEST: &str = "DESKTOP_REQUEST";
pub const HOSTILE: &str = r#"-x #(touch ~+pwned) #{pid} ##[a] $HOME $(touch pwned) 'q' "d" \(é) ;"#;

/// A pane is a folder or a list of a folder and a command; a split is `{"across" or "down": [[size, part], …]}`.
fn panes(given: &Value) -> Panes<NewPane> {
    let Some((way, parts)) = given.as_object().and_then(|split| split.iter().next()) else {
        let mut words: Vec<String> = from_value(given.clone()).unwrap_or_else(|_| vec![given.as_str().unwrap().into()]);
        return Panes::One(NewPane { folder: words.remove(0).into(), command: words });
    };
    let parts = parts.as_array().unwrap().iter().map(|part| (part[0].as_u64().unwrap() as u32, panes(&part[1])));
    Panes::Split { stacked: way == "down", parts: parts.collect() }
}

fn described(panes: &Panes<OpenPane>) -> Value {
    match panes {
        Panes::One(pane) => json!(pane.folder),
        Panes::Split { stacked, parts } => {
            let parts: Vec<_> = parts.iter().map(|(size, part)| json!([size, described(part)])).collect();
            json!({if *stacked { "down" } else { "across" }: parts})
        }
    }
}

fn answer(request: &Value) -> dotbar_engine::Result<Value> {
    let openers = Openers::among(Engine::load()?.owners().tabs().iter().map(|tab| &tab.owner.environment));
    let spawner = Spawner::new(agents::ALL.iter().flat_map(|agent| agent.spec().child_variables));
    if request["in_use"] == true {
        return Ok(openers
            .readable()
            .iter()
            .map(|it| json!([it.launch_name(), it.place(), it.read_needs_consent()]))
            .collect());
    }
    let opener = match request["at"].as_str() {
        Some(place) => openers.at(request["in"].as_str().unwrap(), place),
        None => openers.choose(from_value(json!(request["in"].as_str().unwrap_or("auto"))).unwrap()),
    }?;
    if let Some(scope) = request["read"].as_str() {
        let windows = opener.read(if scope == "all" { Scope::All } else { Scope::Current })?;
        let tabs = |tabs: &[LayoutTab<OpenPane>]| {
            tabs.iter().map(|tab| json!([tab.title, described(&tab.panes)])).collect::<Value>()
        };
        return Ok(windows.iter().map(|window| json!([window.name, tabs(&window.tabs)])).collect());
    }
    if let Some([name, tabs]) = request["restore"].as_array().map(Vec::as_slice) {
        let tab = |tab: &Value| LayoutTab { title: tab[0].as_str().unwrap().into(), panes: panes(&tab[1]) };
        let tabs = tabs.as_array().unwrap().iter().map(tab).collect();
        let restored = opener.restore(&LayoutWindow { name: name.as_str().unwrap().into(), tabs }, &spawner)?;
        return Ok(json!({"failures": restored.failures, "note": restored.note.or(restored.unseen)}));
    }
    match ["tab", "window"].into_iter().find(|way| !request[way].is_null()) {
        Some(way) => {
            let jump = opener.open(panes(&request[way]).list()[0], from_value(json!(way)).unwrap(), None, &spawner)?;
            Ok(json!(format!("{jump:?}")))
        }
        None => Ok(json!([opener.launch_name(), opener.place()])),
    }
}

#[test]
#[ignore = "not a test: the others run it in their sandboxes"]
fn serve() {
    if std::env::var_os(REQUEST).is_some() {
        let answer = answer(&serde_json::from_reader(std::io::stdin()).unwrap());
        eprint!("{}", answer.unwrap_or_else(|error| json!({"error": error.to_string()})));
    }
}

pub fn job(request: Value) -> Job {
    let program = std::env::current_exe().unwrap();
    let words = [program.to_str().unwrap(), "--ignored", "--nocapture", "--exact", "opening::inside::serve"];
    Job::new(&words).with(REQUEST, 1).stdin(request)
}

#[track_caller]
pub fn reply(outcome: dotbar_rig::Outcome) -> Value {
    serde_json::from_str(&outcome.stderr).unwrap_or_else(|_| panic!("{outcome:#?}"))
}

#[track_caller]
pub fn ask(sandbox: &Sandbox, request: Value) -> Value {
    reply(sandbox.run(job(request)))
}

#[track_caller]
pub fn says(answer: &Value, words: &str) {
    assert!(answer.to_string().contains(words), "wanted {words:?} in {answer}");
}

/// New folders under HOME.
pub fn folders<const N: usize>(sandbox: &Sandbox, names: [&str; N]) -> [String; N] {
    names.map(|name| {
        std::fs::create_dir_all(sandbox.home.join(name)).unwrap();
        sandbox.home.join(name).display().to_string()
    })
}

/// A pane that writes its folder and its argument to `~/ran`, and its variables to `~/variables`, and stays.
pub fn witness(sandbox: &Sandbox, folder: &str) -> Value {
    let script = "#!/bin/sh\nenv >~/variables; printf '%s|%s\\n' \"$PWD\" \"$1\" >>~/ran; exec cat\n";
    json!([folder, sandbox.write_script(sandbox.unique("a witness"), script), HOSTILE])
}
