//! The command line as a whole: defaults, settings and output.

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox, find_program, wait_for};

use crate::{fields, iterm};

#[test]
fn with_no_config_nothing_is_personal_and_nothing_is_written_elsewhere() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("claude");
    let verbs = "status;start;set lightblue;set-variant stopped;ticket 1;ticket clear;auto-bind;headers;scan;scan --json;audit --tsv;backfill;repaint;clear;config;selftest;--help";
    let said: String =
        verbs.split(';').map(|verb| agent.status(&verb.split(' ').collect::<Vec<_>>()).ok() + &tab.read()).collect();
    let files = sandbox.files();
    let everything = (said + &String::from_utf8(files.values().flatten().copied().collect()).unwrap()).to_lowercase();
    assert!(
        everything.contains("needs you")
            && ["steve", "abrams", "tk required"].iter().all(|word| !everything.contains(word))
    );
    assert!(files.keys().all(|path| path.starts_with(".local/state/dotbar/")), "{:?}", files.keys());
}

#[test]
fn scan_is_a_table_by_urgency_that_fits_the_window() {
    let sandbox = Sandbox::default();
    let tabs = [(); 3].map(|()| sandbox.agent("claude"));
    tabs[0].1.hook(prompt("go"));
    tabs[1].1.hook(stop("Done."));
    tabs[2].1.hook(permission(&"long ".repeat(30)));
    let window = sandbox.tab();
    window.resize(64);
    let in_window = |job: Job| {
        window.shell.spawn(job);
        let mut text = String::new();
        wait_for("the table", || {
            text += &window.read();
            (text.matches('\n').count() == 4).then(|| text.clone())
        })
    };
    let plain = in_window(Job::status(&["scan"]).with("NO_COLOR", "1"));
    let lines: Vec<_> = plain.lines().collect();
    let column = lines[0].find("STATE").unwrap();
    // Each dot is one character and two cells wide.
    let states: Vec<_> =
        lines[1..].iter().map(|line| line.chars().skip(column - 1).take(4).collect::<String>()).collect();
    assert_eq!(states, ["perm", "fini", "work"], "{plain}");
    assert!(
        lines.iter().all(|line| line.chars().count() < 64 && !line.contains('\x1b')) && lines[1].ends_with('…'),
        "{plain}"
    );
    assert!(in_window(Job::status(&["scan"])).contains("\x1b[1m"));
}

#[test]
fn a_closed_pipe_ends_any_output_quietly() {
    let sandbox = Sandbox::default();
    for arguments in
        [&["scan"][..], &["scan", "--json"], &["config"], &["completions", "zsh"], &["selftest"], &["--help"]]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.command("status").args(arguments).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]), "{arguments:?}");
    }
}

#[test]
fn flags_are_read_as_argparse_read_them() {
    let sandbox = Sandbox::default();
    let (_tab, agent) = sandbox.agent("claude");
    agent.status(&["set", "--stop", "purple", "--force needed", "--quiet", "--quiet", "--tty="]).silent();
    assert_eq!(agent.row()["label"], "🟣🛑✦ --force needed");
}

#[test]
fn each_shell_takes_its_completions() {
    let sandbox = Sandbox::default();
    let run = |shell: &str, script: &str| {
        let completions = sandbox.write(format!("completions.{shell}"), sandbox.status(&["completions", shell]).ok());
        sandbox
            .run(Job::new(&[
                find_program(shell).to_str().unwrap(),
                "-c",
                &script.replace("FILE", completions.to_str().unwrap()),
            ]))
            .ok()
    };
    assert_eq!(
        run("bash", "source FILE; COMP_WORDS=(status set pu); COMP_CWORD=2; _status status pu set; echo $COMPREPLY"),
        "purple\n"
    );
    assert_eq!(run("zsh", "autoload compinit; compinit -uD; source FILE; echo $_comps[status]"), "_status\n");
    sandbox.program("dotbar", "");
    assert!(run("fish", "source FILE; complete -C 'dotbar unin'").starts_with("uninstall\t"));
}

/// On macOS this would ask a real iTerm2.
#[cfg(target_os = "linux")]
#[test]
fn the_profile_compares_records_with_the_titles_that_iterm_shows() {
    let sandbox = crate::with_profile();
    let ((tab, agent), (legacy_tab, legacy)) = (sandbox.agent("claude"), sandbox.agent("claude"));
    sandbox.program("osascript", &format!(r"printf '/dev/{}\t🟡 other\n/dev/{}\t🟢 other\n'", tab.tty, legacy_tab.tty));
    agent.status(&["set", "purple"]).ok();
    sandbox.write(format!(".claude/tab-dots/{}.dot", legacy_tab.tty.replace('/', "-")), "🟣 old");
    let rows = |job: Job| {
        sandbox
            .run(job)
            .json()
            .as_array()
            .unwrap()
            .iter()
            .map(|row| fields(row, "terminal_api terminal_visible status_source warnings"))
            .collect::<Vec<_>>()
    };
    let scan = || Job::status(&["scan", "--json"]);
    assert_eq!(
        rows(scan()),
        [r#"available|true|canonical|["window_title_disagrees"]"#, "available|true|legacy_conflict|[]"]
    );
    legacy.status(&["start"]).refused("contradicts");
    sandbox.program("osascript", "exit 1");
    assert!(rows(scan().with("TERMINAL_STATUS_ITERM_TTL", 3600))[0].starts_with("cached|true"));
    assert!(rows(scan().with("TERMINAL_STATUS_ITERM_TTL", 0))[0].starts_with("stale|true"));
    assert!(
        rows(scan().with("TERMINAL_STATUS_ITERM_TTL", 0).with("TERMINAL_STATUS_ITERM_STALE_MAX", 0))[0]
            .starts_with("unavailable|false")
    );
}

#[test]
fn a_busy_tab_is_refused_after_the_wait_that_the_variables_give() {
    let sandbox = Sandbox::default();
    let (tab, agent) = sandbox.agent("claude");
    let _lock = sandbox.hold_lock(&tab.tty);
    agent.run(Job::status(&["set", "pink"]).with("TERMINAL_STATUS_LOCK_WAIT", "0.1")).refused("0.1 s");
    sandbox
        .run(Job::status(&["set", "pink", "--tty", &tab.tty]).with("TERMINAL_STATUS_TTY_LOCK_WAIT", "0.2"))
        .refused("0.2 s");
    assert_eq!(fields(&agent.row(), "color"), "none");
}
