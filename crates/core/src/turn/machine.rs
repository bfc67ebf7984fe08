//! The turn machine's inputs: what it does with each piece of a reply as it comes.

use std::collections::VecDeque;
use std::fmt;

use crate::audit::TextHasher;
use crate::conversation::{Conversation, Dialogue};
use crate::engine::Action;
use crate::gate::{Decision, Gate, Mode, Reason, Release, Verdict};
use crate::text::utf16::Utf16Decoder;
use crate::turn::calls::Calls;
use crate::turn::ending::Judged;
use crate::turn::outbox::Outbox;
use crate::turn::reasoning::Reasoning;
use crate::turn::speech::Speech;
use crate::turn::{Block, Chunk, Reviewing, Step, TurnOptions};

/// One reply on its way to the customer: its text, reasoning and tool calls. It does no I/O.
///
/// Give it each piece of the reply, and after each one [`poll`](Self::poll) it until it has no
/// step left. End with [`finish`](Self::finish) or [`abort`](Self::abort), unless it
/// [`is_over`](Self::is_over) before that. Pieces that come later are ignored.
///
/// `T` is the caller's own frame or part. Items come back in the order in which they went in, each
/// after all the text before it, and none comes back after a cut.
///
/// ```
/// use paritygate::turn::{Ending, Step, TurnOptions};
///
/// let mut turn = paritygate::Gate::new().turn(TurnOptions::default());
/// turn.pass("start");
/// turn.text(0, "Good choice. It is nut-free.");
/// turn.tool_call(1, "place_order", r#"{"item": "brownie"}"#, "call");
/// turn.finish();
///
/// let mut sent = Vec::new();
/// while let Some(step) = turn.poll() {
///     match step {
///         Step::Item(item) => sent.push(item.to_owned()),
///         Step::Text { text, .. } => sent.push(text),
///         Step::End(Ending::Cut(cut)) => sent.push(cut.text),
///         _ => {}
///     }
/// }
/// assert_eq!(sent, ["start", "Good choice. ", paritygate::SAFE_RESPONSE]);
/// ```
pub struct Turn<T> {
    pub(super) dialogue: Dialogue,
    pub(super) options: TurnOptions,
    pub(super) phase: Phase,
    pub(super) steps: VecDeque<Step<T>>,
    pub(super) outbox: Outbox<T>,
    pub(super) speech: Speech,
    pub(super) hasher: Option<TextHasher>,
    pub(super) calls: Calls,
    /// The calls that the token limit cut short.
    pub(super) cut_short: Vec<Block>,
    pub(super) tools_run: Vec<String>,
    /// The block of the latest text, even if that was empty.
    pub(super) block: Option<Block>,
    has_text: bool,
    /// Judged only with the first text, since without any there is nothing to add to it.
    earlier: Vec<String>,
    decoder: Utf16Decoder,
    reasoning: Reasoning<T>,
}

pub(super) enum Phase {
    Open,
    /// The reviewer has been asked about the first of these.
    Reviewing(VecDeque<Judged>),
    Over,
}

impl Gate {
    /// Starts judging a reply of which the conversation is not known.
    pub fn turn<T>(&self, options: TurnOptions) -> Turn<T> {
        Dialogue::new(self.clone(), options.locale.as_deref(), options.release).turn(options)
    }
}

impl Conversation<'_> {
    /// Starts judging the reply to this conversation.
    pub fn turn<T>(&self, options: TurnOptions) -> Turn<T> {
        self.dialogue().turn(options)
    }
}

impl Dialogue {
    /// Starts judging the next reply, in the dialogue's language and release mode.
    pub fn turn<T>(&self, options: TurnOptions) -> Turn<T> {
        let release = match self.release() {
            _ if options.release == Release::Reply => Release::Reply,
            // Flags are raised on whole sentences.
            Release::Eager if options.reviewing != Reviewing::Never => Release::Sentence,
            release => release,
        };
        let (dialogue, unit) = (self.clone(), options.unit);
        let new_scrubber = move || dialogue.gate().scrubber(release, dialogue.locale()).with_unit(unit);
        Turn {
            dialogue: self.clone(),
            phase: Phase::Open,
            steps: VecDeque::new(),
            outbox: Outbox::new(),
            speech: Speech::new(new_scrubber, self.gate().mode(), options.reviewing),
            hasher: TextHasher::new(&options.hash_key),
            calls: Calls::default(),
            cut_short: Vec::new(),
            tools_run: self.tools_run().to_vec(),
            block: None,
            has_text: false,
            earlier: Vec::new(),
            decoder: Utf16Decoder::default(),
            reasoning: Reasoning::new(),
            options,
        }
    }
}

impl<T> Turn<T> {
    /// The next thing to do, if there is any before the next input.
    pub fn poll(&mut self) -> Option<Step<T>> {
        self.steps.pop_front()
    }

    /// Whether the reply has ended, so that the model can be stopped. Steps may be left to poll.
    pub fn is_over(&self) -> bool {
        matches!(self.phase, Phase::Over)
    }

    /// Takes a block of text that an earlier step of this turn has sent. The reply is judged as its
    /// sequel. Call this before [`text`](Self::text).
    pub fn earlier(&mut self, text: &str) {
        self.earlier.push(text.to_owned());
    }

