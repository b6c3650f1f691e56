//! Reading the folders that travel inside the binary.

use include_dir::{Dir, File};

/// Every file with this extension under `folder`, sorted by path.
pub fn files(folder: &'static Dir, extension: &str) -> Vec<&'static File<'static>> {
    let here = folder
        .files()
        .filter(|file| file.path().extension().is_some_and(|e| e == extension));
    let mut found: Vec<_> = here
        .chain(folder.dirs().flat_map(|sub| files(sub, extension)))
        .collect();
    found.sort_by_key(|file| file.path());
    found
}

pub fn text(folder: &'static Dir, path: &str) -> Option<&'static str> {
    folder.get_file(path)?.contents_utf8()
}
