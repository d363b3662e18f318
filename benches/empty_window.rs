//! The least that a Tauri app can be, against which the app's memory is measured.

use tauri::{WebviewUrl, WebviewWindowBuilder};

fn main() -> tauri::Result<()> {
    tauri::Builder::default()
        .setup(|app| {
            let blank = WebviewUrl::External("about:blank".parse()?);
            WebviewWindowBuilder::new(app, "empty", blank).title("Empty").inner_size(420.0, 40.0).build()?;
            Ok(())
        })
        .run(tauri::generate_context!())
}
