//! TOML files that state their format's version.

use crate::error::{Fault, line_at};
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
    // Check the version before the keys, because a newer file may have keys that are unknown here.
    let Versioned { version } = parse(text)?;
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
    parse(text)
}

/// Parses any document, with the line in its errors.
pub(super) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Fault> {
    let located = |error: toml::de::Error| {
        let offset = error.span().map_or(0, |span| span.start);
        let mut cause = error.message().replace("field", "key").trim_end().to_owned();
        if cause.ends_with("map, expected a sequence") {
            cause += "; tables in a list have double brackets, as in [[name]]";
        }
        // Text that is pasted from a web page often has these, and they look like plain spaces.
        if text.lines().nth(line_at(text, offset) - 1).is_some_and(|line| line.contains('\u{a0}')) {
            cause += "; the line has a no-break space, which TOML does not take for a space";
        }
        Fault::at(text, offset, cause)
    };
    toml::from_str(text).map_err(located)
}
