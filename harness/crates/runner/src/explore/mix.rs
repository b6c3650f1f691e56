//! The features that one history draws from. Each run leaves out many, so that the rest meet often.

use fastrand::Rng;

use super::fleet::Fleet;
use crate::chance::Chance;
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LimitKind {
    Rate,
    Scheduled,
    Calendar,
    Session,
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
    pub zone: &'static str,
    /// How far the zone is ahead of UTC when a case starts.
    pub offset_seconds: i64,
    /// Whether the same few moves are made again and again.
    pub is_routine: bool,
}

impl LimitKind {
    /// How the name of each limit of this kind begins.
    pub fn word(self) -> &'static str {
        ["rpm", "peak", "daily", "session"][self as usize]
    }
}

impl Mix {
    pub fn draw(random: &mut Rng, fleet: Fleet) -> Self {
        let is_routine = fleet.is_mixed && random.chance(ROUTINE_PERCENT);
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
        self.limits =
            Vec::from([LimitKind::Rate, quota].map(|kind| (kind, kind.word().to_owned())));
        self.entities.truncate(1);
        self.resources.truncate(1);
        self.ancestors.clear();
        self.levels = vec![random.one_of(&self.levels)];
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
            .extend(random.some_of(&[(Move::Heat, 50), (Move::Configure, 20)]));
        self.extras = random.some_of(&[(Extra::SlowPath, 80), (Extra::SomeLimits, 40)]);
        self.is_routine = true;
    }

    fn of_any_features(random: &mut Rng, fleet: Fleet) -> Self {
        let is_calm = random.chance(CALM_PERCENT);
        let has_odd_names = random.u8(..5) == 0;
        let (entities, ancestors, resources, ending) = if has_odd_names {
            (
                ["7-a.b@c:d", "7-a"],
                ["Org_1", "org"],
                ["gpt-4.1/mini:v2", "gpt-4"],
                random.one_of(&["_tk", "_a_cp", ".v2-b"]),
            )
        } else {
            (["alice", "bob"], ["org", "firm"], ["chat", "embed"], "")
        };
        let depth = random.one_of(&[0, 0, 0, 0, 0, 0, 1, 1, 1, 2]);
        let has = |capability| fleet.newest_release.has(capability);
        let if_mixed = |percent, otherwise| if fleet.is_mixed { percent } else { otherwise };
        let only_if = |is_possible, percent| if is_possible { percent } else { 0 };
        let sessions = only_if(has(Capability::SessionQuotas), if_mixed(65, 35));
        let kinds = [
            (LimitKind::Rate, 55),
            (LimitKind::Scheduled, 20),
            (LimitKind::Calendar, 30),
            (LimitKind::Session, sessions),
        ];
        let kinds = random.at_least_one_of(&kinds);
        let levels = [
            (Level::System, 20),
            (Level::Resource, 45),
            (Level::EntityDefault, 15),
            (Level::Entity, 45),
        ];
        let has_a_day = kinds.contains(&LimitKind::Calendar);
        let pauses = [
            (Pause::Seconds, 60),
            (Pause::Minutes, 55),
            (Pause::OneWindow, 15),
            (Pause::WindowEnd, 30),
            (Pause::DayEnd, only_if(has_a_day, 70)),
        ];
        let may_cascade = depth > 0 && has(Capability::CascadePolicy);
        let may_move = depth > 0 && has(Capability::MovedParents);
        let mut moves = vec![Move::Acquire; 5];
        // Each move's chance to be in the mix, and its greatest weight there.
        for (one, percent, weight) in [
            (Move::Wait, 85, 4),
            (Move::Sweep, 65, 1),
            (Move::Drain, 65, 3),
            (Move::Hold, 25, 2),
            (Move::Aggregate, 45, 2),
            (Move::Heat, if_mixed(45, 25), 1),
            (Move::Redeploy, if_mixed(45, 10), 1),
            (Move::Configure, 45, 2),
            (Move::Delete, 15, 1),
            (Move::Read, 25, 1),
            (Move::Restart, 20, 1),
            (Move::Disable, 20, 2),
            (Move::Reset, only_if(has(Capability::TopUps), 20), 2),
            (Move::TopUp, only_if(has(Capability::TopUps), 20), 2),
            (Move::Cascade, only_if(may_cascade, 45), 2),
            (Move::SetParent, only_if(may_move, 40), 1),
            (Move::Race, only_if(!is_calm, 60), 3),
            (Move::Skew, only_if(!is_calm, 45), 1),
        ] {
            if random.chance(percent) {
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
            (Extra::Soft, only_if(has(Capability::SoftLimits), 20)),
            (Extra::OddRefill, 35),
            (Extra::Fault, only_if(!is_calm, 50)),
        ];
        let zones = [
            ("UTC", 0),
            ("UTC", 0),
            ("America/New_York", -18_000),
            ("Asia/Kolkata", 19_800),
        ];
        let (zone, offset_seconds) = random.one_of(&zones);
        let mut first_or_both = |names: [&'static str; 2], percent| {
            names[..1 + usize::from(random.chance(percent))].to_vec()
        };
        let named = |kind: LimitKind| (kind, [kind.word(), ending].concat());
        Self {
            fleet,
            limits: kinds.into_iter().map(named).collect(),
            entities: first_or_both(entities, if depth > 0 { 40 } else { 12 }),
            resources: first_or_both(resources, 15),
            ancestors: ancestors[..depth].to_vec(),
            levels: random.at_least_one_of(&levels),
            pauses: random.at_least_one_of(&pauses),
            moves,
            extras: random.some_of(&extras),
            window_seconds: if random.bool() { 3600 } else { 18_000 },
            zone,
            offset_seconds,
            is_routine: false,
        }
    }
}
