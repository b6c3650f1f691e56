//! The parents that the change debits for their children, and whether they can bear that.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Struck;
use super::demand::Demand;
use super::viewer::{Viewer, Views};
use base::error::Result;
use base::text;
use domain::table::BucketId;
use inspector::Survey;

#[derive(Default)]
pub struct Families<'a> {
    /// The children that newly cascade, by their parent's bucket.
    children: BTreeMap<BucketId<'a>, Vec<(Demand<'a>, Rc<Views>)>>,
    /// By namespace and resource: the parents that cannot, and what is wrong with the first.
    pub strained: BTreeMap<(&'a str, &'a str), (Struck<'a>, String)>,
}

impl<'a> Families<'a> {
    pub fn adopt(&mut self, parent: BucketId<'a>, demand: Demand<'a>, views: &Rc<Views>) {
        (self.children.entry(parent).or_default()).push((demand, views.clone()));
    }

    pub fn weigh(&mut self, survey: &'a Survey, viewer: &mut Viewer) -> Result<()> {
        for (parent, children) in std::mem::take(&mut self.children) {
            let own = Demand::of(survey, parent, survey.bucket(parent));
            let is_in_use = !survey.bucket(parent).is_empty();
            if let Some(why) = strain(own, is_in_use, &*viewer.of(parent)?, &children) {
                let entry = self.strained.entry((parent.namespace, parent.resource));
                let (struck, _) = entry.or_insert_with(|| (Struck::default(), why));
                struck.add(parent.entity, false);
                struck.buckets += children.len();
                struck.owners.insert(parent.entity);
            }
        }
        Ok(())
    }
}

/// Follows the parent's name.
fn strain(
    own: Demand,
    is_in_use: bool,
    parent: &Views,
    children: &[(Demand, Rc<Views>)],
) -> Option<String> {
    let count = text::count(children.len(), "key");
    let (place, level) = match parent.after.limits() {
        _ if parent.after.is_disabled() => {
            return Some(format!("is disabled, so its {count} would be refused"));
        }
        None => {
            return Some(format!(
                "has no limit, so requests of its {count} would fail"
            ));
        }
        Some(_) if !parent.after.is_enforced() => return None,
        Some(found) => found,
    };
    level.limits.iter().filter(|limit| !limit.soft).find_map(|limit| {
        let (name, mut asked, mut allowed) = (&limit.name, own.of_limit(&limit.name), 0);
        for (demand, views) in children {
            asked.add(&demand.of_limit(name));
            allowed += views.before.limit(name).map_or(0, |limit| limit.capacity);
        }
        // A level of its own, or a bucket in use, says what they are meant to share.
        let takes_a_default = place >= 2 && !is_in_use;
        match asked.shortfall(None, limit) {
            Some(shortfall) => Some(format!("with its {count} {} of `{name}`", shortfall.describe())),
            None => (takes_a_default && allowed > limit.capacity).then(|| format!(
                "has no limits of its own, so its {count} would share one default: {} of `{name}`, where they had {allowed} between them",
                limit.capacity
            )),
        }
    })
}
