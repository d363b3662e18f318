//! Which login under `status wrap` shows a process now.

use std::collections::BTreeMap;

use dotbar_engine::process::{self, Environment, Kernel, Process, Table, far_side};
use dotbar_engine::terminals::{Identity, Viewer, outermost};

use crate::client::Route;
use crate::route::{RUN_SESSION, SESSION};

/// A multiplexer may be attached inside itself.
const DEEPEST_NESTING: usize = 3;

pub struct Sight {
    pub route: Route,
    pub window: String,
    pub is_out_of_sight: bool,
}

/// One look at the multiplexers, which asks each server once.
#[derive(Default)]
pub struct Logins {
    viewers: BTreeMap<String, Vec<Viewer>>,
    /// What the look before this found, which stands for a server that does not answer.
    earlier: BTreeMap<String, Vec<Viewer>>,
}

impl Logins {
    pub fn look_again(&mut self) {
        self.earlier = std::mem::take(&mut self.viewers);
    }

    /// A pane has the variables of the login that started its server, so those of the latest client count instead.
    pub fn showing(&mut self, process: &Process, variables: &Environment) -> Option<Sight> {
        self.find(process, variables, DEEPEST_NESTING)
    }

    fn find(&mut self, process: &Process, variables: &Environment, depth: usize) -> Option<Sight> {
        let Some(mut viewers) = self.viewers_of(variables) else {
            let route =
                Route::of(variables).filter(|_| far_side::has(variables) && !is_inherited(process, variables))?;
            return Some(Sight { route, window: String::new(), is_out_of_sight: false });
        };
        let (pane, depth) = (outermost(process).tty?, depth.checked_sub(1)?);
        viewers.retain(|viewer| viewer.pane == pane);
        let with_process = viewers.into_iter().filter_map(|viewer| Some((Kernel.process(viewer.client)?, viewer)));
        let mut clients: Vec<_> = with_process.collect();
        clients.sort_by_key(|(client, viewer)| (viewer.last_active, client.id));
        clients.into_iter().rev().find_map(|(client, Viewer { window, is_out_of_sight, .. })| {
            let outer = self.find(&client, &Kernel.inherited_environment(client.id.pid), depth)?;
            Some(Sight { route: outer.route, window, is_out_of_sight: is_out_of_sight || outer.is_out_of_sight })
        })
    }

    fn viewers_of(&mut self, variables: &Environment) -> Option<Vec<Viewer>> {
        let terminal = Identity::of(variables).terminal();
        let server = terminal.server()?;
        if !self.viewers.contains_key(&server) {
            let found = terminal.viewers()?.unwrap_or_else(|_| self.earlier.remove(&server).unwrap_or_default());
            self.viewers.insert(server.clone(), found);
        }
        self.viewers.get(&server).cloned()
    }
}

/// An `exec` that nobody wrapped has the variables of the container's first process, and so the envelope of another tab.
fn is_inherited(process: &Process, variables: &Environment) -> bool {
    variables.get(RUN_SESSION) == variables.get(SESSION)
        && !Kernel.ancestry(process.id.pid).any(|above| above.id.pid == 1)
}

/// The route of the login that shows this very process. A hook has no terminal, so the nearest process that has one
/// stands for it.
pub fn own_route(variables: &Environment) -> Option<Route> {
    let own = process::own_pid();
    let placed = Kernel.ancestry(own).find(|above| above.tty.is_some()).or_else(|| Kernel.process(own))?;
    Some(Logins::default().showing(&placed, variables)?.route)
}
