//! Which rules run on which change.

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
        match request.kind {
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
            Change::Create(new) => (None, Some(new.decode::<S>())),
            Change::Delete(old) => (Some(old.decode::<S>()), None),
            Change::Update { old, new } => match self.decode_if_changed(old, new) {
                Some((old, new)) => (Some(old), Some(new)),
                None => return Verdict::default(),
            },
        };
        let mut check = self.check(budget);
        match (&old, &new) {
            (_, Some(new)) => rules::check_object(new, &mut check),
            (Some(old), None) if old.name().is_empty() => {
                check.report(
                    Rule::MalformedObject,
                    "oldObject",
                    "has no name, so what is being deleted is unknown",
                );
            }
            (Some(old), None) => S::check_deletion(old, &mut check),
            (None, None) => {}
        }
        let user =
            request.user.filter(|_| self.catalog.knows_rights() && S::KIND != Kind::MonitorAccessPolicy);
        if let Some(requester) =
            user.and_then(|user| Requester::unprivileged(user, self.catalog, &answers.rights))
        {
            S::check_rights(old.as_ref(), new.as_ref(), &requester, &mut check);
        }
        let inheritance = || match (&old, &new) {
            (Some(old), Some(new)) => self.inheritance(old, new, budget),
            _ => Inheritance::default(),
        };
        Decision::of(self, request).asking(answers).reach(check, inheritance)
    }

    /// Both versions, unless the update leaves alone everything that rules read.
    fn decode_if_changed<S: Judged>(
        &self,
        old: &Document<'_>,
        new: &Document<'_>,
    ) -> Option<(Object<S>, Object<S>)> {
        let same_labels = old.is_readable()
            && new.is_readable()
            && S::labels_agree(&old.metadata, &new.metadata, &self.config.settings);
        // Comparing the text first lets even an object that is too large to read lose its finalizer.
        if same_labels && old.spec_text() == new.spec_text() {
            return None;
        }
        let (old, new) = (old.decode::<S>(), new.decode::<S>());
        let is_same = same_labels && new.is_well_formed() && old.spec == new.spec && old.faults == new.faults;
        (!is_same).then_some((old, new))
    }

    fn inheritance<S: Judged>(&self, old: &Object<S>, new: &Object<S>, budget: &Budget) -> Inheritance {
        if S::widens(old, new, &self.config.settings) {
            return Inheritance::default();
        }
        let mut check = self.check(budget);
        rules::check_object(old, &mut check);
        check.findings.into_iter().collect()
    }
}
