//! Which agents the Inbox may answer, and what the user is told of that choice.

use crate::agents::{self, Agent};
use crate::manifest::{Connected, Manifest};
use crate::text;

/// The agents of these folders, each once.
pub fn agents_of(folders: &[Connected]) -> Vec<&'static dyn Agent> {
    agents::ALL.iter().copied().filter(|agent| folders.iter().any(|folder| folder.agent == agent.name())).collect()
}

/// The connected agents that the Inbox may answer or reply to.
pub fn answered(manifest: &Manifest) -> Vec<&'static dyn Agent> {
    let mut agents = agents_of(&manifest.connections);
    agents.retain(|agent| agent.spec().channel.is_some() && manifest.takes_answers(agent.name()));
    agents
}

/// Says so if the agent's release, when this folder was connected, was too old to be answered.
pub fn too_old_for_answers(connected: &Connected) -> Option<String> {
    let spec = agents::named(&connected.agent)?.spec();
    let release = connected.release.filter(|release| *release < spec.first_with_answers)?;
    let [release, first] =
        [release, spec.first_with_answers].map(|[major, minor, patch]| format!("{major}.{minor}.{patch}"));
    Some(format!("{} {release} is answered only in its tab, since answers need {first} or later", spec.display_name))
}

pub fn names(agents: &[&dyn Agent]) -> String {
    text::listed(&agents.iter().map(|agent| agent.display_name()).collect::<Vec<_>>())
}

/// What the preview says of answers for the folders that are being connected.
pub(super) fn notes(before: &Manifest, after: &Manifest, targets: &[Connected]) -> Vec<String> {
    let (reachable, tab_only): (Vec<_>, Vec<_>) =
        agents_of(targets).into_iter().partition(|agent| agent.spec().channel.is_some());
    let (on, off): (Vec<_>, Vec<_>) = reachable.into_iter().partition(|agent| after.takes_answers(agent.name()));
    let mut notes = Vec::new();
    if on.iter().any(|agent| !before.takes_answers(agent.name())) {
        notes.push(format!(
            "Answers will be on for {}: while the app or `status watch` runs, you can answer and reply from the Inbox. The dialog in the tab works as before, and Dotbar decides nothing by itself. A session that is running now may need a restart; `status doctor` names it.",
            names(&on)
        ));
        notes.extend(on.iter().filter_map(|agent| agent.spec().answers_caveat).map(str::to_owned));
    } else if !on.is_empty() {
        notes.push(format!("Answers stay on for {}.", names(&on)));
    }
    let chosen = targets.iter().filter(|target| after.takes_answers(&target.agent));
    notes.extend(chosen.filter_map(too_old_for_answers).map(|note| note + "."));
    if tab_only.iter().any(|agent| after.takes_answers(agent.name()) && !before.takes_answers(agent.name())) {
        notes.push(format!("{} can be read in the Inbox, but not answered there.", names(&tab_only)));
    }
    if off.iter().any(|agent| before.takes_answers(agent.name())) {
        notes.push(format!("Answers will be off for {}. The Inbox still shows what is said and asked.", names(&off)));
    } else if !off.is_empty() {
        notes.push(format!("Answers from the Inbox are off for {}; `--answers` turns them on.", names(&off)));
    }
    notes
}
