//! Gathers tokens into the sentences that a customer reads.
//!
//! A list item, a cell or a JSON value is read twice: by itself, and as completing its label.

mod labels;
mod table;

use self::labels::{Completion, Label, MAX_NAME_WORDS, MAX_WORDS};
use self::table::{Around, Table};
use super::matcher::{Buffer, Matcher, Scan};
use super::tables::Side;
use super::token::{Token, mark};
use crate::text::layout::Mark;
use crate::text::tokenizer::Break;
use crate::text::written;

/// A shorter item is no sentence by itself. It is read after its lead-in and a colon.
const MIN_SENTENCE_WORDS: usize = 4;
/// Of lists within lists. An item is read with no more of them than it has words for.
const MAX_LEAD_INS: usize = 4 * MAX_WORDS;
const USUAL_TOKENS: usize = 18;

/// What the current sentence is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Role {
    #[default]
    Prose,
    Heading,
    /// These two wait to be read with their labels.
    Item,
    Value,
    Key {
        depth: u32,
    },
}

#[derive(Debug)]
pub struct Structure {
    pub matcher: Matcher,
    sentence: Buffer,
    role: Role,
    is_in_line: bool,
    /// Of the current list item, or 0.
    depth: u32,
    /// Each line after a lead-in is an item, though it has no bullet.
    is_in_plain_list: bool,
    lead_ins: Vec<Label>,
    keys: Vec<Label>,
    table: Table,
    completion: Completion,
    /// Where the last sentence ended, until that has been taken.
    pub ended_at: Option<u32>,
}

impl Structure {
    #[inline]
    pub fn new(matcher: Matcher) -> Self {
        let mut sentence = Buffer::default();
        sentence.tokens.reserve_exact(USUAL_TOKENS);
        let (role, lead_ins, keys, table, completion) = Default::default();
        Self {
            matcher,
            sentence,
            role,
            is_in_line: false,
            depth: 0,
            is_in_plain_list: false,
            lead_ins,
            keys,
            table,
            completion,
            ended_at: None,
        }
    }

    /// How many tokens the current sentence has.
    #[inline]
    pub fn length(&self) -> usize {
        self.sentence.tokens.len()
    }

    /// Where the earliest token that could still be part of a match starts.
    pub fn undecided_from(&self) -> Option<u32> {
        let labels = self.lead_ins.iter().rev().take(MAX_WORDS).chain(self.keys.iter().rev().take(MAX_WORDS));
        labels
            .filter_map(Label::held_from)
            .chain(self.table.held_from())
            .chain(self.sentence.undecided_from())
            .min()
    }

    #[inline(always)]
    pub fn push(&mut self, scan: Scan, mut token: Token) {
        // Most tokens only go on with a sentence, or begin one.
        let is_plain = self.role == Role::Prose && !self.table.is_open;
        if is_plain && token.is_word() && token.written & written::SYMBOL == 0 {
            token.marks |= u8::from(!std::mem::replace(&mut self.is_in_line, true)) * mark::STARTS_LINE;
            return self.sentence.tokens.push(token);
        }
        self.place(scan, token);
    }

    #[inline(never)]
    fn place(&mut self, scan: Scan, mut token: Token) {
        if self.table.is_open {
            if self.table.has_room(&token) {
                return self.table.push(token);
            }
            // Only a bar could show that the line is a row, and a row's first cell is short.
            if self.table.is_in_row() || self.length() >= MAX_WORDS {
                self.with_table(scan, Table::end);
            }
        }
        if !self.is_in_line && token.is_word() {
            token.marks |= mark::STARTS_LINE;
            self.is_in_line = token.written & written::SYMBOL == 0;
        }
        let ends_sentence = token.ends_sentence();
        self.sentence.tokens.push(token);
        if self.role != Role::Prose && self.length() == MAX_WORDS {
            self.complete(scan);
        }
        if ends_sentence && !matches!(self.role, Role::Key { .. }) {
            self.is_in_line = false;
            if !self.matcher.end_in_term(scan.engine, &mut self.sentence.tokens) {
                self.end_prose(scan);
            }
        }
    }

    pub fn mark(&mut self, scan: Scan, mark: Mark, at: u32) {
        self.is_in_line = false;
        match mark {
            Mark::Cell => self.cell_edge(scan, at),
            Mark::HeaderEnd => self.with_table(scan, |table, around| {
                table.end_row(around);
                table.end_header(around);
            }),
            Mark::Wrap | Mark::Line if self.table.is_in_row() => {
                self.with_table(scan, Table::end_row);
                self.ended_at = Some(at);
            }
            Mark::Wrap | Mark::Line | Mark::Paragraph | Mark::Heading | Mark::Item { .. } => {
                self.line(scan, mark)
            }
            Mark::Key { depth } => {
                self.leave_keys(scan, depth);
                self.role = Role::Key { depth };
            }
            Mark::Value { depth } | Mark::Nothing { depth } => {
                self.leave_keys(scan, depth + 1);
                self.role = Role::Value;
            }
            Mark::End => self.end_string(scan),
            Mark::JsonEnd => self.leave_keys(scan, 0),
        }
    }

    /// Judges what can be judged in the middle of a sentence.
    pub fn catch_up(&mut self, scan: Scan, unread_from: u32) {
        if matches!(self.role, Role::Prose | Role::Heading) && !self.sentence.tokens.is_empty() {
            self.matcher.judge_so_far(scan, &mut self.sentence, unread_from);
        }
    }

    #[inline]
    pub fn finish(&mut self, scan: Scan) {
        self.end_prose(scan);
        if !self.keys.is_empty() {
            self.leave_keys(scan, 0);
        }
        self.lead_ins.clear();
    }

