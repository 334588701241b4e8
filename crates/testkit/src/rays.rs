//! Rays that are hard on a tree.

use crate::Random;
use crate::oracle::Soup;
use ridgecast::{Ray, Vec3};

/// Rays at, past and away from the soup: from near and very far, along axes, aimed at vertices and
/// edges, grazing, and with distance limits.
pub fn assorted(soup: &Soup, random: &mut Random, count: usize) -> Vec<Ray> {
    (0..count).map(|_| one_ray(soup, random)).collect()
}

/// Runs of rays that differ only a little, as neighbouring pixels' do, so that batches trace them
/// together. Each run fans out from a point, runs parallel, or both.
pub fn bundled(soup: &Soup, random: &mut Random, runs: usize) -> Vec<Ray> {
    const RUN_LENGTH: usize = 16;
    let [a, b, _] = soup.triangles[0];
    let mut rays = Vec::new();
    for _ in 0..runs {
        let leader = one_ray(soup, random);
        let shift = (b - a).length() * random.pick(&[0.0, 0.0, 1e-7, 0.3, 4.0]);
        let turn = random.pick(&[0.0, 1e-9, 1e-3, 0.03]);
        rays.push(leader);
        rays.extend((1..RUN_LENGTH).map(|_| {
            let origin = leader.origin() + random.direction() * shift;
            let limit = leader.max_distance() * random.pick(&[1.0, 1.0, 0.99, 2.0]);
            Ray::new(origin, leader.direction() + random.direction() * turn)
                .and_then(|ray| ray.with_max_distance(limit))
                .expect("a valid ray")
        }));
    }
    rays
}

fn one_ray(soup: &Soup, random: &mut Random) -> Ray {
    let picks = std::iter::repeat_with(|| random.pick(&soup.triangles));
    let triangle @ [a, b, c] =
        picks.take(1000).find(|[a, _, c]| a != c).expect("some triangle is more than a point");
    let size = (b - a).length();
    let targets = [
        a,
        c,
        (a + b) * 0.5,
        b + (c - b) * random.real(0.0..1.0),
        random.point_in(triangle),
        random.point_in(triangle),
        a + random.direction() * (size * 5.0),
    ];
    let target = random.pick(&targets);
    let any = random.direction();
    let directions = [
        any,
        any,
        any,
        Vec3::new(any.x, any.y, any.z * 0.02),
        Vec3::new(0.0, any.y, any.z),
        Vec3::new(any.x, any.y * 1e-5, any.z * 0.1),
        Vec3::new(any.x, any.x * any.y.signum(), any.z * 0.1),
        Vec3::new(any.x, -0.0, any.z),
        Vec3::new(any.x * 1e-12, any.y, any.z * 1e-30),
        random.pick(&[Vec3::X, -Vec3::X, Vec3::Y, -Vec3::Y, Vec3::Z, -Vec3::Z]),
        (c - a).normalize() + any * 1e-3,
    ];
    let direction = random.pick(&directions);
    let run_up = size * random.pick(&[0.0, 0.01, 1.0, 3.0, 10.0, 100.0, 1e4, 1e7, -2.0]);
    let ray =
        Ray::new(target - direction * run_up, direction * random.pick(&[1.0, 1.0, 1e-9, 777.0]))
            .expect("a valid ray");
    let exactly = run_up.abs() * direction.length();
    let limit = random.pick(&[
        f64::INFINITY,
        f64::INFINITY,
        f64::INFINITY,
        exactly,
        exactly * 0.9,
        exactly + size,
    ]);
    ray.with_max_distance(limit).expect("a valid limit")
}
