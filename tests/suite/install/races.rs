//! An agent or an editor saves a file while it is being changed.

use std::fs;
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use super::*;

const RACES: u32 = 200;
const PLAIN: &str = "{\n  \"theme\": \"dark\"\n}\n";

/// `status` has shown its preview, and waits for an answer.
struct Asking(Child);

impl Asking {
    fn start(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        let mut command = sandbox.command("status");
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (mut said, mut byte) = (Vec::new(), [0]);
        while !said.ends_with(b"N]") {
            child.stderr.as_mut().unwrap().read_exact(&mut byte).expect("a question");
            said.extend(byte);
        }
        Self(child)
    }

    fn answer(mut self, answer: &str) -> Self {
        writeln!(self.0.stdin.take().unwrap(), "{answer}").unwrap();
        self
    }

    /// What it complained of, if it failed.
    fn finish(self) -> Option<String> {
        let output = self.0.wait_with_output().unwrap();
        (!output.status.success()).then(|| String::from_utf8(output.stderr).unwrap())
    }
}

/// Adds a rule to whatever the file holds, in one of the ways that programs save.
fn save(path: &Path, rule: &str, way: u32) {
    let text = fs::read_to_string(path).unwrap_or("{\"theme\": \"dark\"}".to_owned());
    let text = text.replacen('{', &format!("{{\"deny\": [\"{rule}\"],"), 1).replace(",}", "}");
    if way.is_multiple_of(2) {
        return fs::write(path, text).unwrap();
    }
    let draft = path.with_extension("draft");
    fs::write(&draft, text).and_then(|()| fs::rename(draft, path)).unwrap();
}

/// The saves are spread evenly over the time that the verb takes to make its changes.
fn race(verb: &str, prepare: impl Fn(&Sandbox, u32)) {
    let sandbox = with_claude("2.1.358");
    let path = sandbox.write(SETTINGS, PLAIN);
    install(&sandbox, &["--no-skill"]);
    let mut took = Duration::ZERO;
    for run in 0..=RACES {
        prepare(&sandbox, run);
        let (asking, rule) = (Asking::start(&sandbox, &[verb, "claude"]), format!("Bash(rm {run})"));
        let (began, running) = (Instant::now(), asking.answer("y"));
        if run == 0 {
            assert_eq!(running.finish(), None);
            took = began.elapsed();
            continue;
        }
        std::thread::sleep(took * (run - 1) / RACES);
        save(&path, &rule, run);
        let complaint = running.finish();
        assert!(settings(&sandbox)["deny"][0] == rule, "run {run} lost its rule: {complaint:?}");
        assert!(complaint.as_ref().is_none_or(|said| said.contains("run this again")), "{complaint:?}");
        assert_eq!(fs::read_dir(sandbox.home.join(".claude")).unwrap().count(), 1, "run {run} left litter");
    }
}

#[test]
fn two_hundred_installs_that_each_race_a_save_lose_nothing() {
    // In a third of the runs, both make the file.
    race("install", |sandbox, run| match run % 3 {
        1 => fs::remove_file(sandbox.home.join(SETTINGS)).unwrap(),
        _ => drop(sandbox.write(SETTINGS, PLAIN)),
    });
}

