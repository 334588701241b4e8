//! The rules by which each landscape layers its materials. Colours are reflectances, chosen by eye.

use super::cover::{Cover, smoothstep};
use crate::authoring::Material::{self, Forest, Grass, RiverBed, Rock, Sand, Scree, Snow};
use crate::fractal::Landscape;

/// What the materials at a point depend on.
pub(super) struct Conditions {
    /// 0 at the water or the lowest point, and about 1 on high summits.
    pub altitude: f32,
    /// The sine of the slope's angle.
    pub steepness: f32,
    pub concavity: f32,
    /// Three kinds of noise, each with a standard deviation of 1: broad patches, fine grain, and
    /// rock layers by height.
    pub patches: f32,
    pub grain: f32,
    pub strata: f32,
    /// Noise on the scale of regions, lowered in a dry climate.
    pub moisture: f32,
    pub has_water: bool,
}

const MEADOW: Cover = Cover::of(Grass, [0.085, 0.15, 0.03], 0.03);
const PASTURE: Cover = Cover::of(Grass, [0.17, 0.16, 0.055], 0.05);
const FOREST: Cover = Cover::of(Forest, [0.022, 0.055, 0.022], 0.3);
const JUNGLE: Cover = Cover::of(Forest, [0.025, 0.085, 0.016], 0.2);
const GRANITE: Cover = Cover::of(Rock, [0.14, 0.135, 0.13], 0.2);
const BASALT: Cover = Cover::of(Rock, [0.12, 0.095, 0.07], 0.2);
const SCREE: Cover = Cover::of(Scree, [0.23, 0.215, 0.19], 0.05);
const SNOW: Cover = Cover::of(Snow, [0.8, 0.82, 0.86], 0.015);
const BEACH: Cover = Cover::of(Sand, [0.6, 0.52, 0.36], 0.01);
const SHINGLE: Cover = Cover::of(Sand, SCREE.albedo, SCREE.bumpiness);
const STEPPE: Cover = Cover::of(Grass, [0.25, 0.2, 0.085], 0.04);
const WOODS: Cover = Cover::of(Forest, [0.03, 0.07, 0.018], 0.3);
pub(super) const GRAVEL: Cover = Cover::of(RiverBed, [0.2, 0.185, 0.15], 0.08);
const DESERT: Cover = Cover::of(Sand, [0.42, 0.23, 0.11], 0.03);
const SCRUB: Cover = Cover::of(Grass, [0.11, 0.11, 0.045], 0.15);
const RED_SANDSTONE: Cover = Cover::of(Rock, [0.3, 0.095, 0.04], 0.12);
const PALE_SANDSTONE: Cover = Cover::of(Rock, [0.48, 0.28, 0.15], 0.12);

impl Cover {
    /// This mixture under a step's material, which has its usual colour unless one is given in linear RGB.
    pub(crate) fn painted(self, material: Material, albedo: Option<[f32; 3]>, share: f32) -> Self {
        let usual = match material {
            Rock => GRANITE,
            Scree => SCREE,
            Snow => SNOW,
            Forest => WOODS,
            Grass => MEADOW,
            Sand => BEACH,
            RiverBed => GRAVEL,
        };
        self.under(Self { albedo: albedo.unwrap_or(usual.albedo), ..usual }, share)
    }
}

impl Conditions {
    pub fn cover(&self, landscape: Landscape) -> Cover {
        match landscape {
            Landscape::Hills => self.farmland(),
            Landscape::Islands => self.tropics(),
            Landscape::Mesa => self.desert(),
            Landscape::Continent => self.continent(),
            _ => self.mountains(),
        }
    }

    fn mountains(&self) -> Cover {
        let Self { altitude, steepness, concavity, patches, grain, strata, .. } = *self;
        let zone = altitude + 0.025 * patches + 0.008 * grain;
        let wooded = smoothstep(zone - 0.25 * concavity, 0.31, 0.27)
            * smoothstep(steepness + 0.1 * patches + 0.03 * grain, 0.2, 0.27);
        let bare = steepness + 0.75 * (zone - 0.45) - 0.7 * concavity + 0.02 * grain;
        let snowy = zone - 0.7 * (steepness - 0.6).max(-0.1) + 0.6 * concavity + 0.012 * grain;
        MEADOW
            .under(PASTURE, smoothstep(zone + 0.04 * patches, 0.15, 0.5))
            .under(FOREST.mottled(0.3 * grain), wooded)
            .under(SCREE, smoothstep(zone + 1.2 * concavity, 0.44, 0.58))
            .under(
                GRANITE.mottled(0.05 * strata + 0.1 * patches + 0.1 * grain),
                smoothstep(bare, 0.62, 0.72),
            )
            .under(SNOW, smoothstep(snowy, 0.52, 0.55))
            .under(SHINGLE, self.shore(0.0012))
    }

