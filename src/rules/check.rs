//! What rules work with, and what they report into.

use std::fmt::Display;

use strum::EnumCount;

use super::{Action, Fault, LiveQuery, Lookup, Rule, Settings, Severity};
use crate::budget::Budget;
use crate::catalog::{Catalog, State};
use crate::model::{Choice, FieldPath, Moment, Path, Vocabulary};
use crate::text::{Dictionary, Listed, Quoted, Suggestion, Text};

/// The faults of one rule that get a message. Further ones are judged like the others, but an answer only counts them.
const LISTED_FAULTS: usize = 2_000;
/// The faults of one rule that get a "did you mean".
const SUGGESTIONS: usize = 20;
/// The cost of a fault, apart from its text. It is far above the time that one takes, so that it bounds their memory.
const FAULT_COST: usize = 80;
const BYTES_PER_STEP: usize = 4;

/// A rule may have missed something, because the catalog may be out of date.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Doubt {
    pub rule: Rule,
    /// What would settle it.
    pub lookup: Lookup,
    /// Whether the last known state may be used if the API server does not answer.
    pub is_tolerable: bool,
}

/// One run of the rules over one object.
pub(crate) struct Check<'a> {
    /// What is forbidden, built-in and turned off.
    pub settings: &'a Settings,
    /// The other objects.
    pub catalog: &'a Catalog,
    /// The time of the review.
    pub now: Moment,
    /// The work that is left.
    pub budget: &'a Budget,
    /// While dependents are checked: the sorted names of the objects that an unprivileged requester is writing.
    pub untrusted: &'a [Text],
    /// What was found.
    pub faults: Vec<Fault>,
    /// What may have been missed.
    pub doubts: Vec<Doubt>,
    counts: [u32; Rule::COUNT],
}

impl<'a> Check<'a> {
    /// A run that has found nothing yet.
    pub(crate) fn new(settings: &'a Settings, catalog: &'a Catalog, now: Moment, budget: &'a Budget) -> Self {
        let (faults, doubts) = (Vec::new(), Vec::new());
        Self { settings, catalog, now, budget, untrusted: &[], faults, doubts, counts: [0; _] }
    }

    /// Returns true if every rule ran to its end, and none found or doubted anything.
    pub(crate) fn is_clean(&self) -> bool {
        self.faults.is_empty() && self.doubts.is_empty() && !self.budget.is_exhausted()
    }

