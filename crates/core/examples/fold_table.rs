//! Writes `src/text/fold.bin`, the only source of character classes in the engine:
//! `cargo run -p paritygate --example fold_table`. The layout is described in `src/text/fold.rs`.

use std::collections::HashMap;

use regex::{Regex, RegexSet};
use unicode_normalization::UnicodeNormalization;

const BLOCK: usize = 128;
const ACCENTED: u32 = 1 << 29;
const EXPANDS: u32 = 1 << 30;

/// In the order of `fold::Kind`, after `Symbol`. The last pattern that matches wins.
const KINDS: [&str; 11] = [
    r"[\p{L}\p{M}]",
    r"[\p{Nd}@$]",
    r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー]&&\p{L}]",
    r"[\p{Zs}\t\r]",
    r"\n",
    r"'",
    r"[,;:()、]",
    r"[.!?。]",
    r"[*_`~]",
    r"[\p{M}&&\p{Inherited}]",
    r"[[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Cf}]--[\t\r\n]]",
];

/// In the order of `fold::Script`. The first pattern that matches wins.
const SCRIPTS: [&str; 12] = [
    r"[^\p{L}]|\p{Latin}",
    r"\p{Han}",
    r"\p{Hiragana}",
    r"[\p{Katakana}ーｰ]",
    r"\p{Hangul}",
    r"\p{Cyrillic}",
    r"\p{Greek}",
    r"\p{Arabic}",
    r"\p{Hebrew}",
    r"\p{Thai}",
    r"\p{Devanagari}",
    r"[^\p{Common}]",
];

/// What normalisation and UTS #39 miss or get wrong for this job.
const BY_HAND: [(&str, &str); 23] = [
    // Normalisation would make a plain sigma of these first.
    ("ϲϹ", "c"),
    ("’‘‛ʼʹʻ′´ˈꞌ＇", "'"),
    ("−⁃˗➖─━", "-"),
    ("\u{b}\u{c}\u{85}\u{2028}\u{2029}", "\n"),
    ("\u{2800}", " "),
    ("…", ","),
    ("ßẞ", "ss"),
    ("œŒ", "oe"),
    ("æÆ", "ae"),
    ("Ӏӏ", "l"),
    ("пπ", "n"),
    ("μµц", "u"),
    ("ðÐ", "d"),
    // Arabic and Hindi spell these either way.
    ("أإآ", "ا"),
    ("ة", "ه"),
    ("ى", "ي"),
    ("ـ", "\u{ad}"),
    ("\u{93c}", "\u{ad}"),
    ("\u{901}", "\u{902}"),
    ("؟", "?"),
    ("،؛", ","),
    ("।", "。"),
    // Like σ, which looks Latin.
    ("ςΣ", "o"),
];
const SMALL_CAPITALS: &str = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ";
/// The code points of 🅐 and 🅰, which have no decomposition.
const ENCLOSED_ALPHABETS: [u32; 2] = [0x1F150, 0x1F170];

struct Rules {
    kinds: RegexSet,
    scripts: RegexSet,
    dash: Regex,
    symbol: Regex,
    invisible: Regex,
    mark: Regex,
    /// Scripts whose marks are dropped and whose letters can pass for Latin ones.
    imitator: Regex,
}

fn is(class: &Regex, ch: char) -> bool {
    class.is_match(ch.encode_utf8(&mut [0; 4]))
}

fn by_hand(ch: char) -> Option<String> {
    let letter = |index: u32| char::from_u32('a' as u32 + index).map(String::from);
    if let Some((_, folded)) = BY_HAND.iter().find(|(from, _)| from.contains(ch)) {
        return Some(folded.to_string());
    }
    if let Some(index) = SMALL_CAPITALS.chars().position(|small| small == ch) {
        return letter(index as u32);
    }
    let mut indexes = ENCLOSED_ALPHABETS.iter().map(|first| (ch as u32).wrapping_sub(*first));
    indexes.find(|index| *index < 26).and_then(letter)
}

impl Rules {
    fn look_alike(&self, ch: char) -> Option<String> {
        let skeleton: String = unicode_security::skeleton(&ch.to_string())
            .filter(|part| !is(&self.mark, *part))
            .map(|part| by_hand(part).unwrap_or(part.to_string()))
            .collect();
        match skeleton.as_str() {
            // The skeleton spells capital I as "l", and m as "rn".
            "l" if ch.is_uppercase() => Some("i".into()),
            "rn" => Some("m".into()),
            one if one.len() == 1 && one.chars().all(|c| c.is_ascii_alphabetic()) => {
                Some(one.to_ascii_lowercase())
            }
            _ => None,
        }
    }

