//! A pid or a tty that is given out again, a closed terminal, and a reboot.

use std::time::{Duration, UNIX_EPOCH};

use dotbar_rig::events::*;
use dotbar_rig::{Job, wait_eq, wait_until};
use serde_json::json;

use super::{DECLARED, Watch, declare, declared, in_namespaces, sh};
use crate::{fields, iterm};

const ROW: &str = "color ticket name activity";
const UNDECLARED: &str = "none||demo-project|unknown";

#[test]
#[cfg_attr(feature = "without-namespaces", ignore = "this system allows no user namespaces")]
fn an_agent_with_the_pid_and_the_tty_of_an_earlier_one_inherits_nothing() {
    in_namespaces(|| {
        let sandbox = iterm();
        let (tab, first) = sandbox.agent("claude");
        declare(&sandbox, &first);
        let (watch, pid) = (Watch::start(&sandbox), first.pid);
        watch.shows(&first, "name", "billing");
        watch.pause(&first);
        first.kill();
        std::fs::write("/proc/sys/kernel/ns_last_pid", (pid - 1).to_string()).unwrap();
        let second = tab.shell.start(&sandbox, Job::new(&["claude"]));
        assert_eq!((second.pid, &*fields(&second.row(), ROW)), (pid, UNDECLARED));
        watch.resume();
        wait_until("the old status to leave the tab", || !tab.shows("tab").contains("memo"));
        second.hook(prompt("go"));
        watch.shows(&second, ROW, "green||demo-project|working");
    });
}

#[test]
#[cfg_attr(feature = "without-namespaces", ignore = "this system allows no user namespaces")]
fn a_closed_terminal_is_forgotten_and_the_next_on_its_tty_gets_no_byte() {
    in_namespaces(|| {
        let sandbox = iterm();
        sh(
            &sandbox,
            "mount -t devpts -o newinstance,ptmxmode=666 devpts /dev/pts; mount --bind /dev/pts/ptmx /dev/ptmx",
        );
        let (old_tab, agent) = sandbox.agent("claude");
        declare(&sandbox, &agent);
        let (watch, tty) = (Watch::start(&sandbox), old_tab.tty.clone());
        watch.shows(&agent, "name", "billing");
        watch.pause(&agent);
        drop(old_tab);
        let new_tab = dotbar_rig::wait_for("the tty to be free", || Some(sandbox.tab()).filter(|tab| tab.tty == tty));
        watch.resume();
        watch.shows(&agent, "live", "false");
        wait_eq(|| sandbox.record(&tty), json!(null));
        assert_eq!(new_tab.read(), "");
    });
}

#[test]
#[cfg_attr(feature = "without-namespaces", ignore = "this system allows no user namespaces")]
fn after_a_reboot_not_even_the_same_pid_and_start_time_inherit() {
    in_namespaces(|| {
        let sandbox = iterm();
        let (tab, agent) = sandbox.agent("claude");
        declare(&sandbox, &agent);
        assert_eq!(declared(&sandbox, &agent), DECLARED);
        sandbox.write("boot_id", "11111111-2222-3333-4444-555555555555\n");
        sh(&sandbox, "mount --bind ~/boot_id /proc/sys/kernel/random/boot_id");
        assert_eq!(fields(&agent.row(), ROW), UNDECLARED);
        let _watch = Watch::start(&sandbox);
        wait_eq(|| tab.shows("tab"), "⚪ demo-project · not connected");
    });
}

#[test]
fn a_record_that_a_power_cut_left_empty_counts_as_none() {
    let sandbox = iterm();
    for bytes in [&[][..], &[0; 900]] {
        let (tab, agent) = sandbox.agent("claude");
        let path = sandbox.write(sandbox.record_path(&tab.tty), bytes);
        assert_eq!(agent.row()["status_source"], "invalid");
        std::fs::File::open(path).unwrap().set_modified(UNIX_EPOCH + Duration::from_secs(86_400)).unwrap();
        assert_eq!(agent.row()["status_source"], "missing");
        let _watch = Watch::start(&sandbox);
        wait_until("the tab to be painted", || tab.shows("tab").starts_with("⚪ demo-project"));
    }
}
