//! Secrets that their own shape gives away. The shapes are those that gitleaks lists, and a few of newer services.

use std::sync::{LazyLock, OnceLock};

use regex_lite::Regex;

use super::Span;
use super::line::is_operator;
use super::proof::{Proof, is_generated};

/// Nothing but a token starts like this.
const SURE_PREFIXES: &str = "sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or-v1- gsk_ pplx- AIza ya29. GOCSPX- AKIA ABSK \
    bedrock-api-key-Y ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glptt- glcbt- glft- glffct- glimt- glagent- gloas- \
    glsoat- GR1348941 xoxa- xoxb- xoxe- xoxe. xoxo- xoxp- xoxr- xoxs- xapp- sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ \
    rk_prod_ whsec_ sq0atp- shpat_ shpca_ shppa_ shpss_ pypi-AgE hvs. hvb. dop_v1_ doo_v1_ dor_v1_ dp.pt. dt0c01. lin_api_ \
    ATATT3 AGE-SECRET-KEY-1 ops_eyJ glsa_ sntrys_ sntryu_ pscale_tkn_ pscale_pw_ pscale_oauth_ PMAK- NRAK- NRII- HRKU- xkeysib- \
    sha256~ dckr_pat_ tskey- sm_aat_ sm_pat_ sm_sat_ shippo_live_ shippo_test_ duffel_live_ duffel_test_ FLWSECK fio-u- \
    s-s4t2 atlasv1. dnkey- p8e-";
/// Names start like this too, so the rest must look generated.
const SHARED_PREFIXES: &str = "sk- xai- hf_ api_org_ npm_ pypi- rubygems_ CLOJARS_ SG. ntn_ secret_ glc_ fo1_ fm1a_ fm1r_ \
    fm2_ pul- pnu_ rdme_ ico- tfp_ tk-us- sgp_ squ_ sqp_ sqa_ sbp_ r8_ pat. sat. dapi LTAI AKCp cmVmd EZAK EZTK EAAA EAAC EAAM \
    AQVN API- A3- ZXlK eyJrIjoi";
/// The tokens that may hold `+`, `/` and `=`.
const BASE64_PREFIXES: [&str; 9] = ["ABSK", "ATATT3", "bedrock", "eyJ", "fm1", "fm2_", "glc_", "ops_", "sntrys_"];
const LEAST_BYTES: usize = 12;
/// Enough of a token to tell it from a name.
const JUDGED_BYTES: usize = 128;

/// A pattern whose group is the secret. It is compiled only for text that holds its hint, which keeps hooks quick.
const PATTERNS: [(&str, &str); 12] = [
    ("eyJ", r"(eyJ[\w-]{8,}\.[\w.-]*[\w-])"),
    ("ASIA", r"\b(ASIA[A-Z2-7]{16})\b"),
    ("SK", r"\b(SK[0-9a-f]{32})\b"),
    ("key-", r"(?:^|[^\w-])(key-[0-9a-f]{32})\b"),
    ("-us", r"\b([0-9a-f]{32}-us\d\d?)\b"),
    ("Q~", r"([\w~.]{3}\dQ~[\w~.-]{31,})"),
    (":AA", r"\d{5}:(AA[\w-]{30,})"),
    (".G", r"\b([MNO][\w-]{22,27}\.G[\w-]{5,6}\.[\w-]{27,})"),
    ("hooks.slack.com/", r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{8,})"),
    ("/webhooks/", r"discord(?:app)?\.com/api/(?:v\d+/)?webhooks/\d+/([\w-]{8,})"),
    ("webhook.office.com/", r"webhook\.office\.com/webhookb2/([\w@/-]{8,})"),
    ("hooks.zapier.com/", r"hooks\.zapier\.com/hooks/catch/\d+/(\w+)"),
];

