//! A container that shares HOME, entered without `status wrap`.
#![cfg(target_os = "linux")]

use dotbar_rig::events::prompt;
use dotbar_rig::{Job, SOCKET_VARIABLE, Sandbox, StandIn, Tab, wait_until};

use crate::{fields, iterm};

const UNSHARE: [&str; 7] = ["unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount-proc", "--kill-child"];

/// The shell has pids of its own but shares this tab's tty, so the tty has the same number on both sides.
fn container_shell(sandbox: &Sandbox, tab: &Tab) -> StandIn {
    StandIn::launch(sandbox, "shell", |program, socket| {
        let job = Job::new(&[&UNSHARE[..], &[program.to_str().unwrap()]].concat());
        tab.shell.spawn(job.with(SOCKET_VARIABLE, socket.display()));
    })
}

#[test]
#[cfg_attr(feature = "without-namespaces", ignore = "this system allows no user namespaces")]
fn it_touches_no_record_of_the_host_and_keeps_its_own() {
    for sandbox in [iterm(), crate::with_profile()] {
        let (tab, host) = sandbox.agent("claude");
        host.status(&["set", "purple", "the host's"]).ok();
        let files =
            || (sandbox.record(&tab.tty), sandbox.read(format!(".claude/tab-dots/{}.dot", tab.tty.replace('/', "-"))));
        let before = files();

        let shell = container_shell(&sandbox, &tab);
        let inside = shell.start(&sandbox, Job::new(&["claude"]));
        inside.hook(prompt("go"));
        inside.status(&["set", "pink", "the container's"]).ok();
        assert_eq!(fields(&inside.row(), "tty color"), format!("{}|pink", tab.tty));
        assert_eq!(files(), before);

        // Its supervisor sees none of the host's agents, and clears up after those that have ended.
        let kept = inside.run(Job::shell("ls ~/.local/state/*/containers/*/pts-*.json")).ok();
        drop(inside);
        shell.spawn(Job::status(&["watch"]));
        wait_until("its own record to go", || !std::path::Path::new(kept.trim()).exists());
        assert_eq!(files(), before);
    }
}

#[test]
#[cfg_attr(feature = "without-namespaces", ignore = "this system allows no user namespaces")]
fn a_restarted_container_keeps_the_store_that_it_had() {
    let sandbox = crate::with_profile();
    // Both are started first, since the kernel would give the number of one that has ended to the next.
    let [first, second] = [(); 2].map(|()| {
        let tab = sandbox.tab();
        let shell = container_shell(&sandbox, &tab);
        (shell.start(&sandbox, Job::new(&["claude"])), shell, tab)
    });
    first.0.status(&["set", "purple", "before"]).ok();
    drop(first);
    second.0.status(&["set", "pink", "after"]).ok();
    assert_eq!(sandbox.record(&second.2.tty)["label"], "after");
}
