//! On seeded changes to a small estate, `diff` misses no gain and no loss, and all that it lists is real.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use itertools::iproduct;
use jiff::Timestamp;
use rolegate::catalog::Catalog;
use rolegate::model::{AnyObject, ObjectRef};
use rolegate::preview::diff::{BindingDiff, RoleDiff, States};
use rolegate::preview::role::{Section, spell_target};
use serde_json::json;

use super::universe::{Estate, KINDS, NAMES, Right, Seat, rights, seats};

const CHANGES: usize = 5000;

/// Checks that `listed` names all that is `here` and not `there`, and that each item has some of it.
#[track_caller]
fn assert_exact<T: Ord + std::fmt::Debug>(
    listed: &[Vec<T>],
    here: &BTreeSet<T>,
    there: &BTreeSet<T>,
    case: usize,
) {
    for item in listed {
        assert!(item.iter().all(|it| here.contains(it)), "change {case}: {item:?} is not granted");
        assert!(item.iter().any(|it| !there.contains(it)), "change {case}: {item:?} is on both sides");
    }
    let missed = here.difference(there).find(|it| !listed.iter().flatten().any(|listed| listed == *it));
    assert_eq!(missed, None, "change {case}");
}

fn listed_rights(sections: &[Section], level: &str) -> Vec<Vec<Right>> {
    let mut listed = Vec::new();
    for Section { scope, permissions } in sections {
        let field = |name| scope.get(name).map(|it| it.as_str());
        let bound = field("bindScope").map(|it| if it == "cluster" { it } else { "business-ns" });
        let (scope, cluster) =
            (field("scope").or(bound).unwrap_or(""), field("bindCluster").unwrap_or("unlimit"));
        for row in permissions {
            let resources = json!([spell_target(&row.target)]);
            listed.extend(
                row.verbs.iter().map(|verb| rights(level, scope, cluster, &json!([verb]), &resources)),
            );
        }
    }
    listed
}

fn listed_seats(changes: &[BindingDiff]) -> Vec<Vec<Seat>> {
    let of_change = |it: &BindingDiff| {
        let part = |name| it.holder.place.get(name).map_or("", |it| it.as_str());
        seats([it.role_kind.name(), &it.role, &it.holder.name, part("project"), part("namespace")])
    };
    changes.iter().map(of_change).collect()
}

fn update(catalog: &mut Catalog, estate: &Estate, key: (&'static str, &'static str)) -> ObjectRef {
    let object = ObjectRef { kind: key.0.parse().unwrap(), id: key.1.into() };
    catalog.remove(object.kind, &object.id);
    if let Some(json) = estate.0.get(&key) {
        catalog.insert(AnyObject::parse(object.kind, &json.to_string()));
    }
    object
}

#[test]
fn diff_agrees_with_brute_force_on_roles_and_bindings() {
    let mut rng = Rng::with_seed(13);
    let (mut new, mut after) = (Estate::random(&mut rng), Catalog::of_files());
    iproduct!(KINDS, NAMES).for_each(|key| drop(update(&mut after, &new, key)));
    let (mut gains, mut all_clears) = (0, 0);
    for case in 0..CHANGES {
        let (old, before, mut changed) = (new.clone(), after.clone(), BTreeMap::new());
        for _ in 0..rng.usize(1..=2) {
            let key = (rng.choice(KINDS).unwrap(), rng.choice(NAMES).unwrap());
            new.replace(&mut rng, key);
            changed.insert(update(&mut after, &new, key), None);
        }
        let diff = States::new(&before, &after, changed, "namespace").diff(Timestamp::UNIX_EPOCH);
        assert_eq!(diff.undecided, [], "change {case}");

        let (mut was_held, mut is_held, mut really_gains) = (old.seats(), new.seats(), false);
        for (kind, name) in iproduct!(["RoleTemplate", "ClusterRole"], NAMES) {
            let is_template = kind == "RoleTemplate";
            if !is_template && !is_held.iter().any(|seat| seat[0] == kind && seat[1] == name) {
                continue;
            }
            let roles = if is_template { &diff.roles } else { &diff.cluster_roles };
            let is_it = |it: &&RoleDiff| it.new.as_deref().or(it.old.as_deref()) == Some(name);
            let listed = roles.iter().find(is_it).cloned().unwrap_or_default();
            let [was, is] = [&old, &new].map(|estate| estate.granted(kind, name));
            let [from, to] = [&old, &new].map(|estate| if is_template { estate.level(name) } else { "" });
            assert_exact(&listed_rights(&listed.gained, to), &is, &was, case);
            assert_exact(&listed_rights(&listed.lost, from), &was, &is, case);
            really_gains |= !is.is_subset(&was);
        }
        // At another level a role's bindings reach other places. That is listed on the role, as all new permissions.
        let keeps_level =
            |seat: &Seat| seat[0] == "ClusterRole" || old.level(&seat[1]) == new.level(&seat[1]);
        let [gained, lost] = [&diff.bindings.gained, &diff.bindings.lost].map(|it| {
            Vec::from_iter(listed_seats(it).into_iter().filter(|seats| seats.iter().all(keeps_level)))
        });
        was_held.retain(keeps_level);
        is_held.retain(keeps_level);
        assert_exact(&gained, &is_held, &was_held, case);
        assert_exact(&lost, &was_held, &is_held, case);

        really_gains |= !is_held.is_subset(&was_held);
        assert!(diff.may_gain() || !really_gains, "change {case}");
        gains += usize::from(really_gains);
        all_clears += usize::from(!diff.may_gain());
    }
    assert!(gains > CHANGES / 4 && all_clears > CHANGES / 5, "{gains} gains, {all_clears} all-clears");
}
