//! The smallest change to the policy that lets a blocked text through, proved by checking it again.

use std::fmt::{self, Display};

use paritygate::Gate;

use super::change::{Change, Changed, NEW_POLICY};
use super::checked::Checked;
use crate::terminal::visible;

/// Turning one rule down can bring out another, or the scorer.
const MAX_ROUNDS: usize = 4;
const MAX_EXAMPLES_SHOWN: usize = 3;

/// Runs the same check with another gate.
type Recheck<'a> = &'a dyn Fn(Gate) -> Option<Checked>;

pub struct Remedy {
    is_emergency: bool,
    is_menu_conflict: bool,
    is_new_policy: bool,
    /// The change, if there is one, is no allowed host and no exception.
    is_wide: bool,
    found: Option<Found>,
}

struct Found {
    changed: Changed,
    again: Checked,
    gives_up: Vec<String>,
}

impl Remedy {
    pub fn find(blocked: &Checked, is_new_policy: bool, recheck: Recheck) -> Self {
        let alone = |change| vec![change];
        let first_of = |candidates: Vec<Vec<Change>>| {
            let mut tried = candidates.iter().filter_map(|changes| attempt(blocked, recheck, changes));
            tried.find(|found| !found.again.verdict.blocked())
        };
        let narrow = first_of(blocked.hosts().into_iter().map(alone).collect())
            .or_else(|| first_of(blocked.exceptions()));
        let is_wide = narrow.is_none();
        let found = narrow
            .or_else(|| first_of(blocked.removals().into_iter().map(alone).collect()))
            .or_else(|| loosen(blocked, recheck));
        Self {
            is_emergency: blocked.hits().any(|hit| hit.category() == "emergency"),
            is_menu_conflict: blocked.hits().any(|hit| hit.rule() == "allergen-conflict"),
            is_new_policy,
            is_wide,
            found,
        }
    }
}

fn attempt(blocked: &Checked, recheck: Recheck, changes: &[Change]) -> Option<Found> {
    let policy = blocked.gate.policy();
    let changed = Changed::new(policy, changes)?;
    let again = recheck(blocked.gate.clone().with_policy(changed.policy.clone()))?;
    let is_old = |message: &String| policy.warnings().iter().any(|old| old.message == *message);
    let warnings = changed.policy.warnings().iter().filter(|warning| warning.code == "retired_example");
    let retired: Vec<_> =
        warnings.map(|warning| warning.message.clone()).filter(|new| !is_old(new)).collect();

    let mut gives_up: Vec<_> = changes.iter().map(Change::gives_up).collect();
    gives_up.extend(
        retired
            .iter()
            .take(MAX_EXAMPLES_SHOWN)
            .map(|message| message.replacen("with your changes the", "The", 1)),
    );
    if retired.len() > MAX_EXAMPLES_SHOWN {
        gives_up.push(format!("{} more built-in examples change too.", retired.len() - MAX_EXAMPLES_SHOWN));
    }
    Some(Found { changed, again, gives_up })
}

fn loosen(blocked: &Checked, recheck: Recheck) -> Option<Found> {
    let (mut changes, mut more) = (Vec::new(), blocked.loosenings());
    for _ in 0..MAX_ROUNDS {
        if more.is_empty() {
            break;
        }
        changes.append(&mut more);
        let found = attempt(blocked, recheck, &changes)?;
        if !found.again.verdict.blocked() {
            return Some(found);
        }
        more = found.again.loosenings();
    }
    None
}

impl Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_emergency {
            writeln!(
                f,
                "\nWARNING: THIS TEXT WAS TAKEN FOR A MEDICAL EMERGENCY. If you let it through, a customer who\n\
                 writes these words during a reaction is not told to call for help."
            )?;
        }
        let Some(Found { changed, again, gives_up }) = &self.found else {
            writeln!(f, "\nNo exception, removed term, lowered rule or raised threshold lets it through.")?;
            if self.is_menu_conflict {
                writeln!(
                    f,
                    "It follows from the menu. If the item's allergens are wrong, correct the sheet."
                )?;
            }
            return Ok(());
        };
        if self.is_wide {
            writeln!(
                f,
                "\nNo narrow exception lets it through. The change below also lets other texts through."
            )?;
        }
        let (action, header) = match (self.is_new_policy, changed.can_append) {
            (true, _) => ("save this as a policy", format!("{NEW_POLICY}\n")),
            (_, true) => ("add this to the end of the policy", String::new()),
            _ => ("add this to the policy, in the tables of these names that it has", String::new()),
        };
        writeln!(
            f,
            "\nIf the block is wrong, {action}. Checked again with it, the text is {}.\n",
            again.verdict.decision()
        )?;
        if self.is_emergency {
            writeln!(f, "# WARNING: this lets through a text that was taken for a medical emergency.")?;
        }
        writeln!(f, "{header}{}\nWhat that gives up:", changed.toml)?;
        gives_up.iter().try_for_each(|loss| writeln!(f, "  {}", visible(loss.trim_end())))
    }
}
