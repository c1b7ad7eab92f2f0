//! `forbiddenAccess` behind a real API server, in each order of writes.

use super::bans::{BAN, guard, staff};
use super::fixtures::with;
use crate::cluster::stack::{OPERATOR, ROLEGATE, assert_mentions, furnished_plane};
use crate::support::{Rolegate, Scratch, eventually, rolegate_command, run};

#[test]
fn a_ban_holds_in_whichever_order_the_policies_are_written() {
    let (plane, scratch) = (furnished_plane(), Scratch::new());
    let config = scratch.write("config.yaml", BAN);
    let rolegate = Rolegate::builder().config(&config).cluster(plane.kubeconfig(ROLEGATE)).start();
    plane.register(&rolegate);
    let operator = plane.api_as(OPERATOR);
    let audit = || {
        run(rolegate_command()
            .env("KUBECONFIG", plane.kubeconfig(ROLEGATE))
            .arg("audit")
            .arg("--config")
            .arg(&config))
    };
    let lowered = with(guard(), "identity/priority", 50);

    // The Allow first, and then the Deny first with no pause after it.
    operator.create(&staff()).denied_by("forbidden-access");
    operator.apply(&guard()).success();
    operator.create(&staff()).success();
    operator.apply(&lowered).denied_by("forbidden-access");
    audit().success();

    // Deleting is never intercepted, so the audit reports the Allow that is left.
    operator.delete(&guard()).success();
    assert_mentions(&audit().failure().stdout, &["forbidden-access", "staff", "data stays in house"]);

    // A Deny that is too low is admitted and can be raised. With the Allow gone, it can be lowered again.
    operator.apply(&lowered).success();
    operator.apply(&guard()).success();
    operator.delete(&staff()).success();
    operator.apply(&lowered).success();
    eventually("the lowered Deny to be seen", || operator.dry_run().create(&staff()).status >= 400);
    operator.create(&staff()).denied_by("forbidden-access");
}
