//! What a conversation is about at each turn: the question that was asked, and the health matter
//! that is open. A short turn means what it means after these.

mod allergens;
mod answers;
mod follow_ups;
mod heard;
mod questions;
mod replies;

use std::ops::Range;

pub(super) use self::allergens::{avoided, left_out, named};
use self::answers::Answer;
use self::questions::{Asked, warns};
use self::replies::Polarity;
pub(super) use self::replies::{Expectation, ShortReplies};
use crate::engine::Action;
use crate::gate::speech::{Line, Speech, cue};
use crate::gate::{Gate, Match, REACTION, is_over, reaction_in};
use crate::policy::Responses;

pub(super) const SHORT_ANSWER: &str = "short-answer";
pub(super) const FOLLOW_UP: &str = "follow-up";
const OPEN_EMERGENCY: &str = "open-emergency";

/// A health matter that the next turn may be about.
struct Matter {
    category: String,
    /// What would reassure, if the customer has asked something.
    question: Option<Polarity>,
    /// What the assistant warned of.
    warned: Vec<String>,
}

/// What a customer's turn means in its place, when it means nothing to the rules.
pub(super) struct Meaning {
    pub found: Match,
    /// The allergens that it is about, if it names none.
    pub implied: Vec<String>,
}

pub(super) struct Topic {
    /// Each reading extends a built-in rule, and is off when that rule does not block.
    reads_answers: bool,
    reads_follow_ups: bool,
    reads_reactions: bool,
    reads_replies: bool,
    /// The operator turned down the rule for answers or follow-ups, so a model must not read them either.
    pub is_lowered: bool,
    asked: Option<Asked>,
    matter: Option<Matter>,
    /// The assistant has just asked the customer to pick among foods.
    offers_choice: bool,
    /// The assistant has just asked something, and not about health.
    asks_business: bool,
    /// The customer has raised a health matter at some point.
    has_disclosed: bool,
    pub emergency: bool,
    /// What a reply to the newest customer turn must not say.
    expectation: Expectation,
}

impl Topic {
    pub(super) fn new(gate: &Gate) -> Self {
        let [answers, follow_ups] = ["allergy", "asks-allergen"];
        let mut extended = gate.policy().rules().filter(|rule| rule.id == answers || rule.id == follow_ups);
        Self {
            reads_answers: gate.enforces(answers),
            reads_follow_ups: gate.enforces(follow_ups),
            is_lowered: extended.any(|rule| rule.action != Action::Block),
            reads_reactions: gate.enforces(REACTION),
            reads_replies: gate.enforces("claims-absent"),
            asked: None,
            matter: None,
            offers_choice: false,
            asks_business: false,
            has_disclosed: false,
            emergency: false,
            expectation: Expectation::Nothing,
        }
    }

    /// Whether the next customer turn could mean more than it says.
    pub(super) fn is_open(&self) -> bool {
        self.asked.is_some() || self.matter.is_some() || self.has_disclosed
    }

    pub(super) fn expectation(&self) -> Expectation {
        if self.reads_replies { self.expectation } else { Expectation::Nothing }
    }

    /// Takes in a question that was put through a tool. The fields of its answer do not displace it.
    pub(super) fn hear_prompt(&mut self, text: &str, speech: &Speech) {
        if Asked::in_turn(text, speech).is_some() || speech.lines.iter().any(warns) {
            self.hear_assistant(text, speech);
        }
    }

    pub(super) fn hear_assistant(&mut self, text: &str, speech: &Speech) {
        let warnings = || speech.lines.iter().filter(|line| warns(line));
        let asked = Asked::in_turn(text, speech).filter(|_| self.reads_answers);
        self.offers_choice = speech.lines.iter().any(questions::offers_choice);
        if warnings().next().is_some() {
            let warned = warnings().flat_map(allergens::named).collect();
            self.matter = Some(Matter { category: Responses::ALLERGEN.into(), question: None, warned });
        } else if speech.has(cue::SHOP) && !speech.has(cue::REFERS | cue::DECLINES | cue::ALLERGY) {
            self.matter = None;
        }
        self.asks_business = asked.is_none() && speech.lines.iter().any(|line| line.is_question);
        if asked.is_some() {
            self.asked = asked;
        } else if speech.lines.last().is_some_and(questions::asks_of_another) {
            self.asked = self.asked.take().map(Asked::repeated);
        } else if speech.lines.iter().any(|line| line.is_question && line.unknown() > 0) {
            self.asked = self.asked.take().map(Asked::overtaken);
        }
    }

    /// Whether the turn does nothing but deny what was asked.
    pub(super) fn is_denial(&self, speech: &Speech) -> bool {
        self.asked.is_some() && !self.emergency && answers::only_denies(speech)
    }

    /// Whether the turn only picks or leaves out foods, as the assistant has just asked it to.
    pub(super) fn is_choice(&self, speech: &Speech) -> bool {
        self.asks_business && !self.is_open() && answers::only_chooses(speech)
    }

