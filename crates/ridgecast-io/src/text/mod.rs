//! Text as people and spreadsheets save it.

mod decode;
pub(crate) mod numbers;
pub(crate) mod table;
mod versioned;
mod words;

pub(crate) use decode::decode;
pub(crate) use versioned::parse_versioned;
pub(crate) use words::Words;
