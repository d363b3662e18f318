//! The variables with which an agent ends up: those that it was given, and those from its own files.

use std::collections::BTreeMap;

use dotbar_engine::agents::{Agent, Startup, VariableFile};
use dotbar_engine::text;

pub(crate) struct EffectiveVariables {
    agent: &'static dyn Agent,
    pub files: Vec<VariableFile>,
    /// Each value, with the index of its file.
    values: BTreeMap<String, (String, Option<usize>)>,
}

pub(crate) struct FoundVariable<'a> {
    pub name: &'a str,
    pub value: &'a str,
    /// The file that set it, or `None` if the agent was given it.
    pub file: Option<&'a VariableFile>,
}

impl EffectiveVariables {
    pub fn of(agent: &'static dyn Agent, startup: &Startup, given: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut values: BTreeMap<_, _> = given.into_iter().map(|(name, value)| (name, (value, None))).collect();
        let files = agent.variable_files(startup);
        for (index, file) in files.iter().enumerate() {
            for (name, value) in &file.variables {
                if file.overrides || !values.contains_key(name) {
                    values.insert(name.clone(), (value.clone(), Some(index)));
                }
            }
        }
        Self { agent, files, values }
    }

    pub fn get(&self, name: &str) -> Option<FoundVariable<'_>> {
        let (name, (value, index)) = self.values.get_key_value(name)?;
        Some(FoundVariable { name, value, file: index.map(|index| &self.files[index]) })
    }

    /// The variable that names the agent's proxy.
    pub fn proxy(&self) -> Option<FoundVariable<'_>> {
        let names = self.agent.spec().proxy_variables.iter();
        let names = names.flat_map(|pattern| self.values.keys().filter(move |name| text::fits(name, pattern)));
        names.filter_map(|name| self.get(name)).find(|found| !found.value.is_empty())
    }
}
