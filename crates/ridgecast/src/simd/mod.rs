//! Run-time SIMD dispatch. Every kernel is written once, over `fearless_simd`.
//!
//! A kernel and everything that it calls with vectors must be `#[inline(always)]`: only code
//! inlined into [`dispatch!`] is compiled for the chosen instruction set.

pub(crate) mod bundle;
pub(crate) mod lanes;
pub(crate) mod real;

use crate::error::Error;
use fearless_simd::Level;
use std::cell::Cell;
use std::sync::LazyLock;

pub use floor::Baseline;
pub(crate) use floor::baseline;

// `Baseline` is what every processor of the target can run.
std::cfg_select! {
    target_arch = "x86_64" => {
        mod floor {
            /// It compiles several times as fast as the plain Rust that other targets get.
            pub type Baseline = fearless_simd::Sse2;
            pub const NAME: &str = "scalar";

            pub fn baseline() -> Baseline {
                fearless_simd::Level::baseline().as_sse2().expect("SSE2 is part of x86-64")
            }
        }
    }
    all(target_arch = "wasm32", target_feature = "simd128") => {
        mod floor {
            /// A WebAssembly module cannot choose at run time, so one that is built with SIMD has no other path.
            pub type Baseline = fearless_simd::WasmSimd128;
            pub const NAME: &str = "simd128";

            pub fn baseline() -> Baseline {
                fearless_simd::Level::baseline().as_wasm_simd128().expect("it is built with SIMD")
            }
        }
    }
    _ => {
        mod floor {
            pub type Baseline = fearless_simd::Fallback;
            pub const NAME: &str = "scalar";

            pub fn baseline() -> Baseline {
                Baseline::new()
            }
        }
    }
}

/// An instruction set that this processor is known to have.
#[derive(Clone, Copy, Debug)]
pub enum SimdPath {
    /// No optional instructions.
    Scalar(Baseline),
    /// 256-bit x86.
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    /// 512-bit x86, Ice Lake and Zen 4 or later.
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    /// 128-bit Arm.
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
}

const CAP_VARIABLE: &str = "RIDGECAST_SIMD";
const NAMES_BY_WIDTH: [&str; 4] = ["scalar", "neon", "avx2", "avx512"];

thread_local! {
    static FORCED: Cell<Option<SimdPath>> = const { Cell::new(None) };
}

impl SimdPath {
    /// The paths that run here, narrowest first.
    pub fn available() -> Vec<Self> {
        #[allow(unused_variables, reason = "some targets have only the scalar path")]
        let level = Level::new();
        let paths = [
            Some(Self::Scalar(baseline())),
            #[cfg(target_arch = "aarch64")]
            level.as_neon().map(Self::Neon),
            #[cfg(target_arch = "x86_64")]
            level.as_avx2().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            level.as_avx512().map(Self::Avx512),
        ];
        paths.into_iter().flatten().collect()
    }

    /// The path that geometry built now, on this thread, will use.
    pub fn current() -> Result<Self, Error> {
        static FROM_ENVIRONMENT: LazyLock<Result<SimdPath, Error>> = LazyLock::new(|| {
            let cap = std::env::var_os(CAP_VARIABLE).unwrap_or_default();
            SimdPath::widest_up_to(&cap.to_string_lossy())
        });
        FORCED.get().map_or_else(|| FROM_ENVIRONMENT.clone(), Ok)
    }

    /// Geometry that `build` constructs on this thread keeps this path for good.
    pub fn force<T>(self, build: impl FnOnce() -> T) -> T {
        let previous = FORCED.replace(Some(self));
        let built = build();
        FORCED.set(previous);
        built
    }

    /// The name by which `RIDGECAST_SIMD` knows this path.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar(_) => floor::NAME,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "neon",
        }
    }

    fn widest_up_to(cap: &str) -> Result<Self, Error> {
        let rank =
            |name: &str| NAMES_BY_WIDTH.iter().position(|known| known.eq_ignore_ascii_case(name));
        let mut paths = Self::available().into_iter();
        paths
            .rfind(|path| cap.is_empty() || rank(path.name()) <= rank(cap))
            .ok_or_else(|| Error::invalid(CAP_VARIABLE, cap, "use scalar, avx2, avx512 or neon"))
    }
}

/// Evaluates `$kernel` with `$simd` bound to the token of `$path`, compiled for that instruction set.
macro_rules! dispatch {
    ($path:expr, $simd:ident => $kernel:expr) => {
        $crate::simd::dispatch!($path, $simd => $kernel, $crate::simd::call_baseline(#[inline(always)] || $kernel))
    };
    ($path:expr, $simd:ident => $kernel:expr, $on_baseline:expr) => {
        match $path {
            #[allow(unused_variables)]
            $crate::simd::SimdPath::Scalar($simd) => $on_baseline,
            #[cfg(target_arch = "x86_64")]
            $crate::simd::SimdPath::Avx2($simd) => $crate::simd::outlined!($simd => $kernel),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::SimdPath::Avx512($simd) => $crate::simd::outlined!($simd => $kernel),
            #[cfg(target_arch = "aarch64")]
            $crate::simd::SimdPath::Neon($simd) => $crate::simd::outlined!($simd => $kernel),
        }
    };
}
pub(crate) use dispatch;

/// As [`dispatch!`], but gives `None` on the scalar path. That is for kernels which trace many rays at
/// once: without wide vectors they are the slowest of all to compile.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! dispatch_wide {
    ($path:expr, $simd:ident => $kernel:expr) => {
        $crate::simd::dispatch!($path, $simd => Some($kernel), None)
    };
}
/// Other targets have one path, and only WebAssembly's has vectors.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
macro_rules! dispatch_wide {
    ($path:expr, $simd:ident => $kernel:expr) => {
        match cfg!(target_feature = "simd128") {
            true => Some($crate::simd::dispatch!($path, $simd => $kernel)),
            false => None,
        }
    };
}
pub(crate) use dispatch_wide;

/// Compiles `$kernel` as a function of its own, for the instruction set of `$simd`. However often the
/// code around it is inlined, the kernel is compiled once.
macro_rules! outlined {
    ($simd:expr => $kernel:expr) => {
        $crate::simd::call_kernel(
            $simd,
            #[inline(always)]
            || $kernel,
        )
    };
}
pub(crate) use outlined;

#[inline(never)]
pub(crate) fn call_kernel<S: fearless_simd::Simd, R>(simd: S, kernel: impl FnOnce() -> R) -> R {
    simd.vectorize(kernel)
}

/// The baseline needs no target features, and passing through `vectorize` would optimise its kernels
/// twice. Inlined into the caller, they would make every other path pay for their stack frame.
#[inline(never)]
pub(crate) fn call_baseline<R>(kernel: impl FnOnce() -> R) -> R {
    kernel()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cap_never_widens_the_path() {
        assert_eq!(SimdPath::widest_up_to("Scalar").unwrap().name(), "scalar");
        assert_ne!(SimdPath::widest_up_to("avx2").unwrap().name(), "avx512");
        let widest = SimdPath::available().pop().unwrap();
        assert_eq!(SimdPath::widest_up_to("").unwrap().name(), widest.name());
    }

    #[test]
    fn an_unknown_cap_is_named() {
        let message = SimdPath::widest_up_to("sse9").unwrap_err().to_string();
        assert!(message.contains("RIDGECAST_SIMD is \"sse9\""), "{message}");
    }
}
