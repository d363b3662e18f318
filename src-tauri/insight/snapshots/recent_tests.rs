use dotbar_engine::process::Tty;
use dotbar_engine::terminals::layout::Panes;
use proptest::prelude::*;

use super::*;

const MINUTE: u64 = 60_000;
const TERMINAL: ProcessId = ProcessId { start: 0, pid: 1 };

/// `/` parts windows, a space tabs and `+` panes. A letter is a session and its capital a shell on the same tty.
fn layout(picture: &str) -> Layout {
    let pane = |letter: char| {
        let (lower, is_session) = (letter.to_ascii_lowercase(), letter.is_lowercase());
        let identity = PaneIdentity {
            tty: Tty::parse(&format!("pts/{}", lower as u8)),
            agent: is_session.then_some(ProcessId { start: 0, pid: lower as i32 }),
            terminal: Some(TERMINAL),
            ..PaneIdentity::default()
        };
        let (agent, session_id) = (if is_session { "claude" } else { "" }.to_owned(), is_session.then(|| lower.into()));
        (1, Panes::One(SavedPane { folder: letter.into(), agent, session_id, identity, ..SavedPane::default() }))
    };
    let tab = |tab: &str| {
        SavedTab::new(
            "",
            Panes::Split { stacked: false, parts: tab.split('+').flat_map(str::chars).map(pane).collect() },
        )
    };
    let window =
        |window: &str| SavedWindow { tabs: window.split_whitespace().map(tab).collect(), ..SavedWindow::default() };
    Layout { windows: picture.split('/').map(window).collect() }.filter_map(|pane| Some(pane.clone()))
}

fn picture(layout: &Layout) -> String {
    let tab = |tab: &SavedTab| tab.panes.list().iter().map(|pane| pane.folder.as_str()).collect::<Vec<_>>().join("+");
    let window = |window: &SavedWindow| window.tabs.iter().map(tab).collect::<Vec<_>>().join(" ");
    layout.windows.iter().map(window).collect::<Vec<_>>().join("/")
}

/// Each step is a minute and what is open then.
fn after(steps: &[(u64, &str)]) -> RecentLayout {
    let mut recent = RecentLayout { boot: "first".to_owned(), ..RecentLayout::default() };
    for (minute, open) in steps {
        assert_eq!(recent.take_lost("first", minute * MINUTE, |_| true), None);
        recent.see(&layout(open), minute * MINUTE);
    }
    recent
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
    let mut recent = after(&[(0, "a b")]);
    let mut open = layout("a c").filter_map(|pane| {
        let session_id = Some(if pane.folder == "a" { "cleared" } else { "b" }.to_owned());
        Some(SavedPane { session_id, ..pane.clone() })
    });
    open.windows[0].tabs.reverse();
    recent.see(&open, MINUTE);
    assert_eq!(recent.layout, open);
}

#[test]
fn a_terminal_that_stops_answering_does_not_cost_the_layout() {
    let mut recent = after(&[(0, "a+b/c")]);
    let loose = |pane: &SavedPane| {
        Some(SavedPane { identity: PaneIdentity { is_unplaced: true, ..pane.identity.clone() }, ..pane.clone() })
    };
    for minute in [1, 100] {
        recent.see(&layout("a b c").filter_map(loose), minute * MINUTE);
        assert_eq!(picture(&recent.layout), "a+b/c");
    }
}

#[test]
fn the_end_of_the_terminal_is_a_restart_and_that_of_dotbar_is_none() {
    let mut recent = after(&[(0, "a+Z b c"), (10, "a+Z b")]);
    assert_eq!(recent.take_lost("first", 11 * MINUTE, |_| true), None);
    assert_eq!(picture(&recent.take_lost("first", 11 * MINUTE, |_| false).unwrap()), "a+Z b c");
    assert_eq!(recent.take_lost("first", 12 * MINUTE, |_| false), None);
    assert_eq!(recent.take_lost("second", 0, |_| false), None);
}

#[test]
fn closing_one_window_or_a_long_idle_terminal_is_no_restart() {
    let mut recent = after(&[(0, "a/b")]);
    let own_process = |pane: &SavedPane| {
        Some(SavedPane {
            identity: PaneIdentity { terminal: pane.identity.agent, ..pane.identity.clone() },
            ..pane.clone()
        })
    };
    recent.layout = recent.layout.filter_map(own_process);
    assert_eq!(recent.take_lost("first", MINUTE, |process| process.pid == 'a' as i32), None);
    assert_eq!(after(&[(0, "a b"), (1, "")]).take_lost("first", 200 * MINUTE, |_| false), None);
}

#[test]
fn a_second_restart_without_an_answer_adds_to_the_offer() {
    assert_eq!(picture(&joined(&layout("a+b Z/c"), &layout("b d/Y"))), "a+b Z/c/d");
    assert_eq!(joined(&layout("a+b Z/c"), &layout("a+b Z/c")), layout("a+b Z/c"));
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

#[test]
fn a_session_that_was_quit_leaves_at_once_but_not_one_that_went_with_its_shell_or_in_mid_turn() {
    let process = |pid: char| ProcessId { start: 0, pid: pid as i32 };
    let mut recent = after(&[(0, "a b c d e"), (1, "e")]);
    recent.layout = recent.layout.filter_map(|pane| {
        let mut pane = pane.clone();
        pane.identity.shell = pane.folder.to_uppercase().chars().next().map(process);
        pane.identity.is_working = pane.folder == "d";
        Some(pane)
    });
    let mut sessions_at = |now_ms| {
        recent.forget_quit(&[process('a')], now_ms, |id| ['B', 'D', 'E', 'e'].map(process).contains(&id));
        (recent.layout.sessions().map(|pane| pane.folder.clone()).collect::<String>(), recent.layout.panes().count())
    };
    assert_eq!(sessions_at(MINUTE), ("bcde".to_owned(), 4));
    assert_eq!(sessions_at(MINUTE + OUTLIVING_MS), ("cde".to_owned(), 4));
}
