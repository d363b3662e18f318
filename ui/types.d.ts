// `make types` generates this from src-tauri/app/.

export interface Commands {
  board(): FirstBoard; // [Bar, Inbox, Panel]
  fit(given: { content: Content }): null; // [Bar]
  drag(given: { moved: Point, done: boolean }): null; // [Bar]
  jump(given: { key: string }): null; // [Bar, Inbox, Panel]
  next(): null; // [Bar]
  open_ticket(given: { key: string }): null; // [Bar, Inbox, Panel]
  open_connect(): null; // [Bar, Inbox, Panel]
  open_inbox(given: { key: string | null }): null; // [Bar]
  close_inbox(): null; // [Inbox]
  inbox_state(): InboxState; // [Inbox]
  inbox_ready(): null; // [Inbox]
  open_panel(given: { page: string | null, key: string | null }): null; // [Bar, Inbox]
  drafts(): { [key in string]: Draft }; // [Inbox, Panel]
  keep_draft(given: { key: string, draft: Draft | null }): null; // [Inbox, Panel]
  wanted(): [string | null, string | null]; // [Panel]
  autosave_status(): AutosaveStatus; // [Bar]
  shortcuts(): BoundShortcuts; // [Bar, Connect, Inbox, Panel]
  act(given: { key: string, action: Action }): null; // [Bar, Inbox, Panel]
  undo(given: { key: string }): null; // [Bar, Inbox, Panel]
  close(given: { key: string, has_agreed: boolean }): Closing; // [Inbox, Panel]
  continue_incident(given: { key: string, how: Continuing }): null; // [Inbox, Panel]
  detail(given: { key: string }): Detail; // [Inbox, Panel]
  answer(given: { key: string, id: string, answer: Answer }): null; // [Inbox, Panel]
  reply(given: { key: string, session_id: string, text: string }): null; // [Inbox, Panel]
  history(given: { query: string, viewer: string }): Listing; // [Panel]
  edit_network(given: { edit: NetworkEdit }): null; // [Panel]
  settings(): Settings; // [Panel]
  save_setting(given: { name: string, value: SettingValue }): null; // [Bar, Panel]
  record_shortcut(given: { is_recording: boolean }): null; // [Panel]
  rewire(given: { agent: string | null, connect: boolean, shown: Preview | null }): Preview; // [Panel]
  set_answers(given: { on: boolean, shown: Preview | null }): Preview; // [Panel]
  preview(given: { options: Options }): Proposal; // [Connect]
  connect(given: { options: Options, login: boolean, shown: Preview }): Welcome; // [Connect]
  card(given: { key: string }): DrawnCard; // [Inbox, Panel]
  mark_seen(given: { key: string, since_ms: number }): null; // [Inbox, Panel]
  open_link(given: { url: string }): null; // [Inbox, Panel]
  ended_sessions(): Array<EndedSession>; // [Inbox, Panel]
  past_card(given: { id: string }): DrawnCard; // [Inbox, Panel]
  calls(given: { key: string, afresh: boolean, viewer: string }): Array<Call> | null; // [Inbox, Panel]
  call(given: { id: string, viewer: string }): CallDetail; // [Inbox, Panel]
  leftovers(given: { with_pulls: boolean }): { [key in string]: Leftovers } | null; // [Bar, Inbox, Panel]
  finished_and_merged(): Array<string>; // [Inbox, Panel]
  repository(given: { key: string }): Repository; // [Inbox, Panel]
  fetch(given: { key: string }): boolean; // [Inbox, Panel]
  pulls(given: { key: string }): Pulls; // [Inbox, Panel]
  repo_checks(given: { key: string }): Array<RepoCheckResult>; // [Inbox, Panel]
  diff(given: { key: string, path: string, is_whole: boolean }): string; // [Inbox, Panel]
  resume(given: { id: string, agent: string | null, proxy: string | null, replacement: Replacement | null }): Resumed; // [Inbox, Panel]
  resume_command(given: { id: string }): string; // [Inbox, Panel]
  dismiss_desk(): null; // [Bar]
  snapshots(): Array<Summary>; // [Panel]
  save_snapshot(given: { name: string, all: boolean }): Summary; // [Panel]
  delete_snapshot(given: { name: string }): null; // [Panel]
  restore_snapshot(given: { name: string, apply: boolean, left_out: Array<string> }): Plan; // [Panel]
  network_is_set_up(): boolean; // [Panel]
  routes_in_use(): RoutesInUse; // [Panel]
  routes(): Array<Route>; // [Panel]
  servers(): Array<ServerHealth>; // [Panel]
  router(): RouterHealth | null; // [Panel]
  copy_export(given: { name: string }): null; // [Panel]
}

