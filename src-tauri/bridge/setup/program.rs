//! Which program suits the far side.

use std::fs;
use std::path::{Path, PathBuf};

use dotbar_engine::{Doing, Result, refusal, text};

const PT_INTERP: usize = 3;

pub struct Program {
    /// The shim has no source file.
    pub source: Option<PathBuf>,
    pub bytes: Vec<u8>,
}

impl Program {
    /// `system` and `machine` are as `uname` gives them there.
    pub fn choose(system: &str, machine: &str, given: Option<&Path>) -> Result<Self> {
        let suits = |bytes: &[u8]| system == "Linux" && static_machine(bytes) == Some(machine);
        if let Some(path) = given {
            let bytes = fs::read(path).doing("read", path)?;
            if !suits(&bytes) {
                let there = text::detail(&format!("{system} {machine}"));
                let path = path.display();
                return Err(refusal!(
                    "{path} is no static program for {there}";
                    "leave out --program to copy the shim"
                ));
            }
            return Ok(Self { source: Some(path.to_owned()), bytes });
        }
        let running = std::env::current_exe().and_then(fs::canonicalize).unwrap_or_default();
        let beside = ["x86_64", "aarch64"].map(|known| running.with_file_name(format!("status-linux-{known}")));
        let found = [running].into_iter().chain(beside).find_map(|path| {
            let bytes = fs::read(&path).ok().filter(|bytes| suits(bytes))?;
            Some(Self { source: Some(path), bytes })
        });
        Ok(found.unwrap_or_else(|| Self { source: None, bytes: super::SHIM.into() }))
    }
}

/// Returns the architecture of a 64-bit ELF program that needs no loader.
fn static_machine(elf: &[u8]) -> Option<&'static str> {
    let number = |at: usize, size: usize| {
        Some(elf.get(at..)?.get(..size)?.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    };
    elf.starts_with(b"\x7fELF\x02\x01").then_some(())?;
    // The ELF header gives where the program headers start, their size and their count, and at byte 18 the machine.
    let (headers, size, count) = (number(32, 8)?, number(54, 2)?, number(56, 2)?);
    for index in 0..count {
        (number(headers.checked_add(index * size)?, 4)? != PT_INTERP).then_some(())?;
    }
    match number(18, 2)? {
        62 => Some("x86_64"),
        183 => Some("aarch64"),
        _ => None,
    }
}
