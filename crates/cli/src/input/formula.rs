//! Keeps a spreadsheet from running a cell as a formula, in a way that can be undone.

/// A cell that looks guarded already is guarded again, so that reading it back is exact.
fn needs_guard(cell: &str) -> bool {
    let cell = cell.trim_start_matches('\'');
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    is_formula || cell.starts_with(['\t', '\r', '\n'])
}

pub fn guard(cell: &str) -> String {
    if needs_guard(cell) { format!("'{cell}") } else { cell.to_owned() }
}

pub fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(cell)
}
