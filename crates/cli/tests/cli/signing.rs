use paritygate::Policy;

use crate::shell::{Shell, TINY_POLICY};

fn code(data: &[u8], keys: &[&str]) -> &'static str {
    Policy::from_signed(data, keys).unwrap_err().diagnostics()[0].code
}

/// `tiny.signed`, by the key `shop.2027`, and the unrelated key `other`.
fn with_signed_policy() -> Shell {
    let shell = Shell::new();
    shell.write("tiny.toml", TINY_POLICY);
    shell.run("policy keygen shop.2027").exits(0);
    shell.run("policy keygen other").exits(0);
    shell.run("policy sign tiny.toml --key shop.2027.key -o tiny.signed").exits(0);
    shell
}

#[test]
fn only_the_whole_file_and_the_right_key_load() {
    let shell = with_signed_policy();
    let signed = shell.bytes("tiny.signed").unwrap();
    let [own, other, private] = ["shop.2027.pub", "other.pub", "shop.2027.key"].map(|name| shell.read(name));

    let on_windows = format!("\u{feff}{}", own.replace('\n', "\r\n"));
    assert_eq!(
        Policy::from_signed(&signed, &[&other, &on_windows]).unwrap().id(),
        Policy::from_toml(TINY_POLICY).unwrap().id()
    );
    assert_eq!(
        [code(&signed, &[&other]), code(&signed, &[]), code(&signed, &[&private])],
        ["bad_signature", "bad_key", "bad_key"]
    );
    assert_eq!(code(TINY_POLICY.as_bytes(), &[&own]), "not_signed_policy");
    for at in (8..signed.len()).step_by(29) {
        let mut altered = signed.clone();
        altered[at] ^= 1;
        assert_eq!([code(&altered, &[&own]), code(&signed[..at], &[&own])], ["bad_signature"; 2], "at {at}");
    }
}

#[test]
fn a_private_key_is_private_and_never_overwritten() {
    let shell = Shell::new();
    shell.write("tiny.toml", TINY_POLICY);
    shell.run("policy keygen shop").exits(0);
    let key = shell.read("shop.key");
    shell.run("policy keygen shop").refuses("already exists");
    shell.run("policy sign tiny.toml --key shop.key -o ./shop.key").refuses("overwrite");
    shell.run("policy sign tiny.toml --key shop.pub -o out").refuses("not a private key");
    assert_eq!(shell.read("shop.key"), key);
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&shell.path("shop.key").metadata().unwrap()) & 0o777,
        0o600
    );
}

#[test]
fn verify_passes_only_with_the_key_that_signed() {
    let shell = with_signed_policy();
    shell.run("policy verify tiny.signed --key shop.2027.pub").exits(0).says("signed at 20");
    shell.run("policy verify tiny.signed --key other.pub").exits(1).says("bad_signature");
    shell.run("policy check tiny.signed").refuses("policy verify");
}
