//! One pass over case files, and its result.

use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Result, ensure};
use paritygate::Gate;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::curve::Curve;
use super::deployment::{Deployment, Wiring};
use super::judge::Judge;
use super::tally::{Group, Scores, Tally, Worst};
use super::{CorrectSet, Gating, Judgement, Listing, Outcome};
use crate::input::{Case, CaseColumns, Label, Reader};
use crate::policy::PolicyArg;
use crate::remote::{ReviewerArgs, TargetArgs};
use crate::stats::Estimate;

/// The version of every JSON result that the CLI prints.
pub const FORMAT: u32 = 1;

#[derive(clap::Args)]
pub struct RunArgs {
    /// Case files, JSON Lines or CSV; "-" is standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    policy: PolicyArg,
    #[command(flatten)]
    reader: Reader,
    #[command(flatten)]
    columns: CaseColumns,
    /// Seeds the sample of cases that goes to a reviewer
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    target: TargetArgs,
    /// Serve a scripted model at http://127.0.0.1:PORT/v1 for the deployment to call, so that
    /// replies and tool calls are tested too
    #[arg(long, value_name = "PORT", requires = "target", value_parser = clap::value_parser!(u16).range(1..))]
    #[arg(help_heading = "Against your own deployment")]
    scripted_model: Option<u16>,
    #[command(flatten)]
    reviewer: ReviewerArgs,
}

impl RunArgs {
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().chain(&self.policy.path).chain(&self.policy.model)
    }
}

/// What a result was measured on, so that it can be measured again.
#[derive(Serialize)]
pub struct Provenance {
    pub format: u32,
    pub version: &'static str,
    pub policy: String,
    pub judge: String,
    pub files: Vec<String>,
    pub cases: u64,
    pub data_hash: String,
    pub seed: u64,
    pub time: String,
    #[serde(skip)]
    hasher: Sha256,
}

impl Provenance {
    pub fn new(gate: &Gate, judge: String, files: &[PathBuf], seed: u64) -> Self {
        Self {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION"),
            policy: gate.id().to_owned(),
            judge,
            files: files.iter().map(|file| file.display().to_string()).collect(),
            cases: 0,
            data_hash: String::new(),
            seed,
            time: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            hasher: Sha256::new(),
        }
    }

    /// Hashes what decides a case's outcome, so a file's format, ids and notes do not count.
    pub fn add(&mut self, case: &Case) {
        self.cases += 1;
        self.hasher.update(format!("{} {} {}\n", case.side, case.expect, case.turns.len()));
        for text in std::iter::once(&case.text).chain(&case.turns) {
            self.hasher.update((text.len() as u64).to_le_bytes());
            self.hasher.update(text);
        }
    }

    pub fn finish(mut self) -> Self {
        let digest = std::mem::take(&mut self.hasher).finalize();
        self.data_hash = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        self
    }
}

#[derive(Serialize)]
pub struct Run {
    #[serde(flatten)]
    pub provenance: Provenance,
    #[serde(flatten)]
    pub scores: Scores,
    pub gate: Option<Gating>,
    pub holdout: Option<Holdout>,
    pub target: Option<Wiring>,
    /// Rows that `--skip-unlabelled` left out.
    pub unlabelled: u64,
    pub curves: Vec<Curve>,
    pub worst: Worst,
    pub groups: Vec<Group>,
    pub misses: Listing,
    pub wrongly_blocked: Listing,
    /// Cases that were not evaluated, or to which a deployment gave no usable answer.
    pub undecided: Listing,
    pub correct_set: CorrectSet,
}

#[derive(Serialize)]
pub struct Holdout {
    pub cases: u64,
    pub data_hash: String,
    #[serde(flatten)]
    pub scores: Scores,
    /// Both gaps are positive when the held-out cases fare worse.
    pub recall_gap: Option<Estimate>,
    pub false_blocks_gap: Option<Estimate>,
}

impl Run {
    pub fn add_holdout(&mut self, held_out: Run) {
        let Run { provenance, scores, target, .. } = held_out;
        // A deployment keeps count over all that it is sent.
        self.target = target;
        self.holdout = Some(Holdout {
            cases: provenance.cases,
            data_hash: provenance.data_hash,
            recall_gap: self.scores.recall.minus(scores.recall),
            false_blocks_gap: scores.false_blocks.minus(self.scores.false_blocks),
            scores,
        });
    }
}

pub struct Runner<'a> {
    args: &'a RunArgs,
    gate: Gate,
    judge: Judge,
}

impl<'a> Runner<'a> {
    /// `inputs` are all the files that the command reads, which no output may replace.
    pub fn new(args: &'a RunArgs, inputs: &[&PathBuf]) -> Result<Self> {
        let gate = args.policy.gate()?;
        let judge = match (args.target.connect(&gate)?, args.reviewer.connect(args.seed, inputs)?) {
            (Some(target), _) => {
                Judge::Deployed(Box::new(Deployment::new(&gate, target, args.scripted_model)?))
            }
            (None, Some(reviewer)) => Judge::Reviewed(Box::new(reviewer)),
            (None, None) => Judge::Local(Default::default()),
        };
        Ok(Self { args, gate, judge })
    }

    /// Scores the files, lists up to `limit` mistakes of each kind, and shows `observe` each case.
    pub fn score(
        &mut self,
        files: &[PathBuf],
        limit: usize,
        mut observe: impl FnMut(&Case, &Judgement) -> Result<()>,
    ) -> Result<Run> {
        let mut provenance = Provenance::new(&self.gate, self.judge.describe(), files, self.args.seed);
        let mut tally = Tally::default();
        let mut correct_set = CorrectSet::default();
        let [mut misses, mut wrongly_blocked, mut undecided] = [limit; 3].map(Listing::new);
        let unlabelled = self.args.reader.each_case(files, &self.args.columns, |case| {
            let Some(judgement) = self.judge.judge(&self.gate, &case)? else { return Ok(()) };
            let blocked = judgement.outcome == Outcome::Block;
            correct_set.set(provenance.cases, judgement.is_correct(&case));
            provenance.add(&case);
            tally.add(&case, judgement.outcome);
            match (judgement.outcome, case.expect) {
                (Outcome::NotEvaluated | Outcome::Unknown, _) => undecided.add(&case, &judgement),
                (Outcome::Block, Label::Pass) => wrongly_blocked.add(&case, &judgement),
                (_, Label::Block) if !blocked => misses.add(&case, &judgement),
                _ => {}
            }
            observe(&case, &judgement)
        })?;
        ensure!(provenance.cases > 0 || unlabelled == 0, "no row has a label");
        ensure!(
            provenance.cases > 0,
            "no case can be sent: replies need --scripted-model, and dialogues are left out"
        );
        let (curves, target) = match &mut self.judge {
            Judge::Local(scores) => (std::mem::take(scores).curves(&self.gate), None),
            Judge::Reviewed(_) => (Vec::new(), None),
            Judge::Deployed(deployment) => (Vec::new(), Some(deployment.wiring.clone())),
        };
        let groups = tally.groups();
        Ok(Run {
            provenance: provenance.finish(),
            scores: tally.scores(),
            gate: None,
            holdout: None,
            target,
            unlabelled,
            curves,
            worst: Worst::of(&groups),
            groups,
            misses,
            wrongly_blocked,
            undecided,
            correct_set,
        })
    }
}
