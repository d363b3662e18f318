//! What iTerm2 is asked. Its dictionary has words such as `tab`, `rows` and `contents`, so no variable has those names.

use crate::terminals::scripts::Script;

pub const ALL: &[Script] = &[
    Script { job: "names iTerm2's front tab", source: CURRENT_TTY },
    Script { job: "names iTerm2's front session", source: CURRENT_ID },
    Script { job: "names iTerm2's front tmux pane", source: CURRENT_PANE },
    Script { job: "finds a tmux pane in iTerm2", source: SESSIONS_OF_PANE },
    Script { job: "reads iTerm2's titles", source: TITLES_SCRIPT },
    Script { job: "reads iTerm2's layout", source: READ },
    Script { job: "opens a tab in iTerm2", source: MAKE },
    Script { job: "asks for consent to control iTerm2", source: GREETING },
    Script { job: "asks for the use of iTerm2's API", source: COOKIE },
];

/// Asking for an app's name or version sends it no event.
pub const GREETING: &str = r#"if application id "com.googlecode.iterm2" is running then
    tell application id "com.googlecode.iterm2" to return count windows
end if"#;
/// Prints a cookie, which is good for one connection, a space and a key.
pub const COOKIE: &str =
    r#"tell application id "com.googlecode.iterm2" to return request cookie and key for app named "Dotbar""#;
pub const CURRENT_TTY: &str =
    r#"tell application id "com.googlecode.iterm2" to return tty of current session of current window"#;
pub const CURRENT_ID: &str =
    r#"tell application id "com.googlecode.iterm2" to return id of current session of current window"#;
pub const CURRENT_PANE: &str = r#"tell application id "com.googlecode.iterm2" to tell current session of current window to return variable named "tmuxWindowPane""#;
/// Prints the id of each session that shows a tmux pane with this number.
pub const SESSIONS_OF_PANE: &str = r#"on run argv
set found to ""
tell application id "com.googlecode.iterm2"
    repeat with w in windows
        repeat with t in tabs of w
            repeat with s in sessions of t
                tell s to set pane to variable named "tmuxWindowPane"
                if pane is not missing value and (pane as text) is item 1 of argv then set found to found & (id of s) & linefeed
            end repeat
        end repeat
    end repeat
end tell
return found
end run"#;
/// This script sends one event for each property, and not two for each session. Its lists nest as window, tab, session.
pub const TITLES_SCRIPT: &str = r#"
if application id "com.googlecode.iterm2" is not running then return ""
tell application id "com.googlecode.iterm2"
    set ttys to tty of sessions of tabs of windows
    set titles to name of sessions of tabs of windows
end tell
set answer to ""
repeat with w from 1 to count ttys
    repeat with t from 1 to count (item w of ttys)
        repeat with s from 1 to count (item t of item w of ttys)
            set answer to answer & (item s of item t of item w of ttys) & (character id 9) & (item s of item t of item w of titles) & linefeed
        end repeat
    end repeat
end repeat
return answer
"#;
/// Prints for each session: window, its width and height in points, tab, title, tty, columns, rows and folder, each
/// followed by the argument. A variable that is not set is `missing value`.
pub const READ: &str = r#"on run argv
set gap to item 1 of argv
if application id "com.googlecode.iterm2" is not running then return "closed"
set answer to ""
tell application id "com.googlecode.iterm2"
    set windowIds to id of windows
    repeat with w from 1 to length of windowIds
        set windowId to item w of windowIds
        set {x1, y1, x2, y2} to bounds of window id windowId
        set allTtys to tty of sessions of tabs of window id windowId
        set allWidths to columns of sessions of tabs of window id windowId
        set allHeights to rows of sessions of tabs of window id windowId
        repeat with t from 1 to length of allTtys
            tell session 1 of tab t of window id windowId to set heading to variable named "tab.titleOverride"
            if heading is missing value then set heading to ""
            repeat with s from 1 to length of item t of allTtys
                tell session s of tab t of window id windowId to set workingFolder to variable named "path"
                if workingFolder is missing value then set workingFolder to ""
                set answer to answer & windowId & gap & (x2 - x1) & gap & (y2 - y1) & gap & t & gap & heading & gap
                set answer to answer & (item s of item t of allTtys) & gap & (item s of item t of allWidths) & gap
                set answer to answer & (item s of item t of allHeights) & gap & workingFolder & gap
            end repeat
        end repeat
    end repeat
end tell
return answer
end run"#;
/// Opens a `window`, a `tab`, or a pane `beside` or `below` the session with that id, or is told to `show` it. An empty
/// id means the window in front, and an empty profile the default one. Prints the new session's id.
pub const MAKE: &str = r#"on run argv
set {how, nearId, profileName, launcher} to argv
tell application id "com.googlecode.iterm2"
    set {theWindow, theTab, theSession} to {missing value, missing value, missing value}
    if nearId is not "" then
        set windowIds to id of windows
        set sessionIds to id of sessions of tabs of windows
        repeat with w from 1 to length of sessionIds
            repeat with t from 1 to length of item w of sessionIds
                repeat with s from 1 to length of item t of item w of sessionIds
                    if item s of item t of item w of sessionIds is nearId then
                        set theWindow to window id (item w of windowIds)
                        set theTab to tab t of theWindow
                        set theSession to session s of theTab
                    end if
                end repeat
            end repeat
        end repeat
    end if
    if how is "tab" and nearId is "" then set theWindow to current window
    if how is "window" or (how is "tab" and theWindow is missing value) then
        if profileName is "" then
            set theWindow to (create window with default profile command launcher)
        else
            set theWindow to (create window with profile profileName command launcher)
        end if
        set theTab to current tab of theWindow
        set fresh to current session of theTab
    else if how is "tab" then
        if profileName is "" then
            tell theWindow to set theTab to (create tab with default profile command launcher)
        else
            tell theWindow to set theTab to (create tab with profile profileName command launcher)
        end if
        set fresh to current session of theTab
    else if theSession is missing value then
        return ""
    else if how is "show" then
        tell theSession to select
        tell theTab to select
        tell theWindow to select
        activate
        return nearId
    else if how is "beside" and profileName is "" then
        tell theSession to set fresh to (split vertically with default profile command launcher)
    else if how is "beside" then
        tell theSession to set fresh to (split vertically with profile profileName command launcher)
    else if profileName is "" then
        tell theSession to set fresh to (split horizontally with default profile command launcher)
    else
        tell theSession to set fresh to (split horizontally with profile profileName command launcher)
    end if
    return id of fresh
end tell
end run"#;
