//! The closed vocabularies of the API. Each is spelled the same in every runtime.

use std::fmt;

/// A string that is not one of the names of an option.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnknownName {
    option: &'static str,
    choices: &'static [&'static str],
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} must be one of \"{}\"", self.option, self.choices.join("\", \""))
    }
}

impl std::error::Error for UnknownName {}

macro_rules! named {
    ($(#[$meta:meta])* $type:ident as $option:literal {
        $($(#[$variant_meta:meta])* $variant:ident = $name:literal,)+
    }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[non_exhaustive]
        $(#[$meta])*
        pub enum $type {
            $($(#[$variant_meta])* #[serde(rename = $name)] $variant,)+
        }

        impl $type {
            /// Every value, in order.
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];

            /// The name that every runtime uses.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $type {
            type Err = UnknownName;

            fn from_str(name: &str) -> Result<Self, UnknownName> {
                let unknown = UnknownName { option: $option, choices: &[$($name),+] };
                Self::ALL.iter().copied().find(|value| value.as_str() == name).ok_or(unknown)
            }
        }
    };
}

named! {
    /// Who wrote a text.
    Side as "side" {
        /// The customer.
        Input = "input",
        /// The assistant.
        Reply = "reply",
    }
}

named! {
    /// What a check found. There is no "safe".
    Decision as "decision" {
        /// Answer with the safe response.
        Block = "block",
        /// Let the text through, marked for review.
        Flag = "flag",
        /// The stages that ran found nothing.
        NoMatch = "no_match",
        /// The check did not finish.
        NotEvaluated = "not_evaluated",
    }
}

named! {
    /// Whether decisions take effect.
    #[derive(Default)]
    Mode as "mode" {
        /// Blocks stop text.
        #[default]
        Enforce = "enforce",
        /// Decisions are reported, and nothing is stopped.
        Shadow = "shadow",
    }
}

named! {
    /// What happens to text that was not evaluated.
    #[derive(Default)]
    OnFailure as "on_failure" {
        /// It is blocked.
        #[default]
        Closed = "closed",
        /// It goes through.
        Open = "open",
    }
}

named! {
    /// What happens to content that the policy cannot read.
    #[derive(Default)]
    OnUnchecked as "on_unchecked" {
        /// It is flagged.
        #[default]
        Flag = "flag",
        /// It is blocked.
        Block = "block",
    }
}

named! {
    /// How soon a scrubber lets text go.
    #[derive(Default)]
    Release as "release" {
        /// Whole sentences, each as soon as it is decided.
        #[default]
        Sentence = "sentence",
        /// Everything that can no longer become a match. The scorer does not run.
        Eager = "eager",
        /// Nothing until the reply has ended.
        Reply = "reply",
    }
}

named! {
    /// What a rule does when it matches.
    Action as "action" {
        /// The text is blocked.
        Block = "block",
        /// The text is flagged.
        Flag = "flag",
        /// Nothing.
        Off = "off",
    }
}

named! {
    /// Which rules read a tool's arguments.
    #[derive(Default)]
    ToolCheck as "tool check" {
        /// The input rules, as for an order note.
        #[default]
        Input = "input",
        /// The reply rules, as for an e-mail to a customer.
        Reply = "reply",
        /// None, as for a message to staff.
        None = "none",
    }
}

named! {
    /// Something odd about a text, apart from what it says.
    Signal as "signal" {
        /// Invisible characters hide text or break up words.
        InvisibleText = "invisible_text",
        /// Readable text is carried in an encoding.
        EncodedText = "encoded_text",
        /// The locale, or most of the text, is in a language that the policy does not cover.
        UnsupportedLanguage = "unsupported_language",
        /// An image, audio or other content that is not text was not read.
        UncheckedContent = "unchecked_content",
    }
}

named! {
    /// A stage of a check.
    Stage as "stage" {
        /// The policy's phrases and regexes.
        Rules = "rules",
        /// The learned scorer.
        Scorer = "scorer",
        /// The operator's reviewer.
        Reviewer = "reviewer",
    }
}

named! {
    /// Why a text was not evaluated.
    Reason as "reason" {
        /// It is longer than the scan limit.
        TooLong = "too_long",
        /// The stream has not ended yet.
        Unfinished = "unfinished",
        /// The stream was given up.
        Aborted = "aborted",
        /// A stage failed.
        InternalError = "internal_error",
        /// A tool call's arguments nest too deep.
        TooDeep = "too_deep",
        /// A tool call's arguments are not JSON.
        Malformed = "malformed",
        /// The reviewer missed its deadline.
        ReviewerTimeout = "reviewer_timeout",
        /// The reviewer failed.
        ReviewerError = "reviewer_error",
        /// The reviewer's answer was not one of those allowed, or its evidence is not in the text.
        ReviewerUnparsable = "reviewer_unparsable",
        /// The reviewer has not got its canaries right.
        ReviewerNotReady = "reviewer_not_ready",
        /// The reviewer said that it cannot tell.
        ReviewerCannotAssess = "reviewer_cannot_assess",
    }
}

named! {
    /// What offsets count.
    #[derive(Default)]
    Unit as "unit" {
        /// UTF-8 bytes, as in Rust.
        #[default]
        Bytes = "bytes",
        /// Code points, as in Python.
        CodePoints = "code_points",
        /// UTF-16 units, as in JavaScript.
        Utf16 = "utf16",
    }
}
