//! What a caller can and cannot do.

use dotbar_rig::events::*;
use dotbar_rig::wait_eq;
use serde_json::json;

use super::*;

#[test]
fn each_envelope_paints_its_own_tab_by_either_door() {
    let host = Host::new();
    let (one, two) = (host.wrapped(), host.wrapped());
    assert_eq!(host.post(&one.envelope, permission("make")), 204);
    let request = host.request("/iterm-status", &two.envelope, question("Which?"));
    assert_eq!(exchange(host.on_port(), &request).0, 204);
    assert_eq!([one.tab.shows("colour"), two.tab.shows("colour")], ["00b0f0", "ffcc00"]);

    let cut_off = r#"{"session_id":"session-1","hook_event_name":"Stop","last_assistant_message":"aaa"#;
    let request = host.request("/iterm-status", &one.envelope, cut_off);
    let request = request.replacen("\r\n", "\r\nExpect: 100-continue\r\nX-Dotbar-Agent: codex\r\n", 1);
    let (mut stream, mut go_on) = (host.on_socket(), [0; 25]);
    stream.write_all(request.strip_suffix(cut_off).unwrap().as_bytes()).unwrap();
    stream.read_exact(&mut go_on).unwrap();
    assert_eq!((&go_on, exchange(stream, cut_off).0), (b"HTTP/1.1 100 Continue\r\n\r\n", 204));
    assert_eq!(host.row(&one.tab, "activity runtime"), "done|codex");
}

#[test]
fn a_bad_request_changes_nothing() {
    let (host, other) = (Host::new(), Host::new());
    let Wrapped { wrap, tab, envelope } = host.wrapped();
    let (local_tab, local) = host.sandbox.agent("claude");
    let event = permission("make");
    let altered = format!("{}{}", if envelope.starts_with('A') { 'B' } else { 'A' }, &envelope[1..]);
    let (forged, no_wraps) = (other.seal(wrap.pid, Reach::SocketOrPort), host.seal(local.pid, Reach::SocketOrPort));
    for bad in ["", "AAAA", &altered, &forged, &no_wraps] {
        assert_eq!(host.post(bad, &event), 400, "{bad}");
    }
    let good = host.request("/iterm-status", &envelope, &event);
    let with = |header: &str| good.replacen("\r\n", &format!("\r\n{header}\r\n"), 1);
    let padded = |size: usize| event.to_string() + &" ".repeat(size - event.to_string().len());
    for (request, code) in [
        (good.replace(&host.token(), &other.token()), 401),
        (good.replace("Authorization", "X"), 401),
        ("GET /healthz HTTP/1.1\r\n\r\n".to_owned(), 401),
        (good.replace("/iterm-status", "/focus"), 404),
        (good.replace("POST", "GET"), 405),
        (with("Transfer-Encoding: chunked"), 411),
        (with("Content-Length: 1"), 400),
        (with("X-Dotbar-Agent: wrap"), 400),
        (with(&format!("X: {}", "x".repeat(9000))), 431),
        (host.request("/iterm-status", &envelope, padded(65_537)), 413),
        (good[..20].to_owned(), 408),
        (good[..good.len() - 1].to_owned(), 408),
    ] {
        let (got, why) = exchange(host.on_port(), &request);
        assert_eq!((got, why.lines().count()), (code, 1), "{why}");
    }
    let public = host.request("/iterm-status", &host.seal(wrap.pid, Reach::SocketOnly), &event);
    assert_eq!(exchange(host.on_port(), &public).0, 400);
    assert_eq!([tab.read(), local_tab.read()], ["", ""]);
    assert_eq!([exchange(host.on_socket(), &public).0, host.post(&envelope, padded(65_536))], [204, 204]);
}

#[test]
fn an_envelope_dies_with_its_wrap_and_cannot_paint_the_next_user_of_the_tty() {
    let host = Host::new();
    let Wrapped { wrap, tab, envelope } = host.wrapped();
    wrap.kill();
    assert_eq!(host.post(&envelope, permission("make")), 400);
    let next = tab.shell.start(&host.sandbox, Job::status(&["wrap"]));
    assert_eq!((host.post(&envelope, permission("make")), tab.read()), (400, String::new()));
    assert_eq!(host.post(&host.seal(next.pid, Reach::SocketOnly), permission("make")), 204);
}

