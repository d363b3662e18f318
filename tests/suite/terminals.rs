//! Terminals that cannot run here: what is sent to them, and what is made of their replies.
#![cfg(target_os = "linux")]

use dotbar_rig::events::*;
use dotbar_rig::{ITERM, Job, Sandbox, StandIn, Tab, Tmux, wait_eq, wait_until};

use crate::mac::{REFUSAL, let_it_look, mac, put};
use crate::tmux::attach;

const GUID: &str = "AAAAAAAA-0000-0000-0000-000000000000";
const HOSTILE: &str = r#"x" & (do shell script "id") & "$(id)"#;

fn doctor(sandbox: &Sandbox) -> String {
    sandbox.status(&["doctor", "--json"]).stdout
}

#[test]
fn terminal_app_gets_the_tty_as_an_argument_and_its_errors_are_read_by_number() {
    let sandbox = mac(&[("TERM_PROGRAM", "Apple_Terminal")]);
    let (tab, agent) = sandbox.agent("claude");
    agent.status(&["set", "orange", HOSTILE]).ok();
    assert_eq!(tab.read(), format!("\x1b]2;🟠✦ {HOSTILE}\x07"));
    let focus = |reply: &str| {
        put(&sandbox, "reply", reply);
        sandbox.status(&["focus", &tab.tty])
    };
    focus("echo found").silent();
    let script = sandbox.read("script");
    assert!(script.contains("com.apple.Terminal") && !script.contains(&tab.tty) && !script.contains("shell script"));
    assert_eq!(sandbox.read("argument"), format!("/dev/{}", tab.tty));
    focus("echo missing").refused("has no tab");
    focus(REFUSAL).refused("Automation");
    focus("echo 'error (-600)' >&2; exit 1").refused("not running");
    focus("echo 'error (-1712)' >&2; exit 1").refused("did not answer");
    focus("echo 'no window-600 (-1728)' >&2; exit 1").refused("-1728");
}

#[test]
fn ghostty_is_found_by_a_title_that_is_then_put_back() {
    let sandbox = mac(&[("TERM_PROGRAM", "ghostty"), ("TERM_PROGRAM_VERSION", "1.3.1")]);
    let (tab, agent) = sandbox.agent("claude");
    agent.status(&["set", "orange", HOSTILE]).ok();
    let title = tab.shows("window");
    for (reply, code) in [("echo found", 0), ("echo missing", 1), (REFUSAL, 1)] {
        put(&sandbox, "reply", reply);
        assert_eq!(sandbox.status(&["focus", &tab.tty]).code, code);
        let marker = sandbox.read("argument");
        assert!(marker.starts_with("Dotbar ") && tab.read().starts_with(&format!("\x1b]2;{marker}\x07")));
        assert_eq!(tab.shows("window"), title);
    }
    assert!(!sandbox.read("script").contains("shell script"));

    let old = sandbox.tab();
    let _agent = old.shell.start(&sandbox, Job::new(&["claude"]).with("TERM_PROGRAM_VERSION", "1.2.3"));
    sandbox.status(&["focus", &old.tty]).refused("1.3 or later");
}

