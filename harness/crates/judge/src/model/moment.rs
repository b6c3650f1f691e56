//! When something happens, and how well that is known.

/// When, and in what circumstances, something happens to a bucket.
#[derive(Debug, Clone, Copy, Default)]
pub struct Moment {
    pub began_ms: i64,
    pub now_ms: i64,
    pub skew_ms: i64,
    /// In the history's log.
    pub position: usize,
    pub shards: i64,
    /// No other call overlaps it, it meets no fault, and it takes no time.
    pub is_calm: bool,
    /// The caller has turned the fast path off.
    pub is_slow_path: bool,
    /// The writer surely knows of the limit, so it has no excuse to skip its refill.
    pub knows_the_limit: bool,
}

impl Moment {
    pub fn clock_ms(&self) -> i64 {
        self.now_ms + self.skew_ms
    }

    pub fn first_clock_ms(&self) -> i64 {
        self.began_ms + self.skew_ms
    }

    pub fn took_ms(&self) -> i64 {
        self.now_ms - self.began_ms
    }

    /// Whether what the caller saw tells of the whole bucket.
    pub fn is_telling(&self) -> bool {
        self.is_calm && self.shards == 1
    }

    /// The same circumstances at another instant.
    pub fn moved_to(mut self, ms: i64) -> Self {
        (self.began_ms, self.now_ms) = (ms, ms);
        self
    }

    pub fn on(self, shards: i64) -> Self {
        Self { shards, ..self }
    }

    pub fn skewed(self, skew_ms: i64) -> Self {
        Self { skew_ms, ..self }
    }
}

/// Something that is known only to lie between two values.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Between<T> {
    pub earliest: T,
    pub latest: T,
}

impl<T: Copy + Ord> Between<T> {
    pub fn new(earliest: T, latest: T) -> Self {
        Self { earliest, latest }
    }

    pub fn exactly(value: T) -> Self {
        Self::new(value, value)
    }

    pub fn covering(self, other: Self) -> Self {
        let earliest = self.earliest.min(other.earliest);
        Self::new(earliest, self.latest.max(other.latest))
    }
}
