//! The host or container of a `status wrap`, in a form that can be stored and can never name a command.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Destination {
    /// `ssh`, `docker` or `podman`.
    pub tool: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub port: Option<u16>,
}

/// Such a word is no option, and means the same to every shell.
fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_')
        && word.len() <= 255
        && word.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-@:/".contains(letter))
}

impl Destination {
    /// Returns the words that open a shell there, unless one of the names is not a plain one.
    pub fn command(&self) -> Option<Vec<String>> {
        let (name, port) = (self.name.as_str(), self.port.map(|port| port.to_string()));
        let option =
            |flag: &str, value: &Option<String>| value.iter().flat_map(|value| [flag.into(), value.clone()]).collect();
        let words = |words: &[&str]| Vec::from_iter(words.iter().map(|word| word.to_string()));
        let parts: [Vec<String>; 4] = match self.tool.as_str() {
            _ if !is_name(name) || !self.user.as_deref().is_none_or(is_name) => return None,
            "ssh" => [words(&["ssh"]), option("-l", &self.user), option("-p", &port), words(&[name])],
            tool @ ("docker" | "podman") => {
                [words(&[tool, "exec", "-it"]), option("-u", &self.user), words(&[name]), words(&["sh", "-l"])]
            }
            _ => return None,
        };
        Some(parts.concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn command(tool: &str, name: &str, user: Option<&str>) -> Option<String> {
        let (tool, name, user) = (tool.into(), name.into(), user.map(Into::into));
        Some(Destination { tool, name, user, port: Some(22) }.command()?.join(" "))
    }

    #[test]
    fn only_a_known_tool_and_plain_names_make_a_command() {
        assert_eq!(command("ssh", "me@box.example", None).unwrap(), "ssh -p 22 me@box.example");
        assert_eq!(command("podman", "web_1", Some("1000:1000")).unwrap(), "podman exec -it -u 1000:1000 web_1 sh -l");
        assert_eq!(command("sh", "box", None), None);
        for name in ["", "-oProxyCommand=id", "box id", "box;id", "$(id)", "`id`", "a\nb", "~", "a*", "%h"] {
            assert_eq!((command("ssh", name, None), command("docker", "box", Some(name))), (None, None), "{name}");
        }
    }
}
