//! Memory under a long, mixed load, with the catalog changing.

use std::time::{Duration, Instant};

use super::cluster::{add_teams, empty_cluster, reviews, while_churning};
use crate::Effort;
use crate::inputs::{applied, feature_names, spoiled, wide_policy};
use crate::load::{Expect, Load};
use crate::report::{memory, row, table};
use crate::servers::{pinned_rolegate, resident_memory};
use crate::support::objects::{READ, referring_role};
use crate::support::{ADMIN, Review, Rolegate};

const STEPS: u32 = 10;

pub fn run(effort: Effort) {
    let (plane, teams) = (empty_cluster(), effort.pick(1000, 20));
    add_teams(plane.api(), 0..teams);
    let rolegate = pinned_rolegate().cluster(plane.kubeconfig(ADMIN)).start();
    let (step, burst) =
        (Duration::from_secs(effort.pick(60, 1)), Duration::from_millis(effort.pick(1000, 300)));

    table("Soak", &["After", "Reviews", "Resident memory"]);
    let started = Instant::now();
    let samples: Vec<f64> = while_churning(plane.api(), teams, || {
        let sample = |number| {
            while started.elapsed() < step * number {
                one_round(&rolegate, burst);
            }
            let (resident, reviews) =
                (resident_memory(&rolegate.process), rolegate.metrics().sum("rolegate_reviews_total", &[]));
            row!(format!("{:.0?}", started.elapsed()), reviews, memory(resident));
            resident
        };
        (1..=STEPS).map(sample).collect()
    });
    // The first step fills the allocator's pools.
    let (settled, last) = (samples[1], samples[samples.len() - 1]);
    row!("Growth since the second row", "", memory(last - settled));
}

fn one_round(rolegate: &Rolegate, burst: Duration) {
    let large = applied(&referring_role("large", &feature_names(200), READ));
    let [role, policy] = reviews();
    for review in [&role, &policy, &Review::create(&large)] {
        Load::new(&rolegate.https, "/validate", review).run(burst);
    }
    Load { expect: Expect::Patch, ..Load::new(&rolegate.https, "/mutate", &policy) }.run_reconnecting(160);

    // Names, users and patterns never seen before, which anything keyed by them would keep.
    for _ in 0..50 {
        let name = format!("once-{}", fastrand::u64(..));
        let forbidden = spoiled(&referring_role(&name, &[&name], READ));
        rolegate.validate(&Review::create(&forbidden).by(&name, &[&name])).denied_by("forbidden-reference");
        let mut policy = wide_policy(&name, 1);
        policy["spec"]["scope"]["clusters"]["rules"][0]["selector"]["matchPattern"] =
            format!("^{name}-.+$").into();
        rolegate.validate(&Review::create(&policy)).allowed();
    }
}
