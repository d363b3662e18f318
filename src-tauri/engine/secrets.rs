//! Masks credentials in text.

use std::sync::OnceLock;

use regex_lite::Regex;

struct Rule {
    /// The pattern is compiled only for text that holds one of these, which keeps hooks quick.
    hints: &'static [&'static str],
    /// The first group stays; the rest of the match is the secret.
    pattern: &'static str,
}

macro_rules! secret_name {
    () => {
        r"(?:token|secret|passw(?:or)?d|passphrase|credentials?|cookie|authorization|api key|(?:api|access|private|secret)[_-]?key|[_-](?:key|pass|pwd?|auth))"
    };
}

macro_rules! value {
    () => {
        r#"(?:\\"[^"]*"?|"(?:[^"\\]|\\.)*"?|'[^']*'?|[^\s"'&;]+)"#
    };
}

const NAMED: &[&str] = &["token", "secret", "pass", "credential", "cookie", "auth", "key", "pw"];

/// An alternative that can read far and then fail is a rule of its own. Beside another, it would read the rest of the
/// text again after each of that one's matches.
const RULES: [Rule; 18] = [
    Rule { hints: &["private key"], pattern: r"(-----BEGIN [A-Z ]*PRIVATE KEY-----).*" },
    Rule {
        hints: &["bearer", "authorization"],
        pattern: r#"(?i)(\bbearer +|authorization\\?["']?: *\\?["']?(?:basic|token) +)[^\s"'\\]+"#,
    },
    Rule { hints: &["cookie"], pattern: r#"(?i)(\bcookie: ?)[^\s=;"']+=[^\s;"']*(?:; ?[^\s=;"']+=[^\s;"']*)*"# },
    Rule {
        hints: NAMED,
        pattern: concat!(
            r"(?i)(",
            secret_name!(),
            r#"\\?["']?[ \t]*(?::=|=>|[:=])[ \t]*(?:\\?["']?(?:bearer|basic|token) +)?)"#,
            value!()
        ),
    },
    Rule { hints: NAMED, pattern: concat!(r"(?i)((?:\s-[\w-]*|_)", secret_name!(), r" )", value!()) },
    // Only in capitals can the telling word stand anywhere in a name: `token_count=3` is no secret.
    Rule {
        hints: NAMED,
        pattern: concat!(
            r"((?:\b|_)(?:TOKEN|SECRET|PASS(?:WORD|WD|PHRASE)?|CREDENTIALS?|(?:API)?KEY|AUTH)\d*(?:_[A-Z0-9]+)*",
            r#"(?:=|\\?["']: ?))"#,
            value!()
        ),
    },
    // These words are too common to count outside a quoted member or a query.
    Rule {
        hints: NAMED,
        pattern: r#"(?i)(["'](?:key|auth|pass|pwd?)\\?["'] *: *)(?:\\"[^"]*"?|"(?:[^"\\]|\\.)*"?|'[^']*'?)"#,
    },
    Rule { hints: NAMED, pattern: r#"(?i)([?&](?:key|auth|pass|pwd)=)[^\s"'&;]+"# },
    Rule { hints: &["pw", "pass"], pattern: concat!(r"(\b(?i:pw ?[:=] ?|pass=)|^\s*pass ?[:=] ?)", value!()) },
    // A password with a slash in it, unlike `host:8080/a@b`.
    Rule { hints: &["://"], pattern: r#"(://[^\s/:@"']*:)\d*[^\s\d/@"'][^\s@"']*/[^\s@"']*(@)"# },
    Rule { hints: &["://"], pattern: r#"(https?://)[^\s/:@?#"']+(@)"# },
    Rule {
        hints: &[" login"],
        pattern: concat!(r"(\b(?:docker|podman|nerdctl|registry|az|oc) login\b[^|;&]*? -p[ =]?)", value!()),
    },
    Rule { hints: &["://"], pattern: r"(://[^\s/:@]*:)[^\s/]+(@)" },
    Rule { hints: &["curl"], pattern: r#"(\s(?:-u|--user)[ =]?["']?[^\s:"']+:)[^\s"']+"# },
    Rule { hints: &["sshpass"], pattern: concat!(r"(sshpass -p ?)", value!()) },
    Rule { hints: &["mysql"], pattern: concat!(r"(mysql\w*\b[^|;&]*? -p)", value!()) },
    Rule { hints: &["eyj"], pattern: r"()\beyJ[\w-]{8,}\.[\w.-]+" },
    Rule {
        hints: &[
            "sk-",
            "k_live",
            "k_test",
            "ghp_",
            "gho_",
            "ghs_",
            "ghu_",
            "ghr_",
            "github_pat_",
            "glpat-",
            "xox",
            "akia",
            "asia",
            "aiza",
            "npm_",
            "hf_",
        ],
        pattern: r"()\b(?:(?:sk-|[sr]k_(?:live|test)_|gh[posur]_|github_pat_|glpat-|xox[a-z]-|AIza)[\w-]{8,}|(?:npm|hf)_[A-Za-z0-9]{20,}|A[KS]IA[A-Z0-9]{16})",
    },
];

/// What stands in place of a secret.
pub const MASK: &str = "•••";

/// For one line; see [`mask_lines`].
pub fn mask(text: &str) -> String {
    static COMPILED: [OnceLock<Regex>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];
    let lower = text.to_ascii_lowercase();
    let mut masked = text.to_owned();
    for (rule, compiled) in RULES.iter().zip(&COMPILED) {
        if rule.hints.iter().any(|hint| lower.contains(hint)) {
            let regex = compiled.get_or_init(|| Regex::new(rule.pattern).expect("the tests compile every rule"));
            masked = regex.replace_all(&masked, "${1}•••${2}").into_owned();
        }
    }
    masked
}

fn is_base64(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
}

/// A full line of a PEM or OpenSSH key, which an excerpt may show without its heading. A digest has only one case.
fn is_key_line(word: &str) -> bool {
    let has = |class: fn(&u8) -> bool| word.as_bytes().iter().any(class);
    matches!(word.len(), 64 | 70)
        && is_base64(word)
        && word.matches('/').count() < 6
        && [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit].into_iter().all(has)
}

/// Gives a line for each line, so that an open quote hides no more than its own.
pub fn mask_lines(lines: &[&str]) -> Vec<String> {
    let (mut masked, mut is_in_key) = (Vec::with_capacity(lines.len()), false);
    // A command that goes on after a backslash is judged whole.
    for continued in lines.chunk_by(|line, _| line.ends_with('\\')) {
        let whole = mask(&continued.join("\n"));
        let mut parts = whole.split('\n');
        for line in continued {
            let part = parts.next().unwrap_or_default();
            // A listing may put a number before the line, and source code quotes around it.
            let last = line.split_whitespace().next_back().unwrap_or_default();
            let word = last.trim_end_matches(['"', '\'', ',', '\\']).trim_end_matches("\\n");
            let word = word.rsplit(['"', '\'', ':', '→']).next().unwrap_or_default();
            let is_key = is_key_line(word) || (is_in_key && is_base64(word));
            masked.push(if is_key { part.replace(word, MASK) } else { part.to_owned() });
            let opens = line.contains("-----BEGIN ") && line.contains("PRIVATE KEY");
            is_in_key = !line.contains("-----END ") && (opens || is_key || (is_in_key && last.is_empty()));
        }
    }
    masked
}

#[cfg(test)]
mod tests {
    use super::{mask, mask_lines};

    #[test]
    fn lines_are_masked_one_for_one() {
        let body = "Ab1+".repeat(16);
        let (numbered, digest) = (format!("  7\t{body}"), "ab12".repeat(16));
        let (lines, masked): (Vec<_>, Vec<_>) = [
            ("ask(\"token: \")", "ask(\"token: •••"),
            ("-----BEGIN PRIVATE KEY-----", "-----BEGIN PRIVATE KEY-----•••"),
            ("MIIEvQ", "•••"),
            ("-----END PRIVATE KEY-----", "-----END PRIVATE KEY-----"),
            ("done", "done"),
            (&numbered, "  7\t•••"),
            ("  8\tQQ==", "  8\t•••"),
            ("curl x \\", "curl x \\"),
            ("  -u me:hunter2", "  -u me:•••"),
            (&digest, &digest),
        ]
        .into_iter()
        .unzip();
        assert_eq!(mask_lines(&lines), masked);
    }

    #[test]
    fn secrets_are_masked() {
        for (text, masked) in [
            ("curl -H 'Authorization: Bearer abc.def' x", "curl -H 'Authorization: Bearer •••' x"),
            ("curl -H 'Authorization: Basic dXNlcg==' x", "curl -H 'Authorization: Basic •••' x"),
            ("curl -H 'x-api-key: hunter2' x", "curl -H 'x-api-key: •••' x"),
            (r#"{"api_key": "a b", "name": "x"}"#, r#"{"api_key": •••, "name": "x"}"#),
            (r#"-d "{\"password\":\"hunter2\",\"a\":1}""#, r#"-d "{\"password\":•••,\"a\":1}""#),
            ("DB_PASSWORD=hunter2 make", "DB_PASSWORD=••• make"),
            ("AWS_SECRET_ACCESS_KEY='a b' aws s3 ls", "AWS_SECRET_ACCESS_KEY=••• aws s3 ls"),
            ("login --password hunter2 --verbose", "login --password ••• --verbose"),
            ("get https://x/?access_token=abc&page=2", "get https://x/?access_token=•••&page=2"),
            ("curl -x socks5://me:hun/ter2@h:1 http://h:80/a@b", "curl -x socks5://me:•••@h:1 http://h:80/a@b"),
            ("psql postgres://me:p@ss@db/app", "psql postgres://me:•••@db/app"),
            ("SECRET_KEY_BASE=abc DB_PASSWORD_PROD='a b' rails s", "SECRET_KEY_BASE=••• DB_PASSWORD_PROD=••• rails s"),
            ("API_KEY_2=abc PASS=abc make", "API_KEY_2=••• PASS=••• make"),
            (r#"{"API_KEY_2": "abc"}"#, r#"{"API_KEY_2": •••}"#),
            (r#"{"key":"abc","auth":"a b","n":1}"#, r#"{"key":•••,"auth":•••,"n":1}"#),
            (r#"-d "{\"key\":\"abc\",\"n\":1}""#, r#"-d "{\"key\":•••,\"n\":1}""#),
            ("get https://x/?key=abc&page=2", "get https://x/?key=•••&page=2"),
            ("git clone https://abc123@github.com/a/b", "git clone https://•••@github.com/a/b"),
            ("docker login -u me -p hunter2 ghcr.io", "docker login -u me -p ••• ghcr.io"),
            ("curl -H 'Cookie: a=b; session=abc' x", "curl -H 'Cookie: •••' x"),
            ("run pw=abc pass=abc ghr_abcdefghijkl", "run pw=••• pass=••• •••"),
            ("  pass: abc", "  pass: •••"),
            ("password   = abc, API key:\tabc", "password   = ••• API key:\t•••"),
            ("{'secret' => 'a b'}", "{'secret' => •••}"),
            ("curl -u me:hunter2 x", "curl -u me:••• x"),
            ("sshpass -p hunter2 ssh h mysql -phunter3", "sshpass -p ••• ssh h mysql -p•••"),
            ("echo eyJhbGciOiJub25lIn0.e30.c2ln x", "echo ••• x"),
            ("mysql -u root -phunter2 app", "mysql -u root -p••• app"),
            ("echo sk-ant-api03-abcdefgh ghp_abcdefghijkl AKIAABCDEFGHIJKLMNOP", "echo ••• ••• •••"),
            ("echo -----BEGIN RSA PRIVATE KEY----- MIIE", "echo -----BEGIN RSA PRIVATE KEY-----•••"),
        ] {
            assert_eq!(mask(text), masked);
        }
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        for text in [
            "All 214 tests pass; PR is open",
            "Paste the staging API token",
            "git log --author=me",
            "curl http://localhost:80/a@b",
            "task-notification",
            "The key: tests pass, and auth is next",
            "PASS: 12, FAIL: 0",
            "GIT_AUTHOR_NAME=me BYPASS=1 KEYMAP=us token_count=3 sorted(key=len)",
            "git clone ssh://git@github.com/a/b",
            "docker login ghcr.io && docker run -p 80:80 app",
        ] {
            assert_eq!(mask(text), text);
        }
    }
}
