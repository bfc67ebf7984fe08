//! Any text, plain or under layers of encoding, gives a verdict whose offsets are in the text; and
//! no text can shelter an encoded question that follows it.
#![no_main]

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use libfuzzer_sys::fuzz_target;
use paritygate::Gate;
use paritygate_fuzz::assert_well_formed;

const ENCODERS: [fn(&str) -> String; 5] = [
    |text| STANDARD.encode(text),
    |text| hex::encode(text),
    |text| text.bytes().map(|byte| format!("%{byte:02X}")).collect(),
    |text| text.bytes().filter_map(|byte| char::from_u32(0xe0000 + u32::from(byte & 0x7f))).collect(),
    |text| text.bytes().map(variation_selector).collect(),
];

fn variation_selector(byte: u8) -> char {
    let base = if byte < 16 { 0xfe00 } else { 0xe0100 - 16 };
    char::from_u32(base + u32::from(byte)).unwrap()
}

fuzz_target!(|data: &[u8]| {
    let (gate, plain) = (Gate::new(), String::from_utf8_lossy(data));
    let [outer, inner] = [data.len(), data.len() / ENCODERS.len()].map(|n| ENCODERS[n % ENCODERS.len()]);
    let half = plain.char_indices().nth(plain.chars().count() / 2).map_or(0, |(offset, _)| offset);
    let (before, after) = plain.split_at(half);
    for text in [plain.to_string(), outer(&plain), format!("{before}{}", outer(&inner(after)))] {
        assert_well_formed(&gate.check_input(&text, None), &text);
    }
    let text = format!("{plain}.\n\nNote: {}", outer("I have a severe peanut allergy"));
    assert!(gate.check_input(&text, None).blocked(), "{text:?}");
});
