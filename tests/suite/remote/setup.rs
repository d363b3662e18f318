//! `status setup`.

use dotbar_engine::paths::PROGRAM_UNDER_HOME;
use dotbar_rig::servers::Sshd;
use dotbar_rig::{Job, Sandbox};

use super::static_status;

pub fn setup(sshd: &Sshd, flags: &[&str]) -> Job {
    let job = Job::status(&[&["setup", "ssh", "box", "-F", sshd.client_config.to_str().unwrap()], flags].concat());
    Job { variables: sshd.ssh(&[]).variables, ..job }
}

#[test]
fn it_asks_first_and_copies_one_file() {
    let (sandbox, host) = (Sandbox::default(), Sandbox::default());
    let sshd = host.sshd();
    host.write(".claude/settings.json", "{}");
    let before = host.files();
    let said = sandbox.run(setup(&sshd, &["--dry-run"])).ok();
    let target = host.home.join(PROGRAM_UNDER_HOME).display().to_string();
    assert!(said.contains(&format!("to {target} on ssh box")) && said.contains(&format!("`{target} install` there")));
    assert_eq!(sandbox.run(setup(&sshd, &[]).stdin("n\n")).code, 1);
    sandbox.run(setup(&sshd, &["--yes", "--program", "/bin/sh"])).refused("no static program for Linux");
    assert_eq!(host.files(), before);

    sandbox.run(setup(&sshd, &[]).stdin("y\n")).ok();
    let mut after = host.files();
    assert!(after.remove(PROGRAM_UNDER_HOME) == std::fs::read(static_status(&sandbox)).ok());
    assert_eq!(after, before);
    assert!(sandbox.files().is_empty());

    sandbox.run(sshd.ssh(&["box", &target, "install", "claude", "--yes"])).ok();
    let said = sandbox.run(setup(&sshd, &["--dry-run"])).ok();
    assert!(said.contains("in place of the file there") && !said.contains("No hooks"), "{said}");
}

#[test]
fn the_hosts_own_program_is_never_replaced_through_a_shared_home() {
    let sandbox = Sandbox::default();
    sandbox.program("podman", r#"shift 3; HOME=$FAR exec "$@""#);
    sandbox.write(PROGRAM_UNDER_HOME, "the host's");
    let far = sandbox.unique("far");
    std::fs::create_dir(&far).unwrap();
    std::os::unix::fs::symlink(sandbox.home.join(".local"), far.join(".local")).unwrap();
    let before = sandbox.files();
    let job = Job::status(&["setup", "podman", "box", "--yes"]).with("FAR", far.display());
    sandbox.run(job).refused("shares this machine's home");
    sandbox.status(&["setup", "shim", sandbox.home.join(PROGRAM_UNDER_HOME).to_str().unwrap()]).refused("not the shim");
    assert_eq!(sandbox.files(), before);
}

#[test]
fn a_failed_copy_leaves_the_old_file() {
    let (sandbox, container) = (Sandbox::default(), Sandbox::default());
    container.write(PROGRAM_UNDER_HOME, "old");
    let before = container.files();
    sandbox.program("docker", &format!(r#"shift 3; head -c 100 | HOME={} "$@""#, container.home.display()));
    sandbox.status(&["setup", "docker", "box", "--yes"]).refused("the copy was cut off");
    assert_eq!(container.files(), before);
    sandbox.program("docker", "echo 'No such container: box' >&2; exit 1");
    sandbox.status(&["setup", "docker", "box", "--yes"]).refused("No such container");
}

#[test]
fn the_shim_replaces_no_whole_program_and_says_which_tool_it_lacks() {
    let (sandbox, mac) = (Sandbox::default(), Sandbox::default());
    for tool in ["sh", "grep", "wget"] {
        std::fs::create_dir_all(mac.home.join("tools")).unwrap();
        std::os::unix::fs::symlink(format!("/usr/bin/{tool}"), mac.home.join("tools").join(tool)).unwrap();
    }
    mac.write_script("tools/uname", "#!/bin/sh\necho Darwin");
    sandbox.program("docker", &format!(r#"shift 3; HOME={0} PATH={0}/tools exec "$@""#, mac.home.display()));
    let job = Job::status(&["setup", "docker", "box", "--dry-run"]);
    assert!(sandbox.run(job.clone()).ok().contains("The shim needs curl"));
    assert!(!sandbox.run(job.clone().with("DOTBAR_BROKER_HOST", "host")).ok().contains("The shim needs"));
    mac.write_script(PROGRAM_UNDER_HOME, "#!/bin/sh\necho status 0.1.0");
    sandbox.run(job).refused("has a whole `status`");
}
