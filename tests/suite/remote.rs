//! The shim and the static `status` on the far side: in namespaces of their own, and behind a real sshd.
#![cfg(target_os = "linux")]

mod asylum;
mod far_tmux;
mod setup;
mod shim;
mod ssh;

use std::path::PathBuf;

use dotbar_engine::agents::wiring::hook_command;
use dotbar_engine::paths::PROGRAM_UNDER_HOME;
use dotbar_rig::{Job, SOCKET_VARIABLE, Sandbox, StandIn, Tab, events, wait_eq, wait_until};
use serde_json::Value;

use crate::{fields, iterm};

fn static_status(sandbox: &Sandbox) -> PathBuf {
    let status = sandbox.root.join("bin/status").canonicalize().unwrap();
    let program = status.with_file_name(format!("status-linux-{}", std::env::consts::ARCH));
    assert!(program.exists(), "{} is not built; run `make test`", program.display());
    program
}

/// Starts a shell that takes the test's orders, as the last words of `job` under `status wrap`.
fn far_shell(sandbox: &Sandbox, tab: &Tab, mut job: Job) -> StandIn {
    StandIn::launch(sandbox, "shell", |program, socket| {
        let (socket, program) = (format!("{SOCKET_VARIABLE}={}", socket.display()), program.display().to_string());
        let words = [&["status", "wrap", "--"].map(String::from), &job.words[..], &["env".into(), socket, program]];
        job.words = words.concat();
        tab.shell.spawn(job);
    })
}

/// Sends an event through the line that `install` writes.
fn hook(far: &StandIn, payload: Value) {
    far.run(Job::shell(&hook_command(dotbar_engine::agents::named("claude").unwrap())).stdin(payload)).silent();
}

fn row(sandbox: &Sandbox, tab: &Tab, keys: &str) -> String {
    sandbox.scan().iter().find(|row| row["tty"] == *tab.tty).map_or("no row".to_owned(), |row| fields(row, keys))
}

/// This plays `docker` for one container that is a set of namespaces. It has an empty home, and sees only the variables named.
const DOCKER: &str = r#"verb=$1 variables=; shift
while :; do
  case $1 in -e) variables="$variables $2=$(printenv "$2")"; shift ;; -v) volume=$2; shift ;; -*) ;; *) break ;; esac
  shift
done
shift
case $verb in
  run) exec unshare --user --map-root-user --pid --net --mount-proc --kill-child sh -ec '
    mount -t tmpfs none /run; mkdir /run/dotbar; mount --bind "$0" /run/dotbar; mount -t tmpfs none "$HOME"
    : >"$TMPDIR/up"; exec sleep 600' "${volume%%:*}" ;;
  exec) exec nsenter -t "$(pgrep -P "$(cat ~/engine)" -x sleep)" -U -m -n -p --preserve-credentials \
    env -i HOME="$HOME" PATH=/usr/bin:/bin $variables "$@" ;;
  *) exit 1 ;;
esac"#;

