//! Stands in for kube-proxy. Each new connection to the Service goes to one of its endpoints, and stays there.

use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, Mutex};

use tokio::net::TcpStream;
use tokio::runtime::{Builder, Runtime};

use crate::support::Rolegate;

pub struct Proxy {
    endpoints: Arc<Mutex<Vec<SocketAddr>>>,
    _runtime: Runtime,
}

impl Proxy {
    pub fn listen(address: SocketAddr) -> Self {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_io().build().unwrap();
        let listener = TcpListener::bind(address).unwrap();
        listener.set_nonblocking(true).unwrap();
        let endpoints = Arc::new(Mutex::new(Vec::new()));
        let current = endpoints.clone();
        runtime.spawn(async move {
            let listener = tokio::net::TcpListener::from_std(listener).unwrap();
            loop {
                let (client, _) = listener.accept().await.unwrap();
                if let Some(endpoint) = fastrand::choice(current.lock().unwrap().clone()) {
                    tokio::spawn(forward(client, endpoint));
                }
            }
        });
        Self { endpoints, _runtime: runtime }
    }

    /// Connections that are open stay where they are.
    pub fn route_to<'a>(&self, pods: impl IntoIterator<Item = &'a Rolegate>) {
        *self.endpoints.lock().unwrap() = pods.into_iter().map(|pod| pod.webhook).collect();
    }
}

async fn forward(mut client: TcpStream, endpoint: SocketAddr) -> std::io::Result<(u64, u64)> {
    let mut server = TcpStream::connect(endpoint).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    tokio::io::copy_bidirectional(&mut client, &mut server).await
}
