//! HOME moves, files move, and variables come and go.

use std::fs;

use super::*;

fn config(sandbox: &Sandbox, variables: &[(&str, &str)]) -> String {
    let job = variables.iter().fold(Job::status(&["config", "--json"]), |job, (name, folder)| {
        job.with(name, sandbox.home.join(folder).display())
    });
    fields(&sandbox.run(job).json(), "path state_folder").replace(sandbox.home.to_str().unwrap(), "~")
}

const DEFAULTS: &str = "~/.config/dotbar/config.toml|~/.local/state/dotbar";

#[test]
fn default_folders_follow_home() {
    for installs_again in [false, true] {
        let mut sandbox = with_claude("2.1.358");
        sandbox.write(SETTINGS, THEIRS);
        sandbox.configure("colors.lightblue = '#010203'");
        let before = sandbox.files();
        // `--link` makes no link while another `status` is on PATH.
        let job =
            Job::new(&[sandbox.root.join("bin/status").to_str().unwrap(), "install", "claude", "--yes", "--link"]);
        sandbox.run(job.with("PATH", "/nowhere")).ok();
        let former = std::mem::replace(&mut sandbox.home, sandbox.root.join("new home"));
        fs::rename(&former, &sandbox.home).unwrap();
        sandbox.variables.insert("HOME".to_owned(), sandbox.home.display().to_string());
        if installs_again {
            install(&sandbox, &[]);
            assert!(sandbox.home.join(".local/bin/status").exists());
        }
        assert_eq!(config(&sandbox, &[]), DEFAULTS);
        let (tab, agent) = sandbox.agent("claude");
        agent.hook(permission("make"));
        assert_eq!(tab.shows("colour"), "010203");
        sandbox.status(&["uninstall", "--yes"]).ok();
        let mut after = sandbox.files();
        after.retain(|path, _| !path.starts_with(".local/state/"));
        assert!(after == before && !former.exists(), "{:?}", after.keys());
    }
}

#[test]
fn a_passing_xdg_config_home_does_not_hide_the_config() {
    for has_config in [true, false] {
        let sandbox = with_claude("2.1.358");
        has_config.then(|| sandbox.configure(""));
        let passing = |job: Job| sandbox.run(job.with("XDG_CONFIG_HOME", sandbox.home.join("passing").display()));
        passing(Job::status(&["install", "claude", "--yes"])).ok();
        assert_eq!(config(&sandbox, &[]), DEFAULTS);
        sandbox.configure("");
        assert_eq!(config(&sandbox, &[("XDG_CONFIG_HOME", "passing")]), DEFAULTS);
        assert!(passing(Job::status(&["doctor"])).stdout.contains("XDG_CONFIG_HOME is ~/passing here"));
    }
}

#[test]
fn a_second_config_takes_over_nowhere_and_doctor_names_it() {
    let sandbox = with_claude("2.1.358");
    sandbox.configure("");
    install(&sandbox, &[]);
    sandbox.write("other/dotbar/config.toml", "store.folder = 'elsewhere'");
    let other = |job: Job| sandbox.run(job.with("XDG_CONFIG_HOME", sandbox.home.join("other").display()));
    other(Job::status(&["install", "--yes"])).ok();
    assert_eq!([config(&sandbox, &[]), config(&sandbox, &[("XDG_CONFIG_HOME", "other")])], [DEFAULTS; 2]);
    assert!(other(Job::status(&["doctor"])).stdout.contains("~/other/dotbar/config.toml is not read"));

    fs::remove_file(sandbox.home.join(".config/dotbar/config.toml")).unwrap();
    assert!(other(Job::status(&["doctor"])).stdout.contains("only programs with XDG_CONFIG_HOME set"));
    other(Job::status(&["install", "--yes"])).ok();
    assert_eq!(config(&sandbox, &[]), "~/other/dotbar/config.toml|~/.local/state/elsewhere");

    let folder = sandbox.home.join("other/dotbar");
    fs::remove_dir_all(&folder).and_then(|()| symlink("unmounted", &folder)).unwrap();
    assert!(sandbox.status(&["doctor"]).stdout.contains("a link to something that is missing"));
}

