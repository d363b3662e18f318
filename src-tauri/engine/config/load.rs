//! Reads the config whole, or says where its first mistake is.

use std::fmt;
use std::path::Path;

use serde::Serialize;

use super::{Config, Profile};
use crate::paths::CONFIG_LIMIT;
use crate::{Result, files, refusal, text};

/// A profile is nothing but settings that the user's own file can still override.
pub const PROFILES: [(&str, &str); 1] = [("terminal-status", include_str!("terminal-status.toml"))];

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Mistake {
    /// `None` where the mistake is not in a line of the file.
    pub line: Option<usize>,
    /// The key is empty where the file is not TOML.
    pub key: String,
    pub problem: String,
}

impl fmt::Display for Mistake {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let place = [self.line.map(|line| format!("line {line}")).unwrap_or_default(), self.key.clone()];
        place.iter().filter(|part| !part.is_empty()).try_for_each(|part| write!(out, "{part}: "))?;
        out.write_str(&self.problem)
    }
}

impl Mistake {
    fn at(source: &str, key: &str, error: &toml::de::Error) -> Self {
        let line = error.span().map(|span| text::line_at(source, span.start));
        let is_pasted = |line: usize| source.lines().nth(line - 1).is_some_and(|text| text.contains('\u{a0}'));
        let problem = match key.is_empty() && line.is_some_and(is_pasted) {
            true => "this line has a no-break space, as text from a web page may; type a plain one".to_owned(),
            false if key.is_empty() => format!("this is not TOML ({})", text::detail(error.message())),
            false => in_our_words(error.message()),
        };
        Self { line, key: text::detail(key), problem }
    }
}

/// serde quotes a value of the wrong type, and that may be a password.
pub(super) fn in_our_words(said: &str) -> String {
    let Some((found, expected)) = said.rsplit_once(", expected ").filter(|_| said.starts_with("invalid ")) else {
        return text::detail(&said.replace("unknown field", "unknown key").replace("unknown variant", "unknown value"));
    };
    let expected = match expected {
        "a nonzero u16" => "a port from 1 to 65535",
        "u32" | "usize" => "a whole number",
        "f64" => "a number",
        "a string" => "text in quotes",
        "a sequence" => "a list",
        other => other,
    };
    format!("expected {expected}{}", if found.starts_with("invalid type: string") { ", not text" } else { "" })
}

/// The text of a settings file that a person saved, or `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    files::read(path, CONFIG_LIMIT)?.map(|bytes| decode(&bytes, path)).transpose()
}

pub(super) fn decode(bytes: &[u8], path: &Path) -> Result<String> {
    let (source, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    match source.find(char::REPLACEMENT_CHARACTER).filter(|_| is_damaged) {
        Some(at) => Err(refusal!(
            "line {} of {} is not UTF-8", text::line_at(&source, at), path.display();
            "save it as UTF-8"
        )),
        None => Ok(source.into_owned()),
    }
}

/// A missing file reads as empty. A link that leads nowhere does not: the user has settings, and we lack them.
pub(super) fn source(path: &Path) -> Result<String, Mistake> {
    let missing = || match path.ancestors().take(2).find(|path| path.is_symlink() && !path.exists()) {
        Some(link) => Err(refusal!("{} is a link to something that is missing", link.display())),
        None => Ok(String::new()),
    };
    let source = read(path).and_then(|source| source.map_or_else(missing, Ok));
    source.map_err(|error| Mistake { line: None, key: String::new(), problem: error.to_string() })
}

/// The settings that `source` itself gives, with no profile's.
pub(super) fn parse(source: &str) -> Result<Config, Mistake> {
    // Most users have no file, and their hooks need not page in the parser.
    if source.is_empty() {
        return Ok(Config::default());
    }
    let document = toml::Deserializer::parse(source).map_err(|error| Mistake::at(source, "", &error))?;
    serde_path_to_error::deserialize(document)
        .map_err(|error| Mistake::at(source, &error.path().to_string(), error.inner()))
}

/// The profile that is asked for outside the file.
#[derive(Clone, Copy, Default)]
pub struct ProfileChoice<'a> {
    /// `DOTBAR_PROFILE` names this one, and it beats the file's.
    pub chosen: Option<&'a str>,
    /// `install` recorded this one, and the file's beats it.
    pub recorded: Option<&'a str>,
}

/// The settings of `source`, over those of its profile.
pub(super) fn with_profile(source: &str, choice: ProfileChoice) -> Result<Config, Mistake> {
    let own = parse(source)?;
    if let Some(Err(problem)) = choice.chosen.map(|name| Profile::try_from(name.to_owned())) {
        return Err(Mistake { line: None, key: "DOTBAR_PROFILE".to_owned(), problem: problem.to_owned() });
    }
    let wanted = choice.chosen.or(own.profile.name()).or(choice.recorded);
    let Some((name, preset)) = PROFILES.into_iter().find(|(name, _)| Some(*name) == wanted) else { return Ok(own) };
    let mut settings = table(preset);
    for (key, own) in table(source) {
        match (settings.get_mut(&key), own) {
            (Some(toml::Value::Table(preset)), toml::Value::Table(own)) => preset.extend(own),
            (_, own) => drop(settings.insert(key, own)),
        }
    }
    settings.insert("profile".to_owned(), name.into());
    settings.try_into().map_err(|error| Mistake::at("", "profile", &error))
}

