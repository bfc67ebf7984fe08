//! Every operation that a host can ask for.

use std::marker::PhantomData;
use std::{fmt, iter};

use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, MapDeserializer};
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{Error, Operation, Session};

/// An operation's fields, which must be an object: a derived reader would take a list of them too.
///
/// Its functions stay apart, since a wasm runtime compiles all of a function on its first call.
pub(super) struct Fields<T>(T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Fields<T> {
    #[inline(never)]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(PhantomData)).map(Self)
    }
}

struct Members<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Members<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<T, A::Error> {
        T::deserialize(MapAccessDeserializer::new(members))
    }
}

impl<T: Operation> Fields<T> {
    #[inline(never)]
    fn answer(self, session: &mut Session, payload: &[u8]) -> String {
        super::answer(self.0.run(session, payload))
    }
}

macro_rules! requests {
    ($($name:literal => $variant:ident($area:ident::$fields:ident $(<$lifetime:lifetime>)?),)+) => {
        #[derive(Deserialize)]
        #[serde(bound(deserialize = "'de: 'a"))]
        pub(super) enum Request<'a> {
            $(#[serde(rename = $name)] $variant(Fields<super::$area::$fields $(<$lifetime>)?>),)+
        }

        impl Request<'_> {
            pub(super) fn answer(self, session: &mut Session, payload: &[u8]) -> String {
                match self {
                    $(Self::$variant(fields) => fields.answer(session, payload),)+
                }
            }
        }
    };
}

requests! {
    "policy.from_toml" => PolicyFromToml(policy::FromToml),
    "policy.from_bytes" => PolicyFromBytes(policy::FromBytes),
    "policy.from_signed" => PolicyFromSigned(policy::FromSigned),
    "policy.confirm" => PolicyConfirm(policy::Confirm),
    "policy.stale_seconds" => PolicyStaleSeconds(policy::StaleSeconds),
    "policy.describe" => PolicyDescribe(policy::Describe),

    "model.from_bytes" => ModelFromBytes(model::FromBytes),
    "model.id" => ModelId(model::Id),

    "gate.configure" => GateConfigure(gate::Configure),
    "gate.clean_verdict" => GateCleanVerdict(gate::CleanVerdict),
    "gate.not_evaluated" => GateNotEvaluated(gate::NotEvaluated),
    "gate.redact" => GateRedact(gate::Redact),
    "gate.self_test" => GateSelfTest(gate::SelfTest),

    "turn.open" => TurnOpen(turn::Open),
    "turn.feed" => TurnFeed(turn::Feed<'a>),
    "turn.inspect" => TurnInspect(turn::Inspect),
    "turn.seal" => TurnSeal(turn::Seal),
    "turn.unseal" => TurnUnseal(turn::Unseal),

    "check_messages" => CheckMessages(conversation::CheckMessages<'a>),
    "check_reply" => CheckReply(conversation::CheckReply),
    "handoff" => HandOff(conversation::HandOff),

    "check_tool_call" => CheckToolCall(tools::CheckToolCall<'a>),

    "verify_order" => VerifyOrder(order::VerifyOrder<'a>),

    "check_secrets" => CheckSecrets(signing::CheckSecrets),
    "sign" => Sign(signing::Sign),
    "request_scope" => SignedScope(signing::RequestScope),
    "verifier.open" => VerifierOpen(signing::Open),
    "verifier.verify" => VerifierVerify(signing::Verify),
    "verifier.authenticate" => VerifierAuthenticate(signing::Authenticate),
    "verifier.settle" => VerifierSettle(signing::Settle),

    "audit.event" => AuditEvent(audit::MakeEvent<'a>),
    "audit.otel" => AuditOtel(audit::MapToOtel),

    "review.wanted" => ReviewWanted(review::Wanted),
    "review.text" => ReviewText(review::ShownText),
    "review.combine" => ReviewCombine(review::Combine<'a>),
    "review.tool_words" => ReviewToolWords(review::ToolWords),
    "review.endpoint" => ReviewEndpoint(review::FindEndpoint),
    "review.refused" => ReviewRefused(review::Refused),
    "review.request" => ReviewBody(review::WriteRequest),
    "review.parse" => ReviewParse(review::Parse),
    "review.canaries" => ReviewCanaries(review::Canaries),
    "review.ready" => ReviewReady(review::Ready<'a>),

    "wire.open" => WireOpen(wire::Open),
    "wire.feed" => WireFeed(wire::Feed<'a>),
    "sse.open" => SseOpen(wire::OpenFilter),
    "sse.feed" => SseFeed(wire::FeedFilter),
    "sse.refusal" => SseRefusal(wire::Refusal),
}

impl<'a> Request<'a> {
    pub(super) fn parse(op: &'a str, fields: &'a str) -> Result<Self, Error> {
        let fields: &RawValue = serde_json::from_str(fields)
            .map_err(|_| Error::value("invalid_request", "the arguments cannot be written as JSON"))?;
        let tagged = MapAccessDeserializer::new(MapDeserializer::new(iter::once((op, fields))));
        Self::deserialize(tagged).map_err(|error| Error::of_fields(&error, fields.get()))
    }
}
