//! Compares the reader with that of the pinned kubectl. Versions before 1.33 do not read YAML after JSON.

use std::collections::BTreeMap;

use rolegate::manifests;
use serde_json::Value;

use crate::support::{Scratch, run, tool};

const HEAD: &str = "apiVersion: a/v1\nkind: K\nmetadata: {name: x}\n";

/// The field `v` of each object as kubectl reads it, or `None` if it refuses the text.
fn by_kubectl(text: &str) -> Option<Vec<Value>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let output = tool("kubectl")
        .args(["annotate", "--local", "--kubeconfig=/dev/null", "--output=json", "absent-", "--filename"])
        .arg(file.path())
        .output()
        .unwrap();
    let objects = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    output.status.success().then(|| objects.map(|object| object.unwrap()["v"].take()).collect())
}

fn by_rolegate(text: &str) -> Option<Vec<Value>> {
    let objects = manifests::read_text("f.yaml", text).complete().ok()?;
    Some(
        objects
            .iter()
            .map(|object| serde_json::from_str::<Value>(&object.json).unwrap()["v"].take())
            .collect(),
    )
}

fn assert_read_alike(documents: &[String]) {
    let text = documents.iter().map(|document| format!("---\n{HEAD}{document}\n")).collect::<String>();
    let (ours, theirs) = (by_rolegate(&text).unwrap(), by_kubectl(&text).unwrap());
    assert_eq!((ours.len(), theirs.len()), (documents.len(), documents.len()));
    for ((ours, theirs), document) in ours.iter().zip(&theirs).zip(documents) {
        assert_eq!(ours, theirs, "{document}");
    }
}

#[test]
fn reads_scalars_and_keys_as_kubectl_does() {
    let words = "y Y yes Yes YES yEs n N no No NO on On ON oN off Off OFF true True TRUE tRUE false False FALSE nULL \
        010 08 0o17 0O17 0x1F -0x1f 0b101 -0b101 0b-1 1_000 1.0 1. .5 .5_0 ._5 1e3 1e400 1e21 1e-7 0.00001 1000000.0 \
        3.14159265358979 4.10 1.2.3 1:30 0x1p2 +inf Infinity = 9223372036854775807 2027-01-01 2027-01-01T00:00:00Z";
    let mut scalars: Vec<String> = words.split(' ').map(str::to_owned).collect();
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..1500 {
        let scalar: String =
            (0..random.usize(1..6)).map(|_| char::from(random.choice(*b"00189_.+-exob").unwrap())).collect();
        scalars.extend((scalar != "-").then_some(scalar));
    }
    assert_read_alike(&scalars.iter().map(|text| format!("v:\n  {text}: {text}")).collect::<Vec<_>>());
}

#[test]
fn reads_merges_repeats_and_tags_as_kubectl_does() {
    let documents = [
        "v: [~, null, Null, NULL, '', 'yes', \"010\", 92233720368547758080000, 2027-01-01 10:00:00]",
        "v: {a: {b: 1}, a: {c: 2}, .inf: 1}",
        "a: &a {p: 1, q: 1}\nv: {p: 2, <<: *a, q: 2}",
        "a: &a {p: 1}\nb: &b {p: 2, r: 2}\nv: [{<<: [*a, *b]}, {<<: *a, <<: *b}]",
        "v: [{'<<': {a: 1}}, {!!merge '<<': {a: 1}}, {! <<: {a: 1}}, {!!str <<: {a: 1}}, {<<: []}]",
        "v: [&k key, {*k : 1}, &k again, *k]",
        "v: [!!str 1, !!int '1', !!float 1, !!bool 'yes', !!null '', !own 1, ! 1, !!binary aGk=, !!set {a}]",
        "v:\n- |\n  a\n   b\n\n- >-\n  a\n  b\n- \"a\\tb\n  c\"\n- a\n  b\n-\n- a#b # c",
        "v: |+\n  kept\n",
        "v:\n- |\n  all:\n  \tmake\n  \t\n- [a,\n  \t'b',\n\t'c']\n- \"a\n\tb\"\n- a:\tb\t# c\n- a\n   \t\n- b",
        "v: |\n  last in its document",
    ];
    assert_read_alike(&documents.map(str::to_owned));
}

