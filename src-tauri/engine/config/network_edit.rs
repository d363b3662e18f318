//! What the Settings page can do to proxies, servers and the router. It only ever has masked passwords.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Draft, ProxyUrl, Server};
use crate::secrets::MASK;
use crate::{Result, agents, refusal};

/// `was` tells which entry, and is `None` for a new one; `now` is `None` to remove it.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NetworkEdit {
    Proxy { was: Option<String>, now: Option<Value> },
    Server { was: Option<Server>, now: Option<Value> },
    Router { host: String, login: String, password: String },
}

fn place(entries: &[Value], is_it: impl Fn(&Value) -> bool) -> Result<usize> {
    entries.iter().position(is_it).ok_or_else(|| refusal!("that entry is no longer in the config"))
}

fn unmasked(given: &str, stored: Option<&Value>) -> Result<String> {
    let mut url = ProxyUrl::parse(given).map_err(|rule| refusal!("the proxy's URL: {rule}"))?;
    if url.is_masked() {
        let stored = stored.and_then(|stored| ProxyUrl::parse(stored["url"].as_str()?).ok());
        let stored = stored.ok_or_else(|| refusal!("no password is stored for this proxy"; "type it"))?;
        match url.password {
            Some(_) => url.password = stored.password,
            None => url.user = stored.user,
        }
    }
    Ok(url.reveal())
}

fn edit_proxy(draft: &mut Draft, was: Option<String>, now: Option<Value>) -> Result<()> {
    let entries = draft.entries("network", "proxies")?;
    let index = was.as_ref().map(|was| place(&entries, |entry| entry["name"] == *was)).transpose()?;
    let users: Vec<_> = agents::ALL.iter().map(|agent| format!("agents.{}", agent.name())).collect();
    let users: Vec<_> =
        users.into_iter().filter(|table| was.is_some() && draft.get(table, "proxy") == json!(was)).collect();
    let Some(mut now) = now.filter(Value::is_object) else {
        if let Some(table) = users.first() {
            return Err(refusal!("{table}.proxy names this proxy"; "choose another for it first"));
        }
        return index.map_or(Ok(()), |index| draft.remove_entry("network", "proxies", index));
    };
    now["url"] = unmasked(now["url"].as_str().unwrap_or_default(), index.map(|index| &entries[index]))?.into();
    draft.set_entry("network", "proxies", index, &now)?;
    users.iter().try_for_each(|table| draft.set(table, "proxy", &now["name"]))
}

impl NetworkEdit {
    pub fn apply(self, draft: &mut Draft) -> Result<()> {
        match self {
            Self::Proxy { was, now } => edit_proxy(draft, was, now),
            Self::Server { was, now } => {
                let entries = draft.entries("network", "servers")?;
                let find = |was: Server| place(&entries, |entry| Server::deserialize(entry).is_ok_and(|it| it == was));
                match (was.map(find).transpose()?, now) {
                    (index, Some(now)) => draft.set_entry("network", "servers", index, &now),
                    (index, None) => index.map_or(Ok(()), |index| draft.remove_entry("network", "servers", index)),
                }
            }
            Self::Router { host, login, password } => {
                let fields = [("host", host), ("login", login), ("password", password)];
                let mut changed = fields.into_iter().filter(|(_, value)| value != MASK);
                changed.try_for_each(|(key, value)| draft.set("network.router", key, &value.into()))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_masked_value_saved_back_keeps_the_stored_one_and_the_rest_of_the_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("config.toml");
        let before = "agents.pi.proxy = 'vps'\n\n# mine\n[[network.proxies]]\nname = 'vps' # why\nurl = 'http://me:hunter2@a:1'\n\n\
            [network.router]\npassword = 'sesame'\n";
        std::fs::write(&path, before).unwrap();
        let edit = |edit: Value| Draft::edit(&path, |draft| NetworkEdit::deserialize(edit).unwrap().apply(draft));
        let load = || super::super::load(&path, Default::default()).unwrap();
        let shown = json!(load().network);

        let url = shown["proxies"][0]["url"].as_str().unwrap().replace("@a:", "@b:");
        edit(json!({"proxy": {"was": "vps", "now": {"name": "home", "url": url}}})).unwrap();
        edit(json!({"router": shown["router"]})).unwrap();
        edit(json!({"server": {"now": {"host": "box", "port": 2222}}})).unwrap();
        let config = load();
        assert_eq!(config.network.proxies[0].url.reveal(), "http://me:hunter2@b:1");
        assert_eq!(
            (config.network.router.password.reveal(), &*config.agents.of("pi").unwrap().proxy),
            ("sesame", "home")
        );
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);

        edit(json!({"server": {"was": config.network.servers[0]}})).unwrap();
        assert_eq!(load().network.servers, []);
        let saved = std::fs::read_to_string(&path).unwrap();
        assert!(["# mine", "# why"].iter().all(|kept| saved.contains(kept)), "{saved}");
        for (refused, cause) in [
            (json!({"proxy": {"now": {"name": "new", "url": url}}}), "no password is stored"),
            (json!({"proxy": {"now": {"name": "home", "url": "http://h:1"}}}), "two proxies"),
            (json!({"proxy": {"now": {"name": "direct", "url": "http://h:1"}}}), "needs a name"),
            (json!({"proxy": {"now": {"name": "x", "url": "ftp://h:1"}}}), "socks5h"),
            (json!({"proxy": {"was": "home"}}), "agents.pi.proxy"),
        ] {
            assert!(edit(refused).unwrap_err().to_string().contains(cause), "{cause}");
            assert_eq!(std::fs::read_to_string(&path).unwrap(), saved);
        }
    }
}
