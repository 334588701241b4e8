//! Text as people and spreadsheets save it.

mod decode;
pub(crate) mod numbers;
pub(crate) mod table;
mod versioned;

pub(crate) use decode::decode;
pub(crate) use versioned::parse_versioned;
