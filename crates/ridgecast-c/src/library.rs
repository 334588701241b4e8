//! The library

use crate::status::{Failure, RidgecastStatus, guard};
use std::ffi::c_char;

/// The library's version, such as "0.1.1". RIDGECAST_VERSION is that of the header.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Starts the pool with 1 to 1,024 threads. Call it before anything else, or not at all: by default the pool starts when
/// it is first needed, with a thread for each core.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_set_threads(threads: usize) -> RidgecastStatus {
    guard(|| {
        if !(1..=1024).contains(&threads) {
            return Err(Failure::invalid(format_args!("threads is {threads}; use 1 to 1024")));
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
        pool.map_err(|error| Failure::invalid(format_args!("cannot set the threads: {error}")))
    })
}
