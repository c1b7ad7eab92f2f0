//! On seeded roles and options, a trimmed copy grants nothing new, obeys its options, and is admitted.
//!
//! Grants are probed one permission at a time, which is not how `trim` compares them.

use std::collections::HashSet;

use fastrand::Rng;
use rolegate::budget::Budget;
use rolegate::catalog::Catalog;
use rolegate::engine::{Change, Config, Engine, Origin, Request};
use rolegate::model::{AnyObject, Document, JudgedKind, RoleTemplate, Verb};
use rolegate::preview::role::{Resolved, TrimError, TrimOptions, parse_target, trim};
use rolegate::rbac::{Permission, Place, Target, resolve};
use serde_json::{Value, json};

use super::fixtures::{platform_objects, role, selecting};

const VERBS: &[&str] = &["get", "list", "create", "delete", "*"];
const GROUPS: &[&str] = &["", "apps", "batch", "*"];
const RESOURCES: &[&str] = &["secrets", "pods", "pods/exec", "deployments", "*/scale", "jobs", "*"];
const FUNCTIONS: &[&str] = &[
    "apps-workloads",
    "apps-settings",
    "ops-shell",
    "acp-namespace-resource-manage",
    "look-alike",
    "gone",
    "*",
];
const LABELS: &[&str] = &["to-developer", "to-auditor", "to-keeper"];

fn some<'a>(rng: &mut Rng, words: &[&'a str], count: std::ops::Range<usize>) -> Vec<&'a str> {
    (0..rng.usize(count)).map(|_| *rng.choice(words).unwrap()).collect()
}

fn generate(rng: &mut Rng) -> (Value, TrimOptions) {
    let mut options = TrimOptions {
        name: "copy".into(),
        without_resources: some(rng, &["secrets", "pods", "jobs.batch"], 0..2)
            .iter()
            .map(|it| parse_target(it).unwrap())
            .collect(),
        forbidden: Config::default().settings.forbidden,
        ..TrimOptions::default()
    };
    let mut source = role("source", "{}");
    if rng.u8(0..3) == 0 {
        let labels = some(rng, LABELS, 2..3);
        source = role("source", &selecting(labels[0]));
        options.swap_labels.push((labels[0].into(), labels[1].into()));
    } else {
        let names = some(rng, FUNCTIONS, 1..5);
        source["spec"]["rules"] = names
            .iter()
            .map(|name| json!({"functionResourceRef": name, "verbs": some(rng, VERBS, 1..3)}))
            .collect();
        options.read_only = rng.bool();
    }
    source["spec"]["customRules"] = (0..rng.usize(0..3))
        .map(|_| {
            json!({
                "apiGroups": some(rng, GROUPS, 1..3), "resources": some(rng, RESOURCES, 1..3),
                "resourceNames": some(rng, &["tls"], 0..2), "verbs": some(rng, VERBS, 1..3),
            })
        })
        .collect();
    (source, options)
}

fn probes() -> Vec<Permission> {
    let mut probes = Vec::new();
    for (group, resource) in
        GROUPS.iter().flat_map(|group| RESOURCES.iter().map(move |resource| (*group, *resource)))
    {
        for name in [None, Some("tls".into())] {
            let target = Target::Resource { group: group.into(), resource: resource.into(), name };
            probes
                .extend(VERBS.iter().map(|verb| Permission { target: target.clone(), verb: (*verb).into() }));
        }
    }
    probes
}

fn granted<'a>(
    role: &'a RoleTemplate,
    catalog: &'a Catalog,
    probes: &'a [Permission],
) -> HashSet<(Place<'a>, &'a Permission)> {
    let grants = resolve(role, "namespace", catalog, &Budget::of(Budget::REVIEW)).grants.into_iter();
    grants
        .flat_map(|grant| {
            probes.iter().filter(move |it| grant.permissions.allows(it)).map(move |it| (grant.place, it))
        })
        .collect()
}

fn parse(object: &Value) -> AnyObject {
    AnyObject::parse(object["kind"].as_str().unwrap().parse().unwrap(), &object.to_string())
}

#[test]
fn a_copy_never_grants_more_than_its_source() {
    let (mut rng, probes, config, mut catalog) =
        (Rng::with_seed(5), probes(), Config::default(), Catalog::of_files());
    for object in platform_objects() {
        catalog.insert(parse(&object));
    }
    let (mut copies, mut refused_swaps) = (0, 0);
    for _ in 0..500 {
        let (written, options) = generate(&mut rng);
        let AnyObject::RoleTemplate(source) = parse(&written) else { unreachable!() };
        let manifest = match trim(&Resolved::new(&source, "namespace", &catalog).unwrap(), None, &options) {
            Ok(trimmed) => trimmed.manifest,
            Err(TrimError::NothingLeft) => continue,
            Err(TrimError::GrantsMore(_) | TrimError::StillReaches(_)) if !options.swap_labels.is_empty() => {
                refused_swaps += 1;
                continue;
            }
            Err(error) => panic!("{error}: {written} {options:?}"),
        };
        copies += 1;
        let (copy, before) = (manifest.read_back(), granted(&source, &catalog, &probes));
        for held @ (_, permission) in granted(&copy, &catalog, &probes) {
            let case = || format!("{permission}: {written} {options:?}");
            assert!(before.contains(&held), "{}", case());
            assert!(!options.read_only || Verb::only_reads(&permission.verb), "{}", case());
            let Target::Resource { group, resource, .. } = permission.target.clone() else { unreachable!() };
            let parent =
                Target::Resource { group, resource: resource.split('/').next().unwrap().into(), name: None };
            assert!(!options.without_resources.contains(&parent), "{}", case());
        }
        let json = serde_json::to_string(&manifest).unwrap();
        let change = Change::Create(&Document::parse(&json));
        let request = Request {
            kind: JudgedKind::RoleTemplate,
            change,
            user: None,
            origin: Origin::Files { before: &catalog },
        };
        let verdict = Engine { config: &config, catalog: &catalog, now: jiff::Timestamp::UNIX_EPOCH }
            .validate(&request);
        assert!(verdict.is_allowed(), "{verdict:?}: {json}");
    }
    assert!(copies > 250 && refused_swaps > 25, "{copies} copies, {refused_swaps} refusals");
}
