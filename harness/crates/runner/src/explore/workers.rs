//! Threads that take tasks as they come, so that none waits for the end of a round.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread::Scope;

type Task<'scope> = Box<dyn FnOnce() + Send + 'scope>;

pub struct Workers<'scope> {
    tasks: Sender<Task<'scope>>,
}

/// The result of a task that may not have run yet.
pub struct Pending<T>(Receiver<T>);

impl<'scope> Workers<'scope> {
    /// They end once this is dropped and the tasks are done.
    pub fn start(scope: &'scope Scope<'scope, '_>, jobs: usize) -> Self {
        let (tasks, queue) = mpsc::channel::<Task<'scope>>();
        let queue = Arc::new(Mutex::new(queue));
        for _ in 0..jobs {
            let queue = queue.clone();
            let next = move || queue.lock().expect("no holder panics").recv().ok();
            scope.spawn(move || std::iter::from_fn(next).for_each(|task| task()));
        }
        Self { tasks }
    }

    pub fn submit<T: Send + 'scope>(&self, work: impl FnOnce() -> T + Send + 'scope) -> Pending<T> {
        let (result, pending) = mpsc::channel();
        let task = Box::new(move || drop(result.send(work())));
        self.tasks
            .send(task)
            .expect("the workers outlive their queue");
        Pending(pending)
    }
}

impl<T> Pending<T> {
    pub fn wait(self) -> T {
        self.0.recv().expect("a task does not panic")
    }
}
