//! The Connect window.

use dotbar_rig::{wait_eq, wait_for, wait_until};

use crate::bar::{BAR, BUTTON, start_app};
use crate::screen::{Rect, Screen};

const CONNECT: &str = "Connect Dotbar";

#[test]
fn a_repair_applies_only_what_it_showed_and_keeps_the_earlier_choices() {
    let screen = Screen::start();
    let sandbox = &screen.sandbox;
    sandbox.status(&["install", "claude", "--yes", "--no-skill", "--no-permission"]).ok();
    sandbox.write(".claude/settings.json", "{}");
    let _app = start_app(&screen);
    screen.click(screen.see(BAR, BUTTON));
    let footer = || {
        let window = screen.rect(CONNECT);
        Rect { y: window.y + window.height - 60, height: 60, ..window }
    };
    let button = wait_for("the preview", || screen.find(footer(), BUTTON));
    let error = Rect { width: 200, ..footer() };
    let blank = screen.pixels(error);

    sandbox.write(".gemini/settings.json", "{}");
    screen.click(button);
    wait_until("the refusal", || screen.pixels(error) != blank);
    assert_eq!([".claude", ".gemini"].map(|folder| sandbox.read(format!("{folder}/settings.json"))), ["{}"; 2]);

    // Two clicks on one spot would be a double click.
    screen.click((button.0 + 20, button.1 + 6));
    wait_eq(|| screen.window(CONNECT), None);
    assert!(sandbox.read(".gemini/settings.json").contains("hook gemini"));
    let settings = sandbox.read(".claude/settings.json");
    assert!(settings.contains("hook claude") && !settings.contains("permissions"), "{settings}");
    let unwanted = [".claude/skills", ".config/autostart/dotbar.desktop"];
    assert_eq!(unwanted.map(|path| sandbox.home.join(path).exists()), [false; 2]);
}
