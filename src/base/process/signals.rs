//! A child in a group of its own doesn't get our Ctrl-C, so we put off dying until we have ended it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};

struct Flags {
    idle: Arc<AtomicBool>,
    signal: Arc<AtomicUsize>,
}

static FLAGS: LazyLock<Flags> = LazyLock::new(|| {
    let flags = Flags {
        idle: Arc::new(AtomicBool::new(true)),
        signal: Arc::default(),
    };
    for signal in [SIGINT, SIGTERM] {
        // Without the handlers we only lose the clean-up.
        signal_hook::flag::register_conditional_default(signal, flags.idle.clone()).ok();
        signal_hook::flag::register_usize(
            signal,
            flags.signal.clone(),
            signal.unsigned_abs() as usize,
        )
        .ok();
    }
    flags
});

pub fn arrived() -> bool {
    FLAGS.signal.load(SeqCst) != 0
}

/// While this lives, a signal is only noted. It takes effect when this is dropped.
pub struct Deferred;

impl Deferred {
    pub fn begin() -> Self {
        FLAGS.idle.store(false, SeqCst);
        Self
    }
}

impl Drop for Deferred {
    fn drop(&mut self) {
        FLAGS.idle.store(true, SeqCst);
        if let Ok(signal @ 1..) = i32::try_from(FLAGS.signal.load(SeqCst)) {
            signal_hook::low_level::emulate_default_handler(signal).ok();
        }
    }
}
