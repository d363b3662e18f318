use proptest::prelude::*;

use super::*;

#[track_caller]
fn assert_asks(cases: &[(&str, &str)]) {
    for (ending, question) in cases {
        assert_eq!(last_words(&format!("Fixed it.\n\n{ending}")), format!("Asks: {question}"), "{ending:?}");
    }
}

#[test]
fn the_closing_question_is_taken_out_of_its_markdown() {
    assert_asks(&[
        ("One test fails. Shall I open the PR now?\n", "Shall I open the PR now?"),
        ("**Done.** **Shall I push `a.b` to [main](https://x.example/a?b)?**", "Shall I push a.b to main?"),
        ("Done. *Go on?*\r\n\r\n---\r\n", "Go on?"),
        ("## Ready to merge?", "Ready to merge?"),
        ("**Proceed?**", "Proceed?"),
        ("It works. Open the PR? Or fix `x. Y` first?", "Open the PR? Or fix x. Y first?"),
        ("Add a cache, e.g. Redis, for `**/*.rs`?", "Add a cache, e.g. Redis, for **/*.rs?"),
        ("Shall I open the pull\nrequest now?", "Shall I open the pull request now?"),
        ("- a\n- b\n\n```sh\nmake\n```\nGo on?", "Go on?"),
    ]);
}

#[test]
fn options_code_or_a_remark_may_follow_the_question() {
    assert_asks(&[
        ("Which one?\n\n1. **Redirect**\n   Keeps old links.\n   - a detail\n\n2. Keep both", "Which one?"),
        ("**Which do you prefer?**\nA) Redirect\nB) Keep both\n\nI lean to A.", "Which do you prefer?"),
        ("Which one?\n  - Redirect\n  - Keep both", "Which one?"),
        ("Would you like me to:\n- open the PR, or\n- fix it?", "Would you like me to: open the PR, or · fix it?"),
        ("## Open points\n1. Keep v1? \n2. Rename it?", "Keep v1? · Rename it?"),
        ("Run this?\n```sh\nrm -r build # sure?\n```", "Run this?"),
        ("Which?\n| a | b |\n|---|---|\n| 1 | 2 |", "Which?"),
        ("Proceed? (y/n)", "Proceed?"),
        ("Proceed? 🙂", "Proceed?"),
        ("Want me to push it? The branch is clean.", "Want me to push it?"),
        ("Should I push it?\n\nLet me know.", "Should I push it?"),
    ]);
}

#[test]
fn other_scripts_ask_in_their_own_ways() {
    assert_asks(&[
        ("测试通过了。现在要提交吗？", "现在要提交吗？"),
        ("直しました。続けますか。", "続けますか。"),
        ("تم. هل أتابع؟", "هل أتابع؟"),
        ("Έγινε. Να συνεχίσω;", "Να συνεχίσω;"),
        ("Պատրաստ է։ Շարունակե՞մ։", "Շարունակե՞մ։"),
        ("Listo. ¿Abro el PR?", "¿Abro el PR?"),
        ("C'est fait. Je continue\u{a0}?", "Je continue ?"),
    ]);
}

#[test]
fn a_question_mark_that_asks_nothing_of_the_user_leaves_the_first_line() {
    for ending in [
        "Why did it fail? The cache was stale.",
        "Shall I explain?\n\nThe cache was stale.\n\nIt is cleared now.",
        "```rust\nlet a = read()?\n```",
        "```rust\nlet a = read()?",
        "````md\n```\nShall I?\n```\n````",
        "Now:\n\n    let a = read()?",
        "It now ends in `read()?`",
        "The label reads \"Are you sure?\"",
        "> Can you fix it?",
        "## What changed?\n- a\n- b",
        "**What changed?**\n- a\n- b",
        "What is left?\n- a\n- b\n- c\n- d\n- e\n- f\n- g",
        "See https://x.example/?page=2",
        "let a = 1;",
        "???",
    ] {
        assert_eq!(last_words(&format!("# Fixed it.\n\n{ending}")), "Fixed it.", "{ending:?}");
    }
}

#[test]
fn a_secret_stays_masked_wherever_the_message_is_cut() {
    assert_asks(&[
        ("Shall I set API_KEY=hunter2hunter2?", "Shall I set API_KEY=•••?"),
        ("Use **API_KEY**=hunter2hunter2 \u{1b}\u{202e}now?", "Use API_KEY=••• now?"),
    ]);
    for length in CLOSING_BYTES - 60..CLOSING_BYTES {
        let line = last_words(&format!("Fixed it.\nUse API_KEY=hunter2hunter2 {}?", "a".repeat(length)));
        assert!(line.starts_with("Asks: ") && !line.contains("r2"), "{line}");
    }
    assert_asks(&[(&format!("```\n{}Go on?", "It is é. ".repeat(9000)), "Go on?")]);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_message_gives_one_short_printable_line(
        message in r"(```|\*\*|\]\(|- |1\. |\n|\n  |[\[)`?？。.:#>é aI\x1b]){0,60}", times in 1..90usize
    ) {
        let line = last_words(&message.repeat(times));
        prop_assert!(line.chars().count() <= 200 && !line.contains(text::is_unsafe));
    }
}
