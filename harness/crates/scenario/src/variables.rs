//! `$name`: the matrix, `let`, `each`, and each role's version.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::cast::{Cast, Role};
use crate::mistakes::{Doubts, Readings};
use crate::size::Budget;
use base::error::Result;
use base::source::{Mark, Source};
use base::text;
use base::yaml::{Entry, Node, Shape};
use domain::action::Mistake;
use domain::release::Release;

const MAX_VARIANTS: usize = 1000;
const MAX_DEPTH: usize = 64;
const MULTIPLIERS: &str = "matrix and variables";

/// Plays its steps once for each combination of values, one round after another in the same case.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Each {
    /// Axes, as in a matrix. The last changes fastest.
    #[serde(rename = "of")]
    _of: Map<String, Value>,
    #[serde(rename = "steps")]
    #[schemars(with = "Vec<super::schema::Step>")]
    _steps: Vec<Value>,
}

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
    bound: BTreeMap<&'a str, Binding<'a>>,
    /// Each role's version. None leaves `$role` as it is, until the builds are known.
    roles: BTreeMap<&'a str, Option<String>>,
    /// None once the first pass has paid.
    budget: Cell<Option<Budget>>,
    /// Each `name` and `name.key` that has been replaced.
    read: RefCell<BTreeSet<String>>,
    /// What was found of the axes of each `each`.
    of_rounds: RefCell<Vec<Readings>>,
    /// While an `each`'s axes are read, a name may belong to an axis that has no value yet.
    is_in_axes: Cell<bool>,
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
        return Err(source
            .error(twice.at, format!("`{}` is defined twice", twice.key))
            .hint("actors, let and matrix share their names"));
    }
    let constants = section("let").iter().map(|entry| {
        (
            entry.key.as_str(),
            Binding {
                at: entry.at,
                value: &entry.value,
                siblings: Rc::default(),
            },
        )
    });
    let cells = combinations(section("matrix"), constants.collect(), source)?;
    let roles: BTreeMap<_, _> = section("actors")
        .iter()
        .map(|entry| (entry.key.as_str(), None))
        .collect();
    let share = Budget::share(cells.len(), MULTIPLIERS);
    let variables = |bound| Variables {
        source,
        bound,
        roles: roles.clone(),
        budget: Cell::new(Some(share)),
        read: RefCell::default(),
        of_rounds: RefCell::default(),
        is_in_axes: Cell::new(false),
    };
    Ok(cells
        .into_iter()
        .map(|(labels, bound)| (labels.join(","), variables(bound)))
        .collect())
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
            return Err(source.error(
                axis.at,
                format!("the matrix passes the limit of {MAX_VARIANTS} variants"),
            ));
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
    let listed = axis
        .value
        .items()
        .iter()
        .zip(1..)
        .map(|(value, number)| match &value.shape {
            Shape::Scalar(scalar) => (text::inline(scalar), value),
            _ => (format!("{number}"), value),
        });
    let choices: Vec<_> = listed
        .chain(
            axis.value
                .entries()
                .iter()
                .map(|entry| (entry.key.clone(), &entry.value)),
        )
        .collect();
    let distinct: BTreeSet<_> = choices.iter().map(|(name, _)| name).collect();
    if choices.is_empty() || distinct.len() < choices.len() {
        let error = source.error(
            axis.at,
            format!("the axis `{}` needs one or more distinct values", axis.key),
        );
        return Err(error.hint("write a list, such as [block, allow], or a map of named values"));
    }
    Ok(choices)
}

impl<'a> Variables<'a> {
    /// For the second pass. With an empty cast, any version stands in.
    pub fn of_roles(roles: &'a [Role], cast: &Cast, source: &'a Arc<Source>) -> Self {
        let version = |index: usize| {
            cast.get(index).map_or_else(
                || Release::NEWEST.name().to_owned(),
                |(_, player)| player.own_version(),
            )
        };
        let roles = roles
            .iter()
            .enumerate()
            .map(|(index, role)| (role.name.as_str(), Some(version(index))))
            .collect();
        Self {
            source,
            bound: BTreeMap::new(),
            roles,
            budget: Cell::new(None),
            read: RefCell::default(),
            of_rounds: RefCell::default(),
            is_in_axes: Cell::new(false),
        }
    }

