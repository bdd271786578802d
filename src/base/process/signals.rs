//! Defers Ctrl-C and SIGTERM while a command runs.
//!
//! A child in a process group of its own doesn't get our signals, and would outlive us. So a signal
//! is only recorded until the child has been killed, and then it ends this process as usual.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};

struct Flags {
    /// Whether no command is running, in which case a signal has its usual effect at once.
    idle: Arc<AtomicBool>,
    /// The number of the signal that arrived, or 0.
    signal: Arc<AtomicUsize>,
}

static FLAGS: LazyLock<Flags> = LazyLock::new(|| {
    let flags = Flags {
        idle: Arc::new(AtomicBool::new(true)),
        signal: Arc::default(),
    };
    for signal in [SIGINT, SIGTERM] {
        let number = signal.unsigned_abs() as usize;
        // If a handler can't be installed, the command still runs and only the clean-up is lost.
        signal_hook::flag::register_conditional_default(signal, flags.idle.clone()).ok();
        signal_hook::flag::register_usize(signal, flags.signal.clone(), number).ok();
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