export type Account = { agent: string, display_name: string,
  /** Its settings folder, which tells two accounts of one agent apart. */ folder: string, as_of: string,
  /** There is at least one, and the shortest comes first. */ windows: Array<AccountWindow>, };
export type AccountWindow = { minutes: number, percent: number, resets_at?: string, };
export type Action = { "snooze": number } | "park" | "unpark" | "clear" | "seen" | "unread" | { "rename": string };
export type AgentHealth = { name: string, display_name: string, is_connected: boolean, can_skip_permissions: boolean, checks: Array<Check>, };
export type AgentRoute = { name: string, agent: string, tty: string | null,
  /** A proxy's name, `direct`, the address of one that is not in the config, or `unknown`. */ proxy: string, };
export type Answer = { "allow": { mode: string | null, } } | { "deny": { message: string | null, } } | { "picks": Array<Array<string>> };
export type AutosaveStatus = { offer: LastDesk | null, problem: string | null, };
export type Badge = { text: string, tone: Tone, };
export type Board = {
  /** The most urgent comes first. Boards share the tiles that have not changed between them. */ tiles: Array<Tile>, incidents: Array<Incident>,
  /** An example is "4 need you · 1 finished". */ summary: string, offer: Offer | null,
  /** The key of the session whose tab was last in front, for a host that asked. */ front: string | null,
  /** The user is still in that tab. */ is_in_front: boolean, pulses: boolean,
  /** What the user should know, such as a mistake in the config. */ problem: string | null,
  /** The accounts of which a limit is known. */ usage: Array<Account>, };
export type BoardChange = { number: number,
  /** The tiles at these places of the last board go. Then the others come at theirs. Both lists ascend. */ removed: Array<number>, added: Array<[number, Tile]>,
  /** The new board without its tiles. */ rest: Board, };
export type BoundShortcuts = { next: string, find: string, back: string, problems: Array<string>, };
export type BranchChange = { files: Array<FileChange>, file_count: number, lines: LineCounts | null, };
export type Call = {
  /** This is unique in a feed. */ id: string,
  /** The time in RFC 3339, in UTC and to the millisecond, so that it sorts as text. */ time: string, kind: CallKind, summary: string, result: CallResult,
  /** The call that started the subagent that made this one. */ parent: string | null, depth: number,
  /** How many lines an edit added and removed. */ added: number, removed: number, };
export type CallDetail = { input: string, output: string,
  /** Each line starts with `+`, `-`, a space or `@@`. */ diff: string, };
export type CallKind = "bash" | "edit" | "read" | "search" | "agent" | "web" | "mcp" | "other";
export type CallResult = "pending" | "ok" | "failed";
export type Card = {
  /** A reply names this, so that it cannot reach a conversation that the user has not read. */ session_id: string, prompt: string | null,
  /** All that the agent has said since the prompt, as Markdown. */ answer: string | null,
  /** The oldest comes first. */ requests: Array<ShownRequest>, can_reply: boolean, why_no_reply: string | null,
  /** Why the prompt and the answer could not be read. The requests are there all the same. */ problem: string | null, };
export type Check = { subject: string, level: Level, finding: string, remedy: string | null, };
export type Closing = { "ask": string } | { "closed": string | null };
export type ColoredTabs = "all" | "needs";
export type Commit = {
  /** The hash is abbreviated. */ hash: string, subject: string, };
export type Content = { width: number, height: number,
  /** This is the height of the dots alone, which stay put when the rest opens. */ strip: number,
  /** The list shows, and so the bar has the keyboard. */ is_open: boolean, };
export type ContextUse = { used: number, window: number,
  /** This is the agent's own figure where that can be had, so it need not be `used` over `window`. */ percent: number, };
export type Continuing = "now" | "at_reset" | "cancel";
export type Detail = { folder: string, terminal: string, resume_command: string | null,
  /** This reads like "610 MB in 9 processes · 3% CPU". */ usage: string,
  /** Each stretch has the time at which it began, and its kind. */ timeline: Array<[number, "working" | "waiting" | "resting"]>, decided_by: string, evidence: Array<{ source: string, says: string, age_ms: number }>, };
