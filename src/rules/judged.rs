//! What a kind must say about itself to be judged. Adding a kind takes one implementation and one match arm.

use std::collections::BTreeMap;

use super::{Check, Fault, Requester, Settings, schema};
use crate::budget::Budget;
use crate::catalog::{Catalog, Indexed};
use crate::defaults::{BuiltInLabels, DefaultLabels, Rewrite};
use crate::model::{JudgedKind, Kind, Metadata, Moment, Object, ReadLabels, Registration};
use crate::text::Text;

/// Evaluates `$body` with `$spec` standing for the content type of a [`JudgedKind`].
///
/// This is the only match from kinds to their rules. It has no wildcard, so a kind without rules does not compile.
macro_rules! for_kind {
    ($kind:expr, $spec:ident => $body:expr) => {
        $crate::rules::for_kind!(@match $kind, $spec, $body,
            RoleTemplate => RoleSpec,
            FunctionResource => FunctionSpec,
            MonitorAccessPolicy => PolicySpec,
            UserBinding => UserBindingSpec,
            MetricSource => SourceSpec,
            ClusterRole => ClusterRoleBody,
        )
    };
    (@match $kind:expr, $spec:ident, $body:expr, $($variant:ident => $content:ident,)*) => {
        match $kind {
            $($crate::model::JudgedKind::$variant => {
                type $spec = $crate::model::$content;
                $body
            })*
        }
    };
}
pub(crate) use for_kind;

impl JudgedKind {
    /// Which writes of this kind are judged.
    pub fn registration(self) -> Registration {
        for_kind!(self, S => S::REGISTRATION)
    }

    /// The kind of the objects in which a write of this kind can introduce a fault.
    pub fn dependent_kind(self) -> Option<Self> {
        for_kind!(self, S => S::DEPENDENT_KIND)
    }
}

impl DefaultLabels {
    /// The labels that mutation adds to `new`, an object of `kind` that replaces `old`.
    pub(crate) fn missing<'a>(
        &'a self,
        kind: Kind,
        new: &'a Metadata,
        old: Option<&'a Metadata>,
    ) -> BTreeMap<&'a str, &'a str> {
        let built_in = JudgedKind::of(kind).and_then(|kind| for_kind!(kind, S => S::DEFAULT_LABELS));
        built_in.map(|built_in| self.missing_of(kind, built_in, new, old)).unwrap_or_default()
    }
}

/// The content of a kind that has rules.
pub(crate) trait Judged: Indexed {
    /// Which operations are judged, which fields and labels matter, and whether the schema is open.
    const REGISTRATION: Registration;
    /// The labels that mutation adds, unless the config file says otherwise.
    const DEFAULT_LABELS: Option<BuiltInLabels> = None;
    /// The spellings that mutation rewrites.
    const REWRITES: Option<fn(&Self) -> Vec<Rewrite<'_>>> = None;
    /// The kind of the objects that [`Self::dependents`] names.
    const DEPENDENT_KIND: Option<JudgedKind> = None;

    /// Reports what is wrong with `object`, whoever writes it and whatever was stored before.
    fn check(object: &Object<Self>, check: &mut Check<'_>);

    /// The part of [`Self::check`] that a write to another object can change.
    fn check_as_dependent(object: &Object<Self>, check: &mut Check<'_>) {
        Self::check(object, check);
    }

    /// Reports what is wrong with the write itself: with a deletion, or with who makes the change.
    fn check_write(_write: &Write<'_, Self>, _check: &mut Check<'_>) {}

    /// Reports what only an audit of a stored object looks for. A review finds the same through [`Self::check_write`].
    fn check_stored(_object: &Object<Self>, _check: &mut Check<'_>) {}

    /// Returns the test of whether an update may keep a fault. It may only if nothing is gained through the fault.
    ///
    /// `stored` holds the faults of the old version. The test gets a fault of the new version, and whether one of
    /// `stored` has the same key and has not been used up by another fault.
    fn tolerance<'a>(
        comparison: Comparison<'a, Self>,
        stored: Vec<Fault>,
    ) -> impl FnMut(&Fault, bool) -> bool + 'a;

    /// The ids of the objects in which `write` may introduce a fault. An id can come several times.
    fn dependents(_write: &Write<'_, Self>, _check: &mut Check<'_>) -> Vec<Text> {
        Vec::new()
    }

    /// Returns true if a dependent grants more after the write than before it.
    fn is_widened(_comparison: Comparison<'_, Self>) -> bool {
        false
    }

    /// Returns true if an upgrade of the platform writes objects like this one.
    fn ships_with_platform(_object: &Metadata) -> bool {
        false
    }

    /// Returns true if two versions of an object agree in the labels and annotations that rules read.
    fn metadata_agrees(old: &Metadata, new: &Metadata, _settings: &Settings) -> bool {
        let labels_agree = match Self::REGISTRATION.labels {
            ReadLabels::All => old.labels().eq(new.labels()),
            ReadLabels::Only(keys) => keys.iter().all(|key| old.label(key) == new.label(key)),
        };
        labels_agree && (Self::REGISTRATION.annotations.is_empty() || old.annotations == new.annotations)
    }
}

/// Reports everything that is wrong with `object`, whoever writes it.
pub(crate) fn check_object<S: Judged>(object: &Object<S>, check: &mut Check<'_>) {
    if schema::check(S::KIND, &object.schema_errors, check).is_continue() {
        S::check(object, check);
    }
}

/// A create, an update or a delete.
pub(crate) struct Write<'a, S> {
    /// The object after the write, unless it is deleted.
    pub new: Option<&'a Object<S>>,
    // Most reviews need neither of these, so each is worked out on its first use.
    pub stored: &'a dyn Fn() -> Option<&'a Object<S>>,
    pub requester: &'a dyn Fn() -> Option<&'a Requester<'a>>,
}

impl<'a, S> Write<'a, S> {
    /// The object before the write, unless it is created.
    pub(crate) fn old(&self) -> Option<&'a Object<S>> {
        (self.stored)()
    }

    /// The old and the new version, as far as they exist.
    pub(crate) fn versions(&self) -> impl Iterator<Item = &'a Object<S>> + use<'a, S> {
        self.old().into_iter().chain(self.new)
    }

    /// The requester, if their rights can be worked out and they are not privileged.
    pub(crate) fn unprivileged_requester(&self) -> Option<&'a Requester<'a>> {
        (self.requester)()
    }
}

/// One object before and after a change. For a dependent the two versions are the same, and the catalogs differ.
pub(crate) struct Comparison<'a, S> {
    pub old: &'a Object<S>,
    pub new: &'a Object<S>,
    /// The catalog that `old` is read against.
    pub before: &'a Catalog,
    /// The catalog that `new` is read against.
    pub after: &'a Catalog,
    pub settings: &'a Settings,
    pub now: Moment,
    /// If it runs out, no fault is inherited.
    pub budget: &'a Budget,
}

impl<S> Clone for Comparison<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Comparison<'_, S> {}
