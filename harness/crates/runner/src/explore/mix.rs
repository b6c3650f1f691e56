//! The features that one history draws from. Each run leaves out many, so that the rest meet often.

use fastrand::Rng;

use super::fleet::Fleet;
use domain::release::Capability;

/// The share of histories with one clock, no race and no fault. There the model is exact, and any slip shows.
const CALM_PERCENT: u8 = 65;
/// The share of a mixed fleet's histories that are a routine.
const ROUTINE_PERCENT: u8 = 45;

/// A kind of step, or a few steps that belong together.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Move {
    Acquire,
    Drain,
    Hold,
    Configure,
    Delete,
    Read,
    Cascade,
    Disable,
    Reset,
    TopUp,
    SetParent,
    Wait,
    Sweep,
    Heat,
    Aggregate,
    Redeploy,
    Restart,
    Skew,
    Race,
    /// Each build acquires in turn.
    Relay,
}

/// What may be added to a step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extra {
    SlowPath,
    SomeLimits,
    Override,
    Adjust,
    Rollback,
    Allow,
    Manifest,
    Soft,
    OddRefill,
    Fault,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    System,
    Resource,
    EntityDefault,
    Entity,
}

/// How far one wait moves the clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pause {
    Seconds,
    Minutes,
    OneWindow,
    WindowEnd,
    DayEnd,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LimitKind {
    Rate,
    Scheduled,
    Calendar,
    Session,
}

/// A time zone, and how far it is ahead of UTC when a case starts.
#[derive(Debug, Clone, Copy)]
pub struct Zone {
    pub name: &'static str,
    pub offset_seconds: i64,
}

#[derive(Debug, Clone)]
pub struct Mix {
    pub fleet: Fleet,
    pub limits: Vec<(LimitKind, String)>,
    /// Those that have no children.
    pub entities: Vec<&'static str>,
    /// Their parent, and then its own.
    pub ancestors: Vec<&'static str>,
    pub resources: Vec<&'static str>,
    pub levels: Vec<Level>,
    pub pauses: Vec<Pause>,
    /// Each as often as it is likely.
    pub moves: Vec<Move>,
    pub extras: Vec<Extra>,
    pub window_seconds: u64,
    pub zone: Zone,
    /// Whether the same few moves are made again and again.
    pub is_routine: bool,
}

impl LimitKind {
    pub const ALL: [Self; 4] = [Self::Rate, Self::Scheduled, Self::Calendar, Self::Session];

    /// How the name of each limit of this kind begins.
    pub fn word(self) -> &'static str {
        ["rpm", "peak", "daily", "session"][self as usize]
    }
}

impl Mix {
    pub fn draw(random: &mut Rng, fleet: Fleet) -> Self {
        let is_routine = fleet.is_mixed && random.u8(..100) < ROUTINE_PERCENT;
        let mut mix = Self::of_any_features(random, fleet);
        if is_routine {
            mix.narrow_to_a_routine(random);
        }
        mix
    }

    /// Builds get in each other's way where they take turns on one bucket, and one of them knows a limit that the other does not.
    fn narrow_to_a_routine(&mut self, random: &mut Rng) {
        let has_sessions = self.fleet.newest_release.has(Capability::SessionQuotas);
        let quota = match has_sessions && random.u8(..4) > 0 {
            true => LimitKind::Session,
            false => LimitKind::Calendar,
        };
        self.limits = Vec::from([LimitKind::Rate, quota].map(|own| (own, own.word().to_owned())));
        self.entities.truncate(1);
        self.resources.truncate(1);
        self.ancestors.clear();
        self.levels = vec![one_of(random, &self.levels)];
        self.pauses = vec![Pause::Minutes];
        self.moves = vec![
            Move::Relay,
            Move::Relay,
            Move::Drain,
            Move::Wait,
            Move::Wait,
            Move::Sweep,
        ];
        self.moves
            .extend(some(random, &[(Move::Heat, 50), (Move::Configure, 20)]));
        self.extras = some(random, &[(Extra::SlowPath, 80), (Extra::SomeLimits, 40)]);
        self.is_routine = true;
    }