export type Distance = {
  /** An example is `origin/trunk`. */ name: string, ahead: number, behind: number, };
export type Draft = { text: string,
  /** The conversation that it was written to. */ session_id: string,
  /** The request that it was written for, or empty for a reply. */ request: string, };
export type DrawnCard = { card: Card,
  /** The card's answer, rendered. */ answer: Array<Piece>,
  /** Each request that is in Markdown, rendered, by its id. */ plans: { [key in string]: Array<Piece> },
  /** Answering from here is possible for this session, but has not been turned on. */ answers_are_off: boolean, };
export type EndedSession = { id: string, agent: string, title: string, folder: string, updated_ms: number, };
export type FileChange = {
  /** The path starts at the root, and is as `path_text` writes it. */ path: string,
  /** `conflicted`, `modified`, `added`, `deleted`, `renamed`, `copied`, `retyped` or `untracked`. */ status: string,
  /** The earlier path of a renamed or copied file. */ from: string | null,
  /** Some of the change is in the index. */ is_staged: boolean, };
export type FirstBoard = { board: Board | null,
  /** The next change has the number after this. */ number: number, shows_bar: boolean,
  /** This names the terminal that an offer may ask consent for. */ consent_terminal: string, };
export type Group = "needs" | "finished" | "working" | "snoozed" | "parked" | "idle" | "not_connected";
export type InboxState = { is_open: boolean,
  /** It was opened on this session's card. */ key: string | null, };
export type Incident = {
  /** It stands in lists in place of the members, whose `cause` is its key. */ row: Tile, members: Array<string>,
  /** So many can be given a prompt, and will not go on by themselves. */ continuable: number, resuming_alone: number,
  /** Why the others cannot be continued. */ why_not: string | null,
  /** So many are yet to get their prompt, the first of them at `continues_at`. */ planned: number, continues_at: string | null,
  /** Why a prompt did not arrive. */ failure: string | null, };
export type LastDesk = {
  /** The snapshot to restore. */ name: string,
  /** How many of its sessions do not run again yet. */ sessions: number, };
export type Leftovers = {
  /** The one that matters most comes first. */ badges: Array<Badge>,
  /** All of its work is in the default branch, so nothing is lost with the session. */ is_merged: boolean, };
export type Level = "ok" | "warning" | "broken";
export type LineCounts = { added: number, removed: number, };
export type Listing = { found: Array<Past>,
  /** The page offers a new session of each of these agents. */ startable: Array<string>,
  /** These are the display names of the agents whose past sessions can be read. */ with_history: Array<string>,
  /** Each agent's display name, under its name. */ agent_names: { [key in string]: string }, proxies: Array<string>, home: string, };
export type Mark = "attention" | "error" | "paste" | "gated" | "question" | "done" | "seen" | "working" | "background" | "snoozed" | "parked" | "idle" | "cleared" | "not_connected";
export type NetworkEdit = { [Kind in 'proxy' | 'server' | 'router']?: object | null };
export type Offer = { kind: OfferKind, agents: Array<string>, };
export type OfferKind = "connect" | "repair" | "update" | "consent";
export type Options = {
  /** Leave the tabs' colours and badges alone. */ titles_only: boolean, colored_tabs: ColoredTabs | null,
  /** Turn off the agent's own desktop notifications. */ quiet: boolean | null,
  /** Teach the agent to declare why it stops. */ skill: boolean | null,
  /** Let it do so without a dialog. */ permission: boolean | null,
  /** Let the Inbox answer it and give it prompts. */ answers: boolean | null,
  /** Link `status` into `~/.local/bin`. */ link: boolean | null,
  /** Take the profile that is offered. */ profile: boolean | null,
  /** Let agents in Asylum light their tabs. */ asylum: boolean | null, };
