//! The installed extensions, loaded by Node as a child of a stand-in agent and given scripted events.

use dotbar_rig::{Job, Sandbox, StandIn, Tab, find_program};

use crate::fields;

/// With the extension's exports as `extension`. Node ends once the last hook has.
const PI: &str = "const handlers = {};
    extension.default({on: (name, handle) => handlers[name] = handle});
    const sessionManager = {getSessionId: () => 's1', getSessionFile: () => '/none'};
    const fire = (name, event = {}, more = {}) => handlers[name](event, {hasUI: true, cwd: '/src/app', isIdle: () => false, sessionManager, ...more});
    const said = (text, more) => ({messages: [{role: 'assistant', content: [{type: 'text', text}], ...more}]});";
const OPENCODE: &str = "const plugin = await extension.Dotbar({directory: '/src/app'});
    const fire = (type, properties) => plugin.event({event: {type, properties}});
    await plugin['chat.message']({sessionID: 'root'}, {parts: [{type: 'text', text: 'fix ENG-7'}]});";

struct Extended {
    agent: StandIn,
    _tab: Tab,
    module: std::path::PathBuf,
    sandbox: Sandbox,
}

impl Extended {
    fn new(name: &str, folder: &str) -> Self {
        let sandbox = Sandbox::default();
        sandbox.status(&["install", name, "--yes"]).ok();
        let module = sandbox.write("extension.mjs", sandbox.read(format!("{folder}/dotbar-{name}.js")));
        let (_tab, agent) = sandbox.agent(name);
        Self { agent, _tab, module, sandbox }
    }

    fn after(&self, prelude: &str, script: &str, keys: &str) -> String {
        let driver = self
            .sandbox
            .write("driver.mjs", format!("import * as extension from {:?};\n{prelude}\n{script}", self.module));
        self.agent.run(Job::new(&[find_program("node").to_str().unwrap(), driver.to_str().unwrap()])).silent();
        self.sandbox.scan().first().map(|row| fields(row, keys)).unwrap_or_default()
    }
}

#[test]
fn pi_reports_a_turn_only_once_it_has_settled() {
    let pi = Extended::new("pi", ".pi/agent/extensions");
    let after = |script| pi.after(PI, script, "activity detail name");
    assert_eq!(
        after("fire('agent_start'); fire('agent_end', said('', {stopReason: 'error', errorMessage: '500'}))"),
        "working||app"
    );
    assert_eq!(
        after("fire('agent_start'); fire('ui_prompt_start', {kind: 'confirm', title: 'Run it?'})"),
        "permission|Run it?|app"
    );
    assert_eq!(
        after("fire('ui_prompt_end'); fire('agent_end', said('Built.')); fire('agent_settled')"),
        "done|Built.|app"
    );
    // After `/new` pi loads the extension again, while the old one may still have events to send.
    let reloaded = "for (let turn = 0; turn < 5; turn++) fire('agent_start');
        (await import('./extension.mjs?again')).default({on: (name, handle) => handlers[name] = handle});
        fire('session_start')";
    assert_eq!(after(reloaded), "idle||app");
    assert_eq!(after("fire('session_start', {}, {hasUI: false})"), "");
}

#[test]
fn omp_works_on_while_its_subagents_do() {
    let omp = Extended::new("omp", ".omp/agent/extensions");
    let after = |script: &str| omp.after(PI, script, "activity detail");
    let child = "fire('session_start', {}, {hasUI: false}); fire('agent_end', said('Child done.'), {hasUI: false});";
    assert_eq!(
        after(&format!("fire('agent_start'); fire('agent_end', {{...said('Spawned.'), willContinue: true}}); {child}")),
        "working|"
    );
    let call = "fire('tool_execution_start', {toolCallId: 'c', toolName: 'bash', args: {command: 'make'}});";
    assert_eq!(
        after(&format!("{call} fire('tool_approval_requested', {{toolCallId: 'c', toolName: 'bash'}})")),
        "permission|Allow bash: make"
    );
    assert_eq!(after("fire('agent_end', said('Built.'))"), "done|Built.");
}

#[test]
fn an_opencode_child_can_ask_but_cannot_finish_the_turn() {
    let opencode = Extended::new("opencode", ".config/opencode/plugins");
    let child = "fire('session.created', {info: {id: 'child', parentID: 'root'}});
        fire('permission.asked', {sessionID: 'child', id: 'p', permission: 'bash', metadata: {command: 'make'}});";
    let after = |script: &str| opencode.after(OPENCODE, script, "activity detail session_id ticket");
    assert_eq!(after(child), "permission|Allow bash: make|root|ENG-7");
    assert_eq!(
        after(&format!(
            "{child} fire('permission.replied', {{sessionID: 'child', requestID: 'p'}}); fire('session.idle', {{sessionID: 'child'}})"
        )),
        "working||root|ENG-7"
    );
    let answer =
        "fire('message.part.updated', {part: {type: 'text', text: 'Built.', sessionID: 'root', time: {end: 1}}});";
    assert_eq!(after(&format!("{answer} fire('session.idle', {{sessionID: 'root'}})")), "done|Built.|root|ENG-7");
}

#[test]
fn a_long_answer_keeps_its_closing_question() {
    let long = "const text = 'It is done.\\n'.repeat(5000) + 'Shall I push?';";
    let in_parts = "fire('agent_end', said('', {content: [{type: 'text', text: 'Built.'}, {type: 'text', text}]}));";
    let settled = format!("{in_parts} fire('agent_settled')");
    let as_part = "fire('message.part.updated', {part: {type: 'text', text, sessionID: 'root', time: {end: 1}}});
        fire('session.idle', {sessionID: 'root'})";
    for (name, folder, prelude, script) in [
        ("pi", ".pi/agent/extensions", PI, &*settled),
        ("omp", ".omp/agent/extensions", PI, in_parts),
        ("opencode", ".config/opencode/plugins", OPENCODE, as_part),
    ] {
        let shown = Extended::new(name, folder).after(prelude, &format!("{long} {script}"), "activity reason");
        assert_eq!(shown, "done|Asks: Shall I push?", "{name}");
    }
}

#[test]
fn a_missing_program_or_an_odd_event_never_reaches_the_agent() {
    let pi = Extended::new("pi", ".pi/agent/extensions");
    std::fs::remove_file(pi.sandbox.home.join(".local/share/dotbar/bin/status")).unwrap();
    let script = "fire('agent_start'); handlers.agent_end(null, null); fire('tool_execution_start', {args: {big: 1n}}); await fire('session_shutdown')";
    assert_eq!(pi.after(PI, script, "activity"), "unknown");
}