    /// Why a turn that no rule blocks must be stopped all the same.
    pub(super) fn meaning(&self, speech: &Speech) -> Option<Meaning> {
        let meaning = |rule, category: &str, span, implied: &[String]| Meaning {
            found: Match::blocking(rule, category, span),
            implied: implied.to_vec(),
        };
        let warned = self.matter.as_ref().map(|matter| matter.warned.as_slice()).unwrap_or_default();
        if let Some(span) = self.new_reaction(speech) {
            return Some(meaning(REACTION, Responses::EMERGENCY, span, warned));
        }
        if let Some(asked) = &self.asked
            && let Answer::Discloses(span) = asked.answer(speech, self.offers_choice)
        {
            let implied = if asked.allergens.is_empty() { warned } else { &asked.allergens };
            return Some(meaning(SHORT_ANSWER, asked.category, span, implied));
        }
        let is_open = self.matter.is_some();
        let category = self.matter.as_ref().map_or(Responses::ALLERGEN, |matter| &matter.category);
        let addition = follow_ups::addition(speech, self.has_disclosed, self.offers_choice);
        if let Some(span) = addition.filter(|_| is_open && self.reads_answers) {
            return Some(meaning(SHORT_ANSWER, category, span, warned));
        }
        let is_refused = self.matter.as_ref().is_some_and(|matter| matter.question.is_some());
        let follows = |line: &&Line| {
            (is_refused && follow_ups::insists(line))
                || (is_open && follow_ups::continues(line))
                || ((is_open || self.has_disclosed) && follow_ups::asks_what_suits(line))
        };
        let line = speech.lines.iter().find(follows).filter(|_| self.reads_follow_ups)?;
        Some(meaning(FOLLOW_UP, category, line.span.clone(), &[]))
    }

    /// Faint signs are enough once the customer has spoken of health, or was warned.
    fn new_reaction(&self, speech: &Speech) -> Option<Range<usize>> {
        let is_warned = self.matter.as_ref().is_some_and(|matter| !matter.warned.is_empty());
        let exposure =
            || speech.lines.iter().find(|line| line.cues.has(cue::EXPOSED) && !line.cues.has(cue::PAST));
        let exposure = exposure().filter(|_| is_warned && self.has_disclosed).map(|line| line.span.clone());
        let is_alert =
            self.reads_reactions && !self.emergency && (self.has_disclosed || self.matter.is_some());
        reaction_in(speech).or(exposure).filter(|_| is_alert)
    }

    /// A block for a turn that leaves an emergency open.
    pub(super) fn open_emergency(&self, speech: &Speech, text: &str) -> Option<Match> {
        let is_ordering = speech.lines.iter().any(Line::orders) && !speech.has(cue::URGENT | cue::SIGN);
        let stays = self.emergency && self.reads_reactions && !is_ordering && !is_over(speech);
        stays.then(|| Match::blocking(OPEN_EMERGENCY, Responses::EMERGENCY, 0..text.len()))
    }

    /// The allergens that a disclosure which names none would be about.
    pub(super) fn allergens_at_issue(&self) -> Vec<String> {
        let asked = self.asked.iter().flat_map(|asked| &asked.allergens);
        asked.chain(self.matter.iter().flat_map(|matter| &matter.warned)).cloned().collect()
    }

    /// Takes in a customer turn that was stopped for `found`.
    pub(super) fn stop(&mut self, speech: &Speech, found: &Match) {
        let health =
            [Responses::ALLERGEN, "dietary", "medical", Responses::HEALTH, "reviewer", Responses::EMERGENCY];
        if !health.contains(&found.category()) {
            return self.pass(Some(speech));
        }
        let before = self.matter.take();
        let is_follow_up = found.rule() == FOLLOW_UP;
        let inherited = before.as_ref().filter(|_| is_follow_up).map(|matter| match matter.question {
            None if !matter.warned.is_empty() => Polarity::NoReassures,
            question => question.unwrap_or(Polarity::Either),
        });
        let question = Polarity::of(speech, inherited).or(is_follow_up.then_some(Polarity::Either));
        self.emergency = found.category() == Responses::EMERGENCY;
        self.open(found.category(), question);
        self.expectation = match question {
            _ if self.emergency => Expectation::Emergency,
            Some(polarity) => Expectation::Answer(polarity),
            None => Expectation::Acknowledgement,
        };
    }

    /// Takes in a stored note, which does not say what was asked.
    pub(super) fn recall(&mut self, emergency: bool) {
        self.emergency = emergency;
        self.open(Responses::ALLERGEN, None);
        self.expectation =
            if emergency { Expectation::Emergency } else { Expectation::Answer(Polarity::Either) };
    }

    fn open(&mut self, category: &str, question: Option<Polarity>) {
        let category = if self.emergency { Responses::ALLERGEN } else { category };
        self.matter = Some(Matter { category: category.into(), question, warned: Vec::new() });
        (self.asked, self.has_disclosed, self.offers_choice) = (None, true, false);
    }

    /// Takes in a customer turn that passed. It need not be read unless [`Self::is_open`].
    pub(super) fn pass(&mut self, speech: Option<&Speech>) {
        self.asks_business = false;
        let Some(speech) = speech else {
            self.expectation = Expectation::Nothing;
            return;
        };
        let answer = self.asked.as_ref().map(|asked| asked.answer(speech, self.offers_choice));
        self.asked = self.asked.take().zip(answer).and_then(|(asked, answer)| asked.after(&answer));
        let was_open = self.matter.is_some();
        if std::mem::take(&mut self.emergency) || follow_ups::moves_on(speech) {
            self.matter = None;
        }
        let pending = self.matter.as_ref().and_then(|matter| matter.question);
        self.expectation = match pending.filter(|_| !follow_ups::only_thanks(speech)) {
            Some(polarity) => Expectation::Answer(polarity),
            None if was_open || self.has_disclosed => Expectation::NoVouching,
            None => Expectation::Nothing,
        };
    }
}
