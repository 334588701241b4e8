//! A terrain's materials, colours, smooth normals and water: by point, by window and per chunk vertex.

use super::Terrain;
use crate::chunk::Chunk;
use crate::error::Error;
use crate::fractal::Landscape;
use crate::fractal::continent::water::Wetness;
use crate::materials::form::{Form, Neighbourhood};
use crate::materials::{Cover, Palette, Riverside, SurfaceMap, SurfacePoint, Water, to_srgb};
use crate::math::{Region, Vec3};
use crate::{memory, parallel};
use std::fmt;

/// A window is worked out in blocks of at most this many samples a side, which bounds the memory
/// that it needs beside the result.
const BLOCK: usize = 1024;
const SAMPLES_PER_TASK: usize = 1 << 13;

/// What a [`Terrain`] is covered with, and how it lies.
///
/// Every value depends on its place alone. So windows and chunks join without a seam, and a point
/// on a sample has that sample's values. Steps and edits show in all of them.
///
/// ```
/// use ridgecast::{Landscape, Material, Recipe, SurfaceMap, Terrain};
///
/// let terrain = Terrain::new(Recipe::of_landscape(Landscape::Islands, 7))?;
/// let surface = terrain.surface()?;
/// let underfoot = surface.at([1200.0, 800.0]).expect("there is no hole");
/// let is_sandy = underfoot.weight(Material::Sand) > 0.5;
/// assert_eq!(surface.map(SurfaceMap::Colour, [64, 32])?.len(), 64 * 32 * 3);
/// # Ok::<(), ridgecast::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Surface<'a> {
    terrain: &'a Terrain,
    pub(crate) palette: Palette,
    /// A world without land is painted dry.
    pub(super) has_land: bool,
    /// The cells of the recipe for each cell of the lattice. The palette counts in those, so
    /// that the same world looks the same at any level of detail.
    scale: f64,
}

/// The ground at one point, before it is painted.
struct Site {
    /// In cells of the terrain's lattice.
    place: [f64; 2],
    /// The cells of that lattice between this point and the next.
    spacing: f32,
    height: f32,
    form: Form,
    /// Only on a continent.
    wetness: Option<Wetness>,
}

impl Terrain {
    /// The surface, in the materials and colours of the recipe's [palette](crate::Recipe::palette). The tree
    /// line and the snow line follow the heights of the whole world, which the first call samples.
    ///
    /// # Errors
    /// If memory is refused.
    pub fn surface(&self) -> Result<Surface<'_>, Error> {
        let (palette, has_land) = match self.palette.get() {
            Some(&known) => known,
            None => {
                let fitted = self.surface_like(self.recipe.palette)?;
                *self.palette.get_or_init(|| (fitted.palette, fitted.has_land))
            }
        };
        Ok(self.surface_with(palette, has_land))
    }

    fn surface_with(&self, palette: Palette, has_land: bool) -> Surface<'_> {
        let scale = f64::from(1u32 << self.recipe.level_of_detail)
            / f64::from(1u32 << self.recipe.detail());
        Surface { terrain: self, palette, has_land, scale }
    }

    pub(crate) fn surface_like(&self, palette: Landscape) -> Result<Surface<'_>, Error> {
        let (recipe, cell) = (&self.recipe, self.recipe.cell_size);
        let surface = |palette: Palette, has_land| {
            self.surface_with(palette.wrapped(recipe.period), has_land)
        };
        if let Some(continent) = recipe.continent {
            let palette = Palette::of_continent(palette, recipe.relief, continent.wetness, cell)?;
            return Ok(surface(palette, true));
        }
        let heights = self.overview()?;
        let widen = |[low, high]: [f32; 2], &at: &f32| [low.min(at), high.max(at)];
        let range = heights.iter().fold([f32::INFINITY, f32::NEG_INFINITY], widen).map(f64::from);
        let has_land = range[1] > 0.0;
        let sea = has_land.then_some(0.0);
        Ok(surface(Palette::fitted(palette, &heights, range, sea, cell)?, has_land))
    }

    /// A cover under the materials of the steps, for points that are `spacing` metres apart.
    #[inline]
    pub(crate) fn painted(&self, cover: Cover, position: [f64; 2], spacing: f64) -> Cover {
        self.steps.as_ref().map_or(cover, |steps| steps.paint(cover, position, spacing))
    }

    /// A coarse sample of the unedited world: all of a guide or a period, or else enough of its
    /// largest features to stand for the rest.
    fn overview(&self) -> Result<Vec<f32>, Error> {
        const FEATURES: u64 = 16;
        const MOST_CELLS: u64 = 256;
        let recipe = &self.recipe;
        let features = match (&recipe.guide, recipe.period) {
            (Some(guide), _) => guide.size().map(|side| side as u64 - 1),
            (_, Some(period)) => period.map(|cells| (cells / recipe.feature_size).min(FEATURES)),
            _ => [if recipe.corners.is_some() { 1 } else { FEATURES }; 2],
        };
        let cells = features.map(|count| (count * recipe.feature_size) >> recipe.level_of_detail);
        let level = cells[0].max(cells[1]).div_ceil(MOST_CELLS).next_power_of_two().ilog2();
        self.unedited_at_level(level, cells.map(|cells| (cells >> level) as usize + 1).into())
    }
}

