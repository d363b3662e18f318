// What the app offers its pages: the commands in src-tauri/app/, and the events that it pushes.

import type { Action, Board, Check, Exchange, Options, Past, Plan, Preview, Standing, Summary } from "./types";
import type { AgentRoute, Call, CallDetail, Pulls, RepoCheckResult, Repository, Route, RouterHealth, ServerHealth } from "./types";

export type Entry = Record<string, string | number | boolean>;

export interface NetworkSettings {
  proxies: Entry[];
  servers: Entry[];
  router: Entry;
}

export type NetworkEdit =
  | { proxy: { was: string | null; now: Entry | null } }
  | { server: { was: Entry | null; now: Entry | null } }
  | { router: Entry | null };

export interface Shortcuts {
  next: string;
  find: string;
  problems: string[];
}

export interface Detail {
  agent: string;
  terminal: string;
  resume_command: string | null;
  usage: string;
  timeline: [number, "working" | "waiting" | "resting"][];
  decided_by: string;
  evidence: { source: string; says: string; age_ms: number }[];
}

export interface Health {
  name: string;
  display_name: string;
  is_connected: boolean;
  checks: Check[];
}

export interface Settings {
  config: { network: NetworkSettings };
  config_file: string;
  agents: Health[];
  troubles: Check[];
  shows_bar: boolean;
  starts_at_login: boolean;
  is_mac: boolean;
}

interface Commands {
  board: [void, [Board | null, boolean]];
  fit: [{ content: { width: number; height: number; strip: number; is_open: boolean } }, void];
  drag: [{ moved: { x: number; y: number }; done: boolean }, void];
  jump: [{ key: string }, void];
  open_ticket: [{ key: string }, void];
  next: [void, void];
  act: [{ key: string; action: Action }, void];
  open_finder: [void, void];
  close_finder: [void, void];
  open_panel: [{ page?: string; key: string | null }, void];
  wanted: [void, [page: string | null, key: string | null]];
  history: [{ grep: string }, { found: Past[]; agents: string[]; proxies: string[]; home: string }];
  exchange: [{ id: string }, Exchange];
  resume: [{ id: string; agent: string | null; proxy: string | null }, string];
  resume_command: [{ id: string }, string];
  standing: [void, Standing];
  dismiss_desk: [void, void];
  snapshots: [void, Summary[]];
  save_snapshot: [{ name: string; all: boolean }, Summary];
  delete_snapshot: [{ name: string }, void];
  restore_snapshot: [{ name: string; apply: boolean }, Plan];
  detail: [{ key: string }, Detail];
  calls: [{ key: string; afresh: boolean }, Call[] | null];
  call: [{ id: string }, CallDetail];
  repository: [{ key: string }, Repository];
  fetch: [{ key: string }, boolean];
  pulls: [{ key: string }, Pulls];
  repo_checks: [{ key: string }, RepoCheckResult[]];
  diff: [{ key: string; path: string }, string];
  open_link: [{ url: string }, void];
  routes_in_use: [void, [AgentRoute[], hasProxies: boolean, mistake: string | null]];
  routes: [void, Route[]];
  servers: [void, ServerHealth[]];
  router: [void, RouterHealth | null];
  copy_export: [{ name: string }, void];
  edit_network: [{ edit: NetworkEdit }, void];
  settings: [void, Settings];
  save_setting: [{ name: string; value: unknown }, void];
  rewire: [{ agent: string | null; connect: boolean; shown: Preview | null }, Preview];
  shortcuts: [void, Shortcuts];
  open_connect: [void, void];
  preview: [{ options: Options }, { preview: Preview; ticks: Record<string, boolean> }];
  connect: [{ options: Options; login: boolean; shown: Preview }, void];
}

interface Events {
  board: Board;
  standing: Standing;
  searched: [done: number, total: number];
  notice: string;
  visible: boolean;
  shortcuts: Shortcuts;
  /** Whether the finder is open. */
  finding: boolean;
  /** The panel was asked for again. */
  wanted: null;
  /** Whether the bar opens upward, and how tall it may be. */
  room: [boolean, number];
  /** From the window's bottom left corner. */
  pointer: [number, number] | null;
  /** How many notches it turned downward, where the web view does not scroll by itself. */
  wheel: number;
}

declare global {
  interface Window {
    __TAURI__: {
      core: { invoke<Name extends keyof Commands>(name: Name, args?: Commands[Name][0]): Promise<Commands[Name][1]> };
      event: {
        listen<Name extends keyof Events>(name: Name, handle: (event: { payload: Events[Name] }) => void): Promise<unknown>;
      };
      window: { getCurrentWindow(): { close(): Promise<void> } };
    };
  }
}
