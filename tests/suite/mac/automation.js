// Stands in for `osascript -l JavaScript`: it runs the program that it is given, with as much of Cocoa as that uses.

import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, readSync, writeSync } from "node:fs";
import { runInNewContext } from "node:vm";

process.chdir(process.env.HOME);
/** As in Cocoa, what is in front is known only as of the run loop's last turn. */
let front;

const $ = Object.assign((text) => ({ dataUsingEncoding: () => Buffer.from(text) }), {
  NSDate: { dateWithTimeIntervalSinceNow: (seconds) => seconds },
  NSRunLoop: {
    currentRunLoop: {
      runUntilDate() {
        front = existsSync("app") ? readFileSync("app", "utf8") : undefined;
        appendFileSync("looks", "\n");
      },
    },
  },
  NSWorkspace: {
    get sharedWorkspace() {
      return { frontmostApplication: { bundleIdentifier: front } };
    },
  },
  NSString: { alloc: { initWithDataEncoding: (data) => data.toString() } },
  NSFileHandle: {
    fileHandleWithStandardInput: {
      // A question comes in small parts.
      get availableData() {
        const part = Buffer.alloc(100);
        return part.subarray(0, readSync(0, part));
      },
    },
    fileHandleWithStandardOutput: { writeData: (data) => writeSync(1, data) },
  },
});

function runScript(source, { withParameters = [] }) {
  const { status, stdout, stderr } = spawnSync("applescript", ["-e", source, ...withParameters], { encoding: "utf8" });
  if (status) throw Object.assign(new Error(stderr), { errorNumber: Number(stderr.match(/\((-?\d+)\)\s*$/)?.[1]) });
  return stdout.trimEnd();
}

runInNewContext(process.argv[2], {
  $,
  ObjC: { import() {}, unwrap: (text) => text },
  Application: { currentApplication: () => ({ runScript }) },
});
