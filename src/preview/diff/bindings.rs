//! Who gets or loses a role, and where. A binding that is only renamed, split or merged changes nothing.

use foldhash::{HashMap, HashSet};
use itertools::iproduct;

use super::{BindingDiff, Diff, States};
use crate::budget::Budget;
use crate::catalog::Catalog;
use crate::model::{
    BindingBody, BindingPlace, BindingSubject, ClusterRoleBinding, Kind, Level, ObjectRef, UserBinding,
    UserBindingSpec, labels,
};
use crate::preview::role::Holder;
use crate::preview::{Unanswerable, budget, require_well_formed, spend};

/// The cost of remembering one subject in one place. It also bounds the memory that this takes.
const ENTRY_COST: usize = 100;

pub(super) fn compare(states: &States, diff: &mut Diff) {
    let [mut before, mut after] =
        [&states.before, &states.after].map(|catalog| BindingIndex::new(catalog, states));
    for edit in states.edits::<UserBindingSpec>() {
        let found =
            edit.versions().try_for_each(|it| require_well_formed(Kind::UserBinding, it)).and_then(|()| {
                Ok([after.only_here(edit.new, &mut before)?, before.only_here(edit.old, &mut after)?])
            });
        record(edit.object, found, states, diff);
    }

    let edits = Vec::from_iter(states.edits::<BindingBody>());
    let roles = HashSet::from_iter(edits.iter().flat_map(|edit| edit.versions()).map(|it| it.spec.role()));
    let [held_before, held_after] = [&states.before, &states.after].map(|catalog| {
        let all = catalog
            .cluster_role_bindings()
            .filter(|_| !edits.is_empty())
            .into_iter()
            .flat_map(|it| it.iter());
        let relevant = all.filter(|binding| roles.contains(binding.spec.role()));
        HashSet::from_iter(relevant.flat_map(|it| it.spec.principals().map(move |who| (it.spec.role(), who))))
    });
    for edit in &edits {
        let missing_from = |held: &HashSet<_>, binding: Option<&ClusterRoleBinding>| {
            let Some((name, body)) = binding.map(|it| (it.name(), &it.spec)) else { return Vec::new() };
            let missing = body.principals().filter(|who| !held.contains(&(body.role(), who.clone())));
            let holders = missing.map(|who| Holder::of_rbac_binding(name, who, None));
            holders.map(|holder| binding_diff(holder, Kind::ClusterRole, body.role())).collect()
        };
        let checked = edit.versions().try_for_each(|it| require_well_formed(Kind::ClusterRoleBinding, it));
        let found =
            checked.map(|()| [missing_from(&held_before, edit.new), missing_from(&held_after, edit.old)]);
        record(edit.object, found, states, diff);
    }
    for list in [&mut diff.bindings.gained, &mut diff.bindings.lost] {
        list.sort_unstable();
        list.dedup();
    }
}

fn binding_diff(holder: Holder, role_kind: Kind, role: &str) -> BindingDiff {
    BindingDiff { holder, role_kind, role: role.into(), file: None }
}

fn record(
    object: &ObjectRef,
    found: Result<[Vec<BindingDiff>; 2], Unanswerable>,
    states: &States,
    diff: &mut Diff,
) {
    let in_file = |found| BindingDiff { file: states.file_of(object), ..found };
    match found {
        Ok([gained, lost]) => {
            diff.bindings.gained.extend(gained.into_iter().map(in_file));
            diff.bindings.lost.extend(lost.into_iter().map(in_file));
        }
        Err(cause) => diff.give_up(object, cause),
    }
}

/// The UserBindings on one side of the change.
struct BindingIndex<'a> {
    catalog: &'a Catalog,
    default_level: &'a str,
    /// What the bindings of a role give. It is worked out when the role is first asked about.
    given: HashMap<&'a str, Given<'a>>,
    budget: Budget,
}

/// What the bindings of one role give.
#[derive(Default)]
struct Given<'a> {
    /// What they give however the platform reads them.
    certain: HashSet<(BindingSubject<'a>, BindingPlace<'a>)>,
    /// The subjects of the bindings of each form. A subject that is certain is there with both `true` and `false`.
    by_form: HashMap<Form<'a>, HashSet<(BindingSubject<'a>, bool)>>,
}

