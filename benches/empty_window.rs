//! The least that a Tauri app can be, against which the app's memory is measured.

use tauri::http::Response;
use tauri::{WebviewUrl, WebviewWindowBuilder};

fn main() -> tauri::Result<()> {
    tauri::Builder::default()
        // A page of its own, since WebKit starts no web process for about:blank.
        .register_uri_scheme_protocol("empty", |_, _| Response::new(b"<!doctype html>".as_slice()))
        .setup(|app| {
            let page = WebviewUrl::CustomProtocol("empty://localhost/".parse()?);
            WebviewWindowBuilder::new(app, "empty", page).title("Empty").inner_size(420.0, 40.0).build()?;
            Ok(())
        })
        .run(tauri::generate_context!())
}
