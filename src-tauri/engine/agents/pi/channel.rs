//! Our extension gives a prompt. A dialog belongs to the extension that opened it, and no other can close it.

use serde_json::json;

use super::Pi;
use crate::agents::channel::{Channel, Possible, Reach};
use crate::agents::extensions;
use crate::agents::request::{Answer, Request};
use crate::{Error, Result};

const ONLY_IN_TAB: &str = "This agent takes the answer to a dialog only in its tab.";

impl Channel for Pi {
    fn can_answer(&self, _reach: &Reach, _thread: &str, _request: &Request) -> Possible {
        Err(ONLY_IN_TAB)
    }

    fn answer(&self, _reach: &Reach, _request: &Request, _answer: &Answer) -> Result<()> {
        Err(Error::refused(ONLY_IN_TAB))
    }

    fn can_reply(&self, reach: &Reach) -> Possible {
        extensions::is_listening(reach)
    }

    fn reply(&self, reach: &Reach, text: &str) -> Result<()> {
        extensions::deliver(reach, json!({"text": text}))
    }
}
