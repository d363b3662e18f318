//! What differs between the systems. Each system's module offers the same names.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod system;
#[cfg(target_os = "linux")]
mod x11_keys;

pub use system::*;
