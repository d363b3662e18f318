//! `status wrap` between a shell and a command.

mod containers;
mod shared_home;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use dotbar_rig::{Job, Sandbox, Tmux, wait_eq, wait_for, wait_until};
use rustix::process::{Pid, Signal, kill_process};

use crate::{fields, iterm};

pub fn wrapped(words: &[&str]) -> Job {
    Job::status(&[&["wrap", "--"], words].concat())
}

/// A script that notes each signal in `~/log`, and ends with 7 on TERM.
const LISTENER: &str = r#"for name in INT QUIT HUP CONT; do trap "echo $name >>~/log" $name; done
trap 'exit 7' TERM; echo $$ >~/pid; echo "ready ${DOTBAR_SESSION:+wrapped}" >>~/log
while :; do sleep 0.05; done"#;

struct Prompt<'a>(Tmux<'a>);

impl<'a> Prompt<'a> {
    fn new(sandbox: &'a Sandbox) -> Self {
        let tmux = sandbox.tmux();
        tmux.run(&["new-window", "-t", "main:", "-n", "bash", "exec bash --noprofile --norc"]);
        Self(tmux)
    }

    fn press(&self, keys: &[&str]) {
        self.0.run(&[&["send-keys", "-t", "main:bash"], keys].concat());
    }

    fn screen(&self) -> String {
        self.0.run(&["capture-pane", "-p", "-t", "main:bash"])
    }
}

