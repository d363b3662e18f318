//! Starting, taking over, ending, and the broker's files.

use std::fs::{self, Permissions};
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use dotbar_rig::events::*;
use dotbar_rig::wait_eq;

use super::*;

#[test]
fn watch_takes_over_at_the_same_address_and_waits_for_a_taken_port() {
    let mut host = Host::new();
    let session = host.wrapped();
    let about = |host: &Host, name| fs::metadata(host.file(name)).unwrap();
    assert_eq!(["key", "token", "socket"].map(|name| about(&host, name).mode() & 0o777), [0o600, 0o600, 0o700]);
    assert_eq!(fs::read_dir(host.file("socket")).unwrap().count(), 1);
    let address = |host: &Host| (host.token(), host.port(), about(host, "socket").ino());
    let before = address(&host);
    host.broker = None;
    let squatter = dotbar_rig::wait_for("the port", || TcpListener::bind(("127.0.0.1", host.port())).ok());
    host.start(&["watch"]);
    assert_eq!(host.post(&session.envelope, permission("make")), 204);
    assert!(host.sandbox.status(&["doctor"]).stdout.contains("cannot have its port"));
    drop(squatter);
    wait_until("the port", || host.sandbox.status(&["doctor"]).stdout.contains(&format!("127.0.0.1:{}", before.1)));
    assert_eq!(address(&host), before);

    fs::remove_file(host.socket()).unwrap();
    wait_until("a new socket", || host.answers());
}

#[test]
fn watch_makes_nothing_until_a_wrap_is_used() {
    let sandbox = iterm();
    // In this order, since only a backfill finds an agent that says nothing.
    let ((tab, _agent), _watch) = (sandbox.agent("claude"), sandbox.watch());
    wait_until("a paint", || tab.shows("colour") != "-");
    assert!(!sandbox.state().join("broker").exists());
}

#[test]
fn a_damaged_key_is_put_back_and_an_exposed_one_is_replaced() {
    let host = Host::new();
    let session = host.wrapped();
    let send = |envelope| host.post(envelope, permission("make"));
    fs::write(host.file("key"), "short").unwrap();
    assert_eq!(send(&session.envelope), 503);
    host.seal(session.wrap.pid, Reach::SocketOnly);
    assert_eq!(send(&session.envelope), 204);
    fs::set_permissions(host.file("key"), Permissions::from_mode(0o644)).unwrap();
    assert_eq!(send(&session.envelope), 503);
    let fresh = host.seal(session.wrap.pid, Reach::SocketOnly);
    assert_eq!([send(&session.envelope), send(&fresh)], [400, 204]);
}

#[test]
fn a_detached_broker_holds_no_descriptor_of_its_starter_and_ends_after_the_last_wrap() {
    let mut host = Host::new();
    let session = host.wrapped();
    host.broker = None;
    // This returns only once the pipe on descriptor 7 has closed.
    session.wrap.run(Job::shell("status broker --until-idle --detach 7>&1").with("DOTBAR_BROKER_IDLE", 0)).silent();
    wait_until("the broker", || host.answers());
    assert_eq!(host.post(&session.envelope, permission("make")), 204);
    session.wrap.kill();
    wait_until("the broker to end", || !host.answers());
}

#[test]
fn a_tmux_window_is_tinted_with_the_settings_of_the_moment() {
    let host = Host::new();
    let tmux = host.sandbox.tmux();
    let shell = tmux.shell(&["new-window"]);
    let wrap = shell.start(&host.sandbox, Job::status(&["wrap"]));
    let envelope = host.seal(wrap.pid, Reach::SocketOnly);
    host.post(&envelope, permission("make"));
    wait_eq(|| tmux.ask(&wrap.tty, "#{window-status-style}"), "bg=#00b0f0,fg=#000000");
    host.sandbox.configure("[tickets]\nnumber_prefix = \"OPS-\"\n");
    assert_eq!(exchange(host.on_socket(), &host.request("/declare", &envelope, "ticket\n12")).0, 204);
    assert_eq!(host.sandbox.record(&wrap.tty)["ticket"], "OPS-12");
}

#[test]
fn a_session_carries_on_after_the_state_folder_is_deleted() {
    let host = Host { broker: None, sandbox: iterm().with(&[("DOTBAR_BROKER_IDLE", "0")]) };
    let tab = host.sandbox.tab();
    let agent = StandIn::launch(&host.sandbox, "claude", |program, socket| {
        let wrap = Job::status(&["wrap", "--", program.to_str().unwrap()]);
        tab.shell.spawn(wrap.with(dotbar_rig::SOCKET_VARIABLE, socket.display()));
    });
    let before = (host.token(), host.port());
    fs::rename(host.sandbox.state(), host.sandbox.root.join("trash")).unwrap();
    wait_until("a new broker", || host.answers());
    agent.hook(permission("make"));
    assert_eq!((tab.shows("colour"), (host.token(), host.port())), ("00b0f0".to_owned(), before));
}

#[test]
fn a_long_state_path_moves_only_the_socket() {
    let sandbox = iterm();
    let state = sandbox.home.join("long".repeat(25));
    let sandbox = sandbox.with(&[("XDG_STATE_HOME", state.to_str().unwrap()), ("DOTBAR_BROKER_IDLE", "0")]);
    let tab = sandbox.tab();
    let script = r#"status set purple x --quiet && echo "$DOTBAR_BROKER_SOCK""#;
    let socket = PathBuf::from(tab.shell.status(&["wrap", "--", "sh", "-c", script]).ok().trim());
    assert!(socket.as_os_str().len() < 104 && state.join("dotbar/broker/key").exists());
    wait_until("the broker to end", || UnixStream::connect(&socket).is_err());
    fs::remove_file(&socket).and_then(|()| fs::remove_dir(socket.parent().unwrap())).unwrap();
}
