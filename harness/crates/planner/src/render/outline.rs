//! What the plan says, and in which order, whatever it is written in.

use std::path::Path;

use crate::action::{operand, quoted};
use crate::result::{Coverage, Finding, Plan, Stage, Verdict};
use base::text;

/// Of the shapes that could not be rehearsed, a terminal names this many.
const MOST_NAMED: usize = 10;

pub enum Block {
    Section(String),
    Item(String),
    Text(String),
    Labelled(&'static str, String),
    Commands(Vec<String>),
    List(Vec<String>),
    Table(Vec<String>, Vec<Vec<String>>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Brief,
    Whole,
}

struct Outline<'a> {
    blocks: Vec<Block>,
    out: &'a Path,
    detail: Detail,
}

pub fn of(plan: &Plan, out: &Path, detail: Detail) -> Vec<Block> {
    let mut outline = Outline {
        blocks: Vec::new(),
        out,
        detail,
    };
    outline.findings("Wrong already, before any stage", &plan.already_wrong);
    let heading = match plan.verdict {
        Verdict::Pass => "The stages",
        Verdict::Fail | Verdict::Error => "The stages, not shown to be safe: see the verdict",
    };
    outline.stages(heading, &plan.stages);
    outline.findings("Known risks that no order avoids", &plan.risks);
    outline.stages("The way back", &plan.rollback);
    outline.hazards(plan);
    outline.sample(&plan.sample);
    if !plan.notes.is_empty() {
        let notes = Block::List(plan.notes.clone());
        (outline.blocks).extend([Block::Section("Notes".to_owned()), notes]);
    }
    outline.blocks
}

impl Outline<'_> {
    fn section(&mut self, heading: &str, is_filled: bool) {
        (self.blocks).extend(is_filled.then(|| Block::Section(heading.to_owned())));
    }

    fn replay(&mut self, scenario: &str) {
        let file = quoted(&operand(&self.out.join(scenario)));
        let command = format!("zae-compat run --strict {file}");
        self.blocks.push(Block::Commands(vec![command]));
    }

    fn stages(&mut self, heading: &str, stages: &[Stage]) {
        self.section(heading, !stages.is_empty());
        for (stage, number) in stages.iter().zip(1..) {
            self.blocks.extend([
                Block::Item(format!("{number}. {}: {}", stage.id, stage.title)),
                Block::Commands(stage.commands.clone()),
            ]);
            (self.blocks).extend(stage.instructions.iter().cloned().map(Block::Text));
            self.blocks.extend([
                Block::Labelled("Why here", stage.why.clone()),
                Block::Labelled("Check", stage.check.clone()),
            ]);
            let way_back = stage.way_back.iter().map(|id| format!("`{id}`"));
            let undo = stage.reversible.map(|is_reversible| match is_reversible {
                true => format!("Yes, by {}.", text::join(way_back, ", then ")),
                false => "No: the hazards, or what stays, say why.".to_owned(),
            });
            (self.blocks).extend(undo.map(|undo| Block::Labelled("Can be undone", undo)));
            if !stage.irreversible.is_empty() {
                let stays = stage.irreversible.join(" ");
                self.blocks.push(Block::Labelled("What stays", stays));
            }
        }
    }

    fn findings(&mut self, heading: &str, findings: &[Finding]) {
        self.section(heading, !findings.is_empty());
        for finding in findings {
            let id = finding.id.as_deref().unwrap_or("Found by the rehearsal");
            (self.blocks).extend([
                Block::Item(id.to_owned()),
                Block::Text(finding.message.clone()),
            ]);
            let remedy = finding.remedy.clone();
            (self.blocks).extend(remedy.map(|remedy| Block::Labelled("Remedy", remedy)));
            finding
                .scenario
                .iter()
                .for_each(|scenario| self.replay(scenario));
        }
    }

    fn hazards(&mut self, plan: &Plan) {
        self.section("Hazards: the orders that fail", !plan.hazards.is_empty());
        for (hazard, number) in plan.hazards.iter().zip(1..) {
            let order = text::join(&hazard.order, " → ");
            self.blocks.extend([
                Block::Item(format!("Hazard {number}: {order}")),
                Block::Text(hazard.message.clone()),
            ]);
            if self.detail == Detail::Whole {
                let example = Block::Labelled("For example", hazard.example.clone());
                self.blocks.push(example);
            }
            self.replay(&hazard.scenario);
        }
    }

    fn sample(&mut self, sample: &Coverage) {
        if sample.shapes.is_empty() {
            return;
        }
        self.section("What was rehearsed", true);
        let (left_out, rehearsed): (Vec<_>, Vec<_>) =
            (sample.shapes.iter()).partition(|shape| shape.not_rehearsed.is_some());
        self.blocks.push(Block::Text(format!(
            "The sample has {} of {}, and stands for {} of the table's {}. It met {} in {}, with the clock set to {}. Amounts of tokens and requests are the sample's; numbers of buckets are the table's.",
            text::count(sample.buckets_rehearsed, "bucket"),
            text::count(rehearsed.len(), "shape"),
            sample.buckets_represented,
            text::count(sample.buckets, "bucket"),
            text::count(sample.requests, "request"),
            text::count(sample.orders, "order"),
            sample.clock
        )));
        let named = left_out.iter().map(|shape| {
            format!(
                "Not rehearsed, since {}: {}, such as {} ({}).",
                shape.not_rehearsed.as_deref().unwrap_or_default(),
                match shape.buckets {
                    0 => "buckets that are yet to be made".to_owned(),
                    count => text::count(count, "bucket"),
                },
                shape.example,
                shape.description
            )
        });
        let mut named: Vec<String> = named.collect();
        if self.detail == Detail::Brief && named.len() > MOST_NAMED {
            let more = named.split_off(MOST_NAMED).len();
            named.push(format!("And {more} more, in plan.md."));
        }
        self.blocks
            .extend((!named.is_empty()).then_some(Block::List(named)));
        let rows = rehearsed.iter().map(|shape| {
            let buckets = match shape.buckets {
                0 => "none yet".to_owned(),
                count => count.to_string(),
            };
            vec![buckets, shape.description.clone(), shape.example.clone()]
        });
        let header = ["Buckets", "Shape", "Such as"].map(str::to_owned);
        self.blocks
            .push(Block::Table(header.into(), rows.collect()));
    }
}
