//! The virtual clock, and the choice of which lane goes next.
//!
//! Each lane is a future that parks itself before every request and every sleep. Only one runs at
//! a time, and time passes only when none can send a request.

use std::cell::{Cell, RefCell};
use std::future::{Future, poll_fn};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use fastrand::Rng;

use domain::script::{Group, Pick};

/// The number of requests among which PCT places its changes of priority.
const PCT_HORIZON: usize = 24;

pub type Lane<'a, E> = Pin<Box<dyn Future<Output = Result<(), E>> + 'a>>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Parked {
    /// It has a request to send.
    Ready,
    SleepingUntil(i64),
    Held,
    HeldAgain,
}

pub struct Scheduler {
    now_ms: Cell<i64>,
    /// Why the lane that has just run gave way.
    parked: Cell<Parked>,
    random: RefCell<Rng>,
}

impl Scheduler {
    pub fn new(seed: u64, start_ms: i64) -> Self {
        Self {
            now_ms: Cell::new(start_ms),
            parked: Cell::new(Parked::Ready),
            random: RefCell::new(Rng::with_seed(seed)),
        }
    }

    pub fn now_ms(&self) -> i64 {
        self.now_ms.get()
    }

    pub async fn park(&self, why: Parked) {
        self.parked.set(why);
        let mut has_parked = false;
        let pause = poll_fn(|_| match std::mem::replace(&mut has_parked, true) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        });
        pause.await;
    }

    pub async fn sleep(&self, ms: i64) {
        let until_ms = self.now_ms().saturating_add(ms.max(0));
        self.park(Parked::SleepingUntil(until_ms)).await;
    }

    /// Runs the lanes to their ends, and returns the lane of each request.
    pub fn run<E>(&self, mut lanes: Vec<Lane<'_, E>>, group: &Group) -> Result<Vec<usize>, E> {
        let context = &mut Context::from_waker(Waker::noop());
        let mut advance = |lane: usize| match lanes[lane].as_mut().poll(context) {
            Poll::Ready(end) => end.map(|()| None),
            Poll::Pending => Ok(Some(self.parked.get())),
        };
        let mut states = (0..group.lanes.len())
            .map(&mut advance)
            .collect::<Result<Vec<_>, E>>()?;
        let mut chooser = Chooser::new(group, self.random.borrow_mut().fork());
        let mut order = Vec::new();
        let most_urgent = |states: &[Option<Parked>]| {
            let lanes = states.iter().zip(0..);
            lanes
                .filter_map(|(state, lane)| state.zip(Some(lane)))
                .min()
        };
        while let Some((first, mut lane)) = most_urgent(&states) {
            match first {
                Parked::Ready => {
                    let is_ready = |lane| states.get(lane) == Some(&Some(Parked::Ready));
                    lane = chooser.choose(order.len(), is_ready);
                    order.push(lane);
                }
                Parked::SleepingUntil(ms) => self.now_ms.set(ms.max(self.now_ms())),
                Parked::Held | Parked::HeldAgain => {}
            }
            states[lane] = advance(lane)?;
        }
        Ok(order)
    }
}

struct Chooser<'a> {
    group: &'a Group,
    random: Rng,
    /// Lanes, the most favoured first.
    priorities: Vec<usize>,
    demotions: [usize; 2],
}

impl<'a> Chooser<'a> {
    fn new(group: &'a Group, mut random: Rng) -> Self {
        let mut priorities: Vec<usize> = (0..group.lanes.len()).collect();
        if group.pick == Pick::Pct {
            random.shuffle(&mut priorities);
        }
        let demotions = [random.usize(..PCT_HORIZON), random.usize(..PCT_HORIZON)];
        Self {
            group,
            random,
            priorities,
            demotions,
        }
    }

    fn choose(&mut self, turn: usize, is_ready: impl Fn(usize) -> bool) -> usize {
        if let Some(lane) = self.group.order.get(turn).filter(|lane| is_ready(**lane)) {
            return *lane;
        }
        match self.group.pick {
            Pick::Random => self.random.shuffle(&mut self.priorities),
            Pick::Pct if self.demotions.contains(&turn) => self.priorities.rotate_left(1),
            Pick::Pct | Pick::InOrder => {}
        }
        let first = self.priorities.iter().find(|lane| is_ready(**lane));
        *first.expect("one lane is ready")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use domain::time::START_MS;

    /// Runs lanes that park as listed, and returns who woke when.
    fn wakings(lanes: &[&[Parked]], order: &[usize]) -> Vec<(usize, i64)> {
        let scheduler = Scheduler::new(1, START_MS);
        let woke = RefCell::new(Vec::new());
        let futures = lanes
            .iter()
            .enumerate()
            .map(|(lane, stops)| -> Lane<'_, ()> {
                let (scheduler, woke) = (&scheduler, &woke);
                Box::pin(async move {
                    for stop in *stops {
                        scheduler.park(*stop).await;
                        woke.borrow_mut()
                            .push((lane, scheduler.now_ms() - START_MS));
                    }
                    Ok(())
                })
            });
        let group = Group {
            lanes: vec![Vec::new(); lanes.len()],
            order: order.to_vec(),
            pick: Pick::InOrder,
        };
        scheduler.run(futures.collect(), &group).unwrap();
        woke.take()
    }

    #[test]
    fn requests_go_before_timers_and_timers_before_held_lanes() {
        let lanes: [&[Parked]; 3] = [
            &[Parked::Held],
            &[Parked::SleepingUntil(START_MS + 5)],
            &[Parked::Ready],
        ];
        assert_eq!(wakings(&lanes, &[]), [(2, 0), (1, 5), (0, 5)]);
    }

    #[test]
    fn a_lane_that_is_held_again_lets_the_other_held_lanes_go() {
        let lanes: [&[Parked]; 2] = [&[Parked::Held, Parked::HeldAgain], &[Parked::Held]];
        assert_eq!(wakings(&lanes, &[]), [(0, 0), (1, 0), (0, 0)]);
    }

    #[test]
    fn a_stated_order_is_followed() {
        let twice: &[Parked] = &[Parked::Ready, Parked::Ready];
        assert_eq!(
            wakings(&[twice, twice], &[1, 0, 1]),
            [(1, 0), (0, 0), (1, 0), (0, 0)]
        );
    }
}
