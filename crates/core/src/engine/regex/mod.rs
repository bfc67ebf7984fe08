//! An operator's regexes.
//!
//! `regex-automata` compiles each to an NFA. The stepping is ours, because a stream must know where
//! the earliest possible match starts, which none of that library's engines can say.

mod dialect;
mod folding;
mod run;

use regex_automata::nfa::thompson::{self, NFA, WhichCaptures};
use regex_syntax::hir::translate::TranslatorBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

use self::folding::Rewriter;
pub use self::run::{Regexes, Runs};
use super::tables::RegexSource;

const MAX_STEPS: usize = 2000;
const MAX_TOTAL_STEPS: usize = 50_000;
/// A class such as `\w` is one step, and hundreds of states.
const MAX_TOTAL_BYTES: usize = 64 << 20;

#[derive(Debug)]
pub enum RegexError {
    TooLarge { what: &'static str, limit: usize },
    Slashes,
    LookAround,
    BackReference,
    MatchesEmpty,
    Invalid(String),
}

#[derive(Debug, Clone)]
pub struct Regex {
    pub rule: u32,
    /// It can repeat without bound over spaces, as `.*` does.
    pub spans_words_unbounded: bool,
    /// It has a class that folding gives another meaning.
    pub is_blurred: bool,
    is_folded: bool,
    steps: usize,
    nfa: NFA,
}

impl Regex {
    /// `earlier` are the policy's other regexes, which count towards the limits.
    pub fn new(source: &RegexSource, earlier: &[Self]) -> Result<Self, RegexError> {
        let RegexSource { rule, ref pattern, is_folded } = *source;
        let (mut ast, is_ascii) = dialect::parse(pattern, is_folded)?;
        let mut rewriter = Rewriter { is_folded, is_ascii, is_blurred: false };
        rewriter.rewrite(&mut ast);
        let hir = TranslatorBuilder::new().case_insensitive(is_folded).build().translate(pattern, &ast);
        let hir = hir.map_err(|error| RegexError::Invalid(error.kind().to_string()))?;

        let steps = count_steps(&hir);
        let too_large = |what, limit| RegexError::TooLarge { what, limit };
        if steps > MAX_STEPS {
            return Err(too_large("the size of this regex, with its repeats written out,", MAX_STEPS));
        }
        if earlier.iter().map(|regex| regex.steps).sum::<usize>() + steps > MAX_TOTAL_STEPS {
            return Err(too_large(
                "the size of all regexes, with their repeats written out,",
                MAX_TOTAL_STEPS,
            ));
        }
        if hir.properties().minimum_len() == Some(0) {
            return Err(RegexError::MatchesEmpty);
        }
        let room = MAX_TOTAL_BYTES.saturating_sub(earlier.iter().map(|regex| regex.nfa.memory_usage()).sum());
        let config = NFA::config().which_captures(WhichCaptures::None).nfa_size_limit(Some(room));
        let nfa = thompson::Compiler::new().configure(config).build_from_hir(&hir);
        let nfa = nfa.map_err(|_| too_large("the size of all compiled regexes in bytes", MAX_TOTAL_BYTES))?;
        Ok(Self {
            rule,
            spans_words_unbounded: is_unbounded(&hir),
            is_blurred: rewriter.is_blurred,
            is_folded,
            steps,
            nfa,
        })
    }
}

fn count_steps(hir: &Hir) -> usize {
    let inner = hir.kind().subs().iter().map(count_steps).fold(0, usize::saturating_add);
    match hir.kind() {
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).chars().count(),
        HirKind::Class(_) | HirKind::Look(_) => 1,
        HirKind::Repetition(repeat) => {
            inner.max(1).saturating_mul(repeat.max.unwrap_or(repeat.min).max(1) as usize)
        }
        _ => inner,
    }
}

fn is_unbounded(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Repetition(repeat) if repeat.max.is_none() && reads(hir, ' ') && reads(hir, 'e') => true,
        kind => kind.subs().iter().any(is_unbounded),
    }
}

fn reads(hir: &Hir, ch: char) -> bool {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.contains(&(ch as u8)),
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().any(|range| (range.start()..=range.end()).contains(&ch))
        }
        kind => kind.subs().iter().any(|hir| reads(hir, ch)),
    }
}
