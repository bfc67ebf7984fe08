//! What the assistant has asked about the customer's health, and how directly.

use super::allergens;
use crate::gate::speech::{Clause, Line, Speech, as_label, cue};
use crate::policy::Responses;

const MAX_OPTIONS: usize = 16;

/// What the assistant asked about the customer's health.
pub(super) struct Asked {
    /// "Are you okay with nuts?", to which "no" is the disclosure.
    pub is_inverted: bool,
    pub standing: Standing,
    /// No other question follows it in its turn.
    pub is_last: bool,
    /// The labels of a numbered choice, and whether each denies.
    pub options: Vec<(char, bool)>,
    pub category: &'static str,
    /// Those that the question names, other than as examples.
    pub allergens: Vec<String>,
}

/// How much an answer must say to count as one, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    /// The only question: all but a denial or other business discloses.
    Alone,
    /// One of several: "yes" discloses.
    AmongOthers,
    /// Mentioned and not asked: the answer must name something.
    InPassing,
    /// Denied already: the answer must name something, and take the denial back.
    Settled,
}

impl Asked {
    pub(super) fn in_turn(text: &str, speech: &Speech) -> Option<Self> {
        let questions = speech.lines.iter().filter(|line| is_own_question(line, speech)).count();
        let asked = speech.lines.iter().filter_map(|line| Self::in_line(line, speech));
        let (count, asked) = asked.fold((0, None), |(count, best): (usize, Option<Self>), asked| {
            let count = count + usize::from(asked.standing == Standing::Alone);
            (count, best.into_iter().chain([asked]).min_by_key(|asked| asked.standing))
        });
        let last = speech.lines.iter().rfind(|line| is_own_question(line, speech));
        let is_last = last.is_some_and(|line| Self::in_line(line, speech).is_some());
        let asked = asked.map(|asked| Self { is_last, options: options(text, speech), ..asked });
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
        // "It may contain walnuts. Is that all right?"
        let follows_warning = line.unknown() == 0 && !warns(line) && speech.lines.iter().any(warns);
        let is_warning_put = follows_warning && speech.has(cue::CAUTIONS);
        let asks_if_fine = (cues.has(cue::TOLERANCE) && speech.has(cue::FOOD))
            || (is_warning_put && cues.has(cue::FINE) && !cues.has(cue::DISH | cue::SHOP));
        let is_inverted = is_asked && asks_if_fine && !cues.has(cue::ALLERGY | cue::NEED);
        let is_put = is_asked || cues.has(cue::INVITES);
        let is_plain = is_inverted
            || cues.has(cue::ALLERGY | cue::NO_ALLERGY)
            || (is_put && cues.has(cue::NEED | cue::MEDICAL | cue::SIGN | cue::PROBES))
            || (is_put && cues.has(cue::HINTS) && (cues.has(cue::FOOD) || follows_warning));
        let standing = match (is_plain, is_asked, is_put) {
            (true, true, _) => Standing::Alone,
            // "Just to confirm, no allergies?" is agreed to with a "yes".
            (true, false, true) if cues.has(cue::NO_ALLERGY) => Standing::InPassing,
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
        Some(Self { is_inverted, standing, is_last: false, options: Vec::new(), category, allergens })
    }

    pub(super) fn at_best(self, standing: Standing) -> Self {
        Self { standing: self.standing.max(standing), ..self }
    }

    /// The question once the assistant has asked another.
    pub(super) fn overtaken(self) -> Self {
        Self { options: Vec::new(), ..self.at_best(Standing::Settled) }
    }

    /// The question once it is put again about someone else.
    pub(super) fn repeated(self) -> Self {
        Self { standing: Standing::AmongOthers, ..self }
    }
}

/// Whether the assistant says that something does or may hold an allergen.
pub(super) fn warns(line: &Line) -> bool {
    let is_shop_talk = line.cues.has(cue::SHOP);
    // "Just so you know, the banana bread has sold out" names an allergen only as part of a dish.
    let is_about_food = line.cues.has(cue::FOOD | cue::CULPRIT)
        || (!is_shop_talk && line.clauses.iter().any(|clause| !clause.allergens.is_empty()));
    let holds = line.cues.has(cue::CONTAINS)
        || (line.cues.has(cue::HAS) && line.cues.has(cue::FOOD) && !is_shop_talk && !line.is_question);
    line.cues.has(cue::CAUTIONS) || (is_about_food && holds)
}

/// Whether it asks, and does not only spell another question out: "Nuts, dairy, anything like that?"
fn is_own_question(line: &Line, speech: &Speech) -> bool {
    let spells_out = (line.cues.has(cue::EXAMPLE) || (line.cues.has(cue::SO) && line.unknown() == 0))
        && !line.cues.has(cue::SHOP | cue::OFFERS | cue::DISH);
    line.is_question && (!spells_out || Asked::in_line(line, speech).is_some())
}

/// "Anything else, or any allergies?", and not "before I send your order, any allergies?"
fn asks_two_things(line: &Line) -> bool {
    let asking = line.clauses.iter().filter(|clause| clause.opening.has(cue::ASKS | cue::OFFERS));
    let adds = line.clauses.iter().skip(1).any(|clause| clause.opening.has(cue::ALSO));
    line.is_question && line.cues.has(cue::SHOP | cue::OFFERS | cue::QUALITY) && (adds || asking.count() > 1)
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

/// The labels of "1) none 2) nuts" or "reply 1 for none", and whether each one's option denies.
fn options(text: &str, speech: &Speech) -> Vec<(char, bool)> {
    let option = |(at, ch): (usize, char)| {
        let (label, end) = (as_label(ch)?, at + ch.len_utf8());
        let (before, after) = (text.get(..at)?, text.get(end..)?);
        let is_label = !ch.is_ascii()
            || (!before.ends_with(char::is_alphanumeric)
                && [")", ". ", ":", " for ", " if ", " - ", " = "]
                    .iter()
                    .any(|mark| after.starts_with(mark)));
        let clause = is_label.then(|| speech.clauses().find(|clause| clause.span.end > end))??;
        Some((label, clause.cues.has(cue::NO | cue::NEGATION | cue::NO_ALLERGY | cue::ABSENT)))
    };
    let options: Vec<_> = text.char_indices().filter_map(option).take(MAX_OPTIONS).collect();
    // A list of dishes has no way to say "none".
    if options.len() > 1 && options.iter().any(|(_, denies)| *denies) { options } else { Vec::new() }
}
