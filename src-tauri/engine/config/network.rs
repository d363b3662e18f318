//! Proxies, servers and the router. A password is masked wherever one of these is written out.

use std::collections::HashSet;
use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::by_agent::{AgentKeys, ByAgent};
use super::commands::ONLY_A_MASK;
use super::values::{Host, Label, ProxyName, WebUrl};
use crate::secrets::MASK;

table!(Network {
    apis: ByAgent<WebUrl>,
    timeout_seconds: super::Seconds = super::Seconds(8.0),
    proxies: Proxies,
    servers: Vec<Server>,
    router: Router,
});

impl AgentKeys for WebUrl {
    fn defaults() -> Vec<(&'static str, Self)> {
        crate::agents::apis().map(|api| (api.name, Self(api.url.into()))).collect()
    }
}

table!(Router { host: Host = Host("192.168.1.1".into()), login: Label = Label("admin".into()), password: Password });

/// Each has a name of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Proxy>")]
pub struct Proxies(Vec<Proxy>);

impl TryFrom<Vec<Proxy>> for Proxies {
    type Error = String;

    fn try_from(proxies: Vec<Proxy>) -> Result<Self, String> {
        let mut names = HashSet::new();
        match proxies.iter().find(|proxy| !names.insert(&*proxy.name)) {
            Some(second) => Err(format!("two proxies are called {}", &*second.name)),
            None => Ok(Self(proxies)),
        }
    }
}

impl Deref for Proxies {
    type Target = [Proxy];

    fn deref(&self) -> &[Proxy] {
        &self.0
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proxy {
    pub name: ProxyName,
    pub url: ProxyUrl,
    #[serde(default)]
    pub no_proxy: Label,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Server {
    /// An empty name stands for the host's.
    #[serde(default)]
    pub name: Label,
    pub host: Host,
    #[serde(default = "ssh_port")]
    pub port: std::num::NonZeroU16,
    /// Whether it should greet, as an SSH server does.
    #[serde(default = "yes")]
    pub banner: bool,
}

fn ssh_port() -> std::num::NonZeroU16 {
    const { std::num::NonZeroU16::new(22).unwrap() }
}

fn yes() -> bool {
    true
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Password(String);

impl Password {
    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Password {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text == MASK { Err(ONLY_A_MASK) } else { Ok(Self(text)) }
    }
}

impl From<Password> for String {
    fn from(password: Password) -> Self {
        format!("{password:?}")
    }
}

impl fmt::Debug for Password {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(if self.0.is_empty() { "" } else { MASK })
    }
}

/// `scheme://[user[:password]@]host:port`. The user and the password are kept as written, so perhaps percent-encoded.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ProxyUrl {
    pub scheme: String,
    pub user: Option<String>,
    pub password: Option<Password>,
    /// An IPv6 address keeps its brackets.
    pub host: String,
    pub port: u16,
}

impl ProxyUrl {
    /// Takes a masked password too.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let parts = || {
            let (scheme, rest) = text.trim().split_once("://")?;
            let (login, place) = rest.rsplit_once('@').map_or((None, rest), |(login, place)| (Some(login), place));
            let (host, port) = place.strip_suffix('/').unwrap_or(place).rsplit_once(':')?;
            let (user, password) =
                login.map(|login| login.split_once(':').map_or((login, None), |(a, b)| (a, Some(b)))).unzip();
            let is_sound = ["http", "https", "socks5", "socks5h"].contains(&scheme)
                && Host::try_from(host.to_owned()).is_ok()
                && (!host.contains(':') || host.starts_with('['))
                && !rest.contains(char::is_control);
            is_sound.then_some(Self {
                scheme: scheme.to_owned(),
                user: user.map(str::to_owned),
                password: password.flatten().map(|password| Password(password.to_owned())),
                host: host.to_owned(),
                port: port.parse().ok().filter(|&port| port > 0)?,
            })
        };
        parts().ok_or("write it as http, https, socks5 or socks5h://user:password@host:port, with the port")
    }

    /// `***` is the mask of agentbelt's pages.
    pub fn is_masked(&self) -> bool {
        let secret = self.password.as_ref().map(Password::reveal).or(self.user.as_deref());
        secret.is_some_and(|secret| [MASK, "***"].contains(&secret))
    }

    fn with(&self, user: Option<&str>, password: Option<&str>) -> String {
        let password = password.map(|password| format!(":{password}")).unwrap_or_default();
        let login = user.map(|user| format!("{user}{password}@")).unwrap_or_default();
        format!("{}://{login}{}:{}", self.scheme, self.host, self.port)
    }

    pub fn reveal(&self) -> String {
        self.with(self.user.as_deref(), self.password.as_ref().map(Password::reveal))
    }
}

impl TryFrom<String> for ProxyUrl {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Some(Self::parse(&text)?).filter(|url| !url.is_masked()).ok_or(ONLY_A_MASK)
    }
}

impl From<ProxyUrl> for String {
    fn from(url: ProxyUrl) -> Self {
        format!("{url:?}")
    }
}

impl fmt::Debug for ProxyUrl {
    /// A user with no password is a token.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&match &self.password {
            Some(_) => self.with(self.user.as_deref(), Some(MASK)),
            None => self.with(self.user.as_ref().map(|_| MASK), None),
        })
    }
}
