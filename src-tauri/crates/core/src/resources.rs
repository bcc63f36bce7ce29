//! Being a good guest: background work yields the processor, and an idle process gives its memory back.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::bus::Notice;
use crate::library::Core;

/// Whether the API was called since the last look.
#[derive(Default)]
pub struct Use(AtomicBool);

impl Use {
    pub fn note(core: &Core) {
        if !core.used.0.swap(true, Ordering::Relaxed) {
            core.bus.send(Notice::Used);
        }
    }

    pub fn take(&self) -> bool {
        self.0.swap(false, Ordering::Relaxed)
    }
}

/// For the rest of this thread's life. It should not write to the database, where a command would wait for it.
pub fn yield_to_other_threads() {
    // Elsewhere a priority belongs to the whole process.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(5);
}

pub fn release_memory(core: &Core) {
    core.index.close_view();
    // The caches only stay full if this fails.
    let _ = core.store.rest();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    glibc::release();
}

/// Call it before the work begins whose memory should be given back.
pub fn prepare_allocator() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    glibc::prepare();
}

/// Other systems' allocators return free pages by themselves.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
mod glibc {
    const KEPT_BYTES: i32 = 2 << 20;

    /// Left alone, these limits rise with use until each thread keeps up to 64 MB that no trim reaches.
    pub fn prepare() {
        for limit in [libc::M_MMAP_THRESHOLD, libc::M_TRIM_THRESHOLD] {
            // SAFETY: it takes no pointer, and only changes when later calls return memory.
            unsafe { libc::mallopt(limit, KEPT_BYTES) };
        }
    }

    pub fn release() {
        // SAFETY: it takes no pointer, and may be called from any thread at any time.
        unsafe { libc::malloc_trim(0) };
    }
}
