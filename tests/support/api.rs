//! The API server's REST interface, for when kubectl would be too slow.

use serde_json::Value;

use super::{Http, Reply};

/// One user's connection. Methods panic if no response comes; use `http` where that is expected.
#[derive(Clone)]
pub struct Api {
    pub http: Http,
    dry_run: bool,
}

/// Where objects like this one are listed and created.
pub fn collection_path(object: &Value) -> String {
    let version = object["apiVersion"].as_str().expect("an apiVersion");
    let root = if version.contains('/') { "apis" } else { "api" };
    let kind = object["kind"].as_str().expect("a kind").to_lowercase();
    let plural = kind.strip_suffix('y').map_or_else(|| format!("{kind}s"), |stem| format!("{stem}ies"));
    match object["metadata"]["namespace"].as_str() {
        Some(namespace) => format!("/{root}/{version}/namespaces/{namespace}/{plural}"),
        None => format!("/{root}/{version}/{plural}"),
    }
}

/// Where this object is read and written.
pub fn object_path(object: &Value) -> String {
    format!("{}/{}", collection_path(object), object["metadata"]["name"].as_str().expect("a name"))
}

impl Api {
    pub(super) fn new(http: Http) -> Self {
        Self { http, dry_run: false }
    }

    /// A client whose writes are not stored.
    pub fn dry_run(&self) -> Self {
        Self { http: self.http.clone(), dry_run: true }
    }

    /// A client that acts as another user, who needs no token.
    pub fn impersonating(&self, user: &str) -> Self {
        Self { http: self.http.with_header("impersonate-user", user), dry_run: self.dry_run }
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Reply {
        self.http.get(path).unwrap()
    }

    /// The stored form of `object`, which must exist.
    #[track_caller]
    pub fn stored(&self, object: &Value) -> Value {
        self.get(&object_path(object)).success().json()
    }

    #[track_caller]
    pub fn exists(&self, object: &Value) -> bool {
        let reply = self.get(&object_path(object));
        reply.status != 404 && reply.success().succeeded()
    }

    #[track_caller]
    pub fn create(&self, object: &Value) -> Reply {
        self.write("POST", &collection_path(object), "", "application/json", object)
    }

    /// A PUT: `object` carries the `resourceVersion` that it replaces.
    #[track_caller]
    pub fn replace(&self, object: &Value) -> Reply {
        self.write("PUT", &object_path(object), "", "application/json", object)
    }

    /// A forced server-side apply, which creates or updates.
    #[track_caller]
    pub fn apply(&self, object: &Value) -> Reply {
        self.write("PATCH", &object_path(object), "&force=true", "application/apply-patch+yaml", object)
    }

    /// A JSON merge patch.
    #[track_caller]
    pub fn patch(&self, object: &Value, patch: &Value) -> Reply {
        self.write("PATCH", &object_path(object), "", "application/merge-patch+json", patch)
    }

    #[track_caller]
    pub fn delete(&self, object: &Value) -> Reply {
        self.write("DELETE", &object_path(object), "", "application/json", &Value::Null)
    }

    #[track_caller]
    fn write(&self, method: &str, path: &str, options: &str, content_type: &str, body: &Value) -> Reply {
        let dry_run = if self.dry_run { "&dryRun=All" } else { "" };
        let path = format!("{path}?fieldManager=tests{options}{dry_run}");
        self.http.send(method, &path, content_type, body.to_string().as_bytes()).unwrap()
    }
}
