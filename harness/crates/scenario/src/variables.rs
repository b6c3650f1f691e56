//! `$name`: the matrix, `let` and `each`. `$role` and `$$` stay as they are until the builds are known.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value;

use crate::mistakes::{Doubts, Mistake};
use crate::schema::Each;
use crate::size::Budget;
use base::error::{Error, Result};
use base::source::{Mark, Source};
use base::text;
use base::yaml::{Entry, Node, Shape};

const MAX_VARIANTS: usize = 1000;
const MAX_DEPTH: usize = 64;
const MULTIPLIERS: &str = "matrix and variables";

/// A value for each of some axes, and the label of each choice.
type Combination<'a> = (Vec<String>, BTreeMap<&'a str, Binding<'a>>);

/// A value, and the others that its axis has.
#[derive(Clone)]
struct Binding<'a> {
    /// Of its name.
    at: Mark,
    value: &'a Node,
    siblings: Rc<[&'a Node]>,
}

pub struct Variables<'a> {
    source: &'a Arc<Source>,
    actors: &'a [Entry],
    bound: BTreeMap<&'a str, Binding<'a>>,
    budget: Budget,
    /// Each `name` and `name.key` that has been replaced.
    read: BTreeSet<String>,
    doubts: Doubts,
    /// While an `each`'s axes are read, a name may belong to an axis that has no value yet.
    is_in_axes: bool,
}

/// One set of variables for each cell of the matrix, with the cell's label.
pub fn cross<'a>(
    document: &'a Node,
    source: &'a Arc<Source>,
) -> Result<Vec<(String, Variables<'a>)>> {
    let section = |key| document.get(key).map(Node::entries).unwrap_or_default();
    let mut names = ["actors", "let", "matrix"].into_iter().flat_map(section);
    let mut seen = BTreeSet::new();
    if let Some(twice) = names.find(|entry| !seen.insert(&entry.key)) {
        return Err(defined_twice(twice, source));
    }
    let constants = section("let").iter().map(|Entry { key, at, value }| {
        let (at, siblings) = (*at, Rc::default());
        (
            key.as_str(),
            Binding {
                at,
                value,
                siblings,
            },
        )
    });
    let cells = combinations(section("matrix"), constants.collect(), source)?;
    let budget = Budget::share(cells.len(), MULTIPLIERS);
    let variables = |bound| Variables {
        source,
        actors: section("actors"),
        bound,
        budget,
        read: BTreeSet::new(),
        doubts: Doubts::default(),
        is_in_axes: false,
    };
    let labelled = |(labels, bound): Combination<'a>| (labels.join(","), variables(bound));
    Ok(cells.into_iter().map(labelled).collect())
}

fn defined_twice(name: &Entry, source: &Arc<Source>) -> Error {
    let error = source.error(name.at, format!("`{}` is defined twice", name.key));
    error.hint("actors, let, matrix and each share their names")
}

fn combinations<'a>(
    axes: &'a [Entry],
    constants: BTreeMap<&'a str, Binding<'a>>,
    source: &Arc<Source>,
) -> Result<Vec<Combination<'a>>> {
    let (mut count, mut read_axes) = (1, Vec::new());
    for axis in axes {
        let choices = choices(axis, source)?;
        count *= choices.len();
        if count > MAX_VARIANTS {
            let message = format!("the matrix passes the limit of {MAX_VARIANTS} variants");
            return Err(source.error(axis.at, message));
        }
        let siblings: Rc<[&Node]> = choices.iter().map(|(_, value)| *value).collect();
        read_axes.push((axis, choices, siblings));
    }
    let cell = |index: usize| {
        // Each cell has a label, and a binding of every name.
        let mut budget = Budget::share(count, MULTIPLIERS);
        (constants.values()).try_for_each(|constant| budget.spend(1, 0, constant.at, source))?;
        let (mut labels, mut bound, mut stride) = (Vec::new(), constants.clone(), count);
        for (axis, choices, siblings) in &read_axes {
            stride /= choices.len();
            let (name, value) = &choices[index / stride % choices.len()];
            budget.spend(1, axis.key.len() + name.len(), axis.at, source)?;
            labels.push(format!("{}={name}", axis.key));
            let binding = Binding {
                at: axis.at,
                value,
                siblings: siblings.clone(),
            };
            bound.insert(axis.key.as_str(), binding);
        }
        Ok((labels, bound))
    };
    (0..count).map(cell).collect()
}

/// The places of the values that an alias repeats.
pub fn anchors(document: &Node) -> BTreeSet<Mark> {
    let mut seen = BTreeSet::new();
    let places = document.descendants().map(|node| node.at);
    places.filter(|at| !seen.insert(*at)).collect()
}

