//! Reviews beside OPA and the floor.

use std::time::Duration;

use crate::Effort;
use crate::inputs::{Inputs, spoiled};
use crate::load::{Load, Measured};
use crate::report::{memory, row, size, table, target, time, times};
use crate::servers::{Peer, peak_memory, pinned_rolegate};
use crate::support::{Http, Process, Review};

struct Results {
    by_size: [Measured; 2],
    peak_memory: f64,
}

pub fn run(effort: Effort) {
    let inputs = Inputs::load();
    let reviews = [inputs.small_review(), inputs.large_review()];
    let duration = Duration::from_millis(effort.pick(5000, 300));
    let measure = |process: &Process, server: &Http, path| Results {
        by_size: reviews.each_ref().map(|review| Load::new(server, path, review).measure(duration)),
        peak_memory: peak_memory(process),
    };

    let (floor, opa, rolegate) =
        (Peer::floor(), Peer::opa(&inputs), pinned_rolegate().catalog(inputs.catalog()).start());
    let forbidden = Review::create(&spoiled(&inputs.small));
    rolegate.validate(&forbidden).denied_by("forbidden-reference");
    assert!(forbidden.send(&opa.https, "/").message().contains("forbidden-reference"));
    assert!(reviews[0].send(&opa.https, "/").warnings().is_empty(), "OPA has not found the catalog");

    let floor = measure(&floor.process, &floor.https, "/");
    let opa = measure(&opa.process, &opa.https, "/");
    let ours = measure(&rolegate.process, &rolegate.https, "/validate?timeout=10s");

    table("Reviews", &["", "Floor", "OPA", "rolegate", "Better than OPA by", "Target"]);
    for (index, (name, wanted)) in [("Small", 10.0), ("Large", 20.0)].into_iter().enumerate() {
        let [floor, opa, ours] = [&floor, &opa, &ours].map(|results| &results.by_size[index]);
        let rate = |measured: &Measured| format!("{:.0}", measured.per_second);
        let label = format!("{name} ({}), reviews/s", size(reviews[index].0.to_string().len()));
        let ratio = ours.per_second / opa.per_second;
        row!(
            label,
            rate(floor),
            rate(opa),
            rate(ours),
            times(ratio),
            target(&format!("≥ {wanted}×"), ratio >= wanted)
        );

        let (label, ratio) = (format!("{name}, p99"), opa.p99.div_duration_f64(ours.p99));
        row!(
            label,
            time(floor.p99),
            time(opa.p99),
            time(ours.p99),
            times(ratio),
            target("≥ 10×", ratio >= 10.0)
        );
    }
    let ratio = opa.peak_memory / ours.peak_memory;
    let [floor, opa, ours] = [floor, opa, ours].map(|results| memory(results.peak_memory));
    row!("Peak memory", floor, opa, ours, times(ratio), target("≥ 2×", ratio >= 2.0));
}
