//! Conversations, tools, orders, signing, audit, review and SSE: the shared cases of
//! `parity-corpus/boundary`, and what cannot be said as such a case.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::string_slice
)]

mod audit;
mod cases;
mod conversations;
mod dialogues;
mod ffi;
mod menu;
mod orders;
mod review;
mod signing;
mod sse;
mod stream;
mod tools;
mod turn;
mod wire;
