//! Random changes against brute force: no gain is missed, and `access` confirms every example.

use std::collections::BTreeSet;

use fastrand::Rng;
use itertools::Itertools;
use rolegate::budget::Budget;
use rolegate::catalog::Catalog;
use rolegate::model::{AnyObject, Effect, MetricSource, Principal};
use rolegate::pattern::{Language, Solver};
use rolegate::preview::access::Seen;
use rolegate::visibility::gain::{Banned, Policies, exposure, gain};

use super::fixtures::{NOW, seen};
use super::random::{CLUSTERS, Known, family, granted, requests, sources, subjects, targets, visible};

struct World {
    rng: Rng,
    sources: [Option<MetricSource>; 4],
    families: Vec<Vec<Known>>,
}

/// The policies of one side, and the position of its MetricSource.
struct State<'a>(Vec<&'a Known>, usize);

impl World {
    fn new(seed: u64, families: usize) -> Self {
        let (mut rng, sources) = (Rng::with_seed(seed), sources());
        let families =
            (0..families).map(|number| family(&format!("p{number}"), &sources, &mut rng)).collect();
        Self { rng, sources, families }
    }

    /// A few policies, of which the first `edits` are created, deleted or changed.
    fn change(&self, rng: &mut Rng, edits: usize) -> [Vec<Option<&Known>>; 2] {
        let count = rng.usize(2..6);
        let chosen =
            std::iter::repeat_with(|| rng.usize(..self.families.len())).unique().take(count).collect_vec();
        let versions = chosen.into_iter().enumerate().map(|(index, family)| {
            let (first, other) = (self.families[family].first(), rng.choice(&self.families[family][1..]));
            match if index < edits { rng.u8(..6) } else { 6 } {
                0 => (None, other),
                1 => (other, None),
                2 | 3 => (first, other),
                4 | 5 => (other, first),
                _ => (other, other),
            }
        });
        versions.unzip::<_, _, Vec<_>, Vec<_>>().into()
    }

    fn policies<'a>(&'a self, State(policies, source): &State<'a>) -> Policies<'a> {
        Policies {
            policies: policies.iter().map(|it| &it.policy).collect(),
            sources: self.sources[*source].iter().collect(),
        }
    }

    fn catalog(&self, state: &State<'_>) -> Catalog {
        let (Policies { policies, sources }, mut catalog) = (self.policies(state), Catalog::of_files());
        let policies = policies.into_iter().cloned().map(AnyObject::MonitorAccessPolicy);
        for object in policies.chain(sources.into_iter().cloned().map(AnyObject::MetricSource)) {
            catalog.insert(object);
        }
        catalog
    }
}

fn state<'a>(policies: &[Option<&'a Known>], source: usize) -> State<'a> {
    State(policies.iter().flatten().copied().collect(), source)
}

