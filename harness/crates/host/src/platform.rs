//! All that differs between Linux and macOS. Elsewhere the harness keeps to POSIX.
//!
//! Where it can, `cfg!` leaves both sides to the compiler on either system.

use rustix::process::{Resource, getrlimit, setrlimit};

const IS_MACOS: bool = cfg!(target_os = "macos");
/// The most that every version of macOS grants.
const OPEN_FILES: u64 = 10_240;

/// The variable by which a Python may find its shared libraries.
pub const LIBRARY_PATH: &str = match IS_MACOS {
    true => "DYLD_LIBRARY_PATH",
    false => "LD_LIBRARY_PATH",
};

/// macOS kills a fork that enters the system's frameworks, as urllib does to look for a proxy.
pub const FORK_VARIABLES: &[(&str, &str)] = match IS_MACOS {
    true => &[
        ("OBJC_DISABLE_INITIALIZE_FORK_SAFETY", "YES"),
        ("no_proxy", "*"),
    ],
    false => &[],
};

/// Each actor and fork server takes three files, and macOS starts a process with room for 256.
pub fn allow_more_open_files() {
    let mut limit = getrlimit(Resource::Nofile);
    let wanted = limit
        .maximum
        .map_or(OPEN_FILES, |most| most.min(OPEN_FILES));
    if limit.current.is_some_and(|current| current < wanted) {
        limit.current = Some(wanted);
        // Without it only a run of many jobs fails, and that one says why.
        let _ = setrlimit(Resource::Nofile, limit);
    }
}

/// Which cores a thread or process runs on.
#[cfg(target_os = "linux")]
pub mod cores {
    use rustix::process::Pid;
    use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

    /// Those that this thread may use, from the one that it is on.
    pub fn allowed() -> Vec<usize> {
        let set = sched_getaffinity(None).unwrap_or_default();
        let mut cores = Vec::from_iter((0..CpuSet::MAX_CPU).filter(|core| set.is_set(*core)));
        let current = sched_getcpu();
        cores.sort_by_key(|core| *core != current);
        cores
    }

    /// Confines a process, or else this thread. A refusal costs only speed.
    pub fn confine(pid: Option<u32>, cores: &[usize]) {
        let mut set = CpuSet::new();
        cores.iter().for_each(|core| set.set(*core));
        let _ = sched_setaffinity(pid.and_then(|pid| Pid::from_raw(pid as i32)), &set);
    }
}

/// macOS leaves that to its scheduler.
#[cfg(not(target_os = "linux"))]
pub mod cores {
    pub fn allowed() -> Vec<usize> {
        Vec::new()
    }

    pub fn confine(_pid: Option<u32>, _cores: &[usize]) {}
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use crate::files;

    #[test]
    fn no_other_file_of_the_product_needs_linux() {
        let linux_only = [
            "\"/proc/",
            "/dev/shm",
            "os::linux",
            "target_os",
            "LD_LIBRARY_PATH",
            "prctl",
            "pidfd",
            "memfd",
            "epoll",
            "eventfd",
            "sched_getaffinity",
            "SocketFlags::CLOEXEC",
            "SendFlags::NOSIGNAL",
        ];
        let harness = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let sources = ["src", "crates"].map(|folder| files::under(&harness.join(folder)).unwrap());
        for path in sources
            .concat()
            .iter()
            .filter(|p| !p.ends_with("platform.rs"))
        {
            let text = fs::read_to_string(path).unwrap_or_default();
            let found = linux_only.iter().find(|name| text.contains(**name));
            assert_eq!(found, None, "{}", path.display());
        }
    }
}
