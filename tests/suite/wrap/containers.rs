//! The command lines for docker and podman, which are scripts here.

use dotbar_rig::{Job, Sandbox, Tab};

use super::wrapped;

const BY_SOCKET: &str = "-e DOTBAR_SESSION -e DOTBAR_BROKER_TOKEN -e DOTBAR_BROKER_SOCK";
const BY_PORT: &str = "-e DOTBAR_SESSION -e DOTBAR_BROKER_TOKEN -e DOTBAR_BROKER_HOST -e DOTBAR_BROKER_PORT";
const OF_RUN: &str = "-e DOTBAR_RUN_SESSION";

fn engines() -> (Sandbox, Tab) {
    let sandbox = crate::iterm();
    for name in ["docker", "podman", "docker-compose", "podman-compose"] {
        let script = r#"case "$*" in *"container inspect"*) exec cat ~/mounts ;; *"ps -q"*) exec echo 1f2e ;; esac
            case "$*" in "context inspect"*far) exec echo ssh://far ;; "context inspect"*) exec echo "${CURRENT:-unix:///s}" ;; esac
            case "$*" in "system connection"*) exec echo "machine true ${CURRENT:-ssh://core@127.0.0.1:50123/run/s}" ;; esac
            echo "${0##*/} $*" | sed 's|-v /[^:]*:/run/dotbar:ro|MOUNT|'
            env | grep ^DOTBAR_ >~/variables; status scan --json >~/rows"#;
        sandbox.program(name, script);
    }
    let tab = sandbox.tab();
    (sandbox, tab)
}

fn job(line: &str) -> Job {
    wrapped(&line.split(' ').collect::<Vec<_>>())
}

#[test]
fn the_envelope_goes_by_name_with_each_run_and_exec() {
    let (sandbox, tab) = engines();
    let (run, exec) = if cfg!(target_os = "macos") {
        (format!("{BY_PORT} {OF_RUN}"), BY_PORT)
    } else {
        (format!("MOUNT {BY_SOCKET} {OF_RUN}"), BY_SOCKET)
    };
    for (before, after, place) in [
        ("docker exec", "-it -u node box claude -d", "docker box"),
        ("docker --context exec -D container exec", "-itw /src --env=A=b box sh", "docker box"),
        ("docker run", "--rm -p80:80 --detach=false ghcr.io/me/image claude", "docker image"),
        ("podman --log-level run container run", "--name box -e -d image", "podman box"),
        ("docker compose -f run -p exec exec", "-T app claude", "docker app"),
        ("docker-compose --profile x run", "--rm app", "docker app"),
    ] {
        let added = if before.ends_with("run") { &run } else { exec };
        assert_eq!(tab.shell.run(job(&format!("{before} {after}"))).ok(), format!("{before} {added} {after}\n"));
        let variables = sandbox.read("variables");
        assert!(variables.contains("DOTBAR_SESSION=") && !variables.contains("DOTBAR_ORIGIN"), "{variables}");
        assert!(sandbox.read("rows").contains(&format!("\"{place}\"")), "{place}: {}", sandbox.read("rows"));
    }
}

#[test]
fn a_named_host_takes_the_port_and_no_mount() {
    let (sandbox, tab) = engines();
    let outcome = tab.shell.run(job("docker run image").with("DOTBAR_BROKER_HOST", "host.docker.internal"));
    assert_eq!(outcome.ok(), format!("docker run {BY_PORT} {OF_RUN} image\n"));
    assert!(sandbox.read("variables").contains("DOTBAR_BROKER_HOST=host.docker.internal\n"));
}

#[test]
fn the_envelope_never_goes_with_a_container_that_outlives_the_tab() {
    let (sandbox, tab) = engines();
    let mount = if cfg!(target_os = "macos") { "" } else { "MOUNT " };
    for (line, wanted) in [
        ("docker run -itd image", format!("docker run {mount}-itd image")),
        ("podman create image", format!("podman create {mount}image")),
        ("docker run --detach -v x:/run/dotbar image", String::new()),
        ("docker exec -d box run", String::new()),
        ("docker compose up", String::new()),
        ("docker start -ai run", String::new()),
        ("docker attach box", String::new()),
        ("podman-compose run app", String::new()),
    ] {
        assert_eq!(tab.shell.run(job(line)).ok().trim(), if wanted.is_empty() { line } else { &wanted });
        assert_eq!(sandbox.read("variables"), "", "{line}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_exec_without_the_mount_runs_and_says_what_to_mount() {
    let (sandbox, tab) = engines();
    for line in ["docker exec box sh", "docker compose exec box sh"] {
        for (mounts, is_hinted) in [("/src\n", true), ("/src\n/run/dotbar\n", false)] {
            sandbox.write("mounts", mounts);
            assert!(tab.shell.run(Job::shell(&format!("status wrap -- {line} 2>/dev/tty"))).ok().contains("box sh"));
            assert_eq!(tab.read().contains("box cannot reach the broker; create it again with"), is_hinted, "{line}");
        }
    }
}

#[test]
fn print_runs_nothing_and_shows_no_secret() {
    let (sandbox, _) = engines();
    let shown = sandbox.status(&["wrap", "--print", "--", "docker", "exec", "box", "echo", "a b"]).ok();
    assert!(shown.starts_with("DOTBAR_SESSION=ENVELOPE DOTBAR_BROKER_TOKEN=TOKEN "), "{shown}");
    assert!(shown.contains(" docker exec -e DOTBAR_SESSION ") && shown.ends_with(" box echo 'a b'\n"), "{shown}");
    assert_eq!(sandbox.read("rows"), "");
    sandbox.status(&["wrap", "--print", "--", "docker", "start", "box"]).refused("only `run` and `exec`");
}

#[test]
fn an_engine_on_another_machine_is_given_no_folder_of_ours() {
    let (_sandbox, tab) = engines();
    for (line, name, value) in [
        ("docker -H ssh://far run image", "UNUSED", ""),
        ("docker --context=far run image", "UNUSED", ""),
        ("docker -c far compose run app", "UNUSED", ""),
        ("docker run image", "DOCKER_CONTEXT", "far"),
        ("docker run image", "DOCKER_HOST", "tcp://far"),
        ("docker run image", "CURRENT", "ssh://far"),
        ("podman --remote run image", "CURRENT", "ssh://me@far:22/run/s"),
        ("podman -c far run image", "UNUSED", ""),
        ("podman run image", "CONTAINER_CONNECTION", "far"),
    ] {
        for host in ["", "host.docker.internal"] {
            assert_eq!(tab.shell.run(job(line).with(name, value).with("DOTBAR_BROKER_HOST", host)).ok().trim(), line);
        }
    }
    let in_a_virtual_machine = job("podman --remote run image").with("DOTBAR_BROKER_HOST", "host.containers.internal");
    assert!(tab.shell.run(in_a_virtual_machine).ok().contains(BY_PORT));
}

#[test]
#[cfg(target_os = "linux")]
fn podman_compose_gets_values_since_it_takes_no_names() {
    let (_sandbox, tab) = engines();
    let line = tab.shell.run(job("podman-compose exec app sh")).ok();
    assert!(line.contains(" -e DOTBAR_SESSION=") && line.contains(" -e DOTBAR_BROKER_SOCK=/run/dotbar/"), "{line}");
}
