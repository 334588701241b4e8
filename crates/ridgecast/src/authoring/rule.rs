//! The scatter rules of a recipe.

use super::material::Material;
use super::{LEAST_LENGTH, check_colour, check_metres};
use crate::convex::Convex;
use crate::error::{Error, check_range};
use crate::limits::{MAX_COORDINATE, MAX_MODEL_TRIANGLES, MAX_SCALE, MAX_SCATTER_RULES};
use crate::math::Vec3;
use std::collections::BTreeSet;
use std::sync::Arc;

const HECTARE: f64 = 1e4;
/// The greatest density times the square of the spacing. Random placement jams not far above it.
const DENSEST: f64 = 0.5;
const ANY: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// Where one kind of object stands on a [`Terrain`](crate::Terrain). Ranges are `[least, most]`.
///
/// ```
/// use ridgecast::{Landscape, Material, Model, Recipe, ScatterRule, Terrain};
///
/// let mut firs = ScatterRule::new("fir", 80.0);
/// (firs.model, firs.materials) = (Some(Model::Conifer), vec![Material::Forest]);
/// let mut recipe = Recipe::of_landscape(Landscape::Hills, 7);
/// recipe.scatter.push(firs);
/// assert!(Terrain::new(recipe)?.objects([200, 200])?.len() > 100);
/// # Ok::<(), ridgecast::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScatterRule {
    /// The name of the kind, which no other rule has. With the recipe's seed, it seeds the placement.
    pub kind: String,
    /// Objects for each hectare on which all conditions hold.
    pub density: f64,
    /// The least distance between two of them, on the map. It starts as 0.4 of their mean spacing, and may be
    /// up to 0.7 of that. Objects of two kinds keep the smaller of their spacings.
    pub spacing: f64,
    /// The density is multiplied by the summed weight of these materials. With none, any ground will do.
    pub materials: Vec<Material>,
    /// In degrees.
    pub slope: [f64; 2],
    /// Of the ground.
    pub height: [f64; 2],
    /// The distance to the nearest sample that is under water. Past 254 cells, it is measured on a coarser level.
    pub water: [f64; 2],
    /// Whether objects stand under water, and not on dry land.
    pub is_submerged: bool,
    /// Degrees counter-clockwise; by default 0 to 360.
    pub yaw: [f64; 2],
    /// By default 1.
    pub scale: [f64; 2],
    /// How far above the ground an object's origin stands, at a scale of 1.
    pub lift: f64,
    /// What queries and pictures meet. Without one, objects are only listed.
    pub model: Option<Model>,
    /// sRGB from 0 to 1, in place of the model's own.
    pub colour: Option<[f32; 3]>,
    /// The [cells](crate::ObjectId::cell) of objects that were removed.
    pub removed: BTreeSet<[i64; 2]>,
}

/// The shape of a kind of object, with z up. Convex shapes have their origin in their middle.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Model {
    /// A generated fir, 20 m tall.
    Conifer,
    /// A generated tree with a round crown, 15 m tall.
    Broadleaf,
    /// A generated bush, 3 m wide.
    Shrub,
    /// A generated convex boulder, 2 m wide.
    Rock,
    /// A radius.
    Sphere(f64),
    /// Half extents.
    Cuboid([f64; 3]),
    /// A radius and half a height, as for [`Convex::capsule`].
    Capsule([f64; 2]),
    /// A radius and half a height.
    Cylinder([f64; 2]),
    /// The convex hull of these points.
    Hull(Arc<[[f64; 3]]>),
    /// Vertices and triangles, as for [`Mesh::new`](crate::Mesh::new).
    Mesh(Arc<[[f64; 3]]>, Arc<[[u32; 3]]>),
}

impl Model {
    /// The shape, if the model is given as one.
    pub(crate) fn convex(&self) -> Option<Result<Convex, Error>> {
        Some(match *self {
            Self::Sphere(radius) => Convex::sphere(radius),
            Self::Cuboid(half_extents) => Convex::cuboid(half_extents),
            Self::Capsule([radius, half_height]) => Convex::capsule(radius, half_height),
            Self::Cylinder([radius, half_height]) => Convex::cylinder(radius, half_height),
            Self::Hull(ref points) => Convex::hull(points),
            _ => return None,
        })
    }

    /// Checks the model, and gives a distance from its z axis that it does not pass.
    fn checked_radius(&self) -> Result<f64, Error> {
        /// No generated model is wider.
        const GENERATED: f64 = 7.0;
        let Self::Mesh(vertices, triangles) = self else {
            return self.convex().map_or(Ok(GENERATED), |shape| Ok(shape?.extent()));
        };
        check_range(
            "the number of the mesh's triangles",
            triangles.len(),
            1..=MAX_MODEL_TRIANGLES,
        )?;
        if let Some(index) =
            triangles.as_flattened().iter().find(|&&at| at as usize >= vertices.len())
        {
            let remedy = format!("the mesh has {} vertices", vertices.len());
            return Err(Error::invalid("a vertex index", index, remedy));
        }
        vertices.iter().enumerate().try_fold(0.0, |most: f64, (index, &[x, y, z])| {
            Vec3::new(x, y, z).check(|| format!("vertex {index}"))?;
            Ok(most.max((x * x + y * y).sqrt()))
        })
    }
}

