//! Finds terms in a stream of words, by walking the lexicon's trie.

use arrayvec::ArrayVec;
use smallvec::SmallVec;

use super::index::traits;
use crate::engine::tables::MAX_TERM_WORDS;
use crate::text::lexicon::{Key, Lexicon, Node, follower_bit};
use crate::text::{Span, written};

/// Where a word lies among words.
#[derive(Debug, Clone, Copy, Default)]
pub struct Place {
    /// Counts words and punctuation.
    pub position: u32,
    /// Counts pauses and line ends.
    pub clause: u32,
}

/// An occurrence of a term.
#[derive(Debug, Clone, Copy)]
pub struct Hit {
    pub class: u32,
    pub first: Place,
    /// The place of whatever follows it directly.
    pub next: Place,
    pub span: Span,
    pub written: u8,
    pub traits: u8,
    pub topics: u16,
}

impl Hit {
    /// The same stretch of text, as an occurrence of the node's term.
    #[inline(always)]
    pub fn of(self, node: &Node) -> Self {
        Self { class: node.class, traits: node.traits, topics: node.topics, ..self }
    }
}

/// The start of what may be a longer term.
#[derive(Debug, Clone, Copy)]
pub struct Walk {
    followers: u64,
    node: u32,
    pub first: Place,
    pub start: u32,
    written: u8,
    pub traits: u8,
}

#[derive(Debug, Default)]
pub struct Terms {
    /// Oldest first.
    pub walks: ArrayVec<Walk, MAX_TERM_WORDS>,
    /// The followers of all the walks together, and perhaps of some that have ended.
    followers: u64,
    /// The hits of the current sentence, in the order of their ends.
    pub hits: SmallVec<[Hit; 40]>,
    /// How many of them the phrases have read.
    pub read: usize,
    /// The traits of all those hits together.
    pub seen_traits: u8,
    /// Of the hits that the scorer has not been given.
    pub fresh_topics: u16,
    pub exceptions: Vec<Span>,
}

impl Terms {
    /// Takes the next word. `token` says where it is; its class is not read.
    #[inline(always)]
    pub fn advance(&mut self, lexicon: &Lexicon, word: Option<(u32, &Node)>, token: Hit) -> bool {
        let Some((number, node)) = word else {
            self.walks.clear();
            return true;
        };
        let is_visible = if std::mem::replace(&mut self.followers, node.followers) & follower_bit(number) != 0
        {
            self.extend_walks(lexicon, number, token)
        } else {
            self.walks.clear();
            true
        };
        if node.class != 0 && is_visible {
            self.push(token.of(node));
        }
        if node.followers != 0 {
            let Hit { first, span, written, .. } = token;
            // There is room, since no two walks are of the same length.
            _ = self.walks.try_push(Walk {
                followers: node.followers,
                node: number,
                first,
                start: span.start,
                written,
                traits: node.traits,
            });
        }
        is_visible
    }

    /// Returns false if the word ended a term of `ignore`, which hides it.
    #[inline]
    fn extend_walks(&mut self, lexicon: &Lexicon, word: u32, token: Hit) -> bool {
        let mut is_visible = true;
        let mut kept = 0;
        for index in 0..self.walks.len() {
            let Some(walk) =
                self.walks.get(index).copied().filter(|walk| walk.followers & follower_bit(word) != 0)
            else {
                continue;
            };
            let Some((number, node)) = lexicon.search(Key::edge(walk.node, word)) else { continue };
            let written = (walk.written & (written::ACCENTED | written::STARTS_WORD))
                | (token.written & (written::ACCENTED | written::ENDS_WORD));
            let span = Span { start: walk.start, end: token.span.end };
            let hit = Hit { first: walk.first, span, written, ..token.of(node) };
            if is_visible && node.traits & traits::IGNORES != 0 {
                self.hide_from(walk.first.position);
                self.push(hit);
                is_visible = false;
            } else if node.class != 0 && is_visible {
                self.push(hit);
            } else if node.traits & traits::EXCEPTS != 0 {
                self.exceptions.push(span);
            }
            if let Some(place) = self.walks.get_mut(kept).filter(|_| node.followers != 0) {
                *place =
                    Walk { followers: node.followers, node: number, written, traits: node.traits, ..walk };
                self.followers |= node.followers;
                kept += 1;
            }
        }
        self.walks.truncate(kept);
        is_visible
    }

    #[inline(always)]
    pub fn push(&mut self, hit: Hit) {
        self.seen_traits |= hit.traits;
        self.fresh_topics |= hit.topics;
        if hit.traits & traits::EXCEPTS != 0 {
            self.exceptions.push(hit.span);
        }
        self.hits.push(hit);
    }

    #[cold]
    fn hide_from(&mut self, position: u32) {
        let inside =
            self.hits.iter().skip(self.read).rev().take_while(|hit| hit.next.position > position).count();
        let tail: SmallVec<[Hit; 8]> = self.hits.drain(self.hits.len() - inside..).collect();
        self.hits.extend(tail.into_iter().filter(|hit| hit.first.position < position));
    }

    /// How many hits can no longer be hidden by a term of `ignore`.
    pub fn settled(&self) -> usize {
        let Some(walk) = self.walks.iter().find(|walk| walk.traits & traits::MAY_IGNORE != 0) else {
            return self.hits.len();
        };
        let unread = self.hits.iter().skip(self.read);
        self.read + unread.take_while(|hit| hit.first.position < walk.first.position).count()
    }

    /// The first place and offset of every hit that the phrases may still be given.
    pub fn upcoming(&self) -> impl Iterator<Item = (Place, u32)> + Clone {
        let unread = self.hits.iter().skip(self.read).map(|hit| (hit.first, hit.span.start));
        unread.chain(self.walks.iter().map(|walk| (walk.first, walk.start)))
    }

    #[inline]
    pub fn clear_hits(&mut self) {
        self.hits.clear();
        (self.read, self.seen_traits) = (0, 0);
    }
}
