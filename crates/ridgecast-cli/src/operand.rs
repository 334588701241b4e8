//! The operands of `collide`: an input file, or a shape such as `sphere:1`.

use crate::failure::Failure;
use crate::files::read_hull;
use crate::input::Input;
use crate::reading::InputFlags;
use crate::tree::TreeFlags;
use crate::values;
use ridgecast::{Convex, Geometry};
use ridgecast_io::Frame;
use std::path::PathBuf;
use std::slice;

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

    fn open(self, reading: &InputFlags) -> Result<Opened, Failure> {
        Ok(match self {
            Self::Shape(shape) => Opened::Shape(shape),
            Self::Hull(path) => Opened::Shape(read_hull(&path, reading)?),
            Self::File(path) => Opened::File(Input::open(slice::from_ref(&path), reading)?, path),
        })
    }
}

enum Opened {
    Shape(Convex),
    File(Input, PathBuf),
}

/// Opens both operands. Also returns the frame of the positions that the user gives and sees.
pub fn open_pair(
    a: Operand,
    b: Operand,
    reading: &InputFlags,
    thickness: Option<f64>,
) -> Result<([Solid; 2], Frame), Failure> {
    let (a, b) = (a.open(reading)?, b.open(reading)?);
    let mut files: Vec<_> = [&a, &b]
        .into_iter()
        .filter_map(|each| match each {
            Opened::File(input, path) => Some((input, path.display())),
            Opened::Shape(_) => None,
        })
        .collect();
    if let [(one, one_path), (other, other_path)] = &files[..]
        && let Some((one, other)) = one.crs().zip(other.crs()).filter(|(one, other)| one != other)
    {
        return Err(Failure::other(format!(
            "{one_path} is in {one}, but {other_path} is in {other}; bring them to one coordinate system"
        )));
    }
    // Choose one frame for both. A scene's comes first, since a scene is already built in it.
    files.sort_by_key(|(input, _)| (input.crs().is_none(), !matches!(input, Input::Scene(_))));
    let frame = files
        .iter()
        .map(|(input, _)| input.frame())
        .find(|frame| *frame != Frame::METRES)
        .unwrap_or(Frame::METRES);
    let build = |opened| match opened {
        Opened::Shape(shape) => Ok(Solid::Convex(shape)),
        Opened::File(input, path) => {
            let frame = if input.crs().is_some() { frame } else { input.frame() };
            input.into_geometry(&path, &frame, &TreeFlags::default(), thickness).map(Solid::Other)
        }
    };
    Ok(([build(a)?, build(b)?], frame))
}

impl Solid {
    pub fn geometry(&self) -> &dyn Geometry {
        match self {
            Self::Convex(shape) => shape,
            Self::Other(geometry) => &**geometry,
        }
    }
}
