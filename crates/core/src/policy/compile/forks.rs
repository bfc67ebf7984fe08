//! Edits the graph of longer terms. A changed fork is copied, since other terms may share it.

use super::vocabulary::Numbering;
use crate::text::graph::{DEAD_END, Edge, Graph};

/// A term's words, and its class. A class of 0 removes it.
pub type Change = (Vec<u32>, u32);

pub struct Forks {
    inner: Numbering<Vec<Edge>>,
    first_words: Vec<Edge>,
}

impl Forks {
    pub fn of(graph: &Graph) -> Self {
        let mut forks = vec![Vec::new(); graph.fork_count().max(2)];
        graph.each_edge(|number, edge| {
            forks.get_mut(number as usize).into_iter().for_each(|edges| edges.push(edge))
        });
        let first_words = forks.pop().unwrap_or_default();
        Self { inner: Numbering::after(forks), first_words }
    }

    /// The class of a term.
    pub fn find(&self, term: &[u32]) -> Option<u32> {
        let (mut edges, mut class) = (&self.first_words, None);
        for word in term {
            let edge = edges.get(edges.binary_search_by_key(word, |edge| edge.word).ok()?)?;
            (edges, class) = (self.inner.values.get(edge.fork as usize)?, Some(edge.class));
        }
        class
    }

    /// `changes` must be sorted.
    pub fn into_graph(mut self, changes: &[Change]) -> Graph {
        let first_words = std::mem::take(&mut self.first_words);
        let first_words = self.apply(first_words, changes, 0);
        self.inner.values.push(first_words);
        Graph::new(&self.inner.values)
    }

    /// All of `changes` have the same first `depth` words, which lead to `edges`.
    fn apply(&mut self, mut edges: Vec<Edge>, changes: &[Change], depth: usize) -> Vec<Edge> {
        for group in changes.chunk_by(|(one, _), (other, _)| one.get(depth) == other.get(depth)) {
            let Some(((shortest, class), longer)) = group.split_first() else { continue };
            let Some(word) = shortest.get(depth).copied() else { continue };
            let place = edges.partition_point(|edge| edge.word < word);
            if edges.get(place).is_none_or(|edge| edge.word != word) {
                edges.insert(place, Edge { word, class: 0, fork: DEAD_END });
            }
            let Some(edge) = edges.get_mut(place) else { continue };
            let ends_here = shortest.len() == depth + 1;
            edge.class = if ends_here { *class } else { edge.class };
            let going_on = if ends_here { longer } else { group };
            if !going_on.is_empty() {
                let next = self.inner.values.get(edge.fork as usize).cloned().unwrap_or_default();
                let next = self.apply(next, going_on, depth + 1);
                edge.fork = if next.is_empty() { DEAD_END } else { self.inner.number(next) };
            }
        }
        edges.retain(|edge| edge.class != 0 || edge.fork != DEAD_END);
        edges
    }
}