fn two_tabs_share_a_sandbox(is_static: bool) {
    let sandbox = iterm();
    sandbox.program("docker", DOCKER);
    let engine = sandbox.spawn(sandbox.command("status").args(["wrap", "--", "docker", "run", "-d", "image"]));
    wait_until("the container", || sandbox.root.join("tmp/up").exists());
    let unshare = sandbox.run(Job::new(&["pgrep", "-P", &engine.0.id().to_string(), "-x", "unshare"])).ok();
    sandbox.write("engine", unshare);
    wait_until("its first process", || sandbox.run(Job::new(&["docker", "exec", "box", "true"])).code == 0);
    if is_static {
        let said = sandbox.status(&["setup", "docker", "box", "--yes"]).ok();
        assert!(said.contains(static_status(&sandbox).to_str().unwrap()), "{said}");
    } else {
        let shim = sandbox.root.join("shim").display().to_string();
        sandbox.status(&["setup", "shim", &shim]).ok();
        let target = sandbox.home.join(PROGRAM_UNDER_HOME).display().to_string();
        sandbox.run(Job::new(&["docker", "exec", "box", "install", "-D", &shim, &target])).ok();
    }

    let tabs = [sandbox.tab(), sandbox.tab()];
    let [first, second] = tabs.each_ref().map(|tab| far_shell(&sandbox, tab, Job::new(&["docker", "exec", "box"])));
    assert_eq!(first.run(Job::shell("cat /proc/1/comm; ls -A ~/.local")).ok(), "sleep\nshare\n");
    hook(&first, events::prompt("one"));
    hook(&second, events::prompt("two"));
    hook(&second, events::permission("make deploy"));
    wait_eq(|| row(&sandbox, &tabs[0], "activity runtime"), "working|claude");
    wait_eq(|| row(&sandbox, &tabs[1], "activity"), "permission");
    assert!(row(&sandbox, &tabs[1], "detail").contains("make deploy"));
    hook(&first, events::stop("All done"));
    first.run(Job::shell(&format!("~/{PROGRAM_UNDER_HOME} set purple 'approve the memo'"))).ok();
    wait_eq(|| row(&sandbox, &tabs[0], "color reason"), "purple|approve the memo");
    assert!(tabs[0].shows("tab").contains("approve the memo") && !tabs[1].read().contains("memo"));
    first.run(Job::shell(&format!("~/{PROGRAM_UNDER_HOME} clear"))).ok();
    wait_until("the declaration to go", || !row(&sandbox, &tabs[0], "reason").contains("memo"));

    // The first process reaps no orphans, so a hook must leave none.
    assert_eq!(first.run(Job::shell("ps -e -o stat= | grep -c Z; true")).ok(), "0\n");

    drop(first);
    wait_eq(|| row(&sandbox, &tabs[0], "activity"), "no row");
    assert_eq!(row(&sandbox, &tabs[1], "activity"), "permission");
}

#[test]
#[cfg_attr(feature = "without-namespaces", ignore = "this system allows no user namespaces")]
fn two_tabs_share_a_sandbox_with_the_shim() {
    two_tabs_share_a_sandbox(false);
}

#[test]
#[cfg_attr(feature = "without-namespaces", ignore = "this system allows no user namespaces")]
fn two_tabs_share_a_sandbox_with_the_static_program() {
    two_tabs_share_a_sandbox(true);
}

#[test]
#[cfg_attr(feature = "without-namespaces", ignore = "this system allows no user namespaces")]
fn an_exec_that_nobody_wrapped_does_not_paint_the_tab_that_started_the_container() {
    for is_static in [false, true] {
        let sandbox = iterm();
        let (tab, shim) = (sandbox.tab(), sandbox.root.join("shim"));
        sandbox.status(&["setup", "shim", shim.to_str().unwrap()]).ok();
        let line = format!("{} hook claude", if is_static { static_status(&sandbox) } else { shim }.display());
        let container = "exec env -u DOTBAR_ORIGIN DOTBAR_RUN_SESSION=$DOTBAR_SESSION \
            unshare --user --map-root-user --pid --mount-proc --kill-child";
        let first = StandIn::launch(&sandbox, "shell", |program, socket| {
            let script = format!("{container} env {SOCKET_VARIABLE}={} {}", socket.display(), program.display());
            tab.shell.spawn(crate::wrap::wrapped(&["sh", "-c", &format!("echo $$ >~/engine; {script}")]));
        });
        first.run(Job::shell(&line).stdin(events::stop("its own"))).silent();
        wait_eq(|| row(&sandbox, &tab, "detail"), "its own");

        let pid = sandbox.run(Job::shell("pgrep -P $(cat ~/engine)")).ok();
        let variables = first.run(Job::shell("env | grep ^DOTBAR_")).ok().replace('\n', " ");
        let enter = format!("nsenter -t {} -U -m -p --preserve-credentials env {variables}", pid.trim());
        sandbox.run(Job::shell(&format!("{enter} sh -c '{line}; true'")).stdin(events::permission("make"))).silent();
        assert_eq!(row(&sandbox, &tab, "detail"), "its own");
    }
}
