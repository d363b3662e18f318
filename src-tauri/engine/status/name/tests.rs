use super::*;
use crate::status::About;

/// A tab, read before each event as a hook reads it.
#[derive(Default)]
struct Tab(Facts, u64);

impl Tab {
    fn hears(&mut self, session_id: &str, kind: EventKind, title: &str) -> String {
        self.1 += 1;
        self.0.settle_names();
        let about =
            About { session_id: session_id.into(), cwd: "/src/api".into(), title: title.into(), ..About::default() };
        self.0.apply_event(&Event { about, ..kind.into() }, Stamp { ns: self.1, ms: 0 });
        self.0.name()
    }

    fn opens(&mut self, session_id: &str) -> String {
        self.hears(session_id, EventKind::Opened, "")
    }

    fn is_asked(&mut self, session_id: &str, prompt: &str) -> String {
        self.hears(session_id, EventKind::prompted(prompt, true), "")
    }

    fn finds(&mut self, session_id: &str, title: &str) -> String {
        self.0.found = About { session_id: session_id.into(), title: title.into(), ..About::default() };
        self.0.settle_names();
        self.0.name()
    }

    fn reads(&mut self, session_id: &str, prompt: &str) -> String {
        self.0.apply_opening(Opening { session_id: session_id.into(), prompt: prompt.into(), ..Opening::default() });
        self.0.name()
    }
}

#[test]
fn the_users_name_beats_the_title_which_beats_the_prompt_which_beats_the_folder() {
    let mut tab = Tab::default();
    assert_eq!([tab.opens("a"), tab.is_asked("a", "hi")], ["api", "api"]);
    assert_eq!(tab.hears("a", EventKind::prompted("a task has ended", false), ""), "api");
    assert_eq!([tab.is_asked("a", "fix the refunds"), tab.is_asked("a", "now the docs")], ["fix the refunds"; 2]);
    assert_eq!(tab.reads("a", "what came before"), "what came before");
    assert_eq!(tab.finds("a", "Refunds"), "Refunds");
    tab.0.rename("mine");
    assert_eq!(tab.finds("a", "Idempotent refunds"), "mine");
    tab.0.rename("");
    assert_eq!([tab.0.name(), tab.0.project()], ["Idempotent refunds", "api"]);
}

#[test]
fn the_earliest_prompt_names_the_session_in_whatever_order_they_arrive() {
    let mut tab = Tab(Facts::default(), 10);
    tab.is_asked("a", "the second");
    tab.1 = 0;
    assert_eq!(tab.is_asked("a", "the first"), "the first");
}

#[test]
fn nothing_of_one_session_names_the_next_and_all_returns_with_it() {
    let mut tab = Tab::default();
    tab.is_asked("a", "fix the refunds");
    tab.finds("a", "Refunds");
    tab.0.rename("mine");
    // The agent's file lags behind its hook, and then keeps the title under the new id, as its hooks do.
    assert_eq!([tab.opens("b"), tab.finds("b", "Refunds"), tab.hears("b", EventKind::Retitled, "Refunds")], ["api"; 3]);
    assert_eq!([tab.opens("c"), tab.finds("c", "Refunds")], ["api"; 2]);
    assert_eq!([tab.is_asked("c", "fix the refunds"), tab.reads("c", "fix the refunds")], ["fix the refunds"; 2]);
    assert_eq!(tab.finds("c", "Changelog"), "Changelog");
    assert_eq!(tab.opens("a"), "mine");
}

#[test]
fn a_branch_or_another_session_that_began_alike_takes_no_name_away() {
    let mut tab = Tab::default();
    tab.is_asked("a", "/review");
    tab.finds("a", "Refunds");
    tab.0.rename("mine");
    tab.opens("b");
    tab.finds("b", "Refunds");
    assert_eq!([tab.reads("b", "/review"), tab.opens("a")], ["/review", "mine"]);
}

#[test]
fn a_conversation_that_moves_into_a_daemon_keeps_its_names_but_the_daemons_next_has_none_of_them() {
    let (mut tab, mut moved, mut next) = (Tab::default(), Tab::default(), Tab::default());
    tab.is_asked("a", "fix the refunds");
    tab.finds("a", "Refunds");
    tab.0.rename("mine");
    moved.is_asked("b", "now the docs");
    for _ in 0..2 {
        tab.0.take_session(&moved.0);
        assert_eq!([tab.0.own_name(), tab.0.title(), tab.0.task()], ["mine", "Refunds", "fix the refunds"]);
    }
    next.opens("c");
    tab.0.take_session(&next.0);
    assert_eq!(tab.0.name(), "api");
}

