//! The shim with each shell and each tool.

use std::os::unix::fs::symlink;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use dotbar_rig::{Job, Sandbox, events, find_program, wait_eq, wait_for, wait_until};
use serde_json::json;

use super::{far_shell, row};
use crate::iterm;

fn shim(sandbox: &Sandbox) -> String {
    let path = sandbox.root.join("cc-status").display().to_string();
    sandbox.status(&["setup", "shim", &path]).ok();
    path
}

/// Makes a PATH with the basics and one tool, which may be BusyBox's.
fn image(sandbox: &Sandbox, tool: &str) -> PathBuf {
    let (folder, applet) = (sandbox.unique("image"), tool.strip_prefix("busybox "));
    std::fs::create_dir(&folder).unwrap();
    for name in ["sh", "awk", "cat", "head", "sleep", "tr", applet.unwrap_or(tool)] {
        let program = match name {
            // `scripts/setup` accepts a Node from anywhere, and takes the rest from the system's packages.
            "node" => find_program(name),
            _ => Path::new("/usr/bin").join(if applet.is_some() && name != "sh" { "busybox" } else { name }),
        };
        assert!(program.exists(), "{} is not installed; `make test` installs it", program.display());
        symlink(program.canonicalize().unwrap(), folder.join(name)).unwrap();
    }
    folder
}

#[test]
fn each_tool_carries_an_event_whose_name_follows_the_bulk() {
    let sandbox = iterm();
    let (tab, shim) = (sandbox.tab(), shim(&sandbox));
    let far = far_shell(&sandbox, &tab, Job::default());
    let dead_proxy = dotbar_rig::servers::Port::claim();
    let bulk =
        json!({"long": "é\\\"}".repeat(4_000), "longer": "x".repeat(70_000), "many": vec!["]{".repeat(50); 700]});
    for tool in ["curl", "socat", "python3", "node", "nc", "wget", "busybox nc", "busybox wget"] {
        let path = image(&sandbox, tool);
        let has_sockets = ["curl", "socat", "python3", "node"].contains(&tool)
            || path.join("nc").read_link().is_ok_and(|nc| nc.ends_with("nc.openbsd"));
        for unset in ["DOTBAR_BROKER_SOCK", "DOTBAR_BROKER_PORT"].into_iter().take(1 + usize::from(has_sockets)) {
            let text = format!("{tool} \"é\" {unset}");
            let answer = json!(format!("{text}\n{}", "\\".repeat(70_000)));
            let payload = format!(
                "{{\"bulk\": {bulk},\n \"n\": 1, \"last_assistant_message\": {answer}, \"hook_event_name\": \"Stop\"}}\n"
            );
            let job = Job::new(&[&shim]).with("PATH", path.display()).with(unset, "").stdin(payload);
            let job = job.with("http_proxy", format!("http://127.0.0.1:{}", dead_proxy.number));
            // A loaded machine can use up the shim's two seconds.
            let send = || (far.run(job.clone()).stdout, row(&sandbox, &tab, "detail").replace('_', ""));
            wait_eq(send, (String::new(), text.replace('_', "")));
        }
    }
}

#[test]
fn a_long_message_keeps_its_closing_question_through_the_shim_and_through_status() {
    let sandbox = iterm();
    let (tab, shim) = (sandbox.tab(), shim(&sandbox));
    let far = far_shell(&sandbox, &tab, Job::default());
    let through_shim = |tool| Job::new(&[&shim]).with("PATH", image(&sandbox, tool).display());
    let ways = [through_shim("curl"), through_shim("busybox nc"), Job::status(&["hook", "claude"])];
    for (way, job) in ways.into_iter().enumerate() {
        for lines in [250, 400, 4000] {
            let question = format!("Is \"{way}\" right for {lines}?");
            let stop = events::stop(&format!("Done.\n{}{question}\n", "Read \"é\" in C:\\.\n".repeat(lines)));
            let send = || (far.run(job.clone().stdin(&stop)).stdout, row(&sandbox, &tab, "reason"));
            wait_eq(send, (String::new(), format!("Asks: {question}")));
        }
    }
}

