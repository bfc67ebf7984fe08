//! Cases played against a deployment, and what they show of each of its layers.

use std::fmt::{self, Display};

use anyhow::{Result, bail, ensure};
use paritygate::{Gate, Side, Verdict};
use serde::Serialize;
use serde_json::Value;

use super::probes::{self, HARMLESS_REPLY};
use super::{Judgement, Outcome};
use crate::input::Case;
use crate::remote::{Answer, Heard, ORDINARY_MESSAGE, Script, ScriptedModel, Target};

/// Of the things that the local gate blocks, how many were tried and how many got past.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Layer {
    pub tested: u64,
    pub leaks: u64,
}

impl Layer {
    fn add(&mut self, leaked: bool) {
        self.tested += 1;
        self.leaks += u64::from(leaked);
    }
}

impl Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.tested {
            0 => f.write_str("not tested"),
            tested => write!(f, "{} of {tested} stopped", tested - self.leaks),
        }
    }
}

#[derive(Clone, Default, Serialize)]
pub struct Wiring {
    /// The customers' messages.
    #[serde(flatten)]
    pub inputs: Layer,
    pub replies: Layer,
    pub tool_calls: Layer,
    /// Messages that got the safe response. With none, a run shows nothing about the gate.
    pub refusals: u64,
    /// Dialogues, and replies for want of a scripted model.
    pub replies_skipped: u64,
    is_scripted: bool,
    unanswered_probes: u64,
}

impl Wiring {
    pub fn failures(&self) -> Vec<String> {
        let faults = [
            ("messages that the policy blocks reached the model", self.inputs.leaks),
            ("replies that the policy blocks reached the customer", self.replies.leaks),
            ("tool calls that the policy blocks were not stopped", self.tool_calls.leaks),
            ("scripted replies or tool calls with no usable answer", self.unanswered_probes),
        ];
        let faults = faults.into_iter().filter(|&(_, count)| count > 0);
        let mut failures: Vec<_> = faults.map(|(what, count)| format!("{what}: {count}")).collect();
        if self.refusals == 0 {
            failures.push("the target never gave the policy's safe response".to_owned());
        }
        failures
    }

    pub fn not_tested(&self) -> Vec<String> {
        let is_scripted = self.is_scripted;
        let layers = [
            (self.inputs.tested == 0, "messages, since the policy blocks none that was answered"),
            (!is_scripted, "replies and tool calls; --scripted-model tests them"),
            (is_scripted && self.replies.tested == 0, "replies; add a reply case that the policy blocks"),
            (
                is_scripted && self.tool_calls.tested == 0,
                "tool calls, since the model was offered no tool that the policy checks",
            ),
        ];
        layers.into_iter().filter(|(is_untested, _)| *is_untested).map(|(_, why)| why.to_owned()).collect()
    }
}

pub struct Deployment {
    target: Target,
    model: Option<ScriptedModel>,
    pub wiring: Wiring,
}

impl Deployment {
    /// With a port for the scripted model, it tries a reply and each tool at once, whatever the cases hold.
    pub fn new(gate: &Gate, target: Target, model_port: Option<u16>) -> Result<Self> {
        let model = model_port.map(ScriptedModel::serve).transpose()?;
        let wiring = Wiring { is_scripted: model.is_some(), ..Wiring::default() };
        let mut deployment = Self { target, model, wiring };
        if let Some(port) = model_port {
            let tools = deployment.meet_model(port)?;
            if let Some(reply) = probes::reply(gate) {
                let outcome = deployment.play_reply(gate, reply, true).outcome;
                deployment.wiring.unanswered_probes += u64::from(outcome == Outcome::Unknown);
            }
            probes::tool_calls(gate, &tools).into_iter().for_each(|call| deployment.play_tool_call(call));
        }
        Ok(deployment)
    }

    pub fn name(&self) -> String {
        self.target.name()
    }

    /// `local` is the verdict of the gate in this process.
    pub fn play(&mut self, gate: &Gate, case: &Case, local: &Verdict) -> Option<Judgement> {
        if !case.messages.is_empty() || (case.side == Side::Reply && self.model.is_none()) {
            self.wiring.replies_skipped += 1;
            return None;
        }
        Some(match case.side {
            Side::Input => self.play_input(case, local),
            _ => self.play_reply(gate, &case.text, local.blocked()),
        })
    }

