//! Who gains or loses what through a change, across every kind.
//!
//! Somebody gains a permission only if a role grants more, or if a binding gives them a role in a new place. So
//! roles and bindings are compared separately, and only those that a changed object can affect.
//!
//! ```text
//! roles           RoleTemplates, whichever object changed them
//! cluster_roles   ClusterRoles that are bound directly
//! bindings        UserBindings and ClusterRoleBindings
//! visibility      policies and MetricSources
//! outside         changes whose effect depends on objects that were not given
//! ```

mod bindings;
mod cluster_roles;
mod outcome;
mod outside;
mod roles;
mod visibility;

use std::collections::BTreeMap;

use jiff::Timestamp;
use strum::VariantArray;

pub use self::outcome::{BindingDiff, Diff, GainsAndLosses, RoleDiff, UndecidedChange, VisibilityDiff};
pub use self::roles::RolePair;
use super::role::Holder;
use crate::catalog::{Catalog, Indexed, State};
use crate::model::{Kind, Object, ObjectRef};
use crate::text::Text;

/// The state before and after a change.
#[derive(Debug)]
pub struct States<'a> {
    before: Catalog,
    after: Catalog,
    /// The objects that may differ. Each has its file, if that is needed to tell its copies apart.
    changed: BTreeMap<ObjectRef, Option<String>>,
    default_level: &'a str,
    /// Set this if no catalog was given, so that objects which the states lack may still exist.
    pub is_partial: bool,
    /// The subjects of the native RoleBindings that exist after the change, each with the name of its ClusterRole.
    pub role_bindings: &'a [(Text, Holder)],
}

impl<'a> States<'a> {
    /// `changed` must name every object that differs. `default_level` is the level of a role that names none.
    pub fn new(
        before: &Catalog,
        after: &Catalog,
        changed: BTreeMap<ObjectRef, Option<String>>,
        default_level: &'a str,
    ) -> Self {
        // A catalog hides the objects of a kind that it holds only a part of. Their changes count all the same.
        let [before, after] = [before, after].map(|catalog| {
            let mut catalog = catalog.clone();
            Kind::VARIANTS.iter().for_each(|kind| catalog.set_state(*kind, State::Current));
            catalog
        });
        Self { before, after, changed, default_level, is_partial: false, role_bindings: &[] }
    }

    /// Compares everything. ClusterPulse's policies are compared from `now` on.
    pub fn diff(&self, now: Timestamp) -> Diff {
        let mut diff = self.diff_roles(&self.affected_roles());
        cluster_roles::compare(self, &mut diff);
        bindings::compare(self, &mut diff);
        visibility::compare(self, now, &mut diff);
        if self.is_partial {
            outside::list(self, &mut diff);
        }
        diff
    }

    /// The objects with the content `S` that really differ.
    fn edits<S: Indexed + 'static>(&self) -> impl Iterator<Item = ObjectEdit<'_, S>> {
        let of_kind = self.changed.keys().filter(|object| object.kind == S::KIND);
        let edits = of_kind.map(|object| {
            let [old, new] = [&self.before, &self.after].map(|catalog| catalog.objects()?.get(&object.id));
            ObjectEdit { object, old, new }
        });
        edits.filter(|edit| edit.old != edit.new)
    }

    fn file_of(&self, object: &ObjectRef) -> Option<String> {
        self.changed.get(object)?.clone()
    }
}

/// One object before and after the change. `None` means that it does not exist.
struct ObjectEdit<'a, S> {
    object: &'a ObjectRef,
    old: Option<&'a Object<S>>,
    new: Option<&'a Object<S>>,
}

impl<'a, S> ObjectEdit<'a, S> {
    fn versions(&self) -> impl Iterator<Item = &'a Object<S>> + use<'a, S> {
        self.old.into_iter().chain(self.new)
    }
}
