// Generated from the engine by `make types`.

export type Board = {
/**
 * By urgency.
 */
tiles: Array<Tile>,
/**
 * Such as "4 need you · 1 finished".
 */
summary: string, offer: Offer | null,
/**
 * The key of the session whose tab was last in front, for a host that asked.
 */
front: string | null, pulses: boolean,
/**
 * What the user should know, such as a mistake in the config.
 */
problem: string | null, };

export type Tile = {
/**
 * The same for as long as the session lives.
 */
key: string,
/**
 * The dot's place on the bar.
 */
slot: number, tty: string | null, name: string,
/**
 * Where it runs, if its text comes from a container or another machine.
 */
remote: string | null, ticket: string, ticket_url: string | null,
/**
 * The state in a word or two.
 */
state: string, reason: string, since_ms: number, group: Group, mark: Mark,
/**
 * As `#rrggbb`; `None` for a dot with no colour.
 */
color: string | null,
/**
 * The colour for a mark drawn on the dot.
 */
ink: string | null, emoji: string, stopped: boolean, urgent: boolean,
/**
 * Its reason leads to the Network page.
 */
cut_off: boolean, folder: string, branch: string, };

export type Offer = { kind: OfferKind, agents: Array<string>, };

export type OfferKind = "connect" | "repair" | "ask_iterm";

export type Action = { "snooze": number } | "park" | "clear" | { "rename": string };

export type Check = { subject: string, level: Level, finding: string, remedy: string | null, };

export type Level = "ok" | "warning" | "broken";

export type Group = "needs" | "finished" | "working" | "snoozed" | "parked" | "idle" | "not_connected";

export type Mark = "attention" | "error" | "paste" | "gated" | "question" | "done" | "working" | "background" | "snoozed" | "parked" | "idle" | "cleared" | "not_connected";

export type Options = {
/**
 * Leave the tabs' colours and badges alone.
 */
titles_only: boolean,
/**
 * Teach the agent to declare why it stops.
 */
skill: boolean | null,
/**
 * Let it do so without a dialog.
 */
permission: boolean | null,
/**
 * Link `status` into `~/.local/bin`.
 */
link: boolean | null,
/**
 * Take the profile that is offered.
 */
profile: boolean | null, };

export type Preview = { agents: Array<string>, files: Array<PreviewedFile>,
/**
 * Read-only files, with the lines that the user would have to change.
 */
by_hand: Array<PreviewedFile>, notes: Array<string>,
/**
 * A profile that suits this machine and is not yet in force.
 */
offered_profile: string | null, };

export type PreviewedFile = { path: string, reasons: Array<string>,
/**
 * The changed lines, or for a change to make by hand a whole unified diff.
 */
diff: Array<string>, };

export type Past = { id: string, agent: string,
/**
 * As the agent wrote it, so not safe to print. Empty if Gemini CLI kept no note of it.
 */
cwd: string,
/**
 * Empty if nothing was asked.
 */
title: string, updated: string, updated_ms: number, live: boolean, tty: string | null, path: string,
/**
 * The line that `grep` found.
 */
match: string | null, };

export type Exchange = { user: string, agent: string, };

export type Summary = { name: string, saved_ms: number, automatic: boolean, windows: number, tabs: number, sessions: number,
/**
 * Why it cannot be read; from [`save`], what it lacks.
 */
problem: string | null, };

export type Plan = { name: string,
/**
 * Where the panes open; several are joined by commas.
 */
terminal: string, panes: Array<PlannedPane>, notes: Array<string>, };

export type PlannedPane = { window: string, tab: string,
/**
 * Empty for a shell.
 */
agent: string, session_id: string | null, folder: string, outcome: Outcome, why: string, };

export type Outcome = "open" | "running" | "cannot";

export type Standing = { offer: LastDesk | null, problem: string | null, };

export type LastDesk = {
/**
 * The snapshot to restore.
 */
name: string,
/**
 * Those that do not run again yet.
 */
sessions: number, };

export type Call = {
/**
 * Unique in a feed.
 */
id: string,
/**
 * RFC 3339, in UTC and to the millisecond, so that it sorts as text.
 */
time: string, kind: CallKind, summary: string, result: CallResult,
/**
 * The call that started the subagent that made this one.
 */
parent: string | null, depth: number,
/**
 * Lines, for an edit.
 */
added: number, removed: number, };

