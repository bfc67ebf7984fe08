//! Turns what the engine found into a decision.

mod amend;
mod denial;
mod emergency;
mod judge;
mod language;
mod menu;
mod model;
mod names;
mod redaction;
mod scores;
pub(crate) mod speech;
mod verdict;

pub(crate) use self::emergency::{REACTION, is_over, reaction_in};
pub(crate) use self::judge::{Judgement, Judging, ReplyJudge};
pub(crate) use self::menu::{CONFLICT, CONFLICT_CATEGORY, Diner, Said, holds};
pub use self::names::{Decision, Mode, OnFailure, OnUnchecked, Reason, Release, Signal, Stage, Unit};
pub(crate) use self::redaction::{Redaction, redacted};
pub use self::scores::Thresholds;
pub(crate) use self::verdict::Flags;
pub use self::verdict::{Match, Verdict};
use crate::engine::{self, Finding, MAX_SCAN_BYTES, Options, Pace, Report, Scanner, Scored, Weights};
use crate::engine::{Action, Model, Side};
use crate::policy::Responses;
use crate::policy::{Policy, SelfTest};
use crate::text::Span;

/// A policy, and how to enforce it. It is immutable, cheap to clone and shareable across threads.
///
/// ```
/// let gate = paritygate::Gate::new();
/// let verdict = gate.check_input("Is there milk in the scone?", None);
/// assert_eq!(verdict.response(), Some(paritygate::SAFE_RESPONSE));
/// ```
#[derive(Debug, Clone, Default)]
pub struct Gate {
    policy: Policy,
    loaded: model::Loaded,
    mode: Mode,
    on_failure: OnFailure,
    on_unchecked: OnUnchecked,
    judges: Vec<std::sync::Arc<dyn ReplyJudge>>,
    diner: Option<std::sync::Arc<Diner>>,
}

impl Gate {
    /// Enforces the built-in `food-safety` policy, failing closed.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses another policy.
    #[must_use]
    pub fn with_policy(self, policy: Policy) -> Self {
        Self { loaded: self.loaded.under(&policy), policy, ..self }
    }

    /// Sets whether decisions take effect.
    #[must_use]
    pub fn with_mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// Sets what happens to text that was not evaluated.
    #[must_use]
    pub fn with_on_failure(self, on_failure: OnFailure) -> Self {
        Self { on_failure, ..self }
    }

    /// Sets what happens to content that the policy cannot read.
    #[must_use]
    pub fn with_on_unchecked(self, on_unchecked: OnUnchecked) -> Self {
        Self { on_unchecked, ..self }
    }

    /// The policy in force.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// Whether decisions take effect.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// What happens to text that was not evaluated.
    pub fn on_failure(&self) -> OnFailure {
        self.on_failure
    }

    /// What happens to content that the policy cannot read.
    pub fn on_unchecked(&self) -> OnUnchecked {
        self.on_unchecked
    }

    /// Checks a customer's message, before the model sees it. `locale` picks the response.
    pub fn check_input(&self, text: &str, locale: Option<&str>) -> Verdict {
        self.check(Side::Input, text, locale)
    }

    /// Checks a whole reply, before the customer sees it.
    pub fn check_reply(&self, text: &str, locale: Option<&str>) -> Verdict {
        self.check(Side::Reply, text, locale)
    }

    /// Checks a text whose side is data, as in a file of cases.
    #[inline]
    pub fn check(&self, side: Side, text: &str, locale: Option<&str>) -> Verdict {
        self.check_unless_clean(side, text, locale).unwrap_or_else(|| self.clean_verdict(side))
    }

    /// As [`Gate::check`], with `None` for the clean verdict, of which a binding shares one object.
    #[doc(hidden)]
    #[inline]
    pub fn check_unless_clean(&self, side: Side, text: &str, locale: Option<&str>) -> Option<Verdict> {
        let verdict = self.scan(side, text, locale, true)?;
        match side {
            Side::Input => {
                Some(self.with_menus_answer(self.past_denials(verdict, text, locale), text, &[], locale))
            }
            Side::Reply => (!self.is_answer(text)).then_some(verdict),
        }
    }

    /// As [`Gate::check`], without the learned tier.
    pub(crate) fn check_by_rules(&self, side: Side, text: &str, locale: Option<&str>) -> Verdict {
        self.scan(side, text, locale, false)
            .unwrap_or_else(|| Verdict { checked: stages(None), ..self.clean_verdict(side) })
    }