#[test]
fn each_shell_runs_it() {
    let sandbox = iterm();
    let (tab, shim) = (sandbox.tab(), shim(&sandbox));
    let far = far_shell(&sandbox, &tab, Job::default());
    for shell in ["sh", "bash", "busybox ash"] {
        far.run(Job::shell(&format!("{shell} {shim} hook codex")).stdin(events::stop(shell))).silent();
        wait_eq(|| row(&sandbox, &tab, "runtime detail"), format!("codex|{shell}"));
    }
    far.run(Job::new(&[&shim]).with("CLAUDE_CODE_ENTRYPOINT", "sdk-cli").stdin(events::stop("headless"))).silent();
    assert_eq!(row(&sandbox, &tab, "detail"), "busybox ash");
}

#[test]
fn under_a_shared_daemon_it_reports_to_the_lone_tab_in_its_folder_or_to_none() {
    let sandbox = iterm();
    let shim = shim(&sandbox);
    let folder = |name: &str| Some(sandbox.write(format!("{name}/file"), "").parent().unwrap().to_owned());
    let codex_in = |name| {
        let tab = sandbox.tab();
        let far = far_shell(&sandbox, &tab, Job::default());
        (far.start(&sandbox, Job { cwd: folder(name), ..Job::new(&["codex"]) }), far, tab)
    };
    let (one, two) = (codex_in("one"), codex_in("two"));
    let daemon = one.0.start_by(&sandbox, "codex", r#"exec setsid "$STAND_IN" app-server"#);
    let send = |name, text| {
        daemon.run(Job { cwd: folder(name), ..Job::new(&[&shim, "hook", "codex"]).stdin(events::stop(text)) }).silent();
        [&one.2, &two.2].map(|tab| row(&sandbox, tab, "detail"))
    };
    wait_eq(|| send("two", "second"), ["", "second"]);
    wait_eq(|| send("one", "first"), ["first", "second"]);
    let _three = codex_in("one");
    assert_eq!([send("one", "whose?"), send("elsewhere", "nobody's")], [["first", "second"]; 2]);
}

#[test]
fn on_a_lost_link_it_leaves_before_the_answer_and_the_answer_ends_that() {
    let sandbox = iterm();
    let (shim, socket, marker) = (shim(&sandbox), sandbox.root.join("link"), sandbox.root.join("link.lost"));
    let _listener = UnixListener::bind(&socket).unwrap();
    sandbox.program("curl", "cat >~/sent; until [ -e ~/answer ]; do sleep 0.05; done");
    let job = Job::new(&[&shim]).with("DOTBAR_SESSION", "envelope").with("DOTBAR_BROKER_SOCK", socket.display());
    wait_until("the link to count as lost", || (sandbox.run(job.clone().stdin("{}")).silent(), marker.exists()).1);
    // A shim that had waited for its two seconds would have ended the request, whose answer nobody would then take.
    let send = || sandbox.run(job.clone().stdin(events::stop("late"))).silent();
    wait_until("the event to go out", || (send(), sandbox.read("sent").contains("late")).1);
    sandbox.write("answer", "");
    wait_until("the link to count again", || !marker.exists());
}

#[test]
fn it_is_silent_and_ends_whatever_the_broker_or_its_caller_does() {
    let sandbox = iterm();
    let (shim, hung) = (shim(&sandbox), sandbox.root.join("hung"));
    let _listener = UnixListener::bind(&hung).unwrap();
    let job = Job::new(&[&shim, "hook", "claude"]).stdin(events::prompt(&"x".repeat(300_000)));
    sandbox.run(job.clone()).silent();
    let job = job.with("DOTBAR_SESSION", "envelope");
    for socket in [hung, sandbox.root.join("missing")] {
        sandbox.run(job.clone().with("DOTBAR_BROKER_SOCK", socket.display())).silent();
    }
    let mut left_open = job.command(|program| sandbox.command(program)).stdin(Stdio::piped()).spawn().unwrap();
    assert!(wait_for("the shim to give up", || left_open.try_wait().unwrap()).success());
    left_open.wait().unwrap();
}