    fn line(&mut self, scan: Scan, mark: Mark) {
        let last = self.sentence.tokens.last_mut();
        let leads_in = last.as_ref().is_some_and(|last| last.has(mark::COLON) || self.role == Role::Heading);
        let goes_on = mark == Mark::Wrap || (mark == Mark::Line && self.depth == 0);
        if let Some(last) = last {
            if (goes_on && !leads_in) || matches!(self.role, Role::Key { .. }) {
                return last.marks |=
                    mark::ENDS_LINE | if mark == Mark::Line { mark::ENDS_CLAUSE } else { 0 };
            }
            let lead_in = Label::new(&self.sentence.tokens, self.depth);
            self.end_prose(scan);
            if self.lead_ins.len() == MAX_LEAD_INS {
                self.lead_ins.drain(..MAX_LEAD_INS / 2);
            }
            self.lead_ins.push(lead_in);
        } else if !goes_on && self.table.is_open {
            self.with_table(scan, Table::end);
        }
        match mark {
            Mark::Item { depth } => self.begin_item(depth, false),
            Mark::Heading => (self.role, self.depth, self.is_in_plain_list) = (Role::Heading, 0, false),
            _ if leads_in => self.begin_item(self.depth + 1, true),
            _ if self.role != Role::Prose => {}
            Mark::Wrap | Mark::Line if self.is_in_plain_list => self.begin_item(self.depth, true),
            Mark::Wrap => {}
            _ => (self.depth, self.is_in_plain_list) = (0, false),
        }
    }

    fn begin_item(&mut self, depth: u32, is_plain: bool) {
        while self.lead_ins.pop_if(|lead_in| lead_in.depth >= depth).is_some() {}
        (self.depth, self.is_in_plain_list) = (depth, is_plain);
        if self.role != Role::Value {
            self.role = if self.lead_ins.is_empty() { Role::Prose } else { Role::Item };
        }
    }

    fn cell_edge(&mut self, scan: Scan, at: u32) {
        if !self.table.is_in_row() {
            self.table.begin_row(&self.sentence.tokens, at);
            self.end_sentence(scan);
            (self.role, self.depth, self.is_in_plain_list) = (Role::Prose, 0, false);
        }
        self.table.begin_cell();
    }

    fn with_table(&mut self, scan: Scan, act: impl FnOnce(&mut Table, &mut Around)) {
        let Self { matcher, completion, lead_ins, table, .. } = self;
        act(table, &mut Around { scan, matcher, completion, lead_ins });
    }

    fn end_string(&mut self, scan: Scan) {
        if let Role::Key { depth } = self.role {
            self.keys.push(Label::new(&self.sentence.tokens, depth));
            // A model reads a customer's keys whatever their values are.
            if self.length() <= MAX_NAME_WORDS && self.matcher.side == Side::Reply {
                self.sentence.clear();
            }
        }
        self.end_prose(scan);
        self.lead_ins.clear();
        (self.role, self.depth, self.is_in_plain_list) = (Role::Prose, 0, false);
    }

    fn leave_keys(&mut self, scan: Scan, depth: u32) {
        self.end_prose(scan);
        while let Some(key) = self.keys.pop_if(|key| key.depth >= depth) {
            key.judge_if_unused(scan.engine, &mut self.matcher);
        }
    }

    /// Reads the start of an item or a value with its labels.
    fn complete(&mut self, scan: Scan) {
        let Self { matcher, completion, sentence, .. } = self;
        let labels = match self.role {
            Role::Item => &mut self.lead_ins,
            Role::Value => &mut self.keys,
            Role::Key { .. } => return self.role = Role::Prose,
            Role::Prose | Role::Heading => return,
        };
        let Some(first) = sentence.tokens.first().map(|first| first.span) else { return };
        completion.begin(labels.iter(), first);
        let is_denied = matcher.denies(scan.engine, &mut sentence.tokens);
        completion.judge(scan.engine, matcher, &sentence.tokens, is_denied);
        labels.iter_mut().rev().take_while(|label| label.is_held).for_each(|label| label.is_held = false);

        let is_short = sentence.tokens.iter().filter(|token| token.is_word()).count() < MIN_SENTENCE_WORDS;
        if self.role == Role::Item && is_short && !is_denied && !completion.labels().is_empty() {
            let lead_in = completion
                .labels()
                .iter()
                .map(|token| Token { marks: token.marks & mark::STARTS_LINE, ..token.clone() });
            let colon = Token::punctuation(scan.engine, Break::Colon, first);
            sentence.tokens.splice(..0, lead_in.chain([colon]));
        }
        self.role = Role::Prose;
    }

    /// Ends the sentence, and any table before it.
    #[inline]
    fn end_prose(&mut self, scan: Scan) {
        if self.table.is_open {
            self.with_table(scan, Table::end);
        }
        if self.end_sentence(scan) && self.depth == 0 {
            self.lead_ins.clear();
        }
    }

    /// Returns whether there was one.
    #[inline]
    fn end_sentence(&mut self, scan: Scan) -> bool {
        let Some(last) = self.sentence.tokens.last_mut() else { return false };
        if !last.ends_sentence() {
            last.marks |= mark::ENDS_LINE;
        }
        self.ended_at = Some(last.span.end);
        let is_value = self.role == Role::Value;
        if self.role != Role::Prose {
            self.complete(scan);
            self.role = Role::Prose;
        }
        match is_value {
            true => self.matcher.judge_value(scan, &mut self.sentence),
            false => self.matcher.judge(scan, &mut self.sentence),
        }
        self.sentence.clear();
        true
    }
}
