//! The login item. `status uninstall` removes it without the app.

use std::path::{Path, PathBuf};

use crate::{Result, files, refusal};

/// The autostart plugin names its Linux entry after this.
pub const NAME: &str = "dotbar";
const LAUNCHD_LABEL: &str = "app.dotbar.login";

pub fn path(home: &Path) -> PathBuf {
    if cfg!(target_os = "macos") {
        home.join(format!("Library/LaunchAgents/{LAUNCHD_LABEL}.plist"))
    } else {
        home.join(format!(".config/autostart/{NAME}.desktop"))
    }
}

/// Whether the item names a program that is gone, as after the app was moved.
pub fn is_stale(home: &Path) -> bool {
    let text = files::read_text(&path(home), files::MIB).ok().flatten().unwrap_or_default();
    let in_plist = || text.split_once("<array><string>")?.1.split('<').next();
    let command = text.lines().find_map(|line| line.strip_prefix("Exec=")).or_else(in_plist).unwrap_or_default();
    let command = command.trim().trim_start_matches('"');
    // The path may hold spaces, and be followed by arguments.
    let mut ends = command.match_indices([' ', '"']).map(|(end, _)| end).chain([command.len()]);
    command.starts_with('/') && !ends.any(|end| Path::new(&command[..end]).is_file())
}

/// The autostart plugin's launch agent has no `KeepAlive`, so on macOS we write our own.
pub fn write_launch_agent(home: &Path, app: &Path) -> Result<()> {
    files::replace_durably(&path(home), launch_agent(&app.to_string_lossy())?.as_bytes(), 0o644)
}

/// launchd starts the app again unless it exited with 0, which is what Quit does.
fn launch_agent(app: &str) -> Result<String> {
    if app.contains("/AppTranslocation/") || app.starts_with("/Volumes/") {
        return Err(refusal!(
            "Dotbar is running from a temporary place";
            "move it to Applications with Finder, then choose Start at login"
        ));
    }
    let app = crate::text::escape_markup(app);
    Ok(format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>{LAUNCHD_LABEL}</string>
  <key>ProgramArguments</key><array><string>{app}</string></array>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>LimitLoadToSessionType</key><string>Aqua</string>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
"#
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_item_whose_program_has_gone_is_stale() {
        let home = tempfile::tempdir().unwrap();
        let app = home.path().join("My Apps/dotbar");
        assert!(!is_stale(home.path()));
        for item in [launch_agent("@").unwrap(), "[Desktop Entry]\nExec=@ \n".into(), "Exec=\"@\" panel".into()] {
            files::replace_quickly(&path(home.path()), item.replace('@', app.to_str().unwrap()).as_bytes()).unwrap();
            assert!(is_stale(home.path()), "{item}");
            files::replace_quickly(&app, b"").unwrap();
            assert!(!is_stale(home.path()), "{item}");
            files::remove(&app).unwrap();
        }
    }

    #[test]
    fn the_launch_agent_restarts_after_a_crash_only_and_holds_the_path_as_text() {
        let plist = launch_agent("/Apps/R&D <x>/dotbar").unwrap();
        assert!(plist.contains("<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>"));
        assert!(plist.contains("<string>/Apps/R&amp;D &lt;x&gt;/dotbar</string>"));
        assert!(launch_agent("/private/var/folders/x/AppTranslocation/1/d/Dotbar.app").is_err());
    }
}
