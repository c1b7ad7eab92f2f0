//! The permissions that RoleTemplates gain and lose, whichever object caused the change.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::{Diff, RoleDiff, States};
use crate::catalog::Catalog;
use crate::model::{ClusterRoleBody, FunctionSpec, Kind, ObjectRef, RoleSpec, RoleTemplate};
use crate::preview::role::{Resolved, excess, holders, require_lookups, requires_own_label};
use crate::preview::{Unanswerable, budget};
use crate::rbac::{Entry, Resolution, selecting_roles};
use crate::text::{Listed, Quoted, Text};

/// How many references one note names.
const NAMED_REFERENCES: usize = 10;

/// Two roles to compare. A name that its side does not have stands for a role that does not exist there.
#[derive(Clone, Debug)]
pub struct RolePair {
    /// The role's name before the change.
    pub old: Text,
    /// Its name after the change.
    pub new: Text,
    /// The changed file, if the changed object has several copies.
    pub file: Option<String>,
}

impl States<'_> {
    /// The roles that changed themselves, or that refer to or select something that changed. They are sorted by name.
    pub fn affected_roles(&self) -> Vec<RolePair> {
        let mut causes = BTreeMap::<&str, &ObjectRef>::new();
        for edit in self.edits::<RoleSpec>() {
            causes.insert(&edit.object.id, edit.object);
        }
        // A role that has another reference or selector after the change has changed itself, so it is already here.
        for (index, edit) in self.edits::<FunctionSpec>().enumerate() {
            let names = std::iter::once(edit.object.id.as_str()).chain((index == 0).then_some("*"));
            for role in names.filter_map(|name| Some(self.after.roles()?.referring_to(name))).flatten() {
                causes.entry(role.name()).or_insert(edit.object);
            }
        }
        for edit in self.edits::<ClusterRoleBody>() {
            for (version, catalog) in [(edit.old, &self.before), (edit.new, &self.after)] {
                let (Some(version), budget) = (version, budget()) else { continue };
                let mut selecting = selecting_roles(&version.metadata, catalog, &budget);
                if budget.is_exhausted() {
                    selecting.extend(catalog.roles().into_iter().flat_map(|roles| roles.iter()));
                }
                for role in selecting {
                    causes.entry(role.name()).or_insert(edit.object);
                }
            }
        }
        let pair = |(name, cause): (&str, _)| RolePair {
            old: name.into(),
            new: name.into(),
            file: self.file_of(cause),
        };
        causes.into_iter().map(pair).collect()
    }

    /// Returns an error if one of these roles needs a kind of which neither side has any object.
    pub fn require_lookups(&self, pairs: &[RolePair]) -> Result<(), Unanswerable> {
        let versions = pairs.iter().flat_map(|pair| [(&pair.old, &self.before), (&pair.new, &self.after)]);
        let mut roles = versions.filter_map(|(name, catalog)| catalog.roles()?.get(name));
        roles.try_for_each(|role| {
            require_lookups(role, &self.before).or_else(|_| require_lookups(role, &self.after))
        })
    }

    /// Compares only these roles.
    pub fn diff_roles(&self, pairs: &[RolePair]) -> Diff {
        let mut diff = Diff::default();
        for pair in pairs {
            if let Err(cause) = self.add_role(pair, &mut diff) {
                diff.give_up(&ObjectRef { kind: Kind::RoleTemplate, id: pair.new.clone() }, cause);
            }
        }
        diff
    }

    fn resolve<'s>(&'s self, name: &str, catalog: &'s Catalog) -> Result<Option<Resolved<'s>>, Unanswerable> {
        let role = catalog.roles().and_then(|roles| roles.get(name));
        role.map(|role| Resolved::as_far_as_known(role, self.default_level, catalog)).transpose()
    }

    fn add_role(&self, pair: &RolePair, diff: &mut Diff) -> Result<(), Unanswerable> {
        let (old, new) = (self.resolve(&pair.old, &self.before)?, self.resolve(&pair.new, &self.after)?);
        let Some(latest) = new.as_ref().or(old.as_ref()) else { return Ok(()) };
        let (mut role, may_lose_more) = compare(old.as_ref(), new.as_ref())?;
        // With a whole catalog, an entry that brings in nothing grants nothing, so removing it loses nothing.
        let lacks_lookups = old.as_ref().is_some_and(|old| require_lookups(old.role, old.catalog).is_err());
        if may_lose_more && (self.is_partial || lacks_lookups) {
            diff.remarks.push(format!(
                "RoleTemplate {} may lose more than is listed, because the catalog lacks objects that it used",
                Quoted(&pair.old)
            ));
        }
        if !role.is_empty() {
            role.bound_to = holders(latest.role.name(), latest.resolution.level, latest.catalog, &budget())?;
            diff.roles.push(RoleDiff { file: pair.file.clone(), ..role });
        }
        Ok(())
    }
}

