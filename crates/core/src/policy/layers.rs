//! The small built-in policies, which are compiled with the policy that asks for them.

use super::compile::Compiler;
use super::compile::diagnostic::Problem;
use super::compile::document::{Document, Text};
use crate::engine::normal_host;

pub const PRIVACY: &str = "privacy";
pub const PRIVACY_SOURCE: &str = include_str!("../../policies/privacy.toml");
const LINKS_SOURCE: &str = include_str!("../../policies/links.toml");

pub fn of(document: &Document) -> impl Iterator<Item = &'static str> {
    let privacy = document.extends.iter().any(|name| name.get_ref() == PRIVACY).then_some(PRIVACY_SOURCE);
    privacy.into_iter().chain(document.links.as_ref().map(|_| LINKS_SOURCE))
}

pub fn apply(compiler: &mut Compiler, document: &Document) -> Result<(), Problem> {
    of(document).try_for_each(|source| Document::parse(source).map(|layer| compiler.apply(&layer)))
}

pub fn allowed_hosts(document: &Document) -> Result<Vec<String>, Problem> {
    let host = |host: &Text| {
        let remedy = "write the host alone, as in \"cafe.example\"; its subdomains are allowed with it";
        let problem = || {
            Problem::error("bad_value", format!("`{}` is not a host", host.get_ref()), remedy).at(host.span())
        };
        normal_host(host.get_ref()).ok_or_else(problem)
    };
    document.links.iter().flat_map(|links| &links.allow).map(host).collect()
}
