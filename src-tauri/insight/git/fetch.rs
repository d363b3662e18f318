//! The background fetch, which moves only remote-tracking branches.

use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

use dotbar_engine::files::{self, Lock};
use dotbar_engine::{Engine, Result, child, clock, refusal, text};

use super::Repository;
use super::program::{Git, Setting};

const TIMEOUT: Duration = Duration::from_secs(60);
const OPTIONS: [&str; 8] = [
    "--quiet",
    "--no-tags",
    "--no-prune",
    "--no-recurse-submodules",
    "--no-auto-gc",
    "--no-write-fetch-head",
    "--upload-pack=git-upload-pack",
    "--refmap=",
];

/// Returns whether it fetched. A failed try starts the interval too, so a remote that is down is not asked at each look.
pub fn fetch_if_due(engine: &Engine, repository: &Repository) -> Result<bool> {
    if !engine.config.git.fetch {
        return Ok(false);
    }
    let mut git = Git::reopen(&repository.folder)?;
    let id = text::hash(git.folder("--git-common-dir")?.as_os_str().as_bytes().iter().copied());
    let lock = engine.store.lock_path(&format!("fetch-{id:08x}"));
    let Some(_held) = Lock::take(&lock, Duration::ZERO)? else { return Ok(false) };
    let (stamp, now) = (lock.with_extension("tried"), clock::now().ms);
    let interval = engine.config.git.fetch_seconds.duration();
    if files::read_json::<i64>(&stamp).is_some_and(|last| Duration::from_millis(now.abs_diff(last)) < interval) {
        return Ok(false);
    }
    files::replace_quickly(&stamp, now.to_string().as_bytes())?;
    keep_to_users_helpers(&mut git);
    let outcomes: Vec<_> = git.remotes(repository.branch.as_deref()).iter().map(|remote| fetch(&git, remote)).collect();
    outcomes.into_iter().try_fold(false, |any, fetched| Ok(any | fetched?))
}

fn keep_to_users_helpers(git: &mut Git) {
    let users = || git.settings.iter().filter(|setting| setting.is_users);
    let is_helper = |key: &[u8]| key.starts_with(b"credential.") && key.ends_with(b".helper");
    let helpers: Vec<_> =
        users().filter(|setting| is_helper(&setting.key)).map(|own| (own.key.clone(), own.value.clone())).collect();
    let ssh = users().rfind(|setting| setting.key == b"core.sshcommand").map(|setting| setting.value.clone());
    let ssh = ssh.or_else(|| Some(shlex::try_quote(&std::env::var("GIT_SSH").ok()?).ok()?.into_owned()));
    git.set("core.sshCommand", ssh.as_deref().unwrap_or("ssh -o BatchMode=yes"));
    git.set("core.alternateRefsCommand", "true");
    git.set("fetch.bundleURI", "");
    git.set("credential.interactive", "false");
    // An empty value clears the list of helpers.
    git.set("credential.helper", "");
    if !git.settings.iter().any(changes_trust) {
        helpers.into_iter().for_each(|(key, value)| git.set(key, &value));
    }
}

/// A repository that chooses which certificates pass could have the user's password sent to a server of its own.
fn changes_trust(setting: &Setting) -> bool {
    let names: [&[u8]; 3] = [b".sslverify", b".sslcainfo", b".sslcapath"];
    !setting.is_users && setting.key.starts_with(b"http.") && names.iter().any(|name| setting.key.ends_with(name))
}

fn fetch(git: &Git, remote: &str) -> Result<bool> {
    // A mirror's refspec would move the user's own branches.
    let is_tracking = |refspec: &&str| refspec.split_once(':').is_some_and(|(_, to)| to.starts_with("refs/remotes/"));
    let key = format!("remote.{remote}.fetch");
    let given = || git.values(&key).map(|setting| setting.value.as_str());
    if !given().any(|refspec| is_tracking(&refspec)) {
        return Ok(false);
    }
    let mut command = git.command();
    command.envs([("GIT_ALLOW_PROTOCOL", "file:git:http:https:ssh"), ("GIT_PROXY_COMMAND", "")]);
    command.arg("fetch").args(OPTIONS).args(["--", remote]);
    command.args(given().filter(|refspec| is_tracking(refspec) || refspec.starts_with('^')));
    let captured = child::capture(&mut command, TIMEOUT, files::MIB)?;
    if !captured.status.success() {
        return Err(refusal!("cannot fetch {}: {}", text::detail(remote), text::detail(&captured.stderr)));
    }
    Ok(true)
}