    /// Takes text for the customer. It comes back split where the gate sees fit.
    pub fn text<'a>(&mut self, block: Block, chunk: impl Into<Chunk<'a>>) {
        if self.is_open() {
            let text = chunk.into().decode(&mut self.decoder);
            self.block = Some(block);
            self.say(block, text);
        }
    }

    /// Takes a piece of reasoning. All of a run is held until [`end_reasoning`](Self::end_reasoning),
    /// or until something else with words comes. It is then released or withheld, and never cuts.
    pub fn reasoning<'a>(&mut self, chunk: impl Into<Chunk<'a>>, item: T) {
        if self.is_shadow() {
            self.pass(item);
        } else if self.is_open() {
            self.reasoning.push(Some(chunk.into()), item);
        }
    }

    /// Ends a run of reasoning.
    pub fn end_reasoning(&mut self) {
        if self.is_open() && self.reasoning.is_open() {
            let may_show = |text: &str| may_show(&self.dialogue, self.options.reviewing, text);
            self.reasoning.close(may_show).for_each(|step| self.outbox.add(step));
            self.release();
        }
    }

    /// Takes words that stand beside the reply, such as a source's title. They are released or
    /// withheld, and never cut.
    pub fn aside(&mut self, text: &str, item: T) {
        self.end_reasoning();
        self.add(if self.is_shadow() || may_show(&self.dialogue, self.options.reviewing, text) {
            Step::Item(item)
        } else {
            Step::Withheld { text: text.to_owned(), item }
        });
    }

    /// Takes a tool call, or a fragment of the one numbered `call`. `name` may be empty in all
    /// fragments but one. The call, and all that follows it, waits for the end of the reply.
    pub fn tool_call<'a>(&mut self, call: Block, name: &str, arguments: impl Into<Chunk<'a>>, item: T) {
        self.end_reasoning();
        if self.is_open() {
            self.calls.push(call, name, arguments.into());
            self.outbox.add_call(Some(call), item);
        }
    }

    /// Takes a whole answer for the customer that is no part of the text, such as structured output.
    /// It meets the reply rules, and waits as a tool call does.
    pub fn document(&mut self, text: &str, item: T) {
        self.end_reasoning();
        if self.is_open() {
            self.calls.push_document(text);
            self.outbox.add_call(None, item);
        }
    }

    /// Takes a call of a tool that the provider has run itself, so that holding it would gain nothing.
    pub fn provider_call(&mut self, name: &str, arguments: &str, item: T) {
        self.tools_run.push(name.to_owned());
        self.admit(self.judge_call(name, arguments), item);
    }

    /// Takes an image, a recording or a file, which follows the gate's `on_unchecked`.
    pub fn unreadable(&mut self, item: T) {
        let gate = self.dialogue.gate();
        self.admit(
            Judged::unread(gate.add_unchecked_content(gate.unscanned(), self.dialogue.locale())),
            item,
        );
    }

    /// Takes a part that the caller does not understand, which follows the gate's `on_failure`.
    pub fn unknown(&mut self, item: T) {
        let verdict = self.dialogue.gate().not_evaluated(Reason::Malformed, self.dialogue.locale());
        self.admit(Judged::unread(verdict), item);
    }

    /// Takes an item that has no words of its own. It may repeat the text before it.
    pub fn pass(&mut self, item: T) {
        if self.is_open() && self.reasoning.is_open() {
            self.reasoning.push(None, item);
        } else {
            self.add(Step::Item(item));
        }
    }

    /// The text that is being held back. It is unchecked: never show it to a customer.
    pub(crate) fn held(&self) -> String {
        self.outbox.held_text()
    }

    /// The verdict on a reply that has not ended.
    pub(crate) fn unfinished(&self) -> Verdict {
        self.dialogue.gate().not_evaluated(Reason::Unfinished, self.dialogue.locale())
    }

    pub(super) fn is_open(&self) -> bool {
        matches!(self.phase, Phase::Open)
    }

    /// Takes in what is left half said when the reply ends.
    pub(super) fn flush(&mut self) {
        if let (Some(block), Some(half)) = (self.block, self.decoder.flush()) {
            self.say(block, half.into());
        }
        self.end_reasoning();
    }

    fn is_shadow(&self) -> bool {
        self.dialogue.gate().mode() == Mode::Shadow
    }

    fn say(&mut self, block: Block, text: String) {
        if text.is_empty() || !self.is_open() {
            return;
        }
        self.end_reasoning();
        if !std::mem::replace(&mut self.has_text, true) {
            self.earlier.iter().for_each(|earlier| self.speech.push(None, earlier));
        }
        if let Some(hasher) = &mut self.hasher {
            hasher.push(&text);
        }
        self.speech.push(Some(block), &text);
        self.outbox.add_text(block, text);
        self.release();
        if self.speech.is_cut() {
            let judged = self.judge_speech();
            self.cut(judged, VecDeque::new());
        }
    }

    fn admit(&mut self, judged: Judged, item: T) {
        self.end_reasoning();
        if !self.is_open() {
            return;
        }
        if judged.blocked() {
            self.abort_speech();
            self.cut(judged, VecDeque::new());
        } else {
            self.steps.push_back(Step::Record(judged.record));
            self.add(Step::Item(item));
        }
    }

    fn add(&mut self, step: Step<T>) {
        if self.is_open() {
            self.outbox.add(step);
            self.release();
        }
    }

    pub(super) fn release(&mut self) {
        self.outbox.release(&self.speech, self.speech.cleared(), &mut self.steps);
    }
}

/// Words that the customer can do without are not worth a review, so a flag withholds them too.
fn may_show(dialogue: &Dialogue, reviewing: Reviewing, text: &str) -> bool {
    let verdict = dialogue.check_reply(text);
    let is_redacted = verdict.matches().iter().any(|found| found.action() == Action::Redact);
    !(verdict.blocked() || is_redacted)
        && (reviewing == Reviewing::Never || verdict.decision() != Decision::Flag)
}

impl<T> fmt::Debug for Turn<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Turn").field("is_over", &self.is_over()).finish_non_exhaustive()
    }
}
