//! Scenarios with their claims and known defects: built in, or read from a user's files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Scenario;
use crate::claims::{self, Claim};
use crate::defects::{self, Defect, Pin, Waiver};
use base::embedded;
use base::error::{Context, Error, Result};
use base::source::Source;
use base::{text, yaml};
use host::files;
use include_dir::{Dir, File};

#[derive(Default)]
pub struct Suite {
    pub scenarios: Vec<Arc<Scenario>>,
    pub claims: Vec<Claim>,
    pub defects: Vec<Defect>,
    pub waivers: Vec<Waiver>,
    pub pins: Vec<Pin>,
}

impl Suite {
    /// The built-in claims and known defects, and no scenario yet.
    pub fn new(folder: &'static Dir) -> Result<Self> {
        let file = |name| built_in(folder, Path::new(name)).expect("it is built in");
        let known = defects::parse(&file(defects::FILE))?;
        Ok(Self {
            scenarios: Vec::new(),
            claims: claims::parse(&file(claims::FILE))?,
            defects: known.defects,
            waivers: known.waivers,
            pins: known.fixed,
        })
    }

    pub fn add_built_in(&mut self, folder: &'static Dir) -> Result<()> {
        let paths = embedded::files(folder, "yaml").into_iter().map(File::path);
        for path in paths.filter(|path| is_scenario(path)) {
            let source = built_in(folder, path).expect("it was listed");
            let scenario = Scenario::built_in(id_of(path), source)?;
            self.add(Scenario {
                snapshot: built_in(folder, &snapshot_path(path)),
                ..scenario
            })?;
        }
        Ok(())
    }

    /// Adds a scenario file, or all in a folder, with the claims and known defects beside them.
    pub fn add_path(&mut self, path: &Path) -> Result<()> {
        let found = if path.is_dir() {
            files::under(path)?
        } else {
            vec![path.to_owned()]
        };
        let (found, others): (Vec<PathBuf>, Vec<PathBuf>) = found
            .into_iter()
            .partition(|file| file == path || is_scenario(file));
        if let Some(misnamed) = others.iter().find(|file| is_misnamed(file, &found)) {
            let name = misnamed.display();
            let message = format!("{name} holds a scenario, but its name is not that of one");
            return Err(Error::bad_input(message)
                .hint("end its name in .yaml to run it, or start it with a dot to leave it out"));
        }
        if found.is_empty() {
            let error = Error::bad_input(format!("{} holds no scenario", path.display()));
            return Err(error.hint("scenario files end in .yaml or .yml"));
        }
        let sources = found.iter().map(|file| files::read_source(file));
        let sources = sources.collect::<Result<Vec<_>>>()?;
        let beside = found.iter().filter_map(|file| file.parent());
        let folders: BTreeSet<PathBuf> = beside
            .flat_map(|folder| [folder.to_owned(), parent_of(folder)])
            .chain([path.to_owned()])
            .collect();
        for folder in folders {
            if let Some(source) = read_if_there(&folder.join(claims::FILE))? {
                replace_or_add(&mut self.claims, claims::parse(&source)?, |claim| &claim.id);
            }
            if is_there(&folder.join(defects::FILE)) {
                self.add_defects(&folder.join(defects::FILE))?;
            }
        }
        for (file, source) in found.into_iter().zip(sources) {
            let real = file
                .canonicalize()
                .or_bad_input(format_args!("cannot read {}", file.display()))?;
            let mut known = self.scenarios.iter().flat_map(|known| &known.path);
            if !known.any(|path| path.canonicalize().is_ok_and(|path| path == real)) {
                let scenario = Scenario::parse(id_of(&real), source)?;
                self.add(Scenario {
                    snapshot: read_if_there(&snapshot_path(&file))?,
                    path: Some(file),
                    ..scenario
                })?;
            }
        }
        Ok(())
    }

    /// An entry with the id of an earlier one replaces it.
    pub fn add_defects(&mut self, path: &Path) -> Result<()> {
        let mut known = defects::parse(&files::read_source(path)?)?;
        (known.defects.iter_mut()).for_each(|defect| defect.is_the_users = true);
        (known.waivers.iter_mut()).for_each(|waiver| waiver.is_the_users = true);
        replace_or_add(&mut self.defects, known.defects, |defect| &defect.id);
        self.waivers.extend(known.waivers);
        self.pins.extend(known.fixed);
        Ok(())
    }

