//! `repo_checks`.

use super::{has, repository, rows, state};

#[test]
fn checks_are_green_or_red_with_a_few_masked_lines() {
    let sandbox = repository("mkdir src; echo at the root >marker");
    sandbox.configure(
        r#"repo_checks = [
            { name = "here", file = "marker", command = "cat marker" },
            { name = "elsewhere", file = "absent", command = "true" },
            { name = "red", command = ["red"], max_lines = 2 },
            { command = "echo '$HOME;' *" },
            { name = "silent", command = "false" },
        ]"#,
    );
    sandbox.program("red", r"printf '\033[31mbad\033[0m\n\n'; echo TOKEN=hunter2 >&2; echo third >&2; exit 3");
    let wanted = [
        r#"here|true|["at the root"]"#,
        r#"red|false|["bad","TOKEN=•••"]"#,
        r#"echo $HOME; *|true|["$HOME; *"]"#,
        r#"silent|false|["exit status: 1"]"#,
    ];
    assert_eq!(rows(&sandbox.status(&["git", "src", "--json"]).json()["checks"], "name ok lines"), wanted);
    has(&sandbox.status(&["git"]).ok(), "failed  red\n          bad\n");
}

#[test]
fn a_check_that_hangs_floods_or_is_missing_is_red() {
    let sandbox = repository("");
    sandbox.configure(
        "repo_checks = [{ command = 'sleep 600', timeout_seconds = 0.2 }, { command = 'yes' }, { command = 'nil' }, {name = 'x'}]",
    );
    let found = rows(&state(&sandbox)["checks"], "ok lines");
    let causes = ["did not finish within 0.2 s", "printed over 16 MiB", "cannot find the program nil", "no `command`"];
    assert_eq!(found.len(), causes.len());
    for (row, cause) in found.iter().zip(causes) {
        assert!(row.starts_with("false|") && row.contains(cause), "{row}");
    }
}

#[test]
fn checks_run_at_the_same_time() {
    let sandbox = repository("");
    sandbox.program("meet", r#"touch "$1"; until [ -e "$2" ]; do sleep 0.05; done"#);
    sandbox.configure("repo_checks = [{ command = 'meet a b' }, { command = 'meet b a' }]");
    assert_eq!(rows(&state(&sandbox)["checks"], "ok"), ["true", "true"]);
}

#[test]
fn a_repository_cannot_bring_checks_or_programs() {
    let sandbox = repository("");
    let path = format!(".:{}", sandbox.variables["PATH"]);
    for name in [".dotbar.toml", "dotbar/config.toml", ".config/dotbar/config.toml"] {
        sandbox.write(sandbox.project.join(name), "repo_checks = [{ command = 'touch ran' }]");
    }
    for name in ["git", "env", "true"] {
        sandbox.write_script(sandbox.project.join(name), "#!/bin/sh\ntouch ran\n");
    }
    sandbox.configure("repo_checks = [{ command = 'env true' }]");
    let sandbox = sandbox.with(&[("PATH", &path), ("XDG_CONFIG_HOME", ".")]);
    assert_eq!(rows(&state(&sandbox)["checks"], "name ok"), ["env true|true"]);
    assert!(!sandbox.project.join("ran").exists());
}