#[test]
fn a_shell_with_its_own_xdg_state_home_shares_the_one_store() {
    let sandbox = with_claude("2.1.358");
    install(&sandbox, &[]);
    let own = |job: Job| job.with("XDG_STATE_HOME", sandbox.home.join("own").display());
    let (tab, agent) = sandbox.agent("claude");
    agent.run(own(Job::status(&["hook", "claude"]).stdin(permission("make")))).silent();
    sandbox.status(&["backfill"]).ok();
    assert_eq!(tab.shows("colour"), "00b0f0");
    sandbox.run(own(Job::status(&["install", "--yes"]))).ok();
    assert_eq!(config(&sandbox, &[]), DEFAULTS);
    assert!(sandbox.run(own(Job::status(&["doctor"]))).stdout.contains("XDG_STATE_HOME is ~/own here"));
    assert!(!sandbox.status(&["doctor"]).stdout.contains("XDG"));
}

#[test]
fn what_install_made_and_the_user_moved_to_dotfiles_is_not_deleted() {
    let skill = ".claude/skills/dotbar-status/SKILL.md";
    for (moved, kept, text) in
        [(SETTINGS, "dotfiles", "{}\n"), (".claude", "dotfiles/settings.json", "{}\n"), (skill, "dotfiles", "Dotbar")]
    {
        let sandbox = with_claude("2.1.358");
        install(&sandbox, &[]);
        let [place, dotfiles] = [moved, "dotfiles"].map(|path| sandbox.home.join(path));
        fs::rename(&place, &dotfiles).and_then(|()| symlink(&dotfiles, &place)).unwrap();
        sandbox.status(&["uninstall", "--yes"]).ok();
        assert!(sandbox.read(kept).contains(text), "{moved}: {}", sandbox.read(kept));
        assert_eq!(place.is_symlink(), moved != skill);
    }
}

#[test]
fn a_file_that_install_made_again_or_behind_a_link_is_not_left_empty() {
    for is_linked in [false, true] {
        let sandbox = with_claude("2.1.358");
        let path = sandbox.write(SETTINGS, THEIRS);
        install(&sandbox, &[]);
        fs::remove_file(&path).unwrap();
        is_linked.then(|| symlink("../not-yet.json", &path).unwrap());
        install(&sandbox, &[]);
        sandbox.status(&["uninstall", "--yes"]).ok();
        assert_eq!((path.exists(), path.is_symlink()), (false, is_linked), "{}", sandbox.read(&path));
    }
}

#[test]
fn nothing_is_launched_while_two_configs_differ() {
    let sandbox = with_claude("2.1.358");
    let job = Job::status(&["install", "claude", "--yes", "--titles-only"]);
    sandbox.run(job.with("XDG_CONFIG_HOME", sandbox.home.join("passing").display())).ok();
    sandbox.configure("agents.claude.prefix = ['firejail']");
    for arguments in [&["config", "check"][..], &["new", "claude", "--here"]] {
        for file in ["~/passing/dotbar/config.toml", "~/.config/dotbar/config.toml"] {
            sandbox.status(arguments).refused(file);
        }
    }
    sandbox.write("passing/dotbar/config.toml", sandbox.read(".config/dotbar/config.toml"));
    sandbox.status(&["config", "check"]).ok();
}

#[test]
fn the_install_that_fixes_the_store_under_a_variable_says_so() {
    let sandbox = with_claude("2.1.358");
    let says = || {
        let job = Job::status(&["install", "--yes"]).with("XDG_STATE_HOME", sandbox.home.join("once").display());
        sandbox.run(job).ok().contains("~/once/dotbar")
    };
    assert!(!sandbox.status(&["install", "--dry-run"]).ok().contains("XDG_STATE_HOME"));
    assert_eq!([says(), says()], [true, false]);
}
