//! The dependencies that builds run on, and the sealed way to start Python in them.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use duct::{Expression, cmd};

use super::cache::{self, Retention};
use super::fixture_folder;
use super::tools::Python;
use crate::base::embedded::{self, DRIVER, FIXTURES};
use crate::base::error::Result;
use crate::base::release::Release;
use crate::base::version::Version;
use crate::base::{files, platform, process};

/// The name of the stack and its table, as every actor knows them.
pub const TABLE: &str = "zae-compat";
pub const REGION: &str = "us-east-1";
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

/// A Python with dependencies installed, and the driver beside it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(test, derive(Default))]
pub struct Interpreter {
    pub python: PathBuf,
    driver: PathBuf,
}

impl Interpreter {
    pub(super) fn locked(base: &Python, dependencies: &str, announce: fn(&str)) -> Result<Self> {
        Self::with(
            base,
            dependencies,
            &["--require-hashes"],
            Retention::Kept,
            announce,
        )
    }

    /// For a build whose requirements no lock meets.
    pub(super) fn resolved_for(base: &Python, wheel: &Path, retention: Retention) -> Result<Self> {
        Self::with(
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
    ) -> Result<Self> {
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
            let install =
                install.chain([Path::new("--python"), &environment, Path::new("-r"), &list]);
            process::run(
                base.uv(install)?,
                "install zae-limiter's dependencies from the package index",
            )
            .map(drop)
        })?;
        Ok(Self {
            python: folder.join("venv/bin/python"),
            driver: unpack_driver()?,
        })
    }

    /// The whole environment of any process that runs a build's code. None of the user's AWS
    /// settings is in it, and the endpoint is a closed loopback port.
    pub fn variables(&self) -> Vec<(OsString, OsString)> {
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
            .chain([("PYTHONPATH".into(), self.driver.clone().into())])
            .collect()
    }

    /// Runs one of the driver's install-time modules on a folder.
    pub(super) fn module(&self, name: &str, folder: &Path) -> Expression {
        cmd!(&self.python, "-m", format!("zae_driver.{name}"), folder).full_env(self.variables())
    }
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
