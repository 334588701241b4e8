//! Text as people and spreadsheets save it.

mod decode;
pub(crate) mod numbers;
pub(crate) mod table;

pub(crate) use decode::decode;
