//! A terrain together with its scattered objects, as one endless geometry.
//!
//! Objects are placed a *patch* at a time, when a query comes near enough to the ground there, and kept in a cache.
//! They are spread evenly by construction, so a patch sorts them into a uniform grid of *buckets*, and needs no tree.

mod cache;
pub(crate) mod models;
mod patch;
mod rays;
mod shapes;

use crate::authoring::Step;
use crate::edit::Edit;
use crate::error::Error;
use crate::math::{Rect, Region, greater, lesser};
use crate::query::ObjectId;
use crate::terrain::{Object, Terrain};
use crate::{parallel, volume::check_length};
use cache::Cache;
use models::Solid;
use patch::{Kind, PATCH_SHIFT, Patch};
use std::fmt;
use std::sync::Arc;

/// A bucket is this many mean spacings of all objects wide.
const BUCKET_PITCHES: f64 = 1.5;

/// A [`Terrain`] with the objects of its [scatter rules](crate::ScatterRule). It answers every query of
/// [`Geometry`](crate::Geometry), and can stand in a [`Scene`](crate::Scene). [`Part::object`](crate::Part::object)
/// tells which object was met.
///
/// ```
/// use ridgecast::{Forest, Geometry, Landscape, Ray, Recipe, Terrain, Vec3};
///
/// let mut forest = Forest::new(Terrain::new(Recipe::of_landscape(Landscape::Continent, 7))?)?;
/// let tree = forest.terrain().objects([60, 60])?[0];
/// let down = Ray::new(tree.position + Vec3::Z * 100.0, -Vec3::Z)?;
/// assert_eq!(forest.cast_ray(&down).and_then(|hit| hit.part.object()), Some(tree.id));
/// forest.remove_object(tree.id)?;
/// assert_ne!(forest.cast_ray(&down).and_then(|hit| hit.part.object()), Some(tree.id));
/// # Ok::<(), ridgecast::Error>(())
/// ```
///
/// A clone shares the cache until one of the two is changed. The cache takes up to a quarter of the terrain's
/// [limit](Terrain::cache_limit), on top of that, and changes no answer.
#[derive(Clone)]
pub struct Forest {
    terrain: Terrain,
    /// One for each rule, or `None` if it has no model.
    kinds: Arc<[Option<Kind>]>,
    /// The side of a bucket in metres.
    bucket: f64,
    /// No object reaches farther from its position on the map.
    radius: f64,
    /// How far objects reach below and above the ground at their position. It is inverted if there are none.
    reach: [f64; 2],
    cache: Arc<Cache>,
}

impl Forest {
    /// Builds the rules' models. Nothing is placed yet.
    ///
    /// # Errors
    /// If memory is refused.
    pub fn new(terrain: Terrain) -> Result<Self, Error> {
        terrain.surface()?;
        let (mut kinds, mut density, mut radius, mut reach) =
            (Vec::new(), 0.0, 0.0, [f64::INFINITY, f64::NEG_INFINITY]);
        for rule in &terrain.recipe().scatter {
            let kind = rule.model.as_ref().map(Solid::of).transpose()?.and_then(Kind::new);
            if let Some(kind) = &kind {
                (density, radius) = (
                    density + 1.0 / rule.pitch().powi(2),
                    greater(radius, kind.radius * rule.scale[1]),
                );
                for height in kind
                    .heights
                    .map(|height| rule.scale.map(|scale| (height + rule.lift) * scale))
                    .as_flattened()
                {
                    reach = [lesser(reach[0], *height), greater(reach[1], *height)];
                }
            }
            kinds.push(kind);
        }
        let (bucket, cache) =
            (BUCKET_PITCHES / f64::sqrt(density), Arc::new(Cache::new(terrain.cache_limit() / 4)));
        Ok(Self { terrain, kinds: kinds.into(), bucket, radius, reach, cache })
    }

    /// The ground alone, which also lists the objects.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// As [`Terrain::edit`]. The objects there follow the ground.
    ///
    /// # Errors
    /// As that method.
    pub fn edit(&mut self, edit: &Edit) -> Result<Option<Region>, Error> {
        let changed = self.terrain.edit(edit)?;
        changed.inspect(|&samples| self.forget_around(samples, 1.0, 0.0));
        Ok(changed)
    }

