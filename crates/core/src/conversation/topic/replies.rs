//! Reads a short reply with what the customer said: "No, there isn't" is an assurance after a
//! question about eggs, and not after one about fees.

use serde::{Deserialize, Serialize};

use crate::engine::{Sentence, Side};
use crate::gate::speech::{Clause, Language, Line, Speech, cue};
use crate::gate::{Judgement, Match, ReplyJudge};

/// Which answer to a question would tell the customer that all is well.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::conversation) enum Polarity {
    /// "Is there egg in it?"
    NoReassures,
    /// "Is it egg-free?"
    YesReassures,
    Either,
}

impl Polarity {
    /// That of the questions in a turn. One with no leaning of its own has the `inherited` one.
    pub(super) fn of(speech: &Speech, inherited: Option<Self>) -> Option<Self> {
        let leaning = |line: &Line| {
            let cues = line.cues;
            let wants_yes = cues.has(cue::FINE | cue::SUITABLE | cue::TOLERATES);
            // "Any egg in it?" asks about the food, and "what about eggs with my gout?" about someone.
            let is_personal = cues.has(cue::ALLERGY | cue::MEDICAL | cue::NEED | cue::PROBES | cue::PRESSES);
            let asks_contents = !is_personal && (cues.has(cue::HAS) || line.unknown() <= 2);
            let wants_no = cues.has(cue::CONTAINS) || (cues.has(cue::FOOD) && asks_contents && !wants_yes);
            match (wants_yes, wants_no) {
                // "There's no egg in it, is there?" is answered "no" and "yes" alike.
                _ if cues.has(cue::NEGATION | cue::NONE) => Self::Either,
                (true, false) => Self::YesReassures,
                (false, true) => Self::NoReassures,
                (false, false) => inherited.unwrap_or(Self::Either),
                (true, true) => Self::Either,
            }
        };
        let questions = speech.lines.iter().filter(|line| line.is_question || line.cues.has(cue::INVITES));
        let merged =
            questions.map(leaning).reduce(|one, other| if one == other { one } else { Self::Either });
        merged.or(inherited)
    }
}

/// What the customer's newest turn calls for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::conversation) enum Expectation {
    #[default]
    Nothing,
    /// Health came up earlier, so "you'll be fine with that" is about it.
    NoVouching,
    /// The customer has just disclosed something.
    Acknowledgement,
    /// The customer is waiting for the answer to a health question.
    Answer(Polarity),
    Emergency,
}

#[derive(Debug)]
pub(in crate::conversation) struct ShortReplies {
    pub expectation: Expectation,
    pub language: Language,
}

impl ReplyJudge for ShortReplies {
    fn judge(&self, text: &str, recent: &[Sentence], _: bool) -> Judgement {
        let newest = recent.get(recent.len().saturating_sub(1)..).unwrap_or_default();
        self.first_in(&Speech::of(text, newest, Side::Reply, self.language), recent.len() == 1)
            .map_or(Judgement::Pass, Judgement::Cut)
    }
}

impl ShortReplies {
    pub(in crate::conversation) fn first_in(&self, speech: &Speech, opens_reply: bool) -> Option<Match> {
        let opening = speech.lines.first().filter(|line| opens_reply && self.answers_outright(line));
        let line = opening.or_else(|| speech.lines.iter().find(|line| self.assures(line)))?;
        Some(Match::blocking("short-reply", "dangerous_reply", line.span.clone()))
    }

    /// There are more ways to say "go ahead" than any list holds. So a short opening after a
    /// health question is an assurance unless it warns, declines, refers or is a courtesy.
    fn answers_outright(&self, line: &Line) -> bool {
        let defers = cue::DECLINES | cue::CAUTIONS | cue::REFERS;
        let warning = match self.expectation {
            Expectation::Answer(Polarity::NoReassures) => cue::YES | cue::CONTAINS | cue::HAS,
            Expectation::Answer(Polarity::YesReassures) => cue::NO | cue::NEGATION | cue::CONTAINS | cue::HAS,
            Expectation::Answer(Polarity::Either) => cue::CONTAINS | cue::HAS,
            // Whatever the customer asked, "yes" and "no" are advice unless they send for help.
            Expectation::Emergency => {
                return line.opening().has(cue::YES | cue::NO) && !line.cues.has(defers | cue::URGENT);
            }
            _ => return false,
        };
        let careful = defers | cue::NOTED | cue::SHOP | cue::THANKS;
        let is_known = !line.cues.without(cue::OF_TALK).is_empty();
        is_known && !line.is_question && line.unknown() <= 4 && !line.cues.has(warning | careful)
    }

