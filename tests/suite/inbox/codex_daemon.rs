//! Plays Codex: a tab, and a daemon that runs its hooks and serves other clients over a WebSocket.

use std::io::ErrorKind;
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox, StandIn, Tab};
use serde_json::{Value, json};
use tungstenite::Message;

use crate::daemons::{daemon_under, new_session};

const LOOK_AGAIN: Duration = Duration::from_millis(5);

struct Asked {
    /// The request as the daemon sends it.
    message: Value,
    /// The fields of its hooks.
    call: Value,
    verdict: Option<String>,
}

struct Thread {
    id: String,
    cwd: String,
    daemon: StandIn,
    is_busy: bool,
    asked: Vec<Asked>,
    steered: Option<String>,
    prompts: Vec<String>,
    queue: Vec<String>,
    /// Each client has its number, its outbox, and whether it is subscribed.
    clients: Vec<(usize, Sender<Value>, bool)>,
}

pub struct Codex {
    pub client: StandIn,
    thread: Arc<Mutex<Thread>>,
}

impl Codex {
    pub fn start(sandbox: &Sandbox, tab: &Tab) -> Self {
        let client = tab.shell.start(sandbox, Job::new(&["codex"]));
        tab.set_last_input(SystemTime::now() - Duration::from_secs(3600));
        let id = new_session(sandbox);
        sandbox.write(format!(".codex/thread-writer-locks/{id}.lock"), "");
        let socket = sandbox.write(".codex/app-server-control/app-server-control.sock", "");
        std::fs::remove_file(&socket).unwrap();
        let listener = UnixListener::bind(socket).unwrap();
        let (asked, steered, prompts, queue, clients) = Default::default();
        let (cwd, daemon) = (sandbox.project.display().to_string(), daemon_under(sandbox, &client));
        let thread = Thread { id, cwd, daemon, is_busy: false, asked, steered, prompts, queue, clients };
        let thread = Arc::new(Mutex::new(thread));
        let shared = Arc::downgrade(&thread);
        std::thread::spawn(move || {
            for (number, stream) in listener.incoming().flatten().enumerate() {
                let Some(thread) = shared.upgrade() else { return };
                std::thread::spawn(move || serve(stream, number, &thread));
            }
        });
        Self { client, thread }
    }

    pub fn subscribers(&self) -> usize {
        self.thread.lock().unwrap().clients.iter().filter(|(_, _, is_subscribed)| *is_subscribed).count()
    }

    pub fn call(&self, call: &Value) -> Value {
        let mut thread = self.thread.lock().unwrap();
        match call[0].as_str().unwrap() {
            "verdicts" => return json!(Vec::from_iter(thread.asked.iter().map(|asked| &asked.verdict))),
            "prompts" => return json!(thread.prompts),
            "isBusy" => return json!(thread.is_busy),
            "clients" => return json!(thread.clients.len()),
            "begin" => thread.begin(call[1].as_str().unwrap()),
            "finish" => thread.finish(),
            "settleInTab" => thread.settle(call[1].as_u64().unwrap() as usize, "tab"),
            "ask" => {
                let line = format!("/bin/bash -lc '{}'", call[1].as_str().unwrap());
                let fields = json!({"tool_name": "Bash", "tool_input": {"command": call[1]}, "agent_id": call[2]});
                thread.raise("item/commandExecution/requestApproval", json!({"command": line}), fields);
            }
            "raise" => thread.raise(call[1].as_str().unwrap(), call[2].clone(), call[3].clone()),
            other => panic!("Codex is not played so: {other}"),
        }
        Value::Null
    }
}

fn serve(stream: UnixStream, number: usize, thread: &Mutex<Thread>) {
    let Ok(mut socket) = tungstenite::accept(stream) else { return };
    socket.get_ref().set_read_timeout(Some(LOOK_AGAIN)).unwrap();
    let (outbox, outgoing) = mpsc::channel();
    thread.lock().unwrap().clients.push((number, outbox.clone(), false));
    loop {
        match socket.read() {
            Ok(Message::Text(text)) => {
                thread.lock().unwrap().take(number, &outbox, &serde_json::from_str(&text).unwrap())
            }
            Err(tungstenite::Error::Io(cause))
                if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            _ => break,
        }
        outgoing.try_iter().for_each(|message| drop(socket.send(Message::text(message.to_string()))));
    }
    thread.lock().unwrap().clients.retain(|(its, ..)| *its != number);
}

impl Thread {
    fn hook(&self, name: &str, mut fields: Value) {
        (fields["session_id"], fields["cwd"]) = (json!(self.id), json!(self.cwd));
        self.daemon.hook(event(name, fields));
    }