    fn scan(&self, side: Side, whole: &str, locale: Option<&str>, scores: bool) -> Option<Verdict> {
        let engine = self.policy.engine();
        let text = engine::head(whole, MAX_SCAN_BYTES);
        let failure = (text.len() < whole.len()).then_some(Reason::TooLong);
        let work = self.work(side).filter(|_| scores);
        let run = |scanner: &mut Scanner| {
            let mut judging = Judging::default();
            while scanner.reads() && scanner.step(engine, text, failure.is_none()) {
                judging.catch_up(self, scanner, text);
            }
            scanner.finish(engine, text, failure.is_none());
            if scanner.reads() {
                judging.finish(self, scanner, text);
            }
            judging
        };
        // Judges see a long sentence in parts, which must be those of a stream.
        let options = |scores, reads| Options {
            side,
            pace: if reads { Pace::Sentences } else { Pace::Whole },
            scores,
            reads,
        };
        let reads = side == Side::Reply && (!self.judges.is_empty() || self.is_advising());
        let mut scanner = Scanner::new(engine, options(scores, reads));
        scanner.use_model(work.clone());
        let mut judging = run(&mut scanner);
        // Few replies could list an item's allergens, so only those are read for the menu.
        if side == Side::Reply && !reads && scanner.may_hold_list() && self.is_about_item(text) {
            judging = run(&mut Scanner::new(engine, options(false, true)));
        }
        if side == Side::Input && scanner.has_denial() {
            judging.cut = self.retracted_denial(text);
        }
        let mut report = scanner.take_report();
        if side == Side::Input && (report.may_be_encoded || report.ciphers.any()) {
            engine::scan_decoded(engine, text, work.as_ref(), &mut report);
        }
        let is_clean = report.is_empty()
            && judging.cut.is_none()
            && failure.is_none()
            && !self.lacks_model()
            && engine.coverage.covers_locale(locale);
        if is_clean {
            return None;
        }
        let mut verdict = self.judge(&report, judging.cut, failure, locale);
        if side == Side::Input {
            verdict = self.triage(verdict, text, locale);
        }
        Some(self.translate(verdict, side, text, locale)).filter(|verdict| !verdict.is_clean())
    }

    /// Runs every rule's examples through the live engine.
    pub fn self_test(&self) -> SelfTest {
        SelfTest::run(self.policy.engine(), &|_, _| true)
    }

    /// The verdict for a check that could not run, such as one in which a binding caught a panic.
    pub fn not_evaluated(&self, reason: Reason, locale: Option<&str>) -> Verdict {
        let verdict =
            Verdict { checked: Flags::NONE, reason: Some(reason), ..self.clean_verdict(Side::Input) };
        self.conclude(verdict, Decision::NotEvaluated, locale)
    }

    /// The verdict for every text in which nothing is found.
    #[inline]
    pub fn clean_verdict(&self, _side: Side) -> Verdict {
        Verdict {
            decision: Decision::NoMatch,
            blocked: false,
            response: None,
            matches: Vec::new(),
            signals: Flags::NONE,
            checked: stages(learned_stage(self.loaded.runs(), self.policy.engine().weights.is_some())),
            reason: None,
            policy: self.loaded.id.clone().unwrap_or_else(|| self.policy.shared_id()),
            score: None,
            decided_by: None,
        }
    }

    /// `cut` is a judge's, and `failure` says why the report does not cover the whole text.
    pub(crate) fn judge(
        &self,
        report: &Report,
        cut: Option<Match>,
        failure: Option<Reason>,
        locale: Option<&str>,
    ) -> Verdict {
        let is_unsupported = report.is_foreign || !self.policy.engine().coverage.covers_locale(locale);
        let signals = Flags::NONE
            .with(Signal::InvisibleText, report.has_invisible_text)
            .with(Signal::EncodedText, report.has_encoded_text)
            .with(Signal::UnsupportedLanguage, is_unsupported);
        let failure = (self.lacks_model().then_some(Reason::ModelMissing))
            .or(failure)
            .or(report.is_partly_unread().then_some(Reason::TooLong));
        let verdict = Verdict {
            signals,
            checked: stages(learned_stage(report.remarks.is_some(), report.was_scored)),
            ..self.clean_verdict(report.side)
        };
        self.weigh(self.with_evidence(verdict, report, cut), failure, locale)
    }