impl Surface<'_> {
    /// The surface at `[x, y]`; `None` over a hole or off the lattice. Between samples, the slope
    /// is interpolated and the materials have finer detail.
    pub fn at(&self, position: [f64; 2]) -> Option<SurfacePoint> {
        let terrain = self.terrain;
        let height = terrain.height_at(position)? as f32;
        let place = [0, 1].map(|axis| terrain.lattice.place(axis, position[axis]));
        let cell = place.map(|at| at.floor() as i64);
        let (around, mut heights) = (Form::around(cell), [0.0; Form::SIDE * Form::SIDE]);
        if terrain.fill_heights(around, &mut heights).is_err() {
            // At the end of the lattice, some of the neighbours lie beyond it.
            heights.copy_from_slice(&terrain.at_level(0, around).ok()?);
        }
        let form = Neighbourhood::new(&heights, around, terrain.lattice.cell_size())
            .form_within(cell, place.map(|at| at - at.floor()));
        let wetness = terrain.wetness_near(0, place, height);
        Some(self.point(&Site { place, spacing: 1.0, height, form, wetness }, None))
    }

    /// The river at a point of the ground, for a pixel that is `footprint` metres wide. It comes
    /// from the level whose cells are a few pixels wide, so distant ground needs few of them.
    pub(crate) fn river_near(&self, point: Vec3, footprint: f64) -> Option<Riverside> {
        let (terrain, ground) = (self.terrain, point.z as f32);
        let cells = (2.0 * footprint * terrain.cells_per_metre) as u32;
        let level = cells.max(1).ilog2().min(terrain.plan.finest() as u32);
        let step = f64::from(1u32 << level);
        let place =
            [terrain.lattice.place(0, point.x) / step, terrain.lattice.place(1, point.y) / step];
        self.riverside(&terrain.wetness_near(level, place, ground)?, ground, step as f32)
    }

    /// `spacing` is the lattice's cells in one of those that `near` counts.
    fn riverside(&self, near: &Wetness, ground: f32, spacing: f32) -> Option<Riverside> {
        // A sample on the bank may stand for some water too, but one on a dam may not.
        let bank = 0.6 * spacing * self.terrain.lattice.cell_size()[0] as f32;
        let cells = spacing * self.scale as f32;
        (ground > 0.0 && ground < near.surface + bank).then(|| Riverside {
            across: near.across.abs() * cells,
            half_width: near.half_width * cells,
            surface: near.surface,
            is_wet: !Water::beside(ground, Some(near)).surface.is_nan(),
        })
    }

    /// The surface at each sample of a window, row-major with the north row first.
    ///
    /// # Errors
    /// As [`Terrain::heights`].
    pub fn window(&self, region: impl Into<Region>) -> Result<Vec<SurfacePoint>, Error> {
        let region = region.into();
        self.terrain.sample_count(region)?;
        self.at_level(0, region)
    }

    /// One quantity of a [`window`](Self::window), with the [channels](SurfaceMap::channels) of
    /// each sample side by side.
    ///
    /// # Errors
    /// As [`Terrain::heights`], or for the catchments of a terrain that is not a continent.
    pub fn map(&self, map: SurfaceMap, region: impl Into<Region>) -> Result<Vec<f32>, Error> {
        let region = region.into();
        let count = self.terrain.sample_count(region)?.saturating_mul(map.channels());
        let mut values = memory::zeroed(count)?;
        self.fill_map(map, region, &mut values)?;
        Ok(values)
    }

    /// [`map`](Self::map) into a buffer of the caller's.
    ///
    /// # Errors
    /// As `map`, or if the buffer's length is not width × height × channels.
    pub fn fill_map(
        &self,
        map: SurfaceMap,
        region: impl Into<Region>,
        values: &mut [f32],
    ) -> Result<(), Error> {
        self.fill_region(map, region.into(), values)
    }

    /// The surface at each vertex of [`Terrain::chunk`]'s mesh, in the same order. Neighbours have
    /// equal values on their border. Directions are east, north and up, whatever the chunk's axes.
    ///
    /// # Errors
    /// As `Terrain::chunk`.
    pub fn chunk(&self, chunk: &Chunk) -> Result<Vec<SurfacePoint>, Error> {
        chunk.check_within(self.terrain.max_index())?;
        chunk.per_vertex(&|level, points| self.at_level(level, points), SurfacePoint::between)
    }

    pub(crate) fn check(&self, map: SurfaceMap) -> Result<(), Error> {
        match map == SurfaceMap::Catchment && self.terrain.recipe.continent.is_none() {
            true => Err(Error::invalid(
                "the map",
                map.name(),
                "only the landscape continent drains to the sea, and knows its catchments",
            )),
            false => Ok(()),
        }
    }

    fn fill_region(&self, map: SurfaceMap, region: Region, out: &mut [f32]) -> Result<(), Error> {
        let count = self.terrain.sample_count(region)?.saturating_mul(map.channels());
        if out.len() != count {
            let remedy = format!("this map of the window needs {count}");
            return Err(Error::invalid("the buffer's length", out.len(), remedy));
        }
        self.check(map)?;
        self.fill(0, region, map.needs_rivers(), out, &|site, out| {
            map.pick(&self.point(site, Some(map)), out)
        })
    }

    fn at_level(&self, level: u32, points: Region) -> Result<Vec<SurfacePoint>, Error> {
        let mut values = memory::filled(SurfacePoint::HOLE, points.size()[0] * points.size()[1])?;
        self.fill(level, points, true, &mut values, &|site, out| out[0] = self.point(site, None))?;
        Ok(values)
    }

    /// Calls `put` with each of some points of a level, and that point's equal share of `out`.
    fn fill<T: Send>(
        &self,
        level: u32,
        points: Region,
        needs_rivers: bool,
        out: &mut [T],
        put: &(dyn Fn(&Site, &mut [T]) + Sync),
    ) -> Result<(), Error> {
        let ([width, rows], [west, _]) = (points.size(), points.origin());
        let (channels, step) = (out.len() / (width * rows), f64::from(1u32 << level));
        let (stride, spacing) =
            (width * channels, self.terrain.lattice.cell_size().map(|size| size * step));
        // Equal shares, or a map of 2^n + 1 would end in a block that is all border.
        let [block_width, block_rows] = [width, rows].map(|all| all.div_ceil(all.div_ceil(BLOCK)));
        for (number, band) in out.chunks_mut(block_rows * stride).enumerate() {
            let north = points.last()[1] - (number * block_rows) as i64;
            for left in (0..width).step_by(block_width) {
                let size = [block_width.min(width - left), band.len() / stride];
                let first = [west + left as i64, north + 1 - size[1] as i64];
                let around = Region::new(
                    first.map(|at| at - Form::REACH as i64),
                    size.map(|side| side + 2 * Form::REACH),
                );
                let heights = self.terrain.at_level(level, around)?;
                let ground = Neighbourhood::new(&heights, around, spacing);
                let (block, mut rivers) = (Region::new(first, size), Vec::new());
                if needs_rivers && self.terrain.recipe.continent.is_some() {
                    rivers = memory::filled(None, size[0] * size[1])?;
                    self.terrain
                        .fill_from_wetness(level, block, &mut rivers, &|_, near| Some(near));
                }
                let per_task = SAMPLES_PER_TASK.div_ceil(size[0]) * stride;
                parallel::for_each_chunk(band, per_task, |start, rows| {
                    for (row, values) in (start / stride..).zip(rows.chunks_mut(stride)) {
                        let values = &mut values[left * channels..][..size[0] * channels];
                        for (x, out) in (first[0]..).zip(values.chunks_mut(channels)) {
                            let index = [x, north - row as i64];
                            let site = Site {
                                place: [index[0] as f64 * step, index[1] as f64 * step],
                                spacing: step as f32,
                                height: ground.height(index),
                                form: ground.form_at(index),
                                wetness: rivers.get(block.offset(index)).copied().flatten(),
                            };
                            put(&site, out);
                        }
                    }
                });
            }
        }
        Ok(())
    }

    /// For one `map`, the point may lack the materials and the colour, which take most of the time.
    fn point(&self, site: &Site, map: Option<SurfaceMap>) -> SurfacePoint {
        let (mut point, height) = (SurfacePoint::HOLE, f64::from(site.height));
        if height.is_nan() {
            return point;
        }
        let normal = site.form.normal();
        point.height = site.height;
        point.normal = [normal.x as f32, normal.y as f32, normal.z as f32];
        point.water = Water::beside(site.height, site.wetness.as_ref());
        if !matches!(map, None | Some(SurfaceMap::Materials | SurfaceMap::Colour)) {
            return point;
        }
        let place = [site.place[0] * self.scale, site.place[1] * self.scale];
        let (palette, spacing) = (&self.palette, site.spacing * self.scale as f32);
        let river = site.wetness.and_then(|near| self.riverside(&near, site.height, site.spacing));
        let (cover, _) = palette.cover(place, height, &site.form, river.as_ref(), spacing);
        let lattice = &self.terrain.lattice;
        let position = [0, 1]
            .map(|axis| lattice.origin()[axis] + site.place[axis] * lattice.cell_size()[axis]);
        let cover =
            self.terrain.painted(cover, position, f64::from(site.spacing) * lattice.cell_size()[0]);
        point.weights = cover.weights;
        if map != Some(SurfaceMap::Materials) {
            point.colour = to_srgb(match river {
                Some(river) => {
                    let depth = f64::from(river.surface) - height;
                    palette.under_river(cover.albedo, depth, river.water_share(spacing))
                }
                None if self.has_land && height < 0.0 => palette.under_water(cover.albedo, -height),
                None => cover.albedo,
            });
        }
        point
    }
}

impl fmt::Debug for Surface<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Surface").field("terrain", self.terrain).finish_non_exhaustive()
    }
}