/// All that a UserBinding says, apart from its subjects. The platform reads two bindings of one form alike.
#[derive(PartialEq, Eq, Hash)]
struct Form<'a> {
    roles: Vec<&'a str>,
    widest: Vec<BindingPlace<'a>>,
    narrowest: Vec<BindingPlace<'a>>,
}

impl<'a> BindingIndex<'a> {
    fn new(catalog: &'a Catalog, states: &'a States) -> Self {
        Self { catalog, default_level: states.default_level, given: HashMap::default(), budget: budget() }
    }

    fn form(&self, binding: &'a UserBinding, role: &str) -> Form<'a> {
        let template = self.catalog.roles().and_then(|roles| roles.get(role));
        let level: Option<Level> = template
            .and_then(|it| it.metadata.label(labels::LEVEL).unwrap_or(self.default_level).parse().ok());
        let likely = level.or_else(|| binding.levels().next()?.known()).unwrap_or(Level::Namespace);
        Form {
            roles: binding.roles().collect(),
            widest: binding.places(level),
            narrowest: binding.certain_places(likely),
        }
    }

    fn given(&mut self, role: &'a str) -> Result<&Given<'a>, Unanswerable> {
        if !self.given.contains_key(role) {
            let mut given = Given::default();
            let bindings = self.catalog.user_bindings().into_iter().flat_map(|all| all.of_role(role));
            for binding in bindings.filter(|binding| binding.is_well_formed()) {
                let form = self.form(binding, role);
                for subject in binding.certain_subjects().filter(|_| form.roles.len() == 1) {
                    spend(&self.budget, ENTRY_COST * form.narrowest.len())?;
                    given.certain.extend(form.narrowest.iter().map(|place| (subject, *place)));
                }
                let (possible, certain) = (
                    binding.subjects().map(|it| (it, false)),
                    binding.certain_subjects().map(|it| (it, true)),
                );
                given.by_form.entry(form).or_default().extend(possible.chain(certain));
            }
            self.given.insert(role, given);
        }
        Ok(self.given.entry(role).or_default())
    }

    /// What `binding` may give on this side, and no binding is known to give on the `other` side.
    fn only_here(
        &self,
        binding: Option<&'a UserBinding>,
        other: &mut Self,
    ) -> Result<Vec<BindingDiff>, Unanswerable> {
        let mut found = Vec::new();
        let Some(binding) = binding else { return Ok(found) };
        let certain = HashSet::from_iter(binding.certain_subjects());
        for role in binding.roles() {
            let (form, given) = (self.form(binding, role), other.given(role)?);
            let alike = given.by_form.get(&form);
            let is_kept = |it: &_| alike.is_some_and(|alike| alike.contains(&(*it, certain.contains(it))));
            // The narrowest reading combines the two forms, so it can name a place that neither of them names.
            let widest = HashSet::from_iter(form.widest.iter().copied());
            let combined =
                form.narrowest.iter().filter(|place| !around(**place).any(|it| widest.contains(&it)));
            let places = Vec::from_iter(form.widest.iter().chain(combined).copied());
            for subject in binding.subjects().filter(|subject| !is_kept(subject)) {
                spend(&self.budget, ENTRY_COST * places.len())?;
                let is_new = |place: &&_| !around(**place).any(|it| given.certain.contains(&(subject, it)));
                for place in places.iter().filter(is_new) {
                    let holder = Holder::of_user_binding(binding.name(), subject, *place, &self.budget)?;
                    found.push(binding_diff(holder, Kind::RoleTemplate, role));
                }
            }
        }
        Ok(found)
    }
}

/// Every place that includes `place`.
fn around(place: BindingPlace<'_>) -> impl Iterator<Item = BindingPlace<'_>> {
    iproduct!([place.cluster, None], [place.project, None], [place.namespace, None])
        .map(|(cluster, project, namespace)| BindingPlace { cluster, project, namespace })
}
