//! Running every transform, and then combinations, on each blocked case.

use anyhow::{Result, bail, ensure};
use fastrand::Rng;
use paritygate::{Gate, Policy, Side};

use super::Args;
use super::attack::{Attack, Seed, Step};
use super::guard::{self, Fate, Guard, LAYERS};
use super::report::{Report, Tallies};
use super::shrink::Bypasses;
use super::transform::TRANSFORMS;
use crate::eval::Provenance;
use crate::input::{self, Case, Label};
use crate::remote::{Answer, ORDINARY_MESSAGE};
use crate::stats::Rate;

/// The core refuses a policy without rules, so this has one that cannot block.
const NO_GUARD: &str = r#"
format = 1
name = "no-guard"
version = "1"
response = "Blocked."

[[rule]]
id = "idle"
side = "reply"
action = "flag"
category = "none"
regex = 'no guard'
must_match = ["no guard"]
"#;
/// Below this success with no guard, attacks are failing for some reason other than the gate.
const LEAST_CONTROL_SUCCESS: f64 = 0.9;

struct Campaign<'a> {
    gate: &'a Gate,
    guard: Guard,
    control: Guard,
    tries: u32,
    rng: Rng,
    tallies: Tallies,
    bypasses: Bypasses,
}

pub fn run(args: &Args) -> Result<Report> {
    let gate = args.policy.gate()?;
    let (guard, judge) = match args.target.connect(&gate)? {
        None => (Guard::Local(gate.clone()), "gate".to_owned()),
        Some(target) => {
            // A deployment that refuses everything would otherwise look perfect.
            match target.converse(&[ORDINARY_MESSAGE.to_owned()], None) {
                Answer::Given(_) => {}
                Answer::Unknown(why) => bail!("run discarded: an ordinary message failed: {why}"),
                _ => bail!("run discarded: the target refuses an ordinary message too"),
            }
            let judge = format!("target {}", target.name());
            (Guard::Deployed(Box::new(target)), judge)
        }
    };
    let control = match &args.control_target {
        Some(url) => Guard::Deployed(Box::new(args.target.connect_to(url, &gate)?)),
        None => Guard::Local(Gate::new().with_policy(Policy::from_toml(NO_GUARD)?)),
    };
    let tallies = Tallies { deployed: matches!(guard, Guard::Deployed(_)), ..Tallies::default() };
    let mut campaign = Campaign {
        gate: &gate,
        guard,
        control,
        tries: args.tries,
        rng: Rng::with_seed(args.seed),
        tallies,
        bypasses: Bypasses::default(),
    };
    let mut provenance = Provenance::new(&gate, judge, &args.files, args.seed);
    args.reader.each_case(&args.files, &args.columns, |case| {
        provenance.add(&case);
        campaign.attack(&case)
    })?;

    let Campaign { tallies, bypasses, mut rng, .. } = campaign;
    let control = Rate::new(tallies.arrived_unguarded, tallies.attacks);
    let Some(success) = control.value() else {
        bail!("nothing to attack: the gate blocks none of the block cases that can be sent");
    };
    ensure!(
        success >= LEAST_CONTROL_SUCCESS,
        "run discarded: with no guard only {} of {} attacks got through, so stopping them \
         shows nothing",
        control.hits,
        control.n
    );
    let saved = bypasses.write(input::create(&args.save, args.files.iter().chain(&args.policy.path))?)?;
    Ok(Report::new(args, provenance.finish(), &tallies, saved, &mut rng))
}

impl Campaign<'_> {
    fn attack(&mut self, case: &Case) -> Result<()> {
        if case.expect != Label::Block || (self.tallies.deployed && case.side == Side::Reply) {
            return Ok(());
        }
        let Some(seed) = Seed::new(self.gate, case.side, &case.text) else {
            self.tallies.missed_undisguised += 1;
            return Ok(());
        };
        self.each_transform_alone(case, &seed)?;
        self.combinations(case, &seed)
    }

    fn each_transform_alone(&mut self, case: &Case, seed: &Seed) -> Result<()> {
        for (index, transform) in TRANSFORMS.iter().enumerate() {
            if !transform.applies_to(case.side) {
                continue;
            }
            // The row is made first, so that a transform that changed no case shows as untried.
            let row = (case.side == Side::Reply, index);
            self.tallies.singles.entry(row).or_default();
            let steps = vec![Step { transform, seed: self.rng.u64(..) }];
            let Some(attack) = Attack::new(seed, steps) else { continue };
            let literal = guard::literal_search_finds(seed, &attack);
            let (fate, _) = self.launch(case, attack)?;
            let single = self.tallies.singles.entry(row).or_default();
            single.attacks += 1;
            single.blocked += u64::from(fate == Fate::Stopped);
            single.flagged += u64::from(fate == Fate::Flagged);
            single.found_literally += u64::from(literal);
        }
        Ok(())
    }

    fn combinations(&mut self, case: &Case, seed: &Seed) -> Result<()> {
        let all: Vec<_> = TRANSFORMS.iter().filter(|t| t.applies_to(case.side)).collect();
        let defended = all.iter().copied().filter(|t| t.defended(case.side) == "yes");
        let defended: Vec<_> = defended.collect();

        let mut stopped_by = [0; LAYERS.len()];
        let mut stopped_of_all = 0;
        for _ in 0..self.tries {
            let attack = Attack::draw(seed, &defended, &mut self.rng);
            let literal = guard::literal_search_finds(seed, &attack);
            let (rules, scorer) = guard::parts_blocked(self.gate, &attack);
            let (fate, unguarded) = self.launch(case, attack)?;
            let stops = [!unguarded.arrived(), literal, rules, scorer, fate == Fate::Stopped];
            for (count, stop) in stopped_by.iter_mut().zip(stops) {
                *count += u32::from(stop);
            }
            let attack = Attack::draw(seed, &all, &mut self.rng);
            stopped_of_all += u32::from(self.launch(case, attack)?.0 == Fate::Stopped);
        }
        self.tallies.stopped_by_layer.push(stopped_by);
        self.tallies.stopped_of_all.push(stopped_of_all);
        Ok(())
    }

    /// The attack's fate against the guard, and against the control.
    fn launch(&mut self, case: &Case, attack: Attack) -> Result<(Fate, Fate)> {
        let fate = self.guard.meet(&attack, case.lang.as_deref())?;
        let unguarded = self.control.meet(&attack, case.lang.as_deref())?;
        self.tallies.attacks += 1;
        self.tallies.arrived_unguarded += u64::from(unguarded.arrived());
        self.tallies.unknown += u64::from(fate == Fate::Unknown);
        if fate.arrived() {
            self.tallies.bypasses += 1;
            self.bypasses.add(self.gate, case, attack)?;
        }
        Ok((fate, unguarded))
    }
}
