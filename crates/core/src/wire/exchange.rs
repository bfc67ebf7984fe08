//! One request to a provider and its response, with all the I/O left to the caller.

use std::fmt;
use std::mem::{replace, take};

use serde::Serialize;

use super::protocol::Protocol;
use super::reader::{BAD_GATEWAY, Reader};
use super::reply::Reply;
use super::request::Request;
use super::route::{Route, Target};
use crate::audit::{Check, text_hash};
use crate::conversation::{ConversationOptions, Handoff};
use crate::engine::Side;
use crate::gate::{Gate, Release, Verdict};
use crate::review::{Failure, Opinion};
use crate::turn::{Record, TurnOptions};

const OK: u16 = 200;
const BAD_REQUEST: u16 = 400;

/// How an [`Exchange`] is to be judged.
#[derive(Clone, Default)]
#[allow(missing_debug_implementations, reason = "it holds a key")]
pub struct ExchangeOptions {
    /// For the request. Its locale and release mode hold for the reply too.
    pub conversation: ConversationOptions,
    /// For the reply. Its reviewing, unit and hash key hold for the request too.
    pub turn: TurnOptions,
    /// The ends of paths on which a request that cannot be checked goes through, where it would be
    /// refused. `*` stands for one segment.
    pub unchecked_paths: Vec<String>,
}

/// What an [`Exchange`] needs of its caller.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "next", rename_all = "snake_case")]
pub enum Next {
    /// Send the request and return its response, both untouched. This is the end.
    Pass,
    /// Give the request's body to [`Exchange::request`].
    ReadRequest,
    /// Ask the reviewer, and give the outcome to [`Exchange::answer`].
    Review {
        /// Whose words the reviewer is to take them for.
        side: Side,
        /// What the reviewer reads.
        text: String,
    },
    /// Send the request. Return a response whose status is not 2xx as it is, and give the decoded
    /// body of any other to [`Exchange::push`].
    Forward {
        /// The body to send, if it is not the one that came.
        body: Option<String>,
        /// If not, wait for the end before you return a response, since its status may change.
        is_streamed: bool,
    },
    /// Give upstream's next bytes to [`Exchange::push`], or call [`Exchange::finish`] if it has none.
    ReadReply,
    /// Return a response of our own, whose body is the output. This is the end.
    Respond {
        /// Its status. To try again would change nothing.
        status: u16,
        /// Its media type.
        content_type: &'static str,
    },
    /// The output is complete. Close upstream.
    Done,
}

/// What came of one call to an [`Exchange`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[must_use = "the output must be sent"]
pub struct Progress {
    /// The next piece of the body for the client.
    pub output: String,
    /// Decisions for the audit trail.
    pub records: Vec<Record>,
    /// What to tell staff.
    pub handoffs: Vec<Handoff>,
    /// What to do now.
    #[serde(flatten)]
    pub next: Next,
}

impl From<Next> for Progress {
    fn from(next: Next) -> Self {
        Self { output: String::new(), records: Vec::new(), handoffs: Vec::new(), next }
    }
}

enum State {
    Opened(Protocol),
    /// With the rules' verdict on the newest customer turn, and the text that the reviewer reads.
    Reviewing(Protocol, Box<Request>, Verdict, String),
    Replying(Box<Reader>),
    Over,
}

/// Guards one HTTP exchange with Chat Completions, Responses, Anthropic's Messages or Gemini.
///
/// Each call returns a [`Progress`], whose [`Next`] says which call comes after it. A call out of
/// turn ends the exchange, and releases nothing.
///
/// ```
/// use paritygate::wire::{ExchangeOptions, Next};
///
/// let gate = paritygate::Gate::new();
/// let (mut exchange, progress) = gate.exchange("POST", "/v1/messages", ExchangeOptions::default());
/// assert_eq!(progress.next, Next::ReadRequest);
///
/// let progress = exchange.request(br#"{"messages": [{"role": "user", "content": "I am allergic to sesame"}]}"#);
/// assert!(matches!(progress.next, Next::Respond { status: 200, .. }));
/// assert_eq!(progress.handoffs.len(), 1);
/// ```
pub struct Exchange {
    gate: Gate,
    options: ExchangeOptions,
    target: Target,
    state: State,
}

impl Gate {
    /// Starts guarding a request, of which `target` is the path and query.
    pub fn exchange(&self, method: &str, target: &str, options: ExchangeOptions) -> (Exchange, Progress) {
        let target = Target::new(target);
        let route = target.route(method);
        let mut exchange = Exchange { gate: self.clone(), options, target, state: State::Over };
        let progress = match route {
            Route::Quiet => Next::Pass.into(),
            // Every client finds the message in this form of error.
            Route::Uncheckable => exchange.pass_if_listed(Protocol::Anthropic, "the reply"),
            Route::Checked(protocol) => {
                exchange.state = State::Opened(protocol);
                Next::ReadRequest.into()
            }
        };
        (exchange, progress)
    }
}

impl Exchange {
    /// Takes the body of the request.
    pub fn request(&mut self, body: &[u8]) -> Progress {
        let State::Opened(protocol) = self.state else { return self.abort() };
        self.state = State::Over;
        let request = match Request::read(&self.gate, protocol, &self.target, body) {
            Ok(request) => request,
            Err(problem) => return unreadable(protocol, problem),
        };
        if let Some(reply) = request.uncheckable() {
            return self.pass_if_listed(protocol, reply);
        }
        if request.is_in_stored_conversation() && !self.is_listed() {
            return self.pass_if_listed(protocol, "a stored `conversation`, which would keep a cut reply,");
        }
        self.check(protocol, request, None)
    }

