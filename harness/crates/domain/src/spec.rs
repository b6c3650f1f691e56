//! The ways to name a build.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::release::Release;
use crate::version::Version;

const ARCHIVE_ENDINGS: [&str; 3] = [".tar.gz", ".tgz", ".zip"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Spec {
    Release(Version),
    Wheel(PathBuf),
    /// A source distribution.
    Archive(PathBuf),
    Source(PathBuf),
    Git {
        url: String,
        reference: Option<String>,
    },
}

impl Spec {
    pub fn is_release(&self) -> bool {
        matches!(self, Self::Release(_))
    }

    /// How reports spell the build that `text` names. Its file need not be on this machine.
    pub fn name_of(text: &str) -> String {
        match release(text) {
            Ok(version) => version.to_string(),
            Err(_) => Self::without_secret(text.trim()),
        }
    }

    /// Any word of a command line, without the token that a git URL may carry.
    pub fn without_secret(word: &str) -> String {
        match word.strip_prefix("git+") {
            Some(address) => git(address).to_string(),
            None => word.to_owned(),
        }
    }
}

/// A version, also as a tag or a requirement spells it: `v0.17.0`, `zae-limiter==0.17.0`.
fn release(text: &str) -> Result<Version, String> {
    match text.split_once("==") {
        Some((name, version)) if name.trim().replace('_', "-") == "zae-limiter" => version.parse(),
        _ => text.parse(),
    }
}

impl FromStr for Spec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let path = Path::new(text);
        if let Some(address) = text.strip_prefix("git+") {
            return Ok(git(address));
        }
        let is_archive = ARCHIVE_ENDINGS.iter().any(|ending| text.ends_with(ending));
        match release(text) {
            Ok(version) if Release::OLDEST.is_reached_by(&version) => Ok(Self::Release(version)),
            Ok(_) => Err("releases before 0.13.0 are not supported".into()),
            Err(_) if path.join("pyproject.toml").is_file() => Ok(Self::Source(path.into())),
            Err(_) if path.is_dir() => Err(
                "this folder has no pyproject.toml; name a checkout, a .whl or a .tar.gz file"
                    .into(),
            ),
            Err(_) if path.is_file() && text.ends_with(".whl") => Ok(Self::Wheel(path.into())),
            Err(_) if path.is_file() && is_archive => Ok(Self::Archive(path.into())),
            Err(_) if path.is_file() => {
                Err("this file is not a wheel (.whl) or a source distribution (.tar.gz)".into())
            }
            Err(_) if text.split(',').all(|part| release(part).is_ok()) => {
                Err("name one build at a time, and repeat the option for more".into())
            }
            Err(_) => Err(
                "no such file or folder, and not a release such as 0.17.0 or git+URL@REF".into(),
            ),
        }
    }
}

/// An `@` before the path belongs to the host, as in `ssh://git@host/repo`.
fn git(address: &str) -> Spec {
    let host_start = address.find("://").map_or(0, |scheme_end| scheme_end + 3);
    let path_start = address[host_start..]
        .find('/')
        .map_or(address.len(), |slash| host_start + slash);
    let (host, path) = address.split_at(path_start);
    let (repository, reference) = path.rsplit_once('@').unzip();
    Spec::Git {
        url: format!("{host}{}", repository.unwrap_or(path)),
        reference: reference.map(str::to_owned),
    }
}

/// A URL without the user name and token that it may carry, since specs appear in reports.
fn without_secret(url: &str) -> String {
    let secret = url
        .split_once("://")
        .filter(|(scheme, _)| scheme.starts_with("http"))
        .and_then(|(scheme, rest)| {
            let (login, _) = rest.split('/').next()?.rsplit_once('@')?;
            Some(format!("{scheme}://{}", &rest[login.len() + 1..]))
        });
    secret.unwrap_or_else(|| url.to_owned())
}

impl Display for Spec {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Release(version) => version.fmt(out),
            Self::Wheel(path) | Self::Archive(path) | Self::Source(path) => path.display().fmt(out),
            Self::Git { url, reference } => {
                write!(out, "git+{}", without_secret(url))?;
                reference.iter().try_for_each(|name| write!(out, "@{name}"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_is_told_from_a_login() {
        let git = |url: &str, reference: Option<&str>| Spec::Git {
            url: url.into(),
            reference: reference.map(Into::into),
        };
        assert_eq!(
            "git+ssh://git@host/repo".parse(),
            Ok(git("ssh://git@host/repo", None))
        );
        assert_eq!(
            "git+ssh://git@host/repo@fix/a".parse(),
            Ok(git("ssh://git@host/repo", Some("fix/a")))
        );
        assert_eq!(
            "git+file:///repo@v1".parse(),
            Ok(git("file:///repo", Some("v1")))
        );
    }

    #[test]
    fn a_release_may_be_named_as_its_tag_or_its_requirement() {
        for text in ["v0.17.0", "V0.17.0", " 0.17.0", "zae-limiter==0.17.0"] {
            assert_eq!(text.parse(), Ok(Spec::Release("0.17.0".parse().unwrap())));
            assert_eq!(Spec::name_of(text), "0.17.0");
        }
    }

    #[test]
    fn a_token_in_a_url_is_not_shown() {
        let spec: Spec = "git+https://me:token@host/repo@main".parse().unwrap();
        assert_eq!(spec.to_string(), "git+https://host/repo@main");
    }
}
