//! The Markdown for a pull request.

use super::Trees;
use crate::preview::fixtures::*;

#[test]
fn markdown_starts_with_a_summary_and_fits_in_a_comment() {
    let resources = Vec::from_iter((0..100).map(|index| format!("resource-{index}"))).join(", ");
    let spec = format!("customRules: [{{apiGroups: [apps], resources: [{resources}], verbs: [get]}}]");
    let roles = |prefix: &str| Vec::from_iter((0..60).map(|index| role(&format!("{prefix}-{index}"), &spec)));
    let text =
        Trees::new(&roles("gone"), &roles("new")).run("diff old new --output markdown").success().stdout;

    assert!((50_000..65_536).contains(&text.chars().count()), "{}", text.len());
    let (summary, details) = text.split_once("<details>").unwrap();
    assert!(
        summary.starts_with("**This change gives more access.**\n\n- **Gain:** `RoleTemplate new-0 (new)")
    );
    assert!(summary.contains("100 more changes follow, and 40 of them count as gains"), "{summary}");
    assert!(details.contains("This table has 50 more rows."));
    assert!(details.split_once("</details>").unwrap().1.contains("cut short"));
}