    /// Whether a scenario shows the claim or the known defect with this id.
    pub fn concerns(&self, scenario: &Scenario, id: &str) -> bool {
        let defects = self.defects.iter().filter(|defect| defect.id == id);
        let mut listings = defects.flat_map(|defect| &defect.cases);
        scenario.header.claims.iter().any(|claim| claim == id)
            || listings.any(|listing| listing.scenario == scenario.id)
    }

    /// Changes with anything here that can change a result.
    pub fn fingerprint(&self) -> String {
        let texts = self.scenarios.iter().map(|scenario| {
            let snapshot = scenario.snapshot.as_ref().map(|file| &file.text);
            (&scenario.id, &scenario.source.text, snapshot)
        });
        let (texts, claims) = (Vec::from_iter(texts), &self.claims);
        let (defects, waivers, pins) = (&self.defects, &self.waivers, &self.pins);
        files::sha256(format!(
            "{texts:?} {claims:?} {defects:?} {waivers:?} {pins:?}"
        ))
    }

    pub fn add(&mut self, scenario: Scenario) -> Result<()> {
        if let Some(twin) = self.scenarios.iter().find(|known| known.id == scenario.id) {
            let message = format!(
                "{} and {} would both be named `{}`",
                twin.source.name, scenario.source.name, scenario.id
            );
            return Err(Error::bad_input(message)
                .hint("a scenario is named after its folder and its file: rename one"));
        }
        for (id, at) in scenario.header.claims.iter().zip(&scenario.claims_at) {
            if !self.claims.iter().any(|claim| claim.id == *id) {
                let nearest = text::suggest(id, self.claims.iter().map(|claim| claim.id.as_str()));
                let file = claims::FILE;
                let hint =
                    format!("{nearest} Claims of your own go in a {file} beside the scenario");
                let error = scenario.source.error(*at, format!("unknown claim `{id}`"));
                return Err(error.hint(hint));
            }
        }
        self.scenarios.push(Arc::new(scenario));
        Ok(())
    }
}

impl Scenario {
    /// Where its snapshot is kept. None if it is built in.
    pub fn snapshot_path(&self) -> Option<PathBuf> {
        self.path.as_deref().map(snapshot_path)
    }
}

/// Also of a relative path such as `.`, which does not spell its parent out.
fn parent_of(folder: &Path) -> PathBuf {
    if folder.file_name().is_some() {
        folder.with_file_name("")
    } else {
        folder.join("..")
    }
}

fn built_in(folder: &'static Dir, path: &Path) -> Option<Arc<Source>> {
    let text = embedded::text(folder, path.to_str()?)?;
    Some(Source::new(format!("scenarios/{}", path.display()), text))
}

fn read_if_there(path: &Path) -> Result<Option<Arc<Source>>> {
    is_there(path).then(|| files::read_source(path)).transpose()
}

/// A broken link counts, so that reading it fails.
fn is_there(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn is_scenario(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let is_catalogue = path.ends_with(claims::FILE) || path.ends_with(defects::FILE);
    (extension == "yaml" || extension == "yml") && !is_catalogue
}

/// Whether a file that would be passed over holds a scenario. A backup, such as `a.yaml~` beside
/// `a.yaml`, does not count.
fn is_misnamed(file: &Path, scenarios: &[PathBuf]) -> bool {
    let is_its_original = |scenario: &PathBuf| {
        let [name, original] = [file, scenario].map(|path| path.as_os_str().as_encoded_bytes());
        name.starts_with(original)
    };
    let has_steps = |source: Arc<Source>| {
        source.text.contains("steps")
            && yaml::parse(&source)
                .is_ok_and(|document| document.get("actors").and(document.get("steps")).is_some())
    };
    file.is_file()
        && !scenarios.iter().any(is_its_original)
        && files::read_source(file).is_ok_and(has_steps)
}

fn id_of(path: &Path) -> String {
    let parts = [path.parent().and_then(Path::file_name), path.file_stem()];
    text::join(parts.into_iter().flatten().map(|part| part.display()), "/")
}

fn snapshot_path(scenario: &Path) -> PathBuf {
    scenario
        .with_file_name("snapshots")
        .join(scenario.file_name().unwrap_or_default())
        .with_extension("snap")
}

fn replace_or_add<T>(known: &mut Vec<T>, added: Vec<T>, id: fn(&T) -> &String) {
    known.retain(|old| added.iter().all(|new| id(new) != id(old)));
    known.extend(added);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_built_in_file_is_passed_over() {
        let all = files::under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../scenarios"))
            .unwrap();
        let read =
            ["yaml", "snap"].map(|extension| embedded::files(&crate::SCENARIOS, extension).len());
        assert_eq!(all.len(), read.iter().sum::<usize>());
    }
}
