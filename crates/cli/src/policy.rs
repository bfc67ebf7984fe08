//! `paritygate policy`, and the `--policy` and `--model` options that the other commands share.

use std::fmt::{self, Display};
use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result, anyhow, bail, ensure};
use encoding_rs::UTF_8;
use paritygate::{Diagnostic, Gate, Model, Policy, PolicyError};
use serde::Serialize;

use crate::terminal::{self, Table, visible};
use crate::{Status, input, signing};

const STARTER: &str = include_str!("starter-policy.toml");
/// Far past the core's own limits; this only keeps a wrong file out of memory.
const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(clap::Args)]
pub struct PolicyArg {
    /// A policy, as TOML or compiled [default: the built-in food-safety policy]
    #[arg(long = "policy", id = "policy", value_name = "FILE")]
    pub path: Option<PathBuf>,
    /// A model to run in the scorer's place, such as models/food-safety.bin
    #[arg(long = "model", id = "model_file", value_name = "FILE")]
    pub model: Option<PathBuf>,
}

impl PolicyArg {
    pub fn gate(&self) -> Result<Gate> {
        self.gate_of(self.path.as_deref())
    }

    /// Another policy with the same model.
    pub fn gate_of(&self, policy: Option<&Path>) -> Result<Gate> {
        let gate = Gate::new().with_policy(load(policy)?);
        let Some(path) = &self.model else {
            return gate.ready().map_err(|error| anyhow!("{error}; name its file with --model"));
        };
        let model = Model::from_bytes(&read_start(path, Model::MAX_BYTES as u64 + 1)?);
        model.and_then(|model| gate.with_model(model).ready()).with_context(|| path.display().to_string())
    }
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a commented policy to start from
    Init {
        #[arg(default_value = "policy.toml")]
        file: PathBuf,
    },
    /// Compile a policy and run its examples; the status is 1 if it has a fault
    Check {
        /// TOML or compiled [default: the built-in policy]
        file: Option<PathBuf>,
        /// Print the findings as JSON
        #[arg(long)]
        json: bool,
    },
    /// Print the effective policy, with all that it inherits
    Show {
        /// TOML or compiled [default: the built-in policy]
        file: Option<PathBuf>,
        /// List only the rules, one on a line
        #[arg(long)]
        rules: bool,
    },
    /// Write the compiled form, which `Policy.from_bytes` and `--policy` load
    Compile {
        file: PathBuf,
        /// Where to write it [default: FILE with the extension .bin]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Write NAME.key, which signs policies, and NAME.pub, which checks them
    Keygen { name: PathBuf },
    /// Write the signed form, which `Policy.from_signed` and a refresher load
    Sign {
        file: PathBuf,
        /// The .key file
        #[arg(long, value_name = "FILE")]
        key: PathBuf,
        /// Where to write it
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },
    /// Check a signed policy's signature, and print what it is and when it was signed
    Verify {
        file: PathBuf,
        /// The .pub file
        #[arg(long, value_name = "FILE")]
        key: PathBuf,
    },
}

pub fn run(command: &Command) -> Result<Status> {
    match command {
        Command::Init { file } => init(file)?,
        Command::Check { file, json } => return check(file.as_deref(), *json),
        Command::Show { file, rules } => show(&load(file.as_deref())?, *rules)?,
        Command::Compile { file, output } => compile(file, output.as_deref())?,
        Command::Keygen { name } => signing::keygen(name)?,
        Command::Sign { file, key, output } => signing::sign(&load(Some(file))?, file, key, output)?,
        Command::Verify { file, key } => return verify(file, key),
    }
    Ok(Status::Clear)
}

fn load(path: Option<&Path>) -> Result<Policy> {
    let Some(path) = path else {
        return Ok(Policy::food_safety());
    };
    parse(path)?.map_err(|error| {
        let name = path.display().to_string();
        let faults: Vec<_> = error.diagnostics().iter().map(|d| locate(&name, d)).collect();
        anyhow!("{}", faults.join("\n"))
    })
}

fn read_start(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    Ok(bytes)
}

/// The outer error is about the file, the inner one about the policy in it.
fn parse(path: &Path) -> Result<Result<Policy, PolicyError>> {
    let name = path.display();
    let bytes = read_start(path, MAX_FILE_BYTES + 1)?;
    ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, "{name} is too large to be a policy");
    ensure!(!bytes.starts_with(b"PGSIGNED"), "{name} is signed; name its source, or use `policy verify`");
    let (text, _, malformed) = UTF_8.decode(&bytes);
    // TOML cannot hold a NUL, and the compiled form's header always does.
    if text.contains('\0') {
        return Ok(Policy::from_bytes(&bytes));
    }
    ensure!(!malformed, "{name} is not UTF-8 text; save it as UTF-8");
    Ok(Policy::from_toml(&text))
}

