//! WebKit in a bare window 300 px wide, as a terminal's Toolbelt has it. It takes a URL, and lets WebDriver in.

#[cfg(target_os = "linux")]
fn main() {
    use gtk::prelude::*;
    use webkit2gtk::{ApplicationInfo, AutomationSessionExt, WebContext, WebContextExt, WebView, WebViewExt};

    gtk::init().unwrap();
    let context = WebContext::new_ephemeral();
    context.set_automation_allowed(true);
    let page = WebView::builder().web_context(&context).is_controlled_by_automation(true).build();
    let driven = page.clone();
    context.connect_automation_started(move |_, session| {
        session.set_application_info(&ApplicationInfo::new());
        let driven = driven.clone();
        session.connect_create_web_view(None, move |_| driven.clone());
    });
    let window = gtk::Window::builder().title("Dotbar Toolbelt").default_width(300).default_height(600).build();
    window.add(&page);
    window.move_(960, 0);
    window.show_all();
    page.load_uri(&std::env::args().nth(1).unwrap());
    gtk::main();
}

#[cfg(not(target_os = "linux"))]
fn main() {}
