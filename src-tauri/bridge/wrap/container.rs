//! The command lines of docker, podman and their compose.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use dotbar_engine::status::Destination;
use dotbar_engine::{Result, child, refusal, text};

use super::engine_address::{self, QUESTION_TIMEOUT};
use super::plan::{Plan, base_name, readable};
use crate::broker::Address;
use crate::route::{HOST, PORT, RUN_SESSION, SESSION, SOCKET, TOKEN, named_host};

/// The broker's folder inside. The folder is mounted, and not the socket, which a new broker replaces.
const MOUNT: &str = "/run/dotbar";

/// Before the verb, these take a value.
const GLOBAL_VALUES: &str = "-c -f -H -l -p --ansi --cdi-spec-dir --cgroup-manager --config --conmon --connection \
    --context --env-file --events-backend --file --hooks-dir --host --identity --imagestore --log-level --module \
    --network-cmd-path --network-config-dir --out --parallel --profile --progress --project-directory --project-name \
    --root --runroot --runtime --runtime-flag --ssh --storage-driver --storage-opt --tlscacert --tlscert --tlskey \
    --tmpdir --url --volumepath";
/// After the verb, all but these take one.
const SWITCHES: &str = "--build --detach --disable-content-trust --dry-run --env-host --help --http-proxy --init \
    --interactive --latest --no-deps --no-healthcheck --no-hostname --no-hosts --no-TTY --no-tty --oom-kill-disable \
    --passwd --privileged --publish-all --quiet --quiet-build --quiet-pull --read-only --read-only-tmpfs \
    --remove-orphans --replace --rm --rmi --rootfs --service-ports --sig-proxy --tls-verify --tty --unsetenv-all \
    --use-aliases --use-api-socket";
const SHORT_SWITCHES: [char; 6] = ['d', 'i', 't', 'T', 'P', 'q'];

#[derive(Default)]
pub struct Container {
    /// `docker` or `podman`.
    tool: String,
    /// Where the verb stands. What we add goes right after it, where no mistake in reading the rest can misplace it.
    verb: usize,
    compose: Option<usize>,
    is_exec: bool,
    pub is_detached: bool,
    has_mount: bool,
    /// The container, the service or the image.
    name: String,
    user: Option<String>,
    /// The engine's name for our loopback, if it runs in a virtual machine, which shares no socket.
    host: Option<String>,
}

impl Container {
    pub fn parse(words: &[OsString]) -> Result<Self> {
        let program = base_name(&words[0]);
        let tool = program.trim_end_matches("-compose").to_owned();
        let usual_host = if tool == "podman" { "host.containers.internal" } else { "host.docker.internal" };
        let host = named_host().or_else(|| cfg!(target_os = "macos").then(|| usual_host.to_owned()));
        let mut parsed = Self { compose: (tool != program).then_some(0), verb: 1, tool, host, ..Self::default() };
        let words = readable(words);
        while let Some(word) = words.get(parsed.verb) {
            match word.as_str() {
                "compose" => parsed.compose = Some(parsed.verb),
                flag if text::is_among(flag, GLOBAL_VALUES) => parsed.verb += 1,
                flag if flag.starts_with('-') || flag == "container" => {}
                _ => break,
            }
            parsed.verb += 1;
        }
        match words.get(parsed.verb).map(String::as_str) {
            Some("run") => {}
            Some("create") if parsed.compose.is_none() => parsed.is_detached = true,
            Some("exec") => parsed.is_exec = true,
            _ => return Err(refusal!("only `run` and `exec` can carry a tab's envelope"; "wrap one of those")),
        }
        parsed.read_flags(&words[parsed.verb + 1..]);
        if parsed.tool == "podman" && parsed.compose.is_some() && !parsed.is_exec {
            return Err(refusal!(
                "podman-compose's `run` takes no variable by name";
                "start the service and wrap `exec`"
            ));
        }
        if parsed.needs_values() && parsed.host.is_some() {
            return Err(refusal!(
                "podman-compose would show the token for our port on its command line";
                "wrap a `podman exec`"
            ));
        }
        let globals = &words[1..parsed.compose.unwrap_or(parsed.verb).max(1)];
        if engine_address::is_remote(&parsed.tool, globals, parsed.host.is_some()) {
            return Err(refusal!(
                "an engine on another machine cannot reach the broker";
                "wrap an ssh to that machine"
            ));
        }
        Ok(parsed)
    }

