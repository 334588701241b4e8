//! A landscape's rules, scaled to the heights and the cells of one world or map.

use super::cover::{Cover, mix, smoothstep};
use super::form::Form;
use super::noise::Noise;
use super::riverside::Riverside;
use super::rules::{Conditions, GRAVEL};
use crate::error::Error;
use crate::fractal::Landscape;
use std::sync::OnceLock;

const DEEP_WATER: [f32; 3] = [0.004, 0.04, 0.075];
const SHALLOW_WATER: [f32; 3] = [0.03, 0.27, 0.27];
const RIVER_WATER: [f32; 3] = [0.05, 0.16, 0.22];

struct Textures {
    patches: Noise,
    grain: Noise,
}

/// Paints ground. A `place` counts the finest cells from the lattice's origin.
#[derive(Clone, Copy)]
pub struct Palette {
    landscape: Landscape,
    /// The height at which the altitude is 0.
    floor: f64,
    /// The metres from there to an altitude of 1.
    rise: f64,
    has_shore: bool,
    /// 0 in a temperate climate, and 1 without rain.
    drought: f32,
    /// In metres. The noise is as fine as the cells are.
    cell: f64,
    /// In cells, if the world wraps.
    period: Option<[f64; 2]>,
    textures: &'static Textures,
}

impl Palette {
    /// Spreads the landscape's zones over ground of which `heights` is a fair sample, and `range`
    /// the lowest and highest point. `water` is the height of the sea.
    pub fn fitted(
        landscape: Landscape,
        heights: &[f32],
        [lowest, highest]: [f64; 2],
        water: Option<f64>,
        cell: f64,
    ) -> Result<Self, Error> {
        static TEXTURES: OnceLock<Result<Textures, Error>> = OnceLock::new();
        let make = || Ok(Textures { patches: Noise::new(32, 0.65)?, grain: Noise::new(8, 0.9)? });
        let floor = water.map_or(lowest, |water| water.max(lowest));
        // Scale by a quantile and not by the highest summit, so that every map gets some snow.
        let high_ground = quantile(heights, [floor, highest.max(floor)], 0.82);
        Ok(Self {
            landscape,
            floor,
            rise: (1.85 * (high_ground - floor)).max(0.3 * (highest - lowest)).max(1e-4 * cell),
            has_shore: water.is_some_and(|water| water >= lowest),
            drought: 0.0,
            cell,
            period: None,
            textures: TEXTURES.get_or_init(make).as_ref().map_err(Error::clone)?,
        })
    }

    /// For a continent, whose zones lie at fixed shares of its relief. Plains then stay green,
    /// however few mountains there are.
    pub(crate) fn of_continent(
        landscape: Landscape,
        relief: f64,
        wetness: f64,
        cell: f64,
    ) -> Result<Self, Error> {
        Ok(Self {
            rise: (1.1 * relief).max(1e-4 * cell),
            drought: smoothstep(wetness as f32, 1.0, 0.0),
            ..Self::fitted(landscape, &[], [0.0; 2], Some(0.0), cell)?
        })
    }

    /// Makes the noise repeat with a world that wraps.
    pub(crate) fn wrapped(self, period: Option<[u64; 2]>) -> Self {
        Self { period: period.map(|period| period.map(|cells| cells as f64)), ..self }
    }

    /// The metres that one step of a `place` stands for.
    pub fn cell(&self) -> f64 {
        self.cell
    }

    /// The fine noise, for whatever else in a picture needs some.
    pub fn grain(&self) -> &Noise {
        &self.textures.grain
    }

    /// What covers dry ground or the bed of water, and the slope of the grain there. `spacing` is
    /// the cells between the points that are painted: noise that is finer than that fades out,
    /// since it would only alias, and from close by finer octaves fade in.
    pub fn cover(
        &self,
        place: [f64; 2],
        height: f64,
        form: &Form,
        river: Option<&Riverside>,
        spacing: f32,
    ) -> (Cover, [f32; 2]) {
        let altitude = (height - self.floor) / self.rise;
        let [patches, grain, strata, regions, tilt @ ..] = match self.period {
            None => self.noise(place, height, spacing),
            Some(period) => self.wrapped_noise(place, period, height, spacing),
        };
        let steep = form.fall[0] * form.fall[0] + form.fall[1] * form.fall[1];
        let conditions = Conditions {
            altitude: altitude as f32,
            steepness: (1.0 - 1.0 / (1.0 + steep as f32)).sqrt(),
            concavity: form.concavity,
            patches: patches * (32.0 / spacing).min(1.0),
            grain: grain / spacing.max(1.0),
            strata: strata * (4.0 / spacing).min(1.0),
            moisture: regions - 5.0 * self.drought,
            has_water: self.has_shore,
        };
        let land = conditions.cover(self.landscape);
        let with_bed = |river: &Riverside| {
            let bars = 0.9 * conditions.patches + 0.7 * conditions.grain;
            land.under(GRAVEL.mottled(0.15 * conditions.grain), river.bed_share(spacing, bars))
        };
        (river.map_or(land, with_bed), tilt)
    }

