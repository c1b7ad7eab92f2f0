//! The catalog's memory stays in proportion to the stored objects.

#![cfg(target_os = "linux")]

use serde_json::json;

use crate::cluster::stack::{ROLEGATE, furnished_plane};
use crate::support::Rolegate;
use crate::support::objects::policy;

#[test]
fn stored_policies_with_huge_lists_of_subjects_take_at_most_four_times_their_json() {
    const POLICIES: usize = 15;
    const SUBJECTS: usize = 170_000;
    let plane = furnished_plane();
    let start = || Rolegate::builder().cluster(plane.kubeconfig(ROLEGATE)).arg("--no-events").start();
    let memory = |rolegate: &Rolegate| rolegate.metrics().sum("process_resident_memory_bytes", &[]) as usize;
    let empty = memory(&start());

    let mut json_bytes = 0;
    for number in 0..POLICIES {
        let mut crowded =
            policy(&format!("crowded-{number}"), json!([{"type": "nodes", "visibility": "all"}]));
        let users = (0..SUBJECTS).map(|user| format!("{:06x}", number * SUBJECTS + user));
        crowded["spec"]["identity"]["subjects"] = json!({"users": Vec::from_iter(users)});
        json_bytes += crowded.to_string().len();
        plane.api().create(&crowded).success();
    }
    let growth = memory(&start()).saturating_sub(empty);
    assert!(growth < 4 * json_bytes, "{growth} bytes of memory for {json_bytes} bytes of JSON");
}