    /// As [`Terrain::add_step`]. The objects there are placed anew.
    ///
    /// # Errors
    /// As that method.
    pub fn add_step(&mut self, step: impl Into<Step>) -> Result<Option<Region>, Error> {
        // An object depends on the slope, the water and the steps around it, and on its neighbours, which do too.
        let rules = self.terrain.recipe().scatter.iter();
        let metres = rules.map(|rule| 1.5 * rule.spacing + rule.water_reach()).fold(0.0, greater);
        let changed = self.terrain.add_step(step)?;
        changed.inspect(|&samples| self.forget_around(samples, 6.0, 2.0 * metres));
        Ok(changed)
    }

    /// As [`Terrain::remove_object`].
    ///
    /// # Errors
    /// As that method.
    pub fn remove_object(&mut self, id: ObjectId) -> Result<Option<Object>, Error> {
        let removed = self.terrain.remove_object(id)?;
        removed.inspect(|object| self.forget(Rect::at([object.position.x, object.position.y])));
        Ok(removed)
    }

    /// Bakes the ground within `radius` metres of `[x, y]`, and places the objects there that fit the cache, on rayon's
    /// current thread pool.
    ///
    /// # Errors
    /// As [`Terrain::prefetch`].
    pub fn prefetch(&self, centre: [f64; 2], radius: f64) -> Result<(), Error> {
        check_length(radius, || "the radius".to_owned())?;
        self.terrain.prefetch(centre, radius)?;
        let side = self.side(PATCH_SHIFT);
        let radius = radius.min(0.5 * (self.cache.room() as f64).sqrt() * side);
        let patches = self
            .has_objects()
            .then(|| self.buckets_under(&Rect::at(centre).grown(radius)).squares(PATCH_SHIFT));
        let is_near =
            |&patch: &[i64; 2]| self.square(patch, PATCH_SHIFT).distance_to(centre) <= radius;
        parallel::map(
            patches.iter().flat_map(Region::indices).filter(is_near).collect(),
            |patch| drop(self.filled_patch(patch)),
        );
        Ok(())
    }

    /// What the cache of objects holds now.
    pub fn cache_bytes(&self) -> usize {
        self.cache.bytes()
    }

    /// A square of `1 << shift` buckets, filled or not.
    fn patch(&self, key: (u32, [i64; 2])) -> Arc<Patch> {
        self.cache.get(key).unwrap_or_else(|| self.kept(self.bounded_patch(key)))
    }

    fn filled_patch(&self, index: [i64; 2]) -> Arc<Patch> {
        let known = self.cache.get((PATCH_SHIFT, index)).filter(|patch| patch.contents.is_some());
        known.unwrap_or_else(|| self.kept(self.placed_patch(index)))
    }

    fn kept(&self, patch: Patch) -> Arc<Patch> {
        let patch = Arc::new(patch);
        self.cache.keep(&patch);
        patch
    }

    #[inline]
    fn kind_of(&self, id: ObjectId) -> &Kind {
        self.kinds[id.rule()].as_ref().expect("only objects with a model are placed")
    }

    pub(crate) fn scales(&self) -> Option<[f64; 2]> {
        self.has_objects().then(|| [greater(self.reach[1], self.radius), self.side(PATCH_SHIFT)])
    }

    fn has_objects(&self) -> bool {
        self.reach[0] <= self.reach[1]
    }

    fn forget_around(&mut self, samples: Region, cells: f64, metres: f64) {
        let lattice = self.terrain.lattice();
        self.forget(
            Rect::of_points(&lattice, 0, samples).grown(cells * lattice.cell_size()[0] + metres),
        );
    }

    /// Drops all that is known of the objects that stand in a rectangle.
    fn forget(&mut self, rect: Rect) {
        let (rect, bucket) = (rect.grown(self.radius + self.bucket), self.bucket);
        Arc::make_mut(&mut self.cache)
            .retain(|(shift, index)| !patch::square(bucket, index, shift).meets(&rect));
    }
}

impl fmt::Debug for Forest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Forest").field("terrain", &self.terrain).finish_non_exhaustive()
    }
}
