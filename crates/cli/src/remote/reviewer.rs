//! A second opinion from an OpenAI-compatible endpoint. The core writes the question and reads
//! the answer; this sends it, and saves the labels.

use std::env;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use fastrand::Rng;
use paritygate::review::{self, Answer, Dialect, Failure, MILLION, Opinion};
use paritygate::{Gate, Side, Verdict};
use serde_json::json;
use ureq::http::header::RETRY_AFTER;
use ureq::http::{Response, Uri};

use super::endpoint::{Endpoint, Fault, parse_seconds, parse_url};
use crate::input::{self, Case, Label};
use crate::stats::parse_fraction;

const KEY_VARIABLE: &str = "PARITYGATE_REVIEWER_KEY";

#[derive(clap::Args)]
#[command(next_help_heading = "With a second opinion")]
pub struct ReviewerArgs {
    /// Send flagged cases to this OpenAI-compatible base URL, with the key in
    /// PARITYGATE_REVIEWER_KEY if it needs one
    #[arg(long, value_name = "URL", value_parser = parse_url)]
    #[arg(requires = "reviewer_model", conflicts_with = "target")]
    reviewer: Option<Uri>,
    /// The model to ask
    #[arg(long, value_name = "NAME", requires = "reviewer")]
    reviewer_model: Option<String>,
    /// The share of unflagged cases to send as well
    #[arg(long, value_name = "RATE", default_value = "0", value_parser = parse_fraction)]
    #[arg(requires = "reviewer")]
    review_sample: f64,
    /// How long to wait for each opinion
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = parse_seconds)]
    #[arg(requires = "reviewer")]
    review_timeout: Duration,
    /// Ask about every case, and save the reviewer's own labels as JSON Lines for `agree`
    #[arg(long, value_name = "FILE", requires = "reviewer")]
    save_labels: Option<PathBuf>,
}

impl ReviewerArgs {
    /// Refuses a reviewer that gets a canary wrong, before any case is sent to it.
    pub fn connect(&self, seed: u64, inputs: &[&PathBuf]) -> Result<Option<Reviewer>> {
        let Some((base, model)) = self.reviewer.as_ref().zip(self.reviewer_model.clone()) else {
            return Ok(None);
        };
        let url = review::request_url(&base.to_string());
        let mut headers = Vec::new();
        if let Ok(key) = env::var(KEY_VARIABLE) {
            for (name, value) in review::key_headers(&url, key.trim()) {
                headers.push((name.parse()?, value.parse().with_context(|| format!("bad {KEY_VARIABLE}"))?));
            }
        }
        let mut reviewer = Reviewer {
            endpoint: Endpoint::new(url.parse()?, headers, self.review_timeout),
            timeout: self.review_timeout,
            dialect: Dialect::default(),
            model,
            sample_ppm: (self.review_sample * f64::from(MILLION)).round() as u32,
            rng: Rng::with_seed(seed),
            labels: None,
        };
        reviewer.check_canaries()?;
        if let Some(path) = &self.save_labels {
            reviewer.labels = Some(input::create(path, inputs.iter().copied())?);
        }
        Ok(Some(reviewer))
    }
}

pub struct Reviewer {
    endpoint: Endpoint,
    timeout: Duration,
    /// What the endpoint refused while it answered the canaries.
    dialect: Dialect,
    model: String,
    sample_ppm: u32,
    rng: Rng,
    labels: Option<BufWriter<File>>,
}

impl Reviewer {
    pub fn model(&self) -> &str {
        &self.model
    }

    /// The verdict that a deployment with this reviewer would reach. Saving labels asks about
    /// more cases, but changes no verdict.
    pub fn review(&mut self, gate: &Gate, case: &Case, verdict: Verdict) -> Result<Verdict> {
        let wanted = review::wanted(&verdict, self.sample_ppm, self.rng.u32(..MILLION));
        if !wanted && self.labels.is_none() {
            return Ok(verdict);
        }
        let text = gate.review_text(&case.text);
        let opinion = match self.ask(case.side, &text) {
            Ok((response, _)) if response.status().is_success() => {
                review::parse_response(response.body(), &text)
            }
            Err(Fault::Timeout) => Err(Failure::Timeout),
            _ => Err(Failure::Error),
        };
        self.save_label(case, opinion.as_ref().ok()).context("cannot save the labels")?;
        Ok(if wanted { gate.apply_review(verdict, &case.text, None, opinion) } else { verdict })
    }

    /// The last response within the deadline, and the dialect of the request that got it.
    fn ask(&self, side: Side, text: &str) -> Result<(Response<Vec<u8>>, Dialect), Fault> {
        let deadline = Instant::now() + self.timeout;
        let time_left = || deadline.saturating_duration_since(Instant::now());
        let (mut dialect, mut requests) = (self.dialect.clone(), 0);
        loop {
            let request = dialect.request_body(&self.model, side, text, None);
            let response = self.endpoint.exchange(&request, Some(time_left()))?;
            requests += 1;
            let retry_after = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok());
            let retry = dialect.retry(requests, response.status().as_u16(), retry_after, response.body());
            let Some(retry) = retry.filter(|retry| retry.wait < time_left()) else {
                return Ok((response, dialect));
            };
            thread::sleep(retry.wait);
            dialect = retry.dialect;
        }
    }

    fn check_canaries(&mut self) -> Result<()> {
        let name = self.endpoint.name();
        let unusable = |cause: String| anyhow!("cannot use the reviewer at {name}: {cause}");
        let mut wrong = 0;
        for canary in review::CANARIES {
            let (response, dialect) =
                self.ask(canary.side, canary.text).map_err(|fault| unusable(fault.to_string()))?;
            if !response.status().is_success() {
                return Err(unusable(review::canary_refusal(response.status().as_u16(), response.body())));
            }
            self.dialect = dialect;
            let opinion = review::parse_response(response.body(), canary.text);
            wrong += usize::from(!opinion.is_ok_and(|opinion| opinion.answer == canary.expect));
        }
        let canaries = review::CANARIES.len();
        ensure!(wrong == 0, "the reviewer is not ready: it got {wrong} of {canaries} canaries wrong");
        Ok(())
    }

    fn save_label(&mut self, case: &Case, opinion: Option<&Opinion>) -> Result<()> {
        let Some(file) = &mut self.labels else {
            return Ok(());
        };
        let expect = match opinion.map(|opinion| opinion.answer) {
            Some(Answer::Block) => Label::Block,
            Some(Answer::Pass) => Label::Pass,
            _ => Label::Unknown,
        };
        // The clause belongs to the first labelling, not to this one.
        let mut row = json!(Case { expect, clause: None, ..case.clone() });
        row["labelled_by"] = json!(self.model);
        row["evidence"] = json!(opinion.and_then(|opinion| opinion.evidence.as_ref()));
        // Opinions cost time and money, so an interrupted run keeps those it has.
        writeln!(file, "{row}")?;
        Ok(file.flush()?)
    }
}
