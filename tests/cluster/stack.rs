//! A control plane with rolegate in front of it.

use std::ops::Deref;
use std::sync::LazyLock;

use serde_json::Value;

use crate::support::objects::{binding, cluster_role};
use crate::support::{Api, ControlPlane, Rolegate, eventually, eventually_eq, objects_in, project_path};

/// The user that rolegate connects as. It holds only [`rolegate_rights`].
pub const ROLEGATE: &str = "rolegate";
/// May write roles and read workloads: see `examples/catalog/clusterroles.yaml`.
pub const TEAM_LEAD: &str = "team-lead";
/// Holds `cluster-admin` through a binding, not through `system:masters`.
pub const OPERATOR: &str = "operator";

/// For tests that use object names of their own and do not count.
pub static SHARED: LazyLock<Stack> = LazyLock::new(|| Stack::start(&[]));

pub struct Stack {
    pub rolegate: Rolegate,
    pub plane: ControlPlane,
}

impl Deref for Stack {
    type Target = ControlPlane;

    fn deref(&self) -> &ControlPlane {
        &self.plane
    }
}

impl Stack {
    /// Our CRDs and the example catalog, with `older` stored before the webhook exists.
    pub fn start(older: &[Value]) -> Self {
        let plane = furnished_plane();
        store(plane.api(), older);
        Self::guard(plane)
    }

    pub fn guard(plane: ControlPlane) -> Self {
        let rolegate = Rolegate::builder().cluster(plane.kubeconfig(ROLEGATE)).start();
        plane.register(&rolegate);
        Self { rolegate, plane }
    }
}

/// Users and their rights, but no CRD.
pub fn bare_plane() -> ControlPlane {
    let plane = ControlPlane::builder().user(ROLEGATE, &[]).user(TEAM_LEAD, &[]).user(OPERATOR, &[]).start();
    let operator = binding("cluster-admin", OPERATOR);
    store(plane.api(), &[rolegate_rights(), operator, binding(ROLEGATE, ROLEGATE)]);
    wait_until_allowed(&plane, ROLEGATE, "/apis/rbac.authorization.k8s.io/v1/clusterroles/view");
    plane
}

/// Also our CRDs and the example catalog.
pub fn furnished_plane() -> ControlPlane {
    let plane = bare_plane();
    plane.install_crds();
    store(plane.api(), &objects_in(project_path("examples/catalog")));
    wait_until_allowed(&plane, TEAM_LEAD, "/apis/auth.alauda.io/v1beta1/roletemplates");
    plane
}

/// The ClusterRole that the chart gives to rolegate.
pub fn rolegate_rights() -> Value {
    let mut shipped = objects_in(project_path("manifests/install.yaml")).into_iter();
    cluster_role(ROLEGATE, shipped.find(|object| object["kind"] == "ClusterRole").unwrap()["rules"].take())
}

#[track_caller]
pub fn store(api: &Api, objects: &[Value]) {
    for object in objects {
        api.apply(object).success();
    }
}

/// The API server's authorizer reads a cache of its own.
pub fn wait_until_allowed(plane: &ControlPlane, user: &str, path: &str) {
    eventually(&format!("{user} to be allowed {path}"), || plane.api_as(user).get(path).status != 403);
}

#[track_caller]
pub fn wait_for_catalog(rolegate: &Rolegate, kind: &str, objects: u32) {
    eventually_eq(&format!("the number of {kind}s"), f64::from(objects), || {
        rolegate.metrics().sum("rolegate_catalog_objects", &[("kind", kind)])
    });
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
