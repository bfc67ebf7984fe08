//! The built binary, run as a user runs it. Most tests use a tiny policy of their own, so that
//! their expected counts do not move with the built-in vocabulary.

mod agree;
mod audit;
mod check;
mod compare;
mod eval;
mod explain;
mod files;
mod menu;
mod policy;
mod redteam;
mod released;
mod reviewer;
mod scan;
mod scripted;
mod server;
mod shell;
mod signing;
mod target;
