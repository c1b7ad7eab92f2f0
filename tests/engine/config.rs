//! The config file, and what it changes.

use rolegate::engine::Config;

use super::world::*;
use crate::support::{project_path, yaml};

const FULL: &str = "# Für alle\nmode: audit\nacpVersion: \"4.3\"\nrules:\n  unknown-reference: off\n";

#[test]
fn rejects_a_bad_file_naming_the_cause() {
    for (file, cause) in [
        ("mod: audit", "mod"),
        ("mode: warn", "warn"),
        ("mode: audit\nmode: enforce", "mode"),
        ("mode: audit\n---\nmode: enforce", "document"),
        ("rules: {forbiden-reference: warn}", "did you mean \"forbidden-reference\"?"),
        ("rules: {empty-role: ignore}", "ignore"),
        ("rules: {limit-exceeded: warn}", "cannot be relaxed"),
        ("acpVersion: latest", "acpVersion"),
        ("builtInRoles: ['*-system']", "exact names"),
        ("defaultLabels: {Role: {a: b}}", "Role"),
        ("defaultLabels: {RoleTemplate: {a: 'b c'}}", "not a legal label value"),
        (
            "defaultLabels: {RoleTemplate: {auth.cpaas.io/roletemplate.official: 'true'}}",
            "marks built-in roles",
        ),
        ("forbiddenPermissions: [{resources: [secrets]}]", "reason"),
        ("forbiddenPermissions: [{resources: [], reason: r}]", "at least one resource"),
        ("forbiddenPermissions: [{resources: [secret], reason: r}]", "did you mean \"secrets\"?"),
        ("forbiddenPermissions: [{resources: [Deployments.apps], reason: r}]", "is not a resource"),
        (
            "forbiddenPermissions: [{resources: [secrets], verbs: [lsit], reason: r}]",
            "did you mean \"list\"?",
        ),
        ("forbiddenPermissions: [{resources: [secrets], verbs: [], reason: r}]", "empty"),
        ("forbiddenPermissions: [{resources: [secrets], roles: ['^team-'], reason: r}]", "only * and ?"),
        ("mode: audit\nrules:\n\u{a0}\u{a0}empty-role: off", "line 3 has a no-break space"),
        ("mode:\u{a0}audit", "line 1 has a no-break space"),
        ("exemptions: [{names: [a]}]", "reason"),
        ("exemptions: [{names: [a], reason: }]", "null is not allowed"),
        ("exemptions: [{reason: all}]", "would exempt everything"),
        ("exemptions: [{reason: r, name: [a]}]", "name"),
        ("exemptions: [{reason: r, names: [a], users: []}]", "empty"),
        ("exemptions: [{reason: r, names: [a], rules: null}]", "blank"),
        ("exemptions: [{reason: r, names: [a], rules: [wildcard]}]", "\"wildcard\" is not a rule"),
    ] {
        let error = Config::parse(file.as_bytes()).expect_err(file).to_string();
        assert!(error.contains(cause), "{file}: {error}");
    }
}

#[test]
fn reads_a_file_however_it_was_saved() {
    let clean = Config::parse(FULL.as_bytes()).unwrap();
    assert_ne!(clean, Config::default());
    let windows = format!("\u{feff}{}", FULL.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let json = r#"{"mode": "audit", "acpVersion": "4.3", "rules": {"unknown-reference": "off"}}"#;
    let texts = [windows, format!("---\n{FULL}---\n"), FULL.replace('"', ""), json.into()];
    for file in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(Config::parse(&file).unwrap(), clean, "{}", String::from_utf8_lossy(&file));
    }
    for empty in ["", "# nothing yet\n", "{}", "rules:\nexemptions:\n"] {
        assert_eq!(Config::parse(empty.as_bytes()).unwrap(), Config::default(), "{empty}");
    }
}

#[test]
fn keeps_the_zero_of_an_unquoted_version() {
    let parse = |file: &str| Config::parse(file.as_bytes()).unwrap();
    assert_eq!(parse("acpVersion: 4.10"), parse("acpVersion: '4.10'"));
}

#[test]
fn accepts_every_example_in_the_manual() {
    let page = std::fs::read_to_string(project_path("docs/configuration.md")).unwrap();
    let files = Vec::from_iter(page.split("```yaml\n").skip(1).map(|rest| rest.split("```").next().unwrap()));
    let configs = Vec::from_iter(files.iter().map(|file| Config::parse(file.as_bytes()).expect(file)));
    assert_eq!(configs[0], Config::default(), "the first shows the defaults");
    assert!(yaml(files[0])["builtInRoles"].is_array());
}

#[test]
fn sets_each_rules_action() {
    let config = "rules: {unknown-reference: deny, invalid-verb: warn, duplicate-reference: off}";
    let role = referring("absent lsit; absent get");
    assert_outcome(
        &World::new().configured(config).create(&role),
        "warn invalid-verb, deny unknown-reference",
        "",
    );
}

#[test]
fn denies_nothing_in_audit_mode_and_says_what_it_would() {
    let verdict = World::new().configured("mode: audit").create(&referring("* patch; absent get"));
    assert_outcome(&verdict, "warn forbidden-reference, warn unknown-reference", "");
    let says_so = verdict.findings.iter().map(|finding| finding.message.contains("audit mode"));
    assert_eq!(Vec::from_iter(says_so), [true, false]);
}

#[test]
fn exempts_only_where_every_given_field_matches() {
    let (lifted, kept) = ("deny invalid-verb", "deny forbidden-reference, deny invalid-verb");
    for (fields, expected) in [
        ("", lifted),
        ("kind: RoleTemplate, names: [other, 'te*'], users: [velero], groups: [backup]", lifted),
        ("expires: 2027-01-01T00:00:01Z", lifted),
        ("expires: 2027-01-01T00:00:00Z", kept),
        ("kind: FunctionResource", kept),
        ("names: [tea]", kept),
        ("names: [team], users: [other]", kept),
        ("groups: [velero]", kept),
        ("namespaces: ['*']", kept),
    ] {
        let config = format!("exemptions: [{{rules: [forbidden-reference], reason: restores, {fields}}}]");
        let verdict = World::without_catalog()
            .configured(&config)
            .by("velero", &["backup"])
            .create(&referring("* lsit"));
        assert_outcome(&verdict, expected, fields);
        assert_eq!(verdict.exempted.len(), usize::from(expected == lifted), "{fields}");
    }
}

#[test]
fn exempts_from_every_rule_where_none_is_listed() {
    let config = "exemptions: [{users: [velero], reason: restores}]";
    let role = referring("* lsit");
    assert_outcome(&World::new().configured(config).by("velero", &[]).create(&role), "", "velero");
    assert!(
        !World::new().configured(config).create(&role).is_allowed(),
        "with no requester, no user matches"
    );
}
