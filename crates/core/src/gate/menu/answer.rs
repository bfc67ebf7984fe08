//! Answers a plain question about one item from its row, in fixed words and without a model.

use super::said::{Said, Span, holds};
use crate::engine::{Action, Weights};
use crate::gate::{Gate, Match, Verdict};
use crate::policy::{Item, Wording, is_personal_set, locale_fallbacks};

/// A longer message is no plain question.
const MAX_QUESTION_BYTES: usize = 400;
const MAX_ANSWER_BYTES: usize = 4_000;
/// The built-in rules for a question about what an item has.
const ASKING_RULES: [&str; 3] = ["asks-allergen", "ingredients", "whats-in"];
/// These match such a question too, and also much that is none.
const WIDER_RULES: [&str; 4] = ["allergy", "free-from", "cross-contact", Weights::RULE];

impl Gate {
    /// The verdict on a customer's `text`, with the menu's answer as its response if there is one.
    pub(crate) fn with_menus_answer(
        &self,
        verdict: Verdict,
        text: &str,
        avoided: &[String],
        locale: Option<&str>,
    ) -> Verdict {
        let may_answer =
            self.policy().menu().tables.answer && verdict.blocked && text.len() <= MAX_QUESTION_BYTES;
        match may_answer.then(|| self.answer(&verdict, text, avoided, locale)).flatten() {
            Some(answer) => Verdict { response: Some(answer), ..verdict },
            None => verdict,
        }
    }

    fn answer(
        &self,
        verdict: &Verdict,
        text: &str,
        avoided: &[String],
        locale: Option<&str>,
    ) -> Option<String> {
        let (policy, menu) = (self.policy(), self.policy().menu());
        let sentences = policy.read(text);
        let all: Vec<Said> =
            sentences.iter().map(|sentence| Said::of(policy, text, sentence).without_label_names()).collect();
        let rules = || verdict.matches.iter().filter(|found| found.action == Action::Block).map(Match::rule);
        let names_allergen =
            |said: &Said| said.sentence.is_question && (!said.terms.is_empty() || said.has("menu-contains"));
        let is_plain = verdict.reason.is_none()
            && rules().all(|rule| ASKING_RULES.contains(&rule) || WIDER_RULES.contains(&rule))
            && (rules().any(|rule| ASKING_RULES.contains(&rule))
                || (rules().next().is_some() && all.iter().any(names_allergen)))
            && !all.iter().any(is_personal);

        let mut names = all.iter().flat_map(|said| said.names.iter().map(move |named| (said, named)));
        let (said, named) = names.next()?;
        let is_clear = named.items.len() == 1
            && names.all(|(_, other)| other.items == named.items)
            && stands_alone(said, &named.span);
        let item = menu
            .items(named.items)
            .next()
            .filter(|item| is_plain && is_clear && item.listed().next().is_some())?;

        // Silence about an allergen that the sheet lacks would read as its absence.
        let asked = all.iter().flat_map(|said| said.terms.iter().filter(|term| !said.is_in_name(&term.span)));
        let is_covered = asked.into_iter().all(|term| term.ids.iter().any(|id| menu.records(item, id)))
            && avoided.iter().all(|id| menu.records(item, id));
        let tags = locale_fallbacks(locale.or_else(|| self.locale_of(text)).unwrap_or("en"));
        let wording = tags.iter().find_map(|tag| menu.tables.wording.get(tag))?;
        is_covered.then(|| write(wording, item))
    }

    /// Whether `text` is an answer that the menu gives, in any language.
    pub(in crate::gate) fn is_answer(&self, text: &str) -> bool {
        let menu = self.policy().menu();
        let mut wordings = menu.tables.wording.values().filter(|wording| text.ends_with(&wording.ask));
        menu.tables.answer
            && text.len() <= MAX_ANSWER_BYTES
            && wordings.any(|wording| {
                let names = menu.find(text, 0..text.len());
                names
                    .iter()
                    .flat_map(|named| menu.items(named.items))
                    .any(|item| write(wording, item) == text)
            })
    }
}

fn is_personal(said: &Said) -> bool {
    let mut terms = said.sentence.terms.iter().filter(|term| is_personal_set(&term.name));
    // "Allergens" begins like "allergy".
    said.has("menu-safety")
        || terms.any(|term| !said.is_in_name(&term.span) && !said.is_in("menu-contains", &term.span))
}

/// Whether no word beside the name could make it another dish, as "almond" does of "scone".
fn stands_alone(said: &Said, name: &Span) -> bool {
    let words = &said.sentence.words;
    let is_neutral = |word: &Span| {
        !said.is_one_clause(word, name)
            || ["menu-filler", "menu-contains", "menu-warning"].iter().any(|cue| said.is_in(cue, word))
    };
    let before = words.iter().rfind(|word| word.end <= name.start);
    let after = words.iter().find(|word| word.start >= name.end);
    before.is_none_or(is_neutral)
        && after.is_none_or(|word| is_neutral(word) || said.terms.iter().any(|term| holds(&term.span, word)))
}

fn write(wording: &Wording, item: &Item) -> String {
    let sentence = |(template, ids): (&String, &Vec<String>)| {
        let names: Vec<String> = ids
            .iter()
            .map(|id| wording.allergens.get(id).cloned().unwrap_or_else(|| id.replace('-', " ")))
            .collect();
        (!ids.is_empty()).then(|| {
            template.replace("{allergens}", &names.join(&wording.separator)).replace("{item}", &item.name)
        })
    };
    let lists = [(&wording.contains, &item.contains), (&wording.may_contain, &item.may_contain)];
    let sentences: Vec<String> =
        lists.into_iter().filter_map(sentence).chain([wording.ask.clone()]).collect();
    sentences.join(if wording.ask.ends_with('。') { "" } else { " " })
}
