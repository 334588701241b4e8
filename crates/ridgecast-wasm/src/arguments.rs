//! JavaScript's values as the engine's. Errors name the argument.

use crate::Outcome;
use js_sys::{Array, Object};
use ridgecast::{Pose, QueryOptions, Region, Vec3};
use ridgecast_io::RecipeFile;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde::de::value::MapDeserializer;
use serde_wasm_bindgen::Deserializer;
use wasm_bindgen::{JsCast, JsError, JsValue};

pub fn value<T: DeserializeOwned>(name: &str, given: JsValue) -> Outcome<T> {
    serde_wasm_bindgen::from_value(given).map_err(|error| refusal(name, &error))
}

/// An object of settings, which may be left out. It is read entry by entry, because only then is a misspelt key refused.
pub fn settings<T: DeserializeOwned>(name: &str, given: JsValue) -> Outcome<T> {
    let entries = match given.dyn_ref::<Object>() {
        Some(object) if !Array::is_array(object) => Object::entries(object).to_vec(),
        _ if given.is_undefined() => Vec::new(),
        _ => return Err(JsError::new(&format!("{name} must be an object"))),
    };
    let entries = entries.into_iter().map(Array::unchecked_from_js).map(|entry: Array| {
        (entry.get(0).as_string().unwrap_or_default(), Deserializer::from(entry.get(1)))
    });
    serde_path_to_error::deserialize(MapDeserializer::new(entries)).map_err(|error| {
        match error.path().iter().next() {
            Some(_) => refusal(&format!("{name}.{}", error.path()), error.inner()),
            None => refusal(name, error.inner()),
        }
    })
}

fn refusal(name: &str, error: &serde_wasm_bindgen::Error) -> JsError {
    let cause = error.to_string();
    JsError::new(&format!(
        "{name}: {}",
        cause.trim_start_matches("Error: ").replace("field", "key")
    ))
}

/// Exactly `N` numbers, from anything that can be iterated over.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Vec<T>", bound = "T: Deserialize<'de>")]
pub struct Numbers<const N: usize, T = f64>(pub [T; N]);

impl<const N: usize, T> TryFrom<Vec<T>> for Numbers<N, T> {
    type Error = String;

    fn try_from(list: Vec<T>) -> Result<Self, String> {
        let count = list.len();
        list.try_into().map(Self).map_err(|_| format!("it has {count} numbers; give {N}"))
    }
}

pub fn numbers<const N: usize, T: DeserializeOwned>(name: &str, given: JsValue) -> Outcome<[T; N]> {
    value(name, given).map(|Numbers(numbers)| numbers)
}

pub fn vector(name: &str, given: JsValue) -> Outcome<Vec3> {
    numbers::<3, f64>(name, given).map(Vec3::from)
}

/// A flat array as points or triangles.
pub fn triples<'a, T>(name: &str, flat: &'a [T]) -> Outcome<&'a [[T; 3]]> {
    match flat.as_chunks() {
        (triples, []) => Ok(triples),
        _ => Err(JsError::new(&format!("{name} has {} numbers; give three for each", flat.len()))),
    }
}

pub fn pose(name: &str, given: JsValue) -> Outcome<Pose> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Keys {
        position: Option<Numbers<3>>,
        quaternion: Option<Numbers<4>>,
        degrees: Option<Numbers<3>>,
    }
    let Keys { position, quaternion, degrees } = settings(name, given)?;
    let position = position.map_or([0.0; 3], |position| position.0);
    let pose = match (quaternion, degrees) {
        (None, None) => Pose::at(position),
        (Some(quaternion), None) => Pose::from_quaternion(quaternion.0, position),
        (None, Some(degrees)) => Pose::from_degrees(degrees.0, position),
        _ => return Err(JsError::new(&format!("{name} has a quaternion and degrees; give one"))),
    };
    pose.map_err(|error| JsError::new(&format!("{name}: {error}")))
}

/// What is left out is that of `usual`, or else of a recipe's default window.
pub fn region(given: JsValue, usual: Option<Region>) -> Outcome<Region> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "give a whole number of samples, or two")]
    enum Size {
        Square(usize),
        Sides(Numbers<2, usize>),
    }
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Keys {
        origin: Option<Numbers<2, i64>>,
        size: Option<Size>,
    }
    let Keys { origin, size } = settings("region", given)?;
    let usual = usual.unwrap_or(RecipeFile::DEFAULT_WINDOW);
    let size = match size {
        Some(Size::Square(side)) => [side; 2],
        Some(Size::Sides(sides)) => sides.0,
        None => usual.size(),
    };
    Ok(Region::new(origin.map_or(usual.origin(), |origin| origin.0), size))
}

pub fn query(given: JsValue) -> Outcome<QueryOptions<'static>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields, rename_all = "camelCase")]
    struct Keys {
        layers: Option<u64>,
        exclude_group: Option<u32>,
        environment: Option<u32>,
    }
    let Keys { layers, exclude_group, environment } = settings("options", given)?;
    let query = layers.into_iter().fold(QueryOptions::default(), QueryOptions::on_layers);
    let query = exclude_group.into_iter().fold(query, QueryOptions::excluding_group);
    Ok(environment.into_iter().fold(query, QueryOptions::in_environment))
}

/// Replaces each field of `$target` that `$given` has a value for.
macro_rules! overlay {
    ($target:ident, $given:ident: $($field:ident),+) => {
        $($target.$field = $given.$field.unwrap_or($target.$field);)+
    };
}
pub(crate) use overlay;
