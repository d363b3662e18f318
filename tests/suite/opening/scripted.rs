//! Terminals that cannot run here. Scripts on PATH stand in for their programs, and run what they are told to.
#![cfg(target_os = "linux")]

use dotbar_rig::{ITERM, Job, Sandbox, wait_eq};
use serde_json::{Value, json};

use super::inside::{HOSTILE, ask, folders, job, reply, says, witness};

/// Logs its arguments, with `RUN` for a launcher that it has run, and answers with `~/reply` or the call's number.
const STAND_IN: &str = r#"[ "$1" = -e ] && [ "$2" != /bin/sh ] && { printf %s "$2" >>~/scripts; shift 2; }
line=
for word; do
    case $word in
    "/bin/sh -c '"*.command) [ -e ~/reply ] || eval "$word" >>~/screen </dev/null; printf %s "$word" >~/command; word=RUN ;;
    "/bin/sh /tmp/dotbar-"*.command | /tmp/dotbar-*.command) [ -e ~/reply ] || $word >>~/screen </dev/null; word=RUN ;;
    esac
    line="$line$word,"
done
printf '%s\n' "$line" >>~/calls
if [ -e ~/reply ]; then . ~/reply; else echo "id$(wc -l <~/calls)"; fi"#;

fn with_programs(names: &[&str], variables: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::default().with(variables).with(&[("CLAUDECODE", "1")]);
    names.iter().for_each(|name| sandbox.program(name, STAND_IN));
    sandbox
}

fn calls(sandbox: &Sandbox) -> Vec<String> {
    let calls = sandbox.read("calls").lines().map(str::to_owned).collect();
    sandbox.write("calls", "");
    calls
}

/// Restores a hostile tab of three panes and a plain one of one, and checks that all four ran where they should.
fn restore(sandbox: &Sandbox, terminal: &str) -> Value {
    let [folder] = folders(sandbox, [&format!("{HOSTILE}\n$$x$$")]);
    let pane = witness(sandbox, &folder);
    let split = json!({"across": [[1, {"down": [[1, pane], [1, pane]]}], [3, pane]]});
    let restored = ask(sandbox, json!({"in": terminal, "restore": ["", [[HOSTILE, split], ["", pane]]]}));
    assert_eq!(restored["failures"], json!([]), "{restored}");
    wait_eq(|| sandbox.read("ran"), format!("{folder}|{HOSTILE}\n").repeat(4));
    assert!(!sandbox.read("variables").contains("CLAUDECODE") && !sandbox.read("scripts").contains("pwned"));
    restored
}

#[test]
fn iterm_gets_splits_in_order_and_text_only_as_arguments() {
    let sandbox = with_programs(&["osascript"], &ITERM);
    says(&restore(&sandbox, "auto")["note"], "equal sizes");
    assert_eq!(
        calls(&sandbox),
        ["window,,,RUN,", "beside,id1,,RUN,", "below,id1,,RUN,", "tab,id1,,RUN,", "show,id1,,,"]
    );
    assert_eq!(sandbox.read("screen"), format!("\x1b]1;{HOSTILE}\x07"));

    sandbox.write("Library/Application Support/iTerm2/DynamicProfiles/termdeck.json", "{}");
    let shell = sandbox.write_script("shell", "#!/bin/sh\necho \"$PWD $1\" >~/ran\n");
    let outcome = sandbox.run(job(json!({"tab": sandbox.project})).with("SHELL", shell.display()));
    assert_eq!(reply(outcome), "Exact");
    assert_eq!(sandbox.read("ran"), format!("{} -l\n", sandbox.project.display()));
    let own = sandbox.variables["ITERM_SESSION_ID"].split_once(':').unwrap().1;
    assert_eq!(calls(&sandbox), [&format!("tab,{own},TermDeck,RUN,"), "show,id1,TermDeck,,"]);

    // iTerm2 runs the command again when it restores its windows, and by then the script's name may be anyone's.
    let command = sandbox.read("command");
    assert!(!command.contains("$$") && !command.contains('\\'), "iTerm2 would expand a part of {command}");
    let again = || {
        sandbox.write("ran", "");
        sandbox.run(Job::shell(&command).with("SHELL", shell.display())).silent();
        assert!(sandbox.read("ran").ends_with(" -l\n"));
    };
    again();
    let name = command.rsplit(' ').next().unwrap();
    std::os::unix::fs::symlink(sandbox.write("planted", "echo planted"), name).unwrap();
    again();
    std::fs::remove_file(name).unwrap();

    sandbox.write("reply", "echo 'execution error: Keine Berechtigung. (-1743)' >&2; exit 1");
    for request in [json!({"window": "/"}), json!({"read": "all"}), json!({"restore": ["", [["", "/"]]]})] {
        says(&ask(&sandbox, request)["error"], "Automation");
    }
}

