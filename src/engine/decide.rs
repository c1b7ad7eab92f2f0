//! From what rules found to what happens: actions, exemptions, inherited faults, confirmation and the mode.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::mem::take;

use strum::VariantArray;

use super::echoes::drop_echoes;
use super::exemption::Exemption;
use super::inherit::Inheritance;
use super::{Answers, Engine, Finding, Leniency, Mode, Origin, Request, Verdict};
use crate::model::{Kind, Metadata, User};
use crate::rules::{Action, Check, Doubt, Fault, LiveQuery, Lookup, Rule, Scope, Severity};

/// Above this many objects of one kind, one list is cheaper than a read of each.
const SINGLE_READS: usize = 8;

/// The verdict on one object, while it is being reached.
pub struct Decision<'a> {
    engine: &'a Engine<'a>,
    kind: Kind,
    object: &'a Metadata,
    origin: Origin<'a>,
    mode: Mode,
    exemptions: Vec<&'a Exemption>,
    /// `None` where the catalog is all there is to know.
    answers: Option<&'a Answers>,
    verdict: Verdict,
    questions: BTreeSet<LiveQuery>,
    unconfirmed: BTreeSet<Rule>,
}

impl<'a> Decision<'a> {
    pub fn of(engine: &'a Engine<'a>, request: &Request<'a>) -> Self {
        let stored = Self::of_stored(engine, request.kind.kind(), request.change.metadata(), request.user);
        Self { origin: request.origin, mode: engine.config.mode, ..stored }
    }

    /// For an audit, which says what enforcement would do whatever the mode.
    pub fn of_stored(engine: &'a Engine<'a>, kind: Kind, object: &'a Metadata, user: Option<&User>) -> Self {
        let applies = |exemption: &&Exemption| exemption.applies(kind, object, user, engine.now);
        Self {
            engine,
            kind,
            object,
            origin: Origin::Cluster,
            mode: Mode::Enforce,
            exemptions: engine.config.exemptions.iter().filter(applies).collect(),
            answers: None,
            verdict: Verdict::default(),
            questions: BTreeSet::new(),
            unconfirmed: BTreeSet::new(),
        }
    }

    /// Lets no denial rest on a cache unless `answers` confirm it.
    pub fn asking(self, answers: &'a Answers) -> Self {
        Self { answers: self.engine.catalog.is_cache().then_some(answers), ..self }
    }

    /// `inheritance` runs the rules on the stored object, so it is called only if something would deny.
    pub fn reach(mut self, mut check: Check<'_>, inheritance: impl FnOnce() -> Inheritance) -> Verdict {
        let mut inheritance = LazyCell::new(inheritance);
        if check.budget.is_exhausted() {
            let message = "takes too much work to check; shorten its lists or split it into several objects";
            check.report(Rule::LimitExceeded, "spec", message);
        }
        for finding in &mut check.faults {
            let Some(action) = self.action(finding.rule, finding.severity) else { continue };
            let leniency = (action == Action::Deny && inheritance.excuses(finding, check.budget))
                .then_some(Leniency::Inherited);
            if action == Action::Warn || leniency.is_some() || self.is_confirmed(finding) {
                self.rule(
                    finding.rule,
                    action,
                    leniency,
                    take(&mut finding.path),
                    take(&mut finding.message),
                    1,
                );
            }
        }
        self.count_unlisted(&check);
        check.doubts.into_iter().for_each(|doubt| self.weigh(doubt));
        self.admit_to_unconfirmed();
        self.finish()
    }

    /// What a finding of `rule` leads to, or `None` if it is off or exempt.
    fn action(&mut self, rule: Rule, severity: Severity) -> Option<Action> {
        let settings = &self.engine.config.settings;
        let is_strict = rule == Rule::UnknownField
            && matches!(self.origin, Origin::Files { .. })
            && self.kind != Kind::FunctionResource;
        let action = match if is_strict { Severity::ByDefault(Action::Deny) } else { severity } {
            Severity::Usual => settings.action(rule),
            Severity::ByDefault(action) => settings.actions.get(&rule).copied().unwrap_or(action),
            Severity::Harmless => settings.action(rule).max(Action::Warn),
        };
        let Some(exemption) = self.exemption(rule) else {
            return Some(action).filter(|it| *it != Action::Off);
        };
        if !self.verdict.exempted.iter().any(|(lifted, _)| *lifted == rule) {
            self.verdict.exempted.push((rule, exemption.reason.clone()));
        }
        None
    }

