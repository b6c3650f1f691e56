//! The dependencies that builds run on, and the sealed way to start Python in them.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use duct::{Expression, cmd};

use crate::cache::{self, Retention};
use crate::tools::Python;
use base::embedded;
use base::error::Result;
use domain::build::fixture_folder;
use domain::build::{Interpreter, REGION, TABLE};
use domain::release::Release;
use domain::table::fixture::FIXTURES;
use domain::version::Version;
use host::{files, platform, process};
use include_dir::{Dir, include_dir};

static DRIVER: Dir = include_dir!("$CARGO_MANIFEST_DIR/driver");
const OWN_REQUIREMENT: &str = "zae-limiter==";

/// A release's pinned dependencies, and its own pin.
pub struct Lock {
    pub dependencies: &'static str,
    pub own: Option<&'static str>,
}

impl Lock {
    /// A version without a lock of its own borrows the newest release's dependencies.
    pub fn of(version: &Version) -> Self {
        let is_locked = Release::locked().contains(version);
        let newest = Release::NEWEST.version();
        let path = format!(
            "{}/requirements.lock",
            fixture_folder(if is_locked { version } else { &newest })
        );
        let text = embedded::text(&FIXTURES, &path).expect("each locked release has a lock");
        let (dependencies, own) = text.split_at(
            text.find(OWN_REQUIREMENT)
                .expect("a lock ends with its release"),
        );
        Self {
            dependencies,
            own: is_locked.then_some(own),
        }
    }
}

pub fn locked(base: &Python, dependencies: &str, announce: fn(&str)) -> Result<Interpreter> {
    with(
        base,
        dependencies,
        &["--require-hashes"],
        Retention::Kept,
        announce,
    )
}

/// For a build whose requirements no lock meets.
pub fn resolved_for(base: &Python, wheel: &Path, retention: Retention) -> Result<Interpreter> {
    with(
        base,
        &format!("{}[lambda]\npackaging\ntime-machine\n", wheel.display()),
        &[],
        retention,
        |_| {},
    )
}

fn with(
    base: &Python,
    requirements: &str,
    options: &[&str],
    retention: Retention,
    announce: fn(&str),
) -> Result<Interpreter> {
    let key = files::sha256(format!("{}{requirements}", base.identity));
    let folder = cache::ensure("environments", &key[..16], retention, |folder| {
        announce("Installing zae-limiter's dependencies, once");
        let (environment, list) = (folder.join("venv"), folder.join("requirements.txt"));
        files::write_whole(&list, requirements)?;
        let create = [
            Path::new("venv"),
            Path::new("--python"),
            &base.path,
            &environment,
        ];
        process::run(base.uv(create)?, "make a Python environment")?;
        let install = ["pip", "install", "--compile-bytecode"]
            .iter()
            .chain(options)
            .map(Path::new);
        let install = install.chain([Path::new("--python"), &environment, Path::new("-r"), &list]);
        process::run(
            base.uv(install)?,
            "install zae-limiter's dependencies from the package index",
        )
        .map(drop)
    })?;
    Ok(Interpreter {
        python: folder.join("venv/bin/python"),
        variables: variables(unpack_driver()?),
    })
}

/// None of the user's AWS settings is among them, and the endpoint is a closed loopback port.
fn variables(driver: PathBuf) -> Vec<(OsString, OsString)> {
    let fixed = [
        ("AWS_ACCESS_KEY_ID", "dummy"),
        ("AWS_SECRET_ACCESS_KEY", "dummy"),
        ("AWS_CONFIG_FILE", "/dev/null"),
        ("AWS_SHARED_CREDENTIALS_FILE", "/dev/null"),
        ("AWS_DEFAULT_REGION", REGION),
        ("AWS_EC2_METADATA_DISABLED", "true"),
        ("AWS_ENDPOINT_URL", "http://127.0.0.1:9"),
        ("BOTO_CONFIG", "/dev/null"),
        ("HOME", "/nonexistent"),
        ("PYTHONDONTWRITEBYTECODE", "1"),
        ("PYTHONFAULTHANDLER", "1"),
        ("PYTHONHASHSEED", "0"),
        ("PYTHONSAFEPATH", "1"),
        ("PYTHONUTF8", "1"),
        ("TZ", "UTC"),
        ("ZAEL_STACK", TABLE),
    ];
    let kept = [platform::LIBRARY_PATH]
        .into_iter()
        .filter_map(|name| Some((name.into(), env::var_os(name)?)));
    let fixed = fixed
        .into_iter()
        .chain(platform::FORK_VARIABLES.iter().copied())
        .map(|(name, value)| (name.into(), value.into()));
    fixed
        .chain(kept)
        .chain([("PYTHONPATH".into(), driver.into())])
        .collect()
}

/// Runs one of the driver's install-time modules on a folder.
pub fn module(interpreter: &Interpreter, name: &str, folder: &Path) -> Expression {
    cmd!(
        &interpreter.python,
        "-m",
        format!("zae_driver.{name}"),
        folder
    )
    .full_env(interpreter.variables.clone())
}

fn unpack_driver() -> Result<PathBuf> {
    let modules = embedded::files(&DRIVER, "py");
    let key = files::sha256(
        modules
            .iter()
            .map(|file| file.contents())
            .collect::<Vec<_>>()
            .concat(),
    );
    cache::ensure("driver", &key[..16], Retention::Kept, |folder| {
        modules
            .iter()
            .try_for_each(|file| files::write_whole(&folder.join(file.path()), file.contents()))
    })
}