#[test]
fn a_name_given_while_the_agent_starts_is_for_the_session_that_it_opens() {
    let mut tab = Tab::default();
    tab.finds("provisional", "");
    tab.0.rename("mine");
    assert_eq!([tab.opens("a"), tab.opens("b")], ["mine", "api"]);
}

#[test]
fn a_ticket_is_not_said_twice() {
    for (prompt, name) in [("PAY-7: fix the refunds", "fix the refunds"), ("PAY-77 is next", "PAY-77 is next")] {
        let mut tab = Tab::default();
        tab.0.mention_ticket("a", "PAY-7", Stamp::default());
        assert_eq!(tab.is_asked("a", prompt), name);
    }
}

#[test]
fn a_prompt_becomes_a_few_of_the_users_own_words() {
    for (prompt, name) in [
        ("please make the refunds in the checkout module idempotent", "please make the refunds in the checkout…"),
        ("  # Fix   the\tlogin.\nIt fails.", "Fix the login"),
        ("go on", ""),
        ("/init", "/init"),
        ("/fix refunds are rounded twice\nin the checkout", "/fix refunds are rounded twice"),
        ("fix https://github.com/shop/api/issues/123 today", "fix issues/123 today"),
        ("why is this? [Pasted text #1 +40 lines] [Image #2]", "why is this?"),
        ("[Pasted text #1 +40 lines]", ""),
        ("```\nlet total = 0;\n```\nwhy is it zero", "why is it zero"),
        ("<file name=\"a\">\nsome notes\n</file>\nsummarise these", "summarise these"),
        ("Traceback (most recent call last):\n  File \"a.py\"\nKeyError: 'id'\n\nfix this crash", "fix this crash"),
        ("2026-01-02 10:00 boom\nERROR no route\nsrc/a.rs:10:5 bad\nwhat broke?", "what broke?"),
        ("TypeError: x is undefined\n    at run (a.js:1)", "TypeError: x is undefined"),
        ("use sk-ant-api03-Zq8vN2mK4pL9 and PASSWORD=hunter2", "use ••• and PASSWORD=•••"),
        ("clone https://me:hunter2@git.example/api", "clone me:•••@git.example/api"),
        (
            "-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEAx4UbaDzY5xjW6hc9jwN0\n-----END RSA PRIVATE KEY-----\nwhose is it",
            "whose is it",
        ),
        ("fix \u{1b}]0;x\u{7}\u{202e}this", "fix ]0;xthis"),
        ("修复登录", "修复登录"),
    ] {
        assert_eq!(name_of_prompt(prompt), name);
    }
    assert_eq!(name_of_prompt(&"語".repeat(5000)), "語".repeat(39) + "…");
}

#[test]
fn no_part_of_a_secret_shows_wherever_a_long_prompt_is_cut() {
    for typed in
        ["clone https://me:Zq8vN2mK@git.example/api", "now use ghp_Zq8vN2mK4pL9xW3aB7cD", "the password is Zq8vN2mK"]
    {
        for length in 940..1000 {
            let prompt = format!("ERROR {}\n{typed}", "x".repeat(length));
            let mut tab = Tab::default();
            let name = tab.is_asked("a", &prompt);
            assert!(!name.contains("Zq"), "{name}");
            assert_eq!(tab.0.task(), name_of_prompt(&prompt));
        }
    }
}

#[test]
fn a_suffix_stays_and_is_not_given_again_while_the_name_is_in_use() {
    let mut names = Namesakes::default();
    assert_eq!([1, 2, 3, 4].map(|id| names.claim(id, "mobile", "main")), ["", " 2", " 3", " 4"]);
    names.follow(|&id| (id == 2).then_some(id));
    assert_eq!([2, 5].map(|id| names.claim(id, "mobile", "main")), [" 2", " 5"]);
    assert_eq!([names.claim(2, "Refunds", "main"), names.claim(2, "mobile", "main")], ["", " 2"]);
    names.follow(|_| None);
    assert_eq!(names.claim(6, "mobile", "main"), "");
}

#[test]
fn a_branch_tells_apart_only_while_it_is_true_and_no_two_names_are_the_same() {
    let mut names = Namesakes::default();
    assert_eq!([(1, "main"), (2, "fix"), (3, "fix")].map(|(id, on)| names.claim(id, "api", on)), ["", " (fix)", " 2"]);
    assert_eq!([(1, "other"), (2, "main")].map(|(id, on)| names.claim(id, "api", on)), ["", " 3"]);
    assert_eq!([(4, "api 2"), (5, "api 4"), (6, "api")].map(|(id, name)| names.claim(id, name, "")), [" 2", "", " 5"]);
}