    /// The reflectance of a river's bed, of which `share` is under `depth` metres of water.
    pub fn under_river(&self, bed: [f32; 3], depth: f64, share: f32) -> [f32; 3] {
        let depth = (depth / self.cell).max(0.0) as f32;
        mix(bed, RIVER_WATER, share * (depth + 0.05) / (depth + 0.06))
    }

    /// The reflectance of a bed that is seen through `depth` metres of water.
    pub fn under_water(&self, bed: [f32; 3], depth: f64) -> [f32; 3] {
        let depth = (depth / self.cell).min(1e3) as f32;
        let shallow = mix(bed, SHALLOW_WATER, depth / (depth + 0.15));
        mix(shallow, DEEP_WATER, smoothstep(depth, -1.0, 4.0))
    }

    /// The patches, the grain, the strata, the regions, and the grain's slope east and north.
    fn noise(&self, [x, y]: [f64; 2], height: f64, spacing: f32) -> [f32; 6] {
        let (textures, z) = (self.textures, height / self.cell);
        let patches = textures.patches.at(0.37 * x + 0.21 * y, 0.37 * y - 0.21 * x);
        let layer = (height - self.floor) / self.rise * 130.0 + f64::from(patches) * 0.35;
        let strata = textures.grain.at(layer, 0.004 * (x + y));
        let regions = match self.landscape {
            Landscape::Continent => {
                textures.patches.at(0.031 * x - 0.013 * y, 0.031 * y + 0.013 * x)
            }
            _ => 0.0,
        };
        // Shear the texture by the height, or it would be stretched into streaks on cliffs.
        let (mut u, mut v) = (1.9 * x + 1.1 * z, 1.9 * y + 0.7 * z);
        let mut sum = textures.grain.with_slope(u, v);
        // Each octave is about six times finer, and turned so that their grids do not line up.
        for coarsest in [0.25, 0.04].into_iter().filter(|&coarsest| spacing < coarsest) {
            (u, v) = (5.1 * u + 3.4 * v, 5.1 * v - 3.4 * u);
            let share = 0.45 * smoothstep(spacing, coarsest, 0.3 * coarsest);
            // Mixing two noises weakens them, which the factor makes up for.
            sum =
                mix(sum, textures.grain.with_slope(u, v), share).map(|value| value * (1.0 + share));
        }
        let [grain, east, north] = sum;
        [patches, grain, strata, regions, east, north]
    }

    /// Toward the end of each period, the noise fades into that which leads up to its start.
    fn wrapped_noise(
        &self,
        place: [f64; 2],
        period: [f64; 2],
        height: f64,
        spacing: f32,
    ) -> [f32; 6] {
        const FADE_CELLS: f64 = 32.0;
        let [x, y] = [0, 1].map(|axis| place[axis].rem_euclid(period[axis]));
        let [east, north] = [(x, period[0]), (y, period[1])].map(|(at, period)| {
            smoothstep((period - at) as f32, FADE_CELLS.min(period) as f32, 0.0)
        });
        let row = |y: f64| {
            let [own, next] = [x, x - period[0]].map(|x| self.noise([x, y], height, spacing));
            mix(own, next, east)
        };
        if north > 0.0 { mix(row(y), row(y - period[1]), north) } else { row(y) }
    }
}

/// The height below which `share` of the heights within the range lie, by bisection.
fn quantile(heights: &[f32], [mut low, mut high]: [f64; 2], share: f64) -> f64 {
    let count_above = |level: f64| heights.iter().filter(|&&height| height > level as f32).count();
    let wanted = (1.0 - share) * count_above(low) as f64;
    for _ in 0..16 {
        let middle = (low + high) / 2.0;
        if count_above(middle) as f64 > wanted { low = middle } else { high = middle }
    }
    low
}
