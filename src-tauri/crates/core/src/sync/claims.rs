//! Keeps two threads from reading one session at once. Between processes, the compare-and-swap decides.

use std::collections::HashSet;

use parking_lot::{Condvar, Mutex};

#[derive(Default)]
pub struct Claims {
    taken: Mutex<HashSet<String>>,
    released: Condvar,
}

pub struct Claim<'a> {
    claims: &'a Claims,
    identity: String,
}

impl Claims {
    pub fn attempt(&self, identity: &str) -> Option<Claim<'_>> {
        let is_free = self.taken.lock().insert(identity.to_owned());
        is_free.then(|| Claim { claims: self, identity: identity.to_owned() })
    }

    /// Hold no other claim while waiting.
    pub fn wait(&self, identity: &str) -> Claim<'_> {
        let mut taken = self.taken.lock();
        while !taken.insert(identity.to_owned()) {
            self.released.wait(&mut taken);
        }
        Claim { claims: self, identity: identity.to_owned() }
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.claims.taken.lock().remove(&self.identity);
        self.claims.released.notify_all();
    }
}
