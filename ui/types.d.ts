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
slot: number, tty: string | null, name: string, ticket: string, ticket_url: string | null,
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
ink: string | null, emoji: string, stopped: boolean, urgent: boolean, folder: string, branch: string, };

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
skill: boolean,
/**
 * Let it do so without a dialog.
 */
permission: boolean,
/**
 * Link `status` into `~/.local/bin`.
 */
link: boolean,
/**
 * Take the profile that [`offered_profile`] names.
 */
profile: boolean, };

export type Preview = { agents: Array<string>, files: Array<PreviewedFile>, notes: Array<string>,
/**
 * A profile that suits this machine and is not yet in force.
 */
offered_profile: string | null, };

export type PreviewedFile = { path: string, reasons: Array<string>,
/**
 * Lines that start with `+` or `-`.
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
