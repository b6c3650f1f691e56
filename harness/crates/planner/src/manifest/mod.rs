//! zae-limiter's manifests: reading the operator's, and spelling stored config as one.

mod declared;
mod dialect;
mod unread;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use base::error::Result;
use base::source::Source;
use base::yaml::{self, Node};
pub use declared::Declared;
use domain::manifest::{self, Part};
use domain::table::Level;
use host::files;
use unread::Unread;

#[derive(Debug, Clone, Default)]
pub struct Manifest {
    pub namespace: String,
    pub levels: BTreeMap<Level, Declared>,
    /// The operator's file, if it is theirs.
    pub file: Option<String>,
    /// The keys that no known release reads.
    pub unread: Unread,
}

impl Manifest {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&files::read_source(path)?)
    }

    fn parse(source: &Arc<Source>) -> Result<Self> {
        let document = yaml::parse(source)?;
        let name = document.get("namespace").and_then(Node::text);
        let Some(namespace) = name.filter(|name| !name.is_empty()) else {
            let error = source.error(document.at, "a manifest needs a `namespace`");
            return Err(error.hint("give the file that `zae-limiter limits apply` takes"));
        };
        dialect::check_keys(Part::Manifest, &document, source)?;
        let (mut levels, written) = (
            BTreeMap::new(),
            dialect::read(Part::Manifest, &document, source),
        );
        let maps = maps_in(Part::Manifest, &document, source)?;
        for (level, said) in manifest::levels(&written) {
            let node = (manifest::path(&level).into_iter()).try_fold(&document, Node::get);
            let error = |message| source.error(node.unwrap_or(&document).at, message);
            if said.is_null() {
                return Err(error(format!("the {level} has no value")));
            }
            let declared = Declared::read(said.clone())
                .map_err(|why| error(format!("the {level} is not valid: {why}")))?;
            if level == Level::System && (declared.cascade.is_some() || declared.switch.is_some()) {
                let message = "the system level takes neither `cascade` nor `disabled`";
                return Err(error(message.to_owned()));
            }
            levels.insert(level, declared);
        }
        Ok(Self {
            namespace: namespace.to_owned(),
            levels,
            file: Some(source.name.clone()),
            unread: Unread::find(&document, &maps),
        })
    }

    pub fn to_json(&self) -> Value {
        let mut whole = json!({"namespace": self.namespace});
        for (level, declared) in &self.levels {
            let keys = manifest::path(level).into_iter();
            *keys.fold(&mut whole, |part, key| &mut part[key]) = declared.written.clone();
        }
        whole
    }

    pub fn names_an_entity(&self) -> bool {
        (self.levels.keys()).any(|level| matches!(level, Level::Entity { .. }))
    }
}

/// A part and those within it that are maps. Fails on one that ought to be and is not.
fn maps_in<'a>(part: Part, node: &'a Node, source: &Arc<Source>) -> Result<Vec<(Part, &'a Node)>> {
    if !part.is_map() || part == Part::Level && node.is_null() {
        return Ok(Vec::new());
    }
    node.typed::<Map<_, _>>(source)?;
    let mut maps = vec![(part, node)];
    for entry in node.entries() {
        let inner = part.child(&entry.key).unwrap_or(Part::Other);
        maps.extend(maps_in(inner, &entry.value, source)?);
    }
    Ok(maps)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Manifest> {
        Manifest::parse(&Source::new("limits.yaml", text))
    }

    #[test]
    fn a_manifest_is_read_as_zae_limiter_reads_it() {
        let manifest = parse(
            "namespace: a\nx-base: &base { capacity: 1_000 }\nresources:\n  r: { cascade: yes, limits: { rpm: { <<: *base, bust: 5 } } }\nentities: { '010': {} }\n",
        )
        .unwrap();
        let level = &manifest.levels[&Level::Resource("r".to_owned())];
        assert_eq!(
            (level.cascade, level.limits[0].capacity),
            (Some(true), 1000)
        );
        assert_eq!(manifest.unread.mistakes, ["`bust` (line 4) for `burst`"]);
        assert_eq!(manifest.unread.others, ["`x-base` (line 2)"]);
    }

    #[test]
    fn a_flag_and_a_schedule_are_read_as_yaml_1_1_reads_them() {
        let limit = "{ capacity: 9, soft: on, schedule: [{ cron: '* 9 * * *', capacity: 1_0 }] }";
        let text = format!("namespace: a\nsystem: {{ limits: {{ rpm: {limit} }} }}");
        let read = &parse(&text).unwrap().levels[&Level::System].limits[0];
        assert_eq!((read.soft, read.peak_capacity()), (true, 10.0));
    }

    #[test]
    fn an_unread_key_is_a_mistake_only_if_it_was_meant_as_config() {
        let on_resource = |level: &str| format!("resources: {{ r: {{ {level} }} }}");
        for (text, is_mistake) in [
            ("resource: {}".to_owned(), true),
            (
                "entity: { e: { resources: { r: { disabled: true } } } }".to_owned(),
                true,
            ),
            ("entities: { e: { limits: {} } }".to_owned(), true),
            (
                "x-a: &a { capacity: 1 }\nmodels: { r: { limits: { rpm: *a } } }".to_owned(),
                true,
            ),
            (on_resource("Disable: true"), true),
            (on_resource("rpm: { capacity: 1 }"), true),
            (on_resource("on_unavailable: allow"), true),
            (
                on_resource("limits: { rpm: { capacity: 1, reset_after: 9 } }"),
                true,
            ),
            (
                on_resource("limits: { rpm: { capacity: 1, initial: 1, cost: 2 } }"),
                false,
            ),
            (on_resource("description: chat"), false),
            ("name: mine\nversion: 3".to_owned(), false),
            ("x-retired: { r: { limits: {} } }".to_owned(), false),
            (
                "tiers: { a: &a { capacity: 1 } }\nsystem: { limits: { rpm: *a } }".to_owned(),
                false,
            ),
            (
                "base: &a { capacity: 1 }\nsystem: { limits: { rpm: { <<: *a } } }".to_owned(),
                false,
            ),
        ] {
            let unread = parse(&format!("namespace: a\n{text}")).unwrap().unread;
            assert_eq!(unread.mistakes.len(), usize::from(is_mistake), "{text}");
        }
    }

    #[test]
    fn a_manifest_that_would_be_refused_is_bad_input() {
        for (text, cause) in [
            ("namespace: a\nresources:", "`resources` has no value"),
            ("namespace: a\nresources: { r: }", "resource r has no value"),
            (
                "namespace: a\nentities: { 010: {} }",
                "would not read `010`",
            ),
            (
                "namespace: a\nresources: { r: { cascade: 'yes' } }",
                "`cascade` is true or false",
            ),
            (
                "namespace: a\nsystem: { limits: { rpm: { capacity: 1, soft: } } }",
                "`soft` has no value",
            ),
            ("resources: {}", "needs a `namespace`"),
            ("namespace: a\nresources: [r]", "limits.yaml:2:"),
            ("namespace: a\nsystem: { cascade: true }", "takes neither"),
            (
                "namespace: a\nsystem: { limits: { rpm: {} } }",
                "`capacity`",
            ),
            (
                "namespace: a\nsystem: { limits: { wcu: { capacity: 1 } } }",
                "not allowed",
            ),
            (
                "namespace: a\nresources: { r: { disabled: 3 } }",
                "`disabled`",
            ),
        ] {
            let error = parse(text).unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
