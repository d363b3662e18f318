//! iTerm2: escape codes for the paint, and a URL for the jump, which needs no consent.

mod api;
mod opener;
mod scripts;

use std::path::Path;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;

pub(crate) use self::scripts::TITLES_SCRIPT;
use self::scripts::{CURRENT_ID, CURRENT_PANE, CURRENT_TTY, SESSIONS_OF_PANE};
use super::{Feature, Front, Identity, Indicator, Jump, Kind, Launch, Look, Needs, Spot, Terminal, macos, osc};
use crate::process::Tty;
use crate::text::{self, printable};
use crate::{Result, files, refusal};

pub const KIND: Kind = Kind {
    variables: &["ITERM_SESSION_ID"],
    tab_variables: &["ITERM_SESSION_ID"],
    features: &[Feature::Color, Feature::Layout, Feature::FrontConsent],
    bundle_id: Some(BUNDLE_ID),
    launch: Some(Launch::new::<Iterm>("iterm2", 10, Needs::MacApp("iTerm"))),
    scripts: scripts::ALL,
    greeting: Some(scripts::GREETING),
    toolbelt: Some(api::TOOLBELT),
    ..Kind::new::<Iterm>("iTerm2")
};
const BUNDLE_ID: &str = "com.googlecode.iterm2";
const FIRST_WITH_REVEAL: [u32; 3] = [3, 5, 0];
const FIRST_WITH_STATUS: [u32; 3] = [3, 7, 0];

#[derive(Default)]
struct Iterm {
    session_id: String,
    version: Option<[u32; 3]>,
}

impl Terminal for Iterm {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn detect(identity: &Identity) -> Option<Self> {
        let session_id = identity.get("ITERM_SESSION_ID").to_owned();
        let version = text::version(identity.get("TERM_PROGRAM_VERSION"));
        (identity.get("TERM_PROGRAM") == "iTerm.app").then_some(Self { session_id, version })
    }

    fn codes(&self, look: &Look) -> String {
        let title = printable(&look.title);
        // Without `srgb:` iTerm2 reads the value as Display P3, and the tab would not match the bar.
        let color =
            look.color.map(|color| color.map_or("default".to_owned(), |rgb| format!("srgb:{:06x}", rgb.number())));
        // A badge is an interpolated string, in which `\(…)` is evaluated.
        let badge = look.badge.as_ref().map(|badge| BASE64_STANDARD.encode(printable(badge).replace('\\', r"\\")));
        let value = if title.is_empty() { String::new() } else { format!("={}", BASE64_STANDARD.encode(&title)) };
        let indicator = look.indicator.as_ref().filter(|_| self.version >= Some(FIRST_WITH_STATUS));
        let bodies = [
            color.map(|color| format!("1337;SetColors=tab={color}")),
            Some(format!("1;{title}")),
            Some(format!("2;{title}")),
            badge.map(|badge| format!("1337;SetBadgeFormat={badge}")),
            look.variable.as_ref().map(|name| format!("1337;SetUserVar={}{value}", printable(name))),
            indicator.map(|shown| status(shown.as_ref())),
        ];
        bodies.iter().flatten().map(|body| osc(body)).collect()
    }

    fn check(&self, _tty: &Tty) -> Result<()> {
        self.reveal_url().map(drop)
    }

    fn focus(&self, _tty: &Tty) -> Result<Jump> {
        macos::open(&[&self.reveal_url()?]).map(|()| Jump::Exact)
    }

    fn front(&self, _ttys: &[Tty], may_script: bool) -> Result<Front> {
        if let Some(focus) = api::focus() {
            return Ok(focus.tty.filter(|_| focus.is_app_active).map_or(Front::Elsewhere, Front::Tab));
        }
        Ok(match macos::front_app() {
            Some(app) if app != BUNDLE_ID => Front::Elsewhere,
            Some(_) if may_script => {
                Tty::parse(&macos::script("iTerm2", CURRENT_TTY, "")?).map_or(Front::Elsewhere, Front::Tab)
            }
            _ => Front::Unknown,
        })
    }

    /// A jump goes by the session's id alone, so the tty stays as it is.
    fn selected(&self, target: &Spot, may_script: bool) -> Option<Spot> {
        let asked = || may_script.then(|| macos::script("iTerm2", CURRENT_ID, ""))?.ok();
        let guid = api::focus().map(|focus| focus.session_id).or_else(asked).filter(|guid| !guid.is_empty())?;
        let identity = target.identity.clone().with("ITERM_SESSION_ID", format!("w0t0p0:{guid}"));
        Some(Spot { identity, tty: target.tty.clone() })
    }

