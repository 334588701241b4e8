//! What `collide` takes: an input, or a shape spelt out.

use crate::failure::Failure;
use crate::input::InputFlags;
use crate::tree::TreeFlags;
use crate::values;
use ridgecast::{Convex, Geometry};
use std::path::PathBuf;

#[derive(Clone)]
pub enum Operand {
    Shape(Convex),
    Hull(PathBuf),
    File(PathBuf),
}

pub enum Solid {
    Convex(Convex),
    Other(Box<dyn Geometry>),
}

impl Operand {
    pub fn parse(text: &str) -> Result<Self, String> {
        let Some((kind, rest)) = text.split_once(':') else { return Ok(Self::File(text.into())) };
        let hint = |form: &'static str| move |_| format!("write it as {form}, with finite numbers");
        let shape =
            match kind.trim().to_lowercase().as_str() {
                "sphere" => Convex::sphere(values::finite(rest).map_err(hint("sphere:R"))?),
                "box" => Convex::cuboid(values::numbers::<3>(rest).map_err(hint("box:HX,HY,HZ"))?),
                "capsule" => values::numbers(rest)
                    .map(|[radius, half]| Convex::capsule(radius, half))
                    .map_err(hint("capsule:R,H"))?,
                "cylinder" => values::numbers(rest)
                    .map(|[radius, half]| Convex::cylinder(radius, half))
                    .map_err(hint("cylinder:R,H"))?,
                "hull" if !rest.is_empty() => return Ok(Self::Hull(rest.into())),
                // A drive letter, or a colon in a file's name.
                _ if kind.len() == 1 || std::path::Path::new(text).exists() => {
                    return Ok(Self::File(text.into()));
                }
                _ => return Err(
                    "use a file, sphere:R, box:HX,HY,HZ, capsule:R,H, cylinder:R,H or hull:FILE"
                        .to_owned(),
                ),
            };
        shape.map(Self::Shape).map_err(|error| error.to_string())
    }

    pub fn open(self, reading: &InputFlags, thickness: Option<f64>) -> Result<Solid, Failure> {
        Ok(match self {
            Self::Shape(shape) => Solid::Convex(shape),
            Self::Hull(path) => Solid::Convex(reading.read_hull(&path)?),
            Self::File(path) => {
                let input = reading.open(&path)?;

                Solid::Other(input.into_geometry(&path, &TreeFlags::default(), thickness)?)
            }
        })
    }
}

impl Solid {
    pub fn geometry(&self) -> &dyn Geometry {
        match self {
            Self::Convex(shape) => shape,
            Self::Other(geometry) => &**geometry,
        }
    }
}
