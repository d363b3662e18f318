//! A config is used whole or not at all.

use std::os::unix::fs::symlink;

use dotbar_rig::events::*;
use dotbar_rig::{Sandbox, wait_until};

use crate::{fields, iterm};

const PATH: &str = ".config/dotbar/config.toml";
const GOOD: &str = "[labels]\npurple = 'APPROVE'\n[colors]\npurple = '#112233'\n";

#[test]
fn labels_and_colours_come_from_the_config_and_what_is_printed_reads_back() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("claude");
    sandbox.configure(GOOD);
    agent.status(&["set", "purple"]).ok();
    assert_eq!([tab.shows("tab"), tab.shows("colour")], ["🟣✦ demo-project · APPROVE", "112233"]);
    let printed = sandbox.status(&["config"]).ok();
    assert!(printed.contains(PATH) && printed.contains("purple = \"APPROVE\""), "{printed}");
    sandbox.configure(&printed);
    sandbox.status(&["config", "check"]).ok();
    sandbox.configure(&"#".repeat(2 << 20));
    sandbox.status(&["config", "check"]).refused("1 MiB");
}

#[test]
fn a_mistake_leaves_the_last_good_config_in_force_or_else_the_defaults() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("claude");
    let purple = || {
        agent.status(&["set", "purple"]).ok();
        [tab.shows("tab"), tab.shows("colour")].join(" ")
    };
    let broken = "[labels]\npink = 'LATER'\n[colors\npurple = '#445566'\n";
    sandbox.configure(broken);
    assert_eq!(purple(), "🟣✦ demo-project · GATED 9400d3");
    sandbox.status(&["config", "check"]).refused("config.toml, line 3: ");

    sandbox.configure(GOOD);
    agent.hook(prompt("go"));
    for (text, place) in [(broken, "3|"), ("[labels]\npurple = 'NEW'\n[colors]\npink = 'rose'", "4|colors.pink")] {
        sandbox.configure(text);
        assert_eq!(purple(), "🟣✦ demo-project · APPROVE 112233");
        assert_eq!(fields(&sandbox.status(&["config", "--json"]).json()["mistakes"][0], "line key"), place);
        assert!(sandbox.status(&["scan"]).stderr.contains("The config is not used until it is mended"));
    }

    // A config that the user deleted does not come back.
    std::fs::remove_file(sandbox.home.join(PATH)).unwrap();
    agent.hook(prompt("go on"));
    sandbox.configure(broken);
    assert_eq!(purple(), "🟣✦ demo-project · GATED 9400d3");
}

#[test]
fn the_store_stays_where_it_was_and_no_secret_is_copied() {
    let sandbox = Sandbox::default();
    let good = "store.folder = '~/tabs'\nagents.pi.environment = ['A=hunter2']\nnetwork.router.password = 'hunter2'\n\
        tickets.command_environment = ['B=hunter2']\ntickets.lookup_command = ['hunter2']\n\
        tickets.create_command = ['hunter2']\nnotifications.command = ['hunter2']\n";
    sandbox.configure(good);
    let (_tab, agent) = sandbox.agent("claude");
    agent.status(&["set", "purple", "memo"]).ok();
    sandbox.configure(&format!("{good}oops"));
    assert_eq!(agent.row()["color"], "purple");
    let holds_it = |(_, bytes): &(String, Vec<u8>)| String::from_utf8_lossy(bytes).contains("hunter2");
    assert_eq!(sandbox.files().into_iter().filter(holds_it).map(|(path, _)| path).collect::<Vec<_>>(), [PATH]);
}

#[test]
fn no_agent_starts_from_a_config_with_a_mistake() {
    let sandbox = Sandbox::default();
    ["claude", "firejail"].into_iter().for_each(|name| sandbox.program(name, "echo ran >> ~/ran"));
    sandbox.configure("[agents.claude]\nprefix = ['firejail']");
    sandbox.status(&["new", "claude", "--here"]).ok();
    for (text, place) in [
        ("[agents.claude]\nprefix = [\n  'firejail',\n  --net=none,\n]", "line 4: "),
        ("[agent.claude]\nprefix = ['firejail']", "line 1: agent: unknown key"),
        ("[agents.Claude]\nprefix = ['firejail']", "line 1: agents.Claude: unknown key"),
        ("[agents.claude]\nprefx = ['firejail']", "line 2: agents.claude.prefx: unknown key"),
        ("[launch]\nprefix = ['firejail']", "line 2: launch.prefix: unknown key"),
        ("[labels]\n[agents.claude\nprefix = 'firejail'", "line 2: "),
    ] {
        sandbox.configure(text);
        for verb in ["new claude --here", "new claude --print", "launch --as claude -- claude", "snapshot restore any"]
        {
            sandbox.status(&verb.split(' ').collect::<Vec<_>>()).refused(&format!("config.toml, {place}"));
        }
    }
    std::fs::remove_file(sandbox.home.join(PATH)).unwrap();
    symlink("/dotfiles/config.toml", sandbox.home.join(PATH)).unwrap();
    sandbox.status(&["new", "claude", "--here"]).refused("is a link to something that is missing");
    assert_eq!(sandbox.read("ran"), "ran\n");
}

#[test]
fn no_check_or_ticket_command_starts_from_a_config_with_a_mistake() {
    let sandbox = crate::with_profile();
    sandbox.run(dotbar_rig::Job::new(&["git", "init", "-q"])).ok();
    sandbox.program("format", r#"echo "format $*" >> ~/ran"#);
    sandbox.write_script("Projects/ticket-system/tk", "#!/bin/sh\necho tk >> ~/ran");
    let good = "[[repo_checks]]\ncommand = [\n  'format',\n  '--check',\n]\n";
    let check = || sandbox.status(&["git", "--json"]).json()["checks"][0].take();
    sandbox.configure(good);
    assert_eq!(check()["ok"], true);

    sandbox.configure(&good.replace("'--check'", "--check"));
    assert!(fields(&check(), "ok lines").starts_with("false|[\"config.toml, line 4: "), "{}", check());
    let binding = sandbox.agent("claude").1.status(&["auto-bind", "--prompt", "fix the login bug"]).json();
    assert!(fields(&binding, "action error").starts_with("lookup-failed|config.toml, line 4: "), "{binding}");
    assert_eq!(sandbox.read("ran"), "format --check\n");
}

#[test]
fn a_key_under_a_broken_heading_does_not_become_the_notification_command() {
    let sandbox = Sandbox::default();
    sandbox.program("tell", r#"echo "$1" >> ~/ran"#);
    sandbox.configure("[notifications]\n[[repo_checks]\ncommand = ['tell', 'check']");
    let (_tab, agent) = sandbox.agent("claude");
    agent.hook(prompt("go"));
    let _watch = sandbox.spawn(sandbox.command("sh").args(["-c", "exec status watch --json > ~/rows"]));
    wait_until("the first row", || sandbox.read("rows").contains("working"));
    agent.hook(permission("ls"));
    wait_until("the change", || sandbox.read("rows").contains("Allow Bash"));

    // Commands run in order, so once a later one has run, the earlier one never will.
    sandbox.configure("notifications.command = ['tell', 'mended']");
    wait_until("the mended command", || {
        agent.hook(prompt("go"));
        agent.hook(permission("ls"));
        !sandbox.read("ran").is_empty()
    });
    assert!(!sandbox.read("ran").contains("check"));
}
