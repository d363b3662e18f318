// What JavaScript for Automation gives resident.js. Its bridge to Cocoa makes names up as they are used.

declare const ObjC: { import(framework: string): void; unwrap(text: unknown): string };
declare const $: any;
declare const Application: {
  currentApplication(): {
    includeStandardAdditions: boolean;
    runScript(source: string, how: { in: string; withParameters?: unknown[] }): unknown;
  };
};
