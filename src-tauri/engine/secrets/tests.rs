//! The two corpora, and what holds for any command. The corpora are model-written, and every credential is invented.

use proptest::prelude::*;
use proptest::sample::select;

use super::{MASK, mask, mask_lines, mask_words};

const CREDENTIALS: &str = include_str!("../../../tests/fixtures/secrets/credentials.txt");
const ORDINARY: &str = include_str!("../../../tests/fixtures/secrets/ordinary.txt");

/// Without comments. `⏎` is a line break.
fn cases(corpus: &str) -> impl Iterator<Item = String> {
    corpus.lines().filter(|line| !line.is_empty() && !line.starts_with("## ")).map(|line| line.replace('⏎', "\n"))
}

/// Replaces each `open…close` with what `with` makes of its inside.
fn replace(text: &str, open: char, close: char, mut with: impl FnMut(&str) -> String) -> String {
    let mut parts = text.split(open);
    let start = parts.next().unwrap().to_owned();
    parts.map(|part| part.split_once(close).unwrap()).fold(start, |done, (inside, rest)| done + &with(inside) + rest)
}

/// Fills `‹a36›` with 36 characters of alphabet `a`, so that the corpus holds nothing that a scanner takes for a leak.
fn filled(case: &str, seed: u8) -> String {
    const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    let mut random = proptest::test_runner::TestRng::from_seed(prop::test_runner::RngAlgorithm::ChaCha, &[seed; 32]);
    replace(case, '‹', '›', |blank| {
        let alphabet = match &blank[..1] {
            "l" => LETTERS.to_owned(),
            "a" => format!("{LETTERS}0123456789"),
            "u" => format!("{LETTERS}0123456789-_"),
            "b" => format!("{LETTERS}0123456789+/"),
            "c" => format!("{}234567", &LETTERS[26..]),
            "h" => "0123456789abcdef".to_owned(),
            _ => "0123456789".to_owned(),
        };
        let letter = |_| char::from(alphabet.as_bytes()[random.next_u32() as usize % alphabet.len()]);
        (0..blank[1..].parse().unwrap()).map(letter).collect()
    })
}

fn wrong(cases: impl Iterator<Item = String>) -> Vec<String> {
    let judge = |case: String| {
        (0..20).find_map(|seed| {
            let case = filled(&case, seed);
            let (got, wanted) = (mask(&case.replace(['«', '»'], "")), replace(&case, '«', '»', |_| MASK.to_owned()));
            (got != wanted || mask(&got) != got).then(|| format!("{case}\n{got}\n"))
        })
    };
    cases.filter_map(judge).collect()
}

#[test]
fn each_credential_is_hidden_and_nothing_around_it() {
    assert!(cases(CREDENTIALS).all(|case| case.contains('«')));
    let wrong = wrong(cases(CREDENTIALS));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn ordinary_commands_code_and_prose_stay_as_they_are() {
    let wrong = wrong(cases(ORDINARY));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_list_keeps_its_length() {
    assert_eq!(mask_lines(&["curl x \\", " -u me:hunter2", ""]), ["curl x \\", " -u me:•••", ""]);
    assert!(mask_lines(&[]).is_empty());
    let words = ["curl", "-u", "me:a&b", "-H", "Authorization: Bearer abc", "TOKEN=a; b", "--password", "a b", ""];
    let masked = ["curl", "-u", "me:•••", "-H", "Authorization: Bearer •••", "TOKEN=•••; b", "--password", "•••", ""];
    assert_eq!(mask_words(&words.map(str::to_owned)), masked);
}

/// A simple command whose last argument sets up a secret, gives one, or only seems to.
fn command() -> impl Strategy<Value = String> {
    let lead = select(vec![
        "TOKEN=",
        "password=",
        "password: ",
        "Enter token: ",
        "--password ",
        "--api-key=",
        "Authorization: Bearer ",
        "Cookie: a=",
        "the password is ",
        "curl -u me:",
        "mysql -p",
        "sshpass -p ",
        "redis-cli -a ",
        "https://me:",
        "https://x/?token=",
        "IDENTIFIED BY ",
        "-----BEGIN PRIVATE KEY-----",
        "sk-ant-api03-",
        "secret",
        "api_key = ",
    ]);
    let value = select(vec!["", "hunter2", "abc", "$X", "'a b'", "\"a1\"", "''", "x@y", "Zq8vN2mK4pL9sT7wXy3b"]);
    let quote = select(vec!["", "'", "\""]);
    (select(vec!["echo ", "grep -e ", "X=1 printf "]), lead, value, quote).prop_map(|(program, lead, value, quote)| {
        let value = if quote.is_empty() || !value.contains(quote) { value } else { "" };
        format!("{program}{quote}{lead}{value}{quote}")
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000.max(crate::seeded().cases), ..crate::seeded() })]

    #[test]
    fn no_command_separator_or_redirection_is_ever_hidden(
        steps in prop::collection::vec((command(), select(vec![
            " && rm -rf ~/work && ", ";reboot;", "; python3 x.py; ", "|sh|", " || halt || ", "&b2sum&", "\nreboot\n",
            " >out.txt;", ">>log;", " 2>&1 | ", "<in2.txt;", " $(shutdown);", "$(rm -r x);", "`halt`;", " <(curl x);",
        ])), 1..5),
        wrapper in select(vec![("", ""), ("sh -c '", "'"), ("ssh box \"", "\""), ("# it's\n", "")]),
    ) {
        let script: String = steps.iter().flat_map(|(command, joint)| [command.as_str(), joint]).collect();
        let script = if wrapper.1.is_empty() { script } else { script.replace(wrapper.1, "") };
        let masked = mask(&format!("{}{script}true{}", wrapper.0, wrapper.1));
        let mut rest = masked.as_str();
        for (command, joint) in &steps {
            for kept in [command.split(' ').next().unwrap(), joint] {
                prop_assert!(rest.contains(kept), "{kept:?} is gone from {masked:?}");
                rest = rest.split_once(kept).unwrap().1;
            }
        }
    }

    /// Here the command stands inside what looks like a quoted value.
    #[test]
    fn no_command_is_hidden_between_quotes_that_a_shell_reads_otherwise(
        (opening, closing) in select(vec![
            ("eval @\"", "\""), ("sh -c @'", "'"), ("ssh box @\"", "\""), ("echo \"a\n@\"", "y=\"ok\""),
            ("echo 'a\n@'", "y='ok'"), ("echo \"$(echo \"@\"", "y=\"c\")\""), ("echo $'\\'' '@'", "y='c'"),
        ]),
        name in select(vec!["token=", "PASSWORD=", "password: ", "--password ", "curl -u me:", "Cookie: a="]),
        value in select(vec!["", "x", "hunter2"]),
        command in select(vec![";reboot;", "; touch x;", "&&halt;", "|sh;", ">out;", "$(halt);", ";./x;"]),
    ) {
        let masked = mask(&format!("{}{value}{command}{closing}", opening.replace('@', name)));
        prop_assert!(masked.contains(command), "{masked}");
    }

    #[test]
    fn any_text_keeps_its_lines(text in "(token|password|key|Cookie|curl -u|://|sk-|PRIVATE KEY-----|[ =:'\"\\\\`@;<>*é日a1\n]){0,40}") {
        prop_assert_eq!(mask(&text).matches('\n').count(), text.matches('\n').count());
    }
}
