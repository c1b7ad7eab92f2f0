//! Clients cannot add series.

use std::collections::BTreeSet;

use crate::support::objects::{FORBIDDEN, READ, referring_role};
use crate::support::{Review, Rolegate};

#[test]
fn ten_thousand_distinct_reviews_add_no_series() {
    let rolegate = Rolegate::builder().start();
    let send_four = |number: u32| {
        let role = referring_role(&format!("role-{number}"), &[FORBIDDEN], READ);
        let review = Review::create(&role).by(&format!("user-{number}"), &[&format!("group-{number}")]);
        review.send(&rolegate.https, &format!("/validate?id={number}")).denied_by("forbidden-reference");
        review.send(&rolegate.https, &format!("/mutate?id={number}")).allowed();

        let mut foreign = role.clone();
        foreign["kind"] = format!("Kind{number}").into();
        foreign["metadata"]["namespace"] = format!("namespace-{number}").into();
        rolegate.validate(&Review::create(&foreign)).allowed();
        rolegate.mutate(&Review::create(&foreign)).allowed();
        assert_eq!(rolegate.https.post(&format!("/path-{number}"), "").unwrap().status, 404);
    };
    let series = || rolegate.metrics().series().map(|(series, _)| series.to_owned()).collect::<BTreeSet<_>>();

    send_four(0);
    let before = series();
    (1..=2500).for_each(send_four);
    assert_eq!(series(), before);
    assert_eq!(rolegate.metrics().sum("rolegate_reviews_total", &[]), 10_004.0);
}
