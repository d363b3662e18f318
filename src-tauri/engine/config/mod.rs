//! The settings and their defaults. `docs/config.md` explains each.

mod by_agent;
mod commands;
mod draft;
pub(crate) mod last_good;
mod load;
mod network_edit;
mod tickets;
mod values;

use serde::{Deserialize, Serialize};

use by_agent::AgentKeys;
pub use by_agent::ByAgent;
pub use commands::{Command, PublicWords, Variable, Words};
pub use draft::{Draft, save_setting, to_toml, with_setting};
pub use load::{Mistake, PROFILES, ProfileChoice, load, read};
pub use network::{Network, Password, Proxies, Proxy, ProxyUrl, Router, Server};
pub use network_edit::NetworkEdit;
pub use values::{Host, Label, Pattern, Profile, ProxyName, Seconds, UrlTemplate, VariableName, WebUrl};

use crate::status::{Color, Rgb, Variant, Wording};
pub use crate::terminals::{LaunchTerminal, OpenIn};

/// Declares a table of the config file, with the default of each key beside it unless that is its type's own.
macro_rules! table {
    (@default) => { Default::default() };
    (@default $given:expr) => { $given };
    ($name:ident { $($key:ident: $type:ty $(= $default:expr)?),* $(,)? }) => {
        #[derive(Clone, Debug, PartialEq, Serialize)]
        pub struct $name { $(pub $key: $type,)* }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: table!(@default $($default)?),)* }
            }
        }

        // The derived code would also fill the keys from a list, in order, and so give `[[agents]]` to one agent.
        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(given: D) -> Result<Self, D::Error> {
                #[derive(Deserialize)]
                #[serde(field_identifier)]
                #[allow(non_camel_case_types)]
                enum Key { $($key,)* }

                struct Table;

                impl<'de> serde::de::Visitor<'de> for Table {
                    type Value = $name;

                    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                        out.write_str("a table")
                    }

                    fn visit_map<M: serde::de::MapAccess<'de>>(self, mut entries: M) -> Result<$name, M::Error> {
                        let mut table = $name::default();
                        while let Some(key) = entries.next_key()? {
                            match key { $(Key::$key => table.$key = entries.next_value()?,)* }
                        }
                        Ok(table)
                    }
                }

                given.deserialize_map(Table)
            }
        }
    };
}

// This module uses the macro, so it is declared after it.
mod network;

table!(Config {
    profile: Profile,
    labels: Labels,
    colors: Colors,
    paint: Paint,
    scan: Scan,
    store: Store,
    backfill: Backfill,
    tickets: Tickets,
    bar: Bar,
    front: Front,
    shortcuts: Shortcuts,
    notifications: Notifications,
    incidents: Incidents,
    launch: Launch,
    agents: ByAgent<AgentLaunch>,
    git: Git,
    repo_checks: Vec<RepoCheck>,
    network: Network,
    snapshots: Snapshots,
    toolbelt: Toolbelt,
});

table!(Labels {
    lightblue: Label = Label("NEEDS YOU".into()),
    orange: Label = Label("PASTE waiting".into()),
    purple: Label = Label("GATED".into()),
    yellow: Label = Label("DIRECTION?".into()),
    green: Label = Label("WORKING".into()),
    pink: Label = Label("PARKED".into()),
});

table!(Colors {
    lightblue: Rgb = Rgb(0, 176, 240),
    orange: Rgb = Rgb(255, 140, 0),
    purple: Rgb = Rgb(148, 0, 211),
    yellow: Rgb = Rgb(255, 204, 0),
    green: Rgb = Rgb(0, 200, 83),
    waiting: Rgb = Rgb(0, 255, 120),
    monitoring: Rgb = Rgb(0, 150, 136),
    pink: Rgb = Rgb(255, 105, 180),
});

table!(Paint {
    titles_only: bool = false,
    tabs: ColoredTabs = ColoredTabs::All,
    title: Title = Title::Name,
    badge: Badge = Badge::Needs,
    user_variable: VariableName,
});

table!(Scan { format: ScanFormat = ScanFormat::Table, ask_iterm: bool = false });

table!(Store { folder: String = "dotbar".to_owned(), mirrors: bool = false });

table!(Backfill { seconds: Seconds = Seconds(60.0), heartbeat: String = "heartbeat/latest.json".to_owned() });