#[test]
fn streams_arguments_and_the_exit_code_are_the_commands_own() {
    let sandbox = iterm();
    let tab = sandbox.tab();
    let script = r#"cat; echo "${DOTBAR_SESSION:+wrapped} $*" >&2; exit 42"#;
    let outcome = tab.shell.run(wrapped(&["sh", "-c", script, "sh", "--print", "--", "a b"]).stdin("in"));
    assert_eq!((outcome.code, &*outcome.stdout, &*outcome.stderr), (42, "in", "wrapped --print -- a b\n"));
    let bytes = r#"status wrap -- printf %s "$(printf '\377\376')" | od -An -tx1 | tr -d ' '"#;
    assert_eq!(tab.shell.run(Job::shell(bytes)).ok().trim(), "fffe");

    let missing = tab.shell.run(wrapped(&["no-such-program"]));
    assert!(missing.code == 127 && missing.stderr.contains("cannot run no-such-program"), "{missing:?}");
    assert_eq!(tab.shell.run(wrapped(&[sandbox.write("plain", "").to_str().unwrap()])).code, 126);
    let bare = sandbox.write_script("bare", "echo ${DOTBAR_SESSION:+wrapped}");
    assert_eq!(tab.shell.run(wrapped(&[bare.to_str().unwrap()])).ok(), "wrapped\n");
    for signal in ["INT", "TERM", "KILL", "PIPE", "SEGV"] {
        // The rig gives -1 for a death by signal, and a shell tells which.
        let script = format!("ulimit -c 0; kill -{signal} $$");
        assert_eq!(tab.shell.run(wrapped(&["sh", "-c", &script])).code, -1, "{signal}");
        let code = |prefix| tab.shell.run(Job::shell(&format!("{prefix} sh -c '{script}'; echo $?"))).stdout;
        assert_eq!(code("status wrap --"), code(""));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn ignored_and_blocked_signals_are_inherited() {
    let sandbox = iterm();
    let tab = sandbox.tab();
    let masks = |prefix: &str| {
        let script = format!("env --ignore-signal=HUP,INT --block-signal=USR1 {prefix} cat /proc/self/status");
        let status = tab.shell.run(Job::shell(&script)).ok();
        // Above these are the C library's own.
        let mask = |key| u64::from_str_radix(&status.split(key).nth(1).unwrap()[..16], 16).unwrap() & 0x7fff_ffff;
        (mask("SigIgn:\t"), mask("SigBlk:\t"))
    };
    assert_eq!(masks("").0 & 3, 3);
    assert_eq!(masks("status wrap --"), masks(""));
}

#[test]
fn keys_reach_the_command_once_and_job_control_works() {
    let sandbox = Sandbox::default();
    sandbox.program("listener", LISTENER);
    let prompt = Prompt::new(&sandbox);
    prompt.press(&["ulimit -c 0; status wrap -- listener", "Enter"]);
    let mut log = String::new();
    let mut hear = |line: &str| {
        log += line;
        wait_eq(|| sandbox.read("log"), log.clone());
    };
    hear("ready wrapped\n");
    let wrap = Pid::from_raw(sandbox.scan()[0]["pid"].as_str().unwrap().parse().unwrap()).unwrap();
    prompt.press(&["C-c"]);
    hear("INT\n");
    prompt.press(&["C-\\"]);
    hear("QUIT\n");
    kill_process(wrap, Signal::HUP).unwrap();
    hear("HUP\n");

    let command = Pid::from_raw(sandbox.read("pid").trim().parse().unwrap()).unwrap();
    let stops: [&dyn Fn(); 2] = [&|| prompt.press(&["C-z"]), &|| kill_process(command, Signal::STOP).unwrap()];
    for (earlier, stop) in stops.iter().enumerate() {
        stop();
        wait_eq(|| prompt.screen().matches("Stopped").count(), earlier + 1);
        sandbox.write("log", "");
        prompt.press(&["fg; echo code $?", "Enter"]);
        wait_until("the command to go on", || sandbox.read("log").contains("CONT"));
        wait_eq(|| sandbox.scan().len(), 1);
    }
    kill_process(wrap, Signal::TERM).unwrap();
    wait_until("the exit code", || prompt.screen().contains("code 7"));
}

#[test]
fn it_owns_the_tab_revives_its_broker_and_gives_the_tab_back() {
    let sandbox = iterm();
    let tab = sandbox.tab();
    sandbox.program("stay", r#"echo "$DOTBAR_BROKER_SOCK" >~/socket; until [ -e ~/go ]; do sleep 0.05; done"#);
    let wrap = tab.shell.spawn(wrapped(&["stay"]));
    let socket = wait_for("the command", || sandbox.read("socket").strip_suffix('\n').map(str::to_owned));
    assert_eq!(fields(&sandbox.scan()[0], "tty pid"), format!("{}|{wrap}", tab.tty));
    #[cfg(target_os = "linux")]
    {
        let broker = || {
            let stream = std::os::unix::net::UnixStream::connect(&socket).ok()?;
            Some(rustix::net::sockopt::socket_peercred(&stream).ok()?.pid)
        };
        let first = broker().unwrap();
        kill_process(first, Signal::KILL).unwrap();
        wait_until("another broker", || broker().is_some_and(|pid| pid != first));
    }
    assert!(socket.starts_with('/'));
    sandbox.write("go", "");
    wait_until("the tab to be free", || sandbox.scan().is_empty());
}

#[test]
fn the_command_runs_whatever_fails() {
    let sandbox = iterm();
    let tab = sandbox.tab();
    let script = ["sh", "-c", "echo ran ${DOTBAR_SESSION:+wrapped}; exit 3"];
    let file = sandbox.write("file", "");
    for outcome in [
        sandbox.run(wrapped(&script)),
        tab.shell.run(wrapped(&script).with("HOME", "relative")),
        tab.shell.run(wrapped(&script).with("HOME", file.display())),
    ] {
        assert_eq!((outcome.code, &*outcome.stdout, &*outcome.stderr), (3, "ran\n", ""));
    }
    let output = sandbox.command("status").args(["wrap", "printf"]).arg(OsStr::from_bytes(b"\xff")).output().unwrap();
    assert_eq!(output.stdout, b"\xff");
    tab.shell.run(Job::shell("HOME=relative status wrap -- true 2>/dev/tty")).ok();
    assert!(tab.read().contains("no status for this command: HOME"));

    sandbox.configure("[[[");
    assert_eq!(tab.shell.run(wrapped(&script)).stdout, "ran wrapped\n");
    let lock = sandbox.hold_lock(&tab.tty);
    assert_eq!(tab.shell.run(wrapped(&script)).code, 3);
    drop(lock);
    #[cfg(target_os = "linux")]
    {
        let socket = tab.shell.run(wrapped(&["printenv", "DOTBAR_BROKER_SOCK"])).ok();
        let stream = std::os::unix::net::UnixStream::connect(socket.trim()).unwrap();
        let broker = rustix::net::sockopt::socket_peercred(&stream).unwrap().pid;
        kill_process(broker, Signal::STOP).unwrap();
        let code = tab.shell.run(wrapped(&script)).code;
        kill_process(broker, Signal::KILL).unwrap();
        assert_eq!(code, 3);
    }
}

#[test]
fn what_cannot_be_carried_gets_one_line_and_no_credential() {
    let sandbox = iterm();
    let tab = sandbox.tab();
    sandbox.program("mosh", "env");
    sandbox.status(&["setup", "shim", sandbox.home.join("shim").to_str().unwrap()]).ok();
    for (command, why) in [
        ("mosh box", "mosh cannot forward"),
        ("status wrap -- env", "a `wrap` inside a `wrap`"),
        ("~/shim wrap -- env", "a wrap inside a wrap"),
    ] {
        let variables = tab.shell.run(Job::shell(&format!("status wrap -- {command} 2>/dev/tty"))).ok();
        assert!(variables.contains("HOME=") && !variables.contains("DOTBAR_SESSION") && !variables.contains("TOKEN"));
        let said = tab.read();
        assert!(said.contains(why) && said.matches('\n').count() == 1, "{said:?}");
    }
}