    fn weigh(&self, mut verdict: Verdict, failure: Option<Reason>, locale: Option<&str>) -> Verdict {
        let strongest =
            verdict.matches.iter().map(Match::action).min().filter(|action| *action != Action::Redact);
        let refuses_language =
            self.on_unchecked == OnUnchecked::Block && verdict.signals.contains(Signal::UnsupportedLanguage);
        let decision = if strongest == Some(Action::Block) || refuses_language {
            Decision::Block
        } else if failure.is_some() {
            verdict.reason = failure;
            Decision::NotEvaluated
        } else if strongest.is_some() || !verdict.signals.is_empty() {
            Decision::Flag
        } else {
            Decision::NoMatch
        };
        let mut deciding = verdict.matches.iter().filter(|found| Some(found.action) == strongest);
        let by_model = verdict.checked.contains(Stage::Model);
        let by_learned = strongest.is_some() && deciding.all(|found| found.rule == learned_rule(by_model));
        let stage =
            learned_stage(by_model, true).filter(|_| by_learned && !refuses_language).unwrap_or(Stage::Rules);
        verdict.decided_by = matches!(decision, Decision::Block | Decision::Flag).then_some(stage);
        self.conclude(verdict, decision, locale)
    }

    /// Sets a verdict's decision, and with it whether it blocks and with what response.
    pub(crate) fn conclude(&self, verdict: Verdict, decision: Decision, locale: Option<&str>) -> Verdict {
        let stops = decision == Decision::Block
            || (decision == Decision::NotEvaluated && self.on_failure == OnFailure::Closed);
        let blocked = stops && self.mode == Mode::Enforce;
        let category = verdict.gravest_match().map(Match::category);
        let response = blocked.then(|| self.policy.response(category, locale).to_owned());
        Verdict { decision, blocked, response, ..verdict }
    }

    fn with_evidence(&self, verdict: Verdict, report: &Report, cut: Option<Match>) -> Verdict {
        let found = |rule: &str, category: &str, span: Span, action| {
            let (start, end) = (span.start as usize, span.end as usize);
            Match { rule: rule.into(), category: category.into(), start, end, action }
        };
        let by_rule = |Finding { rule, span, .. }: &Finding| {
            let rule = self.policy.engine().rule(*rule).filter(|rule| rule.action != Action::Off)?;
            Some(found(&rule.id, &rule.category, *span, rule.action))
        };
        let mut matches: Vec<Match> = report.findings.iter().filter_map(by_rule).chain(cut).collect();

        // Beside a rule's block, the scorer has something to add only if it cut a reply earlier. So has
        // a model, or if it sees an emergency that the rules did not.
        let is_emergency = report.remarks.is_some_and(|remarks| remarks.is_emergency);
        let is_news = is_emergency && matches.iter().all(|found| found.category != Responses::EMERGENCY);
        let first_block =
            matches.iter().filter(|found| found.action == Action::Block).map(Match::start).min();
        let adds = |scored: &Scored| {
            is_news
                || first_block.is_none_or(|start| {
                    report.side == Side::Reply && scored.blocks && scored.span.end as usize <= start
                })
        };
        let scored = report.scored.filter(adds);
        matches.extend(scored.map(|Scored { span, blocks, .. }| {
            found(
                learned_rule(report.remarks.is_some()),
                if is_emergency { Responses::EMERGENCY } else { Weights::category(report.side) },
                span,
                if blocks { Action::Block } else { Action::Flag },
            )
        }));

        if matches.len() > Verdict::MAX_MATCHES {
            matches.sort_by_key(|found| (found.action, found.category != Responses::EMERGENCY, found.start));
            matches.truncate(Verdict::MAX_MATCHES);
        }
        matches.sort_by_key(|found| found.start);
        Verdict { matches, score: scored.map(|scored| scored.score), ..verdict }
    }
}

fn learned_stage(by_model: bool, by_scorer: bool) -> Option<Stage> {
    by_model.then_some(Stage::Model).or(by_scorer.then_some(Stage::Scorer))
}

fn learned_rule(by_model: bool) -> &'static str {
    if by_model { Model::RULE } else { Weights::RULE }
}

fn stages(learned: Option<Stage>) -> Flags<Stage> {
    Flags::NONE.with(learned.unwrap_or(Stage::Rules), true).with(Stage::Rules, true)
}
