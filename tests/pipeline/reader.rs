//! Files to objects, their positions, and what is refused.

use std::fs;
use std::path::PathBuf;

use rolegate::manifests::{self, Manifest, Manifests, PreflightCause};

use rolegate::model::{FieldPath, Step};

use crate::support::Scratch;

const ROLE: &str = "\
# A role.
apiVersion: auth.alauda.io/v1beta1
kind: RoleTemplate
metadata:
  name: team-dev
  labels: {описание: x, auth.cpaas.io/roletemplate.level: namespace}
spec:
  rules:
    - functionResourceRef: acp-app
      verbs: &read [get, lsit]
    - functionResourceRef: acp-pod
      verbs: *read
";

fn objects(text: &str) -> Vec<Manifest> {
    manifests::read_text("role.yaml", text).complete().unwrap()
}

/// A path from its steps, with spaces between them.
fn path(steps: &str) -> FieldPath {
    steps.split_whitespace().map(|step| step.parse().map_or(Step::Field(step.into()), Step::Item)).collect()
}

fn names(objects: &[Manifest]) -> Vec<&str> {
    objects.iter().map(|object| object.name.as_deref().unwrap()).collect()
}

fn read_bytes(bytes: &[u8]) -> Manifests {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    manifests::read(&[file.path().to_owned()])
}

fn named(name: &str) -> String {
    format!("kind: K\nmetadata: {{name: {name}}}\n")
}

#[test]
fn locates_a_path_or_its_nearest_ancestor() {
    let role = &objects(ROLE)[0];
    for (steps, line, column, marked) in [
        ("spec rules 0 functionResourceRef", 9, 28, "acp-app"),
        ("spec rules 0 verbs 1", 10, 26, "lsit"),
        ("spec rules 1 verbs", 12, 7, "verbs"),
        ("spec rules 1 verbs 1", 10, 26, "lsit"),
        ("spec rules 1 absent", 11, 7, "functionResourceRef: acp-pod"),
        ("spec rules 7 verbs", 8, 3, "rules"),
        ("metadata labels auth.cpaas.io/roletemplate.level", 6, 59, "namespace"),
        ("metadata labels absent", 6, 3, "labels"),
        ("status", 3, 1, "kind"),
        ("", 3, 1, "kind"),
    ] {
        let found = role.locate(&path(steps));
        assert_eq!((found.line, found.column, &*found.excerpt.marked), (line, column, marked), "{steps}");
    }
    assert_eq!(role.locate_key(&path("metadata name")).excerpt.marked, "name");
}

