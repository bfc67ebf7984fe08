//! Files that commands write for people. In each, text from a customer stays text.

mod page;
mod spreadsheet;

pub use page::write_page;
pub use spreadsheet::Spreadsheet;
