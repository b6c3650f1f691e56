//! The cells of a scenario's matrix.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::json;

use crate::cast::{self, Cast, Condition, Role, Versions};
use crate::invariants::{self, Break};
use crate::mistakes::{self, Doubts, spelling};
use crate::variables::{self, Variables};
use crate::{Header, Note, steps};
use base::error::Result;
use base::source::Source;
use base::yaml::Node;
use domain::script::Group;

/// One cell of the matrix.
#[derive(Debug)]
pub struct Variant {
    /// Such as `mode=block,path=fast`. Empty without a matrix.
    pub label: String,
    pub(super) roles: Vec<Role>,
    steps: Steps,
    breaks: Option<Node>,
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
    let variant = |(cell, (label, variables))| {
        let steps = Steps::Unread(shared.clone(), cell);
        Variant::new(label, steps, document, &variables, source)
    };
    cells.map(variant).collect()
}

fn part(document: &Node, key: &str, variables: &Variables) -> Result<Option<Node>> {
    let node = document.get(key);
    node.map(|node| variables.substitute(node)).transpose()
}

fn steps_in(document: &Node, variables: &Variables) -> Result<Node> {
    Ok(part(document, "steps", variables)?.expect("the header has steps"))
}

/// Reads each cell of the matrix once with no builds, so that a mistake is found even if no build fits.
pub fn examine(document: &Node, header: &Header, source: &Arc<Source>) -> Result<Vec<Variant>> {
    spelling::refuse_blanks(document, source)?;
    let anchors = variables::anchors(document);
    let (mut variants, mut doubts) = (Vec::new(), Doubts::new(source));
    for (label, variables) in variables::cross(document, source)? {
        let steps = Steps::Expanded(steps_in(document, &variables)?);
        let variant = Variant::new(label, steps, document, &variables, source)?;
        let cast = Cast::new();
        let (_, notes, _) = variant.read(&cast, header.tolerant, source, &mut doubts)?;
        let declared = variant.breaks.iter().flat_map(Node::items);
        for size in declared.filter_map(|one| one.get("by")) {
            let count = json!({"type": "integer", "minimum": 0, "success": 0});
            mistakes::matcher::check(size, &count, &mut doubts)?;
        }
        let condition = Condition {
            roles: &variant.roles,
            cast: &cast,
            source,
        };
        // A scenario must name an actor even if only the harness takes steps.
        let some_act = notes.iter().any(|note| note.by.is_some());
        condition.examine_roles(some_act && !header.tolerant, &mut doubts);
        for role in variant
            .roles
            .iter()
            .filter(|role| variables.has_read(&role.name))
        {
            condition.note_use_of(&role.name, &mut doubts);
        }
        variables.examine(&anchors, header.tolerant, &mut doubts);
        variants.push(variant);
    }
    if !header.generated {
        doubts.conclude()?;
    }
    Ok(variants)
}

impl Variant {
    fn new(
        label: String,
        steps: Steps,
        document: &Node,
        variables: &Variables,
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

    /// The places in a cast of the roles that name one release.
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

    pub(super) fn read(
        &self,
        cast: &Cast,
        tolerant: bool,
        source: &Arc<Source>,
        doubts: &mut Doubts,
    ) -> Result<(Vec<Group>, Vec<Note>, Vec<Break>)> {
        let condition = Condition {
            roles: &self.roles,
            cast,
            source,
        };
        let steps = match &self.steps {
            Steps::Expanded(steps) => Cow::Borrowed(steps),
            Steps::Unread(document, cell) => {
                let (_, variables) = &variables::cross(document, source)?[*cell];
                Cow::Owned(steps_in(document, variables)?)
            }
        };
        let (groups, notes) = steps::read(
            &steps,
            &Variables::of_roles(&self.roles, cast, source),
            &condition,
            tolerant,
            doubts,
        )?;
        let breaks = self
            .breaks
            .as_ref()
            .map(|node| invariants::read_breaks(node, &condition))
            .transpose()?;
        Ok((groups, notes, breaks.unwrap_or_default()))
    }
}
