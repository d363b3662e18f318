//! Codex takes hooks from two files, and trusts each by its position.

use serde_json::json;

use super::*;

const CONFIG: &str = ".codex/config.toml";
const HOOKS: &str = ".codex/hooks.json";
const THEIR_CONFIG: &str =
    "model = 'large'\n\n[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = 'command'\ncommand = 'mine'\n";

fn run(sandbox: &Sandbox, verb: &str) {
    sandbox.status(&[verb, "codex", "--yes"]).ok();
}

fn ours_in(sandbox: &Sandbox) -> [usize; 2] {
    [CONFIG, HOOKS].map(|file| sandbox.read(file).matches("hook codex").count())
}

#[test]
fn our_hooks_go_where_the_users_are() {
    let sandbox = Sandbox::default();
    sandbox.write(CONFIG, THEIR_CONFIG);
    run(&sandbox, "install");
    assert_eq!((ours_in(&sandbox), sandbox.home.join(HOOKS).exists()), ([12, 0], false));
    let installed = sandbox.read(CONFIG);
    assert!(sandbox.status(&["doctor"]).stdout.contains("Trust all"));
    let trust = ["user_prompt_submit:0", "pre_tool_use:0", "post_tool_use:0", "stop:1"]
        .map(|place| format!("[hooks.state.\"{}/{CONFIG}:{place}:0\"]\ntrusted_hash = 'a'\n", sandbox.home.display()));
    sandbox.write(CONFIG, installed.clone() + &trust.concat());
    assert!(sandbox.status(&["doctor"]).ok().contains("the hooks are in place"));
    sandbox.write(CONFIG, THEIR_CONFIG);
    assert!(sandbox.status(&["doctor"]).stdout.contains("lacks Dotbar's hook"));
    sandbox.write(CONFIG, installed);
    run(&sandbox, "uninstall");
    assert_eq!(sandbox.read(CONFIG), THEIR_CONFIG);
}

#[test]
fn the_next_install_moves_our_hooks_to_the_users() {
    let sandbox = Sandbox::default();
    run(&sandbox, "install");
    sandbox.write(CONFIG, format!("{THEIR_CONFIG}{}", sandbox.read(CONFIG)));
    assert!(!sandbox.status(&["doctor"]).stdout.contains("lacks"));
    run(&sandbox, "install");
    assert_eq!((ours_in(&sandbox), sandbox.home.join(HOOKS).exists()), ([12, 0], false));

    sandbox.write(CONFIG, sandbox.read(CONFIG).replace(THEIR_CONFIG, ""));
    sandbox.write(HOOKS, json!({"hooks": {"Stop": [{"hooks": [{"command": "mine"}]}]}}).to_string());
    run(&sandbox, "install");
    assert_eq!(ours_in(&sandbox), [0, 12]);
}

#[test]
fn a_hook_that_the_user_added_after_ours_keeps_its_position_and_so_its_trust() {
    let sandbox = Sandbox::default();
    run(&sandbox, "install");
    let read = || serde_json::from_str::<Value>(&sandbox.read(HOOKS)).unwrap();
    let (mut file, guard) = (read(), json!({"hooks": [{"type": "command", "command": "my-guard"}]}));
    file["hooks"]["PreToolUse"].as_array_mut().unwrap().push(guard.clone());
    sandbox.write(HOOKS, file.to_string());
    run(&sandbox, "uninstall");
    assert_eq!(read(), json!({"hooks": {"PreToolUse": [{"hooks": []}, guard]}}));
}
