//! Makes candidates from the released 0.17.0 wheel.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::{Desk, cache};

const RELEASE: &str = "0.17.0";
const PRELUDE: &str = include_str!("../candidates/prelude.py");

/// The harness downloads it, and checks it against its lock.
pub static RELEASED: LazyLock<PathBuf> = LazyLock::new(|| {
    Desk::new()
        .run("gate stack/new-stack --against 0.17.0")
        .exits(0);
    let files = fs::read_dir(cache().join(format!("wheels/release-{RELEASE}")))
        .unwrap()
        .map(|f| f.unwrap().path());
    files
        .into_iter()
        .find(|path| path.extension().is_some_and(|extension| extension == "whl"))
        .unwrap()
});

/// Writes the release to `path`, with `lines` added to the end of `module`, and under `version` if one is given.
pub fn write(path: &Path, module: &str, lines: &str, version: Option<&str>) {
    edit(path, module, version, |content| append(content, lines));
}

pub fn append(module: &mut Vec<u8>, lines: &str) {
    let added = format!("\n{PRELUDE}\nimport sys\n_this = sys.modules[__name__]\n{lines}\n");
    module.extend(added.bytes());
}

/// The same, with any change to the module's bytes.
pub fn edit(
    path: &Path,
    module: &str,
    version: Option<&str>,
    mut change: impl FnMut(&mut Vec<u8>),
) {
    edit_each(path, &[module], version, |_, content| change(content));
}

pub fn edit_each(
    path: &Path,
    modules: &[&str],
    version: Option<&str>,
    mut change: impl FnMut(&str, &mut Vec<u8>),
) {
    let mut release = ZipArchive::new(File::open(&*RELEASED).unwrap()).unwrap();
    for module in modules {
        release.index_for_name(module).expect(module);
    }
    let (version, mut wheel) = (
        version.unwrap_or(RELEASE),
        ZipWriter::new(File::create(path).unwrap()),
    );
    for index in 0..release.len() {
        let (mut member, mut content) = (release.by_index(index).unwrap(), Vec::new());
        member.read_to_end(&mut content).unwrap();
        let name = String::from_utf8(member.name_raw().to_vec()).unwrap();
        if modules.contains(&name.as_str()) {
            change(&name, &mut content);
        } else if name.contains(".dist-info/") {
            content = String::from_utf8(content)
                .unwrap()
                .replace(RELEASE, version)
                .into();
        }
        let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
        wheel
            .start_file(name.replace(RELEASE, version), options)
            .unwrap();
        wheel.write_all(&content).unwrap();
    }
    wheel.finish().unwrap();
}
