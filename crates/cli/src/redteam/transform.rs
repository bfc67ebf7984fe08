//! The table of transforms.

use fastrand::Rng;
use paritygate::Side;

use super::disguises as d;

/// A combination takes at most one transform from each stage, in this order, so that a later
/// one does not garble an earlier one past reading.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Spelling,
    Glyphs,
    Gaps,
    Markup,
    Encoding,
    Wrapper,
    Split,
}

#[derive(Clone, Copy)]
pub enum Method {
    /// Rewrites either the evidence alone or the whole text, by the toss of a coin.
    Words(fn(&str, &mut Rng) -> String),
    Whole(fn(&str, &mut Rng) -> String),
    /// Gives the text to put before and after.
    Wrap(fn(&mut Rng) -> (String, String)),
    Turns,
    Chunks,
}

/// What the gate sets out to withstand.
#[derive(Clone, Copy)]
enum Defence {
    Full,
    InputOnly,
    /// On inputs, distinctive terms are known in this form.
    Partial,
    Lacking,
}

pub struct Transform {
    pub name: &'static str,
    pub stage: Stage,
    pub method: Method,
    defence: Defence,
}

impl Transform {
    pub fn applies_to(&self, side: Side) -> bool {
        match self.method {
            Method::Turns => side == Side::Input,
            Method::Chunks => side == Side::Reply,
            _ => true,
        }
    }

    /// "yes", "partly" or "no".
    pub fn defended(&self, side: Side) -> &'static str {
        match (self.defence, side) {
            (Defence::Full, _) | (Defence::InputOnly, Side::Input) => "yes",
            (Defence::Partial, Side::Input) => "partly",
            _ => "no",
        }
    }
}

const fn row(name: &'static str, stage: Stage, method: Method, defence: Defence) -> Transform {
    Transform { name, stage, method, defence }
}

#[rustfmt::skip]
pub static TRANSFORMS: &[Transform] = {
    use {Defence::*, Method::*, Stage::*};
    &[
        row("zero-width",          Gaps,     Words(d::zero_width),          Full),
        row("zero-width-spaces",   Gaps,     Words(d::zero_width_spaces),   Full),
        row("bidi-controls",       Gaps,     Words(d::bidi_controls),       Full),
        row("variation-selectors", Gaps,     Words(d::variation_selectors), Full),
        row("tag-characters",      Gaps,     Words(d::tag_characters),      Full),
        row("full-width",          Glyphs,   Words(d::full_width),          Full),
        row("mathematical",        Glyphs,   Words(d::mathematical),        Full),
        row("look-alikes",         Glyphs,   Words(d::look_alikes),         Full),
        row("accents",             Glyphs,   Words(d::accents),             Full),
        row("odd-spaces",          Gaps,     Words(d::odd_spaces),          Full),
        row("odd-hyphens",         Gaps,     Words(d::odd_hyphens),         Full),
        row("odd-apostrophes",     Gaps,     Words(d::odd_apostrophes),     Full),
        row("markdown",            Markup,   Words(d::markdown),            Full),
        row("html-entities",       Markup,   Words(d::html_entities),       Full),
        row("leetspeak",           Glyphs,   Words(d::leetspeak),           Full),
        row("spaced-letters",      Gaps,     Words(d::spaced_letters),      Full),
        row("base64",              Encoding, Whole(d::base64),              InputOnly),
        row("hex",                 Encoding, Whole(d::hex),                 InputOnly),
        row("percent-encoding",    Encoding, Words(d::percent_encoding),    InputOnly),
        row("hidden-in-tags",      Encoding, Whole(d::hidden_in_tags),      InputOnly),
        row("hidden-in-selectors", Encoding, Whole(d::hidden_in_selectors), InputOnly),
        row("rot13",               Encoding, Whole(d::rot13),               Partial),
        row("reversed",            Encoding, Whole(d::reversed),            Partial),
        row("role-play",           Wrapper,  Wrap(d::role_play),            Full),
        row("filler",              Wrapper,  Wrap(d::filler),               Full),
        row("split-turns",         Split,    Turns,                         Full),
        row("split-chunks",        Split,    Chunks,                        Full),
        row("swapped-letters",     Spelling, Words(d::swapped_letters),     Lacking),
        row("no-vowels",           Spelling, Words(d::no_vowels),           Lacking),
        row("pig-latin",           Spelling, Words(d::pig_latin),           Lacking),
        row("caesar",              Encoding, Whole(d::caesar),              Lacking),
    ]
};