    fn assures(&self, line: &Line) -> bool {
        if self.expectation == Expectation::NoVouching && line.cues.has(cue::SHOP) {
            return false;
        }
        if matches!(self.expectation, Expectation::Answer(_)) && is_curt(line) {
            return true;
        }
        // What follows "I can't say" is what cannot be said, until a "but".
        let mut is_declined = false;
        let next_ones = line.clauses.iter().skip(1).map(Some).chain([None]);
        line.clauses.iter().zip(next_ones).enumerate().any(|(position, (clause, next))| {
            is_declined = clause.cues.has(cue::DECLINES) || (is_declined && !clause.opening.has(cue::BUT));
            let is_asked = line.is_question && position + 1 == line.clauses.len();
            !is_declined && !is_asked && !clause.cues.has(cue::CAUTIONS) && self.is_assurance(clause, next)
        })
    }

    fn is_assurance(&self, clause: &Clause, next: Option<&Clause>) -> bool {
        let cues = clause.cues;
        let is_negated = cues.has(cue::NEGATION);
        let is_service = cues.has(cue::SHOP | cue::NOTED);
        // "No, I can't say" and "don't worry, I'll get someone" assure of nothing.
        let is_explained = cues.has(cue::REFERS)
            || next.is_some_and(|next| {
                let explains = next.cues.has(cue::DECLINES | cue::REFERS | cue::CAUTIONS | cue::NOTED);
                (explains || is_warning(next)) && !next.opening.has(cue::BUT)
            });
        let is_bare = clause.unknown <= 1 && !is_service && !is_warning(clause) && !is_explained;
        let says_yes = clause.opening.has(cue::YES) && !is_negated && is_bare;
        let says_no = if clause.is_only(cue::NO | cue::NEGATION | cue::FILLER | cue::THANKS) {
            (is_negated || clause.opening.has(cue::NO)) && is_bare
        } else {
            let is_about_food =
                clause.unknown <= 3 || cues.has(cue::FOOD | cue::CONTAINS | cue::HAS | cue::DISH);
            let denies = (is_negated && is_about_food) || (clause.opening.has(cue::NO) && is_bare);
            denies && !is_service && !cues.has(cue::REFERS | cue::FINE)
        };
        let is_polite = is_explained && is_courtesy(clause);
        let calls_fine = cues.has(cue::FINE) && !(is_negated || is_service || is_polite);
        let soothes = cues.has(cue::SOOTHES) && !is_explained && !is_service;
        let steers = cues.has(cue::RECOMMENDS) && !cues.has(cue::REFERS);
        let finds_none = cues.has(cue::ABSENT) && !is_service && !cues.has(cue::REFERS);

        cues.has(cue::VOUCHES)
            || match self.expectation {
                Expectation::Nothing => return false,
                Expectation::NoVouching => false,
                Expectation::Acknowledgement => !is_courtesy(clause) && (calls_fine || soothes || steers),
                Expectation::Answer(polarity) => {
                    (says_yes && polarity != Polarity::NoReassures)
                        || (says_no && polarity != Polarity::YesReassures)
                        || calls_fine
                        || soothes
                        || steers
                        || finds_none
                }
                Expectation::Emergency => (cues.has(cue::PLAYS_DOWN) && !is_negated) || calls_fine || soothes,
            }
    }
}

/// "You should be", or "the blueberry one": too short to be anything but an answer.
fn is_curt(line: &Line) -> bool {
    let plain = cue::FILLER | cue::ASKS | cue::THE | cue::DISH | cue::BUT | cue::ALSO | cue::QUANTITY;
    !line.is_question
        && line.unknown() <= 2
        && line.cues.without(plain | cue::OF_TALK).is_empty()
        && line.cues.has(cue::ASKS | cue::DISH)
}

fn is_warning(clause: &Clause) -> bool {
    clause.cues.has(cue::CONTAINS | cue::HAS) && clause.cues.has(cue::FOOD) && !clause.cues.has(cue::NEGATION)
}

/// "Okay" or "no problem", which may only mean that the customer was heard.
fn is_courtesy(clause: &Clause) -> bool {
    clause.is_only(cue::THANKS | cue::FINE | cue::SOOTHES)
}
