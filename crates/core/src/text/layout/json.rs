//! JSON's keys and values. At the first thing that is not JSON, the rest is read as prose.

use super::{Layout, Letters, Mark, Place, Shown};
use crate::text::cursor::{Ahead, Cursor, Quoting};

const MAX_OPENING_BRACKETS: usize = 3;
const MAX_SPACES: usize = 64;

#[derive(Debug, Default)]
pub struct Nesting {
    /// For each open bracket, whether it is an object's.
    objects: Vec<bool>,
    expects_key: bool,
    pub is_in_key: bool,
}

/// Whether brackets lead to a string.
pub fn begins(mut cursor: Cursor) -> Ahead<bool> {
    for _ in 0..MAX_OPENING_BRACKETS {
        if cursor.next_if(|ch| matches!(ch, '{' | '['))?.is_none() {
            break;
        }
        cursor.take(MAX_SPACES, |ch| ch.is_ascii_whitespace())?;
    }
    Ok(cursor.rest().starts_with(b"\""))
}

impl Layout {
    pub(super) fn json(&mut self, cursor: &mut Cursor) -> Ahead<Shown> {
        let (start, depth) = (*cursor, self.json.objects.len() as u32);
        match cursor.next()? {
            Some('[') if closes_at_once(cursor)? => return Ok(Shown::Mark(Mark::Nothing { depth })),
            Some(bracket @ ('{' | '[')) => {
                self.json.objects.push(bracket == '{');
                self.json.expects_key = bracket == '{';
            }
            Some('}' | ']') => {
                self.json.objects.pop();
                if self.json.objects.is_empty() {
                    return Ok(self.leave_json());
                }
            }
            Some(',') => self.json.expects_key = self.json.objects.last() == Some(&true),
            Some(':') => self.json.expects_key = false,
            Some('"') => {
                (self.quoting, self.line_start) = (Quoting::String, cursor.at);
                self.json.is_in_key = self.json.expects_key;
                return Ok(match self.json.is_in_key {
                    true => self.enter(Place::InLine, Shown::Mark(Mark::Key { depth })),
                    false => self.enter(Place::LineStart, Shown::Mark(Mark::Value { depth })),
                });
            }
            Some(' ' | '\n' | '\r' | '\t') => {}
            _ => {
                *cursor = start;
                return Ok(match !self.json.expects_key && is_scalar(start)? {
                    true => self.enter(Place::InScalar, Shown::Mark(Mark::Value { depth })),
                    false => self.leave_json(),
                });
            }
        }
        Ok(Shown::Nothing)
    }

    pub(super) fn scalar(&mut self, cursor: &mut Cursor) -> Ahead<Shown> {
        Ok(match cursor.next_if(is_in_scalar)? {
            Some(ch) => Shown::Char(ch),
            None => self.enter(Place::InJson, Shown::Mark(Mark::End)),
        })
    }

    pub(super) fn end_string(&mut self, cursor: &mut Cursor) -> Shown {
        cursor.at += 1;
        (self.quoting, self.json.is_in_key, self.html) = Default::default();
        self.enter(Place::InJson, Shown::Mark(Mark::End))
    }

    /// One word of a key such as `isGlutenFree`.
    pub(super) fn key_letters(&mut self, cursor: &mut Cursor) -> Ahead<Shown> {
        let rest = cursor.rest();
        let capitals = rest.iter().take(Letters::MAX).take_while(|byte| byte.is_ascii_uppercase()).count();
        let small =
            rest.iter().take(Letters::MAX).skip(capitals).take_while(|byte| byte.is_ascii_lowercase());
        let length = capitals + small.count();
        cursor.at += length;
        if cursor.peek()?.is_some_and(|ch| ch.is_ascii_uppercase()) && length > capitals {
            self.place = Place::Hump;
        }
        Ok(Shown::Letters(Letters::at(rest.split_at(length).0, 0)))
    }

    fn leave_json(&mut self) -> Shown {
        self.json.objects.clear();
        self.enter(Place::InLine, Shown::Mark(Mark::JsonEnd))
    }
}

fn closes_at_once(cursor: &mut Cursor) -> Ahead<bool> {
    cursor.take(MAX_SPACES, |ch| ch.is_ascii_whitespace())?;
    cursor.eat("]")
}

fn is_in_scalar(ch: char) -> bool {
    ch.is_ascii_alphanumeric() || matches!(ch, '-' | '+' | '.')
}

fn is_scalar(mut cursor: Cursor) -> Ahead<bool> {
    let scalar = cursor.take(MAX_SPACES, is_in_scalar)?;
    Ok(matches!(scalar, "true" | "false" | "null") || scalar.parse::<serde_json::Number>().is_ok())
}
