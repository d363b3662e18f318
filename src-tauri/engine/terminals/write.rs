//! One small write to a tty that can never hang.

use std::fs::OpenOptions;
use std::io::{ErrorKind, IsTerminal, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::time::{Duration, Instant};

use rustix::fs::OFlags;

use crate::error::Doing;
use crate::process::Tty;
use crate::{Result, refusal};

/// Half a sequence would swallow the agent's output, so a write that has begun gets longer to finish.
const FINISHING_TIME: Duration = Duration::from_millis(200);
const CANCEL: &[u8] = b"\x18";

pub fn write(tty: &Tty, codes: &str, timeout: Duration) -> Result<()> {
    let path = tty.device();
    let flags = (OFlags::NOCTTY | OFlags::NONBLOCK).bits() as i32;
    let mut device = OpenOptions::new().write(true).custom_flags(flags).open(&path).doing("open", &path)?;
    if !device.is_terminal() {
        return Err(refusal!("{} is not a terminal", path.display()));
    }
    let (began, mut sent) = (Instant::now(), 0);
    while sent < codes.len() {
        match device.write(&codes.as_bytes()[sent..]) {
            Ok(count @ 1..) => sent += count,
            Err(error) if !matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                return Err(error).doing("write to", &path);
            }
            _ if began.elapsed() < timeout + if sent > 0 { FINISHING_TIME } else { Duration::ZERO } => {
                std::thread::sleep(Duration::from_millis(2));
            }
            _ => {
                if sent > 0 {
                    device.write_all(CANCEL).ok();
                }
                return Err(
                    refusal!("{tty} is not taking output"; "if it was stopped with Ctrl-S, press Ctrl-Q").declined()
                );
            }
        }
    }
    Ok(())
}
