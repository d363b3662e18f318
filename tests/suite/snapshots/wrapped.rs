//! Tabs that `status wrap` owns.

use super::*;

const FAR_SHELL: &str = r#"[ "$1" = -G ] && exec printf 'user me\nport 2222\n'
case $1 in context | container) exit ;; esac
echo "${0##*/} $*" >>~/entered; exec sleep 600"#;

#[test]
fn a_wrapped_tab_comes_back_at_its_host_or_container_without_its_command() {
    let sandbox = sandbox();
    ["ssh", "docker"].into_iter().for_each(|tool| sandbox.program(tool, FAR_SHELL));
    // A login shell may take its PATH from the system's files.
    sandbox.write(".profile", format!("PATH='{}'", sandbox.variables["PATH"]));
    let tmux = sandbox.tmux();
    let lines = ["ssh -p2222 -l me box secret-task", "docker exec -itu node web secret-task", "docker run image"];
    let shells = lines.map(|line| {
        let shell = tmux.shell(&["new-window", "-t", "main:"]);
        shell.spawn(crate::wrap::wrapped(&line.split(' ').collect::<Vec<_>>()));
        shell
    });
    wait_eq(|| sandbox.read("entered").lines().count(), 3);
    assert!(snapshot(&sandbox, &["save", "far"]).ok().contains("2 sessions"));
    assert!(!saved(&sandbox, "far").to_string().contains("secret-task"));
    let plan = || panes(&snapshot(&sandbox, &["restore", "far", "--dry-run", "--json"]).ok(), "name outcome why");
    assert_eq!(plan()[1..3], ["ssh box|running|already runs", "docker web|running|already runs"]);

    end_server(&sandbox, &tmux);
    drop(shells);
    sandbox.write("entered", "");
    let wanted = [
        "ssh box|open|runs `status wrap -- ssh -l me -p 2222 box`",
        "docker web|open|runs `status wrap -- docker exec -it -u node web sh -l`",
    ];
    assert_eq!(plan()[1..3], wanted);
    snapshot(&sandbox, &["restore", "far", "--yes"]).ok();
    wait_eq(|| sandbox.read("entered").lines().count(), 2);
    let entered = sandbox.read("entered");
    assert!(entered.contains("-l me -p 2222 box export DOTBAR_SESSION=") && entered.contains("-it -u node web sh -l"));
    assert_eq!(plan()[1..3], ["ssh box|running|already runs", "docker web|running|already runs"]);
}

#[test]
fn a_file_cannot_turn_a_host_into_a_command() {
    let sandbox = sandbox();
    let _tmux = sandbox.tmux();
    let pane = |tool, name| json!({"cwd": "~", "dotbar": {"destination": {"tool": tool, "name": name}}});
    let bad = [pane("ssh", "-oProxyCommand=id"), pane("ssh", "box; id"), pane("sh", "script")];
    sandbox.write(format!("{SNAPS}/bad.json"), json!([{"panes": bad}]).to_string());
    let plan = snapshot(&sandbox, &["restore", "bad", "--dry-run", "--json"]).stdout;
    assert_eq!(panes(&plan, "outcome why"), ["cannot|it names no host or container"; 3]);
}
