//! Geometries, with rays that are aimed at their vertices, edges and tile borders.

use crate::Failure;
use ridgecast::{
    Forest, Geometry, HeightField, Instance, Landscape, Mesh, Model, Pose, Ray, Recipe, Region,
    ScatterRule, Scene, Terrain, Vec3,
};
use testkit::Random;
use testkit::meshes::{Indexed, lumpy_ball};
use testkit::slivers::needles;

const SIDE: usize = 1025;
const TILE: i64 = 256;

pub struct Target<'a> {
    pub name: String,
    pub geometry: &'a dyn Geometry,
    /// Gives a ray with the distance to the seam that it is aimed at.
    pub aim: &'a (dyn Fn(&mut Random) -> (Ray, f64) + Sync),
    /// Whether the rays start within a closed mesh, and not above ground.
    pub starts_within: bool,
    /// Its share of all rays.
    pub percent: usize,
}

pub fn for_each(visit: &mut dyn FnMut(Target<'_>)) -> Result<(), Failure> {
    for (place, first) in [("at zero", [0, 0]), ("2^30 cells out", [1 << 30, -(1 << 30)])] {
        ground(place, first, visit)?;
    }
    for (place, centre) in
        [("at zero", Vec3::ZERO), ("at a northing of 4,000 km", Vec3::new(5e5, 4e6, 100.0))]
    {
        closed_meshes(place, centre, visit)?;
    }
    Ok(())
}

fn towards(origin: Vec3, target: Vec3) -> (Ray, f64) {
    (Ray::new(origin, target - origin).expect("the two differ"), (target - origin).length())
}

fn on_edge(from: Vec3, to: Vec3, random: &mut Random) -> Vec3 {
    let any = random.real(0.0..1.0);
    from + (to - from) * random.pick(&[0.0, 0.0, 0.5, any])
}

fn ground(place: &str, first: [i64; 2], visit: &mut dyn FnMut(Target<'_>)) -> Result<(), Failure> {
    let baked = |landscape| {
        let mut recipe = Recipe::of_landscape(landscape, 7);
        (recipe.cell_size, recipe.position) = (9.7, [0.1, 0.3]);
        let terrain = Terrain::new(recipe)?;
        terrain.bake(Region::new(first, [SIDE; 2])).map(|field| (terrain, field))
    };
    let ((terrain, field), (continent, land)) =
        (baked(Landscape::Alpine)?, baked(Landscape::Continent)?);
    let cases: [(_, &dyn Geometry, _, f64, _); 6] = [
        ("a field", &field, &field, 1.0, 9),
        ("16 tiles in a scene", &tiles_of(&terrain, first, 1.0)?, &field, 1.0, 5),
        ("16 scaled tiles", &tiles_of(&terrain, first, 0.37)?, &field, 0.37, 5),
        ("endless terrain", &terrain, &field, 1.0, 7),
        ("a continent", &continent, &land, 1.0, 5),
        ("the ground of a forest", &Forest::new(continent.clone())?, &land, 1.0, 1),
    ];
    for (name, geometry, field, scale, percent) in cases {
        let aim = &|random: &mut Random| {
            let [origin, target] = at_ground(field, random);
            towards(origin * scale, target * scale)
        };
        let name = format!("{name} {place}");
        visit(Target { name, geometry, aim, starts_within: false, percent });
    }
    Ok(())
}

fn tiles_of(terrain: &Terrain, first: [i64; 2], scale: f64) -> Result<Scene, ridgecast::Error> {
    let mut scene = Scene::new()?;
    scene.update(|scene| {
        (0..16).try_for_each(|tile| {
            let origin = [first[0] + tile % 4 * TILE, first[1] + tile / 4 * TILE];
            let field =
                scene.add_geometry(terrain.bake(Region::new(origin, [TILE as usize + 1; 2]))?)?;
            scene.insert(Instance::fixed(field, Pose::IDENTITY).scaled(scale)).map(drop)
        })
    })?;
    Ok(scene)
}

/// An origin above all ground, and a target so steeply below it that the ray is under all ground before it
/// leaves the field.
fn at_ground(field: &HeightField, random: &mut Random) -> [Vec3; 2] {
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
    // It starts above the trees too.
    let top = bounds.max().z + 50.0;
    let most = 0.24 * bounds.size().x / (top - bounds.min().z);
    let [x, y] = [(); 2].map(|()| random.real(-most..most));
    let back = random.pick(&[
        [x, y, 1.0],
        [x, y, 1.0],
        [x, 0.0, 1.0],
        [0.0, y, 1.0],
        [x, x, 1.0],
        [0.0, 0.0, 1.0],
    ]);
    [target + Vec3::from(back) * (top - target.z), target]
}

/// From within one of the copies of a ball, each of which an instance places.
fn from_within(
    (vertices, triangles): &Indexed,
    copies: &[(Pose, Vec3)],
    random: &mut Random,
) -> (Ray, f64) {
    let ((pose, scale), [a, b, _]) = (random.pick(copies), random.pick(triangles));
    let target = on_edge(vertices[a as usize], vertices[b as usize], random);
    let [origin, target] = [random.direction() * random.real(0.0..0.6), target].map(|point| {
        pose.transform_point([point.x * scale.x, point.y * scale.y, point.z * scale.z])
    });
    towards(origin, target)
}

fn closed_meshes(
    place: &str,
    centre: Vec3,
    visit: &mut dyn FnMut(Target<'_>),
) -> Result<(), Failure> {
    let mut try_on = |name, geometry: &dyn Geometry, ball: &Indexed, copies: &[_], percent| {
        let (name, aim) =
            (format!("{name} {place}"), &|random: &mut Random| from_within(ball, copies, random));
        visit(Target { name, geometry, aim, starts_within: true, percent });
    };
    let (random, unscaled) = (&mut Random::new(1), Vec3::new(1.0, 1.0, 1.0));
    let (ball, coarse) = (lumpy_ball(random, 12), lumpy_ball(random, 3));
    let moved: Vec<_> = ball.0.iter().map(|&vertex| vertex + centre).collect();
    let whole = [(Pose::at(centre)?, unscaled)];
    try_on("a closed mesh", &Mesh::new(&moved, &ball.1)?, &ball, &whole, 7);

    let ((vertices, triangles), copies) = needles(&coarse, 16, centre);
    try_on("a bundle of slivers", &Mesh::new(&vertices, &triangles)?, &coarse, &copies, 4);

    let (mut scene, mut copies) = (Scene::new()?, Vec::new());
    for number in 0..64 {
        let place = centre + Vec3::new(f64::from(number / 8), f64::from(number % 8), 0.0) * 30.0;
        let scale = [(); 3].map(|()| random.real(0.1..7.0) * random.pick(&[1.0, -1.0]));
        copies.push((testkit::shapes::random_pose(random, place), Vec3::from(scale)));
    }
    scene.update(|scene| {
        let mesh = scene.add_geometry(Mesh::new(&ball.0, &ball.1)?)?;
        copies.iter().try_for_each(|&(pose, scale)| {
            scene.insert(Instance::fixed(mesh, pose).scaled_by_axis(scale)).map(drop)
        })
    })?;
    try_on("stretched and mirrored instances", &scene, &ball, &copies, 5);

    let (mut recipe, mut rule) =
        (Recipe::of_landscape(Landscape::Hills, 7), ScatterRule::new("ball", 20.0));
    let vertices = ball.0.iter().map(|vertex| vertex.to_array()).collect();
    rule.model = Some(Model::Mesh(vertices, ball.1.as_slice().into()));
    (rule.lift, rule.scale, rule.spacing) = (5.0, [0.5, 2.0], 10.0);
    recipe.scatter = vec![rule];
    let first = [centre.x, centre.y].map(|metres| (metres / recipe.cell_size) as i64);
    let terrain = Terrain::new(recipe)?;
    let objects = terrain.objects(Region::new(first, [100; 2]))?;
    let copies: Vec<_> = objects.iter().map(|own| (own.pose(), unscaled * own.scale)).collect();
    try_on("scattered objects", &Forest::new(terrain)?, &ball, &copies, 2);
    Ok(())
}
