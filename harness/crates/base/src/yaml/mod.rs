//! YAML as a tree that remembers where each value was written.

mod typed;

use std::fmt;
use std::sync::Arc;

use serde::de::{self, DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_path_to_error::Segment;
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{Location, Spanned, Tagged, UserMessageFormatter};

use crate::error::{Error, Result};
use crate::source::{Mark, Source};
use crate::text;

const MAX_DEPTH: usize = 32;
const MAX_VALUES: usize = 100_000;
/// Of keys and values, however a file multiplies them.
pub const MAX_TEXT_MIB: usize = 32;

#[derive(Debug, Clone)]
pub struct Node {
    pub shape: Shape,
    pub tag: Option<String>,
    pub at: Mark,
}

#[derive(Debug, Clone)]
pub enum Shape {
    Scalar(Value),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Debug, Clone)]
pub struct Entry {
    pub key: String,
    pub at: Mark,
    pub value: Node,
}

pub fn parse(source: &Arc<Source>) -> Result<Node> {
    let mut options = serde_saphyr::options! { strict_booleans: true };
    options.budget = serde_saphyr::budget! { max_depth: MAX_DEPTH, max_nodes: MAX_VALUES, max_total_scalar_bytes: MAX_TEXT_MIB << 20 };
    // Above the budget, which counts what aliases repeat too, so that the budget is what refuses.
    options.alias_limits.max_total_replayed_events = 4 * MAX_VALUES;
    serde_saphyr::from_str_with_options(&source.text, options).map_err(|error| {
        let at = error.location().map_or(Mark { line: 1, column: 1 }, mark);
        let said = error.without_snippet().render_with_formatter(&UserMessageFormatter);
        match error.budget_breach() {
            Some(BudgetBreach::Depth { .. }) => {
                source.error(at, format!("nesting passes the limit of {MAX_DEPTH} levels"))
            }
            Some(BudgetBreach::ScalarBytes { .. } | BudgetBreach::RecordedAnchorBytes { .. }) => {
                source.error(at, format!("the file passes the limit of {MAX_TEXT_MIB} MiB of text, aliases included"))
            }
            Some(_) => source.error(at, format!("the file passes the limit of {MAX_VALUES} values, aliases included")),
            None if let Some(line) = source.text.lines().position(|line| line.contains(":\u{a0}")) => source
                .error(Mark { line: line + 1, column: 1 }, "a no-break space follows a colon on this line")
                .hint("replace it with an ordinary space"),
            None => source
                .error(at, format!("this is not valid YAML: {said}"))
                .hint("check the indentation and brackets, and quote text that starts with a sign such as > or *"),
        }
    })
}

fn mark(location: Location) -> Mark {
    Mark {
        line: location.line() as usize,
        column: location.column() as usize,
    }
}

impl Node {
    pub fn with_shape(&self, shape: Shape) -> Self {
        Self {
            shape,
            tag: None,
            at: self.at,
        }
    }

    pub fn text(&self) -> Option<&str> {
        match &self.shape {
            Shape::Scalar(value) => value.as_str(),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.shape, Shape::Scalar(Value::Null))
    }

    pub fn items(&self) -> &[Node] {
        match &self.shape {
            Shape::List(items) => items,
            _ => &[],
        }
    }

    pub fn entries(&self) -> &[Entry] {
        match &self.shape {
            Shape::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.value)
    }

    fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().find(|entry| entry.key == key)
    }

    /// This node and every node inside it, in the order of the file.
    pub fn descendants(&self) -> impl Iterator<Item = &Node> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            let node = waiting.pop()?;
            let values = node.entries().iter().map(|entry| &entry.value);
            waiting.extend(values.chain(node.items()).rev());
            Some(node)
        })
    }

    /// Where a key of this map is written, or else the map.
    pub fn key_at(&self, key: &str) -> Mark {
        self.entry(key).map_or(self.at, |entry| entry.at)
    }

    /// Removes a key, and returns its value unless that is null.
    pub fn take(&mut self, key: &str) -> Option<Node> {
        let Shape::Map(entries) = &mut self.shape else {
            return None;
        };
        let index = entries.iter().position(|entry| entry.key == key)?;
        Some(entries.remove(index).value).filter(|value| !value.is_null())
    }

    pub fn to_json(&self) -> Value {
        match &self.shape {
            Shape::Scalar(value) => value.clone(),
            Shape::List(items) => items.iter().map(Self::to_json).collect(),
            Shape::Map(entries) => entries
                .iter()
                .map(|e| (e.key.clone(), e.value.to_json()))
                .collect(),
        }
    }

    /// Reads this node as a `T`. An error points at the key or value that is wrong.
    pub fn typed<T: DeserializeOwned>(&self, source: &Arc<Source>) -> Result<T> {
        serde_path_to_error::deserialize(self).map_err(|failure| {
            let message = failure.inner().to_string();
            let (mut node, mut key_at) = (self, self.at);
            for segment in failure.path() {
                match segment {
                    Segment::Seq { index } => node = node.items().get(*index).unwrap_or(node),
                    Segment::Map { key } | Segment::Enum { variant: key } => {
                        if let Some(entry) = node.entry(key) {
                            (node, key_at) = (&entry.value, entry.at);
                        }
                    }
                    Segment::Unknown => {}
                }
            }
            reword(source, &message, node, key_at)
        })
    }
}

/// Puts serde's complaint in the words of someone who writes YAML.
fn reword(source: &Arc<Source>, message: &str, node: &Node, key_at: Mark) -> Error {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    let is_number = matches!(node.shape, Shape::Scalar(Value::Number(_)));
    match quoted.as_slice() {
        [wrong, known @ ..] if message.starts_with("unknown field") => source
            .error(key_at, format!("unknown key `{wrong}`"))
            .hint(text::suggest(wrong, known.iter().copied())),
        [wrong, known @ ..] if message.starts_with("unknown variant") => source
            .error(node.at, format!("unknown name `{wrong}`"))
            .hint(text::suggest(wrong, known.iter().copied())),
        [missing] if message.starts_with("missing field") => source
            .error(node.at, format!("the key `{missing}` is missing"))
            .hint(format!("add `{missing}:` here")),
        _ if is_number && message.ends_with("expected a string") => unquoted_number(source, node),
        _ => {
            let message = message.replace("sequence", "list");
            let message = message.replace("expected struct ", "expected the keys of ");
            (source.error(node.at, message))
                .hint("`zae-compat schema` prints every key and its type")
        }
    }
}

pub fn unquoted_number(source: &Arc<Source>, node: &Node) -> Error {
    let number = node.to_json();
    let message = format!("YAML reads this as the number {number}, but text is needed");
    (source.error(node.at, message)).hint("put it in quotes, as in \"0.10\"")
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spanned = Spanned::<Tagged<Shape>>::deserialize(deserializer)?;
        let Tagged(shape, tag) = spanned.value;
        Ok(Self {
            shape,
            tag,
            at: mark(spanned.defined),
        })
    }
}

impl<'de> Deserialize<'de> for Shape {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ShapeVisitor)
    }
}

struct ShapeVisitor;

macro_rules! visit_scalars {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E: de::Error>(self, value: $type) -> Result<Shape, E> {
            Ok(Shape::Scalar(value.into()))
        }
    )*};
}

impl<'de> Visitor<'de> for ShapeVisitor {
    type Value = Shape;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a YAML value")
    }

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E: de::Error>(self) -> Result<Shape, E> {
        Ok(Shape::Scalar(Value::Null))
    }

    fn visit_none<E: de::Error>(self) -> Result<Shape, E> {
        self.visit_unit()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Shape, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Shape::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Shape, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, value)) = map.next_entry::<Spanned<String>, Node>()? {
            entries.push(Entry {
                key: key.value,
                at: mark(key.defined),
                value,
            });
        }
        Ok(Shape::Map(entries))
    }
}
