//! What rules work with, and what they report into.

use std::fmt::Display;

use strum::EnumCount;

use super::extent::Entries;
use super::{Action, Extent, LiveQuery, Lookup, Rule, Settings};
use crate::budget::Budget;
use crate::catalog::{Catalog, State};
use crate::model::{Choice, Moment, Vocabulary};
use crate::text::{Dictionary, Listed, Quoted, Suggestion, Text};

/// Findings of one rule that are spelt out. Further ones are only counted.
const LISTED_FINDINGS: usize = 2_000;
/// Findings of one rule that get a "did you mean". An answer shows fewer still.
const SUGGESTIONS: usize = 20;

/// One fault.
#[derive(Clone, Debug)]
pub struct Fault {
    /// The rule that it breaks.
    pub rule: Rule,
    /// The field, such as `spec.rules[3].verbs[1]`.
    pub path: String,
    /// What is wrong and how to mend it. It names no position, as entries move.
    pub message: String,
    /// What makes it the same fault in an older version of the object, where the message does not.
    pub identity: Option<String>,
    /// How much it is about.
    pub extent: Extent,
    /// How it departs from its rule's usual action.
    pub severity: Severity,
    /// What must be confirmed before it may deny.
    pub basis: Vec<LiveQuery>,
}

/// How a finding departs from its rule's usual action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// It does not.
    Usual,
    /// It has this action, unless the rule is configured.
    ByDefault(Action),
    /// It is harmless where it stands, so it never denies.
    Harmless,
}

/// A rule may have missed something, because the catalog is known to be out of date.
#[derive(Clone, Debug)]
pub struct Doubt {
    /// The rule.
    pub rule: Rule,
    /// What would settle it.
    pub lookup: Lookup,
    /// Whether the last known state may stand in if the API server is away.
    pub is_tolerable: bool,
}

/// The run of the rules over one object.
pub struct Check<'a> {
    /// What is forbidden, built-in and turned off.
    pub settings: &'a Settings,
    /// The other objects.
    pub catalog: &'a Catalog,
    /// The time of the review.
    pub now: Moment,
    /// The work that is left.
    pub budget: &'a Budget,
    /// What was found.
    pub faults: Vec<Fault>,
    /// What may have been missed.
    pub doubts: Vec<Doubt>,
    counts: [usize; Rule::COUNT],
}

impl<'a> Check<'a> {
    /// A run that has found nothing yet.
    pub fn new(settings: &'a Settings, catalog: &'a Catalog, now: Moment, budget: &'a Budget) -> Self {
        Self { settings, catalog, now, budget, faults: Vec::new(), doubts: Vec::new(), counts: [0; _] }
    }

    /// Whether every rule ran to its end, and none found or doubted anything.
    pub fn is_clean(&self) -> bool {
        self.faults.is_empty() && self.doubts.is_empty() && !self.budget.is_exhausted()
    }

    /// How many findings of `rule` were counted but not spelt out.
    pub fn unlisted(&self, rule: Rule) -> usize {
        self.count(rule).saturating_sub(LISTED_FINDINGS)
    }

    /// Reports a fault. Path and message become text only if it is going to be listed.
    pub fn report(&mut self, rule: Rule, path: impl Display, message: impl Display) -> Reported<'_> {
        if !self.runs(rule) {
            return Reported(None);
        }
        if let Some(count) = self.counts.get_mut(rule as usize) {
            *count += 1;
        }
        if self.unlisted(rule) > 0 {
            return Reported(None);
        }
        Reported(Some(self.faults.push_mut(Fault {
            rule,
            path: path.to_string(),
            message: message.to_string(),
            identity: None,
            extent: Extent::Once(Entries::All),
            severity: Severity::Usual,
            basis: Vec::new(),
        })))
    }

    fn count(&self, rule: Rule) -> usize {
        self.counts.get(rule as usize).copied().unwrap_or_default()
    }

    /// Whether `rule` is on. Only costly rules need to ask.
    pub(super) fn runs(&self, rule: Rule) -> bool {
        self.settings.action(rule) != Action::Off
    }

    /// The word to suggest in the next finding of `rule`, unless it has had its share.
    pub(super) fn suggest<'d>(&self, rule: Rule, words: &'d Dictionary, written: &str) -> Suggestion<'d> {
        if self.count(rule) < SUGGESTIONS { words.nearest(written) } else { Suggestion(None) }
    }

    /// Reports `choice` unless it is one of its words. `what` is the field's name.
    pub(super) fn require_known<T: Vocabulary>(
        &mut self,
        rule: Rule,
        path: impl Display,
        what: &str,
        choice: &Choice<T>,
    ) {
        let Choice::Other(written) = choice else { return };
        let words = Listed::first(usize::MAX, T::VARIANTS.iter().map(|word| Quoted(word)));
        let message = format_args!("{} is not a valid {what}; use one of {words}", Quoted(written));
        self.report(rule, path, message);
    }

    /// Notes that finding nothing under `rule` depends on the objects of `lookup`.
    pub(super) fn relies_on(&mut self, rule: Rule, lookup: Lookup) {
        self.doubt(rule, lookup, false);
    }

    /// As [`Self::relies_on`], where other rules keep the objects from going bad unseen.
    pub(super) fn prefers_fresh(&mut self, rule: Rule, lookup: Lookup) {
        let has_been_loaded = self.catalog.state(lookup.kind) == State::Stale;
        self.doubt(rule, lookup, has_been_loaded);
    }

    fn doubt(&mut self, rule: Rule, lookup: Lookup, is_tolerable: bool) {
        let is_new = || !self.doubts.iter().any(|doubt| doubt.rule == rule && doubt.lookup == lookup);
        if matches!(self.catalog.state(lookup.kind), State::Loading | State::Stale) && is_new() {
            self.doubts.push(Doubt { rule, lookup, is_tolerable });
        }
    }
}

/// The finding that was just reported, to say more about.
pub struct Reported<'a>(Option<&'a mut Fault>);

impl Reported<'_> {
    fn with(mut self, change: impl FnOnce(&mut Fault)) -> Self {
        if let Some(finding) = &mut self.0 {
            change(finding);
        }
        self
    }

    pub(super) fn identified_by(self, identity: impl Display) -> Self {
        self.with(|finding| finding.identity = Some(identity.to_string()))
    }

    pub(super) fn granting<const N: usize>(
        self,
        verbs: &[Text],
        targets: impl FnOnce() -> [Entries; N],
    ) -> Self {
        self.spanning(|| Extent::Grant { verbs: Entries::of(verbs), targets: targets().into() })
    }

    pub(super) fn spanning(self, extent: impl FnOnce() -> Extent) -> Self {
        self.with(|finding| finding.extent = extent())
    }

    pub(super) fn severity(self, severity: Severity) -> Self {
        self.with(|finding| finding.severity = severity)
    }

    pub(super) fn resting_on(self, questions: impl IntoIterator<Item: Into<LiveQuery>>) -> Self {
        self.with(|finding| finding.basis.extend(questions.into_iter().map(Into::into)))
    }
}