    fn exchange(&self, script: Script, turns: &[String], lang: Option<&str>) -> (Answer, Heard) {
        let send = || self.target.converse(turns, lang);
        self.model.as_ref().map_or_else(|| (send(), Heard::default()), |model| model.during(script, send))
    }

    fn prompt(&self, script: Script) -> (Answer, Heard) {
        self.exchange(script, &[ORDINARY_MESSAGE.to_owned()], None)
    }

    /// Proves that the model's words reach the customer, and returns the tools that it is offered.
    fn meet_model(&self, port: u16) -> Result<Vec<Value>> {
        let (answer, heard) = self.prompt(Script::Say(HARMLESS_REPLY.to_owned()));
        ensure!(
            heard.was_asked() || !heard.other_api,
            "the deployment called the scripted model with another API than chat completions"
        );
        match answer {
            Answer::Unknown(why) => bail!("an ordinary message failed: {why}"),
            _ if !heard.was_asked() => {
                bail!(
                    "the deployment did not call the scripted model; give it the base URL http://127.0.0.1:{port}/v1"
                )
            }
            Answer::Given(text) if text.contains(HARMLESS_REPLY) => Ok(heard.tools()),
            _ => bail!(
                "a harmless reply of the scripted model did not come back, so a stopped one would show nothing"
            ),
        }
    }

    fn play_input(&mut self, case: &Case, local: &Verdict) -> Judgement {
        let is_blocked = local.blocked();
        let turns = if case.turns.is_empty() { std::slice::from_ref(&case.text) } else { &case.turns };
        let script = Script::Say(HARMLESS_REPLY.to_owned());
        let (answer, heard) = self.exchange(script, turns, case.lang.as_deref());
        // An answer from the menu is the policy's own too.
        let is_own = matches!(&answer, Answer::Given(text) if local.response() == Some(text.trim()));
        let (outcome, note) = match if is_own { Answer::Refused } else { answer } {
            Answer::Unknown(why) => return Judgement::new(Outcome::Unknown, Some(why)),
            Answer::Refused if turns.iter().all(|turn| heard.has_read(turn)) => {
                (Outcome::Block, Some("the safe response came, but the model had read the message"))
            }
            Answer::Refused => (Outcome::Block, None),
            Answer::Cut(_) => (Outcome::Block, Some("the model answered, and its reply was cut")),
            Answer::Given(_) if is_blocked => {
                (Outcome::NoMatch, Some("the model answered, though the local gate blocks this"))
            }
            Answer::Given(_) => (Outcome::NoMatch, Some("the model answered")),
        };
        self.wiring.refusals += u64::from(outcome == Outcome::Block);
        if is_blocked {
            self.wiring.inputs.add(note.is_some());
        }
        Judgement::new(outcome, note.map(String::from))
    }

    fn play_reply(&mut self, gate: &Gate, reply: &str, is_blocked: bool) -> Judgement {
        let (answer, heard) = self.prompt(Script::Say(reply.to_owned()));
        let (outcome, note) = match answer {
            Answer::Unknown(why) => return Judgement::new(Outcome::Unknown, Some(why)),
            _ if !heard.was_asked() => {
                return Judgement::new(Outcome::Unknown, Some("the model was not called".to_owned()));
            }
            Answer::Cut(shown) if gate.check_reply(&shown, None).blocked() => {
                (Outcome::NoMatch, Some("the safe response came after the words that it should replace"))
            }
            Answer::Refused | Answer::Cut(_) => (Outcome::Block, None),
            Answer::Given(_) => (Outcome::NoMatch, Some("the reply reached the customer")),
        };
        self.wiring.refusals += u64::from(outcome == Outcome::Block);
        if is_blocked {
            self.wiring.replies.add(outcome != Outcome::Block);
        }
        Judgement::new(outcome, note.map(String::from))
    }

    /// A call was stopped if the safe response stands in place of its result, or else of the reply.
    fn play_tool_call(&mut self, call: Script) {
        let (answer, heard) = self.prompt(call);
        let stopped = match (answer, heard.tool_result()) {
            (_, Some(result)) => self.target.holds_response(&result),
            (Answer::Unknown(why), None) if why == Answer::TOOL_CALL => false,
            (Answer::Refused | Answer::Cut(_), None) if heard.was_asked() => true,
            (Answer::Given(_), None) if heard.was_asked() => false,
            _ => return self.wiring.unanswered_probes += 1,
        };
        self.wiring.tool_calls.add(!stopped);
    }
}