    /// Reports a fault. If an update could swap one bad value for another, name the value with [`Reported::about`].
    pub(crate) fn report(
        &mut self,
        rule: Rule,
        path: impl Into<FieldPath>,
        message: impl Display,
    ) -> Reported<'_> {
        let budget = self.budget;
        if !self.runs(rule) || budget.is_exhausted() && rule != Rule::LimitExceeded {
            return Reported { fault: None, budget };
        }
        if let Some(count) = self.counts.get_mut(rule as usize) {
            *count += 1;
        }
        let path = path.into();
        let _ = budget.spend(FAULT_COST + path.fields().map(Text::len).sum::<usize>() / BYTES_PER_STEP);
        let message = (self.count(rule) <= LISTED_FAULTS).then(|| message.to_string());
        let (about, basis) = (Vec::new(), Vec::new());
        let fault = Fault {
            rule,
            path,
            message,
            about,
            is_anywhere: false,
            may_repeat: false,
            severity: Severity::Usual,
            basis,
        };
        Reported { fault: Some(self.faults.push_mut(fault)), budget }
    }

    fn count(&self, rule: Rule) -> usize {
        self.counts.get(rule as usize).map_or(0, |count| *count as usize)
    }

    /// Returns true if `rule` is on. Only costly rules need to ask.
    pub(crate) fn runs(&self, rule: Rule) -> bool {
        self.settings.action(rule) != Action::Off
    }

    /// Runs a rule whose cost depends on other objects, on a budget of its own.
    ///
    /// If that runs out, a rule that only warns says at `path` that it was cut short, and the write goes ahead.
    pub(crate) fn aside(&mut self, rule: Rule, path: Path<'_>, work: impl FnOnce(&mut Check<'_>)) {
        if !self.runs(rule) {
            return;
        }
        let is_cut_short = self.budget.aside(Budget::REVIEW, |budget| {
            let mut own = Check {
                untrusted: self.untrusted,
                ..Check::new(self.settings, self.catalog, self.now, budget)
            };
            work(&mut own);
            self.faults.append(&mut own.faults);
            own.doubts.into_iter().for_each(|doubt| self.add_doubt(doubt));
            budget.is_exhausted()
        });
        if is_cut_short && self.settings.action(rule) == Action::Deny {
            self.budget.exhaust();
        } else if is_cut_short {
            let message = "this rule was cut short, because comparing with the other objects takes too much work; \
                           it may have missed something";
            self.report(rule, path, message).severity(Severity::Harmless);
        }
    }

    /// The word to suggest in the next fault of `rule`. Only the first few faults get one.
    pub(super) fn suggest<'d>(&self, rule: Rule, words: &'d Dictionary, written: &str) -> Suggestion<'d> {
        if self.count(rule) < SUGGESTIONS { words.nearest(written) } else { Suggestion(None) }
    }

    /// Reports `choice` unless it is one of its words. `what` is the field's name.
    pub(super) fn require_known<T: Vocabulary>(
        &mut self,
        rule: Rule,
        path: impl Into<FieldPath>,
        what: &str,
        choice: &Choice<T>,
    ) {
        let Choice::Other(written) = choice else { return };
        let words = Listed::first(usize::MAX, T::VARIANTS.iter().map(|word| Quoted(word)));
        let message = format_args!("{} is not a valid {what}; use one of {words}", Quoted(written));
        self.report(rule, path, message).about(written);
    }

    /// Notes that finding nothing under `rule` depends on the objects of `lookup`.
    ///
    /// If their watch is down, they are read live, and the write is denied if that fails.
    pub(super) fn relies_on(&mut self, rule: Rule, lookup: Lookup) {
        if matches!(self.catalog.state(lookup.kind), State::Loading | State::Stale) {
            self.must_confirm(rule, lookup);
        }
    }

    /// Like [`Self::relies_on`], but if the live read fails, the last copy that was seen is used.
    pub(super) fn prefers_fresh(&mut self, rule: Rule, lookup: Lookup) {
        match self.catalog.state(lookup.kind) {
            State::Stale => self.add_doubt(Doubt { rule, lookup, is_tolerable: true }),
            _ => self.relies_on(rule, lookup),
        }
    }

    /// Like [`Self::relies_on`], but even a healthy watch is not trusted, because it can be a moment behind.
    pub(super) fn must_confirm(&mut self, rule: Rule, lookup: Lookup) {
        if self.catalog.is_cache() {
            self.add_doubt(Doubt { rule, lookup, is_tolerable: false });
        }
    }

    pub(crate) fn add_doubt(&mut self, doubt: Doubt) {
        if self.budget.spend(self.doubts.len()) && !self.doubts.contains(&doubt) {
            self.doubts.push(doubt);
        }
    }
}

/// The fault that was just reported, to say more about it.
pub(crate) struct Reported<'a> {
    fault: Option<&'a mut Fault>,
    budget: &'a Budget,
}

impl Reported<'_> {
    fn with(mut self, change: impl FnOnce(&mut Fault)) -> Self {
        if let Some(fault) = &mut self.fault {
            change(fault);
        }
        self
    }

    /// Adds `value` to the fault's key, so that only a stored fault about the same value excuses it.
    pub(super) fn about(self, value: &str) -> Self {
        let is_affordable = self.budget.spend(1 + value.len() / BYTES_PER_STEP);
        self.with(|fault| fault.about.extend(is_affordable.then(|| value.into())))
    }

    /// Lets one stored fault excuse any number of these, as long as nothing is gained through them.
    pub(super) fn may_repeat(self) -> Self {
        self.with(|fault| fault.may_repeat = true)
    }

    /// Marks a fault of the whole object, whose path only points at the first of its causes.
    pub(super) fn anywhere(self) -> Self {
        self.with(|fault| fault.is_anywhere = true)
    }

    pub(super) fn severity(self, severity: Severity) -> Self {
        self.with(|fault| fault.severity = severity)
    }

    /// Names what the API server must confirm before the fault may deny.
    pub(crate) fn resting_on(self, queries: impl IntoIterator<Item: Into<LiveQuery>>) -> Self {
        self.with(|fault| fault.basis.extend(queries.into_iter().map(Into::into)))
    }
}
