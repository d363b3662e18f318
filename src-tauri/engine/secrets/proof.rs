//! Whether a value looks enough like a secret, given how sure the words before it make us.

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Proof {
    /// Anything that is not plainly something else, as after `PASSWORD=`.
    Literal,
    /// This is as `Literal`, but a short number will not do: after `token` it is a count.
    NotACount,
    /// Anything but words and file names, as after `the password is`.
    NotWords,
    /// Only a value that a machine made up will do, as after `key:`.
    Generated,
}

/// What stands where a secret could: switches, types, formats, and what is said of one.
const NOT_SECRETS: &str = "0 1 true false yes no on off none null nil undefined empty unset missing required optional invalid \
    ask expired wrong incorrect ok redacted masked hidden todo tbd n/a any str string text bytes bool boolean int number varchar \
    secretstr base32 base64 utf8 md5 sha1 sha256 sha512 argon2 argon2id pbkdf2 oauth2 hs256 rs256 es256 ed25519 x509 2fa \
    u8 u16 u32 u64 i32 i64 int32 int64 include omit same-origin read write";

fn is_listed(word: &str) -> bool {
    NOT_SECRETS.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

fn has(text: &str, class: fn(&u8) -> bool) -> bool {
    text.as_bytes().iter().any(class)
}

pub fn has_every_class(text: &str) -> bool {
    [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit].into_iter().all(|class| has(text, class))
}

pub fn is_base64(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '+' | '/' | '=')
}

fn is_variable(value: &str) -> bool {
    let Some(rest) = value.trim_start_matches('\\').strip_prefix('$') else { return false };
    let name = rest.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').next().unwrap_or_default();
    let is_mixed = has(name, u8::is_ascii_digit) && has(name, u8::is_ascii_lowercase);
    rest.starts_with(['{', '(']) || !(is_mixed || rest[name.len()..].starts_with(['!', '#', '%', '^', '*', '&']))
}

fn is_placeholder(value: &str) -> bool {
    let is_wrapped = |(open, close)| value.starts_with(open) && value.ends_with(close);
    [('<', '>'), ('{', '}'), ('[', ']'), ('%', '%'), ('%', 's')].into_iter().any(is_wrapped)
        || !value.contains(|letter: char| letter.is_alphanumeric() && !letter.eq_ignore_ascii_case(&'x'))
        || value.to_ascii_lowercase().split(['_', '-', ' ']).any(|part| part == "your")
}

/// A path or a URL says where a secret is. Base64 may start with a slash too.
fn is_place(value: &str) -> bool {
    let is_encoded = value.len() >= 32 && value.chars().all(is_base64) && has_every_class(value);
    let is_url =
        value.split_once("://").is_some_and(|(scheme, _)| scheme.bytes().all(|byte| byte.is_ascii_lowercase()));
    let is_upload = value.strip_prefix('@').is_some_and(|file| file.contains(['/', '.']));
    is_url || is_upload || (["/", "./", "../", "~/"].iter().any(|root| value.starts_with(root)) && !is_encoded)
}

/// Examples are `re-used`, `base64-encoded`, `12-character`, `src/v2` and `notes2.txt`.
fn is_words(value: &str) -> bool {
    let is_number = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let humps = |part: &str| {
        part.as_bytes().windows(2).filter(|two| two[0].is_ascii_lowercase() && two[1].is_ascii_uppercase()).count()
    };
    let is_word = |part: &str| {
        (part.chars().all(|letter| letter.is_alphabetic() || letter == '?') && humps(part) * 4 < part.len().max(1))
            || is_listed(part)
    };
    let mut parts = value.split(['-', '_', '.', ':', ',', '[', '=']).enumerate();
    let is_extension = |end: &str| (1..=4).contains(&end.len()) && end.bytes().all(|byte| byte.is_ascii_lowercase());
    let is_path = value.contains('/') && !has(value, u8::is_ascii_uppercase);
    value.len() < 6
        || value.contains(' ')
        || is_path
        || value.rsplit_once('.').is_some_and(|(_, end)| is_extension(end))
        || (value.contains(['.', ':']) && value.split(['.', ':']).all(is_number))
        || parts.all(|(index, part)| is_word(part) || (index == 0 && part.len() < 4 && is_number(part)))
}

pub fn is_generated(value: &str) -> bool {
    let runs = || value.split(|letter: char| !letter.is_ascii_alphanumeric());
    let is_mixed = |run: &str| has(run, u8::is_ascii_digit) && has(run, u8::is_ascii_alphabetic);
    let is_uuid = runs().map(str::len).eq([8, 4, 4, 4, 12]);
    // Words would have more breaks between them.
    let is_dense = value.len() >= 24 && runs().count() * 10 <= value.len() && has_every_class(value);
    is_uuid || is_dense || runs().any(|run| run.len() >= 30 || (run.len() >= 12 && is_mixed(run)))
}

impl Proof {
    pub fn is_met_by(self, value: &str) -> bool {
        let is_count = value.len() < 10 && value.bytes().all(|byte| byte.is_ascii_digit());
        !(is_listed(value) || is_variable(value) || is_placeholder(value) || is_place(value))
            && match self {
                Self::Literal => true,
                Self::NotACount => !is_count,
                Self::NotWords => !is_words(value) || (is_generated(value) && !value.contains(' ')),
                Self::Generated => is_generated(value) && !value.contains(' '),
            }
    }
}
