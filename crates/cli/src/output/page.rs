//! A report as one page, with no scripts and nothing to fetch.

use std::io::Write;

use anyhow::{Context, Result};
use minijinja::{Environment, UndefinedBehavior, Value};

use crate::stats::Rate;
use crate::terminal::{percent, visible};

/// `body` is the template of what the page holds.
pub fn write_page(body: &str, values: Value, mut file: impl Write) -> Result<()> {
    let template = format!("{}{body}</body>\n</html>\n", include_str!("page.html"));
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.add_filter("percent", percent);
    environment.add_filter("visible", visible);
    environment.add_filter("points", |fraction: f64| format!("{:+.1}", fraction * 100.0));
    environment.add_function("small", |n: u64| Rate::new(0, n).is_small());
    // The name's extension turns on HTML escaping for every value.
    let page = environment.render_named_str("report.html", &template, values)?;
    file.write_all(page.as_bytes()).and_then(|()| file.flush()).context("cannot write the report")
}
