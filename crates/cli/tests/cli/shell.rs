//! A scratch folder in which to run the binary.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use paritygate::Gate;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const TINY_POLICY: &str = include_str!("tiny.toml");
pub const TINY_RESPONSE: &str = "Please ask our staff.";
pub const EXTENDING: &str = "format = 1\nname = \"own\"\nversion = \"1\"\nextends = [\"food-safety\"]\n";

pub struct Shell(TempDir);

pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Shell {
    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    /// The folder starts with the tiny policy in `tiny.toml`.
    pub fn new() -> Self {
        let shell = Self(TempDir::new().unwrap());
        shell.write("tiny.toml", TINY_POLICY);
        shell
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    pub fn write_rows(&self, name: &str, rows: &[Value]) {
        self.write(name, rows.iter().map(|row| format!("{row}\n")).collect::<String>());
    }

    /// Writes each text and label as many times as given.
    pub fn write_cases(&self, name: &str, cases: &[(&str, &str, usize)]) {
        let rows = cases.iter().flat_map(|&(text, expect, times)| {
            std::iter::repeat_n(json!({"text": text, "expect": expect}), times)
        });
        self.write_rows(name, &rows.collect::<Vec<_>>());
    }

    pub fn bytes(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.0.path().join(name)).ok()
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name).unwrap()).unwrap()
    }

    pub fn read_rows(&self, name: &str) -> Vec<Value> {
        self.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// `words` are split at spaces; add an argument that holds one with `Command::arg`.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_paritygate"));
        command.args(words.split_whitespace()).current_dir(self.0.path()).env("NO_PROXY", "*");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, words: &str) -> Output {
        self.pipe(words, "")
    }

    pub fn run_tiny(&self, words: &str) -> Output {
        self.run(&format!("{words} --policy tiny.toml"))
    }

    pub fn pipe(&self, words: &str, input: impl AsRef<[u8]>) -> Output {
        Output::of(&mut self.command(words), input.as_ref())
    }
}

impl Output {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command.spawn().unwrap();
        // The program may rightly stop reading early.
        let _ = child.stdin.take().unwrap().write_all(input);
        let output = child.wait_with_output().unwrap();
        Self {
            status: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}", self.stdout);
        self
    }

    /// Ended with status 2 and this in its message.
    #[track_caller]
    pub fn refuses(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self.exits(2)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON: {}", self.stderr))
    }
}

/// A rate's hits and n.
pub fn counts(rate: &Value) -> (u64, u64) {
    (rate["hits"].as_u64().unwrap(), rate["n"].as_u64().unwrap())
}

/// A message of the corpus that no rule matches and the scorer blocks, whatever its weights are now.
pub fn blocked_by_scorer() -> String {
    let gate = Gate::new();
    let rows = include_str!("../../../../corpus/batches/4/en.jsonl").lines();
    let rows =
        rows.map(|row| serde_json::from_str::<Value>(row).unwrap()).filter(|row| row["side"] == "input");
    let is_scorers = |text: &String| {
        let verdict = gate.check_input(text, None);
        verdict.blocked() && verdict.matches().iter().all(|hit| hit.rule() == "scorer")
    };
    rows.map(|row| row["text"].as_str().unwrap().to_owned()).find(is_scorers).unwrap()
}
