//! Everything that a page can ask for. To add a command, write its function, list it here and run `make types`.

mod answers;
mod connect;
mod live;
mod request;
mod rows;
mod search;
mod settings;
#[cfg(test)]
mod typescript;

use std::collections::BTreeMap;

pub use answers::Drafts;
use dotbar_engine::agents::request::Answer;
use dotbar_engine::attention::{Action, Continuing};
use dotbar_engine::install::{Options, Preview};
use dotbar_insight::feed::{Call, CallDetail};
use dotbar_insight::git::{Leftovers, Pulls, Replacement, RepoCheckResult, Repository};
use dotbar_insight::net::{Route, RouterHealth, ServerHealth};
use dotbar_insight::snapshots::{AutosaveStatus, Plan, Summary};
use dotbar_pages::commands::{calls, card, git, history, network, snapshots};
pub use live::UsageMeter;
pub use request::answer_page;
use request::{Command, commands};
pub use rows::LastAction;

use crate::events::{BoundShortcuts, InboxState};
use crate::shell::placement::{Content, Point};
use crate::shell::windows::{PanelTarget, Window};
use crate::shell::{actions, bar, inbox};

// A line gives the windows that may call a command, and the function that answers it and lends it its name.
commands! {
    // These run on the main thread, in the order of their requests. They cannot fail, and must not wait.
    quick {
        [Bar Inbox Panel] live::board() -> live::FirstBoard;
        [Bar] bar::fit(content: Content) -> ();
        [Bar] bar::drag(moved: Point, done: bool) -> ();
        [Bar Inbox Panel] actions::jump(key: String) -> ();
        [Bar] actions::next() -> ();
        [Bar Inbox Panel] actions::open_ticket(key: String) -> ();
        [Bar Inbox Panel] actions::open_connect() -> ();
        [Bar] inbox::open_inbox(key: Option<String>) -> ();
        [Inbox] inbox::close_inbox() -> ();
        [Inbox] inbox::inbox_state() -> InboxState;
        [Inbox] inbox::inbox_ready() -> ();
        [Bar Inbox] actions::open_panel(page: Option<String>, key: Option<String>) -> ();
        [Inbox Panel] answers::drafts() -> BTreeMap<String, answers::Draft>;
        [Inbox Panel] answers::keep_draft(key: String, draft: Option<answers::Draft>) -> ();
        [Panel] live::wanted() -> PanelTarget;
        [Bar] live::autosave_status() -> AutosaveStatus;
        [Bar Connect Inbox Panel] settings::shortcuts() -> BoundShortcuts;
    }
    // These run on a thread that may block. Each gets a fresh engine, and the page gets its error as text.
    slow {
        [Bar Inbox Panel] rows::act(key: String, action: Action) -> ();
        [Bar Inbox Panel] rows::undo(key: String) -> ();
        [Inbox Panel] rows::close(key: String, has_agreed: bool) -> rows::Closing;
        [Inbox Panel] rows::continue_incident(key: String, how: Continuing) -> ();
        [Inbox Panel] live::detail(key: String) -> live::Detail;
        [Inbox Panel] answers::answer(key: String, id: String, answer: Answer) -> ();
        [Inbox Panel] answers::reply(key: String, session_id: String, text: String) -> ();
        [Panel] search::history(query: String, viewer: String) -> history::Listing;
        [Panel] settings::edit_network(edit: settings::NetworkEdit) -> ();
        [Panel] settings::settings() -> settings::Settings;
        [Bar Panel] settings::save_setting(name: String, value: settings::SettingValue) -> ();
        [Panel] settings::record_shortcut(is_recording: bool) -> ();
        [Panel] connect::rewire(agent: Option<String>, connect: bool, shown: Option<Preview>) -> Preview;
        [Panel] connect::set_answers(on: bool, shown: Option<Preview>) -> Preview;
        [Connect] connect::preview(options: Options) -> connect::Proposal;
        [Connect] connect::connect(options: Options, login: bool, shown: Preview) -> connect::Welcome;
    }
    // These are slow too, and need nothing of the app. The Toolbelt has its own list of them.
    shared {
        [Inbox Panel] card::card(key: String) -> card::DrawnCard;
        [Inbox Panel] card::mark_seen(key: String, since_ms: i64) -> ();
        [Inbox Panel] card::open_link(url: String) -> ();
        [Inbox Panel] card::ended_sessions() -> Vec<card::EndedSession>;
        [Inbox Panel] card::past_card(id: String) -> card::DrawnCard;
        [Inbox Panel] calls::calls(key: String, afresh: bool, viewer: String) -> Option<Vec<Call>>;
        [Inbox Panel] calls::call(id: String, viewer: String) -> CallDetail;
        [Bar Inbox Panel] git::leftovers(with_pulls: bool) -> Option<BTreeMap<String, Leftovers>>;
        [Inbox Panel] git::finished_and_merged() -> Vec<String>;
        [Inbox Panel] git::repository(key: String) -> Repository;
        [Inbox Panel] git::fetch(key: String) -> bool;
        [Inbox Panel] git::pulls(key: String) -> Pulls;
        [Inbox Panel] git::repo_checks(key: String) -> Vec<RepoCheckResult>;
        [Inbox Panel] git::diff(key: String, path: String, is_whole: bool) -> String;
        [Inbox Panel] history::resume(id: String, agent: Option<String>, proxy: Option<String>, replacement: Option<Replacement>) -> history::Resumed;
        [Inbox Panel] history::resume_command(id: String) -> String;
        [Bar] snapshots::dismiss_desk() -> ();
        [Panel] snapshots::snapshots() -> Vec<Summary>;
        [Panel] snapshots::save_snapshot(name: String, all: bool) -> Summary;
        [Panel] snapshots::delete_snapshot(name: String) -> ();
        [Panel] snapshots::restore_snapshot(name: String, apply: bool, left_out: Vec<String>) -> Plan;
        [Panel] network::network_is_set_up() -> bool;
        [Panel] network::routes_in_use() -> network::RoutesInUse;
        [Panel] network::routes() -> Vec<Route>;
        [Panel] network::servers() -> Vec<ServerHealth>;
        [Panel] network::router() -> Option<RouterHealth>;
        [Panel] network::copy_export(name: String) -> ();
    }
}
