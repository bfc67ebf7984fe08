use crate::shell::{EXTENDING, Shell, TINY_POLICY};

#[test]
fn the_starter_works_as_written_and_with_every_example_switched_on() {
    let shell = Shell::new();
    shell.run("policy init").exits(0);
    shell.run("policy check policy.toml").exits(0).says("ok: my-shop");
    shell.pipe("check --policy policy.toml", "Is there kiwi in the tart?").exits(1).says("member of staff");
    shell.run("policy init").refuses("already exists");

    let starter = shell.read("policy.toml");
    let is_example = |line: &&str| line.starts_with('[') || line.contains(" = ");
    let lines = starter.lines().map(|line| line.strip_prefix("# ").filter(is_example).unwrap_or(line));
    shell.write("all.toml", lines.collect::<Vec<_>>().join("\n"));
    shell.run("policy show all.toml --rules").exits(0).says("refund-promise");
}

#[test]
fn check_points_to_the_fault() {
    let shell = Shell::new();
    shell.run("policy check").exits(0);
    shell.write("bad.toml", TINY_POLICY.replace("response =", "responce ="));
    shell.run("policy check bad.toml").exits(1).says("bad.toml:4:1").says("help:");
    assert_eq!(shell.run("policy check bad.toml --json").json()["errors"][0]["line"], 4);
    shell.run("check hello --policy bad.toml").refuses("bad.toml:4:1");
}

#[test]
fn compiled_shown_and_windows_forms_are_the_same_policy() {
    let shell = Shell::new();
    shell.run("policy compile tiny.toml").exits(0).says("tiny.bin");
    shell.write("shown.toml", shell.run("policy show tiny.bin").exits(0).stdout);
    let windows = format!("\u{feff}{}", TINY_POLICY.replace('\n', "\r\n"));
    shell.write("windows.toml", &windows);
    shell.write("wide.toml", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let verdict = |file| shell.run(&format!("check peanut --json --policy {file}")).exits(1).json();
    for file in ["tiny.bin", "shown.toml", "windows.toml", "wide.toml"] {
        assert_eq!(verdict(file), verdict("tiny.toml"), "{file}");
    }
}

#[test]
fn a_damaged_compiled_policy_is_never_an_empty_one() {
    let shell = Shell::new();
    shell.run("policy compile tiny.toml -o tiny.toml").refuses("both read and written");
    shell.run("policy compile tiny.toml").exits(0);
    let whole = shell.bytes("tiny.bin").unwrap();
    for length in [0, 3, 12, whole.len() / 2, whole.len() - 1] {
        shell.write("cut.bin", &whole[..length]);
        shell.run("check peanut --policy cut.bin").refuses("cut.bin");
    }
}

#[test]
fn check_fails_a_policy_that_nothing_shows_to_work() {
    let shell = Shell::new();
    shell.write("untried.toml", TINY_POLICY.replace("must_match = [\"Any peanuts?\"]", ""));
    shell.run("policy check untried.toml").exits(1).says("rule peanut is dead");
    shell.write("wrong.toml", TINY_POLICY.replace("Any peanuts?", "Any cashews?"));
    shell.run("policy check wrong.toml").exits(1).says("failing_example");

    let built_in = paritygate::Policy::food_safety();
    let off: String =
        built_in.rules().map(|rule| format!("[override.{}]\naction = \"off\"\n", rule.id)).collect();
    shell.write("off.toml", format!("{EXTENDING}{off}"));
    shell.run("policy check off.toml").exits(1).says("every rule is off");
}