#[test]
fn iterms_splits_are_worked_out_from_the_sizes_of_its_panes() {
    let sandbox = with_programs(&["osascript"], &ITERM);
    let (tab, agent) = sandbox.agent("claude");
    assert_eq!(ask(&sandbox, json!({"in_use": true})), json!([["iterm2", "", true]]));
    let rows = format!(
        "printf \"%s$1\" 7 1200 800 1 'two\nlines' /dev/ttys001 60 50 /a  7 1200 800 1 '' /dev/ttys002 99 24 /b \\
         7 1200 800 1 '' /dev/ttys003 99 23 /c  7 1200 800 2 tmux 'missing value' 80 24 /d \\
         9 1200 800 1 '🟢 painted' /dev/{} 160 50 ''",
        tab.tty
    );
    sandbox.write("reply", rows);
    let split = json!({"across": [[60, "/a"], [99, {"down": [[24, "/b"], [23, "/c"]]}]]});
    let (front, callers) = (json!(["", [["two\nlines", split]]]), json!(["", [["", sandbox.home]]]));
    assert_eq!(ask(&sandbox, json!({"read": "all"})), json!([front, callers]));
    assert_eq!(ask(&sandbox, json!({"read": "current"})), json!([front]));
    assert_eq!(reply(agent.run(job(json!({"read": "current"})))), json!([callers]));
    for (said, why) in [("echo closed", "not running"), ("printf \"%s$1\" 7 1200", "cut short")] {
        sandbox.write("reply", said);
        says(&ask(&sandbox, json!({"read": "all"}))["error"], why);
    }
}

#[test]
fn a_mac_with_no_iterm_opens_a_file_in_terminal_app() {
    let sandbox = with_programs(&["osascript", "open"], &[]);
    says(&restore(&sandbox, "auto")["note"], "a window for each pane");
    assert_eq!(calls(&sandbox), ["-b,com.apple.Terminal,RUN,"; 4]);
    assert_eq!(sandbox.read("screen"), format!("\x1b]2;{HOSTILE}\x07").repeat(3));
    says(&ask(&sandbox, json!({"read": "all"}))["error"], "cannot read the layout of terminal");
    folders(&sandbox, ["Applications/iTerm.app"]);
    assert_eq!(ask(&sandbox, json!({})), json!(["iterm2", ""]));
    says(&ask(&Sandbox::default(), json!({"in": "iterm2"}))["error"], "only on macOS");
}

#[test]
fn ghostty_gets_tabs_on_a_mac_and_windows_elsewhere() {
    let mac = with_programs(&["osascript"], &[]);
    restore(&mac, "ghostty");
    let titled = ["new", "id1", "id2"].map(|window| format!("{window},RUN,{HOSTILE},"));
    assert_eq!(calls(&mac), [&titled[..], &["id3,RUN,,".to_owned()]].concat());
    mac.write("reply", "echo 'syntax error (-2741)' >&2; exit 1");
    says(&ask(&mac, json!({"in": "ghostty", "tab": "/"}))["error"], "1.3");

    let linux = with_programs(&["ghostty"], &[]);
    says(&ask(&linux, json!({"in": "ghostty", "tab": "/"}))["error"], "needs a display");
    let linux = linux.with(&[("WAYLAND_DISPLAY", "none")]);
    restore(&linux, "ghostty");
    wait_eq(|| linux.read("calls"), "-e,/bin/sh,RUN,\n".repeat(4));
}

#[test]
fn wezterm_is_started_if_need_be_and_then_given_tabs() {
    let sandbox = with_programs(&["wezterm"], &[("WAYLAND_DISPLAY", "none")]);
    let answers = r#"case "$1 $3" in
start*) touch ~/up ;;
"cli list") [ -e ~/up ] && echo '[{"pane_id": 0, "tty_name": null}]' ;;
"cli spawn") echo 5 ;;
esac"#;
    sandbox.write("reply", answers);
    let orders = || -> Vec<_> {
        calls(&sandbox)
            .iter()
            .filter(|call| !call.contains(",list,"))
            .map(|call| call.replace("cli,--no-auto-start,", ""))
            .collect()
    };
    ask(&sandbox, json!({"in": "wezterm", "restore": ["", [[HOSTILE, "/a"], ["", ["/b", "run", HOSTILE]]]]}));
    let (title, second) =
        (format!("set-tab-title,--pane-id,0,--,{HOSTILE},"), format!("spawn,--pane-id,0,--cwd=/b,--,run,{HOSTILE},"));
    assert_eq!(orders(), ["start,--cwd=/a,--,", &title, &second, "activate-pane,--pane-id,0,"]);
    ask(&sandbox, json!({"in": "wezterm", "window": "/c"}));
    assert_eq!(orders(), ["spawn,--new-window,--cwd=/c,--,", "activate-pane,--pane-id,5,"]);
}