    pub fn substitute(&self, node: &Node) -> Result<Node> {
        self.expand(node, 0)
    }

    pub fn has_read(&self, path: &str) -> bool {
        self.read.borrow().contains(path)
    }

    /// Doubts what was defined and has not been read. If `is_lenient`, a `let` may be spare.
    pub fn examine(&self, anchors: &BTreeSet<Mark>, is_lenient: bool, doubts: &mut Doubts) {
        for readings in self.of_rounds.take() {
            doubts.note_all(readings);
        }
        let read = self.read.borrow();
        let is_number = |node: &&Node| matches!(node.shape, Shape::Scalar(Value::Number(_)));
        // An alias can only follow its anchor, so an anchor lies after the name that holds it.
        let holds_an_anchor = |name_at: Mark, value: &Node| {
            (value.descendants()).any(|node| node.at > name_at && anchors.contains(&node.at))
        };
        for (
            name,
            Binding {
                at,
                value,
                siblings,
            },
        ) in &self.bound
        {
            let prefix = format!("{name}.");
            let keys: Vec<&str> = read
                .iter()
                .filter_map(|path| path.strip_prefix(&prefix))
                .collect();
            // An axis of numbers may serve only to play each case several times.
            let may_be_spare = match &**siblings {
                [] => is_lenient,
                values => keys.is_empty() && values.iter().all(is_number),
            };
            let is_whole = read.contains(*name) || may_be_spare;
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
    }

    /// Only a whole value is replaced, so a variable in a key or inside a text would stay as it is.
    fn refuse_inside(&self, text: &str, at: Mark) -> Result<()> {
        let is_in_a_name = |c: char| c.is_alphanumeric() || "_-".contains(c);
        let mut names = (text.split('$').skip(1)).filter_map(|rest| {
            rest.trim_start_matches('{')
                .split(|c| !is_in_a_name(c))
                .next()
        });
        match names.find(|name| self.bound.contains_key(name) || self.roles.contains_key(name)) {
            Some(name) => {
                let error = self
                    .source
                    .error(at, format!("`${name}` is not replaced here"));
                Err(error
                    .hint("a variable stands for a whole value, never a key or a part of a text"))
            }
            None => Ok(()),
        }
    }

    fn expand(&self, node: &Node, depth: usize) -> Result<Node> {
        if depth > MAX_DEPTH {
            return Err(self
                .source
                .error(
                    node.at,
                    format!("variables nest past the limit of {MAX_DEPTH} levels"),
                )
                .hint("does one refer to itself?"));
        }
        if let Some(mut budget) = self.budget.get() {
            budget.spend_on(node, 1, self.source)?;
            self.budget.set(Some(budget));
        }
        let entry = |entry: &Entry| {
            self.refuse_inside(&entry.key, entry.at)?;
            Ok(Entry {
                key: entry.key.clone(),
                at: entry.at,
                value: self.expand(&entry.value, depth + 1)?,
            })
        };
        Ok(node.with_shape(match &node.shape {
            Shape::Scalar(Value::String(text)) if let Some(path) = text.strip_prefix('$') => {
                return self.look_up(node, path, depth);
            }
            Shape::Map(entries)
                if let [Entry { key, value, .. }] = entries.as_slice()
                    && key == "each"
                    && (value.get("of").is_some() || value.get("steps").is_some()) =>
            {
                Shape::List(self.rounds(value, depth)?)
            }
            Shape::Scalar(value) => {
                self.refuse_inside(value.as_str().unwrap_or_default(), node.at)?;
                Shape::Scalar(value.clone())
            }
            Shape::List(items) => Shape::List(
                items
                    .iter()
                    .map(|item| self.expand(item, depth + 1))
                    .collect::<Result<_>>()?,
            ),
            Shape::Map(entries) => Shape::Map(entries.iter().map(entry).collect::<Result<_>>()?),
        }))
    }

    /// The steps of an `each`, once for each round.
    fn rounds(&self, each: &Node, depth: usize) -> Result<Vec<Node>> {
        each.typed::<Each>(self.source)?;
        let [axes, steps] = ["of", "steps"].map(|key| each.get(key).expect("it has both"));
        if axes.entries().is_empty() || steps.items().is_empty() {
            let error = self.source.error(each.at, "this `each` plays nothing");
            return Err(error.hint("give it an axis in `of`, and some `steps`"));
        }
        let is_taken = |name: &str| self.bound.contains_key(name) || self.roles.contains_key(name);
        if let Some(twice) = axes.entries().iter().find(|axis| is_taken(&axis.key)) {
            let message = format!("`{}` is defined twice", twice.key);
            let error = self.source.error(twice.at, message);
            return Err(error.hint("actors, let, matrix and each share their names"));
        }
        let was_in_axes = self.is_in_axes.replace(true);
        let axes = self.expand(axes, depth + 1)?;
        self.is_in_axes.set(was_in_axes);
        let (mut rounds, mut doubts) = (Vec::new(), Doubts::new(self.source));
        for (_, own) in combinations(axes.entries(), BTreeMap::new(), self.source)? {
            let mut round = Variables {
                source: self.source,
                bound: self.bound.clone(),
                roles: self.roles.clone(),
                budget: self.budget.clone(),
                read: RefCell::default(),
                of_rounds: RefCell::default(),
                is_in_axes: self.is_in_axes.clone(),
            };
            round.bound.extend(own.clone());
            rounds.push(round.expand(steps, depth + 1)?);
            round.bound = own;
            round.examine(&BTreeSet::new(), false, &mut doubts);
            self.budget.set(round.budget.get());
            self.read.borrow_mut().extend(round.read.into_inner());
        }
        self.of_rounds.borrow_mut().push(doubts.into_readings());
        Ok(rounds)
    }

    fn look_up(&self, node: &Node, path: &str, depth: usize) -> Result<Node> {
        let scalar = |value: Value| Ok(node.with_shape(Shape::Scalar(value)));
        let is_last_pass = self.roles.values().any(Option::is_some);
        let (name, key) = path
            .split_once('.')
            .map_or((path, None), |(name, key)| (name, Some(key)));
        if !self.has_read(path) {
            self.read.borrow_mut().insert(path.to_owned());
        }
        match (self.bound.get(name), key) {
            _ if path.starts_with('$') && is_last_pass => scalar(path.into()),
            _ if path.starts_with('$') => Ok(node.clone()),
            _ if let Some(version) = self.roles.get(path) => version
                .clone()
                .map_or_else(|| Ok(node.clone()), |v| scalar(v.into())),
            (Some(binding), None) => self.expand(binding.value, depth + 1),
            (Some(binding), Some(key)) if let Some(value) = binding.value.get(key) => {
                self.expand(value, depth + 1)
            }
            // Another value of the axis has this key, so it is left out here and not misspelt.
            (Some(binding), Some(key))
                if binding
                    .siblings
                    .iter()
                    .any(|sibling| sibling.get(key).is_some()) =>
            {
                scalar(Value::Null)
            }
            (Some(binding), Some(key)) => {
                let keys = binding
                    .value
                    .entries()
                    .iter()
                    .map(|entry| entry.key.as_str());
                Err(self
                    .source
                    .error(node.at, format!("`{name}` has no key `{key}`"))
                    .hint(text::suggest(key, keys)))
            }
            (None, _) if self.is_in_axes.get() => Ok(node.clone()),
            (None, _) => {
                let hint = text::suggest(name, self.bound.keys().chain(self.roles.keys()).copied());
                Err(self
                    .source
                    .error(node.at, format!("unknown variable `${name}`"))
                    .hint(format!("{hint} (write `$$` for a dollar sign)")))
            }
        }
    }
}