#[test]
fn wezterm_is_asked_for_the_pane_on_the_tty() {
    let socket = "/a b/$(id)";
    let sandbox = mac(&[("TERM_PROGRAM", "WezTerm"), ("WEZTERM_PANE", "1")]);
    sandbox.program("wezterm", r#"echo "$WEZTERM_UNIX_SOCKET $*" >"$HOME/asked"; cat "$HOME/reply""#);
    let tab = sandbox.tab();
    let agent = tab.shell.start(&sandbox, Job::new(&["claude"]).with("WEZTERM_UNIX_SOCKET", socket));
    agent.hook(prompt("go"));
    assert_eq!(tab.read(), "\x1b]1;🟢 demo-project\x07\x1b]2;🟢 demo-project\x07");
    let focus = |pane: &str| {
        let listing =
            format!(r#"[{{"pane_id":1,"tty_name":null}},{{"pane_id":{pane},"tty_name":"/dev/{}"}}]"#, tab.tty);
        put(&sandbox, "reply", &listing);
        sandbox.status(&["focus", &tab.tty])
    };
    let outcome = focus(r#"7,"window_id":2"#);
    assert!(outcome.code == 0 && outcome.stderr.contains("cannot raise"), "{outcome:?}");
    focus("7").silent();
    assert_eq!(sandbox.read("opened"), "-b com.github.wez.wezterm\n".repeat(2));
    assert_eq!(sandbox.read("asked"), format!("{socket} cli --no-auto-start activate-pane --pane-id 7\n"));
    focus(r#""--help""#).refused("has no pane");
    focus("not json").refused("has no pane");
}

#[test]
fn only_a_url_of_warps_own_shape_is_opened() {
    let sandbox = mac(&[("TERM_PROGRAM", "WarpTerminal")]);
    let focus = |url: &str| {
        let tab = sandbox.tab();
        let _agent = tab.shell.start(&sandbox, Job::new(&["claude"]).with("WARP_FOCUS_URL", url));
        sandbox.status(&["focus", &tab.tty])
    };
    let id = "0123456789abcdef".repeat(2);
    for url in [
        "",
        "file://session/ID",
        "warp://session/ID?x",
        "warp://action/new_tab",
        "warp:x://session/ID",
        "-warp://session/ID",
    ] {
        focus(&url.replace("ID", &id)).refused("no focus URL");
    }
    focus(&format!("warppreview://session/{id}")).silent();
    wait_eq(|| sandbox.read("opened"), format!("warppreview://session/{id}\n"));
}

#[test]
fn an_editor_is_raised_and_says_that_it_cannot_do_more() {
    let sandbox = mac(&[("TERM_PROGRAM", "vscode")]);
    for (bundle_id, name, code) in [
        ("com.microsoft.VSCode", "VS Code", 0),
        ("com.todesktop.230313mzl4w4u92", "Cursor", 0),
        ("-a Calculator", "VS Code", 1),
        ("", "VS Code", 1),
    ] {
        let tab = sandbox.tab();
        let _agent = tab.shell.start(&sandbox, Job::new(&["claude"]).with("__CFBundleIdentifier", bundle_id));
        let outcome = sandbox.status(&["focus", &tab.tty]);
        assert!(outcome.code == code && outcome.stderr.contains(&format!("{name} lets no other")), "{outcome:?}");
    }
    assert_eq!(sandbox.read("opened"), "-b com.microsoft.VSCode\n-b com.todesktop.230313mzl4w4u92\n");
}

#[test]
fn iterm_is_asked_only_with_consent_and_while_it_is_in_front() {
    let sandbox = mac(&ITERM);
    let (tab, agent) = sandbox.agent("claude");
    agent.hook(stop("Done."));
    put(&sandbox, "app", "com.googlecode.iterm2");
    let watch = sandbox.watch();
    let_it_look(&sandbox);
    assert!(doctor(&sandbox).contains("front.ask_iterm"));
    drop(watch);

    put(&sandbox, "app", "com.apple.Safari");
    // Autosave asks for the layout, whichever app is in front.
    sandbox.configure("front.ask_iterm = 'yes'\nsnapshots.autosave = false");
    let _watch = sandbox.watch();
    let_it_look(&sandbox);
    assert_eq!(sandbox.read("script"), "");

    put(&sandbox, "reply", REFUSAL);
    put(&sandbox, "app", "com.googlecode.iterm2");
    wait_until("doctor to name the refusal", || doctor(&sandbox).contains("Automation"));
    put(&sandbox, "reply", "echo missing value");
    let_it_look(&sandbox);
    assert_eq!(agent.row()["seen"], false);

    put(&sandbox, "reply", &format!("echo /dev/{}", tab.tty));
    wait_eq(|| agent.row()["seen"].take(), true);
    assert!(!doctor(&sandbox).contains("is not asked"));
    assert_eq!(sandbox.read("started"), "osascript\n".repeat(2), "each of the two supervisors starts one program");
}

#[test]
fn back_reveals_iterms_earlier_session_or_activates_the_earlier_app() {
    const EARLIER: &str = "BBBBBBBB-0000-0000-0000-000000000000";
    let sandbox = mac(&ITERM);
    let (tab, _agent) = sandbox.agent("claude");
    put(&sandbox, "reply", &format!("echo {EARLIER}"));
    let there_and_back = |app: &str| {
        put(&sandbox, "app", app);
        sandbox.status(&["focus", &tab.tty]).silent();
        put(&sandbox, "opened", "");
        sandbox.status(&["back"])
    };
    there_and_back("com.googlecode.iterm2").refused("iTerm2 did not tell which tab");
    sandbox.configure("front.ask_iterm = 'yes'");
    there_and_back("com.apple.Safari").silent();
    assert_eq!([sandbox.read("opened"), sandbox.read("script")], ["-b com.apple.Safari\n", ""]);
    there_and_back("com.googlecode.iterm2").silent();
    assert_eq!(sandbox.read("opened"), format!("iterm2:reveal?sessionid=w0t0p0:{EARLIER}\n-b com.googlecode.iterm2\n"));
}

#[test]
fn back_selects_the_earlier_tab_of_terminal_app_and_of_wezterm() {
    let sandbox = mac(&[("TERM_PROGRAM", "Apple_Terminal")]);
    let (earlier, (tab, _agent)) = (sandbox.tab(), sandbox.agent("claude"));
    put(&sandbox, "app", "com.apple.Terminal");
    put(&sandbox, "reply", &format!(r#"[ -n "$3" ] && echo found || echo /dev/{}"#, earlier.tty));
    sandbox.status(&["focus", &tab.tty]).silent();
    sandbox.status(&["back"]).silent();
    assert_eq!(sandbox.read("argument"), format!("/dev/{}", earlier.tty));

    let sandbox = mac(&[("TERM_PROGRAM", "WezTerm")]);
    let (earlier, (tab, _agent)) = (sandbox.tab(), sandbox.agent("claude"));
    put(&sandbox, "app", "com.github.wez.wezterm");
    sandbox.program("wezterm", r#"echo "$*" >"$HOME/asked"; cat "$HOME/$3" 2>/dev/null; true"#);
    let pane = |id: u8, tab: &Tab| format!(r#"{{"pane_id":{id},"tty_name":"/dev/{}"}}"#, tab.tty);
    put(&sandbox, "list", &format!("[{},{}]", pane(7, &tab), pane(4, &earlier)));
    put(
        &sandbox,
        "list-clients",
        r#"[{"focused_pane_id":7,"idle_time":{"secs":90}},{"focused_pane_id":4,"idle_time":{"secs":1}}]"#,
    );
    sandbox.status(&["focus", &tab.tty]).ok();
    sandbox.status(&["back"]).ok();
    assert_eq!(sandbox.read("asked"), "cli --no-auto-start activate-pane --pane-id 4\n");
}

#[test]
fn a_tmux_pane_in_iterm_is_seen_only_when_its_clients_tab_is_in_front() {
    let sandbox = mac(&ITERM);
    sandbox.configure("front.ask_iterm = 'yes'");
    let (tmux, client) = (sandbox.tmux(), sandbox.tab());
    let (agent, _shell) = tmux.agent("claude", "work");
    attach(&tmux, &client, "main:work");
    agent.hook(stop("Done."));
    put(&sandbox, "reply", REFUSAL);
    put(&sandbox, "app", "com.googlecode.iterm2");
    let _watch = sandbox.watch();
    wait_until("doctor to name the refusal", || doctor(&sandbox).contains("Automation"));
    put(&sandbox, "reply", "echo /dev/ttys999");
    let_it_look(&sandbox);
    assert_eq!(agent.row()["seen"], false);
    put(&sandbox, "reply", &format!("echo /dev/{}", client.tty));
    wait_eq(|| agent.row()["seen"].take(), true);
    assert!(!doctor(&sandbox).contains("Automation"));
}

#[test]
fn a_tmux_pane_is_not_seen_while_its_terminal_is_behind_another_app() {
    let sandbox = mac(&[("TERM_PROGRAM", "Apple_Terminal")]);
    let (tmux, client) = (sandbox.tmux(), sandbox.tab());
    let (agent, _shell) = tmux.agent("claude", "work");
    attach(&tmux, &client, "main:work");
    agent.hook(stop("Done."));
    put(&sandbox, "app", "com.apple.Safari");
    let _watch = sandbox.watch();
    let_it_look(&sandbox);
    assert_eq!(agent.row()["seen"], false);
    put(&sandbox, "app", "com.apple.Terminal");
    wait_eq(|| agent.row()["seen"].take(), true);
    assert_eq!(sandbox.read("script"), "");
}

/// A finished agent, its pane's number, and what must stay alive.
fn in_control_mode(sandbox: &Sandbox, tmux: &Tmux) -> (StandIn, String, (Tab, StandIn)) {
    let ((agent, shell), gateway) = (tmux.agent("claude", "work"), sandbox.tab());
    gateway.shell.spawn(tmux.job(&["-CC", "attach", "-t", "main:work"]));
    wait_eq(|| tmux.run(&["list-clients", "-F", "#{client_control_mode} #{window_name}"]), "1 work");
    agent.hook(stop("Done."));
    let number = tmux.ask(&agent.tty, "#{pane_id}").replace('%', "");
    (agent, number, (gateway, shell))
}

#[test]
fn in_control_mode_the_panes_own_session_is_revealed() {
    let sandbox = mac(&ITERM);
    let tmux = sandbox.tmux();
    let (agent, number, _alive) = in_control_mode(&sandbox, &tmux);
    let focus = |reply: &str| {
        put(&sandbox, "reply", reply);
        sandbox.status(&["focus", &agent.tty])
    };
    for (reply, said) in [
        ("echo".to_owned(), "no tab for it"),
        (format!("echo {GUID}; echo {GUID}"), "several"),
        (format!("echo '{GUID}&x=1'"), "is selected, but"),
        (REFUSAL.to_owned(), "Automation"),
    ] {
        let outcome = focus(&reply);
        assert!(outcome.code == 0 && outcome.stderr.contains(said), "{outcome:?}");
    }
    focus(&format!("echo {GUID}")).silent();
    assert_eq!(
        [sandbox.read("argument"), sandbox.read("opened")],
        [number, format!("iterm2:reveal?sessionid=w0t0p0:{GUID}\n")]
    );
}

#[test]
fn in_control_mode_another_tab_of_iterm_is_no_visit() {
    let sandbox = mac(&ITERM);
    sandbox.configure("front.ask_iterm = 'yes'");
    let tmux = sandbox.tmux();
    let (agent, number, _alive) = in_control_mode(&sandbox, &tmux);
    let session =
        |pane: &str, tty: &str| format!(r#"case "$2" in *tmuxWindowPane*) echo {pane} ;; *) echo {tty} ;; esac"#);
    put(&sandbox, "reply", &session("missing value", "/dev/ttys999"));
    put(&sandbox, "app", "com.googlecode.iterm2");
    let _watch = sandbox.watch();
    let_it_look(&sandbox);
    assert_eq!(agent.row()["seen"], false);
    put(&sandbox, "reply", &session(&number, "missing value"));
    wait_eq(|| agent.row()["seen"].take(), true);
}

#[test]
fn a_control_client_outside_iterm_is_no_terminal() {
    let sandbox = mac(&[]);
    let tmux = sandbox.tmux();
    let (agent, _, _alive) = in_control_mode(&sandbox, &tmux);
    sandbox.status(&["focus", &agent.tty]).refused("no terminal is attached");
    assert_eq!(sandbox.read("script"), "");
}
