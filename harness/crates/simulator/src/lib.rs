//! Runs a script on real builds, and records what happens. It does not know what is right.

pub mod driver;
pub mod store;
mod world;

use base::error::Result;
use domain::history::History;
use domain::script::Script;

pub struct Simulator {
    pub servers: driver::Servers,
    pub backend: store::Backend,
}

impl Simulator {
    /// From an empty store. Nothing passes from one run to the next.
    pub fn run(&self, script: &Script) -> Result<History> {
        self.servers.with_true_answers(|| {
            let store = self.backend.open();
            store.map(|store| world::play(script, &self.servers, store))
        })
    }
}
