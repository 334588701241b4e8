//! Tests a ray against every triangle, in f64.
//!
//! Near an edge f64 cannot tell a hit from a miss, so the oracle says which hits are certain and
//! which are merely possible. The integer oracle settles those cases exactly.

use ridgecast::{Hit, Ray, Vec3};

/// Triangles with no structure.
#[derive(Default)]
pub struct Soup {
    /// Corners, counter-clockwise from the front.
    pub triangles: Vec<[Vec3; 3]>,
    /// How each triangle's `Part` prints.
    pub names: Vec<String>,
}

/// A triangle that the ray hits, or passes within rounding.
#[derive(Clone, Copy, Debug)]
pub struct Expected {
    /// Its index in the soup.
    pub triangle: usize,
    /// Metres along the ray.
    pub distance: f64,
    /// How far off `distance` may be.
    pub tolerance: f64,
    /// The triangle's unit normal.
    pub normal: Vec3,
    /// False within rounding of an edge or of the ray's ends.
    pub certain: bool,
}

impl Soup {
    /// The triangles of a mesh, which are named by their indices.
    pub fn numbered(triangles: impl Iterator<Item = [Vec3; 3]>) -> Self {
        let triangles: Vec<_> = triangles.collect();
        Self { names: (0..triangles.len()).map(|index| index.to_string()).collect(), triangles }
    }

    /// Every certain or possible hit, nearest first.
    pub fn hits(&self, ray: &Ray) -> Vec<Expected> {
        let direction = ray.direction();
        let triangles = self.triangles.iter().enumerate();
        let mut hits: Vec<_> =
            triangles.filter_map(|(index, corners)| meet(ray, direction, index, corners)).collect();
        hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        hits
    }

    /// Says what is wrong with `hit` as the nearest hit, given the ray's [`hits`](Self::hits).
    pub fn check_nearest(&self, expected: &[Expected], hit: Option<&Hit>) -> Result<(), String> {
        let distance = hit.map_or(f64::INFINITY, |hit| hit.distance);
        if let Some(missed) =
            expected.iter().find(|e| e.certain && e.distance + 2.0 * e.tolerance < distance)
        {
            return Err(format!("{hit:?} lies beyond {missed:?}"));
        }
        hit.map_or(Ok(()), |hit| self.check_real(expected, hit))
    }

    /// Says what is wrong with `hit` as one of the ray's hits.
    pub fn check_real(&self, expected: &[Expected], hit: &Hit) -> Result<(), String> {
        let name = hit.part.to_string();
        match expected.iter().find(|expected| self.names[expected.triangle] == name) {
            Some(e)
                if (e.distance - hit.distance).abs() <= e.tolerance
                    && (e.normal - hit.normal).length() < 1e-9 =>
            {
                Ok(())
            }
            other => Err(format!("{hit:?} should be {other:?}")),
        }
    }
}

/// Says what is wrong with an any-hit answer, given the ray's [`Soup::hits`].
pub fn check_any(expected: &[Expected], blocked: bool) -> Result<(), String> {
    let wrong = if blocked {
        expected.is_empty()
    } else {
        expected.iter().any(|expected| expected.certain)
    };
    if wrong {
        Err(format!("any-hit says {blocked}, but the hits are {expected:?}"))
    } else {
        Ok(())
    }
}

/// Cuts the ray with the triangle's plane, then measures how far inside each edge that point is.
fn meet(ray: &Ray, direction: Vec3, triangle: usize, &[a, b, c]: &[Vec3; 3]) -> Option<Expected> {
    let corners = [a, b, c].map(|corner| corner - ray.origin());
    let size = (b - a).length() + (c - a).length();
    let rounding = 1e-13 * (corners[0].length() + size);
    if corners[0].cross(direction).length() > size + rounding {
        return None;
    }
    let scaled_normal = (b - a).cross(c - a);
    if scaled_normal == Vec3::ZERO {
        return None;
    }
    let normal = scaled_normal.normalize();
    let (cosine, gap) = (normal.dot(direction), normal.dot(corners[0]));
    let tolerance = rounding * size * size / scaled_normal.length() / cosine.abs();
    if tolerance > size {
        let anywhere =
            Expected { triangle, distance: 0.0, tolerance: f64::INFINITY, normal, certain: false };
        return Some(anywhere);
    }
    let distance = gap / cosine;
    let inside = |edge: usize| {
        let along = (corners[(edge + 1) % 3] - corners[edge]).normalize();
        normal.cross(along).dot(direction * distance - corners[edge])
    };
    let margin =
        inside(0).min(inside(1)).min(inside(2)).min(distance).min(ray.max_distance() - distance);
    (margin >= -tolerance).then_some(Expected {
        triangle,
        distance,
        tolerance,
        normal,
        certain: margin > tolerance,
    })
}
