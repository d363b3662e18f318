//! The plain facts about an agent, and the optional parts that it has.

use super::channel::Channel;
use super::feed::Feed;
use super::history::History;
use super::{Daemon, Sandbox};

/// Each agent has one of these as a constant, which lists only what differs from [`Spec::named`].
pub struct Spec {
    /// This is the name of its program, the `NAME` of `status hook NAME`, and a row's `runtime`.
    pub name: &'static str,
    pub display_name: &'static str,
    /// Other programs' snapshots may call it by one of these names.
    pub aliases: &'static [&'static str],
    /// It only stands for an agent in a container or on another machine.
    pub is_remote: bool,
    /// When it restarts, the same program runs on as a child of the first, and that child is no nested agent.
    pub restarts_as_child: bool,

    /// An agent has this if its past sessions can be listed and searched.
    pub history: Option<&'static dyn History>,
    /// An agent has this if its tool calls can be read from the files of its history.
    pub feed: Option<&'static dyn Feed>,
    /// An agent has this if it can be answered or given a prompt from outside its tab.
    pub channel: Option<&'static dyn Channel>,
    /// An agent has this if its sessions can run outside their tab's process.
    pub daemon: Option<&'static dyn Daemon>,
    /// An agent has this if it runs its tools in a sandbox.
    pub sandbox: Option<&'static dyn Sandbox>,

    /// No release before this one is known to have its channel.
    pub first_with_answers: [u32; 3],
    /// The user reads this sentence before turning answers on.
    pub answers_caveat: Option<&'static str>,
    /// It takes a session up again by itself once the limit that stopped it has reset.
    pub resumes_after_limit: bool,
    /// It dies of a signal without tidying its terminal, which these codes do.
    pub leaving_codes: Option<&'static str>,

    /// This variable moves its settings folder. It names that folder or the one above.
    pub folder_variable: Option<&'static str>,
    /// This flag stands for that variable in choosing its settings folder, and beats it.
    pub folder_flag: Option<(&'static str, &'static str)>,
    /// This file holds its hooks. It is written as a word for a shell in HOME, since `status setup` looks for it there.
    pub hooks_file: Option<&'static str>,
    /// A session that is already running takes up new hooks.
    pub reloads_hooks: bool,
    /// It stops running a hook that has moved in its list, until the user trusts that hook again.
    pub trusts_hooks_by_position: bool,
    /// A terminal may have installed a hook of its own in this file of its folder, to paint the terminal's status dot.
    pub terminals_hook_file: Option<&'static str>,

    /// A file appears in one of these folders, under its settings folder, when it starts.
    pub launch_folders: &'static [&'static str],
    /// The name of such a file holds this, unless it ends in `.json` or `.lock`.
    pub launch_mark: Option<&'static str>,
    /// An agent that says nothing at an approval needs this, to know the process of the approved command.
    pub tool_marker: Option<ToolMarker>,
    /// It keeps drawing while it works and stops at any dialog, so its terminal tells of waits that no hook does.
    pub draws_only_at_work: bool,
    pub subagent_variables: Option<SubagentVariables>,
    /// It sets these for its children, and a new agent that inherited them would take itself for a nested one.
    /// A name that ends in `*` stands for all that begin so.
    pub child_variables: &'static [&'static str],

    /// This word stands between its name and a session's id to resume that session.
    pub resume_word: &'static str,
    /// A launch uses this spelling of that word instead, as TermDeck does.
    pub short_resume_word: Option<&'static str>,
    /// `agents.NAME.skip_permissions` adds this flag.
    pub skip_permissions_flag: Option<&'static str>,
    pub new_session_settings: Option<SettingsFile>,
    /// Two processes on one session would both append to its file, and only our hooks tell which session a process has.
    pub may_share_session_unseen: bool,

    /// `status net` probes these. The best route for the agent is chosen by the first that has a URL in the config.
    pub apis: &'static [Api],
    /// It sends its requests to these hosts, so an exception for one of them may take it past its proxy.
    pub api_hosts: &'static [&'static str],
    /// The first of these that is set names its proxy for HTTPS; none are listed if we do not know them. One that ends
    /// in `*` stands for a family of which each serves only some providers.
    pub proxy_variables: &'static [&'static str],
    /// It can use a SOCKS proxy whose URL has one of these schemes.
    pub socks_schemes: &'static [&'static str],
}

impl Spec {
    pub const fn named(name: &'static str, display_name: &'static str) -> Self {
        Self {
            name,
            display_name,
            aliases: &[],
            is_remote: false,
            restarts_as_child: false,
            history: None,
            feed: None,
            channel: None,
            daemon: None,
            sandbox: None,
            first_with_answers: [0; 3],
            answers_caveat: None,
            resumes_after_limit: false,
            leaving_codes: None,
            folder_variable: None,
            folder_flag: None,
            hooks_file: None,
            reloads_hooks: false,
            trusts_hooks_by_position: false,
            terminals_hook_file: None,
            launch_folders: &[],
            launch_mark: None,
            tool_marker: None,
            draws_only_at_work: false,
            subagent_variables: None,
            child_variables: &[],
            resume_word: "--resume",
            short_resume_word: None,
            skip_permissions_flag: None,
            new_session_settings: None,
            may_share_session_unseen: false,
            apis: &[],
            api_hosts: &[],
            proxy_variables: &[],
            socks_schemes: &[],
        }
    }
}

/// A variable that the agent sets in its tools' shells, and not in its hooks or servers.
#[derive(Clone, Copy)]
pub enum ToolMarker {
    Set(&'static str),
    /// The variable holds the id of the session or the subagent.
    HoldsThread(&'static str),
}

/// The variables that hint whether a caller is a subagent, for a tab of which no hook has reported.
#[derive(Clone, Copy)]
pub struct SubagentVariables {
    /// A caller that has this one may be a subagent.
    pub maybe_subagent: &'static str,
    /// A caller that has this one too owns its tab after all.
    pub owns_tab: &'static str,
}

/// A file that Dotbar writes into its store and names after `flag`, so that the agent starts a new session.
pub struct SettingsFile {
    pub flag: &'static str,
    pub name: &'static str,
    pub text: &'static str,
}

/// A key of `[network.apis]` in the config, with its default.
pub struct Api {
    pub name: &'static str,
    pub url: &'static str,
}
