//! Text as people and spreadsheets save it.

mod decode;
pub(crate) mod numbers;
mod words;

pub(crate) use decode::decode;
pub(crate) use words::Words;