    fn read_flags(&mut self, words: &[String]) {
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let (flag, value) = if word == "--" {
                continue;
            } else if word.starts_with("--") {
                let without_value =
                    || (word, if text::is_among(word, SWITCHES) { "" } else { words.next().unwrap_or("") });
                word.split_once('=').unwrap_or_else(without_value)
            } else if let Some(letters) = word.strip_prefix('-') {
                let rest = letters.trim_start_matches(SHORT_SWITCHES);
                self.is_detached |= letters[..letters.len() - rest.len()].contains('d') && rest != "=false";
                // Podman's `exec -l` is for the latest container.
                let takes_value = rest.len() == 1 && !(self.is_exec && rest == "l");
                let (letter, attached) = rest.split_at_checked(1).unwrap_or_default();
                (letter, if takes_value { words.next().unwrap_or("") } else { attached.trim_start_matches('=') })
            } else {
                if self.name.is_empty() {
                    self.name = word.to_owned();
                }
                return;
            };
            self.has_mount |= value.split([':', ',', '=']).skip(1).any(|part| part.trim_end_matches('/') == MOUNT);
            match flag {
                "--detach" => self.is_detached = value != "false",
                "--name" => self.name = value.to_owned(),
                "--user" | "u" => self.user = Some(value.to_owned()),
                _ => {}
            }
        }
    }

    pub fn place(&self) -> String {
        format!("{} {}", self.tool, self.name.rsplit('/').next().unwrap_or_default())
    }

    /// Only a container that an `exec` names is still there after the tab has closed.
    pub fn destination(&self) -> Option<Destination> {
        let (tool, name, user) = (self.tool.clone(), self.name.clone(), self.user.clone());
        (self.is_exec && self.compose.is_none() && !name.is_empty()).then_some(Destination {
            tool,
            name,
            user,
            port: None,
        })
    }

    /// podman-compose fails on a variable that is given by its name alone.
    pub fn needs_values(&self) -> bool {
        self.tool == "podman" && self.compose.is_some()
    }

    pub fn plan(&self, words: &[OsString], address: &Address, envelope: &str) -> Result<Plan> {
        let mut added: Vec<OsString> = Vec::new();
        let mut variables = vec![(SESSION, envelope.into()), (TOKEN, address.token.clone().into())];
        if let Some(host) = &self.host {
            let port = address.port.ok_or_else(|| refusal!("the broker has no port"; "see `status doctor`"))?;
            variables.extend([(HOST, host.into()), (PORT, port.to_string().into())]);
        } else {
            variables.push((SOCKET, Path::new(MOUNT).join(address.socket.file_name().unwrap_or_default()).into()));
            if !self.is_exec && !self.has_mount {
                added.extend(["-v".into(), volume(address)?]);
            }
        }
        variables.extend((!self.is_exec).then(|| (RUN_SESSION, envelope.into())));
        if self.is_detached {
            variables.clear();
        }
        // Passing a variable by name keeps its value out of every process listing.
        let passed = |(name, value): &(&str, OsString)| match self.needs_values() {
            true => [name.as_ref(), value.as_os_str()].join("=".as_ref()),
            false => name.into(),
        };
        added.extend(variables.iter().flat_map(|variable| ["-e".into(), passed(variable)]));
        let (before, after) = words.split_at(self.verb + 1);
        Ok(Plan { words: [before, &added, after].concat(), variables, ..Plan::default() })
    }

    /// Returns a hint if the container is known to lack the broker's folder, which an `exec` cannot add.
    pub fn missing_mount(&self, words: &[OsString], address: &Address) -> Option<String> {
        (self.is_exec && !self.is_detached && self.host.is_none()).then_some(())?;
        let ask = |start: &[OsString], question: &[&str]| {
            child::run(Command::new(&start[0]).args(&start[1..]).args(question), QUESTION_TIMEOUT).ok()
        };
        let (engine, container) = match self.compose {
            None => {
                (words[..self.verb].iter().filter(|word| *word != "container").cloned().collect(), self.name.clone())
            }
            Some(compose) => (
                if compose == 0 { vec![OsString::from(&self.tool)] } else { words[..compose].to_vec() },
                ask(&words[..self.verb], &["ps", "-q", &self.name])?.lines().next()?.to_owned(),
            ),
        };
        let format = "{{range .Mounts}}{{println .Destination}}{{end}}";
        let mounts = ask(&engine, &["container", "inspect", "--format", format, &container])?;
        let volume = volume(address).ok()?;
        (!mounts.lines().any(|mount| mount == MOUNT)).then(|| {
            let (name, volume) = (&self.name, volume.display());
            text::printable(&format!("{name} cannot reach the broker; create it again with the volume {volume}"))
        })
    }
}

/// The mount is read-only, so that no container can put its own socket in the broker's place.
fn volume(address: &Address) -> Result<OsString> {
    if address.folder.to_string_lossy().contains(':') {
        return Err(refusal!(
            "{} has a colon, so it cannot be mounted", address.folder.display();
            "set XDG_STATE_HOME"
        ));
    }
    Ok([address.folder.as_os_str(), MOUNT.as_ref(), "ro".as_ref()].join(":".as_ref()))
}
