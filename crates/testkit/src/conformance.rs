//! The checks that every `Geometry` must pass. A geometry joins by calling [`check_rays`] with a
//! way to build itself and the triangles that it stands for.

use crate::ground::triangles_of;
use crate::oracle::{Expected, Soup, check_any};
use crate::{Random, rays};
use ridgecast::internals::testing::SimdPath;
use ridgecast::{Crossing, CrossingKind, Geometry, HeightField, Hit, Ray};

/// Everything that a geometry says about some rays.
#[derive(Debug, Default, PartialEq)]
pub struct Answers {
    /// The nearest hit of each ray.
    pub nearest: Vec<Option<Hit>>,
    /// Whether each ray hits at all.
    pub any: Vec<bool>,
    /// All hits of each ray.
    pub all: Vec<Vec<Crossing>>,
}

/// Builds the geometry on every SIMD path and asks it singly and in batches. Panics unless all of
/// those agree bit for bit, and the three kinds of query agree with each other.
pub fn agreed_answers<G: Geometry>(build: impl Fn() -> G, rays: &[Ray]) -> Answers {
    let mut agreed: Option<Answers> = None;
    for path in SimdPath::available() {
        let geometry: &dyn Geometry = &path.force(&build);
        let (mut single, mut batch) = (Answers::default(), Answers::default());
        for ray in rays {
            let (nearest, any, mut all) =
                (geometry.cast_ray(ray), geometry.cast_ray_any(ray), Vec::new());
            geometry.cast_ray_all(ray, &mut all);
            assert_eq!(
                any,
                nearest.is_some(),
                "any against nearest on {} for {ray:?}",
                path.name()
            );
            assert_eq!(
                all.first().map(|first| first.hit),
                nearest,
                "all against nearest on {} for {ray:?}",
                path.name()
            );
            single.nearest.push(nearest);
            single.any.push(any);
            single.all.push(all);
        }
        // Stale answers in the buffers must not survive.
        let reversed: Vec<Ray> = rays.iter().rev().chain(rays.first()).copied().collect();
        for rays in [&reversed, rays] {
            geometry.cast_rays(rays, &mut batch.nearest);
            geometry.cast_rays_any(rays, &mut batch.any);
            geometry.cast_rays_all(rays, &mut batch.all);
        }
        let mut distances = vec![0.0; rays.len()];
        geometry.ray_distances(rays, &mut distances).expect("each ray has a distance");
        for ((ray, hit), distance) in rays.iter().zip(&single.nearest).zip(distances) {
            let expected = hit.map_or(f32::INFINITY, |hit| hit.distance as f32);
            assert_eq!(distance, expected, "the distance alone on {} for {ray:?}", path.name());
        }
        assert!(single == batch, "batches differ from single rays on {}", path.name());
        assert!(
            agreed.is_none_or(|agreed| agreed == single),
            "{} differs from the narrower paths",
            path.name()
        );
        agreed = Some(single);
    }
    agreed.expect("the scalar path is always there")
}

/// Runs bundled and assorted rays against the brute-force oracle, and spawns rays from their hits.
pub fn check_rays<G: Geometry>(build: impl Fn() -> G, soup: &Soup, seed: u64) {
    let mut random = Random::new(seed);
    let mut rays = rays::bundled(soup, &mut random, 20);
    rays.extend(rays::assorted(soup, &mut random, 300));
    let answers = agreed_answers(&build, &rays);
    let geometry = build();
    let bounds = geometry.bounds().expect("a geometry with triangles has bounds");
    for corner in soup.triangles.iter().flatten() {
        let gaps = [*corner - bounds.min(), bounds.max() - *corner];
        assert!(
            gaps.iter().flat_map(|gap| gap.to_array()).all(|gap| gap >= 0.0),
            "{corner:?} is outside {bounds:?}"
        );
    }
    for (index, ray) in rays.iter().enumerate() {
        if let Err(fault) = check_one(soup, ray, &answers, index) {
            panic!("{fault}\nfor {ray:?}");
        }
        if let Some(hit) = &answers.nearest[index] {
            check_spawning(&geometry, hit, f64::INFINITY, &mut random);
        }
    }
}