    /// The program `cc-status` writes the same dot, in colours that mean other things. iTerm2 leaves its link behind
    /// when it removes the hooks.
    fn has_own_status_hook(&self, home: &Path, settings: &Path) -> bool {
        home.join(".config/iterm2/cc-status").symlink_metadata().is_ok()
            && files::read_text(settings, files::MIB).ok().flatten().is_some_and(|text| text.contains("cc-status"))
    }

    fn shows_embedded_pane(&self, pane: &str, may_script: bool) -> Result<bool> {
        let pane = pane.trim_start_matches('%');
        if let Some(focus) = api::focus() {
            return Ok(focus.is_app_active && focus.pane == pane);
        }
        Ok(may_script
            && macos::front_app().is_some_and(|app| app == BUNDLE_ID)
            && macos::script("iTerm2", CURRENT_PANE, "")? == pane)
    }

    /// In tmux's control mode each pane, such as `%7`, is a session of iTerm2's own that has no tty.
    fn focus_embedded_pane(&self, pane: &str) -> Result<Jump> {
        match macos::script("iTerm2", SESSIONS_OF_PANE, pane.trim_start_matches('%'))?.lines().collect::<Vec<_>>()[..] {
            [guid] => macos::open(&[&Iterm { session_id: format!("w0t0p0:{guid}"), version: None }.reveal_url()?])
                .map(|()| Jump::Exact),
            [] => Err(refusal!("iTerm2 has no tab for it")),
            _ => Err(refusal!("several tmux servers in iTerm2 have a pane {pane}")),
        }
    }
}

impl Iterm {
    /// The handler wants no slashes, and the position before the colon although it ignores it.
    fn reveal_url(&self) -> Result<String> {
        if self.version.is_some_and(|version| version < FIRST_WITH_REVEAL) {
            return Err(refusal!("jumping to a tab needs iTerm2 3.5 or later"; "update iTerm2"));
        }
        let (position, guid) = self.session_id.split_once(':').unwrap_or_default();
        if guid.len() != 36 || !guid.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-') {
            return Err(refusal!(
                "the agent was started without a valid ITERM_SESSION_ID";
                "restart it from the tab's own shell"
            ));
        }
        let position = if position.bytes().all(|byte| byte.is_ascii_alphanumeric()) { position } else { "w0t0p0" };
        Ok(format!("iterm2:reveal?sessionid={position}:{guid}"))
    }
}

fn status(indicator: Option<&Indicator>) -> String {
    let Some(Indicator { color, word, detail }) = indicator else {
        return "21337;indicator=;status=;status-color=;detail=".to_owned();
    };
    let detail = printable(detail).replace('\\', r"\\").replace(';', r"\;");
    format!("21337;indicator={color};status={word};status-color={color};detail={detail}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::status::Rgb;

    const GUID: &str = "6F1C0A52-93D4-4B7E-8A10-2C5E7D9B3F64";

    fn iterm(session_id: &str, version: &str) -> Iterm {
        Iterm { session_id: session_id.to_owned(), version: text::version(version) }
    }

    #[test]
    fn the_status_dot_goes_only_to_3_7_and_its_text_is_escaped() {
        let indicator = Indicator { color: Rgb(0, 176, 240), word: "waiting", detail: r"a;status=b\".into() };
        let look = Look { indicator: Some(Some(indicator)), ..Look::default() };
        let expected = osc(r"21337;indicator=#00b0f0;status=waiting;status-color=#00b0f0;detail=a\;status=b\\");
        assert!(iterm("", "3.7.0beta11").codes(&look).ends_with(&expected));
        assert!(!iterm("", "3.6.11").codes(&look).contains("21337"));
    }

    #[test]
    fn the_url_holds_nothing_but_a_session_id() {
        assert_eq!(
            iterm(&format!("w1t2p0:{GUID}"), "3.5.0").reveal_url().unwrap(),
            format!("iterm2:reveal?sessionid=w1t2p0:{GUID}")
        );
        assert_eq!(
            iterm(&format!("a&b=c:{GUID}"), "3.5.0").reveal_url().unwrap(),
            format!("iterm2:reveal?sessionid=w0t0p0:{GUID}")
        );
        assert!(iterm(&format!("w0t0p0:{GUID}&x=1"), "3.6.0").reveal_url().is_err());
        assert!(iterm(GUID, "3.6.0").reveal_url().is_err());
        assert!(iterm(&format!("w0t0p0:{GUID}"), "3.4.23").reveal_url().unwrap_err().to_string().contains("3.5"));
    }
}
