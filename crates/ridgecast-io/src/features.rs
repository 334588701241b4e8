//! Cargo features: how code that is always compiled calls a family of formats that may not be.

/// `Ok($value)` if the Cargo feature is on. Otherwise `$value` is not compiled, and the result is a
/// `Fault` that names the feature.
macro_rules! if_enabled {
    ($feature:literal, $value:expr) => {{
        #[cfg(feature = $feature)]
        let outcome: Result<_, $crate::error::Fault> = Ok($value);
        #[cfg(not(feature = $feature))]
        let outcome = Err($crate::error::Fault::new(concat!(
            "this needs ridgecast-io's Cargo feature `",
            $feature,
            "`, which is off in this build; turn it on"
        )));
        outcome
    }};
}
pub(crate) use if_enabled;
