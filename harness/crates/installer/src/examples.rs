//! What a build's docstrings, docs and tests pass to its inputs.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::environment;
use base::error::{Context, Result};
use domain::build::Build;
use host::process;

#[derive(Debug, Default, Deserialize)]
pub struct Examples {
    /// As a scenario writes them, by the keyword, key or option that they are passed to.
    pub values: BTreeMap<String, Vec<Value>>,
    /// The text of the file in which its source keeps the maintainer's own uses.
    pub uses: Option<String>,
}

impl Examples {
    /// Puts the plain words that a text quotes before an input's other values.
    pub fn add_quoted(&mut self, word: &str, text: &str) {
        let is_plain = |part: &&str| {
            !part.is_empty()
                && part
                    .chars()
                    .all(|sign| sign.is_alphanumeric() || "_-:".contains(sign))
        };
        let quoted = text
            .split(['\'', '"'])
            .skip(1)
            .step_by(2)
            .filter(is_plain)
            .map(Value::from);
        let values = self.values.entry(word.to_owned()).or_default();
        let new = Vec::from_iter(quoted.filter(|value| !values.contains(value)));
        values.splice(..0, new);
    }
}

/// `callables` has the parameters of each new method, in order, and `words` the other new inputs.
pub fn examples(
    build: &Build,
    callables: &BTreeMap<&str, Vec<&str>>,
    words: &[&str],
    uses_file: &str,
) -> Result<Examples> {
    let wanted = serde_json::json!({
        "sources": build.sources,
        "callables": callables,
        "words": words,
        "uses_file": uses_file,
    });
    let search = environment::module(&build.interpreter, "examples", &build.site());
    let purpose = "look for examples of the candidate's new inputs";
    let printed = process::run(search.stdin_bytes(wanted.to_string()), purpose)?;
    serde_json::from_str(&printed).or_unchecked("cannot read the candidate's examples")
}