    fn of_any_features(random: &mut Rng, fleet: Fleet) -> Self {
        let is_calm = random.u8(..100) < CALM_PERCENT;
        let has_odd_names = random.u8(..5) == 0;
        let (entities, ancestors, resources, ending) = if has_odd_names {
            (
                ["7-a.b@c:d", "7-a"],
                ["Org_1", "org"],
                ["gpt-4.1/mini:v2", "gpt-4"],
                one_of(random, &["_tk", "_a_cp", ".v2-b"]),
            )
        } else {
            (["alice", "bob"], ["org", "firm"], ["chat", "embed"], "")
        };
        let depth = one_of(random, &[0, 0, 0, 0, 0, 0, 1, 1, 1, 2]);
        let percent_with = |capability, percent| {
            if fleet.newest_release.has(capability) {
                percent
            } else {
                0
            }
        };
        let kinds = [
            (LimitKind::Rate, 55),
            (LimitKind::Scheduled, 20),
            (LimitKind::Calendar, 30),
            (
                LimitKind::Session,
                percent_with(
                    Capability::SessionQuotas,
                    if fleet.is_mixed { 65 } else { 35 },
                ),
            ),
        ];
        let kinds = at_least_one(random, &kinds);
        let levels = [
            (Level::System, 20),
            (Level::Resource, 45),
            (Level::EntityDefault, 15),
            (Level::Entity, 45),
        ];
        let pauses = [
            (Pause::Seconds, 60),
            (Pause::Minutes, 55),
            (Pause::OneWindow, 15),
            (Pause::WindowEnd, 30),
            (
                Pause::DayEnd,
                if kinds.contains(&LimitKind::Calendar) {
                    70
                } else {
                    0
                },
            ),
        ];
        let unless_calm = |percent| if is_calm { 0 } else { percent };
        let with_parent = |percent| if depth > 0 { percent } else { 0 };
        let mut moves = vec![Move::Acquire; 5];
        // Each move's chance to be in the mix, and its greatest weight there.
        for (one, percent, weight) in [
            (Move::Wait, 85, 4),
            (Move::Sweep, 65, 1),
            (Move::Drain, 65, 3),
            (Move::Hold, 25, 2),
            (Move::Aggregate, 45, 2),
            (Move::Heat, if fleet.is_mixed { 45 } else { 25 }, 1),
            (Move::Redeploy, if fleet.is_mixed { 45 } else { 10 }, 1),
            (Move::Configure, 45, 2),
            (Move::Delete, 15, 1),
            (Move::Read, 25, 1),
            (Move::Restart, 20, 1),
            (Move::Disable, 20, 2),
            (Move::Reset, percent_with(Capability::TopUps, 20), 2),
            (Move::TopUp, percent_with(Capability::TopUps, 20), 2),
            (
                Move::Cascade,
                percent_with(Capability::CascadePolicy, with_parent(45)),
                2,
            ),
            (
                Move::SetParent,
                percent_with(Capability::MovedParents, with_parent(40)),
                1,
            ),
            (Move::Race, unless_calm(60), 3),
            (Move::Skew, unless_calm(45), 1),
        ] {
            if random.u8(..100) < percent {
                moves.extend(vec![one; random.usize(1..=weight)]);
            }
        }
        let extras = [
            (Extra::SlowPath, 60),
            (Extra::SomeLimits, 60),
            (Extra::Override, 15),
            (Extra::Adjust, 35),
            (Extra::Rollback, 30),
            (Extra::Allow, 15),
            (Extra::Manifest, 20),
            (Extra::Soft, percent_with(Capability::SoftLimits, 20)),
            (Extra::OddRefill, 35),
            (Extra::Fault, unless_calm(50)),
        ];
        let zones = [
            ("UTC", 0),
            ("UTC", 0),
            ("America/New_York", -18_000),
            ("Asia/Kolkata", 19_800),
        ];
        let (name, offset_seconds) = one_of(random, &zones);
        let mut first_or_both = |names: [&'static str; 2], percent| {
            names[..1 + usize::from(random.u8(..100) < percent)].to_vec()
        };
        Self {
            fleet,
            limits: kinds
                .into_iter()
                .map(|kind| (kind, [kind.word(), ending].concat()))
                .collect(),
            entities: first_or_both(entities, if depth > 0 { 40 } else { 12 }),
            resources: first_or_both(resources, 15),
            ancestors: ancestors[..depth].to_vec(),
            levels: at_least_one(random, &levels),
            pauses: at_least_one(random, &pauses),
            moves,
            extras: some(random, &extras),
            window_seconds: if random.bool() { 3600 } else { 18_000 },
            zone: Zone {
                name,
                offset_seconds,
            },
            is_routine: false,
        }
    }
}

pub fn one_of<T: Clone>(random: &mut Rng, options: &[T]) -> T {
    options[random.usize(..options.len())].clone()
}

fn at_least_one<T: Copy>(random: &mut Rng, options: &[(T, u8)]) -> Vec<T> {
    std::iter::repeat_with(|| some(random, options))
        .find(|drawn| !drawn.is_empty())
        .unwrap_or_default()
}

/// Each option with its own chance, in percent.
fn some<T: Copy>(random: &mut Rng, options: &[(T, u8)]) -> Vec<T> {
    options
        .iter()
        .filter(|(_, percent)| random.u8(..100) < *percent)
        .map(|(option, _)| *option)
        .collect()
}
