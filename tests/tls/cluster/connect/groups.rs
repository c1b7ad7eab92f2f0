//! Reading a user's OpenShift groups.

use rolegate::cluster::connect::{Connection, GroupsError, openshift_groups};
use serde_json::json;

use super::super::NOBODY;
use super::plane;
use crate::support::{ADMIN, yaml};

const GROUP_CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: groups.user.openshift.io}
spec:
  group: user.openshift.io
  scope: Cluster
  names: {kind: Group, plural: groups}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
";

fn groups_of(user: &str, token: &str) -> Result<Vec<String>, GroupsError> {
    let connection = Connection::find(Some(&plane().kubeconfig(token)), None).unwrap();
    let read = async { openshift_groups(&connection.client().await.unwrap(), user).await };
    tokio::runtime::Runtime::new().unwrap().block_on(read)
}

#[test]
fn tells_no_groups_from_groups_that_could_not_be_read() {
    assert!(matches!(groups_of("alice", ADMIN), Err(GroupsError::NotServed)));

    plane().install(&[yaml(GROUP_CRD)]);
    for (name, users) in [("ops", json!(["bob", "alice"])), ("dev", json!(["alice"])), ("new", json!(null))] {
        let metadata = json!({"name": name});
        let group = json!({"apiVersion": "user.openshift.io/v1", "kind": "Group", "metadata": metadata, "users": users});
        plane().api().create(&group).success();
    }
    assert_eq!(groups_of("alice", ADMIN).unwrap(), ["dev", "ops"]);
    assert_eq!(groups_of("Alice", ADMIN).unwrap(), [""; 0]);
    let refused = groups_of("alice", NOBODY).unwrap_err();
    assert!(
        matches!(refused, GroupsError::Unreadable(_)) && refused.to_string().contains("403"),
        "{refused}"
    );
}
