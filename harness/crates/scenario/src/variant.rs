//! The cells of a scenario's matrix.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::json;

use crate::Header;
use crate::cast::{self, Cast, Condition, Role, Versions};
use crate::mistakes::{Doubts, matcher, spelling};
use crate::variables::{self, Variables};
use crate::{invariants, steps};
use base::error::Result;
use base::source::Source;
use base::yaml::Node;

/// One cell of the matrix.
#[derive(Debug)]
pub struct Variant {
    /// Such as `mode=block,path=fast`. Empty without a matrix.
    pub label: String,
    pub(super) roles: Vec<Role>,
    steps: Steps,
    pub(super) breaks: Option<Node>,
}

#[derive(Debug)]
enum Steps {
    Expanded(Node),
    /// Those of this cell of the document, with their variables still in them.
    Unread(Arc<Node>, usize),
}

/// Reads only the roles. Most commands play few of the built-in scenarios, and a test has read them all.
pub fn skim(document: &Node, _: &Header, source: &Arc<Source>) -> Result<Vec<Variant>> {
    let shared = Arc::new(document.clone());
    let cells = variables::cross(document, source)?.into_iter().enumerate();
    let variant = |(cell, (label, mut variables))| {
        let steps = Steps::Unread(shared.clone(), cell);
        Variant::new(label, steps, document, &mut variables, source)
    };
    cells.map(variant).collect()
}

fn part(document: &Node, key: &str, variables: &mut Variables) -> Result<Option<Node>> {
    let node = document.get(key);
    node.map(|node| variables.substitute(node)).transpose()
}

fn steps_in(document: &Node, variables: &mut Variables) -> Result<Node> {
    Ok(part(document, "steps", variables)?.expect("the header has steps"))
}

/// Reads each cell of the matrix once with no builds, so that a mistake is found even if no build fits.
pub fn examine(document: &Node, header: &Header, source: &Arc<Source>) -> Result<Vec<Variant>> {
    spelling::refuse_blanks(document, source)?;
    let anchors = variables::anchors(document);
    let (mut variants, mut doubts) = (Vec::new(), Doubts::default());
    for (label, mut variables) in variables::cross(document, source)? {
        let steps = Steps::Expanded(steps_in(document, &mut variables)?);
        let variant = Variant::new(label, steps, document, &mut variables, source)?;
        let condition = variant.condition(const { &Cast::new() }, source);
        let read = variant.read(&condition, header, &mut doubts)?;
        if let Some(breaks) = &variant.breaks {
            invariants::read_breaks(breaks, &condition)?;
            let count = json!({"type": "integer", "minimum": 0, "success": 0});
            for size in breaks.items().iter().filter_map(|one| one.get("by")) {
                matcher::check(size, &count, source, &mut doubts)?;
            }
        }
        if !header.generated {
            doubts.examine(&read.written, condition.builds_are_known());
        }
        // A scenario must name an actor even if only the harness takes steps.
        let some_act = read.notes.iter().any(|note| note.by.is_some());
        condition.examine_roles(some_act && !header.tolerant, &mut doubts);
        for role in (variant.roles.iter()).filter(|role| variables.has_read(&role.name)) {
            condition.note_use_of(&role.name, &mut doubts);
        }
        doubts.absorb(variables.into_doubts(&anchors, header.tolerant));
        variants.push(variant);
    }
    if !header.generated {
        doubts.conclude(source)?;
    }
    Ok(variants)
}

impl Variant {
    fn new(
        label: String,
        steps: Steps,
        document: &Node,
        variables: &mut Variables,
        source: &Arc<Source>,
    ) -> Result<Self> {
        let actors = part(document, "actors", variables)?.expect("the header has actors");
        Ok(Self {
            label,
            roles: cast::read_roles(&actors, source)?,
            steps,
            breaks: part(document, "breaks", variables)?,
        })
    }

    /// The places in a version combination of the roles that name one release.
    pub fn pinned_roles(&self) -> impl Iterator<Item = usize> {
        (0..self.roles.len()).filter(|index| self.roles[*index].pinned().is_some())
    }

    pub fn versions_of(&self, role: &str) -> Option<&Versions> {
        let found = self.roles.iter().find(|other| other.name == role);
        found?.versions()
    }

    /// Whether the builds of a run decide who plays it.
    pub fn has_an_open_role(&self) -> bool {
        self.roles.iter().any(Role::is_open)
    }

    pub(super) fn condition<'a>(
        &'a self,
        cast: &'a Cast,
        source: &'a Arc<Source>,
    ) -> Condition<'a> {
        let roles = &self.roles;
        Condition {
            roles,
            cast,
            source,
        }
    }

    pub(super) fn read(
        &self,
        condition: &Condition,
        header: &Header,
        doubts: &mut Doubts,
    ) -> Result<steps::Steps> {
        let steps = match &self.steps {
            Steps::Expanded(steps) => Cow::Borrowed(steps),
            Steps::Unread(document, cell) => {
                let (_, variables) = &mut variables::cross(document, condition.source)?[*cell];
                Cow::Owned(steps_in(document, variables)?)
            }
        };
        steps::read(&steps, condition, header, doubts)
    }
}
