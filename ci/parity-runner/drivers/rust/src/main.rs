//! The parity runner's driver for the crate: a job on standard input, the answer on standard output.
//! docs/contributing.md describes both.

mod calls;
mod job;

use std::io;

use anyhow::{Result, ensure};
use paritygate::SAFE_RESPONSE;
use serde_json::json;

use crate::job::{Job, PolicySource};

fn main() -> Result<()> {
    let job: Job = serde_json::from_str(&io::read_to_string(io::stdin())?)?;
    ensure!(job.format == 1, "this driver reads jobs of format 1");
    let policies = job.policies.iter().map(PolicySource::load).collect::<Result<Vec<_>>>()?;
    let model = job.load_model()?;
    let replay = |step: &job::Step| match &policies[step.gate.policy] {
        Ok(policy) => calls::make(&step.gate.build(policy, model.as_ref()), &step.call),
        Err(error) => Ok(calls::policy_error(error)),
    };
    let results = job.calls.iter().map(replay).collect::<Result<Vec<_>>>()?;
    let answer = json!({"safe_response": hex::encode(SAFE_RESPONSE), "results": results});
    Ok(serde_json::to_writer(io::BufWriter::new(io::stdout().lock()), &answer)?)
}
