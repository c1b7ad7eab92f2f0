//! From faults to a verdict. The steps have a file each: actions, inheritance, confirmation and follow-ups.

use itertools::Itertools;

use super::actions::{Actions, Occasion, Outcome};
use super::confirm::Confirmation;
use super::follow_ups::drop_follow_ups;
use super::{Answers, Engine, Finding, Leniency, Mode, Verdict};
use crate::model::{JudgedKind, Metadata, ObjectRef, Path};
use crate::rules::{Action, Check, Doubt, Fault, Rule, Severity};

/// Collects the verdict on one object.
pub(super) struct VerdictBuilder<'a> {
    engine: Engine<'a>,
    occasion: Occasion<'a>,
    object: &'a Metadata,
    actions: Actions<'a>,
    confirmation: Confirmation<'a>,
    verdict: Verdict,
}

impl<'a> VerdictBuilder<'a> {
    pub(super) fn new(
        engine: Engine<'a>,
        occasion: Occasion<'a>,
        kind: JudgedKind,
        object: &'a Metadata,
    ) -> Self {
        let actions = Actions::for_object(&engine, occasion, kind, object);
        Self {
            engine,
            occasion,
            object,
            actions,
            confirmation: Confirmation::default(),
            verdict: Verdict::default(),
        }
    }

    /// Lets no denial rest on a cache unless `answers` confirm it.
    pub(super) fn confirming_with(self, answers: &'a Answers) -> Self {
        Self { confirmation: Confirmation::by(self.engine.catalog.is_cache().then_some(answers)), ..self }
    }

    /// Adds what the rules found in the object. `leniency` is asked about each fault that would deny.
    pub(super) fn add_check(
        &mut self,
        mut check: Check<'_>,
        leniency: impl FnMut(&Fault) -> Option<Leniency>,
    ) {
        self.add_faults(std::mem::take(&mut check.faults), leniency);
        if check.budget.is_exhausted() {
            let message = "takes too much work to check; shorten its lists or split it into several objects";
            check.report(Rule::LimitExceeded, Path::SPEC, message);
            self.add_faults(check.faults, |_| None);
        }
        self.add_doubts(check.doubts);
        drop_follow_ups(&mut self.verdict.findings, self.object);
    }

    /// Adds faults of the object.
    pub(super) fn add_faults(
        &mut self,
        faults: Vec<Fault>,
        leniency: impl FnMut(&Fault) -> Option<Leniency>,
    ) {
        let outcomes = Vec::from_iter(faults.iter().map(|it| self.actions.outcome(it.rule, it.severity)));
        self.add(faults.into_iter().zip(outcomes), None, leniency);
    }

    /// Adds the faults that the write introduces in another object.
    pub(super) fn add_dependent(
        &mut self,
        kind: JudgedKind,
        object: &Metadata,
        faults: Vec<Fault>,
        leniency: Option<Leniency>,
    ) {
        let actions = Actions::for_object(&self.engine, self.occasion, kind, object);
        let outcomes = Vec::from_iter(faults.iter().map(|it| actions.outcome(it.rule, it.severity)));
        self.add(faults.into_iter().zip(outcomes), Some(&ObjectRef::to(kind.kind(), object)), |_| leniency);
    }

    /// Asks about those of `doubts` whose rule could deny.
    pub(super) fn add_doubts(&mut self, doubts: Vec<Doubt>) {
        for doubt in doubts.into_iter().filter(|doubt| self.actions.could_deny(doubt.rule)) {
            self.confirmation.confirm_doubt(doubt);
        }
    }

    fn add(
        &mut self,
        faults: impl Iterator<Item = (Fault, Outcome<'a>)>,
        dependent: Option<&ObjectRef>,
        mut leniency: impl FnMut(&Fault) -> Option<Leniency>,
    ) {
        let mut unlisted = Vec::<Finding>::new();
        for (fault, outcome) in faults {
            let Some(action) = self.action_of(fault.rule, outcome) else { continue };
            let leniency = if action == Action::Deny { leniency(&fault) } else { None };
            if action == Action::Deny && leniency.is_none() && !self.confirmation.confirms(&fault) {
                continue;
            }
            let Fault { rule, path, message, .. } = fault;
            let is_like = |it: &&mut Finding| (it.rule, it.action, it.leniency) == (rule, action, leniency);
            let finding = |message| Finding {
                rule,
                action,
                leniency,
                dependent: dependent.cloned(),
                path,
                message,
                count: 1,
            };
            match (message, unlisted.iter_mut().find(is_like)) {
                (Some(message), _) => self.push(finding(message)),
                (None, Some(counted)) => counted.count += 1,
                (None, None) => unlisted.push(finding(String::new())),
            }
        }
        for counted in unlisted {
            self.push(Finding {
                message: format!("and {} more, too many to list", counted.count),
                ..counted
            });
        }
    }

    /// The action, or `None` if the rule is off or an exemption lifts it.
    fn action_of(&mut self, rule: Rule, outcome: Outcome<'_>) -> Option<Action> {
        match outcome {
            Outcome::Act(action) => Some(action).filter(|action| *action != Action::Off),
            Outcome::Exempt(reason) => {
                if !self.verdict.exempted.iter().any(|(lifted, _)| *lifted == rule) {
                    self.verdict.exempted.push((rule, reason.into()));
                }
                None
            }
        }
    }

    /// Adds a finding whose action is still the one that it would have without its leniency.
    fn push(&mut self, mut finding: Finding) {
        if finding.action == Action::Deny && self.occasion.mode(&self.engine) == Mode::Audit {
            finding.leniency.get_or_insert(Leniency::AuditMode);
        }
        if let Some(dependent) = &finding.dependent {
            finding.message = format!("in {dependent}, which depends on this object: {}", finding.message);
        }
        if let Some(leniency) = finding.leniency {
            (finding.action, finding.message) = (Action::Warn, format!("{} ({leniency})", finding.message));
        }
        self.verdict.findings.push(finding);
    }

    pub(super) fn finish(mut self) -> Verdict {
        const RULE: Rule = Rule::CheckUnavailable;
        let rules = self.confirmation.unconfirmed().iter().join(", ");
        if !rules.is_empty()
            && let Some(action) = self.action_of(RULE, self.actions.outcome(RULE, Severity::Usual))
        {
            let message =
                format!("could not check {rules}: the API server did not answer in time; try again");
            let path = Path::SPEC.into();
            self.push(Finding {
                rule: RULE,
                action,
                leniency: None,
                dependent: None,
                path,
                message,
                count: 1,
            });
        }
        self.verdict.findings.sort_by_key(|finding| finding.rule);
        Verdict { questions: self.confirmation.into_queries(), ..self.verdict }
    }
}
