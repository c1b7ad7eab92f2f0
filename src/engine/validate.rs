//! Which rules run on which change.

use std::cell::LazyCell;

use super::actions::Occasion;
use super::decide::VerdictBuilder;
use super::inherit::Inheritance;
use super::{Answers, Change, Engine, Leniency, Origin, Request, Verdict};
use crate::budget::Budget;
use crate::catalog::Catalog;
use crate::model::{Document, Object, Path};
use crate::rules::{self, Check, Judged, Requester, Rule, Write, for_kind};

impl Engine<'_> {
    /// Judges `request`, knowing only the catalog.
    pub fn validate(&self, request: &Request<'_>) -> Verdict {
        self.validate_within(request, &Answers::default(), &Budget::of(Budget::REVIEW))
    }

    /// Judges `request` with what the cluster has answered to the questions of earlier verdicts.
    ///
    /// A caller that first tries less than [`Budget::REVIEW`] must discard the verdict if that budget runs out.
    pub fn validate_within(&self, request: &Request<'_>, answers: &Answers, budget: &Budget) -> Verdict {
        let corrected = answers.laid_over(self.catalog);
        let engine = Engine { catalog: corrected.as_ref().unwrap_or(self.catalog), ..*self };
        for_kind!(request.kind, S => engine.judge::<S>(request, answers, budget))
    }

    pub(super) fn check<'a>(&'a self, budget: &'a Budget) -> Check<'a> {
        Check::new(&self.config.settings, self.catalog, self.now.into(), budget)
    }

    fn judge<S: Judged>(&self, request: &Request<'_>, answers: &Answers, budget: &Budget) -> Verdict {
        let is_from_files = matches!(request.origin, Origin::Files { .. });
        let (old, new) = match request.change {
            Change::Create(new) => (None, Some(new)),
            Change::Update { old, new } => (Some(old), Some(new)),
            // The webhook never blocks the other deletions, but a pipeline can still say what they do.
            Change::Delete(old) if S::REGISTRATION.judges_deletes || is_from_files => (Some(old), None),
            Change::Delete(_) => return Verdict::default(),
        };
        let same_metadata = old.zip(new).filter(|(old, new)| self.metadata_agrees::<S>(old, new));
        // Comparing the text first lets even an object that is too large to read lose its finalizer.
        if same_metadata.is_some_and(|(old, new)| {
            S::REGISTRATION.content.iter().all(|it| old.text_of(it) == new.text_of(it))
        }) {
            return Verdict::default();
        }

        let before = if let Origin::Files { before } = request.origin { before } else { self.catalog };
        let (old, new) = (LazyCell::new(|| old.map(Document::decode::<S>)), new.map(Document::decode::<S>));
        let unprivileged = LazyCell::new(|| {
            let mut requester = Requester::unprivileged(request.user?, before, &answers.rights)?;
            requester.wants_full_lists = is_from_files;
            Some(requester)
        });
        let write = Write {
            new: new.as_ref(),
            stored: &|| old.as_ref(),
            requester: &|| before.knows_rights().then(|| unprivileged.as_ref()).flatten(),
        };

        let mut check = self.check(budget);
        check_write(&write, &mut check);
        let effects =
            self.effects_of(request, &write, || request.user.is_some() && unprivileged.is_none(), budget);
        let update = || new.as_ref().and_then(|new| Some((old.as_ref()?, new)));
        let is_only_respelt =
            || same_metadata.is_some() && update().is_some_and(|(old, new)| old.reads_like(new));
        if check.is_clean() && effects.is_empty() || is_only_respelt() {
            return Verdict::default();
        }

        let mut verdict =
            VerdictBuilder::new(*self, Occasion::Review(request), request.kind, request.change.metadata())
                .confirming_with(answers);
        budget.aside(Budget::REVIEW, |budget| {
            // The rules run on the stored object only if something would deny.
            let mut inheritance =
                LazyCell::new(|| update().map(|(old, new)| self.inheritance(old, new, before, budget)));
            verdict.add_check(check, |fault| {
                inheritance.as_mut()?.excuses(fault).then_some(Leniency::Inherited)
            });
        });
        effects.add_to(&mut verdict);
        verdict.finish()
    }

    fn metadata_agrees<S: Judged>(&self, old: &Document<'_>, new: &Document<'_>) -> bool {
        old.is_readable()
            && new.is_readable()
            && S::metadata_agrees(&old.metadata, &new.metadata, &self.config.settings)
    }

    fn inheritance<'c, S: Judged>(
        &'c self,
        old: &'c Object<S>,
        new: &'c Object<S>,
        before: &'c Catalog,
        budget: &'c Budget,
    ) -> Inheritance<'c> {
        let mut check = Check::new(&self.config.settings, before, self.now.into(), budget);
        rules::check_object(old, &mut check);
        Inheritance::new(self.comparison(old, new, [before, self.catalog], budget), check.faults)
    }
}

fn check_write<S: Judged>(write: &Write<'_, S>, check: &mut Check<'_>) {
    match write.new {
        Some(new) => rules::check_object(new, check),
        None if write.versions().any(|deleted| deleted.name().is_empty()) => {
            let message = "has no name, so it is not known what is being deleted";
            check.report(Rule::MalformedObject, Path::OBJECT.field("oldObject"), message);
            return;
        }
        None => {}
    }
    S::check_write(write, check);
}
