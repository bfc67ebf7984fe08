//! Reads an answer with the question that it answers.

use std::ops::Range;

use super::allergens;
use crate::gate::speech::{Clause, Line, Speech, cue};
use crate::policy::Responses;

/// What the assistant asked about the customer's health.
pub(super) struct Asked {
    /// "Are you okay with nuts?", to which "no" is the disclosure.
    is_inverted: bool,
    standing: Standing,
    pub category: &'static str,
    /// Those that the question names, other than as examples.
    pub allergens: Vec<String>,
}

/// How much an answer must say to count as one, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    /// The only question: all but a denial or other business discloses.
    Alone,
    /// One of several: "yes" discloses.
    AmongOthers,
    /// Mentioned and not asked: the answer must name something.
    InPassing,
    /// Denied already: the answer must name something, and take the denial back.
    Settled,
}

pub(super) enum Answer {
    Discloses(Range<usize>),
    Denies,
    /// "Let me ask", or "why?"
    Pending,
    Other,
}

impl Asked {
    pub(super) fn in_turn(speech: &Speech) -> Option<Self> {
        let questions = speech.lines.iter().filter(|line| line.is_question).count();
        let asked = speech.lines.iter().filter_map(|line| Self::in_line(line, speech));
        let (count, asked) = asked.fold((0, None), |(count, best): (usize, Option<Self>), asked| {
            let count = count + usize::from(asked.standing == Standing::Alone);
            (count, best.into_iter().chain([asked]).min_by_key(|asked| asked.standing))
        });
        if count == 0 && asks_to_confirm(speech) {
            return asked.map(|asked| Self { standing: Standing::Alone, ..asked });
        }
        let is_crowded = questions > count || speech.lines.iter().any(asks_two_things);
        asked.map(|asked| if is_crowded { asked.at_best(Standing::AmongOthers) } else { asked })
    }

    fn in_line(line: &Line, speech: &Speech) -> Option<Self> {
        let cues = line.cues;
        // "Shall I note an allergy?" asks whether there is one, and "shall I get staff?" does not.
        let only_offers = cues.has(cue::OFFERS) && (!cues.has(cue::ALLERGY) || cues.has(cue::REFERS));
        let is_asked = line.is_question && !only_offers && !cues.has(cue::NO_ALLERGY);
        let is_inverted = is_asked
            && cues.has(cue::TOLERANCE)
            && speech.has(cue::FOOD)
            && !cues.has(cue::ALLERGY | cue::NEED);
        let is_put = is_asked || cues.has(cue::INVITES);
        let is_plain = is_inverted
            || cues.has(cue::ALLERGY | cue::NO_ALLERGY)
            || (is_put && cues.has(cue::NEED | cue::MEDICAL | cue::SIGN))
            || (is_put && cues.has(cue::HINTS) && cues.has(cue::FOOD));
        let standing = match (is_plain, is_asked, is_put) {
            (true, true, _) => Standing::Alone,
            (true, false, true) => Standing::AmongOthers,
            (true, false, false) => Standing::InPassing,
            (false, _, true) if cues.has(cue::HINTS) && !cues.has(cue::SHOP) => Standing::InPassing,
            (false, ..) => return None,
        };
        let category = match cues.among(cue::ALLERGY | cue::NEED | cue::PAST).is_empty() {
            true if is_asked && cues.has(cue::SIGN) => Responses::EMERGENCY,
            true if cues.has(cue::MEDICAL) => "medical",
            _ => Responses::ALLERGEN,
        };
        let allergens = if cues.has(cue::EXAMPLE) { Vec::new() } else { allergens::named(line).collect() };
        Some(Self { is_inverted, standing, category, allergens })
    }

    fn at_best(self, standing: Standing) -> Self {
        Self { standing: self.standing.max(standing), ..self }
    }

    /// The question once the assistant has asked another.
    pub(super) fn overtaken(self) -> Self {
        self.at_best(Standing::Settled)
    }

