//! The closed vocabularies of a gate and its verdicts.

use crate::text::named::named;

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
        /// Everything that can no longer become a match. Neither scorer nor model runs.
        Eager = "eager",
        /// Nothing until the reply has ended.
        Reply = "reply",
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
        /// The gate's [`Model`](crate::Model), in the scorer's place.
        Model = "model",
    }
}

named! {
    /// Why a text was not evaluated.
    Reason as "reason" {
        /// It is longer than the scan limit, or than the model reads in one check.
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
        /// The policy names a model that the gate does not have.
        ModelMissing = "model_missing",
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
