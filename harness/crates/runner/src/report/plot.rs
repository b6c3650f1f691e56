//! Lays a curve out for the page. Every place is a percentage of the plot's width or height.
//!
//! Most calls take no virtual time, so each gets the same width, and a label tells when time passed.

use itertools::Itertools;

use base::text;
use judge::model::curve::{Curve, Point};

/// The least distance between two labels on a phone.
const LABEL_WIDTH: f64 = 14.0;

pub struct Plot<'a> {
    pub curve: &'a Curve,
    top: f64,
    bottom: f64,
}

pub struct Label<'a> {
    pub at: String,
    pub text: String,
    /// The time, where it has changed.
    pub below: &'a str,
}

impl<'a> Plot<'a> {
    pub fn of(curve: &'a Curve) -> Self {
        let values = |point: &Point| [point.low, point.high, point.stored.unwrap_or(0.0)];
        let values = || curve.points.iter().flat_map(values);
        Self {
            curve,
            top: values().fold(1.0, f64::max).ceil(),
            bottom: values().fold(0.0, f64::min).floor(),
        }
    }

    fn x(&self, index: usize) -> f64 {
        100.0 * index as f64 / self.curve.points.len() as f64
    }

    fn y(&self, tokens: f64) -> f64 {
        100.0 * (self.top - tokens) / (self.top - self.bottom)
    }

    /// The corners of a staircase, with a stair for each of these points.
    fn stairs(&self, values: impl Iterator<Item = (usize, f64)>) -> Vec<String> {
        let stair = |(index, tokens)| {
            [index, index + 1].map(|edge| format!("{:.1},{:.1}", self.x(edge), self.y(tokens)))
        };
        values.flat_map(stair).collect()
    }

    /// Out along the most that the model allows, and back along the least.
    pub fn band(&self) -> String {
        let edge =
            |of: fn(&Point) -> f64| self.stairs(self.curve.points.iter().map(of).enumerate());
        let (out, back) = (edge(|point| point.high), edge(|point| point.low));
        text::join(out.iter().chain(back.iter().rev()), " ")
    }

    /// One line for each stretch in which an item held the balance.
    pub fn stored(&self) -> Vec<String> {
        let stored = self.curve.points.iter().map(|point| point.stored);
        let held = stored
            .enumerate()
            .filter_map(|(index, tokens)| Some((index, tokens?)))
            .collect_vec();
        let stretches = held.chunk_by(|a, b| a.0 + 1 == b.0);
        Vec::from_iter(stretches.map(|stretch| self.stairs(stretch.iter().copied()).join(" ")))
    }

    /// The left edge of the stair at which they diverge.
    pub fn divergence(&self) -> Option<String> {
        Some(format!("{:.1}", self.x(self.curve.parting?)))
    }

    /// The middle of the stair of the call that showed the breach.
    pub fn breach(&self) -> String {
        let index = self.curve.breach;
        format!("{:.1}", (self.x(index) + self.x(index + 1)) / 2.0)
    }

    /// The amounts to label, each after its height.
    pub fn tokens(&self) -> Vec<(String, f64)> {
        let mut values = vec![self.top, 0.0];
        values.extend(Some((self.top / 2.0).round()).filter(|_| self.y(0.0) > 50.0));
        values.extend(Some(self.bottom).filter(|_| self.y(0.0) < 88.0));
        values.retain(|tokens| *tokens == 0.0 || (self.y(*tokens) - self.y(0.0)).abs() > 10.0);
        let label = |tokens: f64| (format!("{:.1}", self.y(tokens)), tokens);
        values.into_iter().map(label).collect()
    }

    /// Where steps begin, as far as there is room. The one in which they diverge has the first claim.
    pub fn steps(&self) -> Vec<Label<'a>> {
        let points = &self.curve.points;
        let begins = |index: &usize| *index == 0 || points[*index].step != points[index - 1].step;
        let mut starts = Vec::from_iter((0..points.len()).filter(begins));
        let divergence = self.curve.parting.and_then(|index| points.get(index));
        starts
            .sort_by_key(|index| divergence.is_none_or(|point| point.step != points[*index].step));
        let mut placed: Vec<usize> = Vec::new();
        for index in starts {
            let is_clear = |other: &usize| self.x(other.abs_diff(index)) >= LABEL_WIDTH;
            if placed.iter().all(is_clear) {
                placed.push(index);
            }
        }
        placed.sort_unstable();
        let mut time = "";
        let label = |index: usize| {
            let point = &points[index];
            let has_passed = std::mem::replace(&mut time, &point.at) != point.at;
            Label {
                at: format!("{:.1}", self.x(index)),
                text: point.step.map_or("end".to_owned(), |step| step.to_string()),
                below: if has_passed { &point.at } else { "" },
            }
        };
        placed.into_iter().map(label).collect()
    }

    /// What the plot shows, in words.
    pub fn caption(&self) -> String {
        let point = |index| self.curve.points.get(index);
        let seen = point(self.curve.breach).map(in_step).unwrap_or_default();
        let Some(divergence) = self.curve.parting.and_then(point) else {
            return format!(
                "A caller sees the breach {seen}. No stored balance is outside the model's range \
                 then, so look at how it was decided."
            );
        };
        let tokens = |amount: f64| ((amount * 10.0).round() / 10.0 + 0.0).to_string();
        let allowed = match [divergence.low, divergence.high].map(tokens) {
            [low, high] if low == high => low,
            [low, high] => format!("{low} to {high}"),
        };
        format!(
            "They diverge {}: the table holds {} where the model has {allowed}. A caller sees it {seen}.",
            in_step(divergence),
            tokens(divergence.stored.unwrap_or(0.0)),
        )
    }
}

fn in_step(point: &Point) -> String {
    (point.step).map_or("after the last step".to_owned(), |step| {
        format!("in step {step}")
    })
}
