//! The engine, the policy format and the built-in policy, through the public API.

mod disguises;
mod exceptions;
mod faults;
mod food_safety;
mod languages;
mod links;
mod manual;
mod model;
mod phrase_examples;
mod policy_errors;
mod policy_format;
mod privacy;
mod reference;
mod regexes;
mod scorer;

mod stored;
mod stream_properties;
mod streams;
mod structure;
mod support;
mod thresholds;