#[test]
fn two_hundred_uninstalls_that_each_race_a_save_lose_nothing() {
    let installed = std::cell::OnceCell::new();
    // Either the file is edited, or it is one that install made and is deleted.
    race("uninstall", |sandbox, run| {
        let files = installed.get_or_init(|| {
            let records = || {
                [SETTINGS, ".local/share/dotbar/changes.json", ".local/share/dotbar/install.json"]
                    .map(|path| (path, sandbox.read(path)))
            };
            let edited = records();
            fs::remove_file(sandbox.home.join(SETTINGS)).unwrap();
            install(sandbox, &[]);
            [edited, records()]
        });
        files[usize::from(run % 3 == 1)].iter().for_each(|(path, text)| drop(sandbox.write(path, text)));
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_another_program_has_open_for_writing_is_not_replaced_under_it() {
    let sandbox = with_claude("2.1.358");
    let mut writer = fs::OpenOptions::new().append(true).open(sandbox.write(SETTINGS, PLAIN)).unwrap();
    let outcome = sandbox.status(&["install", "claude", "--yes"]);
    writer.write_all(b"// later\n").unwrap();
    assert_eq!(sandbox.read(SETTINGS), format!("{PLAIN}// later\n"));
    outcome.refused("changed after the preview");
}

#[test]
fn a_file_that_changed_after_the_preview_holds_back_no_other_and_is_not_recorded() {
    let sandbox = with_claude("2.1.358");
    sandbox.write(SETTINGS, "{}");
    let asking = Asking::start(&sandbox, &["install", "claude", "gemini"]);
    let theirs = r#"{"permissions": {"allow": ["Bash(status clear)"]}}"#;
    sandbox.write(SETTINGS, theirs);
    assert!(asking.answer("y").finish().unwrap().contains("settings.json changed after the preview"));
    assert!(sandbox.read(".gemini/settings.json").contains("hook gemini"));
    sandbox.status(&["uninstall", "--yes"]).ok();
    assert_eq!(sandbox.read(SETTINGS), theirs);
}

#[test]
fn a_file_that_was_moved_and_linked_after_the_preview_keeps_its_link() {
    let sandbox = with_claude("2.1.358");
    let (path, moved) = (sandbox.write(SETTINGS, PLAIN), sandbox.home.join("dotfile"));
    let asking = Asking::start(&sandbox, &["install", "claude"]);
    fs::rename(&path, &moved).and_then(|()| symlink(&moved, &path)).unwrap();
    assert!(asking.answer("y").finish().unwrap().contains("changed after the preview"));
    assert!(path.is_symlink() && sandbox.read(moved) == PLAIN);
}

#[test]
fn the_answer_titles_only_applies_what_was_shown() {
    let sandbox = with_claude("2.1.358");
    let asking = Asking::start(&sandbox, &["install"]);
    sandbox.write(".gemini/settings.json", "{}");
    assert_eq!(asking.answer("t").finish(), None);
    assert_eq!(sandbox.read(".gemini/settings.json"), "{}");
}

#[test]
fn an_install_does_not_write_over_the_record_of_one_that_came_between() {
    let sandbox = with_claude("2.1.358");
    let asking = Asking::start(&sandbox, &["install", "gemini"]);
    install(&sandbox, &[]);
    assert!(asking.answer("y").finish().unwrap().contains("another install"));
    sandbox.status(&["uninstall", "--yes"]).ok();
    assert!(!sandbox.home.join(".claude").exists());
}

#[test]
fn codexs_hooks_stay_where_they_are_if_their_new_place_is_refused() {
    let in_config = (".codex/config.toml", "[[hooks.Stop]]\nhooks = [{ command = 'mine' }]\n");
    let in_json = (".codex/hooks.json", r#"{"hooks": {"Stop": [{"hooks": [{"command": "mine"}]}]}}"#);
    for ((from, before), (to, after)) in [(in_json, in_config), (in_config, in_json)] {
        let sandbox = Sandbox::default();
        sandbox.write(from, before);
        sandbox.status(&["install", "codex", "--yes"]).ok();
        // The user's hook becomes an empty group, so that the only one of theirs is in the other file.
        let ours_alone = sandbox.read(from).replace("{ command = 'mine' }", "").replace(r#"{"command": "mine"}"#, "");
        sandbox.write(from, &ours_alone);
        sandbox.write(to, after);
        let asking = Asking::start(&sandbox, &["install", "codex"]);
        sandbox.write(to, format!("{after}\n"));
        assert!(asking.answer("y").finish().unwrap().contains("changed after the preview"));
        assert_eq!(sandbox.read(from), ours_alone);
        sandbox.status(&["install", "codex", "--yes"]).ok();
        assert_eq!([from, to].map(|file| sandbox.read(file).matches("hook codex").count()), [0, 12]);
    }
}
