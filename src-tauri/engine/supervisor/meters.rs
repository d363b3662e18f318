//! Keeps usage up to date, and reads a transcript for it only when that has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::changes::{Signature, signature};
use crate::sessions::Session;
use crate::status::{Accounts, WrittenUsage};
use crate::{Engine, clock};

#[derive(Default)]
pub struct Meters {
    /// What each transcript said, under its path.
    written: BTreeMap<String, (Signature, WrittenUsage)>,
    pub accounts: Accounts,
    /// When the next window resets.
    pub recheck_ms: Option<i64>,
}

impl Meters {
    /// Gives its usage to each session that has been read anew. With `may_write`, new limits are saved.
    pub fn measure<'a>(&mut self, engine: &Engine, sessions: impl Iterator<Item = &'a mut Session>, may_write: bool) {
        for session in sessions.filter(|session| session.written_usage.is_none()) {
            session.written_usage = Some(self.read(engine, session, may_write));
        }
        self.recheck_ms = self.accounts.recheck_ms(clock::now().ms);
    }

    pub fn forget_all_but<'a>(&mut self, sessions: impl Iterator<Item = &'a Session>) {
        let in_use: BTreeSet<_> = sessions.map(|session| session.facts.transcript()).collect();
        self.written.retain(|path, _| in_use.contains(path.as_str()));
    }

    fn read(&mut self, engine: &Engine, session: &Session, may_write: bool) -> WrittenUsage {
        let path = session.facts.transcript();
        let Some(now) = Some(Path::new(path)).filter(|path| path.is_absolute()).map(signature) else {
            return WrittenUsage::default();
        };
        if let Some((_, known)) = self.written.get(path).filter(|(then, _)| *then == now) {
            return known.clone();
        }
        let usage = session.usage();
        if let Some(account) = usage.limits.clone().map(|limits| session.owner.account(&engine.paths.home, limits))
            && self.accounts.offer(account.clone(), clock::now())
            && may_write
        {
            engine.store.note_limits(account);
        }
        self.written.insert(path.to_owned(), (now, usage.clone()));
        usage
    }

    /// Takes in what hooks and earlier supervisors have saved.
    pub fn load_limits(&mut self, engine: &Engine) {
        for account in engine.store.limits().iter() {
            self.accounts.offer(account.clone(), clock::now());
        }
    }
}
