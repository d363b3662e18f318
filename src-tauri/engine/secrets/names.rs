//! Secrets that their name gives away: `DB_PASSWORD=…`, `"apiKey": "…"`, `--token …`, `the password is …`.

use super::Span;
use super::line::{Line, next_run};
use super::proof::Proof;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// A person chose it, so it may be a plain word or a number.
    Password,
    Token,
    /// Often a secret and often not, such as `STRIPE_KEY` and `auth`.
    Likely,
    /// Seldom a secret, such as `key` and `token_hint`.
    Unlikely,
    Cookies,
}

/// What stands between a name and its value.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// `NAME=value`, and `<name>value`.
    Assigned,
    /// `name: value`, `name = value` and `name => value`.
    Labelled,
    /// `the name is value`, and `name:value`.
    Said,
    /// `name value`.
    Next,
}

const NAME_BYTES: usize = 100;
/// Endings that tell which secret it is, and not that it is something else.
const VARIANTS: &str = "prod production dev staging test local live base value old new plain ro rw";
const SECRET_KEYS: &str = "api access secret private account license encryption signing master app auth client shared \
    subscription admin service role session";
const OTHER_KEYS: &str =
    "public pub primary foreign sort partition cache object row idempotency issue project host env s3 hot";
/// An option with one of these is a switch, and the word after it is no value.
const SWITCHES: &str = "no with without ask show use skip prompt print read reset generate";
const SCHEMES: &str = "bearer basic token apikey api-key key bot oauth jwt ssws negotiate ntlm";
/// After these, a name and its value are two words.
const SETTERS: &str = "set setenv setx env -x -gx -ux";

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Every name that tells holds one of these, and most words are spared a closer look.
fn may_tell(name: &str) -> bool {
    let lower = |three: &[u8]| [three[0] | 0x20, three[1] | 0x20, three[2] | 0x20];
    let tells = |three| {
        matches!(
            &lower(three),
            b"pas"
                | b"tok"
                | b"sec"
                | b"key"
                | b"aut"
                | b"cre"
                | b"coo"
                | b"sig"
                | b"pat"
                | b"bea"
                | b"ses"
                | b"sal"
                | [b'p', b'w', _]
                | [_, b'p', b'w']
        )
    };
    name.eq_ignore_ascii_case("pw") || name.as_bytes().windows(3).any(tells)
}

/// The words of `x-api-key`, `API_KEY_2` or `apiKey`, in lower case.
fn parts(name: &str) -> Vec<String> {
    let same_word = |left: &u8, right: &u8| {
        left.is_ascii_alphanumeric()
            && right.is_ascii_alphanumeric()
            && !(left.is_ascii_lowercase() && right.is_ascii_uppercase())
    };
    let words = name.as_bytes().chunk_by(same_word).map(|word| String::from_utf8_lossy(word).to_ascii_lowercase());
    words.filter(|word| word.contains(|letter: char| letter.is_ascii_alphabetic())).collect()
}

fn kind_of_word(word: &str, before: &str) -> Option<Kind> {
    let word = word.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let ends_with = |endings: &str| endings.split(' ').any(|ending| word.ends_with(ending));
    Some(match word {
        _ if ends_with("password passwd passphrase passcode sshpass storepass keypass requirepass") => Kind::Password,
        "pass" | "pw" | "pwd" => Kind::Password,
        _ if ends_with("token secret apikey accesskey secretkey privatekey") => Kind::Token,
        "authorization" => Kind::Token,
        "key" if is_in(SECRET_KEYS, before) => Kind::Token,
        "key" if is_in(OTHER_KEYS, before) => return None,
        "key" | "pat" | "signature" if !before.is_empty() => Kind::Likely,
        "auth" | "credential" | "credentials" | "creds" | "bearer" => Kind::Likely,
        "key" | "sig" | "signature" | "sessionid" | "salt" => Kind::Unlikely,
        "cookie" => Kind::Cookies,
        _ => return None,
    })
}

/// `before` is the word before the name, for `API key`.
fn kind_of(parts: &[String], before: &str) -> Option<Kind> {
    let at = |index: usize| match index {
        0 if parts[0] == "key" && !is_in(SECRET_KEYS, before) && !is_in(OTHER_KEYS, before) => Some(Kind::Unlikely),
        0 => kind_of_word(&parts[0], if parts[0] == "key" { before } else { "" }),
        _ => kind_of_word(&parts[index], &parts[index - 1]),
    };
    let last = parts.iter().rposition(|part| !is_in(VARIANTS, part))?;
    let is_about_one = |index| matches!(at(index), Some(Kind::Password | Kind::Token));
    at(last).or_else(|| (0..last).any(is_about_one).then_some(Kind::Unlikely))
}

/// Text such as `token=token`, `self.password` and `"Enter a password"` only speaks of a secret.
fn names_a_secret(value: &str) -> bool {
    let tells =
        |part: &String| is_in("password token secret key auth credentials env environ config self this args", part);
    !value.contains(|letter: char| letter.is_ascii_digit())
        && value.len() < NAME_BYTES
        && parts(value).iter().any(tells)
}

