//! The panel's Network page, and the settings of its proxies.

use dotbar_rig::events::*;
use dotbar_rig::wait_until;
use serde_json::json;

use crate::harness::*;

const PROXY: &str = "http://me:hunter2@127.0.0.1:1";

#[test]
fn a_connection_error_leads_to_the_network_page_which_copies_a_password_that_it_never_shows() {
    let screen = connected_screen();
    let sandbox = &screen.sandbox;
    sandbox.configure(&format!(
        "network.apis = {{claude = 'http://127.0.0.1:1/', codex = '', openai = ''}}\n\
        network.proxies = [{{name = 'vps', url = '{PROXY}'}}]"
    ));
    let sessions = Sessions::start(&screen, 1);
    sessions.agents[0].hook(event("StopFailure", json!({"last_assistant_message": "API Error: Connection error."})));
    let bar = sessions.app.page(BAR);
    bar.find("button", "1 needs you").click();
    bar.find("link", "*Connection error*").click();

    let panel = sessions.app.focused_page(PANEL);
    panel.find("heading", "Routes to the APIs");
    panel.find("row", "vps *").says("127.0.0.1:1").says("down").find("button", "Copy export").click();
    panel.find("alert", "Copied the line that sends a shell's agents through vps.");
    wait_until("the export line", || screen.clipboard().contains(PROXY));
    panel.hides("hunter2");

    screen.press("ctrl+5");
    panel.find("button", "Proxies").click();
    let form = panel.find("form", "Proxy vps");
    panel.hides("hunter2");
    form.find("textbox", "Name").fill("home");
    screen.press("Return");
    panel.find("alert", "Saved.");
    panel.find("form", "Proxy home");
    let config = sandbox.read(".config/dotbar/config.toml");
    assert!(config.contains(r#"name = "home""#) && config.contains(PROXY), "{config}");
}
