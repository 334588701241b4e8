//! TOML files that state their format's version.

use crate::error::Fault;
use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Deserialize)]
struct Versioned {
    version: Option<toml::Spanned<i64>>,
}

/// Parses a document whose `version` must be `known`. Messages call the file a `kind`, such as
/// "recipe".
pub(crate) fn parse_versioned<T: DeserializeOwned>(
    text: &str,
    kind: &str,
    known: i64,
) -> Result<T, Fault> {
    let located = |error: toml::de::Error| {
        let cause = error.message().replace("field", "key");
        Fault::at(text, error.span().map_or(0, |span| span.start), cause.trim_end())
    };
    // Check the version before the keys, because a newer file may have keys that are unknown here.
    let Versioned { version } = toml::from_str(text).map_err(located)?;
    let version = version.ok_or_else(|| {
        Fault::new(format!(
            "there is no version, so this may not be a {kind}; start it with version = {known}"
        ))
    })?;
    if *version.get_ref() != known {
        let cause = format!(
            "the version is {}, but this release reads version {known}; a newer {kind} needs a newer Ridgecast",
            version.get_ref()
        );
        return Err(Fault::at(text, version.span().start, cause));
    }
    toml::from_str(text).map_err(located)
}
