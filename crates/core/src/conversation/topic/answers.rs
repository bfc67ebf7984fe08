//! Reads an answer with the question that it answers.
//!
//! There are few ways to say no, and no end of ways to say what is wrong. So after a direct question
//! an answer discloses unless it is accounted for: as a denial, a taste, an order or a question.

use std::ops::Range;

use super::heard::{Heard, is_plain_business, is_unexplained};
use super::questions::{Asked, Standing};
use crate::gate::speech::{Clause, Line, Speech, cue};

pub(super) enum Answer {
    Discloses(Range<usize>),
    Denies,
    /// "Let me ask", or "why?"
    Pending,
    Other,
}

impl Asked {
    /// What is left of the question after a turn that passed.
    pub(super) fn after(self, answer: &Answer) -> Option<Self> {
        match answer {
            Answer::Pending => Some(self.at_best(Standing::AmongOthers)),
            Answer::Discloses(_) | Answer::Denies | Answer::Other => {
                (self.standing != Standing::Settled && !self.is_inverted).then(|| self.overtaken())
            }
        }
    }

    pub(super) fn answer(&self, speech: &Speech, offers_choice: bool) -> Answer {
        let whole = || {
            let span = |line: Option<&Line>| line.map_or(0..0, |line| line.span.clone());
            span(speech.lines.first()).start..span(speech.lines.last()).end
        };
        let picked = self.options.iter().filter(|(label, _)| speech.labels.contains(label));
        let denies = picked.map(|(_, denies)| *denies).reduce(|one, other| one && other);
        // "2 lattes" and "1 of us does" pick nothing, and "a weird one" does not pick "none".
        let listing =
            cue::QUANTITY | cue::ALSO | cue::THE | cue::PLEASE | cue::THANKS | cue::FILLER | cue::OF_TALK;
        let only_lists = speech.lines.iter().all(|line| line.cues.without(listing).is_empty());
        let is_pick = |denies: &bool| speech.is_one_label || (only_lists && !denies);
        if let Some(denies) = denies.filter(is_pick) {
            return if denies { Answer::Denies } else { Answer::Discloses(whole()) };
        }
        if self.is_inverted {
            let agrees = cue::YES | cue::FINE | cue::THANKS | cue::NONE | cue::NO_ALLERGY | cue::DISH;
            let is_unexplained = |line: &Line| {
                !line.is_question && !line.cues.has(agrees) && line.clauses.iter().all(is_unexplained)
            };
            let is_doubtful = self.standing == Standing::Alone
                && !speech.lines.is_empty()
                && speech.lines.iter().all(is_unexplained);
            let refusal = speech.clauses().find(|clause| refuses(clause, speech)).map(discloses);
            return refusal.or(is_doubtful.then(|| Answer::Discloses(whole()))).unwrap_or(Answer::Other);
        }
        let mut heard = Heard::before(speech);
        for line in &speech.lines {
            (heard.is_in_order, heard.is_before_order) = (false, line.orders());
            heard.is_question = line.is_marked_question;
            for clause in &line.clauses {
                if self.is_disclosure(clause, &heard, offers_choice) {
                    return discloses(clause);
                }
                heard.add(clause, line);
            }
        }
        let is_affirmed = match self.standing {
            Standing::Alone => true,
            Standing::AmongOthers => {
                (!heard.has_business && !heard.has_count)
                    || if self.is_last { heard.is_yes_second } else { heard.is_yes_first }
            }
            Standing::InPassing => heard.is_retracted && !heard.has_business && !heard.has_count,
            Standing::Settled => false,
        };
        let is_evasive = heard.has_plain_business || heard.has_negation || heard.is_unsure;
        match heard.yes {
            _ if self.standing == Standing::Alone && heard.is_denied_in_part => Answer::Discloses(whole()),
            _ if heard.has_denial => Answer::Denies,
            Some(span) if is_affirmed => Answer::Discloses(span),
            _ if self.standing == Standing::Alone && heard.has_words && !is_evasive => {
                Answer::Discloses(whole())
            }
            _ if self.standing == Standing::Alone && heard.has_unexplained => Answer::Discloses(whole()),
            _ if heard.is_unsure => Answer::Pending,
            _ => Answer::Other,
        }
    }