/// The source must have been through [`parse`], since a mistake gives an empty table.
pub(super) fn table(source: &str) -> toml::Table {
    source.parse().unwrap_or_default()
}

pub fn load(path: &Path, choice: ProfileChoice) -> Result<Config, Mistake> {
    with_profile(&source(path)?, choice)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::to_toml;

    fn settings(source: &str) -> Config {
        with_profile(source, ProfileChoice::default()).unwrap()
    }

    fn mistake(source: &str) -> String {
        with_profile(source, ProfileChoice::default()).unwrap_err().to_string()
    }

    #[test]
    fn the_users_keys_override_a_profiles_one_by_one() {
        let config = settings("profile = 'terminal-status'\n[labels]\ngreen = 'GO'\n[paint]\nbadge = 'needs'");
        assert_eq!((&*config.labels.green, &*config.labels.lightblue), ("GO", "NEEDS STEVE"));
        assert_eq!((config.paint.badge, &*config.paint.user_variable), (crate::config::Badge::Needs, "abramsTitle"));
    }

    #[test]
    fn the_variable_beats_the_files_profile_which_beats_the_recorded_one() {
        let has_preset = |source, chosen, recorded| {
            with_profile(source, ProfileChoice { chosen, recorded }).map(|config| config.store.mirrors)
        };
        let preset = Some("terminal-status");
        assert_eq!(has_preset("", None, preset), Ok(true));
        assert_eq!(has_preset("profile = ''", None, preset), Ok(false));
        assert_eq!(has_preset("profile = ''", preset, None), Ok(true));
        assert_eq!(has_preset("", Some("x"), None).unwrap_err().key, "DOTBAR_PROFILE");
    }

    #[test]
    fn each_kind_of_value_is_checked() {
        for line in [
            "profile = 'x'",
            "tickets.pattern = '('",
            "tickets.url = 'file:///{id}'",
            "tickets.command_environment = ['NAME']",
            "backfill.seconds = 0",
            "paint.badge = 'no'",
            "colors.mauve = '#000000'",
            "labels = []",
            "paint = [true]",
            "agents = [{prefix = 'firejail'}]",
            "agents.claude.prefix = ['firejail', 1]",
            r#"labels.pink = "\u001b""#,
        ] {
            let (key, said) = (line.split(' ').next().unwrap(), mistake(&format!("# mine\r\n{line}\r\n")));
            assert!(said.starts_with(&format!("line 2: {key}")), "{said}");
        }
    }

    #[test]
    fn a_mistake_is_said_in_plain_words_and_repeats_no_password() {
        let proxy = |name: &str, url: &str| format!("[[network.proxies]]\nname = '{name}'\nurl = '{url}'\n");
        for (source, wanted) in [
            ("bar.pulse =\u{a0}true", "line 1: this line has a no-break space"),
            ("network.servers = [{host = 'h', port = '22'}]", "expected a port from 1 to 65535, not text"),
            ("network.router.password = 22222", "line 1: network.router.password: expected text in quotes"),
            ("network.router = 'hunter2'", "expected a table, not text"),
            ("notifications.command = 'curl -u me:hunter2'", "expected a list, not text"),
            ("\nkey 'hunter2=='", "line 2: "),
            ("network.router.password = hunter2", "line 1: "),
            (&proxy("a", "http://me:hunter2@no-port"), "line 3: network.proxies[0].url: write it as"),
            (&proxy("a", "http://me:hunter2@h:1").repeat(2), "two proxies are called a"),
        ] {
            let said = mistake(source);
            assert!(said.contains(wanted) && !said.contains("hunter2") && !said.contains("22222"), "{said}");
        }
    }

    #[test]
    fn the_printed_settings_read_back_the_same() {
        for source in ["", "profile = 'terminal-status'\nbackfill.seconds = 0.5"] {
            assert_eq!(settings(&to_toml(&settings(source))), settings(source));
        }
    }

    #[test]
    fn a_file_as_editors_save_it_works_like_a_clean_one() {
        let (folder, clean) = (tempfile::tempdir().unwrap(), "[labels]\npink = 'später'\n");
        let saved = |bytes: Vec<u8>| {
            std::fs::write(folder.path().join("config.toml"), bytes).unwrap();
            load(&folder.path().join("config.toml"), ProfileChoice::default())
        };
        let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        let wide = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
        for bytes in [marked.clone().into_bytes(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
            assert_eq!(saved(bytes), Ok(settings(clean)));
        }
        let latin = clean.chars().map(|letter| letter as u8).collect();
        assert!(saved(latin).unwrap_err().problem.starts_with("line 2 of "));
    }
}
