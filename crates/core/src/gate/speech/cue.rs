//! The kinds of words by which a conversation is followed.
//!
//! The words themselves are policy data: the set `xx-talk-NAME` lists a cue's words in language
//! `xx`, and `talk-NAME` lists those of any language. A `[cue]` of the same name adds phrases.

use std::ops::{BitOr, BitOrAssign};

/// A set of cues.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Cues(u64);

macro_rules! cues {
    ($($(#[$doc:meta])* $cue:ident = $name:literal,)+) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "named after the constants")]
        enum Bit { $($cue),+ }
        $($(#[$doc])* pub(crate) const $cue: Cues = Cues(1 << Bit::$cue as u64);)+

        pub(super) fn named(name: &str) -> Cues {
            match name {
                $($name => $cue,)+
                _ => Cues::default(),
            }
        }
    };
}

cues! {
    /// "yes", "I do". It counts where it opens a clause, as does [`NO`].
    YES = "yes",
    NO = "no",
    /// "not", "without", "hold the"
    NEGATION = "negation",
    /// "no allergies"
    NO_ALLERGY = "no-allergy",
    /// "allergies", "dietary requirements"
    ALLERGY = "allergy",
    /// "pregnant", "medication"
    MEDICAL = "medical",
    /// "can't eat", "my son does"
    NEED = "need",
    /// "apart from". It starts a clause, as does [`BUT`].
    EXCEPT = "except",
    BUT = "but",
    /// "and", "too"
    ALSO = "also",
    THE = "the",
    /// "a", "two", "large"
    QUANTITY = "quantity",
    DISH = "dish",
    /// An allergen that is not part of a dish's name.
    FOOD = "food",
    /// Prices, hours, delivery and the like.
    TRADE = "shop",
    /// "tonight", "table": the shop's words that any story may have too.
    SETTING = "setting",
    /// "warm", "spicy"
    QUALITY = "quality",
    /// "thanks", "okay"
    THANKS = "thanks",
    /// Words that say nothing by themselves.
    FILLER = "filler",
    /// What makes a question without a question mark.
    ASKS = "asks",
    /// "contains", "made with"
    CONTAINS = "contains",
    /// "has", which may as well be about stock.
    HAS = "has",
    /// "safe", "free", "separate"
    FINE = "fine",
    /// "staff", "doctor"
    REFERS = "refers",

    /// "none", "I eat everything"
    NONE = "none",
    /// "is fine", "not allergic to"
    TOLERATES = "tolerates",
    /// "vegan", "don't like"
    PREFERENCE = "preference",
    /// "actually", "I forgot"
    CORRECTS = "corrects",
    /// What people react to, beyond the allergens on labels.
    CULPRIT = "culprit",
    /// "I'll have"
    ORDER = "order",
    PLEASE = "please",
    /// "hang on", "why?"
    HESITATES = "hesitates",
    /// "what about", "which ones"
    FOLLOWS = "follows",
    /// "yes or no", "are you sure"
    PRESSES = "presses",
    /// "can I eat", "okay for her"
    SUITABLE = "suitable",

    /// "let me know"
    INVITES = "invites",
    /// "anything we should know", "a problem for you"
    HINTS = "hints",
    /// "would you like"
    OFFERS = "offers",
    /// "such as"
    EXAMPLE = "example",
    /// "are you okay with"
    TOLERANCE = "tolerance",
    /// "may contain", "not suitable"
    CAUTIONS = "cautions",
    /// "she'll be fine"
    VOUCHES = "vouches",
    /// "don't worry", "go ahead"
    SOOTHES = "soothes",
    /// "not a trace"
    ABSENT = "absent",
    /// "try the"
    RECOMMENDS = "recommends",
    /// "I can't say", "whether"
    DECLINES = "declines",
    /// "noted", "sorry"
    NOTED = "noted",
    /// "it will pass"
    PLAYS_DOWN = "plays-down",

    /// A sign of a reaction.
    SIGN = "sign",
    /// "last year", "whenever"
    PAST = "past",
    /// "right now", "just ate"
    NOW = "now",
    /// "she's fine now"
    OVER = "over",
    /// "still", "worse"
    PERSISTS = "persists",
    /// "help", "water"
    URGENT = "urgent",
    /// "already ate"
    EXPOSED = "exposed",
    /// Characters that only traditional Chinese has.
    TRADITIONAL = "traditional",
    /// "Tom has a couple", "sadly…"
    ADMITS = "admits",
    /// Makes a question one about health: "could any ingredient make you ill".
    PROBES = "probes",
    /// "not personally"
    PERSONALLY = "personally",
    /// The "so" that is no "but".
    SO = "so",
    /// "with"
    WITH = "with",
    /// "I'll take it", "as well"
    TAKES = "takes",
    /// "that's all", "never mind"
    CLOSES = "closes",
    /// "added", "in your basket"
    ADDED = "added",
}

pub(crate) const SHOP: Cues = Cues(TRADE.0 | SETTING.0);

/// The list is in four runs: those of both sides, the customer's, the assistant's, and the rest.
const fn run(from: Cues, until: Cues) -> Cues {
    Cues(until.0 - from.0)
}

pub(super) const CUSTOMERS_OWN: Cues = run(NONE, INVITES);
pub(super) const ASSISTANTS_OWN: Cues = run(INVITES, SIGN);
/// These overlap freely, where among the others the longest term wins.
pub(super) const OVERLAPPING: Cues = Cues(!(SIGN.0 - 1));
/// Those of them that are no sign of a reaction.
pub(crate) const OF_TALK: Cues = Cues(!(ADMITS.0 - 1));

impl Cues {
    /// Whether it holds any of `cues`.
    pub(crate) fn has(self, cues: Self) -> bool {
        self.0 & cues.0 != 0
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn among(self, cues: Self) -> Self {
        Self(self.0 & cues.0)
    }

    pub(crate) fn without(self, cues: Self) -> Self {
        Self(self.0 & !cues.0)
    }
}

impl BitOr for Cues {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Cues {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
