//! Short ways to write policies, and a comparison that has `access` confirm every example.

use jiff::Timestamp;
use rolegate::budget::Budget;
use rolegate::catalog::Catalog;
use rolegate::model::{Kind, User};
use rolegate::preview::access::{AccessQuery, Resource, Seen, answer};
use rolegate::visibility::gain::{Gain, Gains, Policies, Target, gain};
use serde_json::{Value, json};

use crate::support::objects::{PULSE, policy};
use crate::visibility::recorded::catalog_of;

pub const NOW: Timestamp = Timestamp::constant(1_893_456_000, 0);

/// An Allow for one group on the clusters that match `pattern`.
pub fn allow(name: &str, priority: i64, group: &str, pattern: &str) -> Value {
    let mut policy = policy(name, json!([]));
    policy["spec"]["identity"] = json!({"priority": priority, "subjects": {"groups": [group]}});
    with(policy, "scope/clusters/rules/0/selector/matchPattern", pattern)
}

pub fn deny(name: &str, priority: i64, group: &str, pattern: &str) -> Value {
    with(allow(name, priority, group, pattern), "access/effect", "Deny")
}

/// Sets the field at `path` below `spec`.
pub fn with(mut object: Value, path: &str, value: impl Into<Value>) -> Value {
    let field = path.split('/').fold(&mut object["spec"], |parent, step| match step.parse::<usize>() {
        Ok(index) => &mut parent[index],
        Err(_) => &mut parent[step],
    });
    *field = value.into();
    object
}

/// Gives the first rule one entry.
pub fn listing(policy: Value, type_name: &str, filters: Value) -> Value {
    with(policy, "scope/clusters/rules/0/resources", json!([{"type": type_name, "filters": filters}]))
}

pub fn gains(old: &[Value], new: &[Value]) -> Gains {
    let (old, new) = (catalog_of(old), catalog_of(new));
    let gains = gain(&Policies::of(&old), &Policies::of(&new), NOW, &Budget::of(Budget::REVIEW));
    for gain in &gains.shown {
        assert_eq!((seen(gain, &old), seen(gain, &new)), (Seen::Hidden, Seen::Visible), "{gain:#?}");
    }
    gains
}

/// The gains that do not merely come with a cluster, as text. There must be nothing unproven.
pub fn described(old: &[Value], new: &[Value]) -> Vec<String> {
    let gains = gains(old, new);
    assert_eq!(gains.unproven, []);
    let own = gains.shown.iter().filter(|gain| gain.target == Target::Cluster || !gain.with_cluster);
    own.map(|gain| format!("{} by {}: {}", gain.target, gain.policy, gain.example)).collect()
}

/// What `access` says about the example.
pub fn seen(gain: &Gain, catalog: &Catalog) -> Seen {
    let (example, type_name) = (gain.example.clone(), gain.target.type_name());
    let source = type_name.and_then(|name| catalog.metric_sources()?.defining(PULSE, name).next());
    let has_field = |name: &str| source.is_some_and(|source| source.spec.field(name).is_some());
    let query = AccessQuery {
        cluster: example.cluster,
        cluster_labels: Default::default(),
        type_name: type_name.map(Into::into),
        resource: Resource {
            namespace: example.namespace,
            name: example.name,
            fields: example.fields.into_iter().filter(|(name, _)| has_field(name)).collect(),
            labels: example.labels.into_iter().collect(),
        },
        policy_namespace: Some(gain.namespace.clone()),
        now: example.at.unwrap_or(NOW).into(),
    };
    let user = User { name: example.user.unwrap_or_default(), groups: example.groups };
    if catalog.count(Kind::MonitorAccessPolicy) == 0 {
        return Seen::Hidden;
    }
    let answer = answer(&user, &[], &query, catalog).unwrap();
    match &gain.target {
        Target::Cluster => answer.cluster.verdict,
        Target::Type(_) => answer.types[0].explanation.verdict,
        Target::Aggregation { name, .. } if answer.types[0].shown_aggregations().any(|it| it == name) => {
            Seen::Visible
        }
        Target::Aggregation { .. } => Seen::Hidden,
    }
}
