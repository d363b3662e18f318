// `osascript -l JavaScript` runs this. Each line of its input asks for the app in front or holds an AppleScript.

ObjC.import("AppKit");
const host = Application.currentApplication();
host.includeStandardAdditions = true;

/** @param {{ source?: string, argument?: string }} question */
function answerTo({ source, argument }) {
  if (source) return host.runScript(source, { in: "AppleScript", ...(argument && { withParameters: [argument] }) });
  // NSWorkspace hears of a change only while the run loop turns.
  $.NSRunLoop.currentRunLoop.runUntilDate($.NSDate.dateWithTimeIntervalSinceNow(0.01));
  return ObjC.unwrap($.NSWorkspace.sharedWorkspace.frontmostApplication.bundleIdentifier);
}

/** @param {string} line */
function outcomeOf(line) {
  try {
    return { Ok: String(answerTo(JSON.parse(decodeURIComponent(line.trim()))) ?? "") };
  } catch (error) {
    return { Err: { number: Object(error).errorNumber, message: String(error) } };
  }
}

/** @returns {string} It is empty once Dotbar has gone. */
function read() {
  const data = $.NSFileHandle.fileHandleWithStandardInput.availableData;
  return ObjC.unwrap($.NSString.alloc.initWithDataEncoding(data, $.NSUTF8StringEncoding));
}

for (let line = "", part = read(); part; part = read()) {
  line += part;
  if (!line.endsWith("\n")) continue;
  const answer = $(JSON.stringify(outcomeOf(line)) + "\n");
  $.NSFileHandle.fileHandleWithStandardOutput.writeData(answer.dataUsingEncoding($.NSUTF8StringEncoding));
  line = "";
}