#[test]
fn a_declaration_names_no_tab_and_no_other_verb() {
    let host = Host::new();
    let (own, other) = (host.wrapped(), host.wrapped());
    let declare = |words: &str| exchange(host.on_socket(), &host.request("/declare", &own.envelope, words));
    for (words, why) in [
        ("set\npink\n--tty\nTTY", "only its own tab"),
        ("set\npink\n--tt=TTY", "only its own tab"),
        ("set\npink\n--all\nclaude", "only its own tab"),
        ("clear\n--tty\nTTY", "only its own tab"),
        ("set-variant\nstopped\n--tty\nTTY", "only its own tab"),
        ("focus\nTTY", "only set"),
        ("", "only set"),
        ("set\n--help", "no help"),
        ("set\nmauve", "mauve"),
        ("set\npink\na\x1b]0;b", "control character"),
        ("ticket\n$(x)", "not a ticket"),
    ] {
        let (code, line) = declare(&words.replace("TTY", &other.tab.tty));
        assert!(code == 400 && line.contains(why) && line.lines().count() == 1, "{words}: {code} {line}");
    }
    assert_eq!([own.tab.read(), other.tab.read()], ["", ""]);
    assert_eq!(declare("set\r\npurple\r\nsign it\r\n").0, 204);
    assert_eq!(own.tab.shows("colour"), "9400d3");
}

#[test]
fn a_flood_is_limited_and_its_last_word_still_shows() {
    let host = Host::new();
    let (loud, quiet) = (host.wrapped(), host.wrapped());
    // With the tab stuck the queue fills, however slow this machine is.
    let stuck = host.sandbox.hold_lock(&loud.tab.tty);
    let abandon = |event| host.on_socket().write_all(host.request("/iterm-status", &loud.envelope, event).as_bytes());
    wait_until("the limit", || {
        (0..300).for_each(|_| drop(abandon(bash("PostToolUse", "make"))));
        host.post(&loud.envelope, stop("The last word.")) == 429
    });
    assert_eq!(host.post(&quiet.envelope, permission("make")), 204);
    drop(stuck);
    wait_eq(|| host.row(&loud.tab, "activity detail"), "done|The last word.");
}

#[test]
fn idle_connections_are_displaced_and_keep_nobody_out() {
    let host = Host::new();
    let honest = host.wrapped();
    let idle: Vec<_> = (0..120).map(|_| host.on_port()).collect();
    let request = host.request("/iterm-status", &honest.envelope, permission("make"));
    assert_eq!(exchange(host.on_port(), &request).0, 204);
    assert_eq!([exchange(&idle[0], "").0, exchange(&idle[119], "").0], [0, 408]);
}

#[test]
fn no_path_or_pid_from_outside_is_used_on_the_host() {
    let host = Host::new();
    let (sandbox, tmux) = (&host.sandbox, host.sandbox.tmux());
    let shell = tmux.shell(&["new-window"]);
    let wrap = shell.start(sandbox, Job::status(&["wrap"]));
    let id = "1e335c92-0000-4000-8000-000000000000";
    let call = json!({"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "private"}});
    let line = json!({"type": "assistant", "sessionId": id, "message": {"role": "assistant", "content": [call]}});
    let transcript = sandbox.write(format!("private/app/{id}.jsonl"), format!("{line}\n"));
    sandbox.write("private/app/.git/HEAD", "ref: refs/heads/private\n");
    let (local_tab, local) = sandbox.agent("claude");
    let about = json!({"session_id": id, "cwd": transcript.parent(), "transcript_path": transcript, "pid": local.pid, "tty": local.tty});
    assert_eq!(host.post(&host.seal(wrap.pid, Reach::SocketOnly), event("UserPromptSubmit", about)), 204);
    assert_eq!(local_tab.read(), "");
    for verb in ["git", "feed", "resume-command"] {
        let outcome = sandbox.status(&[verb, &wrap.tty]);
        assert!(!format!("{outcome:?}").contains("private"), "{verb}: {outcome:?}");
        assert_eq!(outcome.code, 1, "{verb}: {outcome:?}");
    }
    assert!(!sandbox.status(&["sessions", "--json"]).ok().contains(id));
    assert!(!sandbox.status(&["scan", "--json"]).ok().contains("private"));
    wrap.status(&["snapshot", "save", "desk"]).ok();
    let files = sandbox.files();
    let holding = |word| files.iter().filter(move |(_, bytes)| String::from_utf8_lossy(bytes).contains(word));
    assert_eq!(holding("private").map(|(path, _)| path).find(|path| !path.starts_with("private/")), None);
    assert!(files.keys().any(|path| path.ends_with("desk.json")));
    assert_eq!(holding(id).map(|(path, _)| path).find(|path| path.ends_with("desk.json")), None);
}
