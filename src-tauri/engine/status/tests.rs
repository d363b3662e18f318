//! The model's rules, as examples and as properties.

mod waits;

use proptest::prelude::*;

use super::*;
use crate::config::Config;

#[derive(Clone, Debug)]
enum Input {
    Hook(&'static str, EventKind),
    Declare(Declaration),
    Set(Color, &'static str),
    File(Reported),
    Visit,
}

use Input::{Declare, File, Hook, Set, Visit};

fn stamp(step: usize) -> Stamp {
    Stamp { ns: (step as u64 + 1) * 500_000_000, ms: (step as i64 + 1) * 500 }
}

fn deliver(facts: &mut Facts, input: &Input, at: Stamp) {
    match input.clone() {
        Hook(thread, kind) => {
            let about = About { session_id: "s".into(), cwd: "/src/checkout".into(), ..About::default() };
            facts.apply_event(&Event { thread: thread.into(), kind: Some(kind), about, ..Event::default() }, at);
        }
        Declare(declaration) => facts.declarations.add(at, declaration),
        Set(color, label) => {
            facts.declarations.add(at, Declaration::Set(Declared::new(color, label, Variant::Plain, at)))
        }
        File(state) => facts.apply_report(Report { state, ms: at.ms }),
        Visit => facts.visit(at),
    }
}

fn facts_after(inputs: &[Input]) -> Facts {
    let mut facts = Facts::default();
    inputs.iter().enumerate().for_each(|(step, input)| deliver(&mut facts, input, stamp(step)));
    facts
}

fn shown(inputs: &[Input]) -> Shown {
    Shown::of(&facts_after(inputs), &Config::default(), stamp(inputs.len()).ms)
}

fn title(inputs: &[Input]) -> String {
    let shown = shown(inputs);
    shown.face.title_with(shown.mark(1, &Config::default()))
}

fn activity(inputs: &[Input]) -> Activity {
    shown(inputs).observed.activity
}

fn prompt() -> Input {
    Hook("", EventKind::prompted("", true))
}

fn stop() -> Input {
    stop_with(Tasks::default())
}

fn stop_with(tasks: Tasks) -> Input {
    Hook("", EventKind::Finished { detail: "Done.".into(), tasks: Some(tasks) })
}

fn ask(thread: &'static str, call: CallId) -> Input {
    let dialog = Dialog {
        need: Need::Permission,
        call: Some(call),
        brief: "Allow Bash".into(),
        detail: "Allow Bash: make".into(),
        queue: Queue::Never,
    };
    Hook(thread, EventKind::Asked(dialog))
}

fn ask_in(queue: Queue, thread: &'static str, call: CallId) -> Input {
    let (brief, detail) = (String::new(), format!("make {call}"));
    Hook(thread, EventKind::Asked(Dialog { need: Need::Permission, call: Some(call), brief, detail, queue }))
}

fn start(call: CallId) -> Input {
    let command = Some(Fingerprint::new(&format!("make {call}"), &[]));
    Hook("", EventKind::ToolStarted { call, detail: String::new(), command })
}

fn asked(facts: &Facts) -> Option<CallId> {
    facts.open_dialog()?.1.value.call
}

fn end(thread: &'static str, call: CallId) -> Input {
    Hook(thread, EventKind::ToolEnded { call })
}

#[test]
fn a_closing_question_comes_first_among_the_finished_but_is_no_need() {
    let ask_with = |tasks| Hook("", EventKind::Finished { detail: last_words("Done. Go on?"), tasks: Some(tasks) });
    let (older, asking) = (shown(&[stop()]), shown(&[prompt(), ask_with(Tasks::default())]));
    assert_eq!((asking.group, asking.reason.as_str()), (Group::Finished, "Asks: Go on?"));
    assert!(asking.urgency() < older.urgency());
    assert!(shown(&[prompt(), prompt(), ask("", 1)]).urgency() < asking.urgency());
    let beside_a_server = shown(&[prompt(), ask_with(Tasks { shells: 1, ..Tasks::default() })]);
    assert_eq!(beside_a_server.reason, "Asks: Go on? · Watching 1 background task");
}

#[test]
fn a_title_names_the_session_and_what_it_wants() {
    assert_eq!(title(&[prompt()]), "🟢 checkout");
    assert_eq!(title(&[prompt(), ask("", 1)]), "🔵✦ checkout · Allow Bash");
    assert_eq!(title(&[prompt(), stop()]), "🟢✓ checkout");
    assert_eq!(title(&[prompt(), stop(), Visit]), "🟢 checkout");
    assert_eq!(title(&[prompt(), stop(), Visit, prompt(), stop()]), "🟢✓ checkout");
    assert_eq!(title(&[prompt(), Set(Color::Purple, "")]), "🟣✦ checkout · GATED");
    assert_eq!(title(&[prompt(), Set(Color::Green, "build"), ask("", 1)]), "🔵✦ build · Allow Bash");
}

#[test]
fn a_declared_need_is_stopped_then_seen_then_urgent_again() {
    let mut inputs = vec![prompt(), Set(Color::Purple, "memo")];
    for (input, expected) in [
        (stop(), "🟣🛑✦ memo"),
        (Visit, "🟣🛑✦ memo"),
        (Hook("", EventKind::prompted("", false)), "🟣✦ memo"),
        (prompt(), "🟣 memo"),
        (ask("", 1), "🟣🛑✦ memo"),
        (end("", 1), "🟣✦ memo"),
        (prompt(), "🟣 memo"),
        (Declare(Declaration::Variant(Variant::Stopped)), "🟣🛑 memo"),
        (prompt(), "🟣 memo"),
        (Set(Color::Purple, "memo"), "🟣✦ memo"),
    ] {
        inputs.push(input);
        assert_eq!(title(&inputs), expected, "{:?}", inputs.last());
    }
}

#[test]
fn parked_and_cleared_yield_to_a_dialog_and_end_at_the_users_prompt() {
    for color in [Color::Pink, Color::None] {
        let mut inputs = vec![prompt(), Set(color, "")];
        for (input, expected) in [
            (Hook("a", EventKind::prompted("", true)), color),
            (Hook("", EventKind::prompted("", false)), color),
            (ask("a", 1), Color::Lightblue),
            (end("a", 1), color),
            (stop(), color),
            (prompt(), Color::Green),
        ] {
            inputs.push(input);
            assert_eq!(shown(&inputs).face.color, expected, "{:?}", inputs.last());
        }
    }
}

#[test]
fn the_file_tells_of_approval_and_esc_but_does_not_undo_done_or_error() {
    let waiting = || File(Reported::Waiting(Need::Permission));
    assert_eq!(activity(&[prompt(), ask("", 1), waiting(), File(Reported::Busy)]), Activity::Working);
    assert_eq!(activity(&[prompt(), waiting(), ask("", 1), File(Reported::Idle)]), Activity::Idle);
    assert_eq!(activity(&[prompt(), waiting(), ask("", 1), end("", 1)]), Activity::Working);
    assert_eq!(activity(&[prompt(), stop(), File(Reported::Idle)]), Activity::Done);
    assert_eq!(
        activity(&[prompt(), Hook("", EventKind::Failed { detail: String::new() }), File(Reported::Idle)]),
        Activity::Error
    );
    assert_eq!(activity(&[prompt(), stop(), File(Reported::Busy), File(Reported::Idle)]), Activity::Idle);
    assert_eq!(activity(&[waiting()]), Activity::Permission);
}

#[test]
fn a_blip_of_idle_is_waited_out_and_a_blocked_stop_is_noticed() {
    let blip = facts_after(&[prompt(), File(Reported::Idle)]).observed(stamp(1).ms + 55);
    assert_eq!((blip.activity, blip.recheck_ms.is_some()), (Activity::Working, true));
    let blocked = facts_after(&[File(Reported::Busy), prompt(), stop()]);
    let at_first = blocked.observed(stamp(3).ms);
    assert_eq!(
        (at_first.activity, blocked.observed(stamp(2).ms + FINISH_CONFIRMED_MS).activity),
        (Activity::Done, Activity::Working)
    );
}

#[test]
fn only_its_own_call_closes_a_dialog() {
    assert_eq!(activity(&[prompt(), ask("", 1), end("", 2), end("a", 1)]), Activity::Permission);
    assert_eq!(activity(&[prompt(), ask("a", 1), Hook("a", EventKind::Closed)]), Activity::Working);
}

#[test]
fn later_calls_close_a_dialog_only_where_none_can_start_beside_it() {
    for (queue, open) in [(Queue::Never, None), (Queue::OldestNext, Some(1)), (Queue::NewestNext, Some(1))] {
        let mut inputs = vec![prompt(), ask_in(queue, "", 1)];
        let others = || (2..40).flat_map(|call| [start(call), end("", call)]);
        inputs.extend(others());
        assert_eq!(asked(&facts_after(&inputs)), open);
        inputs.push(end("", 1));
        inputs.extend(others());
        assert_eq!(asked(&facts_after(&inputs)), None);
    }
}

#[test]
fn queued_dialogs_are_shown_in_their_agents_order() {
    for (queue, order) in [(Queue::OldestNext, [1, 2, 3]), (Queue::NewestNext, [1, 3, 2])] {
        let mut inputs = vec![prompt(), ask_in(queue, "", 1), ask_in(queue, "", 2), ask_in(queue, "", 3)];
        let refused = [inputs.clone(), vec![Hook("", EventKind::Ending(Ending::Interrupted))]].concat();
        assert_eq!(activity(&refused), Activity::Working);
        assert_eq!(asked(&facts_after(&[inputs.clone(), vec![end("", 3)]].concat())), Some(1));
        for call in order {
            assert_eq!(shown(&inputs).observed.detail, format!("make {call}"));
            inputs.push(end("", call));
        }
        assert_eq!(activity(&inputs), Activity::Working);
    }
}

#[test]
fn a_process_approves_only_its_own_dialog() {
    let ask = |call| ask_in(Queue::NewestNext, "", call);
    let mut facts = facts_after(&[prompt(), start(1), ask(1), start(2), ask(2), start(3), ask(3), start(4)]);
    for (command, step, open) in [
        ("cc", 8, Some(1)),
        ("make 4", 20, Some(1)),
        ("make 3", 21, Some(1)),
        ("cc", 22, Some(2)),
        ("make 2", 23, None),
    ] {
        facts.notice_process("", vec!["sh".into(), "-c".into(), command.into()], stamp(step).ms);
        assert_eq!(asked(&facts), open, "{command} at {step}");
    }
}

#[test]
fn a_process_that_was_taken_for_an_unseen_approval_is_put_right() {
    let ask = |call| ask_in(Queue::NewestNext, "", call);
    let mut facts = facts_after(&[prompt(), start(1), ask(1), start(2), ask(2)]);
    let look = |facts: &mut Facts| {
        facts.notice_process("", vec!["cc".into()], stamp(20).ms);
        asked(facts)
    };
    assert_eq!([look(&mut facts), look(&mut facts)], [Some(2); 2]);
    deliver(&mut facts, &end("", 1), stamp(21));
    assert_eq!(look(&mut facts), None);
}

#[test]
fn a_silent_subagent_outlasts_a_prompt_but_not_a_new_session_or_a_long_wait() {
    let stop = || Hook("", EventKind::Finished { detail: String::new(), tasks: None });
    let inputs = [prompt(), Hook("a", EventKind::Opened), stop(), prompt(), stop()];
    assert_eq!(activity(&inputs), Activity::Working);
    assert_eq!(activity(&[&inputs[..], &[Hook("", EventKind::Opened)]].concat()), Activity::Idle);
    let mut facts = facts_after(&inputs);
    deliver(&mut facts, &prompt(), stamp(4000));
    deliver(&mut facts, &stop(), stamp(4001));
    assert_eq!(facts.observed(stamp(4002).ms).activity, Activity::Done);
}

#[test]
fn a_turn_is_not_done_while_something_that_it_started_runs() {
    let subagent = || stop_with(Tasks { subagents: vec!["a".into()], ..Tasks::default() });
    assert_eq!(activity(&[prompt(), subagent()]), Activity::Working);
    assert_eq!(activity(&[prompt(), Hook("a", EventKind::Opened), subagent(), stop()]), Activity::Done);
    assert_eq!(activity(&[prompt(), Hook("a", EventKind::Closed)]), Activity::Working);
    assert_eq!(activity(&[prompt(), stop_with(Tasks { shells: 1, ..Tasks::default() })]), Activity::Background);
    assert_eq!(
        activity(&[prompt(), stop_with(Tasks { others: 1, ..Tasks::default() }), File(Reported::Idle)]),
        Activity::Background
    );
}

#[test]
fn a_long_run_of_variants_keeps_the_declaration() {
    let mut inputs = vec![Set(Color::Orange, "paste")];
    inputs.extend(
        [Variant::Plain, Variant::Stopped]
            .into_iter()
            .cycle()
            .take(100)
            .map(|variant| Declare(Declaration::Variant(variant))),
    );
    assert_eq!(title(&inputs), "🟠🛑✦ paste");
    assert!(serde_json::to_string(&facts_after(&inputs)).unwrap().len() < 2000);
}

fn any_hook() -> impl Strategy<Value = Input> {
    (prop::sample::select(vec!["", "", "a", "b"]), 0..3u32, 0..18usize).prop_map(|(thread, call, kind)| match kind {
        0 => Hook(thread, EventKind::Opened),
        1 | 2 => Hook(thread, EventKind::prompted("", kind == 1)),
        3 => Hook(
            thread,
            EventKind::ToolStarted { call, detail: format!("tool {call}"), command: Some(Fingerprint::new("ls", &[])) },
        ),
        4 => end(thread, call),
        5 => ask(thread, call),
        6 => Hook(thread, EventKind::ToolsSettled),
        7 => stop(),
        8 => {
            stop_with(Tasks { subagents: vec!["a".into()], shells: call as usize, has_teammates: call == 2, others: 0 })
        }
        9 => Hook(thread, EventKind::Interrupted),
        10 => Hook(thread, EventKind::Failed { detail: "500".into() }),
        11 => Hook(thread, EventKind::Closed),
        12 => Hook(thread, EventKind::StillBusy),
        13 => Hook(thread, EventKind::Ending(Ending::Failed(format!("{call}")))),
        14 => Hook(thread, EventKind::Settled { detail: String::new() }),
        15 => ask_in(Queue::OldestNext, thread, call),
        16 => ask_in(Queue::NewestNext, thread, call),
        _ => Visit,
    })
}

fn any_variant() -> impl Strategy<Value = Variant> {
    prop::sample::select(Variant::ALL.to_vec())
}

fn any_deferential() -> impl Strategy<Value = Input> {
    ("x?", any_variant()).prop_map(|(label, variant)| Declare(Declaration::DeferentialGreen { label, variant }))
}

fn any_declaration() -> impl Strategy<Value = Input> {
    prop_oneof![
        (0..7usize, prop::sample::select(vec!["", "why"]))
            .prop_map(|(index, label)| Set(*Color::DECLARABLE.get(index).unwrap_or(&Color::None), label)),
        any_deferential(),
        any_variant().prop_map(|variant| Declare(Declaration::Call { variant })),
        any_variant().prop_map(|variant| Declare(Declaration::Variant(variant))),
    ]
}

fn any_file() -> impl Strategy<Value = Input> {
    prop::sample::select(vec![
        Reported::Busy,
        Reported::Idle,
        Reported::Shell,
        Reported::Dialog,
        Reported::Waiting(Need::Question),
        Reported::Failed("429".into()),
    ])
    .prop_map(File)
}

fn any_history() -> impl Strategy<Value = Vec<Input>> {
    let parts = (
        prop::collection::vec(any_hook(), 0..40),
        prop::collection::vec(any_declaration(), 0..8),
        prop::collection::vec(any_file(), 0..2),
    );
    parts.prop_map(|(hooks, declarations, file)| [hooks, declarations, file].concat()).prop_shuffle()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_order_of_delivery_ends_in_the_same_state(
        (inputs, order) in any_history().prop_flat_map(|inputs| {
            let twice: Vec<_> = (0..inputs.len()).chain(0..inputs.len()).collect();
            (Just(inputs), Just(twice).prop_shuffle())
        })
    ) {
        let mut shuffled = Facts::default();
        order.into_iter().for_each(|step| deliver(&mut shuffled, &inputs[step], stamp(step)));
        prop_assert_eq!(shuffled, facts_after(&inputs));
    }

    #[test]
    fn nothing_automatic_erases_a_declared_need(
        before in any_history(),
        color in prop::sample::select(Color::DECLARABLE[..4].to_vec()),
        after in prop::collection::vec(prop_oneof![any_hook(), any_file(), any_deferential()], 0..60),
    ) {
        let shown = shown(&[before, vec![Set(color, "why")], after].concat());
        prop_assert_eq!((shown.face.color, shown.face.label.as_str(), shown.group), (color, "why", Group::Needs));
    }

    #[test]
    fn what_is_saved_loads_equal(inputs in any_history(), label in r"\PC{0,60}") {
        use crate::store::{DotbarFields, Owner, Record};
        let (facts, mut face) = (facts_after(&inputs), shown(&inputs).face);
        if face.color != Color::None {
            face.label = label;
        }
        let owner = Owner { tty: crate::process::Tty::parse("pts/1").unwrap(), pid: 1, runtime: "claude".into(), started: String::new() };
        let own = Some(DotbarFields { facts, ..DotbarFields::default() });
        let record = Record { title: face.title(), state: face.color, variant: face.variant, label: face.label, dotbar: own, ..Record::new(owner) };
        prop_assert_eq!(Record::parse(&serde_json::to_vec(&record).unwrap()), Some(record));
    }
}
