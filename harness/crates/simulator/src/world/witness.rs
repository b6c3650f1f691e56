//! Keeps the transcript of a watched case.

use super::run::StepRun;
use crate::driver::{Actor, Debugger, Watch};
use base::text;
use domain::build::Player;
use domain::history::Entry;
use domain::message::Reply;
use domain::request::Request;
use domain::time::START_MS;
use domain::transcript::{Heard, Message, Scrutiny};

impl StepRun<'_> {
    /// What the actor is to be told with the call that has just begun.
    pub(super) fn watch(&self, operation: usize, player: &Player) -> Option<Watch> {
        let debugger = match &self.world.script.scrutiny {
            Scrutiny::None => return None,
            Scrutiny::Transcript => None,
            Scrutiny::Debugger(stops) => {
                let place = self.state().history.operations[operation].in_step();
                let time = text::duration(self.now_ms() - START_MS);
                Some(Debugger {
                    title: format!("{place} has stopped. The clock stands at {time}."),
                    stops: self.step.is_some_and(|step| stops.contains(&step.id))
                        && self.first_own_call() == Some(operation),
                })
            }
        };
        Some(Watch::new(&player.build, debugger))
    }

    pub(super) fn hear(&self, actor: &mut Actor, operation: usize) {
        let history = &mut self.state().history;
        let position = history.log.len();
        let heard = actor.remarks.drain(..).map(|remark| Heard {
            operation,
            position,
            remark,
        });
        history.transcript.remarks.extend(heard);
    }

    /// Keeps the words of the exchange that has just been logged.
    pub(super) fn transcribe(&self, request: &Request, senders: &[String], reply: Option<&Reply>) {
        if self.world.script.scrutiny == Scrutiny::None {
            return;
        }
        let history = &mut self.state().history;
        let is_exchange = |entry: &Entry| matches!(entry, Entry::Exchange(_));
        let position = history.log.iter().rposition(is_exchange);
        let message = Message {
            is_to_the_table: request.service == "dynamodb",
            body: request.body.clone(),
            keys: request.keys.clone(),
            function: request.function.clone(),
            senders: senders.to_vec(),
            reply: reply.cloned(),
        };
        (history.transcript.messages).extend(position.map(|position| (position, message)));
    }
}
