//! Ports and address ranges that no parallel test, in this process or another, will also pick.
//!
//! A port is claimed by binding a UDP socket to it. The kernel allows that only once, and frees it when the
//! process ends. The TCP port of the same number stays free for the program under test.

use std::fmt;
use std::iter::repeat_with;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, UdpSocket};
use std::ops::Range;

/// Below the ephemeral range, so no outgoing connection takes a port while its server restarts.
const PORTS: Range<u16> = 20_000..30_000;

/// A TCP port that stays reserved until this is dropped.
pub struct Port {
    pub number: u16,
    _claim: UdpSocket,
}

impl Port {
    pub fn reserve() -> Self {
        let claim = |number| {
            let _claim = UdpSocket::bind((Ipv4Addr::LOCALHOST, number)).ok()?;
            TcpListener::bind((Ipv4Addr::LOCALHOST, number)).ok()?;
            Some(Self { number, _claim })
        };
        repeat_with(|| fastrand::u16(PORTS)).take(1000).find_map(claim).expect("a free port")
    }

    pub fn address(&self) -> SocketAddr {
        (Ipv4Addr::LOCALHOST, self.number).into()
    }
}

/// Shows as `127.0.0.1:PORT`.
impl fmt::Display for Port {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.address().fmt(formatter)
    }
}

/// A range of loopback addresses for one control plane's Services, so a test can listen on a ClusterIP.
pub(super) struct ServiceRange {
    pub cidr: String,
    _claim: UdpSocket,
}

impl ServiceRange {
    pub fn reserve() -> Self {
        let claim = |subnet: u8| {
            let _claim = UdpSocket::bind((Ipv4Addr::LOCALHOST, PORTS.end + u16::from(subnet))).ok()?;
            Some(Self { cidr: format!("127.77.{subnet}.0/24"), _claim })
        };
        (1..=u8::MAX).find_map(claim).expect("a free service range")
    }
}