    /// Fields and broadleaf woods in the plains, conifers on the slopes, and then pasture, scree
    /// and snow. Rock shows wherever it is steep.
    fn continent(&self) -> Cover {
        let Self { altitude, steepness, concavity, patches, grain, strata, moisture, .. } = *self;
        let zone = altitude + 0.022 * patches + 0.006 * grain;
        // Stream beds are far more hollow than anything else, and would draw snow into the lowlands.
        let shelter = concavity.clamp(-0.12, 0.1);
        let fertile = 0.5 * moisture - 0.6 * patches + 3.8 * steepness.min(0.4) + 4.5 * shelter;
        let wooded = smoothstep(fertile + 0.16 * grain, 0.45, 0.7)
            * smoothstep(zone - 0.3 * shelter + 0.01 * grain, 0.46, 0.39);
        let bare = steepness + 0.6 * (zone - 0.5) - 0.6 * shelter + 0.02 * grain;
        let snowy = zone - 0.45 * (steepness - 0.55).max(-0.02) + 0.3 * shelter + 0.01 * grain;
        let trees = WOODS.under(FOREST, smoothstep(zone + 0.04 * patches, 0.08, 0.28));
        MEADOW
            .under(PASTURE, smoothstep(1.5 * zone + 0.2 * patches - 0.15 * moisture, -0.3, 1.5))
            .under(STEPPE, smoothstep(moisture - 0.3 * patches + 3.0 * shelter, -1.8, -4.5))
            .mottled(0.1 * grain + 0.05 * patches)
            .under(trees.mottled(0.25 * grain), wooded)
            .under(SCREE.mottled(0.05 * grain - 0.15), smoothstep(zone + 0.4 * shelter, 0.5, 0.62))
            .under(
                GRANITE.mottled(0.05 * strata + 0.1 * patches + 0.1 * grain),
                smoothstep(bare, 0.6, 0.7),
            )
            .under(SNOW, smoothstep(snowy, 0.62, 0.65))
            .under(BEACH.mottled(-0.35), self.shore(0.0003))
    }

    fn farmland(&self) -> Cover {
        let Self { altitude, steepness, concavity, patches, grain, .. } = *self;
        MEADOW
            .under(PASTURE, smoothstep(altitude + 0.15 * patches - 4.0 * concavity, 0.35, 1.4))
            .under(
                FOREST.under(JUNGLE, 0.4).mottled(0.3 * grain),
                smoothstep(
                    1.6 * steepness + 7.0 * concavity - 0.16 * patches + 0.03 * grain,
                    0.33,
                    0.37,
                ),
            )
            .under(GRANITE, smoothstep(steepness, 0.65, 0.8))
            .under(SHINGLE, self.shore(0.004))
    }

    fn tropics(&self) -> Cover {
        let Self { altitude, steepness, concavity, patches, grain, strata, .. } = *self;
        MEADOW
            .under(
                JUNGLE.mottled(0.25 * grain),
                smoothstep(
                    4.0 * concavity - 0.6 * altitude + 0.15 * patches + 0.05 * grain,
                    -0.4,
                    -0.2,
                ),
            )
            .under(
                BASALT.mottled(0.15 * strata),
                smoothstep(steepness - 0.6 * concavity + 0.1 * altitude + 0.02 * grain, 0.76, 0.86),
            )
            .under(BEACH, self.shore(0.016) * smoothstep(steepness, 0.6, 0.4))
    }

    fn desert(&self) -> Cover {
        let Self { steepness, concavity, patches, grain, strata, .. } = *self;
        let layers = RED_SANDSTONE
            .under(PALE_SANDSTONE, smoothstep(strata, -0.8, 1.6))
            .mottled(0.05 * grain);
        DESERT
            .mottled(0.06 * patches)
            .under(SCRUB, 0.7 * smoothstep(grain + 0.6 * patches + 25.0 * concavity, 0.6, 2.2))
            .under(layers, smoothstep(steepness, 0.2, 0.55))
    }

    /// 1 under water and up to about `width` of the altitude range above it.
    fn shore(&self, width: f32) -> f32 {
        if self.has_water { smoothstep(self.altitude, width, 0.4 * width) } else { 0.0 }
    }
}