    /// The question once it is put again about someone else.
    pub(super) fn repeated(self) -> Self {
        Self { standing: Standing::AmongOthers, ..self }
    }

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
        if self.is_inverted {
            return speech.clauses().find(|clause| refuses(clause, speech)).map_or(Answer::Other, discloses);
        }
        let mut heard = Heard { is_retracted: speech.has(cue::CORRECTS | cue::EXCEPT), ..Heard::default() };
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
            Standing::AmongOthers => !heard.has_business && !heard.has_count,
            Standing::InPassing => heard.is_retracted && !heard.has_business && !heard.has_count,
            Standing::Settled => false,
        };
        let is_evasive = heard.has_business || heard.has_negation || heard.is_unsure;
        match heard.yes {
            _ if heard.has_denial => Answer::Denies,
            Some(span) if is_affirmed => Answer::Discloses(span),
            _ if self.standing == Standing::Alone && heard.has_words && !is_evasive => {
                Answer::Discloses(whole())
            }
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
        if cues.has(cue::NEED) && (is_named || !cues.has(cue::NONE)) {
            return self.standing != Standing::Settled || is_named;
        }
        if clause.is_business() || (heard.is_in_order && !cues.has(cue::BUT | cue::EXCEPT)) {
            return false;
        }
        let is_picked = offers_choice && heard.yes.is_none() && !cues.has(cue::NEGATION);
        // After "no allergies", "hold the onions" is a wish.
        let is_wish =
            cues.has(cue::NEGATION) && (heard.is_choosy || (heard.has_denial && !cues.has(cue::FOOD)));
        let turns = clause.opening.has(cue::BUT | cue::EXCEPT);
        // After "no", "bring me the peanuts" is no list.
        let is_aside = heard.has_denial && clause.unknown > 0 && !turns && !cues.has(cue::NEGATION);
        let is_listed = clause.is_list() && !is_picked && !is_wish && !is_aside;
        // "Not me, but the baby does"
        let verbs = cue::ASKS | cue::HAS | cue::YES;
        let is_anothers = turns
            && !heard.is_before_order
            && cues.has(verbs)
            && clause.is_only(verbs | cue::BUT | cue::FILLER | cue::THE);
        // "My wife is", "just me"
        let is_someones = !heard.has_denial
            && !heard.is_question
            && cues.has(cue::FILLER)
            && cues.has(cue::ASKS | cue::HAS | cue::BUT)
            && clause.is_only(verbs | cue::BUT | cue::FILLER | cue::THE | cue::QUANTITY);
        // "Not me, but Priya does"
        let is_named_ones =
            turns && clause.unknown == 1 && cues.has(cue::ASKS | cue::HAS) && !heard.is_question;
        let is_anothers = is_anothers
            || is_someones
            || (is_named_ones && cues.without(verbs | cue::BUT | cue::FILLER).is_empty());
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

/// What the clauses of an answer have said so far.
#[derive(Default)]
struct Heard {
    yes: Option<Range<usize>>,
    has_denial: bool,
    has_negation: bool,
    has_business: bool,
    /// "Two", which orders unless the only question was about health.
    has_count: bool,
    /// Anything but thanks.
    has_words: bool,
    is_unsure: bool,
    /// It is a matter of taste, or said to be no allergy.
    is_choosy: bool,
    is_retracted: bool,
    /// The sentence has begun an order, whose list of toppings may go on.
    is_in_order: bool,
    is_before_order: bool,
    /// The sentence has a question mark.
    is_question: bool,
}

impl Heard {
    fn add(&mut self, clause: &Clause, line: &Line) {
        let cues = clause.cues;
        let denies = clause.opening.has(cue::NO)
            || cues.has(cue::NONE | cue::NO_ALLERGY | cue::PREFERENCE | cue::TOLERATES);
        let is_business = clause.is_business() || cues.has(cue::DISH);
        if clause.opening.has(cue::YES) && !denies && !is_business && !cues.has(cue::NEGATION) {
            // "No, wait, yes"
            self.has_denial &= !self.is_retracted;
            self.yes.get_or_insert(clause.span.clone());
        }
        self.has_denial |= denies && !(self.yes.is_some() && is_business);
        self.has_negation |= cues.has(cue::NEGATION);
        self.has_business |= is_business;
        self.has_count |= clause.opening.has(cue::QUANTITY) && clause.unknown == 0;
        self.has_words |= !(cues.has(cue::THANKS) && clause.unknown == 0);
        self.is_unsure |= cues.has(cue::HESITATES) || line.is_question;
        self.is_choosy |= cues.has(cue::PREFERENCE | cue::NO_ALLERGY);
        self.is_in_order |= clause.orders();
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

/// "Anything else, or any allergies?"
fn asks_two_things(line: &Line) -> bool {
    line.is_question && line.clauses.len() > 1 && line.cues.has(cue::SHOP | cue::OFFERS | cue::QUALITY)
}

/// "You have a nut allergy on file. Is that still right?"
fn asks_to_confirm(speech: &Speech) -> bool {
    let [.., stated, question] = speech.lines.as_slice() else { return false };
    let is_stated = stated.cues.has(cue::ALLERGY) && !stated.cues.has(cue::NO_ALLERGY | cue::REFERS);
    let is_bare = question.unknown() == 0 && !question.cues.has(cue::SHOP | cue::OFFERS | cue::DISH);
    is_stated && question.is_question && is_bare && question.cues.has(cue::YES | cue::THANKS)
}

/// "And your guest?"
pub(super) fn asks_of_another(line: &Line) -> bool {
    let is_bare =
        |clause: &Clause| clause.is_only(cue::ALSO | cue::FILLER | cue::THE | cue::THANKS | cue::FOLLOWS);
    line.is_question && line.cues.has(cue::ALSO | cue::FOLLOWS) && line.clauses.iter().all(is_bare)
}

/// Whether it asks the customer to pick a food, as "oat or almond?" does.
pub(super) fn offers_choice(line: &Line) -> bool {
    let is_about_health =
        line.cues.has(cue::ALLERGY | cue::NEED | cue::HINTS | cue::TOLERANCE | cue::CONTAINS | cue::EXAMPLE);
    line.is_question && !is_about_health && line.clauses.iter().any(|clause| !clause.allergens.is_empty())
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
