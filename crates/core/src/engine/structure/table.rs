//! A cell means its row and its column.

use super::super::matcher::{Buffer, Matcher, Scan};
use super::super::token::{Token, mark};
use super::labels::{Completion, Label, MAX_NAME_WORDS, MAX_WORDS};

/// A longer row is prose.
const MAX_ROW_BYTES: u32 = 2000;

#[derive(Debug, Default)]
struct Row {
    cells: Vec<Vec<Token>>,
    start: u32,
    /// It has no leading bar, so its first cell was judged as prose.
    began_as_prose: bool,
}

#[derive(Debug, Default)]
pub struct Table {
    row: Option<Row>,
    /// Held until the next line shows whether it is a header.
    first_row: Option<Row>,
    header: Vec<Label>,
    has_body: bool,
    /// From its first row until it ends.
    pub is_open: bool,
}

/// What judging a row needs from around the table.
pub struct Around<'a> {
    pub scan: Scan<'a>,
    pub matcher: &'a mut Matcher,
    pub completion: &'a mut Completion,
    pub lead_ins: &'a mut [Label],
}

impl Table {
    #[inline]
    pub fn is_in_row(&self) -> bool {
        self.row.is_some()
    }

    pub fn held_from(&self) -> Option<u32> {
        let rows = self.first_row.iter().chain(&self.row).map(|row| row.start);
        rows.chain(self.header.iter().find_map(Label::held_from)).min()
    }

    /// `before` is what the line held before its first bar.
    pub fn begin_row(&mut self, before: &[Token], start: u32) {
        let began_as_prose = !before.is_empty();
        let first = began_as_prose
            .then(|| before.iter().skip(before.len().saturating_sub(MAX_WORDS)).cloned().collect());
        self.row = Some(Row { cells: first.into_iter().collect(), start, began_as_prose });
        self.is_open = true;
    }

    pub fn begin_cell(&mut self) {
        self.row.iter_mut().for_each(|row| row.cells.push(Vec::new()));
    }

    pub fn has_room(&self, token: &Token) -> bool {
        self.row.as_ref().is_some_and(|row| token.span.end.saturating_sub(row.start) <= MAX_ROW_BYTES)
    }

    pub fn push(&mut self, token: Token) {
        if let Some(cell) = self.row.as_mut().and_then(|row| row.cells.last_mut()) {
            cell.push(token);
        }
    }

    pub fn end_row(&mut self, around: &mut Around) {
        let Some(row) = self.row.take() else { return };
        if self.first_row.is_none() && self.header.is_empty() && !self.has_body {
            return self.first_row = Some(row);
        }
        self.first_row.take().into_iter().chain([row]).for_each(|row| self.judge(around, row));
    }

    pub fn end_header(&mut self, around: &mut Around) {
        let Some(row) = self.first_row.take() else { return };
        for (column, cell) in row.cells.into_iter().enumerate() {
            let is_judged = row.began_as_prose && column == 0;
            self.header.push(Label::new(&cell, 0));
            self.header.last_mut().into_iter().for_each(|label| label.is_held = !is_judged);
            if cell.len() > MAX_NAME_WORDS && !is_judged {
                judge_alone(around, cell);
            }
        }
        self.is_open = self.row.is_some() || self.has_body || !self.header.is_empty();
    }

    pub fn end(&mut self, around: &mut Around) {
        self.end_row(around);
        self.first_row.take().into_iter().for_each(|row| self.judge(around, row));
        for label in std::mem::take(self).header {
            label.judge_if_unused(around.scan.engine, around.matcher);
        }
    }

    fn judge(&mut self, around: &mut Around, row: Row) {
        let engine = around.scan.engine;
        let mut cells = row.cells;
        let denied: Vec<bool> = cells.iter_mut().map(|cell| around.matcher.denies(engine, cell)).collect();
        let mut name = Label::new(cells.first().map(Vec::as_slice).unwrap_or_default(), 0);
        name.is_held = !row.began_as_prose;
        // In "| Gluten-free | No |" the first cell claims nothing, unless another has a tick or a yes.
        let is_name_denied = denied.get(1) == Some(&true)
            && cells.first().is_some_and(|name| name.len() <= MAX_NAME_WORDS)
            && cells.iter().zip(&denied).skip(2).all(|(cell, is_denied)| *is_denied || cell.len() != 1);
        for (column, (mut cell, is_denied)) in cells.into_iter().zip(denied).enumerate() {
            let is_skipped = column == 0 && (row.began_as_prose || is_name_denied);
            let Some(first) = cell.first_mut().filter(|_| !is_skipped) else { continue };
            first.marks |= mark::STARTS_LINE;
            // The lead-in "Free from:" speaks for a tick, and a row's name only for a "no".
            let lead_in = around.lead_ins.last().filter(|_| column > 0);
            let labels = lead_in
                .into_iter()
                .chain((is_denied && column > 0).then_some(&name))
                .chain(self.header.get(column));
            around.completion.begin(labels, first.span);
            around.completion.judge(engine, around.matcher, &cell, is_denied);
            judge_alone(around, cell);
        }
        self.has_body = true;
        self.header.iter_mut().chain(&mut *around.lead_ins).for_each(|label| label.is_held = false);
    }
}

fn judge_alone(around: &mut Around, cell: Vec<Token>) {
    let mut buffer = Buffer::default();
    for sentence in cell.split_inclusive(Token::ends_sentence) {
        buffer.tokens.extend_from_slice(sentence);
        buffer.tokens.first_mut().into_iter().for_each(|first| first.marks |= mark::STARTS_LINE);
        around.matcher.judge_value(around.scan, &mut buffer);
        buffer.clear();
    }
}
