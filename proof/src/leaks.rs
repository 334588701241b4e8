//! Rays through vertices, edges and tile borders, each of which must be stopped there or sooner.

use crate::Failure;
use rayon::prelude::*;
use ridgecast::{
    Geometry, HeightField, Hit, Instance, Landscape, Mesh, Pose, Ray, Recipe, Region, Scene,
    Terrain, Vec3,
};
use testkit::Random;
use testkit::meshes::lumpy_ball;

const RAYS_PER_TASK: usize = 2000;
const SIDE: usize = 1025;
const TILE: i64 = 256;

/// Gives a ray with the distance to the seam that it is aimed at.
type Aim<'a> = dyn Fn(&mut Random) -> (Ray, f64) + Sync + 'a;

pub fn run(millions: usize) -> Result<(), Failure> {
    let share = |percent: usize| millions * 10_000 * percent;
    let mut leaks = 0;
    for (place, first) in [("at zero", [0, 0]), ("2^30 cells out", [1 << 30, -(1 << 30)])] {
        let mut recipe = Recipe::of_landscape(Landscape::Alpine, 7);
        (recipe.cell_size, recipe.position) = (9.7, [0.1, 0.3]);
        let terrain = Terrain::new(recipe)?;
        let field = terrain.bake(Region::new(first, [SIDE; 2]))?;
        let aim = |random: &mut Random| at_ground(&field, random);
        leaks += count(&format!("a field {place}"), &field, &aim, share(15));
        leaks += count(
            &format!("16 tiles in a scene {place}"),
            &tiles_of(&terrain, first)?,
            &aim,
            share(8),
        );
        leaks += count(&format!("endless terrain {place}"), &terrain, &aim, share(12));
    }
    for (place, centre) in
        [("at zero", Vec3::ZERO), ("at a northing of 4,000 km", Vec3::new(5e5, 4e6, 100.0))]
    {
        let (vertices, triangles) = lumpy_ball(&mut Random::new(1), 12);
        let mesh = Mesh::new(
            &vertices.iter().map(|&vertex| vertex + centre).collect::<Vec<_>>(),
            &triangles,
        )?;
        let corners: Vec<_> = mesh.triangles().collect();
        let from_within = |random: &mut Random| {
            let [a, b, _] = random.pick(&corners);
            let (target, origin) =
                (on_edge(a, b, random), centre + random.direction() * random.real(0.0..0.9));
            (Ray::new(origin, target - origin).expect("the two differ"), (target - origin).length())
        };
        leaks += count(&format!("a closed mesh {place}"), &mesh, &from_within, share(15));
    }
    if leaks == 0 { Ok(()) } else { Err(format!("{leaks} rays leaked").into()) }
}

fn on_edge(from: Vec3, to: Vec3, random: &mut Random) -> Vec3 {
    let any = random.real(0.0..1.0);
    from + (to - from) * random.pick(&[0.0, 0.0, 0.5, any])
}

fn tiles_of(terrain: &Terrain, first: [i64; 2]) -> Result<Scene, ridgecast::Error> {
    let mut scene = Scene::new()?;
    scene.update(|scene| {
        (0..16).try_for_each(|tile| {
            let origin = [first[0] + tile % 4 * TILE, first[1] + tile / 4 * TILE];
            let field =
                scene.add_geometry(terrain.bake(Region::new(origin, [TILE as usize + 1; 2]))?)?;
            scene.insert(Instance::fixed(field, Pose::IDENTITY)).map(drop)
        })
    })?;
    Ok(scene)
}

/// From above all ground, and so steeply that the ray is below all of it before it leaves the field.
fn at_ground(field: &HeightField, random: &mut Random) -> (Ray, f64) {
    let (bounds, first) = (field.bounds().expect("it has ground"), field.region().origin());
    let mut index = || {
        let (any, border) = (random.integer(TILE..=3 * TILE), TILE * random.integer(1..=3));
        random.pick(&[any, border])
    };
    let (column, row) = (index(), index());
    let vertex = |east: i64, north: i64| {
        let [x, y] = field.lattice().position([first[0] + column + east, first[1] + row + north]);
        let height =
            field.heights()[(SIDE - 1 - (row + north) as usize) * SIDE + (column + east) as usize];
        Vec3::new(x, y, height.into())
    };
    let (east, north) = random.pick(&[(1, 0), (0, 1), (1, 1)]);
    let target = on_edge(vertex(0, 0), vertex(east, north), random);
    let most = 0.24 * bounds.size().x / (bounds.size().z + 1.0);
    let [x, y] = [(); 2].map(|()| random.real(-most..most));
    let back = random.pick(&[
        [x, y, 1.0],
        [x, y, 1.0],
        [x, 0.0, 1.0],
        [0.0, y, 1.0],
        [x, x, 1.0],
        [0.0, 0.0, 1.0],
    ]);
    let origin = target + Vec3::from(back) * (bounds.max().z + 1.0 - target.z);
    (Ray::new(origin, target - origin).expect("the two differ"), (target - origin).length())
}

/// A ray may graze its target and go on. But one that has leaked hits nothing, or next meets a surface from the
/// side that it did not start on.
fn is_leak(ray: &Ray, to_seam: f64, hit: Option<&Hit>, starts_within: bool) -> bool {
    hit.is_none_or(|hit| {
        let is_from_behind = hit.normal.dot(ray.direction()) > 0.0;
        is_from_behind != starts_within && hit.distance > to_seam * (1.0 + 1e-6)
    })
}

/// Half of the rays are cast in batches, and half one by one.
fn count(name: &str, geometry: &dyn Geometry, aim: &Aim<'_>, rays: usize) -> usize {
    let starts_within = geometry.contains(aim(&mut Random::new(0)).0.origin()) == Ok(true);
    let task = |seed: usize| {
        let mut random = Random::new(seed as u64);
        let (rays, seams): (Vec<_>, Vec<_>) = (0..RAYS_PER_TASK).map(|_| aim(&mut random)).unzip();
        let mut hits = Vec::new();
        match seed % 2 {
            0 => geometry.cast_rays(&rays, &mut hits),
            _ => hits.extend(rays.iter().map(|ray| geometry.cast_ray(ray))),
        }
        let leaks = (0..rays.len())
            .filter(|&at| is_leak(&rays[at], seams[at], hits[at].as_ref(), starts_within));
        leaks.inspect(|&at| eprintln!("{:?} gives {:?}", rays[at], hits[at])).count()
    };
    let leaks = (0..rays / RAYS_PER_TASK).into_par_iter().map(task).sum();
    println!("{leaks} of {rays} rays leak through {name}");
    leaks
}
