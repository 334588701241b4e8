//! Lists of a fixed length in TOML documents.

use serde::de::{Deserializer, Error};
use serde::{Deserialize, Serialize, Serializer};

/// A list of exactly `N` items. A plain array would silently drop the end of a longer list, such as
/// `[1,5, 2, 3]` written with a decimal comma.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Exactly<T, const N: usize>(pub [T; N]);

impl<'de, T: Deserialize<'de>, const N: usize> Deserialize<'de> for Exactly<T, N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let wrong = |items: Vec<T>| {
            D::Error::custom(format!("the list has {} items, and needs {N}", items.len()))
        };
        Vec::deserialize(deserializer)?.try_into().map(Self).map_err(wrong)
    }
}

impl<T: Serialize, const N: usize> Serialize for Exactly<T, N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0[..].serialize(serializer)
    }
}