    /// Folds one character that does not decompose further.
    fn fold_base(&self, ch: char) -> String {
        if ch.is_ascii() {
            return ch.to_ascii_lowercase().into();
        }
        // Its own case comes first: Greek Ν is an n, and ν is a v.
        let cases = || [ch].into_iter().chain(ch.to_lowercase()).chain(ch.to_uppercase());
        let imitated = || cases().find_map(|c| by_hand(c).or_else(|| self.look_alike(c)));
        by_hand(ch)
            .or_else(|| is(&self.dash, ch).then(|| "-".into()))
            .or_else(|| is(&self.imitator, ch).then(imitated).flatten())
            .unwrap_or_else(|| ch.to_lowercase().collect())
    }

    /// The folded text, and whether an accent was dropped.
    fn fold(&self, ch: char) -> (String, bool) {
        if let Some(folded) = by_hand(ch) {
            return (folded, false);
        }
        let parts: Vec<char> = [ch].into_iter().nfkd().collect();
        // ™ and ½ stay symbols, so that they do not join the word before them.
        if is(&self.invisible, ch) || parts.len() > 4 || (is(&self.symbol, ch) && parts.len() > 1) {
            return (ch.into(), false);
        }
        if parts[0].is_ascii() || is(&self.imitator, parts[0]) {
            let bases = parts.iter().filter(|part| !is(&self.mark, **part));
            let accented = bases.clone().count() < parts.len();
            return (bases.map(|base| self.fold_base(*base)).collect(), accented);
        }
        (parts.into_iter().nfc().map(|part| self.fold_base(part)).collect(), false)
    }

    fn kind(&self, ch: char) -> u32 {
        let matched = self.kinds.matches(ch.encode_utf8(&mut [0; 4]));
        matched.iter().next_back().map_or(0, |index| index as u32 + 1)
    }

    fn script(&self, ch: char) -> u32 {
        let matched = self.scripts.matches(ch.encode_utf8(&mut [0; 4]));
        matched.iter().next().unwrap_or(0) as u32
    }

    fn entry(&self, ch: char, expansions: &mut Vec<u32>) -> u32 {
        let (folded, accented) = self.fold(ch);
        let common = self.script(ch) << 25 | if accented { ACCENTED } else { 0 };
        match folded.chars().collect::<Vec<_>>()[..] {
            [same] if same == ch => common | self.kind(ch) << 21,
            [other] => common | self.kind(other) << 21 | other as u32,
            ref parts => {
                let place = (expansions.len() << 3 | parts.len()) as u32;
                expansions.extend(parts.iter().map(|p| common | self.kind(*p) << 21 | *p as u32));
                common | self.kind(parts[0]) << 21 | EXPANDS | place
            }
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let rules = Rules {
        kinds: RegexSet::new(KINDS)?,
        scripts: RegexSet::new(SCRIPTS)?,
        dash: Regex::new(r"\p{Pd}")?,
        symbol: Regex::new(r"[\p{S}\p{No}]")?,
        invisible: Regex::new(KINDS[10])?,
        mark: Regex::new(r"\p{M}")?,
        imitator: Regex::new(
            r"[\p{L}&&[\p{Latin}\p{Greek}\p{Cyrillic}\p{Armenian}\p{Cherokee}\p{Lisu}\p{Coptic}]]",
        )?,
    };
    let mut expansions = Vec::new();
    let entries: Vec<u32> = (0..=char::MAX as u32)
        .map(|code| char::from_u32(code).map_or(0, |ch| rules.entry(ch, &mut expansions)))
        .collect();

    let mut numbers = HashMap::new();
    let mut body = expansions;
    body.resize(body.len().next_multiple_of(BLOCK), 0);
    let mut table = Vec::new();
    for block in entries.chunks(BLOCK) {
        let number = *numbers.entry(block).or_insert_with(|| {
            body.extend(block);
            body.len() / BLOCK - 1
        });
        table.extend(u16::try_from(number)?.to_le_bytes());
    }
    table.extend(body.iter().flat_map(|entry| entry.to_le_bytes()));
    Ok(std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/src/text/fold.bin"), table)?)
}
