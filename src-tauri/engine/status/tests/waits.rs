//! Waits that no hook names, and the pauses between turns that follow by themselves.

use super::*;

fn observed_at(inputs: &[Input], later_ms: i64) -> Observed {
    facts_after(inputs).observed(stamp(inputs.len() - 1).ms + later_ms)
}

#[test]
fn a_dialog_is_a_need_only_while_a_turn_is_open() {
    let (dialog, busy, idle) = (|| File(Reported::Dialog), || File(Reported::Busy), || File(Reported::Idle));
    for (inputs, expected) in [
        (vec![prompt(), dialog()], Activity::Question),
        // A queued prompt or a teammate's mail begins a turn with no hook.
        (vec![prompt(), stop(), busy(), Visit, Visit, dialog()], Activity::Question),
        (vec![prompt(), dialog(), busy()], Activity::Working),
        (vec![prompt(), stop(), dialog()], Activity::Done),
        // An older release sends no hook at Esc.
        (vec![prompt(), busy(), idle(), dialog()], Activity::Idle),
        (vec![idle(), busy(), dialog()], Activity::Idle),
    ] {
        assert_eq!(activity(&inputs), expected, "{inputs:?}");
    }
}

#[test]
fn a_prompt_closes_a_subagents_dialog_only_where_dialogs_block_prompts() {
    for (queue, expected) in [(Queue::Never, Activity::Working), (Queue::OldestNext, Activity::Permission)] {
        assert_eq!(activity(&[prompt(), ask_in(queue, "a", 1), prompt(), File(Reported::Busy)]), expected);
    }
}

#[test]
fn a_finish_is_confirmed_by_time_and_by_the_file() {
    let is_held = |inputs: &[Input], ms| observed_at(inputs, ms).is_unconfirmed_finish();
    assert!(is_held(&[prompt(), stop()], 1000) && !is_held(&[prompt(), stop()], 2000));
    let blocked = [File(Reported::Busy), prompt(), stop()];
    assert!(is_held(&blocked, 2000));
    assert_eq!(observed_at(&blocked, FINISH_CONFIRMED_MS).activity, Activity::Working);
}

#[test]
fn a_goal_works_on_between_its_turns_until_it_ends() {
    let mut facts = facts_after(&[File(Reported::Busy), stop(), File(Reported::Finished("Done.".into()))]);
    let mut after = |trace, ms| {
        facts.apply_trace(String::new(), trace);
        facts.observed(stamp(2).ms + ms).activity
    };
    let begun = Trace { goal_turn_ms: Some(stamp(0).ms), ..Trace::default() };
    assert_eq!([after(begun, 0), after(begun, 10_000)], [Activity::Working, Activity::Done]);
    assert_eq!(after(Trace { goal_ended_ms: Some(stamp(0).ms + 1), ..begun }, 0), Activity::Done);
}

#[test]
fn a_lead_works_on_until_it_has_read_its_teammates_report() {
    let listed = || stop_with(Tasks { has_teammates: true, ..Tasks::default() });
    let inputs = [prompt(), Hook("a", EventKind::Opened), listed(), Hook("a", EventKind::Closed), File(Reported::Idle)];
    assert_eq!([500, 10_000].map(|ms| observed_at(&inputs, ms).activity), [Activity::Working, Activity::Done]);
}

#[test]
fn a_visit_while_a_subagent_runs_has_not_seen_the_end() {
    let stop = Hook("", EventKind::Finished { detail: String::new(), tasks: None });
    let inputs = [prompt(), Hook("a", EventKind::Opened), stop, Visit, Hook("a", EventKind::Closed)];
    assert_eq!(shown(&inputs).group, Group::Finished);
    assert_eq!(shown(&[&inputs[..], &[Visit, Hook("b", EventKind::Closed)]].concat()).group, Group::Idle);
}

/// Each look is the second of the last key, of the last drawing and of the look itself.
fn after_looks(inputs: &[Input], looks: &[[i64; 3]]) -> Activity {
    let mut facts = facts_after(inputs);
    looks.iter().for_each(|[typed, drawn, now]| facts.notice_screen(typed * 1000, drawn * 1000, now * 1000));
    facts.observed(looks.last().unwrap()[2] * 1000).activity
}

#[test]
fn a_still_screen_is_a_wait_that_our_own_paints_do_not_end() {
    let still = [0, 8, 20];
    for (looks, expected) in [
        (vec![[0, 8, 17]], Activity::Working),
        (vec![still], Activity::Question),
        (vec![still, [0, 20, 22], [0, 27, 28], [0, 87, 88]], Activity::Question),
        (vec![still, [30, 30, 31]], Activity::Working),
        // The machine has only slept.
        (vec![still, [0, 20, 22], [0, 28, 30], [0, 36, 38], [0, 44, 46]], Activity::Working),
    ] {
        assert_eq!(after_looks(&[prompt()], &looks), expected, "{looks:?}");
    }
    assert_eq!(after_looks(&[prompt(), start(1)], &[still]), Activity::Working);
    assert_eq!(after_looks(&[prompt(), stop()], &[still]), Activity::Done);
}

#[test]
fn only_lasting_drawing_approves_a_dialog() {
    for (looks, expected) in [
        (vec![[5, 16, 17], [5, 24, 25]], Activity::Working),
        // The user moved the cursor and left, and then we painted the tab twice.
        (vec![[5, 5, 6], [5, 14, 15], [5, 14, 26], [5, 74, 75]], Activity::Permission),
        (vec![[0, 1, 13], [60, 60, 61], [60, 64, 65], [60, 72, 73]], Activity::Working),
    ] {
        assert_eq!(after_looks(&[prompt(), start(1), ask("", 1)], &looks), expected, "{looks:?}");
    }
}