/// The length of the token that `text` starts with.
fn token_length(text: &str, is_inside_name: bool) -> Option<usize> {
    static SURE: LazyLock<Vec<&str>> = LazyLock::new(|| SURE_PREFIXES.split(' ').collect());
    static SHARED: LazyLock<Vec<&str>> = LazyLock::new(|| SHARED_PREFIXES.split(' ').collect());
    if text.bytes().take(LEAST_BYTES).any(|byte| byte == b' ') {
        return None;
    }
    let marks = if BASE64_PREFIXES.iter().any(|prefix| text.starts_with(prefix)) { "_-.~+/=" } else { "_-.~" };
    let length = |text: &str| {
        let end = text.find(|letter: char| !letter.is_ascii_alphanumeric() && !marks.contains(letter));
        text[..end.unwrap_or(text.len())].trim_end_matches('.').len()
    };
    let judged = &text[..text.floor_char_boundary(JUDGED_BYTES)];
    let judged = Some(&judged[..length(judged)]).filter(|judged| judged.len() >= LEAST_BYTES)?;
    let rests = |prefixes: &'static [&str]| prefixes.iter().filter_map(|prefix| judged.strip_prefix(prefix));
    let is_lower_case_words = |rest: &str| {
        rest.split(['_', '-', '.']).all(|part| part.len() < 12 && part.bytes().all(|byte| byte.is_ascii_lowercase()))
    };
    let is_token = rests(&SURE)
        .any(|rest| rest.len() >= 8 && !is_lower_case_words(rest) && Proof::Literal.is_met_by(rest))
        || (!is_inside_name && rests(&SHARED).any(|rest| rest.len() >= 16 && is_generated(rest)));
    is_token.then(|| length(text))
}

fn tokens(text: &str) -> impl Iterator<Item = Span> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    // An escape such as `\n` or `%20` ends the word before, though it ends in a letter or digit.
    let starts_word = move |&at: &usize| match bytes[..at] {
        _ if !bytes[at].is_ascii_alphanumeric() => false,
        [] | [.., b'\\', b'n' | b't'] | [.., b'%', _, _] => true,
        [.., before] => !before.is_ascii_alphanumeric(),
    };
    (0..text.len()).filter(starts_word).filter_map(move |start| {
        end = start + token_length(text.get(start..).filter(|_| start >= end)?, text[..start].ends_with(['-', '_']))?;
        Some(start..end)
    })
}

/// The password of the URL whose `://` ends at `start`, or the token that stands for its user.
fn in_url(text: &str, start: usize) -> Option<Vec<Span>> {
    let url = text[start..text.floor_char_boundary(start + 2048)].split([' ', '\t', '\n', '"', '\'', '`']).next()?;
    let place = url.split(['/', '?', '#']).next()?;
    let Some((user, rest)) =
        url.split_once(':').filter(|(user, _)| user.len() < place.len() && !user.contains(is_operator))
    else {
        let user = place.rsplit_once('@')?.0;
        let is_token =
            text[..start].ends_with("s://") && !user.contains(is_operator) && Proof::NotWords.is_met_by(user);
        return is_token.then(|| std::iter::once(start..start + user.len()).collect());
    };
    // A password may hold a slash, but `host:8080/a@b` has a port.
    let has_port = place.rsplit(':').next()?.bytes().all(|byte| byte.is_ascii_digit()) || place.contains('[');
    let length =
        place.rfind('@').map_or_else(|| rest.find('@').filter(|_| !has_port), |at| at.checked_sub(user.len() + 1))?;
    let (password, start) = (&rest[..length], start + user.len() + 1);
    let pieces = match password.split_once([';', '&', '|', '<', '>']) {
        // What follows one separator ends in `@host`, which no command does unless a path or a variable leads to it.
        Some((_, rest)) if rest.contains(['/', '$']) => return None,
        Some((first, _)) => vec![start..start + first.len(), start + first.len() + 1..start + length],
        None => std::iter::once(start..start + length).collect(),
    };
    let is_plain = pieces.iter().all(|piece| !text[piece.clone()].contains([';', '&', '|', '<', '>']));
    (is_plain && !password.contains("$(") && Proof::Literal.is_met_by(password)).then_some(pieces)
}

pub fn find(text: &str) -> Vec<Span> {
    static COMPILED: [OnceLock<Regex>; PATTERNS.len()] = [const { OnceLock::new() }; PATTERNS.len()];
    let mut found: Vec<_> = tokens(text).collect();
    let in_urls = text.match_indices("://").filter_map(|(at, mark)| in_url(text, at + mark.len())).flatten();
    found.extend(in_urls);
    for ((_, pattern), compiled) in PATTERNS.iter().zip(&COMPILED).filter(|((hint, _), _)| text.contains(hint)) {
        let regex = compiled.get_or_init(|| Regex::new(pattern).expect("the tests compile every pattern"));
        found.extend(regex.captures_iter(text).filter_map(|groups| Some(groups.get(1)?.range())));
    }
    found
}