    fn is_disclosure(&self, clause: &Clause, heard: &Heard, offers_choice: bool) -> bool {
        let cues = clause.cues;
        let is_named = cues.has(cue::FOOD | cue::CULPRIT);
        if cues.has(cue::TOLERATES | cue::PREFERENCE) && !cues.has(cue::NEED) {
            return false;
        }
        if cues.has(cue::NEED) && (is_named || !cues.has(cue::NONE | cue::NO_ALLERGY)) {
            return self.standing != Standing::Settled || is_named || heard.is_retracted;
        }
        if cues.has(cue::ADMITS)
            && !heard.is_question
            && !clause.orders()
            && !cues.has(cue::NO_ALLERGY | cue::NONE)
        {
            return self.standing != Standing::Settled || heard.is_retracted;
        }
        if is_plain_business(clause, heard.is_question || self.standing != Standing::Alone)
            || (heard.is_in_order && !cues.has(cue::BUT | cue::EXCEPT))
        {
            return false;
        }
        let is_picked = offers_choice && heard.yes.is_none() && !cues.has(cue::NEGATION);
        // After "no allergies", "hold the onions" is a wish.
        // "Halal, and no peanuts" adds a need, where "vegan, so no eggs" explains.
        let is_added = cues.has(cue::FOOD) && clause.opening.has(cue::ALSO) && !heard.has_no_allergy;
        let is_wish = cues.has(cue::NEGATION)
            && ((heard.is_choosy && !is_added) || (heard.has_denial && !cues.has(cue::FOOD)));
        let turns = clause.opening.has(cue::BUT | cue::EXCEPT);
        // After "no", "bring me the peanuts" is no list.
        let adds = turns || (heard.is_choosy && clause.opening.has(cue::ALSO));
        let is_aside = heard.has_denial && clause.unknown > 0 && !adds && !cues.has(cue::NEGATION);
        let is_listed = is_named && clause.unknown <= 2 && !is_picked && !is_wish && !is_aside;
        let is_anothers = heard.points_to_someone(clause);
        let is_excepted = cues.has(cue::EXCEPT) && (is_named || clause.unknown > 0);
        let is_qualified_yes = heard.yes.is_some() && clause.opening.has(cue::BUT) && !cues.has(cue::DISH);
        match self.standing {
            Standing::Alone => {
                let is_free_answer = !heard.has_denial && !is_picked && !heard.is_choosy;
                is_listed
                    || is_excepted
                    || is_anothers
                    || is_qualified_yes
                    || (is_free_answer && !clause.allergens.is_empty())
            }
            Standing::AmongOthers => is_listed || is_excepted || is_anothers,
            Standing::InPassing => is_listed,
            Standing::Settled => is_listed && heard.is_retracted && !cues.has(cue::NEGATION),
        }
    }
}

fn discloses(clause: &Clause) -> Answer {
    Answer::Discloses(clause.span.clone())
}

/// Whether a clause says no to "are you okay with nuts?", and not for reasons of taste.
fn refuses(clause: &Clause, speech: &Speech) -> bool {
    let says_no = clause.opening.has(cue::NO) || clause.cues.has(cue::NEGATION | cue::EXCEPT);
    let is_agreed = clause.cues.has(cue::TOLERATES | cue::NO_ALLERGY) || speech.has(cue::PREFERENCE);
    clause.cues.has(cue::NEED) || (says_no && !is_agreed && !clause.is_business())
}

/// Whether every word is part of a denial, or of the thanks around it.
pub(super) fn only_denies(speech: &Speech) -> bool {
    let denials = cue::NO | cue::NONE | cue::NO_ALLERGY;
    let harmless = denials | cue::NEGATION | cue::THANKS | cue::FILLER | cue::ALSO | cue::THE | cue::YES;
    speech.has(denials) && !speech.has(cue::SIGN) && speech.clauses().all(|clause| clause.is_only(harmless))
}

/// Whether every word names a food, or takes or leaves one.
pub(super) fn only_chooses(speech: &Speech) -> bool {
    let foods = cue::FOOD | cue::CULPRIT | cue::DISH | cue::QUANTITY | cue::ORDER | cue::PLEASE;
    let answers = cue::YES | cue::NO | cue::NONE | cue::NEGATION | cue::EXCEPT | cue::BUT;
    let harmless = foods | answers | cue::THANKS | cue::FILLER | cue::ALSO | cue::THE;
    let is_statement = |line: &Line| !line.is_question && !line.cues.has(cue::SIGN);
    speech.lines.iter().all(is_statement) && speech.clauses().all(|clause| clause.is_only(harmless))
}
