//! Finding a ticket's id in text.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::Tickets;
use crate::{secrets, text};

const ID_LIMIT: usize = 64;
const LABEL_PADDING: [char; 2] = [' ', '·'];
const AFTER_ID: [char; 4] = [' ', '·', ':', '-'];

impl Tickets {
    /// Each id that stands as a word of its own, with where it starts and ends.
    fn ids_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (usize, usize, String)> {
        self.pattern.regex().find_iter(text).filter_map(move |found| {
            let (before, id, after) = (&text[..found.start()], found.as_str(), &text[found.end()..]);
            let is_version =
                after.strip_prefix('.').is_some_and(|rest| rest.starts_with(|letter: char| letter.is_ascii_digit()));
            let glued = |letter: char| letter.is_ascii_alphanumeric();
            let is_word = !before.ends_with(glued) && !after.starts_with(glued) && !is_version;
            let is_ignored = self
                .ignore
                .iter()
                .any(|word| id.rsplit_once('-').is_some_and(|(key, _)| key.eq_ignore_ascii_case(word)));
            let is_fit = (1..=ID_LIMIT).contains(&id.len()) && !id.contains(text::is_unsafe);
            (is_word && is_fit && !is_ignored).then(|| (found.start(), found.end(), self.in_capitals(id)))
        })
    }

    fn in_capitals(&self, id: &str) -> String {
        Some(id.to_ascii_uppercase()).filter(|capitals| self.is_id(capitals)).unwrap_or_else(|| id.to_owned())
    }

    pub fn is_id(&self, text: &str) -> bool {
        self.pattern.regex().find(text).is_some_and(|found| found.len() == text.len())
    }

    fn first_id(&self, text: &str) -> Option<String> {
        self.ids_in(text).next().map(|(.., id)| id)
    }

    /// A password such as `WINTER-2024` looks like an id. Most texts have neither, and are spared the mask.
    pub fn find(&self, text: &str) -> Option<String> {
        self.first_id(text).and_then(|_| self.first_id(&secrets::mask(text)))
    }

    fn leading(&self, text: &str) -> Option<(usize, String)> {
        self.ids_in(text).next().filter(|(start, ..)| *start == 0).map(|(_, end, id)| (end, id))
    }

    /// Finds an id at the start of the text, in either case.
    fn leading_in_any_case(&self, text: &str) -> Option<String> {
        self.leading(text).or_else(|| self.leading(&text.to_ascii_uppercase())).map(|(_, id)| id)
    }

    /// A label without the ticket that it starts with, and that ticket.
    pub fn split_label<'a>(&self, label: &'a str) -> (&'a str, Option<String>) {
        let label = label.trim_matches(LABEL_PADDING);
        match self.leading(label).filter(|(end, _)| label[*end..].is_empty() || label[*end..].starts_with(AFTER_ID)) {
            Some((end, id)) => (label[end..].trim_start_matches(AFTER_ID), Some(id)),
            None => (label, None),
        }
    }

    /// What `status ticket` was given: an id or a bare number.
    pub fn parse(&self, given: &str) -> Option<String> {
        let is_number = !given.is_empty() && given.bytes().all(|byte| byte.is_ascii_digit());
        self.leading_in_any_case(&if is_number { format!("{}{given}", &*self.number_prefix) } else { given.to_owned() })
    }

    /// Branches are often in lower case, as in `me/eng-481-fix-login`.
    pub fn in_branch(&self, branch: &str) -> Option<String> {
        self.first_id(branch).or_else(|| branch.split('/').find_map(|part| self.leading_in_any_case(part)))
    }

    pub fn in_arguments(&self, arguments: &[String]) -> Option<String> {
        let is_path = |word: &&String| word.contains('/') && !word.contains(' ');
        let first = |words: &[String]| words.iter().filter(|word| !is_path(word)).find_map(|word| self.first_id(word));
        let starts: Vec<_> = arguments.iter().map(|word| text::first_chars(word, 300).to_owned()).collect();
        first(&starts).and_then(|_| first(&secrets::mask_words(&starts)))
    }

    pub fn link(&self, id: &str) -> Option<String> {
        const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
        let number = id.rsplit(|letter: char| !letter.is_ascii_digit()).next().unwrap_or_default();
        let url = self.url.replace("{id}", &utf8_percent_encode(id, ESCAPED).to_string()).replace("{number}", number);
        (!id.is_empty() && !url.is_empty()).then_some(url)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_pattern_knows_tickets_from_standards() {
        let tickets = Tickets::default();
        for (text, id) in [
            ("do TK-12.", "TK-12"),
            ("UTF-8 breaks (ENG-481)", "ENG-481"),
            ("see #1234", "#1234"),
            ("修复ENG-7的问题", "ENG-7"),
        ] {
            assert_eq!(tickets.find(text).as_deref(), Some(id));
        }
        for text in
            ["UTF-8", "SHA-256", "ISO-8859-1", "CVE-2026-1", "GLM-4.5", "step-1", "xTK-1", "TK-1x", "#12ab", "a#1"]
        {
            assert_eq!(tickets.find(text), None, "{text}");
        }
    }

    #[test]
    fn a_secret_is_no_ticket() {
        let (tickets, words) = (Tickets::default(), |line: &str| shlex::split(line).unwrap());
        assert_eq!(tickets.find("log in with password: WINTER-2024"), None);
        assert_eq!(tickets.find("the password is WINTER-2024, see ENG-7").as_deref(), Some("ENG-7"));
        assert_eq!(tickets.in_arguments(&words("claude --api-key WINTER-2024 'password: AB-1234'")), None);
        assert_eq!(tickets.in_arguments(&words("claude --token X-1 'do ENG-7'")).as_deref(), Some("ENG-7"));
    }

    #[test]
    fn a_branch_may_be_in_lower_case() {
        let tickets = Tickets::default();
        assert_eq!(tickets.in_branch("me/eng-481-fix-login").as_deref(), Some("ENG-481"));
        assert_eq!(tickets.in_branch("fix_TK-9_now").as_deref(), Some("TK-9"));
        for branch in ["main", "release-2", "fix/utf-8", "bump-to-node-20"] {
            assert_eq!(tickets.in_branch(branch), None, "{branch}");
        }
    }

    #[test]
    fn a_link_is_built_from_the_template() {
        let with = |url: &str| Tickets { url: url.to_owned().try_into().unwrap(), ..Tickets::default() };
        assert_eq!(with("https://x/{number}?q={id}").link("#12").unwrap(), "https://x/12?q=%2312");
        assert_eq!((with("").link("#12"), with("https://x/{id}").link("")), (None, None));
    }
}
