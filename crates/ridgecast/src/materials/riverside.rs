//! How much of a pixel or a sample a river covers, by a box filter across its course.

/// The river beside a point. Lengths count the cells of a [`Palette`](super::Palette).
#[derive(Clone, Copy, Debug)]
pub struct Riverside {
    /// How far the point lies from the river's middle.
    pub across: f32,
    /// How far the water reaches from there.
    pub half_width: f32,
    /// The height of the water, in metres.
    pub surface: f32,
    /// Whether the point is one that maps of water show as wet.
    pub is_wet: bool,
}

impl Riverside {
    /// The share of a square around the point, `side` wide, that is water.
    pub fn water_share(&self, side: f32) -> f32 {
        self.share_within(self.half_width, side)
    }

    /// The share of it that is the bed, with its bare banks. `bars` is noise with a standard deviation of 1,
    /// by which those come and go.
    pub(super) fn bed_share(&self, side: f32, bars: f32) -> f32 {
        let bank = (0.1 + 0.25 * self.half_width).min(0.5) * (0.4 + 0.35 * bars).clamp(0.0, 1.1);
        // From close by, gravel thins out into the grass.
        self.share_within(self.half_width + bank, side.max(0.3 * bank))
    }

    fn share_within(&self, reach: f32, side: f32) -> f32 {
        // A wet sample shows its river, even if that is narrower than a cell.
        if self.is_wet && side <= 1.0 {
            return 1.0;
        }
        let overlap =
            (self.across + side / 2.0).min(reach) - (self.across - side / 2.0).max(-reach);
        (overlap / side).clamp(0.0, 1.0)
    }
}
