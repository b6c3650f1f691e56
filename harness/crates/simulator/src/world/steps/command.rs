//! `deploy`, `upgrade`, `apply` and `cli`: the `zae-limiter` command.

use serde_json::{Value, json};

use super::Play;
use super::StepRun;
use crate::world::stack::as_text;
use base::error::Result;
use base::text;
use domain::build::{REGION, TABLE};
use domain::history::{Intent, Outcome};
use domain::steps::command::{Apply, Cli, Deploy, Exit, Manifest, Upgrade, Word};
use domain::steps::observation::CallError;

/// A shell's status for a process that was killed.
const KILLED: i64 = 137;

impl Play for Deploy {
    async fn run(&self, run: &StepRun<'_>) -> Result<Exit> {
        run.command(&["deploy"], &self.flags).await
    }
}

impl Play for Upgrade {
    async fn run(&self, run: &StepRun<'_>) -> Result<Exit> {
        run.command(&["upgrade"], &self.flags).await
    }
}

impl Play for Apply {
    async fn run(&self, run: &StepRun<'_>) -> Result<Exit> {
        run.command(&["limits", "apply"], &[]).await
    }
}

impl Play for Cli {
    async fn run(&self, run: &StepRun<'_>) -> Result<Exit> {
        let text = |word: &Word| match word {
            Word::Text(text) => text.clone(),
            Word::Kept { kept } => run.state().kept.get(kept).map(as_text).unwrap_or_default(),
        };
        let mut words: Vec<String> = self.arguments.iter().map(text).collect();
        let named = run.step.and_then(|step| step.namespace.as_ref());
        words.extend(
            named
                .filter(|_| self.manifest.is_none())
                .map(|name| format!("--namespace={name}")),
        );
        run.command(&[], &words).await
    }
}

impl StepRun<'_> {
    async fn command(&self, words: &[&str], rest: &[String]) -> Result<Exit> {
        let words = words.iter().copied().chain(rest.iter().map(String::as_str));
        let words: Vec<&str> = words.collect();
        let stack: &[&str] = match words[..] {
            ["cfn-template" | "lambda-export", ..] => &[],
            ["list", ..] => &["--region", REGION],
            ["limits", "cfn-template", ..] => &["--name", TABLE],
            _ => &["--name", TABLE, "--region", REGION],
        };
        let outcome = self.run_cli(&words, stack).await?;
        let CallError { error, detail, .. } = CallError::of(&outcome);
        let exit = match &outcome {
            Outcome::Killed => KILLED,
            ended => ended
                .value()
                .and_then(|ran| ran["exit"].as_i64())
                .unwrap_or(1),
        };
        let output = outcome.value().map(|ran| as_text(&ran["output"]));
        let mut detail = (output.as_ref().map(|all| text::last_lines(all, 8))).or(detail);
        // `deploy` prints only that its wait failed.
        if let (Some(detail), Some(reason)) = (&mut detail, self.state().stack.rollback_reason()) {
            *detail += &format!("\nCloudFormation rolled the stack back: {reason}");
        }
        Ok(Exit {
            exit,
            error,
            detail,
            output,
        })
    }

    /// Runs a command with the step's manifest, in a process of its own. `stack` names the stack.
    pub(super) async fn run_cli(&self, words: &[&str], stack: &[&str]) -> Result<Outcome> {
        let manifest = self.manifest();
        let file = manifest.map(|manifest| self.with_namespace(manifest).to_string());
        let arguments = [words, stack].concat();
        let call = json!({"cli": {"arguments": arguments, "manifest": file}});
        let intent = Intent::Cli {
            arguments: words.iter().map(ToString::to_string).collect(),
            manifest: manifest.cloned(),
        };
        self.in_new_process(self.role(), intent, &call).await
    }

    pub(super) fn manifest(&self) -> Option<&Manifest> {
        self.step?.action.manifest()
    }

    pub(super) fn with_namespace(&self, manifest: &Manifest) -> Value {
        let mut manifest = manifest.clone();
        manifest
            .entry("namespace")
            .or_insert(self.namespace_name().into());
        manifest.into()
    }
}
