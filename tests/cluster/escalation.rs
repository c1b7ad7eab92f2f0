//! Nobody grants what they do not hold, by the API server's own measure.

use fastrand::Rng;
use serde_json::{Value, json};

use super::stack::{SHARED, Stack, TEAM_LEAD, assert_mentions, furnished_plane, store};
use crate::support::objects::{
    READ, aggregating_role, binding, cluster_role, list, permission, referring_role, role,
};
use crate::support::{Review, Rolegate, Scratch, collection_path, eventually};

const HOLDERS: usize = 50;
const WISHES_EACH: usize = 20;

#[test]
fn accepts_handing_out_what_the_author_holds() {
    SHARED.api_as(TEAM_LEAD).create(&referring_role("within-rights", &["apps-workloads"], READ)).success();
}

#[test]
fn rejects_handing_out_more_and_names_what_is_missing() {
    let role = referring_role("beyond-rights", &["apps-workloads"], &["get", "delete"]);
    let refusal = SHARED.kubectl_as(TEAM_LEAD).apply(&role).failure();
    assert_mentions(&refusal.stderr, &["[privilege-escalation]", "delete", "deployments"]);
}

#[test]
fn rejects_grants_that_could_grow_later() {
    let team_lead = SHARED.api_as(TEAM_LEAD);
    team_lead.create(&referring_role("dangling", &["not-yet-there"], READ)).denied_by("privilege-escalation");
    team_lead
        .create(&aggregating_role("selecting", json!({"team": "none"})))
        .denied_by("privilege-escalation");
}

#[test]
fn a_right_in_one_namespace_does_not_count() {
    let mut local = binding("cluster-admin", TEAM_LEAD);
    local["kind"] = "RoleBinding".into();
    local["metadata"]["namespace"] = "default".into();
    SHARED.api().create(&local).success();
    eventually("the binding to work", || {
        SHARED.api_as(TEAM_LEAD).http.is_ok("/api/v1/namespaces/default/secrets")
    });

    let role = referring_role("local-right", &["apps-settings"], READ);
    SHARED.api_as(TEAM_LEAD).create(&role).denied_by("privilege-escalation");
}

#[test]
fn agrees_with_the_api_servers_escalation_check_on_a_thousand_pairs() {
    let mut random = Rng::with_seed(0x5eed);
    let plane = furnished_plane();
    let author = json!([
        permission("auth.alauda.io", "roletemplates", &["create"]),
        permission("rbac.authorization.k8s.io", "clusterroles", &["create"]),
    ]);
    store(plane.api(), &[cluster_role("author", author)]);
    let holders: Vec<(String, Vec<Value>)> = (0..HOLDERS)
        .map(|number| {
            (format!("holder-{number}"), (0..random.usize(2..7)).map(|_| rule(&mut random)).collect())
        })
        .collect();
    for (user, held) in &holders {
        store(plane.api(), &[cluster_role(user, json!(held)), binding(user, user), binding("author", user)]);
    }
    let stack = Stack::guard(plane);
    let last = stack.api().impersonating(&holders[HOLDERS - 1].0).dry_run();
    eventually("the last binding to work", || last.create(&cluster_role("empty", json!([]))).succeeded());

    // With a cluster, a SubjectAccessReview would cover for a mistake on the strict side. Here none can.
    let scratch = Scratch::new();
    let dump =
        [cluster_role("", json!([])), binding("", "")].map(|kind| stack.api().get(&collection_path(&kind)));
    let objects = dump.iter().zip(["ClusterRole", "ClusterRoleBinding"]).flat_map(|(reply, kind)| {
        let mut items = reply.json()["items"].as_array().unwrap().clone();
        for item in &mut items {
            (item["apiVersion"], item["kind"]) = ("rbac.authorization.k8s.io/v1".into(), kind.into());
        }
        items
    });
    let catalog = scratch.write("rbac.json", list(&objects.collect::<Vec<_>>()).to_string());
    let offline = Rolegate::builder().catalog(catalog).start();

    let mut escalations = 0;
    for (user, held) in &holders {
        let api = stack.api().impersonating(user).dry_run();
        for _ in 0..WISHES_EACH {
            let wanted: Value = (0..random.usize(1..3)).map(|_| wish(&mut random, held)).collect();
            let pair = format!("held {}\nwanted {wanted}", json!(held));
            let native = api.create(&cluster_role("wish", wanted.clone()));
            let escalates = !native.succeeded();
            assert!(!escalates || native.message().contains("not currently held"), "{native:?}");
            escalations += usize::from(escalates);

            let role = role("wish", json!({"customRules": wanted}));
            let online = api.create(&role);
            assert!(online.succeeded() || !online.denials().is_empty(), "{online:?}");
            for denials in
                [online.denials(), offline.validate(&Review::create(&role).by(user, &[])).denials()]
            {
                assert_eq!(
                    denials.contains(&"privilege-escalation".into()),
                    escalates,
                    "{pair}\n{denials:?}"
                );
            }
        }
    }
    assert!((250..750).contains(&escalations), "{escalations} escalations do not test both verdicts");
}

/// One or two of `choices`.
fn some(random: &mut Rng, choices: &[&str]) -> Value {
    let count = random.usize(1..3);
    json!(random.choose_multiple(choices.iter(), count))
}

fn rule(random: &mut Rng) -> Value {
    let verbs = some(random, &["get", "list", "update", "delete", "*"]);
    if random.u8(..6) == 0 {
        let urls = some(random, &["/logs", "/logs/*", "/logs/audit", "/log*", "/metrics", "*"]);
        return json!({"nonResourceURLs": urls, "verbs": verbs});
    }
    let resources = ["pods", "pods/log", "pods/*", "jobs", "jobs/scale", "*/scale", "*/*", "*"];
    let mut rule = json!({"apiGroups": some(random, &["", "batch", "*"]), "resources": some(random, &resources), "verbs": verbs});
    if random.u8(..4) == 0 {
        rule["resourceNames"] = some(random, &["web", "db", "*"]);
    }
    rule
}

/// A held rule with one list drawn again, so that most wishes lie close to the line.
fn wish(random: &mut Rng, held: &[Value]) -> Value {
    let mut wish = random.choice(held).unwrap().clone();
    let other = rule(random);
    let field =
        random.choice(["verbs", "apiGroups", "resources", "resourceNames", "nonResourceURLs"]).unwrap();
    let same_sort = wish.get("resources").is_some() == other.get("resources").is_some();
    match other.get(field) {
        Some(value) if same_sort => wish[field] = value.clone(),
        None if field == "resourceNames" => drop(wish.as_object_mut().unwrap().remove(field)),
        _ => {}
    }
    wish
}
