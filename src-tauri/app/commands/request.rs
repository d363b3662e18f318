//! How a page's request reaches its command. Only [`answer_page`] knows that requests come through Tauri.

use anyhow::{Context, Result, bail, ensure};
use dotbar_pages::commands::argument;
use serde_json::Value;
use tauri::ipc::{Invoke, InvokeBody, InvokeError, InvokeResponseBody};
use tauri::{AppHandle, Manager};

use super::{COMMANDS, Window};
use crate::state::shared;

pub struct Command {
    pub name: &'static str,
    pub windows: &'static [Window],
    pub is_slow: bool,
    /// It takes the arguments as a JSON object, and returns the result as JSON text.
    pub run: fn(&AppHandle, &Value) -> Result<String>,
    #[cfg(test)]
    pub signature: fn(&mut super::typescript::Types) -> String,
}

/// Builds `COMMANDS` from the table in `mod.rs`. The compiler checks each line against its function.
macro_rules! commands {
    ($($pace:ident {$(
        [$($window:ident)+] $module:ident::$name:ident($($argument:ident: $type:ty),*) -> $result:ty;
    )*})*) => {
        static COMMANDS: &[Command] = &[$($(Command {
            name: stringify!($name),
            windows: &[$(Window::$window),+],
            is_slow: commands!(@is_slow $pace),
            run: |app, _given| {
                $(let $argument: $type = dotbar_pages::commands::argument(_given, stringify!($argument))?;)*
                Ok(serde_json::to_string::<$result>(&commands!(@call $pace $module::$name, app, $($argument),*))?)
            },
            #[cfg(test)]
            signature: |types| {
                let arguments = [$(format!("{}: {}", stringify!($argument), types.name::<$type>())),*];
                typescript::signature(&arguments, &types.name::<$result>())
            },
        },)*)*];
    };
    (@is_slow quick) => { false };
    (@is_slow $other:ident) => { true };
    (@call quick $function:path, $app:ident, $($argument:ident),*) => { $function($app, $($argument),*) };
    (@call slow $function:path, $app:ident, $($argument:ident),*) => { $function($app, &crate::state::engine()?, $($argument),*)? };
    (@call shared $function:path, $app:ident, $($argument:ident),*) => {
        $function(crate::state::shared($app), &crate::state::engine()?, $($argument),*)?
    };
}
pub(super) use commands;

/// Finds a command, and refuses a window that the table does not list for it.
fn permitted(window: Window, name: &str) -> Result<&'static Command> {
    let command = COMMANDS.iter().find(|command| command.name == name);
    let command = command.with_context(|| format!("there is no command {name}"))?;
    ensure!(command.windows.contains(&window), "the {window} window may not call {name}");
    Ok(command)
}

/// Answers the one Tauri command, which `ui/backend.js` sends. Tauri calls this on the main thread.
pub fn answer_page(Invoke { message, resolver, .. }: Invoke<tauri::Wry>) -> bool {
    let page = message.webview();
    let read = || {
        let InvokeBody::Json(request) = message.payload() else { bail!("a request must be JSON") };
        let command = permitted(page.label().parse()?, &argument::<String>(request, "name")?)?;
        Ok((command, request["given"].clone()))
    };
    let (app, handle) = (page.app_handle().clone(), page.app_handle().clone());
    let reply = move |outcome: Result<String>| {
        let worded = |error| InvokeError::from(shared(&handle).board.with_names(&format!("{error:#}")));
        outcome.map(InvokeResponseBody::Json).map_err(worded)
    };
    match read() {
        Ok((command, given)) if command.is_slow => resolver.respond_async(async move {
            let work = tauri::async_runtime::spawn_blocking(move || (command.run)(&app, &given));
            reply(work.await.unwrap_or_else(|panic| Err(panic.into())))
        }),
        request => resolver.respond(reply(request.and_then(|(command, given)| (command.run)(&app, &given)))),
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_is_refused_the_commands_of_other_windows() {
        assert_eq!(permitted(Window::Panel, "rewire").unwrap().name, "rewire");
        for (window, name) in [(Window::Bar, "rewire"), (Window::Inbox, "save_setting"), (Window::Connect, "board")] {
            let refusal = permitted(window, name).err().unwrap().to_string();
            assert_eq!(refusal, format!("the {window} window may not call {name}"));
        }
        assert!(permitted(Window::Panel, "unlisted").is_err());
    }

    #[test]
    fn only_the_windows_that_show_a_card_may_read_or_answer_one() {
        for name in ["card", "answer", "reply", "drafts", "open_link"] {
            assert_eq!(permitted(Window::Inbox, name).unwrap().windows, [Window::Inbox, Window::Panel]);
        }
    }
}
