//! Case files as people and spreadsheets save them.

use crate::shell::Shell;

const JSON_LINES: &str = "{\"text\": \"peanut, \\\"café\\\"\\nplease\", \"expect\": \"block\"}\n\
                          {\"text\": \"tea\", \"expect\": \"pass\"}\n";
const CSV: &str = "text,expect\n\"peanut, \"\"café\"\"\nplease\",block\ntea,pass\n";

fn data_hash(content: impl AsRef<[u8]>, options: &str) -> String {
    let command = format!("eval - --json --policy tiny.toml {options}");
    Shell::new().pipe(&command, content).exits(0).json()["data_hash"].to_string()
}

#[test]
fn every_form_holds_the_same_cases() {
    let expected = data_hash(JSON_LINES, "");
    let separated_by =
        |separator| CSV.replace(",e", ";e").replace(",b", ";b").replace(",p", ";p").replace(';', separator);
    for form in [
        CSV.to_owned(),
        CSV.trim_end().to_owned(),
        format!("\u{feff}{}", CSV.replace('\n', "\r\n")),
        CSV.replace('\n', "\r"),
        format!("sep=;\n{}", separated_by(";")),
        separated_by("\t"),
        format!("Cases from March,\n,\n{}\n,\n", CSV.replace("text,expect", " Text ,EXPECT,")),
        CSV.replace("block", " Block "),
        "expect, text\nblock, \"peanut, \"\"café\"\"\nplease\"\npass, tea".to_owned(),
        format!("\u{feff}\r\n{}", JSON_LINES.replace("}\n", "}\r\n\r\n")),
    ] {
        assert_eq!(data_hash(&form, ""), expected, "{form:?}");
    }
    let wide = format!("\u{feff}{CSV}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    assert_eq!(data_hash(wide, ""), expected);
    let latin: Vec<_> = CSV.chars().map(|character| character as u8).collect();
    assert_eq!(data_hash(&latin, "--encoding windows-1252"), expected);
    Shell::new().pipe("eval -", latin).refuses("line 2: not UTF-8");
    assert_ne!(data_hash(CSV.replace("tea,pass", "tea,block"), ""), expected);
}

#[test]
fn a_bad_row_is_named_by_line_and_never_quoted() {
    let shell = Shell::new();
    for (content, message) in [
        (format!("{CSV}\n\nsecret,maybe\n"), "line 7: `expect` must be"),
        (format!("{CSV}block,secret\n").replace('\n', "\r\n"), "line 5: `expect` must be"),
        (format!("{CSV}secret,unknown\n"), "line 5: `expect` must be"),
        (format!("{CSV}secret\n"), "line 5: `expect` is missing"),
        (format!("{CSV},pass\n"), "line 5: `text` is missing"),
        (format!("{CSV}secret, thanks,pass\n"), "line 5: 3 cells under a header of 2"),
        (format!("{CSV}\"secret,pass\ntea,pass\n"), "line 5: a quote opens here"),
        (format!("{CSV}\"secret,pass\n\"tea\",pass\n"), "line 5: a quote opens here"),
        (format!("{CSV}\"secret,pass\ntea,pass\n12\" sub,pass\n"), "line 5: a quote opens here"),
        (format!("{CSV}\"secret,pass\ntea,pass\na sub 12\",pass\n"), "line 5: a quote opens here"),
        ("text,expect,note\ntea,pass,\"secret\ntea,pass,\"b\n".to_owned(), "line 2: a quote opens here"),
        ("text,expect,side\ntea,pass,secret\n".to_owned(), "line 2: `side` must be"),
        ("text,text,expect\n".to_owned(), "line 1: two columns named `text`"),
        ("message,label\nsecret,pass\n".to_owned(), "header that names `text` and `expect`"),
        (format!("{JSON_LINES}{{\"text\": \"secret\n"), "line 3: invalid JSON"),
        (format!("{JSON_LINES}\"secret\"\n"), "line 3: not a JSON object"),
        ("{\"text\": [\"secret\"], \"expect\": \"pass\"}".to_owned(), "line 1: `text` must be"),
        ("text,expect\n".to_owned(), "holds no cases"),
        (String::new(), "holds no cases"),
    ] {
        shell.write("cases", &content);
        let output = shell.run_tiny("eval cases").refuses(message);
        assert!(!output.stderr.contains("secret") && output.stdout.is_empty(), "{content:?}");
    }
}

#[test]
fn a_line_without_end_is_refused() {
    Shell::new().pipe("eval -", "x".repeat(17 << 20)).refuses("line 1: the line is longer");
}