table!(Tickets {
    pattern: Pattern = Pattern::new(r"[A-Z][A-Z0-9]{1,9}-\d+|#\d+"),
    ignore: Vec<String> = NOT_TICKETS.split(' ').map(str::to_owned).collect(),
    number_prefix: Label = Label("#".into()),
    placeholder: Label,
    check_stored: bool = false,
    url: UrlTemplate,
    lookup_command: Command,
    create_command: Command,
    command_environment: Vec<Variable>,
    command_folder: String,
    timeout_seconds: Seconds = Seconds(15.0),
});

table!(Toolbelt { enabled: bool = false });

table!(Bar { pulse: bool = true });

table!(Front { ask_iterm: Consent = Consent::Ask });

table!(Shortcuts {
    next: Label = Label("Ctrl+Alt+N".into()),
    find: Label = Label("Ctrl+Alt+P".into()),
    back: Label = Label("Ctrl+Alt+B".into()),
});

table!(Notifications {
    paused: bool = false,
    delay_seconds: Seconds = Seconds(4.0),
    finished: bool = false,
    sound: bool = false,
    remind_minutes: u32 = 0,
    command: Command,
});

table!(Incidents { stagger_seconds: Seconds = Seconds(10.0) });

table!(Launch { terminal: LaunchTerminal = LaunchTerminal::Auto, open_in: OpenIn = OpenIn::Tab });

table!(AgentLaunch {
    prefix: PublicWords,
    flags: PublicWords,
    environment: Vec<Variable>,
    proxy: Label,
    skip_permissions: bool = false,
});

impl AgentKeys for AgentLaunch {
    fn defaults() -> Vec<(&'static str, Self)> {
        crate::agents::ALL.iter().map(|agent| (agent.name(), Self::default())).collect()
    }
}

table!(Git { fetch: bool = false, fetch_seconds: Seconds = Seconds(300.0), pull_requests: bool = true });

table!(RepoCheck {
    name: Label,
    file: String,
    command: Words,
    timeout_seconds: Seconds = Seconds(25.0),
    max_lines: u32 = 6,
});

table!(Snapshots {
    autosave: bool = true,
    autosave_seconds: Seconds = Seconds(300.0),
    stagger_seconds: Seconds = Seconds(0.5),
});

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Consent {
    Ask,
    Yes,
    No,
}

/// Standards, and the words that branches commonly start with.
const NOT_TICKETS: &str = "AES AGPL ARM BASE BSD COVID CRC CVE CWE ECMA ES GPL GPT HTTP IEEE ISO LGPL MD PEP RFC RSA SHA SHA3 TLS \
    UCS UTC UTF X86 BUGFIX FEAT FEATURE FIX HOTFIX ISSUE NODE PART PATCH PHASE PYTHON RELEASE SPRINT STEP TEST WIP";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ColoredTabs {
    All,
    /// Only those that need the user, or have finished unseen.
    Needs,
}

impl ColoredTabs {
    pub const ALL: [Self; 2] = [Self::All, Self::Needs];

    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// What a title says when no label is declared.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Title {
    Name,
    Label,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Badge {
    Needs,
    Always,
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ScanFormat {
    Table,
    Plain,
}

impl Colors {
    pub fn of(&self, color: Color, variant: Variant) -> Option<Rgb> {
        Some(match (color, variant) {
            (Color::Lightblue, _) => self.lightblue,
            (Color::Orange, _) => self.orange,
            (Color::Purple, _) => self.purple,
            (Color::Yellow, _) => self.yellow,
            (Color::Green, Variant::Waiting) => self.waiting,
            (Color::Green, Variant::Monitoring) => self.monitoring,
            (Color::Green, _) => self.green,
            (Color::Pink, _) => self.pink,
            (Color::None, _) => return None,
        })
    }
}

impl Wording for Config {
    fn default_label(&self, color: Color) -> &str {
        match color {
            Color::Lightblue => &self.labels.lightblue,
            Color::Orange => &self.labels.orange,
            Color::Purple => &self.labels.purple,
            Color::Yellow => &self.labels.yellow,
            Color::Green => &self.labels.green,
            Color::Pink => &self.labels.pink,
            Color::None => "",
        }
    }

    fn names_sessions(&self) -> bool {
        self.paint.title == Title::Name
    }
}
