//! Sky model and aerial perspective: the sun's colour, a gradient with clouds, and height fog.

use super::colour::{Rgb, smoothstep};
use ridgecast::Vec3;
use ridgecast::internals::materials::Noise;

const ZENITH: Rgb = Rgb([0.03, 0.125, 0.48]);
const HORIZON: Rgb = Rgb([0.47, 0.62, 0.88]);
const GLOW: Rgb = Rgb([0.75, 0.52, 0.28]);
const CLOUD: Rgb = Rgb([1.15, 1.1, 1.06]);
const LOW_SUN: Rgb = Rgb([3.1, 1.35, 0.5]);
const HIGH_SUN: Rgb = Rgb([2.5, 2.25, 1.9]);

pub(super) struct Sky {
    pub sun: Vec3,
    /// The light that a white surface facing the sun reflects.
    pub sunlight: Rgb,
    clouds: Noise,
}

impl Sky {
    /// The mean light of the open sky, clouds included.
    pub const AMBIENT: Rgb = Rgb([0.17, 0.27, 0.48]);

    pub fn new(sun: Vec3) -> Result<Self, ridgecast::Error> {
        let sunlight = LOW_SUN.mix(HIGH_SUN, smoothstep(sun.z as f32, -0.1, 0.55));
        Ok(Self { sun, sunlight, clouds: Noise::new(64, 0.6)? })
    }

    /// The sky's colour at the horizon, toward a unit direction. Distant ground fades into it.
    #[inline]
    pub fn horizon(&self, direction: Vec3) -> Rgb {
        let sunward = 0.5 + 0.5 * direction.dot(self.sun) as f32;
        HORIZON + GLOW * (sunward * sunward * sunward * sunward)
    }

    /// The light that arrives from the sky along a unit direction.
    pub fn seen(&self, direction: Vec3) -> Rgb {
        let up = direction.z.max(0.0);
        let thin_air = 1.0 / (1.0 + 3.8 * up as f32);
        let clear = ZENITH.mix(self.horizon(direction), thin_air * thin_air * thin_air);

        // A slightly domed layer, which keeps the far clouds from crowding at the horizon.
        let texels = 46.0 / (up + 0.09);
        let (x, y) = (direction.x * texels, direction.y * texels);
        let thickness = self.clouds.at(x, y) + 0.12 * self.clouds.at(5.3 * y, 5.3 * x);
        let toward_sun = self.clouds.at(x + 7.0 * self.sun.x, y + 7.0 * self.sun.y);
        let cloud = CLOUD.mix(HORIZON * 0.85, smoothstep(toward_sun, 0.4, 2.6));
        clear.mix(cloud, 0.85 * smoothstep(thickness, 0.35, 1.7) * smoothstep(up as f32, 0.0, 0.12))
    }
}

/// Haze that thins with height, and scatters blue most.
pub(super) struct Haze {
    /// Optical depth per metre at `floor`.
    pub density: f64,
    pub floor: f64,
    /// The climb over which the density halves.
    pub depth: f64,
}

impl Haze {
    /// What is seen of `light` after `distance` metres between two heights, through air that glows
    /// with `colour`.
    #[inline]
    pub fn attenuate(&self, light: Rgb, colour: Rgb, distance: f64, heights: [f64; 2]) -> Rgb {
        const SCATTERING: [f32; 3] = [0.55, 0.85, 1.4];
        let density_at = |height: f64| 1.0 / (1.0 + (height - self.floor).max(0.0) / self.depth);
        let mean = (density_at(heights[0]) + density_at(heights[1])) / 2.0;
        // In real haze the optical depth grows linearly with distance. Here it grows quadratically,
        // which leaves the subject crisp and still hides the horizon.
        let reach = self.density * distance;
        let optical_depth = (mean * reach * (0.55 + 5.0 * reach)) as f32;
        Rgb(std::array::from_fn(|channel| {
            // exp(−depth), from the first terms of the series of exp(depth).
            let depth = optical_depth * SCATTERING[channel];
            let kept = 1.0 / (1.0 + depth * (1.0 + depth * 0.5));
            light.0[channel] * kept + colour.0[channel] * (1.0 - kept)
        }))
    }
}
