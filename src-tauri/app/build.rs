//! Declares the app's commands, so that each window can call only those that its capability lists.

/// Relocating the program and loading libgcc would be paid for by every hook.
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
        const COMMANDS: &[&str] = &[
            "board",
            "fit",
            "drag",
            "jump",
            "open_ticket",
            "open_connect",
            "preview",
            "connect",
            "next",
            "act",
            "open_finder",
            "close_finder",
            "open_panel",
            "detail",
            "wanted",
            "history",
            "exchange",
            "resume",
            "resume_command",
            "standing",
            "dismiss_desk",
            "snapshots",
            "save_snapshot",
            "delete_snapshot",
            "restore_snapshot",
            "calls",
            "call",
            "repository",
            "fetch",
            "pulls",
            "repo_checks",
            "diff",
            "open_link",
            "routes_in_use",
            "routes",
            "servers",
            "router",
            "copy_export",
            "edit_network",
            "settings",
            "save_setting",
            "rewire",
            "shortcuts",
        ];
        let attributes =
            tauri_build::Attributes::new().app_manifest(tauri_build::AppManifest::new().commands(COMMANDS));
        tauri_build::try_build(attributes).expect("tauri.conf.json and capabilities/ are valid");
    }
}
