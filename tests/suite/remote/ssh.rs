//! `status wrap -- ssh`, against a real sshd whose sessions have another home.

use std::path::Path;

use dotbar_rig::servers::Sshd;
use dotbar_rig::{Job, Sandbox, events, wait_eq, wait_until};

use super::setup::setup;
use super::{far_shell, hook, row};
use crate::iterm;

fn wrapped(sshd: &Sshd, arguments: &[&str]) -> Job {
    let mut job = sshd.ssh(arguments);
    job.words.splice(..0, ["status", "wrap", "--"].map(String::from));
    job
}

#[test]
fn two_tabs_on_one_host_each_get_their_own_status() {
    let (sandbox, host) = (iterm(), Sandbox::default());
    let sshd = host.sshd();
    let control = format!("ControlPath={}/master", sandbox.root.display());
    let mut master = sshd.ssh(&["-MN", "-o", &control, "box"]).command(|program| sandbox.command(program));
    let _master = sandbox.spawn(&mut master);
    wait_until("the shared connection", || sandbox.root.join("master").exists());
    for (program, options) in [("static program", &[][..]), ("shim", &["-o", &control])] {
        if program == "shim" {
            host.program("uname", "echo riscv64");
            std::fs::remove_file(host.home.join(dotbar_engine::paths::PROGRAM_UNDER_HOME)).unwrap();
        }
        assert!(sandbox.run(setup(&sshd, &["--yes"])).ok().contains(program));
        let tabs = [sandbox.tab(), sandbox.tab()];
        let ssh = sshd.ssh(&[&["box"], options].concat());
        let [first, second] = tabs.each_ref().map(|tab| far_shell(&sandbox, tab, ssh.clone()));
        hook(&first, events::stop("the first"));
        hook(&second, events::stop("the second"));
        wait_eq(|| tabs.each_ref().map(|tab| row(&sandbox, tab, "detail")), ["the first", "the second"]);
        assert!(sandbox.scan()[0].to_string().contains("\"ssh box\""));

        let socket = first.run(Job::shell("printenv DOTBAR_BROKER_SOCK")).ok();
        assert!(Path::new(socket.trim()).exists());
        drop(first);
        wait_until("the socket to go", || !Path::new(socket.trim()).exists());
        hook(&second, events::stop("still here"));
        wait_eq(|| tabs.each_ref().map(|tab| row(&sandbox, tab, "detail")), ["no row", "still here"]);
    }
}

#[test]
fn the_remote_command_is_the_users_own() {
    let (sandbox, host) = (iterm(), Sandbox::default());
    let (sshd, tab) = (host.sshd(), sandbox.tab());
    let script = "echo ${DOTBAR_SESSION:+wrapped} 'a  b' $(cat); tty; exit 9";
    let configured = format!("RemoteCommand={script}");
    for arguments in [&["-qp", &sshd.server.port.to_string(), "--", "box", script][..], &["box", "-o", &configured]] {
        let outcome = tab.shell.run(wrapped(&sshd, arguments).stdin("in"));
        assert_eq!((outcome.code, &*outcome.stdout), (9, "wrapped a  b in\nnot a tty\n"), "{outcome:?}");
    }
    host.write(".profile", "export LOGIN=yes");
    let piped = tab.shell.run(wrapped(&sshd, &["box"]).stdin("echo $LOGIN ${DOTBAR_SESSION:+wrapped}; tty; true"));
    assert!(piped.ok().ends_with("yes wrapped\nnot a tty\n"));

    host.write(".profile", "[ -t 0 ] && echo at a terminal ${DOTBAR_SESSION:+wrapped}; exit 5");
    let mut login = wrapped(&sshd, &["box"]);
    login.words.splice(..0, ["sh", "-c", r#"exec "$@" </dev/tty"#, "sh"].map(String::from));
    let outcome = tab.shell.run(login);
    assert!(outcome.code == 5 && outcome.stdout.contains("at a terminal wrapped"), "{outcome:?}");
}

#[test]
fn a_refused_forward_is_not_fatal() {
    let (sandbox, host) = (iterm(), Sandbox::default());
    let (sshd, tab) = (host.sshd(), sandbox.tab());
    let key = sshd.client_config.with_file_name("key.pub");
    host.write(&key, format!("no-port-forwarding {}", host.read(&key)));
    let script = r#"[ "$DOTBAR_SESSION" ] && [ ! -e "$DOTBAR_BROKER_SOCK" ] && echo ran"#;
    assert_eq!(tab.shell.run(wrapped(&sshd, &["-oExitOnForwardFailure=yes", "box", script])).ok(), "ran\n");
}

#[test]
fn a_tty_is_asked_for_only_where_ssh_would_have() {
    let sandbox = iterm();
    let tab = sandbox.tab();
    let print = |rest: &str| tab.shell.run(Job::shell(&format!("status wrap --print -- ssh -F /dev/null {rest}")));
    for (rest, has_tty) in
        [("box </dev/tty", true), ("box", false), ("box -T </dev/tty", false), ("box ls </dev/tty", false)]
    {
        let shown = print(rest).ok();
        assert_eq!(shown.contains(" -t "), has_tty, "{rest}: {shown}");
        assert!(shown.contains("DOTBAR_SESSION=ENVELOPE DOTBAR_BROKER_TOKEN=TOKEN "));
    }
    for rest in ["-vN box", "box -o SessionType=none", "-O check box", "-s box sftp", "-p"] {
        print(rest).refused("opens no remote shell");
    }
    print("-o ExitOnForwardFailure=yes -L 8000:localhost:80 box").refused("guards your own forwards");
}

#[test]
fn each_login_shell_reads_the_remote_command() {
    let sandbox = iterm();
    let tab = sandbox.tab();
    sandbox
        .program("ssh", r#"[ "$1" = -G ] && exit; until [ "$1" = box ]; do shift; done; shift; exec $SHELL -c "$*""#);
    for shell in ["bash", "zsh", "fish"] {
        let shell = dotbar_rig::find_program(shell);
        let job =
            crate::wrap::wrapped(&["ssh", "box", "printenv", "DOTBAR_BROKER_SOCK"]).with("SHELL", shell.display());
        let outcome = tab.shell.run(job);
        assert!(outcome.stdout.starts_with("/tmp/dotbar-") && outcome.stderr.is_empty(), "{shell:?}: {outcome:?}");
    }
}