export type Outcome = "open" | "running" | "skipped" | "cannot";
export type PageEvent = { "name": "board", "data": BoardChange } | { "name": "autosave", "data": AutosaveStatus } | { "name": "shortcuts", "data": BoundShortcuts } | { "name": "notice", "data": string } | { "name": "bar_visible", "data": boolean } | { "name": "room", "data": [boolean, number] } | { "name": "pointer", "data": [number, number] | null } | { "name": "wheel", "data": number } | { "name": "inbox", "data": InboxState } | { "name": "panel_wanted", "data": null } | { "name": "searched", "data": [number, number] };
export type Part = "paragraph" | "heading" | "subheading" | "quote" | "block" | "language" | "list" | "item" | "marker" | "table" | "row" | "cell" | "rule" | "code" | "strong" | "emphasis" | "struck" | "plain" | "target";
export type Past = { id: string, agent: string,
  /** This is as the agent wrote it, so it is not safe to print. It is empty if the agent kept no note of it. */ cwd: string,
  /** This is empty if nothing was asked. */ title: string, updated: string, updated_ms: number, live: boolean, tty: string | null, path: string,
  /** The line that `grep` found. */ match: string | null, };
export type Piece = { "open": Part } | { "link": string } | { "text": string } | "close";
export type Plan = { name: string,
  /** Where the panes open; several are joined by commas. */ terminal: string, panes: Array<PlannedPane>, notes: Array<string>, };
export type PlanMode = { id: string, label: string, };
export type PlannedPane = {
  /** With this it can be left out of a restore. */ key: string, window: string, tab: string,
  /** What the session was called, or what else the pane holds. */ name: string,
  /** With what the session comes back, as in "Was waiting · Allow Bash: make". */ state: string,
  /** A shell has an empty name here. */ agent: string, agent_name: string, session_id: string | null, folder: string, outcome: Outcome, why: string, };
export type Point = { x: number, y: number, };
export type Preview = { agents: Array<string>, files: Array<PreviewedFile>,
  /** Read-only files, with the lines that the user would have to change. */ by_hand: Array<PreviewedFile>, notes: Array<string>,
  /** A profile that suits this machine and is not yet in force. */ offered_profile: string | null, };
export type PreviewedFile = { path: string, reasons: Array<string>,
  /** The changed lines, or for a change to make by hand a whole unified diff. */ diff: Array<string>, };
export type Probe = { api: string, state: ProbeState,
  /** Only a probe that is ok has a time. It covers the whole request, with the connection and TLS. */ ms: number | null,
  /** Why the probe is not ok. */ detail: string, };
export type ProbeState = "ok" | "blocked" | "auth" | "error" | "down";
export type Proposal = { preview: Preview, ticks: Ticks,
  /** Which tabs get a colour now, or `None` for titles only. */ colored_tabs: ColoredTabs | null, };
export type Pull = { number: number, title: string,
  /** `open`, `closed` or `merged`. */ state: string, is_draft: boolean,
  /** It is only ever http or https. */ url: string | null, branch: string, conflicts: boolean, passed: number, failed: number, pending: number, skipped: number,
  /** The names of the checks that failed. */ failing: Array<string>, };
export type Pulls = {
  /** The pull request of the branch that is checked out. */ pr: Pull | null,
  /** The user's open pull requests, up to 15. */ mine: Array<Pull>,
  /** Why some are not known, as a sentence. */ problem: string | null, };
export type Question = { question: string, options: Array<string>,
  /** There is one for each option, and it may be empty. */ descriptions: Array<string>, multiple: boolean,
  /** Whether the agent takes an answer that is none of the options. */ free_text: boolean, };
export type ReminderKind = "permission" | "question" | "error" | "cut_off" | "unread";
export type Replacement = "recreate" | "repository";
export type RepoCheckResult = { name: string, ok: boolean,
  /** The start of its output, or why it did not finish. */ lines: Array<string>, };
export type Repository = { root: string,
  /** The name is the same in all its worktrees. */ name: string,
  /** `None` when HEAD is detached, as it is during a rebase. */ branch: string | null,
  /** `None` before the first commit. */ head: Commit | null,
  /** `rebase`, `am`, `merge`, `cherry-pick`, `revert` or `bisect`. */ operation: string | null,
  /** The branch that is being rebased. */ rebasing: string | null, upstream: string | null, ahead: number | null, behind: number | null,
  /** The distance from the default branch. */ base: Distance | null,
  /** It is `None` unless the branch has commits that the default branch lacks. */ branch_change: BranchChange | null,
  /** Each is a whole sentence. */ warnings: Array<string>,
  /** Conflicts come first, and untracked files last. */ changes: Array<FileChange>, change_count: number,
  /** This counts in tracked files, and is `None` if none has changed, or over a thousand. */ lines: LineCounts | null, worktrees: Array<Worktree>, };
