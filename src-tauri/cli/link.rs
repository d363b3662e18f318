//! Part of the build script: links a release `status` statically on Linux, where it can.
//!
//! Loading three libraries and relocating the program is half of a hook's time. `+crt-static` would do the same, but
//! for every program of the build, and the app cannot be static.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

/// rustc asks for each of these as a shared library, so the linker is given a script of that name instead.
const STAND_INS: [(&str, &str); 3] =
    [("libc.so", "-l:libc.a -l:libgcc_eh.a -l:libgcc.a"), ("libgcc_s.so", "-l:libgcc_eh.a"), ("libm.so", "-l:libm.a")];

fn is_installed(library: &str) -> bool {
    let asked = Command::new("cc").arg(format!("-print-file-name={library}")).output();
    asked.is_ok_and(|answer| answer.stdout.starts_with(b"/"))
}

pub fn make_status_static() {
    let variable = |name| env::var(name).unwrap_or_default();
    let is_plain_build = variable("PROFILE") == "release"
        && variable("TARGET") == variable("HOST")
        && variable("TARGET").ends_with("-linux-gnu")
        && ["CARGO_ENCODED_RUSTFLAGS", "RUSTC_LINKER"].iter().all(|name| variable(name).is_empty());
    // A glibc that still has libpthread.so is older than 2.34, and cannot look up a name when it is static.
    if !is_plain_build
        || !["libc.a", "libm.a", "libgcc_eh.a"].into_iter().all(is_installed)
        || is_installed("libpthread.so")
    {
        return;
    }
    let folder = PathBuf::from(variable("OUT_DIR")).join("static");
    fs::create_dir_all(&folder).expect("OUT_DIR is writable");
    for (name, archives) in STAND_INS {
        fs::write(folder.join(name), format!("GROUP({archives})\n")).expect("OUT_DIR is writable");
    }
    for argument in [&format!("-L{}", folder.display()), "-static", "-no-pie"] {
        println!("cargo::rustc-link-arg-bin=status={argument}");
    }
}