/// Compares two roles. `None` is a role that does not exist.
///
/// The second result is true if the old role had an entry whose permissions the catalog may not show in full.
pub(super) fn compare(
    old: Option<&Resolved>,
    new: Option<&Resolved>,
) -> Result<(RoleDiff, bool), Unanswerable> {
    let nothing = Resolution::default();
    let [before, after] = [old, new].map(|role| role.map_or(&nothing, |role| &role.resolution));
    let (gained, lost) = (excess(after, before)?, excess(before, after)?);

    let mut notes = Vec::new();
    if let Some(new) = new {
        if old.is_some() && before.level != after.level {
            let (from, to) = (Quoted(before.level), Quoted(after.level));
            notes.push(format!(
                "the level changes from {from} to {to}, so every permission applies somewhere new"
            ));
        }
        notes.extend(open_selectors(new, &gained.selectors).into_iter().map(|entry| {
            format!("{entry} is new or wider, so it can also match ClusterRoles that are created later")
        }));
        notes.extend(reference_notes(new.role, after, &gained.references));
    }
    let may_lose_more = old.is_some_and(|old| {
        !open_selectors(old, &lost.selectors).is_empty()
            || !reference_notes(old.role, before, &lost.references).is_empty()
    });
    let [old, new] = [old, new].map(|role| role.map(|role| role.role.name().into()));
    Ok((
        RoleDiff { old, new, gained: gained.sections, lost: lost.sections, notes, ..RoleDiff::default() },
        may_lose_more,
    ))
}

/// Those of the `wider` selectors that are not fully described by the ClusterRoles that they select today.
///
/// A selector that requires the role's own label is like a reference: it brings in what was made for this role.
fn open_selectors(role: &Resolved, wider: &[Entry]) -> Vec<Entry> {
    if wider.is_empty() {
        return Vec::new();
    }
    let granting = HashSet::from_iter(role.resolution.grants.iter().map(|grant| grant.entry));
    let own = role.resolution.selectors().filter(|(_, _, it)| requires_own_label(it, role.role.name()));
    let described = HashSet::from_iter(own.map(|(entry, ..)| entry).filter(|entry| granting.contains(entry)));
    wider.iter().copied().filter(|entry| !described.contains(entry)).collect()
}

fn reference_notes(role: &RoleTemplate, resolution: &Resolution, wider: &[usize]) -> Vec<String> {
    let (mut notes, mut unresolved) = (Vec::new(), Vec::new());
    for (index, reference) in
        wider.iter().filter_map(|index| Some((index, role.spec.references.get(*index)?)))
    {
        if reference.name == "*" {
            let entry = Entry::Rule(*index);
            notes.push(format!(
                "{entry} refers to \"*\", which includes FunctionResources that are created later"
            ));
        } else if resolution.unresolved.binary_search(index).is_ok() {
            unresolved.push(Quoted(&reference.name));
        }
    }
    if !unresolved.is_empty() {
        let names = Listed::first(NAMED_REFERENCES, &unresolved);
        notes.push(format!("new or wider references name no FunctionResource in the catalog: {names}"));
    }
    notes
}
