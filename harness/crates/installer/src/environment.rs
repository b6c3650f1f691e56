//! The dependencies that builds run on, and the sealed way to start Python in them.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use duct::{Expression, cmd};

use crate::cache::{self, Retention};
use crate::tools::Python;
use base::embedded;
use base::error::Result;
use domain::build::{Interpreter, REGION, TABLE, fixture_folder};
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
    pub pin: Option<&'static str>,
}

impl Lock {
    /// A version without a lock of its own borrows the newest release's dependencies.
    pub fn of(version: &Version) -> Self {
        let is_locked = Release::locked().contains(version);
        let newest = Release::NEWEST.version();
        let folder = fixture_folder(if is_locked { version } else { &newest });
        let path = format!("{folder}/requirements.lock");
        let text = embedded::text(&FIXTURES, &path).expect("each locked release has a lock");
        let pin = text.find(OWN_REQUIREMENT);
        let (dependencies, pin) = text.split_at(pin.expect("a lock ends with its release"));
        Self {
            dependencies,
            pin: is_locked.then_some(pin),
        }
    }
}

pub fn locked(base: &Python, dependencies: &str, announce: fn(&str)) -> Result<Interpreter> {
    let install = "pip install --compile-bytecode --require-hashes";
    with(base, dependencies, install, Retention::Kept, announce)
}

/// For a build whose requirements no lock meets.
pub fn resolved_for(base: &Python, wheel: &Path, retention: Retention) -> Result<Interpreter> {
    let requirements = format!("{}[lambda]\npackaging\ntime-machine\n", wheel.display());
    let install = "pip install --compile-bytecode";
    with(base, &requirements, install, retention, |_| {})
}

fn with(
    base: &Python,
    requirements: &str,
    install: &str,
    retention: Retention,
    announce: fn(&str),
) -> Result<Interpreter> {
    let key = files::sha256(format!("{}{requirements}", base.identity));
    let folder = cache::ensure("environments", &key[..16], retention, |folder| {
        announce("Installing zae-limiter's dependencies, once");
        let (environment, list) = (folder.join("venv"), folder.join("requirements.txt"));
        files::write_whole(&list, requirements)?;
        let create = base.uv("venv", &[("--python", &base.path), ("--", &environment)])?;
        process::run(create, "make a Python environment")?;
        let install = base.uv(install, &[("--python", &environment), ("-r", &list)])?;
        let purpose = "install zae-limiter's dependencies from the package index";
        process::run(install, purpose).map(drop)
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
    let fixed = fixed.iter().chain(platform::FORK_VARIABLES);
    let mut variables = Vec::from_iter(fixed.map(|(name, value)| (name.into(), value.into())));
    let libraries = env::var_os(platform::LIBRARY_PATH);
    variables.extend(libraries.map(|path| (platform::LIBRARY_PATH.into(), path)));
    variables.push(("PYTHONPATH".into(), driver.into()));
    variables
}

/// Runs one of the driver's install-time modules on a folder.
pub fn module(interpreter: &Interpreter, name: &str, folder: &Path) -> Expression {
    let module = format!("zae_driver.{name}");
    cmd!(&interpreter.python, "-m", module, folder).full_env(interpreter.variables.clone())
}

fn unpack_driver() -> Result<PathBuf> {
    let modules = embedded::files(&DRIVER, "py");
    let key = files::sha256(Vec::from_iter(modules.iter().map(|file| file.contents())).concat());
    cache::ensure("driver", &key[..16], Retention::Kept, |folder| {
        let mut modules = modules.iter();
        modules.try_for_each(|file| files::write_whole(&folder.join(file.path()), file.contents()))
    })
}
