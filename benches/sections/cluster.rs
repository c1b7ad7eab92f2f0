//! A cluster that grows a hundredfold.

use std::ops::Range;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::Effort;
use crate::estate::{self, Method};
use crate::inputs::{applied, feature_names, features, wide_policy};
use crate::load::Load;
use crate::report::{memory, row, table, time, times};
use crate::servers::{peak_memory, pinned_rolegate};
use crate::support::objects::{
    PULSE, READ, binding, cluster_role, metric_source, permission, referring_role,
};
use crate::support::{ADMIN, Api, ControlPlane, Review, Rolegate, eventually, rolegate_command};
use crate::timed::{exits, stopwatch, timed};

/// Holds what the reviewed role grants, through one binding among all the others.
const AUTHOR: &str = "author";
const KINDS: [&str; 4] = ["ClusterRole", "ClusterRoleBinding", "RoleTemplate", "MonitorAccessPolicy"];

/// The objects of [`estate::team`], and a ClusterRoleBinding.
fn team(number: usize) -> Vec<Value> {
    let name = format!("team-{number}");
    [estate::team(number, Method::References), vec![binding(&name, &name)]].concat()
}

/// A control plane with a catalog and the author's rights, but no teams.
pub fn empty_cluster() -> ControlPlane {
    let plane = ControlPlane::start();
    plane.install_crds();
    plane.create_namespace(PULSE);
    let rights = cluster_role(AUTHOR, json!([permission("example.com", "*", READ)]));
    for object in
        features(260).iter().chain(&[rights, binding(AUTHOR, AUTHOR), metric_source("disk", &["tier"])])
    {
        plane.api().create(object).success();
    }
    plane
}

pub fn add_teams(api: &Api, numbers: Range<usize>) {
    const WRITERS: usize = 8;
    thread::scope(|scope| {
        for writer in 0..WRITERS {
            let objects = numbers.clone().skip(writer).step_by(WRITERS).flat_map(team);
            scope.spawn(|| objects.for_each(|object| drop(api.create(&object).success())));
        }
    });
}

/// Runs `work` while objects of every kind are deleted and created again, at up to 100 writes a second.
pub fn while_churning<T: Send>(api: &Api, teams: usize, work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let work = scope.spawn(work);
        for object in (0..teams).step_by(5).cycle().flat_map(team).take_while(|_| !work.is_finished()) {
            api.delete(&object).success();
            api.create(&object).success();
            thread::sleep(Duration::from_millis(20));
        }
        work.join().unwrap()
    })
}

/// A role from a requester without privilege, and a policy: both are judged against the catalog.
pub fn reviews() -> [Review; 2] {
    let role = applied(&referring_role("new-role", &feature_names(9), READ));
    [Review::create(&role).by(AUTHOR, &[]), Review::create(&wide_policy("team-0", 2))]
}

pub fn run(effort: Effort) {
    let (plane, reviews) = (empty_cluster(), reviews());
    let (kubeconfig, duration) = (plane.kubeconfig(ADMIN), Duration::from_millis(effort.pick(2000, 200)));
    let review_times = |rolegate: &Rolegate| {
        reviews.each_ref().map(|review| {
            Load { connections: 1, ..Load::new(&rolegate.https, "/validate", review) }
                .measure(duration)
                .median
        })
    };

    let columns = [
        "ClusterRoles",
        "Ready in",
        "Peak memory",
        "Role review",
        "Policy review",
        "`audit`",
        "`audit` memory",
    ];
    table(
        "A growing cluster (as many ClusterRoleBindings and UserBindings; a fifth as many roles and policies)",
        &columns,
    );
    let mut teams = 0;
    let [(_, smallest), _, (rolegate, _)] = effort.pick([100, 1000, 10_000], [5, 20, 200]).map(|size| {
        add_teams(plane.api(), teams..size);
        teams = size;
        let mut audit = rolegate_command();
        audit.args(["audit", "--output=json"]).env("KUBECONFIG", &kubeconfig);
        let audit = timed(&mut audit, effort.pick(3, 1), exits(0, "objects"));

        let (rolegate, ready) = stopwatch(|| pinned_rolegate().cluster(&kubeconfig).start());
        assert_eq!(catalog_sizes(&rolegate)[2], size / 5);
        let medians = review_times(&rolegate);
        let peak = memory(peak_memory(&rolegate.process));
        row!(
            size,
            time(ready),
            peak,
            time(medians[0]),
            time(medians[1]),
            time(audit.median),
            memory(audit.peak_memory)
        );
        (Some(rolegate).filter(|_| size == effort.pick(10_000, 200)), medians)
    });
    let rolegate = rolegate.unwrap();
    let churning = while_churning(plane.api(), teams, || review_times(&rolegate));
    force_relist(&plane, &rolegate, teams);

    table("The largest of those", &["", "Measured"]);
    row!("Peak memory through a re-list", memory(peak_memory(&rolegate.process)));
    for (index, kind) in ["role", "policy"].into_iter().enumerate() {
        let ratio = churning[index].div_duration_f64(smallest[index]);
        row!(format!("A {kind}'s review under churn, against the smallest cluster at rest"), times(ratio));
    }
}

fn catalog_sizes(rolegate: &Rolegate) -> [usize; 4] {
    let metrics = rolegate.metrics();
    KINDS.map(|kind| metrics.sum("rolegate_catalog_objects", &[("kind", kind)]) as usize)
}

/// Adds objects between two restarts of the API server, while rolegate is suspended. No watch can replay
/// them, so they show only once every kind has been listed again.
fn force_relist(plane: &ControlPlane, rolegate: &Rolegate, teams: usize) {
    let before = catalog_sizes(rolegate);
    rolegate.process.signal("STOP");
    plane.restart_api_server();
    add_teams(plane.api(), teams..teams + 15);
    plane.restart_api_server();
    rolegate.process.signal("CONT");
    // The last delete of the churn may have been in `before`.
    eventually("the re-list", || {
        catalog_sizes(rolegate).into_iter().zip(before).all(|(now, was)| now > was + 1)
    });
}
