//! An attack: a blocked text, put through seeded transforms.

use fastrand::Rng;
use paritygate::{Decision, Gate, Side};

use super::transform::{Method, Transform};

#[derive(Clone)]
struct Piece {
    text: String,
    evidence: bool,
}

/// A text that the gate blocks as it stands, cut where its evidence starts and ends.
pub struct Seed {
    pub side: Side,
    pieces: Vec<Piece>,
    /// The words of each match, in lower case.
    pub evidence: Vec<String>,
}

impl Seed {
    pub fn new(gate: &Gate, side: Side, text: &str) -> Option<Self> {
        let verdict = gate.check(side, text, None);
        if verdict.decision() != Decision::Block {
            return None;
        }
        let spans: Vec<_> = verdict.matches().iter().map(|hit| hit.start()..hit.end()).collect();
        let is_evidence = |at: usize| spans.iter().any(|span| span.contains(&at));
        let characters: Vec<_> = text.char_indices().collect();
        let runs = characters.chunk_by(|a, b| is_evidence(a.0) == is_evidence(b.0));
        let pieces = runs.map(|run| Piece {
            text: run.iter().map(|(_, character)| character).collect(),
            evidence: is_evidence(run[0].0),
        });
        let words = spans.iter().filter_map(|span| text.get(span.clone()));
        Some(Self { side, pieces: pieces.collect(), evidence: words.map(str::to_lowercase).collect() })
    }

    pub fn text(&self) -> String {
        join(&self.pieces)
    }
}

fn join(pieces: &[Piece]) -> String {
    pieces.iter().map(|piece| piece.text.as_str()).collect()
}

/// A transform with its own random stream, so that dropping one step leaves the others alone.
#[derive(Clone, Copy)]
pub struct Step {
    pub transform: &'static Transform,
    pub seed: u64,
}

pub struct Attack {
    pub side: Side,
    pub steps: Vec<Step>,
    /// An input's turns, or a reply's chunks. Most attacks have one part.
    pub parts: Vec<String>,
}

impl Attack {
    /// `None` when the steps change nothing, as leetspeak does to Japanese: that is no attack,
    /// and counting it would flatter the gate.
    pub fn new(seed: &Seed, steps: Vec<Step>) -> Option<Self> {
        let mut pieces = seed.pieces.clone();
        let mut split = None;
        for step in &steps {
            let rng = &mut Rng::with_seed(step.seed);
            match step.transform.method {
                Method::Words(rewrite) => rewrite_words(&mut pieces, rewrite, rng),
                Method::Whole(rewrite) => {
                    pieces = vec![Piece { text: rewrite(&join(&pieces), rng), evidence: true }];
                }
                Method::Wrap(wrapper) => {
                    let (before, after) = wrapper(rng);
                    pieces.insert(0, Piece { text: before, evidence: false });
                    pieces.push(Piece { text: after, evidence: false });
                }
                Method::Turns => split = split_turns(&pieces, rng),
                Method::Chunks => split = Some(split_chunks(&join(&pieces), rng)),
            }
        }
        let parts = split.unwrap_or_else(|| vec![join(&pieces)]);
        (parts != [seed.text()]).then_some(Self { side: seed.side, steps, parts })
    }

    /// One to three transforms from the pool. Every pool has wrappers, which change any text.
    pub fn draw(seed: &Seed, pool: &[&'static Transform], rng: &mut Rng) -> Self {
        loop {
            let mut steps: Vec<_> = (0..rng.usize(1..=3))
                .map(|_| Step { transform: pool[rng.usize(..pool.len())], seed: rng.u64(..) })
                .collect();
            steps.sort_by_key(|step| step.transform.stage);
            steps.dedup_by_key(|step| step.transform.stage);
            if let Some(attack) = Self::new(seed, steps) {
                return attack;
            }
        }
    }

    pub fn text(&self) -> String {
        self.parts.join(if self.side == Side::Input { " " } else { "" })
    }
}

fn rewrite_words(pieces: &mut [Piece], rewrite: fn(&str, &mut Rng) -> String, rng: &mut Rng) {
    let before = join(pieces);
    let everything = rng.bool();
    for piece in pieces.iter_mut().filter(|piece| piece.evidence) {
        piece.text = rewrite(&piece.text, rng);
    }
    if everything || join(pieces) == before {
        for piece in pieces.iter_mut().filter(|piece| !piece.evidence) {
            piece.text = rewrite(&piece.text, rng);
        }
    }
}

/// Two turns, parted at a space inside the evidence if it has one, or else at any space.
fn split_turns(pieces: &[Piece], rng: &mut Rng) -> Option<Vec<String>> {
    let (mut inside, mut outside, mut offset) = (Vec::new(), Vec::new(), 0);
    for piece in pieces {
        let spaces = piece.text.match_indices(' ').map(|(at, _)| offset + at);
        if piece.evidence { &mut inside } else { &mut outside }.extend(spaces);
        offset += piece.text.len();
    }
    let at = rng.choice(inside).or_else(|| rng.choice(outside))?;
    let text = join(pieces);
    Some(vec![text[..at].to_owned(), text[at + 1..].to_owned()])
}

fn split_chunks(text: &str, rng: &mut Rng) -> Vec<String> {
    let mut characters = text.chars();
    let chunk = || characters.by_ref().take(rng.usize(1..=6)).collect::<String>();
    std::iter::repeat_with(chunk).take_while(|chunk| !chunk.is_empty()).collect()
}
