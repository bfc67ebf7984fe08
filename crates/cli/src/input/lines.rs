//! Numbered lines of text, whatever their line ends.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Error, Result, anyhow};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// Room for a text past the gate's own limit even when every character is escaped.
pub const MAX_ROW_BYTES: usize = 16 << 20;

pub struct Lines {
    pub name: Rc<str>,
    /// The number of the line that was read last, from 1.
    pub number: u64,
    pub bytes_read: u64,
    source: Box<dyn BufRead>,
    after_carriage_return: bool,
}

impl Lines {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path, encoding: Option<&'static Encoding>) -> Result<Self> {
        let name: Rc<str> = path.display().to_string().into();
        let bytes: Box<dyn Read> = match &*name {
            "-" => Box::new(io::stdin()),
            _ => Box::new(File::open(path).with_context(|| format!("cannot read {name}"))?),
        };
        let text = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(bytes);
        Ok(Self {
            name,
            number: 0,
            bytes_read: 0,
            source: Box::new(BufReader::new(text)),
            after_carriage_return: false,
        })
    }

    /// The lines of a text that was read already.
    pub fn of(name: &Rc<str>, text: String) -> Self {
        let source = Box::new(io::Cursor::new(text));
        Self { name: name.clone(), number: 0, bytes_read: 0, source, after_carriage_return: false }
    }

    /// An error that names the file and a line of it.
    pub fn error(&self, line: u64, message: impl std::fmt::Display) -> Error {
        anyhow!("{}, line {line}: {message}", self.name)
    }

    /// The next line, without its LF, CRLF or CR.
    pub fn next_bytes(&mut self) -> Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        self.number += 1;
        loop {
            let buffer = self.source.fill_buf();
            let buffer = buffer.with_context(|| format!("cannot read {}", self.name))?;
            if std::mem::take(&mut self.after_carriage_return) && buffer.starts_with(b"\n") {
                self.source.consume(1);
                continue;
            }
            if buffer.is_empty() {
                if line.is_empty() {
                    return Ok(None);
                }
                break;
            }
            let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            line.extend_from_slice(&buffer[..end.unwrap_or(buffer.len())]);
            self.after_carriage_return = end.is_some_and(|end| buffer[end] == b'\r');
            let used = end.map_or(buffer.len(), |end| end + 1);
            self.source.consume(used);
            self.bytes_read += used as u64;
            if line.len() > MAX_ROW_BYTES {
                return Err(self.error(self.number, "the line is longer than 16 MiB"));
            }
            if end.is_some() {
                break;
            }
        }
        Ok(Some(line))
    }

    /// The next line as text.
    pub fn next(&mut self) -> Result<Option<String>> {
        let Some(line) = self.next_bytes()? else { return Ok(None) };
        let advice = "not UTF-8 text; save the file as UTF-8 (in a spreadsheet, \"CSV UTF-8\"), \
                      or name its encoding, as in --encoding windows-1252";
        let line = String::from_utf8(line).map_err(|_| self.error(self.number, advice))?;
        Ok(Some(line))
    }

    /// The next line with something on it. Files that were joined may have a mark mid-way.
    pub fn next_filled(&mut self) -> Result<Option<String>> {
        while let Some(line) = self.next()? {
            let line = line.trim_start_matches('\u{feff}');
            if !line.trim().is_empty() {
                return Ok(Some(line.to_owned()));
            }
        }
        Ok(None)
    }
}
