//! No input is known to panic the core, so the guard is tested on its own.

#[path = "../src/panics.rs"]
mod panics;

use std::process::Command;

#[test]
fn a_panic_becomes_an_error() {
    panics::keep_messages_private();
    let text = String::from("é and a private matter");
    assert_eq!(panics::catch(|| text.split_at(2).0), Ok("é"));
    assert_eq!(panics::catch(|| text.split_at(1).0), Err(panics::Panicked));
}

#[test]
fn a_panic_does_not_print_the_text() -> std::io::Result<()> {
    let run = Command::new(std::env::current_exe()?)
        .args(["--exact", "a_panic_becomes_an_error", "--nocapture"])
        .output()?;
    let printed = String::from_utf8_lossy(&run.stderr);
    assert!(printed.contains("paritygate: internal error at"));
    assert!(!printed.contains("private matter"));
    Ok(())
}
