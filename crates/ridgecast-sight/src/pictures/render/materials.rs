//! Procedural ground materials, blended by height, slope and concavity. Colours are reflectances,
//! chosen by eye.

use super::colour::{Rgb, smoothstep};
use ridgecast::Landscape;

/// What the material at a point depends on.
pub(super) struct MaterialInputs {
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
    pub has_water: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Material {
    pub colour: Rgb,
    /// How far the grain tilts the surface.
    pub bumpiness: f32,
}

impl Material {
    const fn new(colour: [f32; 3], bumpiness: f32) -> Self {
        Self { colour: Rgb(colour), bumpiness }
    }

    /// This material, covered by `top` to the extent `share`.
    fn under(self, top: Self, share: f32) -> Self {
        Self {
            colour: self.colour.mix(top.colour, share),
            bumpiness: self.bumpiness + (top.bumpiness - self.bumpiness) * share,
        }
    }

    fn mottled(self, amount: f32) -> Self {
        Self { colour: self.colour * (1.0 + amount).max(0.3), ..self }
    }
}

const MEADOW: Material = Material::new([0.085, 0.15, 0.03], 0.03);
const PASTURE: Material = Material::new([0.17, 0.16, 0.055], 0.05);
const FOREST: Material = Material::new([0.022, 0.055, 0.022], 0.3);
const JUNGLE: Material = Material::new([0.025, 0.085, 0.016], 0.2);
const GRANITE: Material = Material::new([0.14, 0.135, 0.13], 0.2);
const BASALT: Material = Material::new([0.12, 0.095, 0.07], 0.2);
const SCREE: Material = Material::new([0.23, 0.215, 0.19], 0.05);
const SNOW: Material = Material::new([0.8, 0.82, 0.86], 0.015);
const BEACH: Material = Material::new([0.6, 0.52, 0.36], 0.01);
const DESERT: Material = Material::new([0.42, 0.23, 0.11], 0.03);
const SCRUB: Material = Material::new([0.11, 0.11, 0.045], 0.15);
const RED_SANDSTONE: Material = Material::new([0.3, 0.095, 0.04], 0.12);
const PALE_SANDSTONE: Material = Material::new([0.48, 0.28, 0.15], 0.12);

impl MaterialInputs {
    #[inline]
    pub fn material(&self, palette: Landscape) -> Material {
        match palette {
            Landscape::Hills => self.farmland(),
            Landscape::Islands => self.tropics(),
            Landscape::Mesa => self.desert(),
            _ => self.mountains(),
        }
    }

    fn mountains(&self) -> Material {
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
            .under(SCREE, self.shore(0.0012))
    }

    fn farmland(&self) -> Material {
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
            .under(SCREE, self.shore(0.004))
    }

    fn tropics(&self) -> Material {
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

    fn desert(&self) -> Material {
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
