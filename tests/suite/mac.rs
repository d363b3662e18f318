//! Scripts on PATH stand in for macOS's programs. On macOS the real ones would be run.
#![cfg(target_os = "linux")]

use dotbar_rig::{Sandbox, find_program, wait_until};

pub const REFUSAL: &str = "echo '36:50: execution error: Keine Berechtigung. (-1743)' >&2; exit 1";

/// `~/app` is the app in front, and `~/reply` a shell script that answers each AppleScript. `~/started` lists the
/// programs that were run to ask.
pub fn mac(variables: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::default().with(variables);
    for opener in ["open", "xdg-open"] {
        sandbox.program(opener, r#"echo "$@" >>"$HOME/opened""#);
    }
    sandbox.program(
        "lsappinfo",
        r#"echo lsappinfo >>"$HOME/started"
case "$*" in
front) echo ASN:0x0-0x1c01c: ;;
"info -only bundleid ASN:0x0-0x1c01c:") echo "\"CFBundleIdentifier\"=\"$(cat "$HOME/app")\"" ;;
esac"#,
    );
    sandbox.program(
        "applescript",
        r#"printf %s "$2" >"$HOME/script"; printf %s "$3" >"$HOME/argument"; eval "$(cat "$HOME/reply")""#,
    );
    let (node, automation) =
        (find_program("node"), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/mac/automation.js"));
    let run_javascript = format!(r#"[ "$1" != -l ] || exec '{}' '{automation}' "$4""#, node.display());
    sandbox.program(
        "osascript",
        &format!("echo osascript >>\"$HOME/started\"\n{run_javascript}\nexec applescript \"$@\""),
    );
    sandbox
}

/// In one step, since a supervisor may be reading it.
pub fn put(sandbox: &Sandbox, name: &str, text: &str) {
    std::fs::rename(sandbox.write("draft", text), sandbox.home.join(name)).unwrap();
}

/// Returns once the supervisor has begun and ended a look at what is in front.
pub fn let_it_look(sandbox: &Sandbox) {
    let before = sandbox.read("looks").len();
    wait_until("a whole look", || sandbox.read("looks").len() >= before + 2);
}
