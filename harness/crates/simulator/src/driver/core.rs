//! Keeps a case's thread and its actors on one core.
//!
//! They only ever run by turns, and waking another core for each turn costs a quarter of a case's time.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::{Rc, Weak};
use std::sync::Mutex;

use host::platform::cores;

static TAKEN: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());

thread_local! {
    static HELD: RefCell<Weak<Core>> = const { RefCell::new(Weak::new()) };
}

/// This thread's, until its last actor has gone.
pub struct Core {
    number: usize,
    allowed: Vec<usize>,
}

impl Core {
    /// Brings an actor to this thread's core. None if other threads have them all.
    pub fn share_with(pid: u32) -> Option<Rc<Self>> {
        let core = HELD.with_borrow(Weak::upgrade).or_else(Self::take)?;
        cores::confine(Some(pid), &[core.number]);
        Some(core)
    }

    /// Undoes what a process has inherited from this thread, or been given.
    pub fn set_free(pid: u32) {
        if let Some(core) = HELD.with_borrow(Weak::upgrade) {
            cores::confine(Some(pid), &core.allowed);
        }
    }

    /// By choice the one that the scheduler has just picked, since it knows of other programs.
    fn take() -> Option<Rc<Self>> {
        let allowed = cores::allowed();
        let mut taken = TAKEN.lock().expect("no holder panics");
        let number = *allowed.iter().find(|core| taken.insert(**core))?;
        cores::confine(None, &[number]);
        let core = Rc::new(Self { number, allowed });
        HELD.set(Rc::downgrade(&core));
        Some(core)
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        cores::confine(None, &self.allowed);
        TAKEN.lock().expect("no holder panics").remove(&self.number);
    }
}
