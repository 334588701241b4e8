//! `endless.*`: endless terrain against the same ground stored.

use super::rays::time_singly;
use crate::Failure;
use crate::embree::{Embree, Form, Quality, pack};
use crate::report::{Report, Unit};
use crate::scenes::fields::field_recipe;
use crate::scenes::rays::{Camera, RayKind, Stage};
use crate::timing::{cpu_seconds, race};
use ridgecast::{Aabb, Geometry, HeightField, Ray, Recipe, Terrain, Vec3};
use testkit::Random;
use testkit::ground::triangles_of;

const KINDS: [(&str, RayKind); 4] = [
    ("primary", RayKind::Primary),
    ("diffuse", RayKind::Diffuse),
    ("shadow", RayKind::Shadow),
    ("sight", RayKind::Sight),
];

pub fn run(report: &mut Report) -> Result<(), Failure> {
    let (alpine, plain) = (Terrain::new(Recipe::new(1))?, Terrain::new(field_recipe())?);
    if report.wants("endless.warm") {
        alpine.prefetch([5120.0; 2], 8000.0)?;
        against_stored(report, "endless.warm", &alpine, 1)?;
    }
    if report.wants("endless.cold") {
        against_stored(report, "endless.cold", &plain.with_cache_limit(0), 1)?;
    }
    if report.wants("endless.alpine.cold") {
        against_stored(report, "endless.alpine.cold", &alpine.clone().with_cache_limit(0), 251)?;
    }
    if report.wants("endless.scatter") {
        scatter(report, &alpine)?;
    }
    if report.wants("endless.first") {
        first_hit(report, &Embree::load()?)?;
    }
    super::cold_ground::run(report)
}

/// The terrain gets every `stride`th ray.
pub(super) fn against_stored(
    report: &mut Report,
    id: &str,
    terrain: &Terrain,
    stride: usize,
) -> Result<(), Failure> {
    let field = terrain.bake([1025, 1025])?;
    let bounds = field.bounds().ok_or("the field has no heights")?;
    let lift = field.lattice().cell_size()[0] * 1e-3;
    let stage = Stage {
        name: "",
        soup: triangles_of(&field),
        geometry: field,
        camera: Camera::across(bounds),
        lift,
    };
    for (name, kind) in KINDS {
        let rays: Vec<_> =
            kind.rays(&stage).iter().filter_map(|ray| over_the_map(ray, &bounds)).collect();
        let own: Vec<_> = rays.iter().step_by(stride).copied().collect();
        let seconds = race(&mut [
            Box::new(|| time_singly(terrain, &own, kind)),
            Box::new(|| time_singly(&stage.geometry, &rays, kind)),
        ]);
        stage.check_sample(&rays);
        let agrees = |ray: &Ray| match kind.asks_for_any_hit() {
            true => terrain.cast_ray_any(ray) == stage.geometry.cast_ray_any(ray),
            false => terrain.cast_ray(ray) == stage.geometry.cast_ray(ray),
        };
        assert!(own.iter().all(agrees), "the terrain differs from the stored map");
        let [ours, stored] =
            [own.len() as f64 / seconds[0] / 1e6, rays.len() as f64 / seconds[1] / 1e6];
        report.record(id, name, Unit::Rate("M rays/s"), ours, ("our stored field", stored));
    }
    Ok(())
}

/// Ends a ray at the stored map's border, so that both sides answer the same question.
fn over_the_map(ray: &Ray, bounds: &Aabb) -> Option<Ray> {
    let [low, high, direction] =
        [bounds.min() - ray.origin(), bounds.max() - ray.origin(), ray.direction()]
            .map(Vec3::to_array);
    let exit = |axis: usize| (low[axis] / direction[axis]).max(high[axis] / direction[axis]);
    let starts_over_it = (0..2).all(|axis| low[axis] <= 0.0 && high[axis] >= 0.0);
    ray.with_max_distance(ray.max_distance().min(exit(0)).min(exit(1)))
        .ok()
        .filter(|_| starts_over_it)
}

/// Slanted rays from above the peaks, anywhere within a billion cells, each run with a new cache.
fn scatter(report: &mut Report, terrain: &Terrain) -> Result<(), Failure> {
    const CACHE_LIMIT: usize = 16 << 20;
    let mut random = Random::new(7);
    let mut ray = |_| {
        let origin = Vec3::new(random.real(-1e10..1e10), random.real(-1e10..1e10), 4000.0);
        Ray::new(origin, random.direction() - Vec3::Z * 1.5)
    };
    let rays = (0..100_000).map(&mut ray).collect::<Result<Vec<_>, _>>()?;
    let microseconds_each = |rays: &[Ray]| {
        let terrain = terrain.clone().with_cache_limit(CACHE_LIMIT);
        let seconds =
            cpu_seconds(|| assert!(rays.iter().all(|ray| terrain.cast_ray(ray).is_some())));
        assert!(terrain.cache_bytes() <= CACHE_LIMIT, "the cache passed its limit");
        seconds * 1e6 / rays.len() as f64
    };
    let best = race(&mut [
        Box::new(|| microseconds_each(&rays)),
        Box::new(|| microseconds_each(&rays[..1000])),
    ]);
    report.record(
        "endless.scatter",
        "100,000 rays",
        Unit::Cost("µs/ray"),
        best[0],
        ("ourselves with 1,000", best[1]),
    );
    Ok(())
}

fn first_hit(report: &mut Report, embree: &Embree) -> Result<(), Failure> {
    let ray = Ray::new([2e4, 2e4, 4000.0], [1.0, 0.2, -0.5])?;
    let lazily = || Terrain::new(Recipe::new(1)).ok()?.cast_ray(&ray);
    let bake = || {
        Terrain::new(Recipe::new(1))
            .and_then(|terrain| terrain.bake([4097, 4097]))
            .expect("a valid recipe")
    };
    let field: HeightField = bake();
    assert!(lazily().is_some() && lazily() == field.cast_ray(&ray), "the first hit differs");
    let seconds = race(&mut [
        Box::new(|| cpu_seconds(lazily)),
        Box::new(|| cpu_seconds(bake)),
        Box::new(|| {
            let scene = embree.field(&field, Form::Grid, Quality::Low);
            cpu_seconds(|| {
                let built = scene.build();
                (built.intersect(&pack::<1>(&[ray])[0], false), built)
            })
        }),
    ]);
    eprintln!(
        "  generating 4097² takes {:.0} ms, and Embree's tree {:.0} ms",
        seconds[1] * 1e3,
        seconds[2] * 1e3
    );
    let peer = format!("generating 4097², and {} Grid Low", embree.name);
    report.record(
        "endless.first",
        "alpine",
        Unit::Cost("ms"),
        seconds[0] * 1e3,
        (&peer, (seconds[1] + seconds[2]) * 1e3),
    );
    Ok(())
}
