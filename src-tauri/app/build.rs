//! Declares the app's commands, so that each window can call only those that its capability lists.

#[path = "../cli/link.rs"]
mod link;

fn main() {
    println!("cargo::rerun-if-changed=src-tauri/app/build.rs");
    link::make_status_static();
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