export type RequestDetail = { name: string, value: string, };
export type RequestKind = "permission" | "question" | "plan";
export type Resumed = { "opened": string } | { "lost": { worktree: string, repository: string, branch: string | null, } };
export type Route = { name: string,
  /** Its password is masked. It is empty for the direct route. */ url: string, probes: Array<Probe>, };
export type RouteGroup = { name: string,
  /** Interfaces, in the order of fallback. */ chain: Array<string>,
  /** The router does not say which is in use, so this is the first that is up and does not fail its check. */ active: string | null, };
export type RouterHealth = { tunnels: Array<Tunnel>, groups: Array<RouteGroup>, error: string | null, };
export type RoutesInUse = { agents: Array<AgentRoute>, has_proxies: boolean, config_warning: string | null, };
export type ServerHealth = { name: string, address: string, state: ServerState, ping_ms: number | null, connect_ms: number | null, greeting: string,
  /** Why the server is not ok. */ detail: string, };
export type ServerState = "ok" | "silent" | "down";
export type SettingValue = string | number | boolean;
export type Settings = { config: import("./logic/settings.js").Config, config_file: string,
  /** These are the agents that were found on this machine. */ agents: Array<AgentHealth>,
  /** These are the display names of the agents that the Inbox may answer. */ answered: Array<string>,
  /** These are the complaints of `status doctor` about anything but an agent's settings. */ troubles: Array<Check>, shows_bar: boolean, starts_at_login: boolean,
  /** Each terminal that can open tabs has its name and its display name here. */ launch_terminals: Array<[string, string]>,
  /** This names the terminal that needs consent to be asked what is in front, on a system where it runs. */ consent_terminal: string | null, };
export type ShownRequest = { id: string, kind: RequestKind,
  /** An example is "Wants to run a command". */ heading: string,
  /** Where a command would run, or empty. */ folder: string, since: string, form: TextForm, text: string, details: Array<RequestDetail>, questions: Array<Question>, modes: Array<PlanMode>, answerable: boolean,
  /** Why only the tab can answer. */ why: string | null, };
export type Slot = {
  /** Which project's dots it stands with, and where among them. */ cluster: number, seat: number, };
export type Summary = { name: string, saved_ms: number, automatic: boolean, windows: number, tabs: number, sessions: number,
  /** Why it cannot be read; from [`save`], what it lacks. */ problem: string | null, };
export type TextForm = "plain" | "command" | "diff" | "markdown";
export type Ticks = { answers: boolean, login: boolean, link: boolean, skill: boolean, permission: boolean, profile: boolean, quiet: boolean, };
export type Tile = {
  /** The key stays the same for as long as the session lives. */ key: string, slot: Slot, tty: string | null, name: string,
  /** It is empty if the name says it already. */ project: string,
  /** Where it runs, if its text comes from a container or another machine. */ remote: string | null, ticket: string, ticket_url: string | null,
  /** The state in a word or two. */ state: string, reason: string, since_ms: number, group: Group, mark: Mark,
  /** It is written `#rrggbb`, and is `None` for a dot with no colour. */ color: string | null,
  /** The colour for a mark drawn on the dot. */ ink: string | null, emoji: string, stopped: boolean, urgent: boolean,
  /** Its reason leads to the Network page. */ cut_off: boolean, folder: string, branch: string,
  /** This is the agent's display name. */ agent: string, context: ContextUse | null,
  /** When the usage limit that stopped it ends, in RFC 3339. */ resets_at: string | null,
  /** The key of the limit or outage that stopped it. Others that it stopped have the same. */ cause: string | null, reminder: ReminderKind | null, };
export type Tone = "good" | "plain" | "unfinished" | "bad";
export type Tunnel = { interface: string, description: string, up: boolean,
  /** The router's ping check: `pass`, `fail`, another word of its own, or empty for none. */ check: string, handshake_seconds: number | null, received: number, sent: number, };
export type Welcome = { agents: Array<string>,
  /** How many of their sessions run now. */ sessions: number, to_restart: Array<string>,
  /** What else keeps their hooks from running. */ to_do: Array<string>,
  /** Each mark has its colour, and that of the sign on it. */ legend: Array<[Mark, string, string]>, };
export type Worktree = { path: string, branch: string | null,
  /** The names of the live sessions that work in it. */ sessions: Array<string>, is_current: boolean,
  /** Its folder was deleted. */ is_missing: boolean, };
