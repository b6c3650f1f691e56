//! `cache`.

use std::path::Path;

use clap::Subcommand;
use indicatif::DecimalBytes;

use base::error::{Context, Result};
use base::text;
use host::output::say;
use installer::cache::{self, Retention};

#[derive(Clone, Copy, Default, Subcommand)]
pub enum Action {
    /// Show what is cached, and its size (the default)
    #[default]
    #[command(alias = "list")]
    Show,
    /// Print the cache's folder, which ZAE_COMPAT_CACHE sets
    Path,
    /// Remove everything that is cached, unless a run is using it
    Clear,
}

pub fn cache(action: Action) -> Result<()> {
    let root = cache::root()?;
    match action {
        Action::Path => say(root.display()),
        Action::Show => show(&root)?,
        Action::Clear => {
            let in_use = cache::clear(&root)
                .or_unchecked(format_args!("cannot clear {}", root.display()))?;
            let rest = match in_use.len() {
                0 => String::new(),
                left => format!(", but for {} in use by a run", text::count(left, "folder")),
            };
            say(format_args!("Cleared {}{rest}", root.display()));
        }
    }
    Ok(())
}

fn show(root: &Path) -> Result<()> {
    let limit = DecimalBytes(cache::limit()?);
    let line = |size, what: &str| say(format!("{:>11}  {what}", DecimalBytes(size).to_string()));
    let (mut total, mut of_candidates) = (0, 0);
    for entry in cache::entries(root).iter().filter(|e| e.folder.is_dir()) {
        let name = entry.folder.strip_prefix(root).unwrap_or(&entry.folder);
        let size = entry.size();
        total += size;
        if entry.retention() == Retention::Candidate {
            of_candidates += size;
            line(size, &format!("{} (candidate)", name.display()));
        } else {
            line(size, &name.display().to_string());
        }
    }
    line(of_candidates, &format!("of candidates, limit {limit}"));
    line(total, &format!("in {}", root.display()));
    Ok(())
}