    /// Takes the outcome of a [`Next::Review`].
    pub fn answer(&mut self, outcome: Result<Opinion, Failure>) -> Progress {
        match replace(&mut self.state, State::Over) {
            State::Reviewing(protocol, request, verdict, text) => {
                let locale = self.options.turn.locale.as_deref();
                self.check(protocol, *request, Some(self.gate.apply_review(verdict, &text, locale, outcome)))
            }
            state => {
                self.state = state;
                self.advance(|reader| reader.reply.answer(outcome))
            }
        }
    }

    /// Takes upstream's next bytes, split anywhere.
    pub fn push(&mut self, bytes: &[u8]) -> Progress {
        self.advance(|reader| reader.push(bytes))
    }

    /// Upstream has closed. If that was before the reply ended, nothing held is released.
    pub fn finish(&mut self) -> Progress {
        self.advance(Reader::finish)
    }

    /// Upstream has failed, or the client has left. Drops all that is held.
    pub fn abort(&mut self) -> Progress {
        self.advance(Reader::abort)
    }

    fn is_listed(&self) -> bool {
        self.options.unchecked_paths.iter().any(|pattern| self.target.ends_with(pattern))
    }

    fn pass_if_listed(&self, protocol: Protocol, what: &str) -> Progress {
        if self.is_listed() {
            return Next::Pass.into();
        }
        let message = format!(
            "paritygate refused a request to {}, because {what} cannot be checked. If no customer reads it, \
             list the path among the wrapper's unchecked paths.",
            self.target.path(),
        );
        refuse(protocol, "paritygate_unchecked", &message)
    }

    fn check(&mut self, protocol: Protocol, mut request: Request, reviewed: Option<Verdict>) -> Progress {
        let is_reviewed = reviewed.is_some();
        let options =
            reviewed.into_iter().fold(self.options.conversation.clone(), ConversationOptions::with_reviewed);
        let conversation = match self.gate.check_messages(request.messages(), &options) {
            Ok(conversation) => conversation,
            Err(error) => return unreadable(protocol, error),
        };
        let (verdict, text) = (conversation.verdict().clone(), conversation.text().to_owned());
        let mut turn = self.options.turn.clone();
        self.options.turn.locale = conversation.dialogue().locale().map(String::from);
        if !is_reviewed && !text.is_empty() && turn.reviewing.wants(&verdict) {
            let text = self.gate.passed_on(&text).into_owned();
            self.state = State::Reviewing(protocol, Box::new(request), verdict, text.clone());
            return Next::Review { side: Side::Input, text }.into();
        }

        let response = verdict.response().filter(|_| verdict.blocked()).map(String::from);
        let (verdict, text_hash) = (verdict.in_units(&text, turn.unit), text_hash(&turn.hash_key, &text));
        let records = vec![Record { check: Check::Conversation, side: Side::Input, verdict, text_hash }];
        let handoffs = conversation.handoff().cloned().into_iter().collect();
        let dialogue = conversation.dialogue().clone();
        if let Some(messages) = request.cleaned(&conversation) {
            request.replace_messages(messages);
        }
        if request.needs_whole_reply() {
            turn.release = Release::Reply;
        }
        let reply = Reply::new(dialogue, turn, request.earlier_texts());
        let (output, next) = if let Some(response) = response {
            (
                request.refusal(reply, &response),
                Next::Respond { status: OK, content_type: request.content_type() },
            )
        } else {
            self.state = State::Replying(Box::new(request.reader(reply)));
            (String::new(), Next::Forward { body: request.rewritten(), is_streamed: request.is_streamed() })
        };
        Progress { output, records, handoffs, next }
    }

    fn advance(&mut self, feed: impl FnOnce(&mut Reader)) -> Progress {
        let State::Replying(reader) = &mut self.state else {
            self.state = State::Over;
            return Next::Done.into();
        };
        feed(reader);
        let output = reader.advance();
        let (records, handoffs) = (take(&mut reader.reply.records), take(&mut reader.reply.handoffs));
        let next = match reader.reply.question() {
            Some((side, text)) => Next::Review { side, text: text.to_owned() },
            None if reader.is_whole_and_failed() => json_response(BAD_GATEWAY),
            None if reader.wants_bytes() => Next::ReadReply,
            None => Next::Done,
        };
        if matches!(next, Next::Respond { .. } | Next::Done) {
            self.state = State::Over;
        }
        Progress { output, records, handoffs, next }
    }
}

fn json_response(status: u16) -> Next {
    Next::Respond { status, content_type: "application/json" }
}

/// An error that a transport raised would be retried, and reported as a failure to connect.
fn refuse(protocol: Protocol, code: &str, message: &str) -> Progress {
    Progress {
        output: protocol.error(BAD_REQUEST, code, message).to_string(),
        ..json_response(BAD_REQUEST).into()
    }
}

fn unreadable(protocol: Protocol, problem: impl fmt::Display) -> Progress {
    refuse(protocol, "paritygate_unreadable", &format!("paritygate cannot check this request: {problem}"))
}

impl fmt::Debug for Exchange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Exchange").finish_non_exhaustive()
    }
}
