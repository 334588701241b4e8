//! The tree, and how it is made and kept up to date.

use super::bloat::Areas;
use super::build::{self, PrimitiveRef};
use super::fit::{self, BinaryNode};
use super::options::BvhOptions;
use crate::error::Error;
use crate::limits::MAX_PRIMITIVES;
use crate::math::Vec3;
use crate::memory::collected;
use crate::volume::{Aabb, Bounding, Primitive, Volume, balls_of, check_primitive};
use std::fmt;

/// A bounding volume hierarchy over your own primitives.
///
/// It stores their indices, and its queries ask your closure about the few that may matter. For
/// rays on triangles, [`Mesh`](crate::Mesh) is several times as fast.
///
/// ```
/// use ridgecast::{Aabb, Bvh, Ray, Sphere, Volume};
///
/// let balls = [Sphere::new([0.0, 0.0, 0.0], 1.0)?, Sphere::new([5.0, 0.0, 0.0], 1.0)?];
/// let tree = Bvh::<Aabb>::new(&balls)?;
///
/// let ray = Ray::new([9.0, 0.0, 0.0], [-1.0, 0.0, 0.0])?;
/// let answer = tree.cast_ray(&ray, |index| balls[index].ray_entry(&ray));
/// assert!(matches!(answer.found, Some((1, distance)) if (distance - 3.0).abs() < 1e-9));
/// assert_eq!(answer.visits.primitives, 1);
/// # Ok::<(), ridgecast::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Bvh<V> {
    pub(crate) nodes: Vec<BinaryNode<V>>,
    /// The primitives' indices, leaf by leaf.
    pub(crate) order: Vec<u32>,
    pub(super) options: BvhOptions,
    pub(super) bounds: Aabb,
    /// What a refit would give if nothing had moved since the build.
    areas_at_rest: Areas,
    bloat: f64,
}

impl<V: Volume> Bvh<V> {
    /// Builds with the surface area heuristic, on rayon's current thread pool.
    ///
    /// # Errors
    /// If a primitive has no points, is not finite or is past the [`limits`](crate::limits).
    pub fn new(primitives: &[impl Primitive]) -> Result<Self, Error> {
        Self::with_options(primitives, BvhOptions::default())
    }

    /// Builds with a [`Builder`](crate::Builder) or with [`BvhOptions`]. The tree is the same on any
    /// number of threads.
    ///
    /// # Errors
    /// As [`new`](Self::new), or if an option is out of range.
    pub fn with_options(
        primitives: &[impl Primitive],
        options: impl Into<BvhOptions>,
    ) -> Result<Self, Error> {
        let options = options.into();
        options.validate()?;
        let (bounds, primitive_area) = check_and_measure(primitives)?;
        let topology = build::topology(&mut references(primitives, bounds)?, &options)?;
        let (nodes, order) = (fit::fit(&topology, primitives)?, topology.order);
        let mut tree =
            Self { nodes, order, options, bounds, areas_at_rest: Areas::default(), bloat: 1.0 };
        tree.areas_at_rest = match V::MERGES_TIGHTLY {
            true => tree.areas(&tree.nodes, primitive_area),
            false => {
                let mut refitted = collected(tree.nodes.iter().copied())?;
                fit::refit(&mut refitted, &tree.order, primitives);
                tree.areas(&refitted, primitive_area)
            }
        };
        Ok(tree)
    }

    /// Fits the volumes to the same primitives in new places, in O(n), and keeps the tree's shape.
    /// An oriented box keeps its axes.
    ///
    /// # Errors
    /// As [`new`](Self::new), or if the number of primitives has changed. The tree stays as it was.
    pub fn refit(&mut self, primitives: &[impl Primitive]) -> Result<(), Error> {
        self.check_same_count(primitives.len())?;
        let primitive_area;
        (self.bounds, primitive_area) = check_and_measure(primitives)?;
        fit::refit(&mut self.nodes, &self.order, primitives);
        self.bloat = self.areas(&self.nodes, primitive_area).bloat_since(&self.areas_at_rest);
        Ok(())
    }

    /// Refits, and rebuilds if the bloat passes [`BvhOptions::max_bloat`]. Says whether it rebuilt.
    ///
    /// # Errors
    /// As [`refit`](Self::refit).
    pub fn update(&mut self, primitives: &[impl Primitive]) -> Result<bool, Error> {
        self.refit(primitives)?;
        let is_bloated = self.bloat > self.options.max_bloat;
        if is_bloated {
            *self = Self::with_options(primitives, self.options)?;
        }
        Ok(is_bloated)
    }

    /// An estimate of the factor by which motion since the last build has raised the cost of a
    /// query. Moving or scaling everything alike leaves it at 1.
    ///
    /// A refit merges child volumes, which for spheres and oriented boxes is looser than a build's
    /// fit even if nothing has moved. That fixed step shows in [`statistics`](Self::statistics), not here.
    pub fn bloat(&self) -> f64 {
        self.bloat
    }

    /// A box around all primitives, or `None` if there are none.
    pub fn bounds(&self) -> Option<Aabb> {
        (!self.order.is_empty()).then_some(self.bounds)
    }

    pub(super) fn check_same_count(&self, count: usize) -> Result<(), Error> {
        if count == self.order.len() {
            return Ok(());
        }
        let remedy = format!("the tree was built over {}; build a new one", self.order.len());
        Err(Error::invalid("the number of primitives", count, remedy))
    }

    fn areas(&self, nodes: &[BinaryNode<V>], primitives: f64) -> Areas {
        let weighted = nodes.iter().map(|node| node.volume.rough_area() * node.cost(&self.options));
        Areas { weighted: weighted.sum(), root: self.bounds.area(), primitives }
    }
}

impl<V> fmt::Debug for Bvh<V> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Bvh")
            .field("primitives", &self.order.len())
            .field("nodes", &self.nodes.len())
            .finish_non_exhaustive()
    }
}

pub(crate) fn check_count(name: &str, count: usize) -> Result<(), Error> {
    match count <= MAX_PRIMITIVES {
        true => Ok(()),
        false => Err(Error::invalid(name, count, format!("the limit is {MAX_PRIMITIVES}"))),
    }
}

/// Checks the primitives, and gives their bounds and the total area of their boxes.
fn check_and_measure(primitives: &[impl Primitive]) -> Result<(Aabb, f64), Error> {
    check_count("the number of primitives", primitives.len())?;
    let (mut bounds, mut area) = (Aabb::EMPTY, 0.0);
    for (index, primitive) in primitives.iter().enumerate() {
        check_primitive(primitive, || format!("primitive {index}"))?;
        let own = Aabb::fit(|| balls_of(primitive));
        (bounds, area) = (bounds.union(&own), area + own.area());
    }
    Ok((bounds, area))
}

/// Boxes in a unit cube, so that f32 serves at any scale and place. They only guide the builder,
/// so their rounding does no harm.
fn references(primitives: &[impl Primitive], bounds: Aabb) -> Result<Vec<PrimitiveRef>, Error> {
    let nearest_zero = Vec3::ZERO.greater(bounds.min()).lesser(bounds.max());
    let scale = 1.0 / bounds.size().largest().max(f64::MIN_POSITIVE);
    let place =
        |corner: Vec3| ((corner - nearest_zero) * scale).to_array().map(|value| value as f32);
    collected(primitives.iter().enumerate().map(|(index, primitive)| {
        let own = Aabb::fit(|| balls_of(primitive));
        PrimitiveRef::new(place(own.min()), place(own.max()), index)
    }))
}
