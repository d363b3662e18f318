//! Sessions that are not in their agent's usual folder.

use super::*;

fn session(sandbox: &Sandbox, folder: &str, id: &str) -> PathBuf {
    let title = folder.contains("omp").then(|| json!({"type": "title", "title": ""}));
    let records =
        Vec::from_iter(title.into_iter().chain([json!({"type": "session", "id": id, "cwd": sandbox.project})]));
    sandbox.write(format!("{folder}/2026_{id}.jsonl"), jsonl(&records))
}

#[test]
fn pi_is_led_to_each_session_wherever_its_setting_or_its_variable_put_it() {
    let sandbox = Sandbox::default();
    sandbox.write(".pi/agent/settings.json", r#"{"sessionDir": "~/set"}"#);
    for (folder, id) in [(".pi/agent/sessions/--p--", "usual"), ("set", "set"), ("given", "given")] {
        session(&sandbox, folder, id);
    }
    assert_eq!(listed(&sandbox, &[], "id"), ["set", "usual"]);
    let folder = |sandbox: &Sandbox, id| resumed(sandbox, "pi", id, "$PI_CODING_AGENT_SESSION_DIR");
    assert_eq!(["set", "usual"].map(|id| folder(&sandbox, id)), ["", "~/.pi/agent/sessions/--p--"]);

    let sandbox = sandbox.with(&[("PI_CODING_AGENT_SESSION_DIR", "~/given")]);
    assert_eq!(listed(&sandbox, &[], "id agent"), ["given|pi", "set|pi", "usual|pi"]);
    assert_eq!(["given", "set"].map(|id| folder(&sandbox, id)), ["~/given", "~/set"]);
}

#[test]
fn a_folder_that_only_a_running_pi_knew_of_is_remembered() {
    let sandbox = Sandbox::default();
    sandbox.write(".pi/agent/settings.json", r#"{"sessionDir": ".pi/sessions"}"#);
    let [path, _] = ["now", "older"].map(|id| session(&sandbox, "shop/.pi/sessions", id));
    let started = json!({"hook_event_name": "session_start", "session_id": "now", "transcript_path": path});
    seen_running(&sandbox, Job::new(&["pi"]), Some(started));
    assert_eq!(listed(&sandbox, &[], "id live"), ["now|false", "older|false"]);
}

#[test]
fn omps_profiles_and_xdg_folders_are_listed_and_each_session_resumes_in_its_own() {
    let sandbox = Sandbox::default();
    session(&sandbox, ".omp/agent/sessions/-p", "before");
    session(&sandbox, ".local/share/omp/sessions/-p", "moved");
    session(&sandbox, ".omp/profiles/work/agent/sessions/-p", "work");
    sandbox.write(".omp/profiles/play/agent/config.yml", "");
    session(&sandbox, ".local/share/omp/profiles/play/sessions/-p", "play");
    assert_eq!(listed(&sandbox, &[], "id agent"), ["before|omp", "moved|omp", "play|omp", "work|omp"]);
    let variables = "$OMP_PROFILE|$PI_CODING_AGENT_DIR";
    let ways = |sandbox: &Sandbox| ["moved", "work", "play"].map(|id| resumed(sandbox, "omp", id, variables));
    assert_eq!(ways(&sandbox), ["|", "work|", "play|"]);
    assert_eq!(ways(&sandbox.with(&[("OMP_PROFILE", "work")])), ["|", "work|", "play|"]);
}

#[test]
fn omps_extension_goes_into_its_profile() {
    for (variable, value, folder) in [
        ("OMP_PROFILE", "work", ".omp/profiles/work/agent"),
        ("PI_PROFILE", "old", ".omp/profiles/old/agent"),
        ("OMP_PROFILE", "default", ".omp/agent"),
        ("OMP_PROFILE", "../x", ".omp/agent"),
    ] {
        let sandbox = Sandbox::default().with(&[(variable, value)]);
        sandbox.status(&["install", "omp", "--yes"]).ok();
        assert!(sandbox.home.join(folder).join("extensions/dotbar-omp.js").is_file(), "{value}");
    }
}

#[test]
fn the_profile_that_a_running_omp_has_by_its_flag_is_connected() {
    let sandbox = Sandbox::default();
    let tab = sandbox.tab();
    let _omp = tab.shell.start(&sandbox, Job::new(&["omp", "--profile", "work"]).with("OMP_PROFILE", "play"));
    sandbox.status(&["install", "omp", "--yes"]).ok();
    assert!(sandbox.home.join(".omp/profiles/work/agent/extensions/dotbar-omp.js").is_file());
}