    fn exemption(&self, rule: Rule) -> Option<&'a Exemption> {
        self.exemptions.iter().copied().find(|exemption| exemption.lifts(rule))
    }

    fn rule(
        &mut self,
        rule: Rule,
        action: Action,
        leniency: Option<Leniency>,
        path: String,
        mut message: String,
        count: usize,
    ) {
        let leniency =
            leniency.or((action == Action::Deny && self.mode == Mode::Audit).then_some(Leniency::AuditMode));
        if let Some(leniency) = leniency {
            message = format!("{message} ({leniency})");
        }
        let action = if leniency.is_some() { Action::Warn } else { action };
        self.verdict.findings.push(Finding {
            rule,
            action,
            leniency,
            dependent: None,
            path: crate::model::FieldPath::parse(&path),
            message,
            count,
        });
    }

    fn is_open(&self, question: &LiveQuery) -> bool {
        self.answers.is_some_and(|answers| !answers.settle(question))
    }

    fn is_confirmed(&mut self, finding: &Fault) -> bool {
        let open = Vec::from_iter(finding.basis.iter().filter(|question| self.is_open(question)).cloned());
        let is_confirmed = open.is_empty();
        if !is_confirmed {
            self.unconfirmed.insert(finding.rule);
            self.questions.extend(open);
        }
        is_confirmed
    }

    /// Findings that were only counted cannot be compared with the stored object's, so none is inherited.
    fn count_unlisted(&mut self, check: &Check<'_>) {
        for &rule in Rule::VARIANTS.iter().filter(|rule| check.unlisted(**rule) > 0) {
            // One object's findings of one rule all have one severity.
            let severity =
                check.faults.iter().find(|it| it.rule == rule).map_or(Severity::Usual, |it| it.severity);
            let count = check.unlisted(rule);
            if let Some(action) = self.action(rule, severity).filter(|_| !self.unconfirmed.contains(&rule)) {
                self.rule(
                    rule,
                    action,
                    None,
                    "spec".into(),
                    format!("and {count} more, too many to list"),
                    count,
                );
            }
        }
    }

    fn weigh(&mut self, Doubt { rule, lookup, is_tolerable }: Doubt) {
        let question = lookup.into();
        let could_deny =
            self.engine.config.settings.action(rule) == Action::Deny && self.exemption(rule).is_none();
        if could_deny && self.is_open(&question) {
            self.questions.insert(question);
            self.unconfirmed.extend((!is_tolerable).then_some(rule));
        }
    }

    fn admit_to_unconfirmed(&mut self) {
        if self.unconfirmed.is_empty() {
            return;
        }
        let rules = Vec::from_iter(self.unconfirmed.iter().map(|rule| rule.id())).join(", ");
        let message = format!("could not check {rules}: the API server did not answer in time; try again");
        if let Some(action) = self.action(Rule::CheckUnavailable, Severity::Usual) {
            self.rule(Rule::CheckUnavailable, action, None, "spec".into(), message, 1);
        }
    }

    fn finish(mut self) -> Verdict {
        drop_echoes(&mut self.verdict.findings, self.object);
        self.verdict.findings.sort_by_key(|finding| finding.rule);
        let is_single_read = |question: &LiveQuery, kind| matches!(question, LiveQuery::Read(Lookup { kind: read, scope: Scope::Named(_) }) if *read == kind);
        for &kind in Kind::VARIANTS {
            if self.questions.iter().filter(|question| is_single_read(question, kind)).count() > SINGLE_READS
            {
                self.questions.retain(|question| !is_single_read(question, kind));
                self.questions.insert(Lookup::all(kind).into());
            }
        }
        Verdict { questions: self.questions.into_iter().collect(), ..self.verdict }
    }
}
