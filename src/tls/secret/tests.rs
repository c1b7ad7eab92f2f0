//! The state machine, run against a Secret and two bundles held in memory, on a clock that the test moves.

use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::ByteString;

use super::rotation::{Now, Rotation, RotationStep, SecretChange, WebhookEntry};
use super::schedule::{InvalidSchedule, Schedule};
use super::stored::{Data, Foreign, Stored};
use crate::tls::certificate::Certificate;
use crate::tls::verify::{check_chain, check_names};

const SECOND: Duration = Duration::from_secs(1);
const SCHEDULE: Schedule = Schedule {
    ca_validity: Duration::from_secs(270),
    leaf_validity: Duration::from_secs(90),
    trust_delay: Duration::from_secs(3),
    ca_overlap: Duration::from_secs(20),
};

struct Simulation {
    secret: Data,
    webhooks: Vec<WebhookEntry>,
    now: Now,
    changes: Vec<SecretChange>,
}

struct Replica {
    rotation: Rotation,
    serving: Option<Certificate>,
    /// How wrong the clock is that this replica reads.
    skew: SignedDuration,
}

fn replica() -> Replica {
    Replica { rotation: Rotation::new(SCHEDULE), serving: None, skew: SignedDuration::ZERO }
}

impl Simulation {
    fn new() -> Self {
        Self {
            secret: Data::new(),
            webhooks: vec![WebhookEntry { host: "rolegate.system.svc".into(), ca_bundle: Vec::new() }; 2],
            now: Now { wall: Timestamp::from_second(1_800_000_000).unwrap(), monotonic: Instant::now() },
            changes: Vec::new(),
        }
    }

    fn with_one_serving() -> (Self, Replica) {
        let (mut cluster, mut replica) = (Self::new(), replica());
        cluster.run(&mut replica, 10);
        assert!(cluster.accepts(&replica, &cluster.webhooks));
        cluster.changes.clear();
        (cluster, replica)
    }

    /// Makes one write at most, so that other replicas can run between the writes to the two configurations.
    fn pass(&mut self, replica: &mut Replica) {
        let stored = Stored::decode(&self.secret).unwrap();
        let now = Now { wall: self.now.wall + replica.skew, ..self.now };
        let plan = replica.rotation.plan(stored.as_ref(), &self.webhooks, now).unwrap();
        if let Some(leaf) = plan.serve {
            replica.serving = Some(leaf.certificate.clone());
        }
        match plan.step {
            Some(RotationStep::Store(change, _, next)) => {
                self.secret = next.encode();
                self.changes.push(change);
            }
            Some(RotationStep::Publish(bundle)) => {
                let stale = self.webhooks.iter_mut().find(|hook| hook.ca_bundle != bundle.as_bytes());
                stale.unwrap().ca_bundle = bundle.into();
            }
            None => {}
        }
    }

    fn wait(&mut self, time: Duration) {
        self.now = Now { wall: self.now.wall + time, monotonic: self.now.monotonic + time };
    }

    fn run(&mut self, replica: &mut Replica, seconds: u32) {
        for _ in 0..seconds {
            self.pass(replica);
            self.wait(SECOND);
        }
    }

    /// Returns true if an API server that sees these webhooks would accept the replica's certificate.
    fn accepts(&self, replica: &Replica, webhooks: &[WebhookEntry]) -> bool {
        let Some(leaf) = &replica.serving else { return false };
        webhooks.iter().all(|hook| {
            let bundle = Certificate::read_all(&hook.ca_bundle).unwrap_or_default();
            check_names(leaf, std::slice::from_ref(&hook.host)).is_ok()
                && bundle.iter().any(|ca| check_chain(leaf, ca, self.now.wall).is_ok())
        })
    }
}

#[test]
fn every_served_leaf_is_accepted_through_rotations_crashes_and_a_lagging_api_server() {
    for seed in 0..2 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut cluster, mut replicas) = (Simulation::new(), [replica(), replica(), replica()]);
        let mut history = vec![cluster.webhooks.clone(); 3];
        for _ in 0..420 {
            for replica in replicas.iter_mut().filter(|_| random.u8(..4) > 0) {
                cluster.pass(replica);
            }
            if random.u8(..20) == 0 {
                replicas[random.usize(..3)] = replica();
            }
            history.push(cluster.webhooks.clone());
            for replica in replicas.iter().filter(|replica| replica.serving.is_some()) {
                assert!(cluster.accepts(replica, &cluster.webhooks), "seed {seed}");
                assert!(cluster.accepts(replica, &history[history.len() - 3]), "seed {seed}, lagging");
            }
            cluster.wait(SECOND);
        }
        let count = |change| cluster.changes.iter().filter(|made| **made == change).count();
        assert_eq!(
            [SecretChange::AddAuthority, SecretChange::DropOlderAuthorities].map(count),
            [3, 2],
            "seed {seed}"
        );
        assert!(count(SecretChange::IssueLeaf) >= 7, "seed {seed}: {:?}", cluster.changes);
    }
}

/// Replicas read the time from an API server, and a cluster may have several that disagree.
#[test]
fn one_wrong_clock_does_not_make_replicas_fight_or_fail_a_write() {
    const YEAR: i64 = 365 * 86_400;
    for seconds in [-50 * YEAR, -YEAR, -7_200, -80, 80, 7_200, YEAR, 50 * YEAR] {
        for wrong_clock_starts in [false, true] {
            let mut wrong = Replica { skew: SignedDuration::from_secs(seconds), ..replica() };
            let (mut cluster, mut right) = (Simulation::new(), replica());
            cluster.run(if wrong_clock_starts { &mut wrong } else { &mut right }, 10);
            for second in 0..40 {
                if second == 15 {
                    cluster.changes.clear();
                }
                cluster.pass(&mut wrong);
                cluster.run(&mut right, 1);
                assert!(right.serving.is_none() || cluster.accepts(&right, &cluster.webhooks), "{seconds} s");
            }
            cluster.changes.retain(|change| *change != SecretChange::DropOlderAuthorities);
            assert_eq!(cluster.changes, [], "{seconds} s");
            assert!([right, wrong].iter().all(|it| cluster.accepts(it, &cluster.webhooks)), "{seconds} s");
        }
    }
}

