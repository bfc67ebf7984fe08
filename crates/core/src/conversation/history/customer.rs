//! A customer's turn: what it says, what it means in its place, and what becomes of it.

use super::{Newest, Reading};
use crate::conversation::cleaning::Extent;
use crate::conversation::joining::{REACH, check_across, check_parts, tail};
use crate::conversation::note::Facts;
use crate::conversation::parting::health_stretches;
use crate::conversation::topic::{self, FOLLOW_UP};
use crate::conversation::utterance::Utterance;
use crate::engine::Side;
use crate::gate::speech::{Line, Speech, cue};
use crate::gate::{Decision, Match, Stage, Verdict};
use crate::policy::Responses;

/// Enough of the assistant's turn to hold the pieces of it that a model reads.
const PROMPT_BYTES: usize = 512;

/// A turn on its way through the checks.
struct Turn<'m, 't> {
    said: &'m Utterance,
    /// Its text, with any notes blank.
    text: &'t str,
    verdict: Verdict,
    /// The allergens that it is about if it names none.
    implied: Vec<String>,
    /// Those of a note in it, and those of the earlier turns that it completes.
    recalled: Vec<String>,
}

impl<'m> Reading<'m, '_> {
    pub(super) fn customer_turn(&mut self, said: &'m Utterance, reviewed: Option<&Verdict>) {
        let (gate, locale) = (self.gate, self.options.locale.as_deref());
        let notes = self.notes_in(said);
        let text = notes.as_ref().map_or(&said.text, |notes| &notes.rest);
        let facts = notes.as_ref().and_then(|notes| notes.facts.as_ref());
        let prompt = self.prompt.take().filter(|_| notes.is_none() && !self.topic.is_lowered);
        let answering = prompt.and_then(|prompt| self.checker().answering(tail(prompt, PROMPT_BYTES)));
        let verdict =
            check_parts(answering.as_ref().unwrap_or(self.checker()), Side::Input, said, text, locale);
        let recalled = facts.map(|facts| facts.allergens.clone()).unwrap_or_default();
        let mut turn = Turn { said, text, verdict, implied: Vec::new(), recalled };

        let stopped = self.stopped.take();
        if notes.is_some() {
            self.recent.clear();
        } else if turn.verdict.decision() != Decision::Block {
            self.complete(&mut turn, stopped);
        }
        // Most turns match nothing and follow nothing, and need not be read again.
        let speech = (self.topic.is_open() || turn.verdict.has_blocking_match() || reviewed.is_some())
            .then(|| self.listen(text, Side::Input));
        if let Some(speech) = speech.as_ref().filter(|_| notes.is_none()) {
            self.read_in_place(&mut turn, speech);
        }
        if said.has_unchecked {
            turn.verdict = gate.add_unchecked_content(turn.verdict, locale);
        }
        if let Some(reviewed) = reviewed.filter(|_| !self.stops(&turn.verdict)) {
            turn.verdict = reviewed.clone();
        }

        let is_news = self.settle(&turn, speech.as_ref(), notes.is_some());
        self.is_recalled = facts.is_some() && !turn.verdict.has_blocking_match();
        if let Some(facts) = facts.filter(|_| self.is_recalled) {
            self.topic.recall(facts.emergency);
        }
        if !turn.recalled.is_empty() {
            self.told.recall_allergy();
        }
        self.mentions.hear(gate, Side::Input, text, self.language);
        self.make_newest(Newest { turn: said, verdict: turn.verdict, is_news });
    }

    /// Adds any phrase that the turn completes from the turns before it.
    fn complete(&mut self, turn: &mut Turn, stopped: Option<&Utterance>) {
        let earlier: Vec<&str> =
            self.recent.iter().copied().chain(stopped).map(|turn| turn.text.as_str()).collect();
        let Some((mut matches, reach)) = check_across(self.gate, &earlier, turn.text) else { return };
        let is_emergency = |found: &Match| found.category() == Responses::EMERGENCY;
        let own = self.listen(turn.text, Side::Input);
        let before =
            Speech::read(self.gate.policy(), earlier.last().unwrap_or(&""), Side::Input, own.language);
        let is_cut_short =
            !turn.text.starts_with(char::is_uppercase) && !before.lines.last().is_some_and(is_whole);
        let stands_alone = own.lines.first().is_some_and(|line| stands_alone(line, is_cut_short));
        matches.retain(|found| is_emergency(found) || (stopped.is_none() && !stands_alone));
        if matches.is_empty() {
            return;
        }
        for begun in self.recent.split_off(self.recent.len().saturating_sub(reach)) {
            let speech = self.listen(&begun.text, Side::Input);
            turn.recalled.extend(speech.lines.last().into_iter().flat_map(topic::named));
            self.replace(begun, &Extent::Turn, &Facts::default());
        }
        matches.into_iter().for_each(|found| self.block(turn, found));
    }

    /// Corrects the rules' verdict by what was said before.
    fn read_in_place(&mut self, turn: &mut Turn, speech: &Speech) {
        // The learned tier sees one turn, and so takes "no dairy" for a need even after "any changes?".
        let is_guess = matches!(turn.verdict.decided_by(), Some(Stage::Scorer | Stage::Model));
        let is_harmless = self.topic.is_denial(speech) || (is_guess && self.topic.is_choice(speech));
        if is_harmless && !turn.verdict.matches().is_empty() {
            turn.verdict = self.gate.without_matches(&turn.verdict, self.options.locale.as_deref());
        }
        if turn.verdict.is_emergency() {
            return;
        }
        let is_blocked = turn.verdict.has_blocking_match();
        let is_by_rule = is_blocked && turn.verdict.decided_by() == Some(Stage::Rules);
        if let Some(found) = self.topic.open_emergency(speech, turn.text) {
            self.block(turn, found);
        } else if let Some(meaning) = self.topic.meaning(speech)
            && (!is_by_rule || meaning.found.category() == Responses::EMERGENCY)
        {
            // What the learned tier guessed gives way to what the turn is known to mean.
            if is_guess {
                turn.verdict = self.gate.without_matches(&turn.verdict, self.options.locale.as_deref());
            }
            turn.implied = meaning.implied;
            self.block(turn, meaning.found);
        } else if is_blocked && speech.has(cue::ALLERGY | cue::NEED) {
            turn.implied = self.topic.allergens_at_issue();
        }
    }

    fn block(&self, turn: &mut Turn, found: Match) {
        turn.verdict = self.gate.add_block(turn.verdict.clone(), found, self.options.locale.as_deref());
    }

    /// Acts on the verdict, and tells whether staff should hear of the turn.
    fn settle(&mut self, turn: &Turn<'m, '_>, speech: Option<&Speech>, has_notes: bool) -> bool {
        let (said, verdict) = (turn.said, &turn.verdict);
        self.is_doubtful |= verdict.decision() != Decision::NoMatch;
        self.flagged = (verdict.decision() == Decision::Flag).then_some(said);
        if !self.stops(verdict) {
            self.topic.pass(speech);
            self.recent.extend((!has_notes).then_some(said));
            self.recent.drain(..self.recent.len().saturating_sub(REACH));
            return false;
        }
        let before = self.recent.pop();
        self.recent.clear();
        self.stopped = (!verdict.is_emergency()).then_some(said);
        let (Some(found), Some(speech)) = (verdict.gravest_match(), speech) else {
            self.replace_unchecked(said);
            return false;
        };

        let facts =
            Facts { allergens: self.avoided(turn, speech, before), emergency: verdict.is_emergency() };
        let is_question = speech.lines.iter().all(|line| line.is_question);
        let is_news = self.told.is_news(found, turn.text, is_question)
            || (facts.emergency && !self.topic.emergency)
            || facts.allergens.iter().any(|id| !self.allergens.contains(id));
        self.allergens.extend(facts.allergens.iter().cloned());
        self.topic.stop(speech, found);
        let stretches =
            (!has_notes).then(|| health_stretches(self.gate, turn.text, speech, verdict, &facts.allergens));
        self.replace(said, &stretches.flatten().map_or(Extent::Turn, Extent::Words), &facts);
        is_news
    }

    /// The sorted ids that a stopped turn adds. `before` is the customer's turn before it.
    fn avoided(&mut self, turn: &Turn, speech: &Speech, before: Option<&Utterance>) -> Vec<String> {
        let mut ids = topic::avoided(speech, turn.verdict.matches());
        let is_disclosure = turn.verdict.gravest_match().is_some_and(|found| {
            let is_about_allergens = [Responses::ALLERGEN, Responses::EMERGENCY].contains(&found.category());
            is_about_allergens && found.rule() != FOLLOW_UP && !speech.has(cue::CULPRIT)
        });
        if ids.is_empty() && is_disclosure {
            ids.clone_from(&turn.implied);
            // "No cheese." "Is that an allergy?" "Yes."
            if let Some(before) = before.filter(|_| ids.is_empty()) {
                ids = topic::left_out(&self.listen(&before.text, Side::Input));
            }
        }
        ids.extend_from_slice(&turn.recalled);
        ids.sort();
        ids.dedup();
        ids
    }

    /// The results of parallel calls are one turn, for which the gravest speaks.
    fn make_newest(&mut self, turn: Newest<'m>) {
        let is_parallel = !std::mem::take(&mut self.is_answered) && turn.turn.is_relayed;
        match &mut self.newest {
            Some(newest) if is_parallel && newest.turn.is_relayed => {
                let is_news = newest.is_news || turn.is_news;
                if turn.verdict.gravity() > newest.verdict.gravity() {
                    *newest = turn;
                }
                newest.is_news = is_news;
            }
            newest => *newest = Some(turn),
        }
    }
}

/// Whether a turn is whole by itself, so that its first word only seems to finish the turn before:
/// "latte with soy", then "free refills?".
fn stands_alone(line: &Line, follows_fragment: bool) -> bool {
    let opening = line.opening();
    let asks_what_is_free =
        line.is_question && opening.has(cue::FINE) && (line.unknown() > 0 || line.cues.has(cue::DISH));
    // After "does the dressing", "have fish in it" is no question of its own.
    let is_new = !follows_fragment && (line.cues.has(cue::SHOP) || opening.has(cue::ASKS));
    asks_what_is_free || opening.has(cue::ORDER) || is_new
}

/// Whether it could be all that the customer meant to say.
fn is_whole(line: &Line) -> bool {
    let names_order = line.cues.has(cue::DISH) || line.opening().has(cue::QUANTITY);
    line.orders() || line.cues.has(cue::SHOP) || (names_order && !line.is_question)
}