struct Name<'a> {
    line: &'a Line<'a>,
    span: Span,
    parts: Vec<String>,
    /// The word before it.
    previous: &'a str,
}

impl Name<'_> {
    fn text(&self) -> &str {
        &self.line.text[self.span.clone()]
    }

    fn before(&self) -> &str {
        &self.line.text[..self.span.start]
    }

    fn is_option(&self) -> bool {
        self.text().starts_with('-') && !self.parts.iter().any(|part| is_in(SWITCHES, part))
    }

    /// Whether only indentation, markup or an opening quote comes before it.
    fn leads(&self) -> bool {
        let before = self.before().trim_end_matches([' ', '\t', '*', '-', '#', '`']);
        before.is_empty() || self.before().ends_with(['"', '\''])
    }

    /// The link to its value, and where that starts.
    fn link(&self) -> Option<(Link, usize)> {
        let (line, text) = (self.line, self.line.text);
        let past_marks = |at: usize| text.len() - text[at..].trim_start_matches(['*', ']']).len();
        let end = past_marks(line.after_quote(self.span.end + usize::from(text[self.span.end..].starts_with('`'))));
        let at = line.after_blanks(end);
        let (rest, is_spaced, is_quoted) = (&text[at..], at > end, end > self.span.end);
        let after = |sign: &str| line.after_blanks(at + sign.len());
        let sign = ["::", "===", "==", ":=", ":-", "=>", "=", ":", "：", ">", ","]
            .into_iter()
            .find(|sign| rest.starts_with(sign));
        Some(match sign {
            Some("::") => return None,
            // In `TOKEN= make`, the next word is a command.
            Some("=") if !is_spaced => (Link::Assigned, at + 1),
            Some(">") if self.before().ends_with('<') => {
                return text[at + 1 + line.word(at + 1).len()..].starts_with("</").then_some((Link::Assigned, at + 1));
            }
            Some(",") if is_quoted && line.after_quote(after(",")) > after(",") => {
                (if self.is_option() { Link::Next } else { Link::Said }, after(","))
            }
            Some(">" | ",") => return None,
            Some(":") if rest.starts_with(":** ") || rest.starts_with(":* ") => {
                (Link::Labelled, line.after_blanks(past_marks(at + 1)))
            }
            // Part of an address, as in `arn:aws:…:secret:name`.
            Some(":") if after(":") == at + 1 && self.before().ends_with(':') => return None,
            Some(":") if after(":") == at + 1 && !is_quoted => (Link::Said, at + 1),
            Some(sign @ ("===" | "==" | ":-")) => (Link::Said, after(sign)),
            Some(sign) => (Link::Labelled, after(sign) + if text[after(sign)..].starts_with("**") { 2 } else { 0 }),
            None if is_spaced => self.link_in_prose(at),
            None => return None,
        })
    }

    /// Prose gives a secret as `password is X`, `password to X` and `password for the admin user: X`.
    fn link_in_prose(&self, start: usize) -> (Link, usize) {
        let (line, mut at) = (self.line, start);
        let reach = if is_in("for of", line.word(at)) { 5 } else { 1 };
        for _ in 0..reach {
            let word = line.word(at);
            let has_colon = line.text[at + word.len()..].starts_with(": ");
            at = line.after_blanks(at + word.len() + usize::from(has_colon));
            if !self.is_option() && (is_in("is was to", word) || (has_colon && reach > 1)) {
                return (Link::Said, at);
            }
        }
        (Link::Next, start)
    }

    /// How much the value at `at` must look like a secret.
    fn proof(&self, kind: Kind, link: Link, at: usize) -> Proof {
        let line = self.line;
        let start = line.after_quote(at);
        let string = line.quoted_value(start).map(|string| &line.text[string]);
        let value = string.unwrap_or(line.word(start));
        let is_quoted = start > at || line.text[at..].starts_with('`');
        let after = line.text[start + value.len()..].trim_start_matches(['.', '*']).trim_start();
        let is_last = after.is_empty() || after.starts_with(['"', '\'', ',']) || after.starts_with("\\\"");
        let is_last_but_one =
            after.len() < NAME_BYTES && after.trim_end_matches(['.', '!']).chars().all(char::is_alphabetic);
        let is_in_capitals = !self.text().contains(|letter: char| letter.is_ascii_lowercase());
        let is_sentence = value.starts_with(char::is_uppercase) && value.contains(' ') && names_a_secret(value);
        let is_sure = match link {
            Link::Assigned => is_in_capitals || self.is_option() || string.is_some() || !names_a_secret(value),
            Link::Labelled if string.is_some() => !is_sentence,
            Link::Labelled if is_quoted => {
                (self.leads() && !self.before().ends_with(['"', '\''])) || self.before().ends_with("**")
            }
            Link::Labelled if names_a_secret(value) => false,
            Link::Labelled if kind == Kind::Password => is_last || is_last_but_one,
            Link::Labelled => is_last && self.leads(),
            Link::Said => kind == Kind::Password && string.is_some() && !self.before().ends_with(['"', '\'']),
            Link::Next => self.is_option() && (kind == Kind::Password || is_last || after.starts_with("--")),
        };
        let has_value = link != Link::Next
            || self.is_option()
            || is_in("password bearer", self.text())
            || is_in(SETTERS, self.previous)
            || self.text().starts_with("_auth");
        match kind {
            _ if !has_value => Proof::Generated,
            Kind::Password if is_sure => Proof::Literal,
            Kind::Token if is_sure || value.bytes().all(|byte| byte.is_ascii_digit()) => Proof::NotACount,
            Kind::Likely if link == Link::Assigned && is_in_capitals && value.len() >= 8 && !names_a_secret(value) => {
                Proof::NotACount
            }
            Kind::Unlikely if !self.before().ends_with(['?', '&']) => Proof::Generated,
            _ => Proof::NotWords,
        }
    }

    /// Whether the next word is only another operand, as in `grep password notes2`, `delete secret tls-7f9c` and
    /// `mysql -psecret app`.
    fn is_operand(&self) -> bool {
        let is_short_option = self.text().starts_with("-p") && !self.text().starts_with("-pass");
        let is_searched_for = is_in("grep egrep rg ag", self.previous) || self.previous.starts_with('-');
        let is_plain = self.parts.len() == 1 && !self.text().starts_with('-');
        is_short_option || (is_plain && (is_searched_for || self.text() == "secret"))
    }

    /// Each value of `a=b; c=d`. Only the first of `Set-Cookie` is one.
    fn cookies(&self, at: usize) -> Vec<Span> {
        let (line, mut at, mut found) = (self.line, self.line.after_quote(at), Vec::new());
        while let Some((name, value)) = line.word(at).split_once('=') {
            let secret = line.secret(at + name.len() + 1, Proof::Literal);
            let end = secret.as_ref().map_or(at + name.len() + 1 + value.len(), |secret| secret.end);
            found.extend(secret);
            if self.parts[0] == "set" || !line.text[end..].starts_with(';') {
                break;
            }
            at = line.after_blanks(end + 1);
        }
        found
    }

    fn secrets(&self) -> Option<Vec<Span>> {
        let (line, mut kind) = (self.line, kind_of(&self.parts, self.previous)?);
        let (link, mut at) = self.link().filter(|(link, _)| *link != Link::Next || !self.is_operand())?;
        if self.previous == "alias" || self.text().starts_with("alias.") {
            return None;
        }
        // Most programs take the name of a stored secret there.
        if self.text() == "--secret" {
            kind = Kind::Likely;
        }
        // Tests pass and `pwd` is a command, so these count only where they can hardly mean anything else.
        let is_ambiguous = self.parts.len() == 1 && is_in("pass pwd passwd", self.text());
        if is_ambiguous && link != Link::Assigned && !(self.leads() && link == Link::Labelled && self.text() != "PASS")
        {
            kind = Kind::Unlikely;
        }
        if kind == Kind::Cookies {
            return Some(self.cookies(at))
                .filter(|found| !found.is_empty())
                .or_else(|| Some(vec![line.secret(at, Proof::Generated)?]));
        }
        let (start, scheme) = (line.after_quote(at), line.word(line.after_quote(at)));
        let is_header = self.parts.last().is_some_and(|part| part == "authorization");
        let has_scheme = (is_in(SCHEMES, scheme)
            || (is_header && !Proof::Generated.is_met_by(scheme) && scheme.contains(char::is_uppercase)))
            && line.text[start + scheme.len()..].starts_with(' ');
        if has_scheme && (link == Link::Labelled || start > at) {
            at = line.after_blanks(start + scheme.len());
        }
        let proof = self.proof(kind, link, at);
        let is_flag =
            link != Link::Assigned && line.text[line.after_quote(at)..].starts_with('-') && proof != Proof::Generated;
        let in_code_marks =
            || line.secret_in_code_marks(at, proof).filter(|_| link != Link::Assigned && !self.is_option());
        Some(vec![line.secret(at, if is_flag { Proof::Generated } else { proof }).or_else(in_code_marks)?])
    }
}

pub fn find(line: &Line) -> Vec<Span> {
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-' | '.');
    let (mut found, mut at, mut previous) = (Vec::<Span>::new(), 0, "");
    while let Some(span) = next_run(line.text, at, is_in_name) {
        let (text, end) = (&line.text[span.clone()], span.end);
        let previous = std::mem::replace(&mut previous, text);
        if may_tell(text) && !text.ends_with('.') {
            let name = Name { line, span, parts: parts(&text[text.len().saturating_sub(NAME_BYTES)..]), previous };
            found.extend(name.secrets().into_iter().flatten());
        }
        at = found.last().map_or(end, |secret| secret.end.max(end));
    }
    found
}
