use dotbar_engine::process::Tty;
use dotbar_engine::terminals::layout::Panes;
use proptest::prelude::*;

use super::*;

const MINUTE: u64 = 60_000;
const TERMINAL: ProcessId = ProcessId { start: 0, pid: 1 };

/// `/` parts windows, a space tabs and `+` panes. A letter is a session and its capital a shell on the same tty.
fn desk(picture: &str) -> Desk {
    let pane = |letter: char| {
        let (lower, is_session) = (letter.to_ascii_lowercase(), letter.is_lowercase());
        let trail = Trail {
            tty: Tty::parse(&format!("pts/{}", lower as u8)),
            agent: is_session.then_some(ProcessId { start: 0, pid: lower as i32 }),
            terminal: Some(TERMINAL),
            ..Trail::default()
        };
        let (agent, session_id) = (if is_session { "claude" } else { "" }.to_owned(), is_session.then(|| lower.into()));
        (1, Panes::One(Pane { folder: letter.into(), agent, session_id, trail, ..Pane::default() }))
    };
    let tab = |tab: &str| {
        Tab::new("", Panes::Split { stacked: false, parts: tab.split('+').flat_map(str::chars).map(pane).collect() })
    };
    let window = |window: &str| Window { tabs: window.split_whitespace().map(tab).collect(), ..Window::default() };
    Desk { windows: picture.split('/').map(window).collect() }.filter_map(|pane| Some(pane.clone()))
}

fn picture(desk: &Desk) -> String {
    let tab = |tab: &Tab| tab.panes.list().iter().map(|pane| pane.folder.as_str()).collect::<Vec<_>>().join("+");
    let window = |window: &Window| window.tabs.iter().map(tab).collect::<Vec<_>>().join(" ");
    desk.windows.iter().map(window).collect::<Vec<_>>().join("/")
}

/// Each step is a minute and what is open then.
fn after(steps: &[(u64, &str)]) -> GoodDesk {
    let mut good = GoodDesk { boot: "first".to_owned(), ..GoodDesk::default() };
    for (minute, open) in steps {
        assert_eq!(good.take_lost("first", minute * MINUTE, |_| true), None);
        good.see(&desk(open), minute * MINUTE);
    }
    good
}

fn lost_at_reboot(steps: &[(u64, &str)]) -> String {
    picture(&after(steps).take_lost("second", 0, |_| true).unwrap_or_default())
}

#[test]
fn tabs_that_close_one_by_one_all_come_back_in_place() {
    let steps = [(0, "a+b Z c/d e"), (60, "b Z c/d e"), (65, "b C/d e"), (75, "b C/e"), (85, "e"), (86, ""), (900, "")];
    assert_eq!(lost_at_reboot(&steps), "a+b Z c/d e");
}

#[test]
fn a_session_opened_just_before_the_end_is_in_it() {
    assert_eq!(lost_at_reboot(&[(0, "a b Z"), (60, "b Z"), (61, "b z c"), (63, "c"), (63, "")]), "a b z c");
}

#[test]
fn what_was_closed_on_purpose_goes_once_the_user_works_on() {
    assert_eq!(lost_at_reboot(&[(0, "a+b c d/e"), (60, "A+b"), (74, "A+b")]), "a+b c d/e");
    assert_eq!(lost_at_reboot(&[(0, "a+b c d/e"), (60, "A+b"), (75, "A+b"), (300, "")]), "A+b");
    assert_eq!(lost_at_reboot(&[(0, "a b"), (1, ""), (200, "c")]), "c");
}

#[test]
fn closing_a_tab_now_and_then_does_not_keep_the_old_ones_for_ever() {
    let open = ["a b c d e f g h", "b c d e f g h", "c d e f g h", "d e f g h", "e f g h", "f g h", "g h", "h"];
    let steps: Vec<_> = (0..).step_by(14).zip(open).collect();
    assert_eq!(lost_at_reboot(&steps), "c d e f g h");
}

#[test]
fn a_session_that_is_resumed_elsewhere_or_changes_its_id_is_there_once() {
    let mut good = after(&[(0, "a b")]);
    let mut open = desk("a c").filter_map(|pane| {
        let session_id = Some(if pane.folder == "a" { "cleared" } else { "b" }.to_owned());
        Some(Pane { session_id, ..pane.clone() })
    });
    open.windows[0].tabs.reverse();
    good.see(&open, MINUTE);
    assert_eq!(good.desk, open);
}

#[test]
fn a_terminal_that_stops_answering_does_not_cost_the_layout() {
    let mut good = after(&[(0, "a+b/c")]);
    let loose = |pane: &Pane| Some(Pane { trail: Trail { is_loose: true, ..pane.trail.clone() }, ..pane.clone() });
    for minute in [1, 100] {
        good.see(&desk("a b c").filter_map(loose), minute * MINUTE);
        assert_eq!(picture(&good.desk), "a+b/c");
    }
}

#[test]
fn the_end_of_the_terminal_is_a_restart_and_that_of_dotbar_is_none() {
    let mut good = after(&[(0, "a+Z b c"), (10, "a+Z b")]);
    assert_eq!(good.take_lost("first", 11 * MINUTE, |_| true), None);
    assert_eq!(picture(&good.take_lost("first", 11 * MINUTE, |_| false).unwrap()), "a+Z b c");
    assert_eq!(good.take_lost("first", 12 * MINUTE, |_| false), None);
    assert_eq!(good.take_lost("second", 0, |_| false), None);
}

#[test]
fn closing_one_window_or_a_long_idle_terminal_is_no_restart() {
    let mut good = after(&[(0, "a/b")]);
    let own_process =
        |pane: &Pane| Some(Pane { trail: Trail { terminal: pane.trail.agent, ..pane.trail.clone() }, ..pane.clone() });
    good.desk = good.desk.filter_map(own_process);
    assert_eq!(good.take_lost("first", MINUTE, |process| process.pid == 'a' as i32), None);
    assert_eq!(after(&[(0, "a b"), (1, "")]).take_lost("first", 200 * MINUTE, |_| false), None);
}

#[test]
fn a_second_restart_without_an_answer_adds_to_the_offer() {
    assert_eq!(picture(&joined(&desk("a+b Z/c"), &desk("b d/Y"))), "a+b Z/c/d");
    assert_eq!(joined(&desk("a+b Z/c"), &desk("a+b Z/c")), desk("a+b Z/c"));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn every_session_of_the_last_minutes_is_there_once(
        steps in prop::collection::vec(prop::collection::vec(("[ +/]", 0..3u8), 6), 1..8),
    ) {
        let draw = |(letter, (gap, kind)): (char, &(String, u8))| {
            [String::new(), format!("{letter}{gap}"), format!("{}{gap}", letter.to_ascii_uppercase())][*kind as usize].clone()
        };
        let pictures: Vec<String> = steps.iter().map(|step| ('a'..).zip(step).map(draw).collect()).collect();
        let lost = lost_at_reboot(&(0..).zip(pictures.iter().map(String::as_str)).collect::<Vec<_>>());
        for letter in 'a'..='f' {
            prop_assert_eq!(lost.matches(letter).count(), usize::from(pictures.concat().contains(letter)), "{}", lost);
        }
    }
}
