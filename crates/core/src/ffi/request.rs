//! Reads a request's fields, and words the errors. They name fields, never values.

use std::fmt::Display;
use std::str::FromStr;

use serde::de::DeserializeOwned;

use crate::conversation::ConversationError;
use crate::gate::Verdict;
use crate::guard::{OrderError, SignatureError};
use crate::text::json::{Json, Object, Writer};

/// An operation's result, as JSON text.
pub(super) type Reply = Result<String, Error>;

pub(super) fn nothing() -> Reply {
    Ok("null".to_owned())
}

pub(super) struct Error(Writer);

impl Error {
    fn new(kind: &str, code: &str, message: &dyn Display) -> Self {
        Self(
            Writer::default()
                .put("kind", kind)
                .put("code", code)
                .put("message", message.to_string().as_str()),
        )
    }

    pub(super) fn value(code: &str, message: &str) -> Self {
        Self::new("value", code, &message)
    }

    pub(super) fn wrong_type(key: &str, expected: &str) -> Self {
        Self::new("type", "invalid_type", &format_args!("{key} must be {expected}"))
    }

    pub(super) fn into_json(self) -> String {
        self.0.end()
    }
}

impl From<OrderError> for Error {
    fn from(error: OrderError) -> Self {
        Self(Self::new("order", error.code(), &error).0.put("pointer", error.pointer()))
    }
}

impl From<SignatureError> for Error {
    fn from(error: SignatureError) -> Self {
        Self::new("signature", error.code(), &error)
    }
}

impl From<ConversationError> for Error {
    fn from(error: ConversationError) -> Self {
        Self::new("type", "invalid_messages", &error)
    }
}

pub(super) struct Request<'a> {
    members: Object<'a>,
    pub(super) payload: &'a [u8],
}

impl<'a> Request<'a> {
    /// `fields` are the names allowed, separated by spaces.
    pub(super) fn parse(request: &'a str, fields: &str, payload: &'a [u8]) -> Result<Self, Error> {
        let invalid = |message: &str| Error::value("invalid_request", message);
        let members = (Json::parse(request).and_then(Json::object).and_then(Object::unambiguous))
            .ok_or_else(|| invalid("the arguments cannot be written as JSON, or repeat a key"))?;
        if !members.0.iter().all(|(key, _)| fields.split(' ').any(|field| field == key)) {
            return Err(invalid(&format!("unknown field; this operation takes: {fields}")));
        }
        Ok(Self { members, payload })
    }

    /// The fields of an object inside a request. Unknown ones are allowed here.
    pub(super) fn of(object: Option<Json<'a>>, name: &str) -> Result<Self, Error> {
        let members = object.and_then(Json::object).ok_or_else(|| Error::wrong_type(name, "an object"))?;
        Ok(Self { members, payload: &[] })
    }

    pub(super) fn get(&self, key: &str) -> Option<Json<'a>> {
        self.members.get(key)
    }

    /// Reads the field with `read`, if it is there.
    pub(super) fn optional<T>(
        &self,
        key: &str,
        read: fn(&Self, &str) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        self.get(key).map(|_| read(self, key)).transpose()
    }

    pub(super) fn string(&self, key: &str) -> Result<String, Error> {
        self.members.string(key).ok_or_else(|| Error::wrong_type(key, "a string"))
    }

    pub(super) fn maybe_string(&self, key: &str) -> Result<Option<String>, Error> {
        self.optional(key, Self::string)
    }

    pub(super) fn boolean(&self, key: &str) -> Result<bool, Error> {
        self.get(key).and_then(Json::boolean).ok_or_else(|| Error::wrong_type(key, "a boolean"))
    }

    pub(super) fn whole(&self, key: &str) -> Result<u64, Error> {
        (self.get(key).and_then(|number| number.whole().ok()))
            .ok_or_else(|| Error::wrong_type(key, "a whole number, not below 0"))
    }

    pub(super) fn size(&self, key: &str) -> Result<usize, Error> {
        Ok(self.whole(key)?.try_into().unwrap_or(usize::MAX))
    }

    pub(super) fn list(&self, key: &str) -> Result<Vec<Json<'a>>, Error> {
        self.get(key).and_then(Json::array).ok_or_else(|| Error::wrong_type(key, "a list"))
    }

    pub(super) fn strings(&self, key: &str) -> Result<Vec<String>, Error> {
        let strings: Option<_> = self.list(key)?.into_iter().map(Json::string).collect();
        strings.ok_or_else(|| Error::wrong_type(key, "a list of strings"))
    }

    /// One of the names of an enum, whose parse error lists them.
    pub(super) fn name<T: FromStr<Err: Display>>(&self, key: &str) -> Result<T, Error> {
        self.string(key)?.parse().map_err(|error: T::Err| Error::new("value", "unknown_name", &error))
    }

    /// The value that `choices` gives for the name in the field, if that is there.
    pub(super) fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Result<Option<T>, Error> {
        let Some(name) = self.maybe_string(key)? else { return Ok(None) };
        let chosen = choices.iter().find(|(known, _)| *known == name).map(|(_, value)| Some(*value));
        chosen.ok_or_else(|| {
            let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
            Error::value("unknown_name", &format!("{key} must be one of: {}", names.join(", ")))
        })
    }

    /// A JSON value, or the JSON text that a string holds.
    pub(super) fn document(&self, key: &str) -> String {
        self.get(key)
            .map_or("null".to_owned(), |value| value.string().unwrap_or_else(|| value.source().to_owned()))
    }

    pub(super) fn verdict(&self, key: &str) -> Result<Verdict, Error> {
        self.decode(key, "a verdict")
    }

    /// Serde's own message would quote the value.
    pub(super) fn decode<T: DeserializeOwned>(&self, key: &str, expected: &str) -> Result<T, Error> {
        let value = self.get(key).and_then(|value| serde_json::from_str(value.source()).ok());
        value.ok_or_else(|| Error::wrong_type(key, expected))
    }
}
