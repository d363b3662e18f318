//! Links `status` so that it loads quickly, and runs Tauri's build step for the app.

/// Every hook would otherwise pay for relocating the program and loading libgcc.
fn make_status_quick_to_load() {
    let variable = |name| std::env::var(name).unwrap_or_default();
    // Flags of the user's own may ask for another way of linking.
    if variable("PROFILE") == "release"
        && variable("TARGET").ends_with("-linux-gnu")
        && variable("CARGO_ENCODED_RUSTFLAGS").is_empty()
    {
        // A static link has that archive already, hence `muldefs`.
        for argument in ["-no-pie", "-Wl,-z,muldefs,--whole-archive,-l:libgcc_eh.a,--no-whole-archive"] {
            println!("cargo::rustc-link-arg-bin=status={argument}");
        }
    }
}

fn main() {
    println!("cargo::rerun-if-changed=src-tauri/app/build.rs");
    make_status_quick_to_load();
    #[cfg(feature = "app")]
    {
        // Every request of a page is this one Tauri command. `commands/mod.rs` says which window may ask for what.
        let manifest = tauri_build::AppManifest::new().commands(&["request"]);
        tauri_build::try_build(tauri_build::Attributes::new().app_manifest(manifest))
            .expect("tauri.conf.json and capabilities/ are valid");
    }
}
