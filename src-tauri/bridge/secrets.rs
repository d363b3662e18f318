//! The key and the token: 32 random bytes each, in files that only the user can read.

use std::collections::BTreeMap;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use dotbar_engine::files::{self, Lock};
use dotbar_engine::{Engine, Result, random};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

pub type Secret = [u8; 32];

/// The secrets that this process has given out. Putting one back after its file is lost keeps the session alive.
static GIVEN: Mutex<BTreeMap<PathBuf, Secret>> = Mutex::new(BTreeMap::new());

#[derive(Debug, PartialEq)]
pub enum Flaw {
    Missing,
    Damaged,
    Exposed,
}

/// The token that one `wrap` gives out. It is good only beside that envelope, so it ends with the `wrap`.
pub fn token_for(lasting_token: &str, envelope: &str) -> String {
    hex::encode(Sha256::digest([envelope, " ", lasting_token].concat()))
}

pub fn read(path: &Path) -> Result<Secret, Flaw> {
    let (mut file, size) = files::open(path).map_err(|_| if path.exists() { Flaw::Damaged } else { Flaw::Missing })?;
    let mut secret = Secret::default();
    if !file.metadata().is_ok_and(|about| about.mode() & 0o077 == 0) {
        return Err(Flaw::Exposed);
    }
    if size != secret.len() as u64 || file.read_exact(&mut secret).is_err() {
        return Err(Flaw::Damaged);
    }
    Ok(secret)
}

/// Reads the secret, or makes one if there is none that can be trusted.
pub fn provide(engine: &Engine, path: &Path) -> Result<Secret> {
    let mut given = GIVEN.lock();
    let secret = read(path).or_else(|_| make(engine, path, given.get(path).copied()))?;
    given.insert(path.to_owned(), secret);
    Ok(secret)
}

fn make(engine: &Engine, path: &Path, earlier: Option<Secret>) -> Result<Secret> {
    let _alone = Lock::on_folder(files::folder_of(path), Duration::from_secs(5))?;
    let flaw = match read(path) {
        Ok(made_meanwhile) => return Ok(made_meanwhile),
        Err(flaw) => flaw,
    };
    let secret = earlier.filter(|_| flaw != Flaw::Exposed).map_or_else(random::bytes, Ok)?;
    // The old file goes first, since the new one would take over its mode.
    files::remove(path)?;
    files::replace_durably(path, &secret, 0o600)?;
    if flaw != Flaw::Missing {
        let why = if flaw == Flaw::Exposed { "open to other users" } else { "damaged" };
        engine.store.log(&format!("broker: {} was {why} and has been replaced", path.display()));
    }
    Ok(secret)
}
