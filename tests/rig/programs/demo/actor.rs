//! One scripted Claude Code: it runs the hooks, writes a transcript, and takes answers from the Inbox or from its tab.
//!
//! A step that waits gives `None` once the demo is over.

use std::cell::Cell;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use dotbar_rig::events::{event, from_subagent, timestamp, write_session_file};
use dotbar_rig::{Job, Sandbox, StandIn, Tmux};
use rustix::fs::{Mode, OFlags};
use serde_json::{Value, json};

use crate::scenes::{SCENES, Scene};

const LOOK_AGAIN: Duration = Duration::from_millis(50);
const WINDOW_TOKENS: u64 = 200_000;
const TOKENS_PER_STEP: u64 = 900;

/// What became of a dialog.
pub enum Verdict {
    /// For a question, these are the answers.
    Allowed(Vec<String>),
    /// The turn has been dealt with, and is over.
    Denied,
}

pub struct Actor<'a> {
    sandbox: &'a Sandbox,
    agent: StandIn,
    _shell: StandIn,
    id: String,
    folder: PathBuf,
    transcript: PathBuf,
    tab: File,
    typed: Receiver<String>,
    replies: Receiver<Value>,
    tokens: Cell<u64>,
    is_over: &'a AtomicBool,
}

fn lines_typed_in(tab: File) -> Receiver<String> {
    let (pass_on, typed) = mpsc::channel();
    std::thread::spawn(move || {
        BufReader::new(tab).lines().map_while(Result::ok).try_for_each(|line| pass_on.send(line))
    });
    typed
}

/// A session with a title has a worktree and a branch of its own.
fn working_tree(sandbox: &Sandbox, scene: &Scene, index: usize) -> PathBuf {
    sandbox.write(".gitconfig", "[user]\nname = demo\nemail = demo@example.com\n");
    let repository = sandbox.write(format!("src/{}/README.md", scene.project), "").parent().unwrap().to_owned();
    let git = |script: &str| sandbox.run(Job { cwd: Some(repository.clone()), ..Job::shell(script) }).ok();
    git("[ -d .git ] || { git init -qb main && git add . && git commit -qm Begin; }");
    if scene.title.is_empty() {
        return repository;
    }
    // A number after a dash would be taken for a ticket's.
    let round = if index < SCENES.len() { String::new() } else { index.to_string() };
    let branch = Vec::from_iter(scene.title.split(' ').take(2)).join("-").to_lowercase() + &round;
    git(&format!("git worktree add -qb {branch} ../trees/{branch}"));
    sandbox.home.join("src/trees").join(branch)
}

impl<'a> Actor<'a> {
    pub fn enter(sandbox: &'a Sandbox, tmux: &Tmux, scene: &Scene, index: usize, is_over: &'a AtomicBool) -> Self {
        let folder = working_tree(sandbox, scene, index);
        let shell = tmux.shell(&["new-window", "-t", "main:", "-n", scene.project, "-c", folder.to_str().unwrap()]);
        let agent = shell.start(sandbox, Job::new(&["claude"]));
        let id = format!("{index:08x}-0000-4000-8000-000000000000");
        let filed_under = folder.to_string_lossy().replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
        let tab = File::from(
            rustix::fs::open(
                format!("/dev/{}", agent.tty),
                OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC,
                Mode::empty(),
            )
            .unwrap(),
        );
        write_session_file(sandbox, &agent, json!({"sessionId": id, "cwd": folder, "name": scene.title}));
        let actor = Self {
            transcript: sandbox.write(format!(".claude/projects/{filed_under}/{id}.jsonl"), ""),
            typed: lines_typed_in(tab.try_clone().unwrap()),
            replies: agent.listen(sandbox),
            tokens: Cell::new(WINDOW_TOKENS * scene.context_percent / 100),
            sandbox,
            agent,
            _shell: shell,
            id,
            folder,
            tab,
            is_over,
        };
        actor.print("This session is scripted. Type a prompt here, or reply from the Inbox.");
        actor.hook("SessionStart", json!({"source": "startup"}));
        actor
    }

    fn print(&self, text: &str) {
        writeln!(&self.tab, "{text}\n").ok();
    }

    fn payload(&self, name: &str, mut fields: Value) -> Value {
        (fields["session_id"], fields["cwd"]) = (json!(self.id), json!(self.folder));
        fields["transcript_path"] = json!(self.transcript);
        fields["context_window"] = json!({"context_window_size": WINDOW_TOKENS});
        event(name, fields)
    }

    pub fn hook(&self, name: &str, fields: Value) {
        self.agent.hook(self.payload(name, fields));
    }

    pub fn git(&self, script: &str) {
        self.sandbox.run(Job { cwd: Some(self.folder.clone()), ..Job::shell(script) });
    }

    pub fn declare(&self, color: &str, label: &str) {
        self.agent.status(&["set", color, label]).ok();
    }

