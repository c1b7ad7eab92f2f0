//! What `make demo` shows. It is a test so that it cannot rot.

use super::stack::{Stack, TEAM_LEAD, assert_mentions};
use crate::support::objects::OFFICIAL;
use crate::support::{ADMIN, project_path, run};

#[test]
fn tour() {
    println!("Starting etcd, kube-apiserver and rolegate on loopback, with examples/catalog...");
    let stack = Stack::start(&[]);
    let show = |title: &str, user: &str, arguments: &str| {
        let mut kubectl = stack.kubectl_as(user).command();
        let finished = run(kubectl.current_dir(project_path(".")).args(arguments.split(' ')));
        println!(
            "\n# {title}\n{user}$ kubectl {arguments}\n{}{}",
            finished.stderr,
            finished.stdout.trim_end()
        );
        finished
    };

    let denied =
        show("A forbidden role is refused", ADMIN, "apply -f examples/denied/forbidden-reference.yaml");
    assert_mentions(&denied.failure().stderr, &["[forbidden-reference]"]);

    let file = "apply -f examples/admitted/settings-auditor.yaml";
    let escalation = show("Nobody hands out what they do not hold", TEAM_LEAD, file);
    assert_mentions(&escalation.failure().stderr, &["[privilege-escalation]"]);

    let admitted =
        show("Sound objects are admitted, one with a warning", ADMIN, "apply -f examples/admitted");
    assert_mentions(&admitted.success().stderr, &["[read-only-secrets]"]);

    let get = "get roletemplate workload-viewer --show-labels";
    assert_mentions(&show("This role was written with no labels", ADMIN, get).stdout, &[OFFICIAL]);

    println!("\n# The refusals are counted\n$ curl -s {}/metrics", stack.rolegate.http.base_url);
    let metrics = stack.rolegate.metrics();
    let counted =
        |&(series, count): &(&str, f64)| series.starts_with("rolegate_rejections_total") && count > 0.0;
    for (series, count) in metrics.series().filter(counted) {
        println!("{series} {count}");
    }
    assert_eq!(metrics.sum("rolegate_rejections_total", &[("rule", "forbidden-reference")]), 1.0);
}