impl ScatterRule {
    /// A rule for all dry land, without a model.
    pub fn new(kind: impl Into<String>, density: f64) -> Self {
        Self {
            kind: kind.into(),
            density,
            spacing: 0.4 * (HECTARE / density).sqrt(),
            materials: Vec::new(),
            slope: [0.0, 90.0],
            height: ANY,
            water: [0.0, f64::INFINITY],
            is_submerged: false,
            yaw: [0.0, 360.0],
            scale: [1.0; 2],
            lift: 0.0,
            model: None,
            colour: None,
            removed: BTreeSet::new(),
        }
    }

    /// The rules that a continent starts with.
    pub(crate) fn of_continent() -> Vec<Self> {
        let rule = |kind, model, density, spacing, materials: &[Material], steepest, scale| Self {
            model: Some(model),
            spacing,
            materials: materials.to_vec(),
            slope: [0.0, steepest],
            water: [8.0, f64::INFINITY],
            scale,
            ..Self::new(kind, density)
        };
        let (woods, stony) = (&[Material::Forest], &[Material::Scree, Material::Rock]);
        vec![
            Self {
                height: [400.0, f64::INFINITY],
                ..rule("conifer", Model::Conifer, 120.0, 4.0, woods, 40.0, [0.7, 1.25])
            },
            Self {
                height: [0.0, 550.0],
                ..rule("broadleaf", Model::Broadleaf, 80.0, 5.0, woods, 35.0, [0.7, 1.3])
            },
            rule("shrub", Model::Shrub, 4.0, 3.0, &[Material::Grass], 30.0, [0.5, 1.4]),
            rule("rock", Model::Rock, 10.0, 3.0, stony, 40.0, [0.4, 2.0]),
        ]
    }

    /// The side of the square that holds one object on average.
    pub(crate) fn pitch(&self) -> f64 {
        (HECTARE / self.density).sqrt()
    }

    /// Water that is farther away than this makes no difference.
    pub(crate) fn water_reach(&self) -> f64 {
        self.water[usize::from(self.water[1].is_finite())]
    }

    /// Checks what can be checked without a terrain.
    pub(crate) fn validate(&self) -> Result<(), Error> {
        /// A model may be as wide as this many mean spacings, on each side.
        const WIDEST: f64 = 16.0;
        // Such a name is plain text in any table, model or script that it is written to.
        let is_plain = |letter: char| letter.is_alphanumeric() || " _-.".contains(letter);
        if !self.kind.starts_with(char::is_alphanumeric)
            || !self.kind.chars().all(is_plain)
            || self.kind.len() > 256
        {
            let remedy = "start it with a letter or digit, and use only those, spaces, _, - and . in up to 256 bytes";
            return Err(Error::invalid("the kind", &self.kind, remedy));
        }
        check_range("the density", self.density, 1e-12..=1e16)?;
        check_metres("the spacing", self.spacing, 0.0)?;
        let most =
            DENSEST * HECTARE / (self.spacing * self.spacing).max(LEAST_LENGTH * LEAST_LENGTH);
        if self.density > most {
            let remedy = format!(
                "at a spacing of {} m, at most {most:.4} for each hectare can be placed; lower one of them",
                self.spacing
            );
            return Err(Error::invalid("the density", self.density, remedy));
        }
        for (name, range, [least, most]) in [
            ("the slope", self.slope, [0.0, 90.0]),
            ("the height", self.height, ANY),
            ("the distance to water", self.water, [0.0, f64::INFINITY]),
            ("the yaw", self.yaw, [-360.0, 360.0]),
            ("the scale", self.scale, [1.0 / MAX_SCALE, MAX_SCALE]),
        ] {
            let is_ordered = least <= range[0] && range[0] <= range[1] && range[1] <= most;
            if !is_ordered || range[0] == f64::INFINITY || range[1] == f64::NEG_INFINITY {
                let remedy = format!("use [least, most], from {least} to {most}");
                return Err(Error::invalid(name, range, remedy));
            }
        }
        check_metres("the lift", self.lift, -MAX_COORDINATE)?;
        check_colour(self.colour)?;
        let radius = self.model.as_ref().map_or(Ok(0.0), Model::checked_radius)? * self.scale[1];
        if radius > WIDEST * self.pitch() {
            let remedy = format!(
                "at this density it may be {:.4} m; lower the density or the scale, or move the model to its origin",
                WIDEST * self.pitch()
            );
            return Err(Error::invalid("the radius of the largest object", radius, remedy));
        }
        Ok(())
    }
}

pub(crate) fn check_rules(rules: &[ScatterRule]) -> Result<(), Error> {
    check_range("the number of scatter rules", rules.len(), 0..=MAX_SCATTER_RULES)?;
    rules.iter().enumerate().try_for_each(|(index, rule)| {
        let outcome = match rules[..index].iter().any(|earlier| earlier.kind == rule.kind) {
            true => Err(Error::invalid(
                "the kind",
                &rule.kind,
                "an earlier rule has that name; use another",
            )),
            false => rule.validate(),
        };
        outcome.map_err(|error| error.within(format_args!("scatter rule {}", index + 1)))
    })
}
