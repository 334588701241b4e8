//! Text as people and spreadsheets save it.

pub(crate) mod angles;
mod decode;
pub(crate) mod frequency;
pub(crate) mod numbers;
mod words;

pub(crate) use decode::decode;
pub(crate) use words::Words;
