//! Finds Python and uv.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use duct::{Expression, cmd};

use crate::cache::{self, Retention};
use base::error::{Error, Result};
use host::process;

const PYTHON_NAMES: [&str; 6] = [
    "python3",
    "python3.14",
    "python3.13",
    "python3.12",
    "python3.11",
    "python",
];
/// A script that the wheel puts beside the binary. It runs the Python that installed the two.
const OWN_PYTHON: &str = "zae-compat-python";
const DESCRIBE: &str = "import os, sys
if sys.version_info < (3, 11): sys.exit('it is version ' + sys.version.split()[0])
print(os.path.realpath(sys.executable)); print(sys.version)";

#[derive(Debug, Clone)]
pub struct Python {
    pub path: PathBuf,
    /// Changes whenever environments made from this Python must be made again.
    pub identity: String,
}

impl Python {
    pub fn find() -> Result<Self> {
        let chosen = env::var_os("ZAE_COMPAT_PYTHON").filter(|name| !name.is_empty());
        // The script that pip writes cannot start if its environment's path has a space in it.
        let beside = wheel_scripts().map(|folder| [OWN_PYTHON, "python3"].map(|n| folder.join(n)));
        let beside = beside.into_iter().flatten().map(OsString::from);
        let usual = beside.chain(PYTHON_NAMES.map(OsString::from));
        let names = chosen.map_or_else(|| usual.collect(), |name| vec![name]);
        let mut causes = Vec::new();
        for name in names {
            let describe = cmd!(&name, "-I", "-S", "-c", DESCRIBE);
            match process::run(describe, &format!("use {}", name.display())) {
                Ok(identity) => {
                    let path = identity.lines().next().unwrap_or_default().into();
                    return Ok(Self { path, identity });
                }
                Err(cause) => causes.push(cause.message.replace('\n', ": ")),
            }
        }
        let causes = causes.join("\n");
        let message = format!("no usable Python 3.11 or later was found\n{causes}");
        Err(Error::unchecked(message).hint("install one, or set ZAE_COMPAT_PYTHON to its path"))
    }

    /// A uv command. uv comes with the wheel or from PATH, or else is installed into the cache.
    pub fn uv(&self, words: &str, paths: &[(&str, &Path)]) -> Result<Expression> {
        let program = installed_uv().map_or_else(|| self.install_uv(), Ok)?;
        // Run from the root, so that the settings of a project in the user's folder do not apply.
        Ok(command(&program, words, paths)
            .dir("/")
            .env("UV_NO_CACHE", "1")
            .env("UV_LINK_MODE", "copy")
            .env("UV_PYTHON_DOWNLOADS", "never")
            .env("NO_COLOR", "1"))
    }

    fn install_uv(&self) -> Result<PathBuf> {
        let folder = cache::ensure("tools", "uv", Retention::Kept, |folder| {
            let hint = "install uv, or Python's venv module (python3-venv on Debian)";
            let venv = cmd!(&self.path, "-P", "-m", "venv", folder);
            process::run(venv, "make an environment for uv").map_err(|error| error.hint(hint))?;
            let words = "-P -m pip install --no-input --only-binary=uv uv";
            let pip = command(&folder.join("bin/python"), words, &[]);
            process::run(pip, "install uv from the package index").map(drop)
        })?;
        Ok(folder.join("bin/uv"))
    }
}

/// A program with fixed words, and then options that each take a path.
pub fn command(program: &Path, words: &str, paths: &[(&str, &Path)]) -> Expression {
    let options = paths
        .iter()
        .flat_map(|(option, path)| [Path::new(option), path]);
    cmd(program, words.split(' ').map(Path::new).chain(options))
        .env("PIP_DISABLE_PIP_VERSION_CHECK", "1")
}

/// The binary's folder, if it came from a wheel. pipx and `uv tool` put only a link to it on PATH.
fn wheel_scripts() -> Option<PathBuf> {
    let binary = env::current_exe().ok()?.canonicalize().ok()?;
    let folder = binary.parent()?;
    folder.join(OWN_PYTHON).is_file().then(|| folder.to_owned())
}

/// The first uv that is new enough, by its absolute path, since it runs in another folder.
fn installed_uv() -> Option<PathBuf> {
    let path = env::var_os("PATH");
    let on_path = path.iter().flat_map(env::split_paths);
    let folders = wheel_scripts().into_iter().chain(on_path);
    let programs = folders.map(|folder| folder.join("uv"));
    programs
        .filter_map(|program| std::path::absolute(program).ok())
        .filter(|program| program.is_file())
        .find(|program| process::run(cmd!(program, "build", "--help").dir("/"), "run uv").is_ok())
}