/// A diagnostic in the `file:line:column` form that editors can follow.
fn locate(name: &str, diagnostic: &Diagnostic) -> String {
    let place = [diagnostic.line, diagnostic.column].into_iter().flatten();
    let place: String = place.map(|number| format!(":{number}")).collect();
    // A backslash here is part of a regex, which the reader may copy.
    let shown = |text: &str| text.split('\\').map(visible).collect::<Vec<_>>().join("\\");
    let (message, remedy) = (shown(&diagnostic.message), shown(&diagnostic.remedy));
    format!("{name}{place}: {message} [{}]\n  help: {remedy}", diagnostic.code)
}

fn verify(path: &Path, key: &Path) -> Result<Status> {
    let key = signing::read_key(key)?;
    let name = path.display().to_string();
    let policy = Policy::from_signed(&read_start(path, Policy::MAX_SIGNED_BYTES as u64 + 1)?, &[key]);
    terminal::print(&match &policy {
        Ok(policy) => {
            let time = UNIX_EPOCH + Duration::from_millis(policy.signed_at().unwrap_or_default());
            format!("ok: {}, signed at {}\n", policy.id(), humantime::format_rfc3339_seconds(time))
        }
        Err(error) => {
            error.diagnostics().iter().map(|fault| format!("error: {}\n", locate(&name, fault))).collect()
        }
    })?;
    Ok(Status::stopped_if(policy.is_err()))
}

fn init(path: &Path) -> Result<()> {
    let name = path.display();
    match File::create_new(path).and_then(|mut file| file.write_all(STARTER.as_bytes())) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            bail!("{name} already exists; name another file")
        }
        result => result.with_context(|| format!("cannot write {name}"))?,
    }
    terminal::print(&format!(
        "Wrote {name}. Edit it, then try:\n  paritygate policy check {name}\n  \
         paritygate check --policy {name} \"Is there kiwi in the tart?\"\n"
    ))
}

fn show(policy: &Policy, rules_only: bool) -> Result<()> {
    if !rules_only {
        return terminal::print(&policy.to_toml());
    }
    let mut table = Table::new(&[&"rule", &"side", &"action", &"category", &"purpose"]);
    for rule in policy.rules() {
        table.row(&[&rule.id, &rule.side, &rule.action, &rule.category, &rule.purpose]);
    }
    terminal::print(&table.to_string())
}

fn compile(path: &PathBuf, output: Option<&Path>) -> Result<()> {
    let policy = load(Some(path))?;
    for warning in policy.warnings() {
        eprintln!("warning: {}", locate(&path.display().to_string(), warning));
    }
    let output = output.map_or_else(|| path.with_extension("bin"), Path::to_owned);
    let bytes = policy.to_bytes();
    let mut file = input::create(&output, [path])?;
    let name = output.display();
    file.write_all(&bytes).and_then(|()| file.flush()).with_context(|| format!("cannot write {name}"))?;
    terminal::print(&format!("Wrote {name}: {}, {} bytes\n", policy.id(), bytes.len()))
}

#[derive(Default, Serialize)]
struct Findings {
    file: String,
    passed: bool,
    policy: Option<String>,
    rules: usize,
    examples: usize,
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    failing_examples: Vec<FailingExample>,
    dead_rules: Vec<String>,
}

#[derive(Serialize)]
struct FailingExample {
    rule: String,
    example: String,
    must_match: bool,
}

fn check(path: Option<&Path>, json: bool) -> Result<Status> {
    let mut findings = Findings {
        file: path.map_or("the built-in policy".to_owned(), |path| path.display().to_string()),
        ..Findings::default()
    };
    match path.map_or_else(|| Ok(Ok(Policy::food_safety())), parse)? {
        Err(error) => findings.errors = error.diagnostics().to_vec(),
        Ok(policy) => {
            findings.policy = Some(policy.id().to_owned());
            findings.rules = policy.rules().count();
            findings.warnings = policy.warnings().to_vec();
            let test = Gate::new().with_policy(policy).self_test();
            findings.passed = test.passed();
            findings.examples = test.examples;
            findings.dead_rules = test.dead_rules;
            let failures = test.failures.into_iter().map(|failure| FailingExample {
                rule: failure.rule,
                example: failure.example,
                must_match: failure.must_match,
            });
            findings.failing_examples = failures.collect();
        }
    }
    terminal::report(&findings, json)?;
    Ok(Status::stopped_if(!findings.passed))
}

impl Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for error in &self.errors {
            writeln!(f, "error: {}", locate(&self.file, error))?;
        }
        for warning in &self.warnings {
            writeln!(f, "warning: {}", locate(&self.file, warning))?;
        }
        for FailingExample { rule, example, must_match } in &self.failing_examples {
            let must = if *must_match { "must" } else { "must not" };
            writeln!(f, "error: rule {rule} {must} match \"{}\"", visible(example))?;
        }
        for rule in &self.dead_rules {
            writeln!(f, "error: rule {rule} is dead: it fires on none of its examples")?;
        }
        if self.policy.is_some() && self.examples == 0 && self.dead_rules.is_empty() {
            writeln!(f, "error: every rule is off, so nothing was tested")?;
        }
        match &self.policy {
            Some(id) if self.passed => {
                writeln!(f, "ok: {id}, {} rules, {} examples, in {}", self.rules, self.examples, self.file)
            }
            _ => writeln!(f, "failed: {}", self.file),
        }
    }
}
