//! A container that shares HOME, entered without `status wrap`.
#![cfg(target_os = "linux")]

use dotbar_rig::events::prompt;
use dotbar_rig::{Job, SOCKET_VARIABLE, Sandbox, StandIn, Tab, wait_until};

use crate::{fields, iterm};

const UNSHARE: [&str; 7] = ["unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount-proc", "--kill-child"];

/// It has pids of its own, and the tty of this tab, whose number so is the same on both sides.
fn container_shell(sandbox: &Sandbox, tab: &Tab) -> StandIn {
    StandIn::launch(sandbox, "shell", |program, socket| {
        let job = Job::new(&[&UNSHARE[..], &[program.to_str().unwrap()]].concat());
        tab.shell.spawn(job.with(SOCKET_VARIABLE, socket.display()));
    })
}

#[test]
fn it_touches_no_record_of_the_host_and_keeps_its_own() {
    for sandbox in [iterm(), crate::with_profile()] {
        if sandbox.run(Job::new(&[&UNSHARE[..], &["true"]].concat())).code != 0 {
            return eprintln!("skipped: this system allows no user namespaces");
        }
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
fn a_container_that_has_ended_keeps_nothing() {
    let sandbox = crate::with_profile();
    if sandbox.run(Job::new(&[&UNSHARE[..], &["true"]].concat())).code != 0 {
        return eprintln!("skipped: this system allows no user namespaces");
    }
    // All start at once, since the kernel gives the number of a namespace that has ended to the next.
    let [first, beside, next] = [(); 3].map(|()| {
        let tab = sandbox.tab();
        let shell = container_shell(&sandbox, &tab);
        (shell.start(&sandbox, Job::new(&["claude"])), shell, tab)
    });
    let is_mirrored = |(agent, _, tab): &(StandIn, StandIn, Tab)| {
        agent.status(&["set", "pink", "here"]).ok();
        !sandbox.read(format!(".claude/tab-dots/{}.dot", tab.tty.replace('/', "-"))).is_empty()
    };
    let end = |(agent, shell, tab): (StandIn, StandIn, Tab)| {
        drop((agent, shell));
        let look = format!("pgrep -P {} -r R,S,D -x unshare", tab.shell.pid);
        wait_until("the container to end", || sandbox.run(Job::shell(&look)).code == 1);
        tab
    };
    assert!(is_mirrored(&first) && !is_mirrored(&beside));
    let _tab = end(first);
    assert!(!is_mirrored(&beside), "one that has records apart stays with them");
    assert!(is_mirrored(&next));

    let containers = || sandbox.run(Job::shell("ls ~/.local/state/*/containers")).ok().lines().count();
    assert_eq!(containers(), 1);
    let _tab = end(beside);
    next.1.spawn(Job::status(&["watch"]));
    wait_until("its records to go", || containers() == 0);
}
