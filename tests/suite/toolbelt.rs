//! The Toolbelt's server, and all that it refuses.
// On macOS, turning it on would ask the real iTerm2.
#![cfg(target_os = "linux")]

mod registering;
mod stand_in;

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;

use dotbar_rig::events::*;
use dotbar_rig::{Sandbox, Started, wait_eq, wait_for, wait_until};
use serde_json::{Value, json};

#[derive(Debug, PartialEq)]
struct Page {
    host: String,
    token: String,
}

impl Page {
    fn at(url: &str) -> Self {
        let parts: Vec<_> = url.trim().split('/').collect();
        let ["http:", "", host, token, ""] = parts[..] else { panic!("{url} is no address") };
        Self { host: host.to_owned(), token: token.to_owned() }
    }

    /// Waits until it is served.
    fn of(sandbox: &Sandbox) -> Self {
        wait_for("the page", || {
            let page = Self::at(&sandbox.status(&["toolbelt", "--print"]).ok());
            page.is_served().then_some(page)
        })
    }

    /// `line` has the method and the path. Returns the status and the whole answer.
    fn send(&self, line: &str, headers: &[&str], body: &str) -> Option<(u16, String)> {
        let mut stream = TcpStream::connect(&self.host).ok()?;
        stream.set_read_timeout(Some(std::time::Duration::from_secs(20))).unwrap();
        let head = format!("{line} HTTP/1.1\r\n{}", String::from_iter(headers.iter().map(|it| format!("{it}\r\n"))));
        let head = head.replace("TOKEN", &self.token).replace("HOST", &self.host);
        stream
            .write_all(format!("{head}Connection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
            .ok()?;
        let mut answer = Vec::new();
        // The server may close with a part of a refused request unread, which resets the connection.
        stream.read_to_end(&mut answer).ok();
        let answer = String::from_utf8(answer).unwrap();
        Some((answer.get(9..12)?.parse().ok()?, answer))
    }

    fn is_served(&self) -> bool {
        self.send("GET /TOKEN/", &["Host: HOST"], "").is_some_and(|(status, _)| status == 200)
    }

    fn post(&self, name: &str, given: &Value) -> (u16, String) {
        let headers = ["Host: HOST", "X-Dotbar: 1", "Origin: http://HOST"];
        let (status, answer) = self.send(&format!("POST /TOKEN/request/{name}"), &headers, &given.to_string()).unwrap();
        (status, answer.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    #[track_caller]
    fn ask(&self, name: &str, given: Value) -> Value {
        let (status, body) = self.post(name, &given);
        assert_eq!(status, 200, "{body}");
        serde_json::from_str(&body).unwrap()
    }
}

fn served(sandbox: &Sandbox) -> (Started, Page) {
    sandbox.configure("toolbelt.enabled = true\nsnapshots.autosave = false");
    (sandbox.watch(), Page::of(sandbox))
}

#[test]
fn it_listens_only_while_it_is_on_and_only_on_loopback() {
    let sandbox = Sandbox::default();
    let watch = sandbox.watch();
    let ports = || {
        let listed = sandbox.run(dotbar_rig::Job::new(&["ss", "-Hltnp"])).ok();
        let ours = listed.lines().filter(|line| line.contains(&format!("pid={},", watch.0.id())));
        Vec::from_iter(ours.map(|line| line.split_whitespace().nth(3).unwrap().to_owned()))
    };
    sandbox.wait_for_inbox();
    sandbox.status(&["toolbelt", "--print"]).refused("the Toolbelt is off");
    assert!(ports().is_empty());

    let page = Page::at(&sandbox.status(&["toolbelt"]).ok());
    assert_eq!(Page::of(&sandbox), page);
    assert!(page.host.starts_with("127.0.0.1:") && ports() == [page.host.as_str()], "{:?}", ports());

    sandbox.status(&["toolbelt", "--off"]).silent();
    wait_until("the port to close", || ports().is_empty());
    sandbox.status(&["toolbelt"]).ok();
    assert_ne!(Page::of(&sandbox).token, page.token);
}

#[test]
fn its_address_lasts_unless_another_may_have_learnt_it() {
    let sandbox = Sandbox::default();
    let said = sandbox.status(&["toolbelt"]);
    assert!(said.stderr.contains("nothing serves the page yet"), "{said:?}");
    let (page, first) = (Page::at(&said.stdout), sandbox.watch());
    wait_until("the page", || page.is_served());
    let second = sandbox.watch();
    drop(first);
    wait_until("the other supervisor to take over", || page.is_served());

    drop(second);
    let _squatter = wait_for("the port", || TcpListener::bind(&page.host).ok());
    let _watch = sandbox.watch();
    let file = sandbox.state().join("toolbelt/address.json");
    wait_until("a new token", || !sandbox.read(&file).contains(&page.token));
    let moved = Page::of(&sandbox);
    assert!(moved.host != page.host && moved.token != page.token);

    std::fs::set_permissions(&file, std::fs::Permissions::from_mode(0o644)).unwrap();
    wait_until("the exposed token to end", || !moved.is_served());
    assert_ne!(Page::of(&sandbox).token, moved.token);
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_request_needs_the_token_our_host_and_a_post_that_no_other_site_can_send() {
    let sandbox = Sandbox::default();
    sandbox.program("xdg-open", r#"echo "$1" >>~/opened"#);
    let (_watch, page) = served(&sandbox);
    let given = json!({"url": "https://a.example/"});
    let (host, own, open) = ("Host: HOST", "X-Dotbar: 1", "POST /TOKEN/request/open_link");
    let near_miss = format!("GET /{}x/", &page.token[1..]);
    for (line, headers, status) in [
        ("GET /", &[host][..], 403),
        ("GET //", &[host], 403),
        ("GET /panel.css", &[host], 403),
        (&near_miss, &[host], 403),
        ("GET /TOKENx/", &[host], 403),
        ("POST /wrong/request/open_link", &[host, own], 403),
        ("GET /TOKEN/", &["Host: evil.example"], 403),
        ("GET /TOKEN/", &["Host: 127.0.0.1"], 403),
        ("GET /TOKEN/", &[], 403),
        (open, &["Host: evil.example", own], 403),
        (open, &[host], 403),
        (open, &[host, own, "Origin: https://evil.example"], 403),
        (open, &[host, own, "Origin: null"], 403),
        ("GET /TOKEN/request/open_link", &[host, own], 405),
        ("OPTIONS /TOKEN/request/open_link", &[host, "Origin: https://evil.example"], 405),
        ("GET /TOKEN/../Cargo.toml", &[host], 404),
        ("GET /TOKEN/../eslint.config.js", &[host], 404),
    ] {
        let (found, answer) = page.send(line, headers, &given.to_string()).unwrap();
        assert_eq!(found, status, "{line} {headers:?}: {answer}");
        assert!(!answer.to_lowercase().contains("access-control") && !answer.contains(&page.token), "{answer}");
    }
    assert_eq!(page.send(open, &[host, own], "{").unwrap().0, 400);
    assert_eq!(page.post("open_link", &json!({"url": "file:///etc/passwd"})).0, 422);
    assert_eq!(sandbox.read("opened"), "");
    page.ask("open_link", given);
    wait_eq(|| sandbox.read("opened"), "https://a.example/\n");
}

#[test]
fn it_cannot_answer_reply_change_a_setting_or_show_a_requests_text() {
    let sandbox = Sandbox::default();
    sandbox.status(&["install", "claude", "--answers", "--yes"]).ok();
    sandbox.program("curl", "exit 7");
    let (_watch, page) = served(&sandbox);
    sandbox.wait_for_inbox();
    let (tmux, client) = (sandbox.tmux(), sandbox.tab());
    let (agent, _shell) = tmux.agent("claude", "work");
    crate::tmux::attach(&tmux, &client, "main:work");
    let secret = format!("ghp_{}", "Ab3dE6".repeat(6));
    let mut asked = permission(&format!("deploy --token {secret}"));
    let call = json!({"type": "tool_use", "id": "t1", "name": "Bash", "input": asked["tool_input"]});
    let line = json!({"type": "assistant", "message": {"content": [call]}});
    asked["transcript_path"] = json!(sandbox.write(".claude/projects/p/session-1.jsonl", format!("{line}\n")));
    let asking = agent.ask(&sandbox, asked);
    let request = wait_for("the request", || sandbox.card(&agent.tty)["requests"].get(0).cloned());
    assert!(request["text"].as_str().unwrap().contains(&secret));

    let tile = wait_for("the tab in front", || {
        Some(page.ask("in_front", json!({}))["tile"].take()).filter(|tile| tile["group"] == "needs")
    });
    let (key, config) = (&tile["key"], sandbox.read(".config/dotbar/config.toml"));
    let card = page.ask("card", json!({"key": key}));
    assert_eq!(crate::fields(&card["card"], "requests can_reply"), "[]|false");
    assert!(tile["reason"].as_str().unwrap().contains("deploy") && !format!("{tile}{card}").contains(&secret));

    let calls = page.ask("calls", json!({"key": key, "afresh": true, "viewer": "a"}));
    let call = page.ask("call", json!({"id": calls[0]["id"], "viewer": "a"}));
    assert!(call.to_string().contains("deploy") && !format!("{calls}{call}").contains(&secret), "{call}");

    let given = json!({"key": key, "id": request["id"], "answer": "allow", "value": false});
    let commands = include_str!("../../ui/types.d.ts").lines().filter(|line| line.contains("; // ["));
    let names = commands.map(|line| line.trim().split('(').next().unwrap());
    let allowed: Vec<_> = names.filter(|name| page.post(name, &given).0 != 403).collect();
    let to_read_and_resume = "open_ticket history card mark_seen open_link past_card calls call leftovers repository \
        fetch pulls repo_checks diff resume resume_command snapshots save_snapshot delete_snapshot restore_snapshot \
        network_is_set_up routes_in_use routes servers router copy_export";
    assert_eq!(allowed.join(" "), to_read_and_resume);
    assert!(asking.is_waiting() && sandbox.read(".config/dotbar/config.toml") == config);
}