#[test]
fn splits_files_as_kubectl_does() {
    let json = |value| format!("{{\n\t\"apiVersion\":\"a/v1\",\n\t\"kind\":\t\"K\",\n\t\"v\": {value}\n}}");
    for text in [
        json("1") + &json("2.0"),
        format!("{}\n---\n{HEAD}v: 2", json(r#""\ud83d\ude00\/""#)),
        json("[yes,]"),
        json("{\"\u{7f}\": [\"Ã\u{9b}\u{85}\u{2028}\\n\", 1]}"),
        format!("{HEAD}v: 1\r\n--- # next\r\n\u{feff}{HEAD}v: 2\n...\n---\nnull"),
        format!("{HEAD}v: |\n  no line break at the end"),
        "apiVersion: a/v1\nkind: KList\nitems: [{v: 1}, {apiVersion: b/v1, kind: L, v: 2}]".to_owned(),
    ] {
        assert_eq!(by_rolegate(&text).expect(&text), by_kubectl(&text).expect(&text), "{text}");
    }
}

#[test]
fn rejects_what_kubectl_rejects() {
    for value in [
        ".inf",
        "{~: a}",
        "{[a]: b}",
        "{<<: 1}",
        "[&a [{}], {<<: *a}]",
        "!!int a",
        "[worker-?]",
        "[:a]",
        r#""\/""#,
        r#""\ud83d\ude00""#,
        "&a.b 1",
        "a\n\t",
        "\n-\ta",
        "1\n--- a",
        "&a 1\n---\nw: *a",
    ] {
        let text = format!("{HEAD}v: {value}\n");
        assert_eq!((by_rolegate(&text), by_kubectl(&text)), (None, None), "{value}");
    }
}

#[test]
fn never_accepts_random_yaml_that_kubectl_refuses_or_reads_differently() {
    let pieces = [
        "a", "b", "1", " ", " ", "[", "]", "[", "]", "{", "}", ", ", ",", ": ", ":", "?", "-", "- ", "\n",
        "\n  ", "\n  ", "\t", "#", "\"", "'", "\\", "/", "&a", "*a", ".", "|", ">", "%", "@",
    ];
    let (mut random, folder) = (fastrand::Rng::with_seed(13), Scratch::new());
    let mut accepted = BTreeMap::new();
    for number in 0..20_000 {
        let inside = String::from_iter((0..random.usize(1..7)).map(|_| random.choice(pieces).unwrap()));
        let (open, close) =
            random.choice([("", ""), ("[", "]"), ("{", "}"), ("\"", "\""), ("\n  ", "")]).unwrap();
        let text =
            format!("{}v: {open}{inside}{close}\n", HEAD.replace("name: x", &format!("name: n{number}")));
        if let Some([value]) = by_rolegate(&text).as_deref() {
            folder.write(format!("{number}.yaml"), &text);
            accepted.insert(format!("n{number}"), (value.clone(), text));
        }
    }
    assert!(accepted.len() > 3000, "{}", accepted.len());
    let arguments = ["annotate", "--local", "--output=json", "absent-", "--filename"];
    let printed = run(tool("kubectl").args(arguments).arg(folder.path())).stdout;
    for object in serde_json::Deserializer::from_str(&printed).into_iter::<Value>().map(Result::unwrap) {
        let name = object["metadata"]["name"].as_str().unwrap();
        if accepted[name].0 == object["v"] {
            accepted.remove(name);
        }
    }
    let differing = Vec::from_iter(accepted.values().map(|(_, text)| text.split_once("v: ").unwrap().1));
    assert!(differing.is_empty(), "{} differ: {differing:?}", differing.len());
}
