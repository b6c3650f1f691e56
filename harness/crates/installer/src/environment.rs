//! The dependencies that builds run on, and the sealed way to start Python in them.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use duct::{Expression, cmd};
use serde::de::DeserializeOwned;

use crate::cache::{self, Retention};
use crate::tools::Python;
use base::error::{Context, Result};
use base::{embedded, text};
use domain::build::{Interpreter, REGION, TABLE};
use domain::release::Release;
use domain::table::fixture::{self, FIXTURES};
use domain::version::Version;
use host::{files, platform, process};
use include_dir::{Dir, include_dir};

static DRIVER: Dir = include_dir!("$CARGO_MANIFEST_DIR/driver");
const OF_THE_DRIVER: &str = "packaging\ntime-machine\n";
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
        let folder = fixture::folder(if is_locked { version } else { &newest });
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

pub fn locked(base: &Python, dependencies: &str, announce: impl Fn()) -> Result<Interpreter> {
    with(
        base,
        &[("--require-hashes", dependencies)],
        Retention::Kept,
        announce,
    )
}

/// For a build whose requirements no lock meets.
pub fn resolved_for(base: &Python, wheel: &Path, retention: Retention) -> Result<Interpreter> {
    let requirements = format!("{}[lambda]\n{OF_THE_DRIVER}", wheel.display());
    with(
        base,
        &[("--resolution=highest", &requirements)],
        retention,
        || {},
    )
}

/// A requirement with no lower bound declares no lowest version, and gets the newest.
pub fn lowest(base: &Python, requirements: &[String], announce: impl Fn()) -> Result<Interpreter> {
    let has_a_floor = |line: &&String| [">", "==", "~="].iter().any(|sign| line.contains(sign));
    let bounded = text::join(requirements.iter().filter(has_a_floor), "\n");
    let all = format!("{}\n{OF_THE_DRIVER}", requirements.join("\n"));
    let installs = [
        ("--resolution=lowest-direct", &*bounded),
        ("--resolution=highest", &all),
    ];
    with(base, &installs, Retention::Kept, announce)
}

/// `installs` are lists of requirements, each with its option. A later one keeps what already meets it.
fn with(
    base: &Python,
    installs: &[(&str, &str)],
    retention: Retention,
    announce: impl Fn(),
) -> Result<Interpreter> {
    let lists = text::join(installs.iter().map(|(_, requirements)| requirements), "\n");
    let key = files::sha256(format!("{}{lists}", base.identity));
    let folder = cache::ensure("environments", &key[..16], retention, |folder| {
        announce();
        let (environment, list) = (folder.join("venv"), folder.join("requirements.txt"));
        let create = base.uv("venv", &[("--python", &base.path), ("--", &environment)])?;
        process::run(create, "make a Python environment")?;
        installs.iter().try_for_each(|(option, requirements)| {
            files::write_whole(&list, requirements)?;
            let words = format!("pip install --compile-bytecode {option}");
            let install = base.uv(&words, &[("--python", &environment), ("-r", &list)])?;
            process::run(install, "install dependencies from the package index").map(drop)
        })
    })?;
    Ok(Interpreter {
        python: folder.join("venv/bin/python"),
        variables: variables(unpack_driver()?),
    })
}

/// The JSON that `ask` prints, which is kept for each `question`.
pub fn answer<T: DeserializeOwned>(
    question: &str,
    retention: Retention,
    attempt: &str,
    ask: impl Fn() -> Result<String>,
) -> Result<T> {
    let key = files::sha256(question);
    let folder = cache::ensure("environments", &key[..16], retention, |folder| {
        files::write_whole(&folder.join("answer.json"), ask()?)
    })?;
    serde_json::from_slice(&std::fs::read(folder.join("answer.json")).or_unchecked(attempt)?)
        .or_unchecked(attempt)
}

/// Parts requirements that nothing can meet, which is their own fault, from an index that cannot be reached.
pub fn unless_unsolvable<T>(installed: Result<T>) -> Result<Result<T, String>> {
    let refusal = installed.as_ref().err();
    let Some((_, why)) = refusal.and_then(|error| error.message.split_once("No solution found"))
    else {
        return installed.map(Ok);
    };
    let words = why.lines().skip(1).flat_map(str::split_whitespace);
    Ok(Err(text::join(words.filter(|word| word.is_ascii()), " ")))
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

pub fn unpack_driver() -> Result<PathBuf> {
    let modules = embedded::files(&DRIVER, "py");
    let key = files::sha256(Vec::from_iter(modules.iter().map(|file| file.contents())).concat());
    cache::ensure("driver", &key[..16], Retention::Kept, |folder| {
        let mut modules = modules.iter();
        modules.try_for_each(|file| files::write_whole(&folder.join(file.path()), file.contents()))
    })
}