#[test]
fn locates_items_of_a_list_on_one_long_line() {
    let items: Vec<_> = (0..200).map(|n| format!(r#"{{"metadata":{{"name":"я{n}"}}}}"#)).collect();
    let text = format!(r#"{{"apiVersion":"a/v1","kind":"KList","items":[{}]}}"#, items.join(","));
    let object = &objects(&text)[150];
    let found = object.locate(&path("metadata name"));
    let column = text[..text.find(r#""я150""#).unwrap()].chars().count() + 1;
    assert_eq!((found.line, found.column, &*found.excerpt.marked), (1, column, r#""я150""#));
    assert_eq!(found.excerpt.before.chars().count(), 100);
    assert_eq!((object.api_version.as_deref(), object.kind.as_deref()), (Some("a/v1"), Some("K")));
}

#[test]
fn accepts_a_file_however_it_was_saved() {
    let windows = format!("\u{feff}{}", ROLE.replace('\n', "\r\n"));
    let saved: [Vec<u8>; 6] = [
        ROLE.replace('\n', "\r").into(),
        format!("{ROLE}...\n---\n# nothing\n---").into(),
        ROLE.trim_end().into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into(),
    ];
    for (index, bytes) in saved.iter().enumerate() {
        let read = read_bytes(bytes).complete().unwrap();
        assert_eq!(read.len(), 1, "{index}");
        assert_eq!(read[0].json, objects(ROLE)[0].json, "{index}");
        let found = read[0].locate(&path("spec rules 0 verbs 1"));
        assert_eq!((found.line, found.column), (10, 26), "{index}");
    }
}

#[test]
fn rejects_other_encodings_by_name() {
    let unmarked: Vec<u8> = "kind: K".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, cause) in
        [(&b"kind: K\nnote: caf\xe9"[..], ":2:10: this is not UTF-8"), (&unmarked, "UTF-16")]
    {
        let error = read_bytes(bytes).complete().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn rejects_a_bad_document_and_reads_the_rest() {
    for (bad, line, cause) in [
        ("a: [1\nb: 2", 5, "not valid YAML"),
        ("a:\u{a0}1\nb: 2", 4, "no-break space"),
        ("verbs: [*]", 4, "quote it"),
        ("a: *nowhere", 4, "anchor"),
        ("a: &a [*a]", 4, "inside the value"),
        ("a: 1\n...\nkind: K", 6, "would drop"),
        ("a: 1 # note\u{2028}b: 2", 4, "U+2028"),
        ("a: \u{1b}[2J", 4, "U+001B"),
        ("- {apiVersion: a/v1, kind: K}", 4, "bare list"),
        ("kind: List\nitems: {kind: K}", 5, "must be a list"),
        ("apiVersion: v1\nkind: List\nitem: []", 5, "no `items`"),
        ("apiVersion: a/v1\nkind: K\napiVersion: a/v1\nkind: L", 6, "put a `---` line between them"),
        ("kind: List\nitems:\n- kind: K\n  metadata: {}\n  kind: K\n  metadata: {}", 8, "a second object"),
        ("apiVersion: a/v1\nkind: K\nallowed: [worker-?]", 6, "put this value in quotes"),
        ("apiVersion: a/v1\nkind: K\na: \"\\/\"", 6, "write the \"/\" alone"),
        ("apiVersion: a/v1\nkind: K\na: &a.b 1", 6, "in an anchor"),
        ("a: \"a\"#c", 4, "needs a space before"),
        ("```yaml\na: 1", 4, "Markdown code fence"),
        ("a: [a]#c", 4, "needs a space before"),
        ("a: \"\\'\"", 4, "write ' without a backslash"),
        ("--- {kind: K}", 4, "only a comment"),
    ] {
        let read = manifests::read_text("f.yaml", &format!("{}---\n{bad}\n---\n{}", named("a"), named("b")));
        assert_eq!(names(&read.objects), ["a", "b"], "{bad}");
        let [error] = &read.errors[..] else { panic!("{bad}: {:?}", read.errors) };
        assert!(error.message.contains(cause), "{error}");
        assert_eq!(error.location.as_ref().unwrap().line, line, "{error}");
    }
}

#[test]
fn rejects_input_past_a_limit() {
    let levels = |count, form: fn(usize) -> String| {
        "a0: &a0 [lol]\n".to_owned() + &(1..count).map(form).collect::<String>()
    };
    for (text, cause) in [
        (levels(40, |n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)), "aliases expand"),
        (levels(40, |n| format!("a{n}: &a{n} {{a: *a{0}, b: *a{0}}}\n", n - 1)), "aliases expand"),
        (levels(200, |n| format!("a{n}: &a{n} [*a{}]\n", n - 1)), "nested deeper"),
        ("[".repeat(100_000), "nested deeper"),
        ("- ".repeat(100_000), "nested deeper"),
        (r#"{"a":"#.repeat(10_000) + "1" + &"}".repeat(10_000), "nested deeper"),
        ("---\n[\n".repeat(10_000), "too many errors"),
    ] {
        let errors = manifests::read_text("f.yaml", &text).errors;
        assert!(errors.last().unwrap().message.contains(cause), "{errors:?}");
    }
    let huge = tempfile::NamedTempFile::new().unwrap();
    huge.as_file().set_len(1 << 40).unwrap();
    let error = manifests::read(&[huge.path().to_owned()]).complete().unwrap_err();
    assert!(error.message.contains("64 MiB"), "{error}");
}

#[test]
fn notes_a_repeated_key_but_not_an_overridden_merge() {
    let read = objects(
        "apiVersion: auth.alauda.io/v1beta1\nkind: RoleTemplateList\nitems:\n\
         - metadata: {<<: {name: a}, name: b}\n- metadata: {name: a,\n    name: b}\n",
    );
    let errors_of = |object: &Manifest| {
        object.preflight_errors().map(|(error, at)| (error.cause, at.line)).collect::<Vec<_>>()
    };
    assert_eq!((errors_of(&read[0]), errors_of(&read[1])), (vec![], vec![(PreflightCause::RepeatedKey, 6)]));
}

#[test]
fn rejects_a_catalog_that_would_lack_something() {
    let scratch = Scratch::new();
    let role = ROLE.replace("описание", "note");
    let good = scratch.write("good.yaml", &role);
    let catalog = manifests::load_catalog(std::slice::from_ref(&good)).unwrap();
    assert_eq!(catalog.roles().unwrap().get("team-dev").unwrap().spec.references.len(), 2);
    for (text, cause) in [
        (named("other"), "bad.yaml: holds no object of these kinds: RoleTemplate,"),
        (format!("{ROLE}---\na: [\n"), "not valid YAML"),
        (ROLE.replace("v1beta1", "v1"), "bad.yaml:2:13: apiVersion:"),
        (format!("{role}---\n{}", role.replace("acp-pod", "acp-job")), "has a different copy at"),
        (role.replace("level: namespace", "level: true"), "quote it"),
    ] {
        let error = manifests::load_catalog(&[good.clone(), scratch.write("bad.yaml", text)]).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn reads_each_manifest_under_a_folder_once_and_in_order() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    for name in ["b/c.YML", "a.yaml", ".hidden.json", "notes.txt", ".git/d.yaml", "..data/e.yaml"] {
        fs::create_dir_all(path(name).parent().unwrap()).unwrap();
        fs::write(path(name), named(name)).unwrap();
    }
    std::os::unix::fs::symlink("..data/e.yaml", path("e.yaml")).unwrap();
    std::os::unix::fs::symlink("..", path("b/loop")).unwrap();

    let read = manifests::read(&[path(""), path("a.yaml"), path("notes.txt"), PathBuf::from("absent.yaml")]);
    assert_eq!(names(&read.objects), [".hidden.json", "a.yaml", "b/c.YML", "..data/e.yaml", "notes.txt"]);
    let [error] = &read.errors[..] else { panic!("{:?}", read.errors) };
    assert!(error.to_string().starts_with("absent.yaml: cannot be read"), "{error}");
}

#[test]
fn reads_a_folder_once_however_many_links_lead_to_it() {
    let scratch = Scratch::new();
    scratch.write("40/a.yaml", named("a"));
    for level in 0..40 {
        fs::create_dir_all(scratch.join(level.to_string())).unwrap();
        for link in ["left", "right"] {
            std::os::unix::fs::symlink(format!("../{}", level + 1), scratch.join(format!("{level}/{link}")))
                .unwrap();
        }
    }
    assert_eq!(names(&manifests::read(&[scratch.join("10")]).complete().unwrap()), ["a"]);
}

#[test]
fn keeps_the_order_and_the_lines_of_many_documents() {
    let expected = Vec::from_iter((0..3000).map(|number| format!("n{number}")));
    let read = objects(&String::from_iter(expected.iter().map(|name| named(name) + "---\n")));
    assert_eq!(names(&read), expected);
    assert_eq!(read[2999].locate(&path("metadata name")).line, 2999 * 3 + 2);
}