export type CallKind = "bash" | "edit" | "read" | "search" | "agent" | "web" | "mcp" | "other";

export type CallResult = "pending" | "ok" | "failed";

export type CallDetail = { input: string, output: string,
/**
 * Each line starts with `+`, `-`, a space or `@@`.
 */
diff: string, };

export type Repository = { root: string,
/**
 * The same in all its worktrees.
 */
name: string,
/**
 * `None` when HEAD is detached, as it is during a rebase.
 */
branch: string | null,
/**
 * `None` before the first commit.
 */
head: Commit | null,
/**
 * `rebase`, `am`, `merge`, `cherry-pick`, `revert` or `bisect`.
 */
operation: string | null,
/**
 * The branch that is being rebased.
 */
rebasing: string | null, upstream: string | null, ahead: number | null, behind: number | null,
/**
 * Against the default branch.
 */
base: Distance | null,
/**
 * Whole sentences.
 */
warnings: Array<string>,
/**
 * Conflicts first, untracked files last.
 */
changes: Array<FileChange>, change_count: number,
/**
 * In tracked files; `None` if none has changed, or over a thousand.
 */
lines: LineCounts | null, worktrees: Array<Worktree>, };

export type Commit = {
/**
 * Abbreviated.
 */
hash: string, subject: string, };

export type LineCounts = { added: number, removed: number, };

export type Distance = {
/**
 * Such as `origin/trunk`.
 */
name: string, ahead: number, behind: number, };

export type FileChange = {
/**
 * From the root, as `path_text` writes it.
 */
path: string,
/**
 * `conflicted`, `modified`, `added`, `deleted`, `renamed`, `copied`, `retyped` or `untracked`.
 */
status: string,
/**
 * The earlier path of a renamed or copied file.
 */
from: string | null,
/**
 * Some of the change is in the index.
 */
is_staged: boolean, };

export type Worktree = { path: string, branch: string | null,
/**
 * The names of the live sessions that work in it.
 */
sessions: Array<string>, is_current: boolean,
/**
 * Its folder was deleted.
 */
is_missing: boolean, };

export type Pulls = {
/**
 * The branch's own.
 */
pr: Pull | null,
/**
 * The user's open ones, up to 15.
 */
mine: Array<Pull>,
/**
 * Why some are not known, as a sentence.
 */
problem: string | null, };

export type Pull = { number: number, title: string,
/**
 * `open`, `closed` or `merged`.
 */
state: string, is_draft: boolean,
/**
 * Only http or https.
 */
url: string | null, branch: string, conflicts: boolean, passed: number, failed: number, pending: number, skipped: number,
/**
 * The names of the checks that failed.
 */
failing: Array<string>, };

export type RepoCheckResult = { name: string, ok: boolean,
/**
 * The start of its output, or why it did not finish.
 */
lines: Array<string>, };

export type Route = { name: string,
/**
 * With its password masked; empty for the direct route.
 */
url: string, probes: Array<Probe>, };

export type Probe = { api: string, state: ProbeState,
/**
 * Only when it is ok.
 */
ms: number | null,
/**
 * Why it is not.
 */
detail: string, };

export type ProbeState = "ok" | "blocked" | "auth" | "error" | "down";

export type ServerHealth = { name: string, address: string, state: ServerState, ping_ms: number | null, connect_ms: number | null, greeting: string,
/**
 * Why it is not ok.
 */
detail: string, };

export type ServerState = "ok" | "silent" | "down";

export type RouterHealth = { tunnels: Array<Tunnel>, groups: Array<RouteGroup>, error: string | null, };

export type Tunnel = { interface: string, description: string, up: boolean,
/**
 * The router's ping check: `pass`, `fail`, another word of its own, or empty for none.
 */
check: string, handshake_seconds: number | null, received: number, sent: number, };

export type RouteGroup = { name: string,
/**
 * Interfaces, in the order of fallback.
 */
chain: Array<string>,
/**
 * The first that is up and does not fail its check. The router itself does not say.
 */
active: string | null, };

export type AgentRoute = { name: string, agent: string, tty: string | null,
/**
 * A proxy's name, `direct`, the address of one that is not in the config, or `unknown`.
 */
proxy: string, };
