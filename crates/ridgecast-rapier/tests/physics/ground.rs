//! The ground and the shapes of the tests, and an oracle: parry's own queries on every triangle near a shape.

use rapier3d::parry::query;
use rapier3d::prelude::*;
use ridgecast::{Edit, Recipe, Region, Terrain};
use ridgecast_rapier::{TerrainDispatcher, TerrainShape};

pub const CELL: f32 = 2.0;
/// The sample that stands at rapier's origin. It is a corner of four tiles, and so far out that `f32` could not tell it from the next.
const HOME: [i64; 2] = [1 << 28, -(1 << 27)];

/// Where a place of rapier's world is on the terrain.
pub fn on_terrain(x: f32, z: f32) -> [f64; 2] {
    let [east, north] = HOME.map(|at| at as f64 * f64::from(CELL));
    [east + f64::from(x), north - f64::from(z)]
}

/// Rough hills with y up, at height 0 at the origin.
pub fn hills() -> TerrainShape {
    let mut recipe = Recipe::of_landscape(ridgecast::Landscape::Fractal, 7);
    (recipe.cell_size, recipe.feature_size, recipe.relief, recipe.roughness) =
        (CELL.into(), 64, 30.0, 0.55);
    let (terrain, [east, north]) = (Terrain::new(recipe).unwrap(), on_terrain(0.0, 0.0));
    let home = [-east, -north, -f64::from(terrain.sample(HOME).unwrap())];
    TerrainShape::new(terrain, ridgecast::Pose::Y_UP * ridgecast::Pose::at(home).unwrap())
}

/// Those hills, with a plane through the origin that reaches so many metres and rises along x.
pub fn hills_with_plane(reach: f32, slope: f32) -> TerrainShape {
    let (mut ground, cells) = (hills(), (reach / CELL) as i64);
    let (base, side) = (ground.terrain().sample(HOME).unwrap(), 2 * cells as usize + 1);
    let heights =
        (0..side * side).map(|at| base + ((at % side) as i64 - cells) as f32 * CELL * slope);
    let region = Region::new(HOME.map(|at| at - cells), [side; 2]);
    ground.terrain_mut().edit(&Edit::stamp(region, heights.collect()).unwrap()).unwrap();
    ground
}

pub fn world_on(ground: &TerrainShape) -> (PhysicsWorld, ColliderHandle) {
    let mut world = PhysicsWorld::new();
    world.narrow_phase = NarrowPhase::with_query_dispatcher(TerrainDispatcher);
    let handle = world.colliders.insert(ground.clone().into_collider());
    (world, handle)
}

/// The point so many metres above the ground.
pub fn above(ground: &TerrainShape, x: f32, z: f32, metres: f32) -> Vector {
    let height = ground.terrain().height_at(on_terrain(x, z)).unwrap();
    Vector::new(x, (height + ground.pose().translation().y) as f32 + metres, z)
}

/// The triangles of all cells under a box.
pub fn triangles(ground: &TerrainShape, bounds: &Aabb) -> Vec<Triangle> {
    let cells = |low: f32, high: f32| (low / CELL).floor() as i32..=(high / CELL).floor() as i32;
    let mut all = Vec::new();
    for x in cells(bounds.mins.x, bounds.maxs.x) {
        for z in cells(bounds.mins.z, bounds.maxs.z) {
            let [south_west, south_east, north_east, north_west] = [[0, 1], [1, 1], [1, 0], [0, 0]]
                .map(|[i, j]| above(ground, (x + i) as f32 * CELL, (z + j) as f32 * CELL, 0.0));
            all.push(Triangle::new(south_west, south_east, north_east));
            all.push(Triangle::new(south_west, north_east, north_west));
        }
    }
    all
}

/// The shape's distance from the surface, up to `limit`, and negative where it crosses it.
pub fn clearance(ground: &TerrainShape, shape: &dyn Shape, pose: &Pose, limit: f32) -> f32 {
    let mut bounds = shape.compute_aabb(pose);
    (bounds.mins, bounds.maxs) = (bounds.mins - limit, bounds.maxs + limit);
    // parry is most precise near the origin.
    let (back, turned) =
        (Pose::from_translation(-pose.translation), Pose::from_rotation(pose.rotation));
    let contacts = triangles(ground, &bounds).into_iter().filter_map(|triangle| {
        query::contact(&Pose::IDENTITY, &triangle.transformed(&back), &turned, shape, limit)
            .unwrap()
    });
    contacts.fold(limit, |least, contact| least.min(contact.dist))
}

/// Solids of every kind, each within a metre of its origin.
pub fn solids() -> Vec<SharedShape> {
    let mut random = testkit::Random::new(3);
    let rock: Vec<_> = (0..16).map(|_| direction(&mut random) * 0.6).collect();
    let dumbbell = vec![
        (Pose::from_translation(Vector::X * 0.4), SharedShape::ball(0.4)),
        (Pose::new(Vector::X * -0.3, Vector::Z), SharedShape::cylinder(0.3, 0.35)),
    ];
    vec![
        SharedShape::ball(0.5),
        SharedShape::cuboid(0.5, 0.3, 0.4),
        SharedShape::capsule(Vector::new(-0.3, 0.1, 0.2), Vector::new(0.4, 0.0, -0.1), 0.35),
        SharedShape::cylinder(0.3, 0.5),
        SharedShape::convex_hull(&rock).unwrap(),
        SharedShape::round_cuboid(0.3, 0.3, 0.4, 0.1),
        SharedShape::cone(0.5, 0.5),
        SharedShape::compound(dumbbell),
    ]
}

pub fn direction(random: &mut testkit::Random) -> Vector {
    Vector::from_array(random.direction().to_array().map(|along| along as f32))
}

/// A pose at a random place and turn, within a range of heights above the ground.
pub fn somewhere(
    ground: &TerrainShape,
    random: &mut testkit::Random,
    heights: std::ops::Range<f64>,
) -> Pose {
    let [x, z] = [(); 2].map(|()| random.real(-60.0..60.0) as f32);
    Pose::new(above(ground, x, z, random.real(heights) as f32), direction(random) * 2.0)
}