fn written(states: [&State<'_>; 2]) -> String {
    states
        .map(|State(policies, source)| {
            format!("source {source}\n{}", policies.iter().map(|it| &it.json).join("\n"))
        })
        .join("\nbecomes\n")
}

#[test]
fn gain_agrees_with_brute_force_on_5000_changes() {
    let world = World::new(13, 120);
    let (mut rng, requests, targets, subjects) = (world.rng.clone(), requests(), targets(), subjects());
    let (mut without_gain, mut later, mut combined, mut on_visible_clusters) = (0, 0, 0, 0);
    for _ in 0..5000 {
        let edits = rng.choice([1, 1, 1, 2, 3]).unwrap();
        let [old, new] = world.change(&mut rng, edits);
        let [old, new] = [old, new].map(|policies| state(&policies, rng.usize(..24).saturating_sub(20)));
        let gains = gain(&world.policies(&old), &world.policies(&new), NOW, &Budget::of(Budget::REVIEW));
        let context = || format!("{}\n{gains:#?}", written([&old, &new]));
        assert_eq!(gains.unproven, [], "{}", context());

        // The target, whether the cluster was hidden, and the subject if it gains without any other.
        let mut expected = BTreeSet::new();
        for &request in &requests {
            let after = visible(&new.0, new.1, request);
            if after[0] == 0 {
                continue;
            }
            let before = visible(&old.0, old.1, request);
            for target in 0..5 {
                if after[target] & !before[target] != 0 {
                    let alone = request.0.is_power_of_two().then(|| request.0.trailing_zeros() as usize);
                    expected.insert((target, before[0] == 0, alone));
                }
            }
        }
        for (target, with_cluster, alone) in expected {
            let is_reported = gains.shown.iter().any(|gain| {
                let is_same_kind = gain.with_cluster == with_cluster || alone.is_none() && gain.with_cluster;
                gain.target == targets[target]
                    && is_same_kind
                    && alone.is_none_or(|it| gain.subjects.contains(&subjects[it]))
            });
            assert!(is_reported, "{} {with_cluster} {alone:?}\n{}", targets[target], context());
        }

        without_gain += usize::from(gains.is_empty());
        let catalogs = (!gains.is_empty()).then(|| [world.catalog(&old), world.catalog(&new)]);
        for (gain, catalogs) in gains.shown.iter().cartesian_product(&catalogs) {
            let verdicts = catalogs.each_ref().map(|catalog| seen(gain, catalog));
            assert_eq!(verdicts, [Seen::Hidden, Seen::Visible], "{gain:#?}\n{}", context());
            later += usize::from(gain.example.at.is_some());
            combined += usize::from(gain.example.groups.len() > 1);
            on_visible_clusters += usize::from(!gain.with_cluster);
        }
    }
    let counts = [without_gain, 5000 - without_gain, later, combined, on_visible_clusters];
    assert!(counts.iter().all(|count| *count > 300), "{counts:?}");
}

#[test]
fn no_admitted_write_shows_a_banned_subject_more() {
    let world = World::new(12, 60);
    let (mut rng, targets) = (world.rng.clone(), targets());
    let (group, clusters) = ([Principal::Group("g0".into())], Language::regex("^a").unwrap());
    let mut requests = requests();
    requests.retain(|(subjects, _, cluster)| subjects & 1 == 1 && CLUSTERS[*cluster].starts_with('a'));
    let mut denied = 0;
    for _ in 0..2000 {
        let [before, after] = world.change(&mut rng, 1);
        let (old, new, target) = (state(&before, 0), state(&after, 0), rng.usize(..4));
        let types = Vec::from_iter(targets[target].type_name().map(Into::into));
        let banned = Banned { subjects: &group, clusters: &clusters, types: &types };
        let edit = (before[0].map(|it| &it.policy), after[0].map(|it| &it.policy));
        let others = after[1..].iter().flatten().map(|it| &it.policy);
        let budget = Budget::of(Budget::REVIEW);
        let found =
            exposure(edit, |_| others, &world.policies(&new).sources, banned, NOW, &Solver::new(&budget));

        let is_allow = |policy: Option<&Known>| policy.is_some_and(|it| it.policy.spec.is(Effect::Allow));
        if let Some(gain) = found.unwrap() {
            denied += 1;
            assert!(
                gain.example.groups.contains(&"g0".into()) && gain.example.cluster.starts_with('a'),
                "{gain:?}"
            );
            assert_eq!(
                seen(&gain, &world.catalog(&new)),
                Seen::Visible,
                "{gain:?}\n{}",
                written([&old, &new])
            );
            if !is_allow(after[0]) {
                assert!(!is_allow(before[0]));
                assert_eq!(
                    seen(&gain, &world.catalog(&old)),
                    Seen::Hidden,
                    "{gain:?}\n{}",
                    written([&old, &new])
                );
            }
            continue;
        }
        // Taking something out of an Allow is admitted even if that uncovers a policy below it.
        let without = state(&after[1..], 0);
        for &request in &requests {
            let was_open = visible(&old.0, 0, request)[0] | visible(&without.0, 0, request)[0] != 0;
            let uncovered =
                if is_allow(before[0]) && was_open { granted(&without.0, 0, request)[target] } else { 0 };
            let gained = visible(&new.0, 0, request)[target] & !visible(&old.0, 0, request)[target];
            assert_eq!(gained & !uncovered, 0, "{request:?} {}\n{}", targets[target], written([&old, &new]));
        }
    }
    assert!(denied > 150, "{denied}");
}
