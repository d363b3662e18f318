//! Answers go to stdout and narration to stderr, and neither panics on a closed pipe.

use std::fmt::{self, Display};
use std::io::{self, IsTerminal, Write};

use dotbar_engine::text;
use serde::Serialize;

pub const RED: u8 = 31;
pub const GREEN: u8 = 32;
pub const YELLOW: u8 = 33;
const CYAN: u8 = 36;

/// Fails the command without a further message: its output has said why.
#[derive(Debug)]
pub struct AlreadyReported;

impl Display for AlreadyReported {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("see above")
    }
}

pub fn fail_if(failed: bool) -> anyhow::Result<()> {
    if failed { Err(anyhow::Error::msg(AlreadyReported)) } else { Ok(()) }
}

pub fn say(line: impl Display) -> anyhow::Result<()> {
    Ok(io::stdout().write_all(format!("{line}\n").as_bytes())?)
}

/// JSON lets C1 controls and the characters that reorder text stand raw, and a terminal would obey them.
pub fn say_json(value: &impl Serialize) -> anyhow::Result<()> {
    let mut line = String::new();
    for letter in serde_json::to_string(value)?.chars() {
        if text::is_unsafe(letter) { line += &format!("\\u{:04x}", u32::from(letter)) } else { line.push(letter) }
    }
    say(line)
}

pub fn warn(message: &str) {
    writeln!(io::stderr(), "status: {message}").ok();
}

fn wants_color() -> bool {
    let variable = |name| std::env::var_os(name).unwrap_or_default();
    io::stdout().is_terminal() && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb"
}

/// `style` is an SGR code, such as [`RED`].
pub fn paint(style: u8, text: &str) -> String {
    if wants_color() { format!("\x1b[{style}m{text}\x1b[0m") } else { text.to_owned() }
}

pub fn diff_line(line: &str) -> String {
    match line.as_bytes().first() {
        Some(b'+') => paint(GREEN, line),
        Some(b'-') => paint(RED, line),
        Some(b'@') => paint(CYAN, line),
        _ => line.to_owned(),
    }
}

/// Returns `None` when the output is no window, and so has no edge.
pub fn window_width() -> Option<usize> {
    let measured = rustix::termios::tcgetwinsize(io::stdout())
        .ok()
        .map(|size| usize::from(size.ws_col))
        .filter(|&width| width > 0);
    measured.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok())
}

/// Returns the user's answer in lower case, which is empty at the end of input.
pub fn ask(question: &str) -> anyhow::Result<String> {
    write!(io::stderr(), "{question} ")?;
    let mut answer = String::new();
    if io::stdin().read_line(&mut answer)? == 0 || !io::stdin().is_terminal() {
        writeln!(io::stderr())?;
    }
    Ok(answer.trim().to_lowercase())
}

pub fn agrees(question: &str) -> anyhow::Result<bool> {
    Ok(matches!(ask(&format!("{question} [y/N]"))?.as_str(), "y" | "yes"))
}
