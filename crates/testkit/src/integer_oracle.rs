//! Exact answers for scenes and rays with small whole coordinates, where nearly every ray meets a
//! vertex, an edge or a coplanar triangle.

use crate::oracle::Soup;
use ridgecast::Vec3;

/// The distances at which the ray meets the soup, nearest first, with each point counted once.
///
/// Products of three coordinates must stay below 2^53, so that f64 holds them exactly.
pub fn distances(soup: &Soup, origin: Vec3, direction: Vec3) -> Vec<f64> {
    let mut parameters: Vec<f64> = Vec::new();
    for triangle in &soup.triangles {
        let [a, b, c] = triangle.map(|corner| corner - origin);
        assert!(
            [a, b, c, direction]
                .iter()
                .flat_map(|v| v.to_array())
                .all(|v| v.fract() == 0.0 && v.abs() < 5e4)
        );
        let weights = [b.cross(c), c.cross(a), a.cross(b)].map(|normal| normal.dot(direction));
        let total: f64 = weights.iter().sum();
        // A correctly rounded quotient is the same for equal fractions.
        let parameter = a.dot(b.cross(c)) / total;
        if total != 0.0 && weights.iter().all(|weight| weight * total >= 0.0) && parameter >= 0.0 {
            parameters.push(parameter + 0.0);
        }
    }
    parameters.sort_by(f64::total_cmp);
    parameters.dedup();
    parameters.iter().map(|parameter| parameter * direction.length()).collect()
}