#[test]
fn stores_no_leaf_for_a_host_that_no_certificate_can_name() {
    let (mut cluster, mut replica) = Simulation::with_one_serving();
    cluster.webhooks[0].host = "a..b".into();
    let stored = Stored::decode(&cluster.secret).unwrap();
    let error = replica.rotation.plan(stored.as_ref(), &cluster.webhooks, cluster.now).err().unwrap();
    assert!(error.to_string().contains(r#"not valid for the name "a..b""#), "{error}");
}

#[test]
fn issues_nothing_while_one_bundle_lacks_the_authority() {
    let (mut cluster, mut replica) = (Simulation::new(), replica());
    for _ in 0..20 {
        cluster.run(&mut replica, 1);
        cluster.webhooks[1].ca_bundle.clear();
    }
    assert_eq!(cluster.changes, [SecretChange::AddAuthority]);
    assert!(replica.serving.is_none());
}

#[test]
fn repairs_a_secret_that_expired_while_nothing_ran() {
    let (mut cluster, _) = Simulation::with_one_serving();
    cluster.wait(SCHEDULE.ca_validity);
    let mut replica = replica();
    cluster.run(&mut replica, 10);
    assert_eq!(cluster.changes, [SecretChange::AddAuthority, SecretChange::IssueLeaf]);
    assert!(cluster.accepts(&replica, &cluster.webhooks));
}

#[test]
fn replaces_a_deleted_or_damaged_secret_with_no_gap_in_trust() {
    let damages: [fn(&mut Data); 2] = [Data::clear, |data| data.get_mut("ca.key").unwrap().0.truncate(60)];
    for damage in damages {
        let (mut cluster, mut replica) = Simulation::with_one_serving();
        damage(&mut cluster.secret);
        for _ in 0..40 {
            cluster.run(&mut replica, 1);
            assert!(cluster.accepts(&replica, &cluster.webhooks));
        }
        assert_eq!(
            cluster.changes,
            [SecretChange::AddAuthority, SecretChange::IssueLeaf, SecretChange::DropOlderAuthorities]
        );
    }
}

#[test]
fn reissues_the_leaf_when_the_webhooks_name_another_host() {
    let (mut cluster, mut replica) = Simulation::with_one_serving();
    cluster.webhooks[0].host = "::1".into();
    cluster.run(&mut replica, 5);
    assert_eq!(cluster.changes, [SecretChange::IssueLeaf]);
    assert!(cluster.accepts(&replica, &cluster.webhooks));
}

#[test]
fn serves_the_stored_leaf_while_the_configurations_are_deleted() {
    let (mut cluster, _) = Simulation::with_one_serving();
    let deleted = std::mem::take(&mut cluster.webhooks);
    let mut replica = replica();
    cluster.run(&mut replica, 5);
    assert!(cluster.accepts(&replica, &deleted));
}

#[test]
fn rejects_a_secret_of_another_owner_or_a_later_format() {
    let decode =
        |key: &str, value: &str| Stored::decode(&[(key.into(), ByteString(value.into()))].into()).err();
    assert_eq!(decode("tls.crt", "cert-manager's"), Some(Foreign::Unmarked));
    assert_eq!(decode("format", "2"), Some(Foreign::UnknownFormat));
    assert_eq!(decode("tls.crt", ""), None);
}

/// Secrets outlive releases, so this layout is spelled out here and never changes.
#[test]
fn reads_format_1() {
    let now = Timestamp::now();
    let [ca, older] = [(); 2].map(|()| crate::tls::issue::authority(now, SECOND).unwrap());
    let leaf = crate::tls::issue::leaf(&ca, vec!["localhost".into()], now, SECOND).unwrap();
    let data = [
        ("format", "1".into()),
        ("ca.crt", ca.certificate.pem() + &older.certificate.pem()),
        ("ca.key", ca.key_pem),
        ("tls.crt", leaf.certificate.pem()),
        ("tls.key", leaf.key_pem),
    ];
    let data = data.map(|(key, value)| (key.into(), ByteString(value.into()))).into();
    let stored = Stored::decode(&data).unwrap().unwrap();
    assert!(stored.authorities().eq([&ca.certificate, &older.certificate]));
    assert_eq!(stored.leaf.unwrap().certificate, leaf.certificate);
}

#[test]
fn rejects_schedules_under_which_a_certificate_could_lapse() {
    let error = |schedule: Schedule| schedule.checked().err();
    assert_eq!(error(SCHEDULE), None);
    assert_eq!(error(Schedule { trust_delay: 16 * SECOND, ..SCHEDULE }), Some(InvalidSchedule::LeafTooShort));
    assert_eq!(
        error(Schedule { ca_validity: 269 * SECOND, ..SCHEDULE }),
        Some(InvalidSchedule::CaOutOfRange)
    );
    assert_eq!(
        error(Schedule { ca_validity: Duration::MAX, ..SCHEDULE }),
        Some(InvalidSchedule::CaOutOfRange)
    );
    assert_eq!(
        error(Schedule { ca_overlap: 5 * SECOND, ..SCHEDULE }),
        Some(InvalidSchedule::OverlapTooShort)
    );
}
