//! Where each agent keeps its sessions, by its settings, by our variables and by what running agents have shown.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use dotbar_engine::agents::Agent;
use dotbar_engine::agents::history::{History, Place};
use dotbar_engine::config::Variable;
use dotbar_engine::process::own_variable;
use dotbar_engine::sessions::Session;
use dotbar_engine::{Engine, files, install};

/// For each agent, the places that only a running one told of, each with its settings folder. A project's settings, a
/// flag or one shell's variable can choose a place, and none of those can be seen once the agent has ended.
type Noted = BTreeMap<String, BTreeSet<(PathBuf, Place)>>;

fn noted_file(engine: &Engine) -> PathBuf {
    engine.store.folder.join("history/places.json")
}

fn noted(engine: &Engine) -> Noted {
    files::read_json(&noted_file(engine)).unwrap_or_default()
}

/// A variable as an agent would have it if we launched it.
fn launch_variable(engine: &Engine, agent: &dyn Agent, name: &str) -> Option<String> {
    let configured = engine.config.agents.of(agent.name()).into_iter().flat_map(|settings| settings.environment.iter());
    let value = configured.map(Variable::name_and_value).rfind(|(its, _)| *its == name);
    value.map(|(_, value)| engine.paths.expand_word(value)).or_else(|| own_variable(name))
}

/// Where the agent would look for a session if we launched it with this settings folder.
pub fn at_launch(engine: &Engine, agent: &dyn Agent, format: &dyn History, folder: &Path) -> Option<Place> {
    format.places(&engine.paths.home, folder, &|name| launch_variable(engine, agent, name)).into_iter().next()
}

/// The places of a running session, the one that its agent writes to first.
pub fn of_session(engine: &Engine, format: &dyn History, session: &Session) -> Vec<Place> {
    let (home, owner) = (&engine.paths.home, &session.owner);
    format.places(home, &owner.folder(home), &|name| owner.environment.get(name).map(str::to_owned))
}

/// Every place of the agent, with the settings folder that it belongs to. A place that several folders share comes
/// first with the folder that a launch would use.
pub fn of_agent(engine: &Engine, agent: &dyn Agent, format: &dyn History) -> Vec<(PathBuf, Place)> {
    let (home, at_launch) = (&engine.paths.home, |name: &str| launch_variable(engine, agent, name));
    let mut folders = vec![agent.folder(home, &at_launch)];
    folders.extend(install::known_folders(engine, agent));
    folders.extend(format.profile_folders(home, &at_launch));
    folders.sort_by_cached_key(|folder| !folder.is_dir());
    let mut places = Vec::new();
    for folder in folders {
        let found = [format.places(home, &folder, &at_launch), format.places(home, &folder, &own_variable)];
        places.extend(found.into_iter().flatten().map(|place| (folder.clone(), place)));
    }
    places.extend(noted(engine).remove(agent.name()).unwrap_or_default());
    let mut seen = HashSet::new();
    places.retain(|(_, place)| seen.insert(place.clone()));
    places
}

/// Notes where these sessions are written, so that they are still found when they have ended.
pub fn note(engine: &Engine, running: &[Session]) {
    let shown = running.iter().filter_map(|session| {
        let (agent, home) = (session.owner.agent, &engine.paths.home);
        let format = agent.spec().history.filter(|format| format.session_variable().is_some())?;
        let (folder, file) = (session.owner.folder(home), Path::new(session.facts.transcript()));
        let mut place = of_session(engine, format, session).into_iter().next()?;
        if file.is_absolute() && !place.holds(file) {
            place = Place::new(files::folder_of(file), &[]);
        }
        let is_usual = format.places(home, &folder, &|_| None).contains(&place);
        (!is_usual).then_some((agent.name(), (folder, place)))
    });
    let mut shown = shown.peekable();
    if shown.peek().is_none() {
        return;
    }
    let (mut noted, mut has_news) = (noted(engine), false);
    for (agent, place) in shown {
        has_news |= noted.entry(agent.to_owned()).or_default().insert(place);
    }
    if has_news {
        // Should this fail, the next look tries again.
        files::replace_json(&noted_file(engine), &noted).ok();
    }
}
