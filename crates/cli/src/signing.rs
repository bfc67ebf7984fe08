//! `paritygate policy keygen` and `paritygate policy sign`.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, anyhow, ensure};
use paritygate::{Policy, PolicyKeys};

use crate::terminal;

pub fn keygen(name: &Path) -> Result<()> {
    let [private, public] =
        ["key", "pub"].map(|extension| PathBuf::from(format!("{}.{extension}", name.display())));
    for path in [&private, &public] {
        ensure!(path.symlink_metadata().is_err(), "{} already exists; choose another name", path.display());
    }
    let mut seed = [0; 32];
    getrandom::fill(&mut seed).map_err(|error| anyhow!("the system gave no random bytes: {error}"))?;
    let keys = PolicyKeys::from_seed(&seed);
    create(&private, &keys.private, 0o600)?;
    create(&public, &keys.public, 0o644)?;
    terminal::print(&format!(
        "Wrote {}, which signs: keep it secret.\nWrote {}, for every runtime.\n",
        private.display(),
        public.display()
    ))
}

#[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has modes"))]
fn create(path: &Path, text: &str, mode: u32) -> Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    let file = options.write(true).create_new(true).open(path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))
}

pub fn read_key(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn sign(policy: &Policy, file: &Path, key: &Path, output: &Path) -> Result<()> {
    let is_output = |path: &Path| {
        fs::canonicalize(path).is_ok_and(|path| fs::canonicalize(output).is_ok_and(|output| output == path))
    };
    ensure!(
        !is_output(file) && !is_output(key),
        "that would overwrite {}; name another output",
        output.display()
    );
    let private = read_key(key)?;
    let signed =
        policy.to_signed(&private, SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis().try_into()?)?;
    fs::write(output, signed).with_context(|| format!("cannot write {}", output.display()))?;
    terminal::print(&format!("Wrote {}: {}\n", output.display(), policy.id()))
}
