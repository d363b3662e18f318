// What the app offers its pages: the commands in src-tauri/app/commands.rs, and the events that it pushes.

import type { Board, Options, Preview } from "./types";

interface Commands {
  board: [void, [Board | null, boolean]];
  fit: [{ content: { width: number; height: number; strip: number } }, void];
  drag: [{ moved: { x: number; y: number }; done: boolean }, void];
  jump: [{ key: string }, void];
  open_ticket: [{ key: string }, void];
  open_connect: [void, void];
  preview: [{ options: Options }, Preview];
  connect: [{ options: Options; login: boolean }, void];
}

interface Events {
  board: Board;
  notice: string;
  visible: boolean;
  /** Whether the bar opens upward, and how tall it may be. */
  room: [boolean, number];
  /** From the window's bottom left corner. */
  pointer: [number, number] | null;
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
