//! Ctrl-C and SIGTERM: the first asks work to stop in good order, the second ends the process.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use base::error::{Context, Error, Result};

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn listen() -> Result<()> {
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_default(signal, REQUESTED.clone())
            .and_then(|_| flag::register(signal, REQUESTED.clone()))
            .or_unchecked("cannot handle signals")?;
    }
    Ok(())
}

pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// Whether a stop was requested. Work may then go on, to put its results in order.
pub fn take() -> bool {
    REQUESTED.swap(false, Ordering::Relaxed)
}

pub fn check() -> Result<()> {
    if requested() {
        Err(Error::unchecked("interrupted"))
    } else {
        Ok(())
    }
}