/// The same for a geometry that goes on beyond `window`, which must also give the same bits there.
/// Gives the rays, which it cuts off near the window, with all that the geometry said of them.
pub fn check_rays_on_window<G: Geometry>(
    build: impl Fn() -> G,
    window: &HeightField,
    rays: &[Ray],
    seed: u64,
) -> (Vec<Ray>, Answers) {
    let (geometry, soup, region) = (build(), triangles_of(window), window.region());
    let (whole, near) =
        (geometry.bounds().expect("it has ground"), window.bounds().expect("so has the window"));
    let cut = |ray: &Ray| {
        let (way, direction) = (near.centre() - ray.origin(), ray.direction());
        // Empty space above and below costs nothing, but each cell between does.
        let among_heights = way.length().min(whole.size().z / direction.z.abs());
        let limit = ray.max_distance().min(way.length() + near.size().length());
        let is_short = among_heights * direction.x.hypot(direction.y) < 20.0 * near.size().x;
        ray.with_max_distance(limit).ok().filter(|_| is_short)
    };
    let rays: Vec<Ray> = rays.iter().filter_map(cut).collect();
    let (answers, stored) =
        (agreed_answers(&build, &rays), agreed_answers(|| window.clone(), &rays));
    let is_inner = |crossing: &&Crossing| {
        let cell = crossing.hit.part.cell().expect("ground has cells");
        (0..2).all(|axis| {
            (1..region.size()[axis] as i64 - 2).contains(&(cell[axis] - region.origin()[axis]))
        })
    };
    for (index, ray) in rays.iter().enumerate() {
        let [own, theirs] = [&answers, &stored]
            .map(|all| all.all[index].iter().filter(is_inner).collect::<Vec<_>>());
        assert_eq!(own, theirs, "the stored map differs for {ray:?}");
        if let Err(fault) = check_one(&soup, ray, &stored, index) {
            panic!("{fault}\nfor {ray:?}");
        }
        if let Some(first) = own.first() {
            check_spawning(
                &geometry,
                &first.hit,
                near.size().x / 8.0,
                &mut Random::new(seed ^ index as u64),
            );
        }
    }
    (rays, answers)
}

fn check_one(soup: &Soup, ray: &Ray, answers: &Answers, index: usize) -> Result<(), String> {
    let expected = soup.hits(ray);
    soup.check_nearest(&expected, answers.nearest[index].as_ref())?;
    check_any(&expected, answers.any[index])?;
    let crossings = &answers.all[index];
    assert!(crossings.is_sorted_by_key(|crossing| crossing.hit.distance));
    for Crossing { hit, .. } in crossings {
        soup.check_real(&expected, hit)?;
        let is_struck =
            |expected: &&Expected| soup.names[expected.triangle] == hit.part.to_string();
        let [a, b, c] =
            soup.triangles[expected.iter().find(is_struck).expect("it is real").triangle];
        let [first, second, third] = hit.barycentric();
        let gap = (a + (b - a) * second + (c - a) * third - hit.point).length();
        if gap > 1e-6 * ((b - a).length() + (c - a).length()) + 1e-14 * a.length()
            || (first + second + third - 1.0).abs() > 1e-6
        {
            return Err(format!("{hit:?} is not where its barycentric coordinates say"));
        }
        let slack = 1e-9 * (hit.distance + ray.origin().length());
        if hit.distance > ray.max_distance()
            || (hit.point - ray.point_at(hit.distance)).length() > slack
        {
            return Err(format!("{hit:?} is not on the ray"));
        }
    }
    for certain in expected.iter().filter(|expected| expected.certain) {
        let kind = if certain.normal.dot(ray.direction()) < 0.0 {
            CrossingKind::Entering
        } else {
            CrossingKind::Leaving
        };
        let name = &soup.names[certain.triangle];
        if !crossings
            .iter()
            .any(|crossing| crossing.hit.part.to_string() == *name && crossing.kind() == kind)
        {
            return Err(format!("all hits lack {kind:?} at {certain:?}"));
        }
    }
    Ok(())
}

fn check_spawning(geometry: &dyn Geometry, hit: &Hit, reach: f64, random: &mut Random) {
    let any = random.direction();
    let tangent = any.cross(hit.normal);
    let mut crossings = Vec::new();
    for direction in [any, -any, tangent, tangent + hit.normal * 1e-9, tangent - hit.normal * 1e-9]
    {
        let spawned = hit
            .spawn(direction)
            .and_then(|ray| ray.with_max_distance(reach))
            .expect("a valid direction");
        geometry.cast_ray_all(&spawned, &mut crossings);
        assert!(
            crossings.iter().all(|crossing| crossing.hit.part != hit.part),
            "{spawned:?} strikes {hit:?}"
        );
    }
}