    /// A subagent's request goes under its own thread.
    fn open(&self) -> impl Iterator<Item = &Asked> {
        self.asked.iter().filter(|asked| asked.verdict.is_none() && asked.call["agent_id"].is_null())
    }

    fn status(&self) -> Value {
        let flags = Vec::from_iter(self.open().take(1).map(|_| "waitingOnApproval"));
        if self.is_busy { json!({"type": "active", "activeFlags": flags}) } else { json!({"type": "idle"}) }
    }

    fn notify(&self, method: &str, mut params: Value) {
        params["threadId"] = json!(self.id);
        let hearers =
            self.clients.iter().filter(|(_, _, is_subscribed)| *is_subscribed || method.starts_with("thread/"));
        hearers.for_each(|(_, outbox, _)| drop(outbox.send(json!({"method": method, "params": params}))));
    }

    fn begin(&mut self, text: &str) {
        self.prompts.push(if self.is_busy { format!("in mid-turn: {text}") } else { text.to_owned() });
        self.is_busy = true;
        self.hook("UserPromptSubmit", json!({"prompt": text}));
        self.notify("thread/status/changed", json!({"status": self.status()}));
    }

    fn finish(&mut self) {
        self.is_busy = false;
        self.hook("Stop", json!({"last_assistant_message": "Done."}));
        self.notify("thread/status/changed", json!({"status": self.status()}));
        self.queue.pop().inspect(|text| self.begin(text));
    }

    fn raise(&mut self, method: &str, mut params: Value, call: Value) {
        let id = self.asked.len();
        (params["threadId"], params["turnId"], params["itemId"]) =
            (json!(self.id), json!("turn"), json!(format!("item{id}")));
        self.hook(
            if call["tool_name"] == "request_user_input" { "PreToolUse" } else { "PermissionRequest" },
            call.clone(),
        );
        self.asked.push(Asked { message: json!({"id": id, "method": method, "params": params}), call, verdict: None });
    }

    /// A late answer is ignored without a word.
    fn settle(&mut self, id: usize, verdict: &str) {
        if self.asked[id].verdict.is_some() {
            return;
        }
        self.asked[id].verdict = Some(verdict.to_owned());
        self.notify("serverRequest/resolved", json!({"requestId": id}));
        let status = if verdict.starts_with("deny") { "declined" } else { "completed" };
        self.notify("item/completed", json!({"item": {"id": format!("item{id}"), "status": status}}));
        self.hook("PostToolUse", self.asked[id].call.clone());
        if verdict == "deny" {
            self.notify("turn/completed", json!({}));
        }
    }

    fn take(&mut self, number: usize, outbox: &Sender<Value>, message: &Value) {
        let text = message["params"]["input"][0]["text"].as_str().unwrap_or_default();
        let Some(method) = message["method"].as_str() else { return self.take_answer(message) };
        let result = match method {
            "initialized" => return,
            "thread/read" => json!({"thread": {"status": self.status()}}),
            "thread/queue/add" => json!({"queuedSubmission": {"id": text}}),
            "thread/queue/list" => json!({"data": Vec::from_iter(self.queue.iter().map(|text| json!({"id": text})))}),
            "thread/resume" => {
                let items = self.open().map(|asked| &asked.call["item"]);
                json!({"initialTurnsPage": {"data": [{"id": "turn", "items": Vec::from_iter(items)}]}})
            }
            _ => json!({}),
        };
        outbox.send(json!({"id": message["id"], "result": result})).ok();
        match method {
            "thread/resume" | "thread/unsubscribe" => {
                let is_resume = method == "thread/resume";
                self.clients.iter_mut().filter(|client| client.0 == number).for_each(|client| client.2 = is_resume);
                self.open().filter(|_| is_resume).for_each(|asked| drop(outbox.send(asked.message.clone())));
            }
            "turn/start" => self.begin(text),
            "turn/interrupt" if message["params"]["turnId"] == "turn" => self.is_busy = false,
            "turn/steer" => self.steered = Some(text.to_owned()),
            "thread/queue/add" => self.queue.push(text.to_owned()),
            "thread/queue/delete" => self.queue.clear(),
            _ => {}
        }
    }

    fn take_answer(&mut self, message: &Value) {
        let (result, steered) = (&message["result"], self.steered.take());
        let verdict = match result["decision"].as_str() {
            Some("accept") => "allow".to_owned(),
            Some("cancel") => "deny".to_owned(),
            Some("decline") => format!("deny: {}", steered.unwrap_or_default()),
            _ => result.to_string(),
        };
        self.settle(message["id"].as_u64().unwrap() as usize, &verdict);
    }
}
