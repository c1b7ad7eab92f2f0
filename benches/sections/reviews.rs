//! Reviews beside OPA and the floor.

use std::time::Duration;

use crate::Effort;
use crate::inputs::{Inputs, spoiled};
use crate::load::{Load, Measured};
use crate::report::{memory, row, size, table, time, times};
use crate::servers::{Peer, peak_memory, pinned_rolegate};
use crate::support::Review;

pub fn run(effort: Effort) {
    let inputs = Inputs::load();
    let reviews = [inputs.small_review(), inputs.large_review()];
    let duration = Duration::from_millis(effort.pick(1000, 300));

    let (floor, opa, rolegate) =
        (Peer::floor(), Peer::opa(&inputs), pinned_rolegate().catalog(inputs.catalog()).start());
    let forbidden = Review::create(&spoiled(&inputs.small));
    rolegate.validate(&forbidden).denied_by("forbidden-reference");
    assert!(forbidden.send(&opa.https, "/").message().contains("forbidden-reference"));
    assert!(reviews[0].send(&opa.https, "/").warnings().is_empty(), "OPA has not found the catalog");

    let servers = [(&floor.https, "/"), (&opa.https, "/"), (&rolegate.https, "/validate?timeout=10s")];
    // The servers take turns, so that a slow moment of the machine does not fall on one of them.
    let medians = reviews.each_ref().map(|review| {
        let mut rounds = servers.map(|_| Vec::new());
        for _ in 0..effort.pick(7, 1) {
            for ((server, path), rounds) in servers.iter().zip(&mut rounds) {
                rounds.push(Load::new(server, path, review).measure(duration));
            }
        }
        rounds.map(|mut rounds| {
            rounds.sort_by(|left, right| left.per_second.total_cmp(&right.per_second));
            rounds.swap_remove(rounds.len() / 2)
        })
    });

    table("Reviews", &["", "Floor", "OPA", "rolegate", "Share of the floor", "Better than OPA by"]);
    for (index, name) in ["Small", "Large"].into_iter().enumerate() {
        let [floor, opa, ours] = &medians[index];
        let rate = |measured: &Measured| format!("{:.0}", measured.per_second);
        let label = format!("{name} ({}), reviews/s", size(reviews[index].0.to_string().len()));
        let share = format!("{:.0}%", 100.0 * ours.per_second / floor.per_second);
        row!(label, rate(floor), rate(opa), rate(ours), share, times(ours.per_second / opa.per_second));
        let (label, ratio) = (format!("{name}, p99"), opa.p99.div_duration_f64(ours.p99));
        row!(label, time(floor.p99), time(opa.p99), time(ours.p99), "", times(ratio));
    }
    let [floor, opa, ours] = [&floor.process, &opa.process, &rolegate.process].map(peak_memory);
    row!("Peak memory", memory(floor), memory(opa), memory(ours), "", times(opa / ours));
}
