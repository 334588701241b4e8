//! A sight line on a map in metres, held against every triangle.

use ridgecast::Vec3;

/// What brute force finds along a line that sags by `curvature`·s·(L − s).
#[derive(Clone, Copy, Debug)]
pub struct Passage {
    /// The least height of the line above the ground, its ends included.
    pub lowest: f64,
    /// Whether some of it has no ground below.
    pub crosses_hole: bool,
}

impl Passage {
    /// `from` and `to` are the ends of the line.
    pub fn of(
        triangles: impl Iterator<Item = [Vec3; 3]>,
        from: Vec3,
        to: Vec3,
        curvature: f64,
    ) -> Self {
        let step = to - from;
        let sag = curvature * (step.x * step.x + step.y * step.y);
        let (mut lowest, mut covered) = (f64::INFINITY, Vec::new());
        for corners in triangles {
            let corners @ [a, b, c] = corners.map(|corner| corner - from);
            let Some([near, far]) = shares_over(corners, step) else { continue };
            let normal = (b - a).cross(c - a);
            let [start, gain] = [-normal.dot(a), normal.dot(step)].map(|height| height / normal.z);
            let turning =
                if sag > 0.0 { (0.5 - gain / (2.0 * sag)).clamp(near, far) } else { near };
            for share in [near, turning, far] {
                lowest = lowest.min(start + gain * share - sag * share * (1.0 - share));
            }
            covered.push([near, far]);
        }
        covered.sort_by(|one, other| one[0].total_cmp(&other[0]));
        let reached =
            covered.iter().fold(
                0.0,
                |end: f64, &[near, far]| if near <= end + 1e-11 { end.max(far) } else { end },
            );
        Self { lowest, crosses_hole: reached < 1.0 - 1e-11 }
    }

    /// A line within `rounding` of the ground touches it, and touching is visible.
    pub fn is_visible(&self, rounding: f64) -> Option<bool> {
        if self.lowest < -rounding { Some(false) } else { (!self.crosses_hole).then_some(true) }
    }
}

/// The part of a step from the origin that lies over a closed, counter-clockwise triangle.
fn shares_over([a, b, c]: [Vec3; 3], step: Vec3) -> Option<[f64; 2]> {
    let (mut near, mut far) = (0.0f64, 1.0f64);
    for [from, to] in [[a, b], [b, c], [c, a]] {
        let (inside, gain) = (from.cross(to).z, (to - from).cross(step).z);
        match gain {
            0.0 if inside < 0.0 => return None,
            0.0 => {}
            ..0.0 => far = far.min(-inside / gain),
            _ => near = near.max(-inside / gain),
        }
    }
    (near <= far).then_some([near, far])
}
