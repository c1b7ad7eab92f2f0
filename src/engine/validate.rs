//! Which rules run on which change.

use std::cell::LazyCell;

use super::decide::Decision;
use super::inherit::Inheritance;
use super::{Answers, Change, Engine, Request, Verdict};
use crate::budget::Budget;
use crate::model::{Document, FunctionSpec, Kind, Object, PolicySpec, RoleSpec};
use crate::rules::{self, Check, Judged, Requester, Rule};

impl Engine<'_> {
    /// Judges `request`, knowing only the catalog.
    pub fn validate(&self, request: &Request<'_>) -> Verdict {
        self.validate_within(request, &Answers::default(), &Budget::of(Budget::REVIEW))
    }

    /// Judges `request` with what the cluster has answered to earlier verdicts' questions.
    ///
    /// A caller that first tries less than [`Budget::REVIEW`] must discard the verdict if that runs out.
    pub fn validate_within(&self, request: &Request<'_>, answers: &Answers, budget: &Budget) -> Verdict {
        let corrected = answers.laid_over(self.catalog);
        let engine = Engine { catalog: corrected.as_ref().unwrap_or(self.catalog), ..*self };
        match request.kind.kind() {
            Kind::RoleTemplate => engine.judge::<RoleSpec>(request, answers, budget),
            Kind::FunctionResource => engine.judge::<FunctionSpec>(request, answers, budget),
            Kind::MonitorAccessPolicy => engine.judge::<PolicySpec>(request, answers, budget),
            _ => Verdict::default(),
        }
    }

    pub(super) fn check<'a>(&'a self, budget: &'a Budget) -> Check<'a> {
        Check::new(&self.config.settings, self.catalog, self.now.into(), budget)
    }

    fn judge<S: Judged>(&self, request: &Request<'_>, answers: &Answers, budget: &Budget) -> Verdict {
        let (old, new) = match request.change {
            Change::Create(new) => (None, Some(new)),
            Change::Update { old, new } => (Some(old), Some(new)),
            Change::Delete(old) => (Some(old), None),
        };
        let same_labels = old.zip(new).is_some_and(|(old, new)| self.labels_agree::<S>(old, new));
        // Comparing the text first lets even an object that is too large to read lose its finalizer.
        if same_labels && old.map(|it| it.text_of("spec")) == new.map(|it| it.text_of("spec")) {
            return Verdict::default();
        }
        // A faultless update by a privileged requester never needs the stored object read.
        let (old, new) = (LazyCell::new(|| old.map(Document::decode::<S>)), new.map(Document::decode::<S>));

        let mut check = self.check(budget);
        match &new {
            Some(new) => rules::check_object(new, &mut check),
            None => old.iter().for_each(|old| check_deletion(old, &mut check)),
        }
        let user =
            request.user.filter(|_| self.catalog.knows_rights() && S::KIND != Kind::MonitorAccessPolicy);
        if let Some(requester) =
            user.and_then(|user| Requester::unprivileged(user, self.catalog, &answers.rights))
        {
            S::check_rights(old.as_ref(), new.as_ref(), &requester, &mut check);
        }
        let both = || new.as_ref().and_then(|new| Some((old.as_ref()?, new)));
        if check.is_clean() || same_labels && both().is_some_and(|(old, new)| old.reads_like(new)) {
            return Verdict::default();
        }
        let inheritance = || both().map(|(old, new)| self.inheritance(old, new, budget)).unwrap_or_default();
        Decision::of(self, request).asking(answers).reach(check, inheritance)
    }

    fn labels_agree<S: Judged>(&self, old: &Document<'_>, new: &Document<'_>) -> bool {
        old.is_readable()
            && new.is_readable()
            && S::labels_agree(&old.metadata, &new.metadata, &self.config.settings)
    }

    fn inheritance<S: Judged>(&self, old: &Object<S>, new: &Object<S>, budget: &Budget) -> Inheritance {
        if S::widens(old, new, &self.config.settings) {
            return Inheritance::default();
        }
        let mut check = self.check(budget);
        rules::check_object(old, &mut check);
        check.faults.into_iter().collect()
    }
}

fn check_deletion<S: Judged>(object: &Object<S>, check: &mut Check<'_>) {
    if object.name().is_empty() {
        check.report(Rule::MalformedObject, "oldObject", "has no name, so what is being deleted is unknown");
    } else {
        S::check_deletion(object, check);
    }
}
