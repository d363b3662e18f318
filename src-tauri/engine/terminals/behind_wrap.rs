//! The terminal of a login under `status wrap`. The host paints that, so nothing is written to it here.

use super::identity::FAR_SIDE;
use super::{Identity, Jump, Kind, Look, Terminal};
use crate::process::Tty;
use crate::{Result, refusal};

pub const KIND: Kind = Kind::new::<BehindWrap>("wrap");

struct BehindWrap;

impl Terminal for BehindWrap {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn detect(identity: &Identity) -> Option<Self> {
        (!identity.get(FAR_SIDE).is_empty()).then_some(Self)
    }

    fn codes(&self, _look: &Look) -> String {
        String::new()
    }

    fn focus(&self, _tty: &Tty) -> Result<Jump> {
        Err(refusal!("its tab is on the host"; "jump to it there"))
    }
}
