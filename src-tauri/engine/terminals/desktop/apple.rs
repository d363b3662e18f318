//! Terminal.app runs a `.command` file that it is asked to open, which needs no consent. No script can make it open a tab.

use std::process::Command;
use std::time::Duration;

use super::build::{self, Builder};
use super::launcher::Launcher;
use super::{Desktop, Restored, spawn};
use crate::terminals::Jump;
use crate::terminals::OpenIn;
use crate::terminals::layout::{Start, Window};
use crate::{Result, child};

pub struct Apple;

impl Builder for Apple {
    type Pane = ();

    fn tab(&mut self, title: &str, start: &Start) -> Result<()> {
        let launcher = Launcher::of(start, title)?;
        let mut open = Command::new(child::find_system("open")?);
        open.args(["-b", "com.apple.Terminal", &launcher.path()]);
        child::run(spawn::without_callers_variables(&mut open), Duration::from_secs(20)).map(|_| launcher.leave())
    }

    fn show(&mut self, (): &()) -> Result<Jump> {
        Ok(Jump::Exact)
    }
}

impl Desktop for Apple {
    fn name(&self) -> String {
        "terminal".to_owned()
    }

    fn open(&self, start: &Start, _open_in: OpenIn) -> Result<Jump> {
        build::open(&mut Self, start)
    }

    fn restore(&self, window: &Window<Start>) -> Result<Restored> {
        Ok(build::restore(&mut Self, window)?
            .noting("Terminal opened a window for each pane; Window → Merge All Windows makes them tabs"))
    }
}
