//! Compiles a pasted regex to an NFA over characters.
//!
//! `regex-syntax` does the parsing. The matching is ours because a stream must know where the
//! earliest possible match starts, which no forward DFA can say.

mod parse;
mod tree;

use std::cell::Cell;

use self::tree::{Mode, Tree};
use super::diagnostic::Problem;
use crate::engine::tables::{Instruction, Regex};

const MAX_STEPS: usize = 2000;

pub struct Compiled {
    pub regex: Regex,
    /// It can repeat without bound over spaces, as `.*` does.
    pub spans_words_unbounded: bool,
    /// It has a class that folding gives another meaning.
    pub is_blurred: bool,
}

pub fn compile(pattern: &str, rule: u32, is_folded: bool) -> Result<Compiled, Problem> {
    let regex = Regex { rule, is_folded, program: vec![Instruction::Match], classes: Vec::new() };
    let is_blurred = Cell::new(false);
    let tree = Mode::new(is_folded, &is_blurred).resolve(&parse::parse(pattern, is_folded)?)?;
    let mut compiled = Compiled { regex, spans_words_unbounded: false, is_blurred: is_blurred.get() };
    let (start, can_be_empty) = compiled.emit(&tree, 0)?;
    if can_be_empty {
        let remedy = "require at least one visible character, as with + in place of *; the folded view has no invisible ones";
        return Err(Problem::error("matches_empty", "this regex matches empty text", remedy));
    }
    compiled.push(Instruction::Split(start, start))?;
    Ok(compiled)
}

/// Where a piece of the program starts, and whether it can be passed without reading anything.
type Entry = (u32, bool);

impl Compiled {
    fn push(&mut self, instruction: Instruction) -> Result<u32, Problem> {
        if self.regex.program.len() >= MAX_STEPS {
            return Err(Problem::too_large(
                "the size of this regex, with its repeats written out,",
                MAX_STEPS,
            ));
        }
        self.regex.program.push(instruction);
        Ok(self.regex.program.len() as u32 - 1)
    }

    /// Builds backwards, so that every instruction's successor exists already.
    fn emit(&mut self, tree: &Tree, next: u32) -> Result<Entry, Problem> {
        match tree {
            Tree::Char(ch) => Ok((self.push(Instruction::Char { ch: *ch, next })?, false)),
            Tree::Class(class) => {
                let classes = &mut self.regex.classes;
                let number = classes.iter().position(|known| known == class).unwrap_or(classes.len());
                classes.extend((number == classes.len()).then(|| class.clone()));
                Ok((self.push(Instruction::Class { class: number as u32, next })?, false))
            }
            Tree::Look(look) => Ok((self.push(Instruction::Look { look: *look, next })?, true)),
            Tree::Repeat { min, max, body } => self.repeat(*min, *max, body, next),
            Tree::Sequence(parts) => parts.iter().try_rfold((next, true), |(next, empty), part| {
                self.emit(part, next).map(|(start, can_be_empty)| (start, empty && can_be_empty))
            }),
            Tree::Either(branches) => {
                let entries =
                    branches.iter().map(|branch| self.emit(branch, next)).collect::<Result<_, _>>()?;
                self.either(entries)
            }
        }
    }

    fn either(&mut self, mut entries: Vec<Entry>) -> Result<Entry, Problem> {
        let last = entries.pop().unwrap_or_default();
        entries.into_iter().try_fold(last, |(other, empty), (start, can_be_empty)| {
            Ok((self.push(Instruction::Split(start, other))?, empty || can_be_empty))
        })
    }

    fn repeat(&mut self, min: u32, max: Option<u32>, sub: &Tree, next: u32) -> Result<Entry, Problem> {
        let mut start = next;
        if let Some(max) = max {
            for _ in min..max {
                let (body, _) = self.emit(sub, start)?;
                start = self.push(Instruction::Split(body, next))?;
            }
        } else {
            start = self.push(Instruction::Match)?;
            let (body, _) = self.emit(sub, start)?;
            self.regex
                .program
                .get_mut(start as usize)
                .into_iter()
                .for_each(|fork| *fork = Instruction::Split(body, next));
            self.spans_words_unbounded |= self.loop_reads(start, ' ') && self.loop_reads(start, 'e');
        }
        let mut can_be_empty = true;
        for _ in 0..min {
            let before = start;
            (start, can_be_empty) = self.emit(sub, start)?;
            if start == before {
                break;
            }
        }
        Ok((start, can_be_empty))
    }

    fn loop_reads(&self, from: u32, wanted: char) -> bool {
        self.regex
            .program
            .iter()
            .skip(from as usize)
            .any(|instruction| self.regex.step(*instruction, wanted).is_some())
    }
}
