//! The terms of several words, as a graph in which they share both beginnings and endings.
//!
//! A fork is the list of words that can come next. "(no|any) (food|known) allergy" takes three forks
//! however many terms it stands for.

use serde::{Deserialize, Serialize};

/// The number of the fork with no edges, which is the first.
pub const DEAD_END: u32 = 0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Edge {
    pub word: u32,
    /// Of the term that ends with this word; 0 for none.
    pub class: u32,
    pub fork: u32,
}

/// Forks, each after all that it leads to. The last holds the terms' first words.
///
/// Each field of the edges is a column of its own, since like compresses best beside like.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Graph {
    sizes: Vec<u32>,
    /// How far past the fork's previous word each is.
    word_steps: Vec<u32>,
    classes: Vec<u32>,
    /// How many forks back each edge leads, or 0 for a dead end.
    fork_steps: Vec<u32>,
}

impl Graph {
    /// The edges of each fork must be in the order of their words.
    pub fn new(forks: &[Vec<Edge>]) -> Self {
        let mut graph = Self::default();
        for (number, edges) in (0..).zip(forks) {
            graph.sizes.push(edges.len() as u32);
            let mut previous = 0;
            for edge in edges {
                graph.word_steps.push(edge.word - std::mem::replace(&mut previous, edge.word));
                graph.classes.push(edge.class);
                graph.fork_steps.push(if edge.fork == DEAD_END { 0 } else { number - edge.fork });
            }
        }
        graph
    }

    pub fn fork_count(&self) -> usize {
        self.sizes.len()
    }

    pub fn edge_count(&self) -> usize {
        self.classes.len()
    }

    /// Calls `visit` with each edge and the number of its fork, in order.
    pub fn each_edge(&self, mut visit: impl FnMut(u32, Edge)) {
        let mut edges = self.word_steps.iter().zip(&self.classes).zip(&self.fork_steps);
        for (number, size) in (0_u32..).zip(&self.sizes) {
            let mut word = 0_u32;
            for ((step, class), back) in edges.by_ref().take(*size as usize) {
                word = word.wrapping_add(*step);
                let fork = if *back == 0 { DEAD_END } else { number.saturating_sub(*back) };
                visit(number, Edge { word, class: *class, fork });
            }
        }
    }
}