    /// Adds a message to the transcript. Each uses up a little of the context.
    fn record(&self, role: &str, content: Value, stop_reason: Option<&str>) {
        self.tokens.set(self.tokens.get() + TOKENS_PER_STEP);
        let usage = json!({"input_tokens": self.tokens.get(), "output_tokens": 200});
        let message = json!({"role": role, "content": content, "stop_reason": stop_reason, "usage": usage});
        let line = json!({"type": role, "sessionId": self.id, "cwd": self.folder, "timestamp": timestamp(), "message": message});
        File::options().append(true).open(&self.transcript).unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    fn wait_for<T>(&self, mut probe: impl FnMut() -> Option<T>) -> Option<T> {
        while !self.is_over.load(Ordering::Relaxed) {
            match probe() {
                None => std::thread::sleep(LOOK_AGAIN),
                found => return found,
            }
        }
        None
    }

    pub fn think(&self, seconds: u64) -> Option<()> {
        let began = Instant::now();
        self.wait_for(|| (began.elapsed().as_secs() >= seconds).then_some(()))
    }

    pub fn prompt(&self, text: &str) {
        self.print(&format!("> {text}"));
        self.record("user", json!(text), None);
        self.hook("UserPromptSubmit", json!({"prompt": text}));
    }

    pub fn say(&self, text: &str) {
        self.print(text);
        self.record("assistant", json!([{"type": "text", "text": text}]), None);
    }

    /// `tasks` go on in the background.
    pub fn finish_with(&self, text: &str, tasks: Value) {
        self.print(text);
        self.record("assistant", json!([{"type": "text", "text": text}]), Some("end_turn"));
        self.hook("Stop", json!({"last_assistant_message": text, "background_tasks": tasks}));
    }

    pub fn finish(&self, text: &str) {
        self.finish_with(text, json!([]));
    }

    /// Returns the fields that the call's later hooks have.
    fn begin(&self, tool: &str, input: Value) -> Value {
        let id = format!("toolu_{}", self.tokens.get());
        self.record("assistant", json!([{"type": "tool_use", "id": id, "name": tool, "input": input}]), None);
        let call = json!({"tool_name": tool, "tool_input": input, "tool_use_id": id});
        self.hook("PreToolUse", call.clone());
        call
    }

    fn end(&self, call: Value, output: &str, is_error: bool) {
        let input = &call["tool_input"];
        if let (Some(path), Some(text), false) = (input["file_path"].as_str(), input["new_string"].as_str(), is_error) {
            self.sandbox.write(self.folder.join(path), format!("{text}\n"));
        }
        let result =
            json!({"type": "tool_result", "tool_use_id": call["tool_use_id"], "content": output, "is_error": is_error});
        self.record("user", json!([result]), None);
        self.hook("PostToolUse", call);
    }

    /// Makes a call that needs no permission, and takes this many seconds.
    pub fn call(&self, (tool, input): (&str, Value), output: &str, seconds: u64) -> Option<()> {
        let call = self.begin(tool, input);
        self.think(seconds)?;
        self.end(call, output, false);
        Some(())
    }

    /// Opens a dialog, and returns the first decision from the Inbox or the tab.
    fn dialog(&self, payload: Value) -> Option<Value> {
        self.typed.try_iter().for_each(drop);
        self.print(&format!(
            "{:#}\n\nEnter allows this. Any other line denies it, and says why.",
            payload["tool_input"]
        ));
        let mut asking = Some(self.agent.ask(self.sandbox, payload));
        self.wait_for(|| match self.typed.try_recv() {
            Ok(line) if line.is_empty() => Some(json!({"behavior": "allow"})),
            Ok(line) => Some(json!({"behavior": "deny", "message": line})),
            Err(_) => Some(asking.take_if(|asking| !asking.is_waiting())?.decision()).filter(Value::is_object),
        })
    }

    pub fn ask(&self, (tool, input): (&str, Value), output: &str) -> Option<Verdict> {
        let call = self.begin(tool, input);
        let decision = self.dialog(self.payload("PermissionRequest", call.clone()))?;
        let message = decision["message"].as_str();
        self.end(call, message.unwrap_or(output), message.is_some());
        match message {
            Some(_) if decision["interrupt"] == true => self.hook("Interrupt", json!({})),
            Some(why) => {
                self.think(2)?;
                self.finish(&format!("Understood, I have left that alone. You said:\n\n> {why}"));
            }
            None => {
                let answers =
                    decision["updatedInput"]["answers"].as_object().into_iter().flat_map(|answers| answers.values());
                let answers = answers.filter_map(Value::as_str).map(str::to_owned).collect();
                return self.think(3).map(|()| Verdict::Allowed(answers));
            }
        }
        Some(Verdict::Denied)
    }

    /// Only the tab can answer a subagent. Returns whether it was allowed.
    pub fn subagent_asks(&self, task: &str, (tool, input): (&str, Value)) -> Option<bool> {
        let spawn = self.begin("Agent", json!({"description": task, "prompt": task}));
        let call = from_subagent(json!({"tool_name": tool, "tool_input": input}));
        self.hook("SubagentStart", from_subagent(json!({})));
        let decision = self.dialog(self.payload("PermissionRequest", call.clone()))?;
        self.hook("PostToolUse", call);
        self.hook("SubagentStop", from_subagent(json!({})));
        self.end(spawn, "Done.", false);
        Some(decision["behavior"] == "allow")
    }

    /// Waits for a reply from the Inbox or a line in the tab, and starts a turn with it.
    pub fn next_prompt(&self) -> Option<String> {
        let replied = || Some(self.replies.try_recv().ok()?["text"].as_str()?.to_owned());
        let text =
            self.wait_for(|| replied().or_else(|| self.typed.try_recv().ok().filter(|line| !line.is_empty())))?;
        self.prompt(&text);
        Some(text)
    }

    /// Every prompt after the script's end gets the same short turn.
    pub fn take_prompts(&self) -> Option<()> {
        loop {
            let text = self.next_prompt()?.replace('\n', "\n> ");
            self.call(("Bash", json!({"command": "make test"})), "ok", 4)?;
            self.finish(&format!("Done, and `make test` still passes. You asked:\n\n> {text}"));
        }
    }
}
