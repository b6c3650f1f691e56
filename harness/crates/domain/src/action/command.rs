//! `deploy`, `upgrade`, `apply` and `cli`: the `zae-limiter` command.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// A zae-limiter manifest, as the scenario wrote it.
pub type Manifest = Map<String, Value>;

/// How a command ended.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Exit {
    #[schemars(extend("success" = 0))]
    pub exit: i64,
    /// The class of an exception that the command did not catch.
    #[schemars(extend("incidental" = true))]
    pub error: Option<String>,
    /// All that it printed.
    #[schemars(extend("incidental" = true, "free_text" = true))]
    pub output: Option<String>,
    #[schemars(skip)]
    pub detail: Option<String>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Flags {
    /// Such as `--no-aggregator` for `deploy`, or `--force` for `upgrade`.
    #[serde(default)]
    pub flags: Vec<String>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Apply {
    /// A zae-limiter manifest. Its `namespace` defaults to `default`.
    pub manifest: Manifest,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cli {
    /// The stack's name and region are added.
    pub arguments: Vec<Word>,
    /// Passed with `--file`.
    pub manifest: Option<Manifest>,
}

/// Text, or a value that an earlier step kept.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "write text, in quotes if it is a number, or `{ kept: NAME }`"
)]
pub enum Word {
    Text(String),
    Kept { kept: String },
}

impl Cli {
    /// The one that its arguments name.
    pub fn namespace(&self) -> Option<&str> {
        let mut words = self.arguments.iter().filter_map(|word| match word {
            Word::Text(text) => Some(text.as_str()),
            Word::Kept { .. } => None,
        });
        let option = words.find(|word| *word == "-N" || word.starts_with("--namespace"))?;
        match option.split_once('=') {
            Some((_, name)) => Some(name),
            None => words.next(),
        }
    }
}
