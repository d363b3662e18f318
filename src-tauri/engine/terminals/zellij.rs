//! Zellij: the pane's title, and from 0.44.1 a jump to the pane.

use std::process::Command;
use std::time::Duration;

use super::{Identity, Jump, Kind, Terminal, plain};
use crate::process::{Kernel, Table, Tty, holder_of};
use crate::{Result, child, files, refusal, text};

pub const KIND: Kind = Kind {
    detect: |identity| match Zellij::detect(identity) {
        Some(zellij) => Some(Box::new(zellij)),
        None => plain::if_set(identity, "ZELLIJ", "zellij"),
    },
    variables: VARIABLES,
    tab_variables: VARIABLES,
    ..Kind::new::<Zellij>("Zellij")
};
const VARIABLES: &[&str] = &["ZELLIJ", "ZELLIJ_SESSION_NAME", "ZELLIJ_PANE_ID"];
/// These say where a client looks for the server.
const SOCKET_VARIABLES: [&str; 3] = ["XDG_RUNTIME_DIR", "TMPDIR", "ZELLIJ_SOCKET_DIR"];
const FIRST_WITH_FOCUS: [u32; 3] = [0, 44, 1];
const TIMEOUT: Duration = Duration::from_secs(3);
/// Zellij fails a request for the pane that has the focus, and only these words tell that from a real failure.
const ALREADY_THERE: &str = "is already focused";

struct Zellij {
    session: String,
    pane: u32,
}

/// Returns the program of the server that holds the tty, which also shows that the variables are not inherited.
fn client(tty: &Tty) -> Result<Command> {
    let server = holder_of(tty).filter(|server| server.name.contains("zellij"));
    let server = server.ok_or_else(
        || refusal!("{tty} is no Zellij pane"; "restart the agent without the ZELLIJ variables that it inherited"),
    )?;
    let own = Kernel.executable(server.id.pid).filter(|path| path.is_file());
    let mut command = Command::new(own.map_or_else(|| child::find("zellij"), Ok)?);
    let environment = Kernel.inherited_environment(server.id.pid);
    command.envs(SOCKET_VARIABLES.iter().filter_map(|name| Some((name, environment.get(name)?))));
    Ok(command)
}

impl Terminal for Zellij {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn detect(identity: &Identity) -> Option<Self> {
        let session = Some(identity.get("ZELLIJ_SESSION_NAME")).filter(|name| !name.is_empty())?.to_owned();
        Some(Self { session, pane: identity.get("ZELLIJ_PANE_ID").parse().ok()? })
    }

    fn check(&self, tty: &Tty) -> Result<()> {
        let said = child::run(client(tty)?.arg("--version"), TIMEOUT)?;
        if said.split_whitespace().find_map(text::version) < Some(FIRST_WITH_FOCUS) {
            return Err(refusal!("jumping to a pane needs Zellij 0.44.1 or later"; "look for it by its title"));
        }
        Ok(())
    }

    fn focus(&self, tty: &Tty) -> Result<Jump> {
        self.check(tty)?;
        let mut command = client(tty)?;
        command.args([&format!("--session={}", self.session), "action", "focus-pane-id", &self.pane.to_string()]);
        let said = child::capture(&mut command, TIMEOUT, files::MIB)?;
        if !said.status.success() && !said.stderr.contains(ALREADY_THERE) {
            return Err(said.failure(command.get_program()));
        }
        Ok(Jump::Partial("The Zellij pane is selected, but Zellij does not tell which window shows it".to_owned()))
    }
}