fn choices<'a>(axis: &'a Entry, source: &Arc<Source>) -> Result<Vec<(String, &'a Node)>> {
    let listed = (axis.value.items().iter().zip(1..)).map(|(value, number)| match &value.shape {
        Shape::Scalar(scalar) => (text::inline(scalar), value),
        _ => (format!("{number}"), value),
    });
    let named = (axis.value.entries().iter()).map(|entry| (entry.key.clone(), &entry.value));
    let choices: Vec<_> = listed.chain(named).collect();
    let distinct: BTreeSet<_> = choices.iter().map(|(name, _)| name).collect();
    if choices.is_empty() || distinct.len() < choices.len() {
        let message = format!("the axis `{}` needs one or more distinct values", axis.key);
        let hint = "write a list, such as [block, allow], or a map of named values";
        return Err(source.error(axis.at, message).hint(hint));
    }
    Ok(choices)
}

impl Variables<'_> {
    pub fn substitute(&mut self, node: &Node) -> Result<Node> {
        self.expand(node, 0)
    }

    pub fn has_read(&self, path: &str) -> bool {
        self.read.contains(path)
    }

    /// Doubts what was defined and has not been read. If `is_lenient`, a `let` may be spare.
    pub fn into_doubts(self, anchors: &BTreeSet<Mark>, is_lenient: bool) -> Doubts {
        let mut doubts = self.doubts;
        let is_number = |node: &&Node| matches!(node.shape, Shape::Scalar(Value::Number(_)));
        // An alias can only follow its anchor, so an anchor lies after the name that holds it.
        let holds_an_anchor = |name_at: Mark, value: &Node| {
            (value.descendants()).any(|node| node.at > name_at && anchors.contains(&node.at))
        };
        for (name, binding @ Binding { at, value, .. }) in &self.bound {
            let prefix = format!("{name}.");
            let keys = Vec::from_iter(
                self.read
                    .iter()
                    .filter_map(|path| path.strip_prefix(&prefix)),
            );
            // An axis of numbers may serve only to play each case several times.
            let may_be_spare = match &*binding.siblings {
                [] => is_lenient,
                values => keys.is_empty() && values.iter().all(is_number),
            };
            let is_whole = self.read.contains(*name) || may_be_spare;
            let is_spare = !is_whole && keys.is_empty() && !holds_an_anchor(*at, value);
            let doubt = is_spare
                .then(|| Mistake::new(format!("nothing reads `${name}`"), "use it, or remove it"));
            doubts.note("variable", *at, doubt);
            let is_by_keys = !is_whole && !keys.is_empty();
            let has_no_keys = match &value.shape {
                Shape::Scalar(scalar) => !scalar.is_null(),
                Shape::List(items) => !items.is_empty(),
                Shape::Map(_) => false,
            };
            let doubt = (is_by_keys && has_no_keys).then(|| {
                let message = format!("`${name}` is read by its keys, and this value has none");
                Mistake::new(message, format!("write a map with `{}`", keys.join("`, `")))
            });
            doubts.note("variable's value", value.at, doubt);
            for Entry { key, at, value } in value.entries() {
                let is_spare =
                    is_by_keys && !keys.contains(&key.as_str()) && !holds_an_anchor(*at, value);
                let doubt = is_spare.then(|| {
                    let message = format!("nothing reads `${name}.{key}`");
                    Mistake::new(message, text::suggest(key, keys.iter().copied()))
                });
                doubts.note("variable's key", *at, doubt);
            }
        }
        doubts
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let roles = self.actors.iter().map(|role| role.key.as_str());
        self.bound.keys().copied().chain(roles)
    }

    fn is_role(&self, name: &str) -> bool {
        self.actors.iter().any(|role| role.key == name)
    }

    fn is_defined(&self, name: &str) -> bool {
        self.bound.contains_key(name) || self.is_role(name)
    }

    /// Only a whole value is replaced, so a variable in a key or inside a text would stay as it is.
    fn refuse_inside(&self, text: &str, at: Mark) -> Result<()> {
        let ends_a_name = |c: char| !c.is_alphanumeric() && !"_-".contains(c);
        let rests = text.split('$').skip(1);
        let mut names =
            rests.filter_map(|rest| rest.trim_start_matches('{').split(ends_a_name).next());
        let Some(name) = names.find(|name| self.is_defined(name)) else {
            return Ok(());
        };
        let message = format!("`${name}` is not replaced here");
        let hint = "a variable stands for a whole value, never a key or a part of a text";
        Err(self.source.error(at, message).hint(hint))
    }

    fn expand(&mut self, node: &Node, depth: usize) -> Result<Node> {
        if depth > MAX_DEPTH {
            let message = format!("variables nest past the limit of {MAX_DEPTH} levels");
            let error = self.source.error(node.at, message);
            return Err(error.hint("does one refer to itself?"));
        }
        self.budget.spend_on(node, 1, self.source)?;
        if let Some(path) = node.text().and_then(|text| text.strip_prefix('$')) {
            return self.look_up(node, path, depth);
        }
        if let [Entry { key, value, .. }] = node.entries()
            && key == "each"
            && (value.get("of").is_some() || value.get("steps").is_some())
        {
            return Ok(node.with_shape(Shape::List(self.rounds(value, depth)?)));
        }
        self.refuse_inside(node.text().unwrap_or_default(), node.at)?;
        for entry in node.entries() {
            self.refuse_inside(&entry.key, entry.at)?;
        }
        map_inner(node, |inner| self.expand(inner, depth + 1))
    }

    /// The steps of an `each`, once for each round.
    fn rounds(&mut self, each: &Node, depth: usize) -> Result<Vec<Node>> {
        each.typed::<Each>(self.source)?;
        let [axes, steps] = ["of", "steps"].map(|key| each.get(key).expect("it has both"));
        if axes.entries().is_empty() || steps.items().is_empty() {
            let error = self.source.error(each.at, "this `each` has no step");
            return Err(error.hint("give it an axis in `of`, and some `steps`"));
        }
        if let Some(twice) = (axes.entries().iter()).find(|axis| self.is_defined(&axis.key)) {
            return Err(defined_twice(twice, self.source));
        }
        let was_in_axes = std::mem::replace(&mut self.is_in_axes, true);
        let axes = self.expand(axes, depth + 1)?;
        self.is_in_axes = was_in_axes;
        let mut rounds = Vec::new();
        for (_, values) in combinations(axes.entries(), BTreeMap::new(), self.source)? {
            let mut round = Variables {
                bound: self.bound.clone(),
                read: BTreeSet::new(),
                doubts: Doubts::default(),
                ..*self
            };
            round.bound.extend(values.clone());
            rounds.push(round.expand(steps, depth + 1)?);
            self.budget = round.budget;
            self.read.extend(round.read.iter().cloned());
            round.bound = values;
            (self.doubts).absorb(round.into_doubts(&BTreeSet::new(), false));
        }
        Ok(rounds)
    }

    fn look_up(&mut self, node: &Node, path: &str, depth: usize) -> Result<Node> {
        self.read.insert(path.to_owned());
        if path.starts_with('$') || self.is_role(path) {
            return Ok(node.clone());
        }
        let (name, key) = path.split_once('.').unzip();
        let name = name.unwrap_or(path);
        let Some(Binding {
            value, siblings, ..
        }) = self.bound.get(name).cloned()
        else {
            if self.is_in_axes {
                return Ok(node.clone());
            }
            let hint = text::suggest(name, self.names()) + " (write `$$` for a dollar sign)";
            let message = format!("unknown variable `${name}`");
            return Err(self.source.error(node.at, message).hint(hint));
        };
        match key {
            None => self.expand(value, depth + 1),
            Some(key) if let Some(value) = value.get(key) => self.expand(value, depth + 1),
            // Another value of the axis has this key, so it is left out here and not misspelt.
            Some(key) if siblings.iter().any(|sibling| sibling.get(key).is_some()) => {
                Ok(node.with_shape(Shape::Scalar(Value::Null)))
            }
            Some(key) => {
                let hint = text::suggest(key, value.entries().iter().map(|entry| &*entry.key));
                let message = format!("`{name}` has no key `{key}`");
                Err(self.source.error(node.at, message).hint(hint))
            }
        }
    }
}

/// The same node, with each of its items or values replaced.
fn map_inner(node: &Node, mut replace: impl FnMut(&Node) -> Result<Node>) -> Result<Node> {
    Ok(node.with_shape(match &node.shape {
        Shape::Scalar(_) => node.shape.clone(),
        Shape::List(items) => Shape::List(items.iter().map(replace).collect::<Result<_>>()?),
        Shape::Map(entries) => {
            let entries = entries.iter().map(|Entry { key, at, value }| {
                let (key, at) = (key.clone(), *at);
                replace(value).map(|value| Entry { key, at, value })
            });
            Shape::Map(entries.collect::<Result<_>>()?)
        }
    }))
}

/// The second pass: `$role` becomes its version, and `$$` a dollar sign.
pub fn with_versions(node: &Node, version_of: &impl Fn(&str) -> Option<String>) -> Result<Node> {
    let Some(name) = node.text().and_then(|text| text.strip_prefix('$')) else {
        return map_inner(node, |inner| with_versions(inner, version_of));
    };
    let text = version_of(name).unwrap_or_else(|| name.to_owned());
    Ok(node.with_shape(Shape::Scalar(text.into())))
}
