//! A maintainer's own uses of new inputs: a few ordinary steps for each.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{parse_document, passed_on};
use base::error::Result;
use base::source::Source;
use base::yaml::{Entry, Node, Shape};
use domain::action::{Action, Verb};

/// At the top of the candidate's source.
pub const FILE: &str = "zae-compat-uses.yaml";

/// Each step's kind and keys, by the name that follows `new/`.
pub type Uses = BTreeMap<String, Vec<(Verb, Value)>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "format")]
    _format: Option<u64>,
    #[serde(rename = "uses")]
    _uses: BTreeMap<String, Vec<Value>>,
}

pub fn parse(source: &Arc<Source>) -> Result<Uses> {
    let document = parse_document(source)?;
    document.typed::<File>(source)?;
    let uses = document.get("uses").into_iter().flat_map(Node::entries);
    uses.map(|named| {
        if named.value.items().is_empty() {
            return Err(source.error(named.at, format!("the use `{}` has no step", named.key)));
        }
        let steps = named.value.items().iter().map(|node| step(node, source));
        Ok((named.key.clone(), steps.collect::<Result<_>>()?))
    })
    .collect()
}

fn step(node: &Node, source: &Arc<Source>) -> Result<(Verb, Value)> {
    let [entry] = node.entries() else {
        return Err(source.error(node.at, "a step is one verb with its keys under it"));
    };
    let mut entry = entry.clone();
    if entry.key == "wait" && entry.value.text().is_some() {
        let span = Entry {
            key: "for".to_owned(),
            ..entry.clone()
        };
        entry.value.shape = Shape::Map(vec![span]);
    }
    // The candidate takes every step.
    entry.value.take("by");
    passed_on::gather(&entry.key, &mut entry.value, &[]);
    let keys = Some(entry.value.to_json()).filter(Value::is_object);
    let action: Action = node.with_shape(Shape::Map(vec![entry])).typed(source)?;
    Ok((action.verb(), keys.unwrap_or(json!({}))))
}
