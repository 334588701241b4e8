//! Low-discrepancy sampling of pixels, of the sun's disc and of the sky. Samples depend on the
//! pixel alone, never on the thread.

use ridgecast::Vec3;

/// Steps of the R2 sequence (Roberts, 2018), whose every prefix covers the square evenly.
const STEPS: [f64; 2] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2];

/// One of a pixel's samples, which belongs to one camera ray.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    /// The pixel's shift of the sequence (a Cranley–Patterson rotation). Neighbours get distant
    /// shifts, which makes the remaining noise fine-grained.
    shift: [f64; 2],
    number: u32,
}

impl Sample {
    pub fn new([x, y]: [usize; 2], number: u32) -> Self {
        let (x, y) = (x as f64, y as f64);
        Self {
            shift: [
                fraction(x * STEPS[0] + y * STEPS[1]),
                fraction(x * 0.414_213_562 + y * 0.302_775_638),
            ],
            number,
        }
    }

    pub fn dither(self) -> f32 {
        self.shift[0] as f32
    }

    /// The sample's position within its pixel, if there are `count` in all. Each has a column of
    /// its own, and a single one lies at the centre.
    pub fn offset(self, count: u32) -> [f64; 2] {
        debug_assert!(self.number < count);
        let number = f64::from(self.number);
        [(number + 0.5) / f64::from(count), fraction(0.5 + number * 0.618_033_988_75)]
    }

    /// This sample's point in the unit disc.
    pub fn in_disc(self) -> [f64; 2] {
        let step = f64::from(self.number);
        let [area, turn] = [0, 1].map(|axis| fraction(self.shift[axis] + step * STEPS[axis]));
        // A parabola is close enough to a sine here, and far cheaper.
        let sine = |turn: f64| (turn - 0.5) * (8.0 - 16.0 * (turn - 0.5).abs());
        let (x, y) = (sine(turn), sine(fraction(turn + 0.25)));
        let radius = (area / (x * x + y * y)).sqrt();
        [x * radius, y * radius]
    }
}

/// The fractional part of a value that is not negative.
fn fraction(value: f64) -> f64 {
    debug_assert!(value >= 0.0);
    value - value as i64 as f64
}

/// Lifts a point of the unit disc onto the hemisphere around the unit vector `axis` (Malley's
/// method). Uniform points give cosine-weighted directions.
pub(super) fn onto_hemisphere(axis: Vec3, [x, y]: [f64; 2]) -> Vec3 {
    // A Householder reflection takes the nearer pole to `axis`, so no tangent frame is needed.
    let pole = if axis.z < 0.0 { -1.0 } else { 1.0 };
    let local = Vec3::new(x, y, pole * (1.0 - x * x - y * y).max(0.0).sqrt());
    let halfway = axis + Vec3::Z * pole;
    halfway * (halfway.dot(local) / halfway.z.abs()) - local
}

/// The unit vector at a bearing and an elevation in degrees.
pub(super) fn toward(bearing: f64, elevation: f64) -> Vec3 {
    let ((east, north), (up, level)) =
        (bearing.to_radians().sin_cos(), elevation.to_radians().sin_cos());
    Vec3::new(east * level, north * level, up)
}
