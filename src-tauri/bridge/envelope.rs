//! A tab's sealed identity: the `status wrap` that owns it, in a form that the far side can neither read nor alter.

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use chacha20poly1305::aead::{Aead, KeyInit};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use dotbar_engine::process::{self, ProcessId};
use dotbar_engine::{Engine, Result, refusal};

use crate::paths::BrokerPaths;
use crate::secrets::{self, Secret};

const NONCE_BYTES: usize = 24;
const FORMAT: u8 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The port refuses this envelope, since it stands on a command line where other users can read it.
    SocketOnly,
    SocketOrPort,
}

pub fn seal(engine: &Engine, wrap: ProcessId, reach: Reach) -> Result<String> {
    seal_with(&secrets::provide(engine, &BrokerPaths::of(engine).key)?, process::boot_id(), wrap, reach)
}

fn seal_with(key: &Secret, boot: &str, wrap: ProcessId, reach: Reach) -> Result<String> {
    let kind = [FORMAT, u8::from(reach == Reach::SocketOrPort)];
    let contents = [&kind[..], &wrap.pid.to_be_bytes(), &wrap.start.to_be_bytes(), boot.as_bytes()].concat();
    let nonce = dotbar_engine::random::bytes::<NONCE_BYTES>()?;
    let sealed = XChaCha20Poly1305::new(key.into()).encrypt(&XNonce::from(nonce), contents.as_slice());
    let sealed = sealed.map_err(|error| refusal!("cannot seal the envelope: {error}"))?;
    Ok(BASE64_URL_SAFE_NO_PAD.encode([&nonce[..], &sealed].concat()))
}

/// Returns `None` unless this key sealed the envelope during this boot.
pub(crate) fn open(key: &Secret, envelope: &str) -> Option<(ProcessId, Reach)> {
    let bytes = BASE64_URL_SAFE_NO_PAD.decode(envelope).ok()?;
    let (nonce, sealed) = bytes.split_first_chunk::<NONCE_BYTES>()?;
    let contents = XChaCha20Poly1305::new(key.into()).decrypt(&XNonce::from(*nonce), sealed).ok()?;
    let (&[format, may_use_port], rest) = contents.split_first_chunk()?;
    let (pid, rest) = rest.split_first_chunk()?;
    let (start, boot) = rest.split_first_chunk()?;
    let wrap = ProcessId { pid: i32::from_be_bytes(*pid), start: u64::from_be_bytes(*start) };
    let reach = if may_use_port == 1 { Reach::SocketOrPort } else { Reach::SocketOnly };
    (format == FORMAT && boot == process::boot_id().as_bytes()).then_some((wrap, reach))
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEY: Secret = [7; 32];
    const WRAP: ProcessId = ProcessId { pid: 41, start: 1 << 40 };

    #[test]
    fn only_the_same_key_opens_it_and_only_in_the_same_boot() {
        for reach in [Reach::SocketOnly, Reach::SocketOrPort] {
            let envelope = seal_with(&KEY, process::boot_id(), WRAP, reach).unwrap();
            assert_eq!(open(&KEY, &envelope), Some((WRAP, reach)));
            assert_eq!(open(&[8; 32], &envelope), None);
            assert_ne!(seal_with(&KEY, process::boot_id(), WRAP, reach).unwrap(), envelope);
            assert_eq!(open(&KEY, &seal_with(&KEY, "an earlier boot", WRAP, reach).unwrap()), None);
        }
    }

    #[test]
    fn no_other_spelling_opens() {
        let envelope = seal_with(&KEY, process::boot_id(), WRAP, Reach::SocketOnly).unwrap();
        for index in 0..envelope.len() {
            assert_eq!(open(&KEY, &envelope[..index]), None);
            for letter in ["A", "B", "_", "+", "="].into_iter().filter(|&letter| letter != &envelope[index..=index]) {
                assert_eq!(open(&KEY, &[&envelope[..index], letter, &envelope[index + 1..]].concat()), None);
            }
        }
        assert_eq!(open(&KEY, &(envelope + "=")), None);
    }
}
