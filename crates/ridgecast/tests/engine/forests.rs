//! Scattered objects: where they stand, and a forest against the same objects stored in a scene.

use proptest::prelude::*;
use ridgecast::internals::worlds::geometry_of;
use ridgecast::{
    Character, Collisions, Convex, Edit, Forest, Geometry, Instance, Landscape, Material, Mesh,
    Model, Object, ObjectId, Part, Pose, QueryOptions, Ray, Recipe, Region, Road, ScatterRule,
    Scene, SceneGeometry, Terrain, Vec3, distance, intersecting_triangles, intersects,
};
use testkit::conformance::agreed_answers;
use testkit::meshes::lumpy_ball;
use testkit::oracle::Soup;
use testkit::shapes::{Specimen, random_pose};
use testkit::solids::deepest;
use testkit::worlds::around;
use testkit::{Random, rays, seeded};

const HERE: &Pose = &Pose::IDENTITY;

fn planted(mut recipe: Recipe, rules: impl IntoIterator<Item = ScatterRule>) -> Terrain {
    recipe.scatter = rules.into_iter().collect();
    Terrain::new(recipe).unwrap()
}

fn flat() -> Recipe {
    let mut recipe = Recipe::of_landscape(Landscape::Fractal, 0);
    (recipe.relief, recipe.cell_size) = (0.0, 1.0);
    recipe
}

fn rule(kind: &str, density: f64, model: Model) -> ScatterRule {
    let mut rule = ScatterRule::new(kind, density);
    (rule.model, rule.scale) = (Some(model), [0.6, 1.5]);
    rule
}

fn on_map(object: &Object) -> [f64; 2] {
    [object.position.x, object.position.y]
}

fn apart(one: &Object, other: &Object) -> f64 {
    (one.position.x - other.position.x).hypot(one.position.y - other.position.y)
}

/// Every kind of model on hills that are all land, at a place that may be far out, with a crater there.
fn random_forest(seed: u64, cache_limit: usize) -> (Forest, [i64; 2]) {
    let mut random = Random::new(seed);
    let (mut recipe, place) = (
        Recipe::of_landscape(Landscape::Mesa, seed),
        random.pick(&[[0, 0], [-900, 77], [1 << 24, -(1 << 25)]]),
    );
    (recipe.cell_size, recipe.relief) = (4.0, 100.0);
    let models = [
        Model::Conifer,
        Model::Broadleaf,
        Model::Shrub,
        Model::Rock,
        Model::Capsule([0.5, 3.0]),
        Model::Cuboid([9.0, 0.5, 2.0]),
    ];
    let mut rules: Vec<_> = (0..3)
        .map(|number| {
            rule(
                &number.to_string(),
                random.pick(&[8.0, 90.0]),
                random.pick(&models.each_ref()).clone(),
            )
        })
        .collect();
    rules[1].lift = random.pick(&[0.0, 6.0]);
    rules.insert(1, ScatterRule::new("listed only", 20.0));
    let mut terrain = planted(recipe, rules).with_cache_limit(cache_limit);
    terrain.edit(&Edit::crater(terrain.lattice().position(place), 20.0, 9.0).unwrap()).unwrap();
    (Forest::new(terrain).unwrap(), place)
}

/// The ground as instance 0, and then the objects of a window that have a model.
fn stored(terrain: &Terrain, window: Region) -> (Scene, Vec<Object>) {
    let (rules, mut scene) = (&terrain.recipe().scatter, Scene::new().unwrap());
    let mut objects = terrain.objects(window).unwrap();
    objects.retain(|object| rules[object.id.rule()].model.is_some());
    let filled = scene.update(|scene| {
        let ground = scene.add_geometry(terrain.clone())?;
        scene.insert(Instance::fixed(ground, Pose::IDENTITY))?;
        let kinds: Vec<_> = rules
            .iter()
            .map(|rule| {
                Some(scene.add_geometry(geometry_of(rule.model.as_ref()?).unwrap()).unwrap())
            })
            .collect();
        objects.iter().try_for_each(|object| {
            scene
                .insert(
                    Instance::fixed(kinds[object.id.rule()].unwrap(), object.pose())
                        .scaled(object.scale),
                )
                .map(drop)
        })
    });
    filled.unwrap();
    (scene, objects)
}

fn object_of(part: Part, objects: &[Object]) -> Option<ObjectId> {
    part.instance().and_then(|id| id.index().checked_sub(1)).map(|index| objects[index].id)
}

fn somewhere(terrain: &Terrain, place: [i64; 2], random: &mut Random) -> Vec3 {
    let [x, y] = terrain.lattice().position(place).map(|at| at + random.real(-60.0..60.0));
    Vec3::new(x, y, terrain.height_at([x, y]).unwrap() + random.pick(&[0.5, 2.0, 9.0, 25.0]))
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn rays_hit_what_they_hit_in_a_scene_of_the_same_objects(seed: u64) {
        let ((forest, place), mut random) = (random_forest(seed, 32 << 20), Random::new(seed));
        let (scene, objects) = stored(forest.terrain(), around(place, 70));
        let mut rays = Vec::new();
        for _ in 0..150 {
            let (from, other) = (somewhere(forest.terrain(), place, &mut random), somewhere(forest.terrain(), place, &mut random));
            let direction = random.pick(&[other - from, other - from, -Vec3::Z, Vec3::X, -Vec3::Y, Vec3::new(1.0, 1.0, 0.0)]);
            rays.push(Ray::new(from, direction).unwrap().with_max_distance(random.real(0.0..150.0)).unwrap());
        }
        let (answers, mut expected) = (agreed_answers(|| random_forest(seed, 32 << 20).0, &rays), Vec::new());
        for (ray, crossings) in rays.iter().zip(&answers.all) {
            scene.cast_ray_all(ray, &mut expected);
            let own: Vec<_> = crossings.iter().map(|each| (each.hit.distance, each.hit.normal, each.hit.part.object(), each.hit.part.triangle(), each.kind())).collect();
            let theirs: Vec<_> = expected.iter().map(|each| (each.hit.distance, each.hit.normal, object_of(each.hit.part, &objects), each.hit.part.triangle(), each.kind())).collect();
            prop_assert_eq!(own, theirs, "{:?}", ray);
        }
        prop_assert!(answers.nearest.iter().flatten().any(|hit| hit.part.object().is_some()));
        // This cache holds no more than a patch or two.
        let cramped = random_forest(seed, 600_000).0;
        prop_assert!(rays.iter().zip(&answers.nearest).take(20).all(|(ray, hit)| cramped.cast_ray(ray) == *hit));
        prop_assert!(cramped.cache_bytes() <= 150_000);
    }

    #[test]
    fn shapes_meet_what_they_meet_in_a_scene_of_the_same_objects(seed: u64) {
        let ((forest, place), mut random) = (random_forest(seed, 32 << 20), Random::new(seed));
        let (scene, objects) = stored(forest.terrain(), around(place, 70));
        let (vertices, triangles) = lumpy_ball(&mut random, 3);
        let ball = Mesh::new(&vertices.iter().map(|&at| at * 3.0).collect::<Vec<_>>(), &triangles).unwrap();
        let close = |one: Option<f64>, other: Option<f64>| one.zip(other).map_or(one == other, |(one, other)| (one - other).abs() < 1e-5);
        for _ in 0..40 {
            let (centre, scale) = (somewhere(forest.terrain(), place, &mut random), random.pick(&[0.3, 2.0]));
            let (specimen, pose) = (Specimen::random(&mut random, scale), random_pose(&mut random, centre));
            let (shape, motion) = (specimen.shape.at(pose), random.direction() * random.pick(&[0.0, 3.0, 150.0]));
            let answers = |geometry: &dyn Geometry| {
                let (mut manifolds, mut pairs) = (Vec::new(), Vec::new());
                geometry.contacts(&shape, &mut manifolds);
                intersecting_triangles(&ball, &pose, geometry, HERE, &mut pairs).unwrap();
                let flags = [geometry.overlaps(&shape), geometry.contains(centre).unwrap(), intersects(geometry, HERE, &ball, &pose).unwrap(), deepest(&manifolds).is_some()];
                let numbers = [
                    geometry.closest_point(centre).unwrap().map(|found| found.distance),
                    geometry.sweep(&shape.moving(motion).unwrap()).map(|impact| impact.fraction),
                    distance(geometry, HERE, &ball, &pose).unwrap().map(|gap| gap.distance),
                ];
                (flags, numbers, pairs)
            };
            let (own, theirs) = (answers(&forest), answers(&scene));
            prop_assert_eq!(own.0, theirs.0);
            prop_assert!(own.1.iter().zip(theirs.1).all(|(&one, other)| close(one, other)), "{:?} {:?}", own.1, theirs.1);
            let mut met = [own.2.iter().map(|pair| pair[1].object()).collect::<Vec<_>>(), theirs.2.iter().map(|pair| object_of(pair[1], &objects)).collect()];
            met.iter_mut().for_each(|ids| ids.sort());
            prop_assert_eq!(&met[0], &met[1]);
        }
    }

    #[test]
    fn windows_agree_on_their_borders_at_any_place(seed: u64) {
        let mut random = Random::new(seed);
        let terrain = Terrain::new(Recipe::of_landscape(Landscape::Continent, seed)).unwrap();
        let [x, y] = random.pick(&[[0, 0], [-31, -17], [1 << 30, -(1 << 33)]]);
        let (whole, cut) = (terrain.objects(Region::new([x, y], [41, 33])).unwrap(), random.integer(1..=39));
        let fresh = Terrain::new(terrain.recipe().clone()).unwrap().with_cache_limit(0);
        let parts = [Region::new([x + cut, y], [41 - cut as usize, 33]), Region::new([x, y], [cut as usize + 1, 33])];
        let mut joined = parts.map(|part| fresh.objects(part).unwrap()).concat();
        joined.sort_by_key(|object| object.id);
        prop_assert_eq!(joined, whole);
    }
}

#[test]
fn rays_hit_the_triangles_that_brute_force_finds() {
    let terrain =
        planted(flat(), [rule("fir", 150.0, Model::Conifer), rule("oak", 60.0, Model::Broadleaf)]);
    let (mut soup, mut aim) = (Soup::default(), Soup::default());
    for object in terrain.objects(around([0, 0], 50)).unwrap() {
        let model = terrain.recipe().scatter[object.id.rule()].model.as_ref().unwrap();
        let SceneGeometry::Mesh(mesh) = geometry_of(model).unwrap() else {
            panic!("a tree is a mesh")
        };
        for (index, corners) in mesh.triangles().enumerate() {
            soup.triangles
                .push(corners.map(|corner| object.pose().transform_point(corner * object.scale)));
            soup.names.push(format!(
                "{}/{}/{}/{index}",
                object.id.rule(),
                object.id.cell()[0],
                object.id.cell()[1]
            ));
            aim.triangles.extend(soup.triangles.last().filter(|_| object.position.length() < 12.0));
        }
    }
    let (forest, mut random, mut hits) = (Forest::new(terrain).unwrap(), Random::new(3), 0);
    let is_an_object = |part: Part| part.object().is_some();
    for ray in rays::assorted(&aim, &mut random, 200)
        .into_iter()
        .filter(|ray| ray.origin().length() < 25.0)
    {
        let ray = ray.with_max_distance(ray.max_distance().min(12.0)).unwrap();
        let hit = forest.cast_ray_with(&ray, &QueryOptions::default().only(&is_an_object));
        soup.check_nearest(&soup.hits(&ray), hit.as_ref()).unwrap();
        hits += usize::from(hit.is_some());
    }
    assert!(hits > 20, "{hits}");
}

#[test]
fn objects_have_their_density_their_spacing_and_their_ranges() {
    let (mut dense, mut loose) =
        (ScatterRule::new("dense", 500.0), ScatterRule::new("loose", 100.0));
    (dense.spacing, dense.scale, dense.yaw, loose.spacing) = (3.16, [0.5, 2.0], [10.0, 20.0], 1.0);
    let count = |rule: &ScatterRule| {
        planted(flat(), [rule.clone()]).objects(around([0, 0], 100)).unwrap().len()
    };
    assert!((1900..=2050).contains(&count(&dense)), "{}", count(&dense));
    assert_eq!(count(&loose), 400);

    let objects = planted(flat(), [dense, loose]).objects(around([0, 0], 100)).unwrap();
    for (index, one) in objects.iter().enumerate() {
        let is_dense = one.id.rule() == 0;
        assert!(!is_dense || (0.5..2.0).contains(&one.scale) && (10.0..20.0).contains(&one.yaw));
        assert!(
            objects[..index]
                .iter()
                .all(|other| apart(one, other) >= if is_dense { 3.16 } else { 1.0 })
        );
    }
}

#[test]
fn objects_keep_to_their_materials_slopes_heights_and_water() {
    let mut reeds = ScatterRule::new("reeds", 30.0);
    (reeds.water, reeds.slope, reeds.height, reeds.materials) =
        ([15.0, 60.0], [2.0, 25.0], [0.0, 30.0], vec![Material::Sand]);
    let mut kelp = ScatterRule::new("kelp", 1.0);
    kelp.is_submerged = true;
    let terrain = planted(Recipe::of_landscape(Landscape::Islands, 3), [reeds, kelp]);
    let (surface, heights) = (terrain.surface().unwrap(), terrain.heights([300, 300]).unwrap());
    let wet: Vec<_> = (0..300 * 300)
        .filter(|&at| heights[at] <= 0.0)
        .map(|at| [at % 300, 299 - at / 300].map(|at| at as f64 * 10.0))
        .collect();
    let objects = terrain.objects(Region::new([10, 10], [280, 280])).unwrap();
    let (reeds, kelp): (Vec<&Object>, _) = objects.iter().partition(|object| object.id.rule() == 0);
    assert!(reeds.len() > 50 && kelp.len() > 50 && kelp.iter().all(|kelp| kelp.position.z <= 0.0));
    for reed in reeds.into_iter().step_by(9) {
        let (point, [x, y]) = (surface.at(on_map(reed)).unwrap(), on_map(reed));
        let to_water =
            wet.iter().map(|at| (at[0] - x).hypot(at[1] - y)).fold(f64::INFINITY, f64::min);
        assert!(
            (15.0..=60.0).contains(&to_water)
                && (2.0..=25.0).contains(&point.slope())
                && point.weight(Material::Sand) > 0.0
        );
        assert!(
            terrain.height_at([x, y]) == Some(reed.position.z)
                && (0.0..=30.0).contains(&reed.position.z)
        );
    }
}

#[test]
fn steps_clear_objects_and_edits_only_move_them() {
    let mut forest = Forest::new(planted(flat(), [rule("rock", 300.0, Model::Rock)])).unwrap();
    let (window, before) =
        (around([0, 0], 60), forest.terrain().objects(around([0, 0], 60)).unwrap());
    let is_met = |forest: &Forest, object: &Object| {
        let hit = forest
            .cast_ray(&Ray::new(object.position + Vec3::Z * 50.0, -Vec3::Z).unwrap())
            .unwrap();
        hit.part.object() == Some(object.id) && hit.distance < 50.0
    };
    assert!(before.iter().all(|object| is_met(&forest, object)));
    let earlier = forest.clone();
    forest.edit(&Edit::raise([0.0; 2], 50.0, 30.0).unwrap()).unwrap();
    let raised = forest.terrain().objects(window).unwrap();
    assert!(
        raised.iter().map(on_map).eq(before.iter().map(on_map))
            && raised.iter().all(|object| is_met(&forest, object))
    );

    forest.add_step(Road::new([[-99.0, 0.0], [99.0, 0.0]], 10.0)).unwrap();
    let beside = forest.terrain().objects(window).unwrap();
    assert!(beside.iter().map(on_map).eq(
        before.iter().map(on_map).filter(|[_, y]| y.abs() > 5.0 + 0.2 * 100.0 / 300_f64.sqrt())
    ));
    assert!(beside.iter().all(|object| is_met(&forest, object)));
    assert_eq!(forest.remove_object(beside[7].id).unwrap(), Some(beside[7]));
    assert!(forest.remove_object(beside[7].id).unwrap().is_none() && !is_met(&forest, &beside[7]));
    assert_eq!(
        Terrain::new(forest.terrain().recipe().clone()).unwrap().objects(window).unwrap().len(),
        beside.len() - 1
    );
    assert!(before.iter().all(|object| is_met(&earlier, object)));
}

#[test]
fn a_character_and_a_prop_meet_a_tree_in_a_scene() {
    let terrain = planted(flat(), [rule("fir", 5.0, Model::Conifer)]);
    let (tree, mut scene) = (
        terrain
            .objects(around([500, 500], 100))
            .unwrap()
            .into_iter()
            .find(|tree| tree.scale > 1.0)
            .unwrap(),
        Scene::new().unwrap(),
    );
    let (vertices, triangles) = lumpy_ball(&mut Random::new(1), 3);
    let forest = scene.update(|scene| {
        let (forest, prop) = (
            scene.add_geometry(Forest::new(terrain)?)?,
            scene.add_geometry(Mesh::new(&vertices, &triangles)?)?,
        );
        assert!(scene.insert(Instance::fixed(forest, Pose::IDENTITY).scaled(2.0)).is_err());
        scene.insert(Instance::moving(
            prop,
            Pose::at(tree.position + Vec3::Z * (18.0 * tree.scale))?,
        ))?;
        scene.insert(Instance::fixed(forest, Pose::IDENTITY))
    });
    let mut collisions = Collisions::default();
    scene.collide(&mut collisions);
    assert_eq!(collisions.began().len(), 1);

    let (mut walker, mut pose) = (
        Character::new(Convex::cuboid([0.5, 0.5, 0.9]).unwrap()).unwrap(),
        Pose::at(tree.position + Vec3::new(-3.0, 0.0, 0.93)).unwrap(),
    );
    let pushed = (0..40).find_map(|_| {
        let moved = walker.move_and_slide(&scene, pose, [0.1, 0.0, -0.05]).unwrap();
        pose = moved.pose;
        moved.pushed
    });
    assert_eq!(
        pushed.map(|push| (push.part.object(), push.part.instance())),
        Some((Some(tree.id), forest.ok()))
    );
}

#[test]
fn rays_from_afar_find_a_tree_and_rays_into_the_sky_end() {
    let forest = Forest::new(planted(flat(), [rule("fir", 0.5, Model::Conifer)])).unwrap();
    let tree = forest.terrain().objects(around([0, 0], 300)).unwrap()[0];
    for away in [Vec3::new(0.0, 0.0, 1e9), Vec3::new(3e6, -4e6, 1e6), Vec3::new(9e4, 1e3, 300.0)] {
        let hit = forest.cast_ray(
            &Ray::new(tree.position + Vec3::Z * (10.0 * tree.scale) + away, -away).unwrap(),
        );
        assert!(
            hit.is_some_and(|hit| hit.part.object().is_some() && hit.distance < away.length()),
            "{away:?}"
        );
    }
    assert!(!forest.cast_ray_any(&Ray::new([0.0, 0.0, 31.0], [1.0, 0.3, 0.0]).unwrap()));
    assert_eq!(
        Forest::new(Terrain::new(flat()).unwrap())
            .unwrap()
            .closest_point([0.0, 0.0, 7.0].into())
            .unwrap()
            .unwrap()
            .distance,
        7.0
    );
}

#[test]
fn impossible_rules_are_named_by_their_number() {
    let changed = |change: &dyn Fn(&mut ScatterRule)| {
        let mut rule = ScatterRule::new("second", 100.0);
        change(&mut rule);
        rule
    };
    for (rule, cause) in [
        (
            changed(&|rule| rule.spacing = 8.0),
            "the density is 100.0; at a spacing of 8 m, at most 78.1",
        ),
        (changed(&|rule| rule.density = f64::NAN), "the density is NaN"),
        (changed(&|rule| rule.slope = [30.0, 10.0]), "the slope is [30.0, 10.0]"),
        (changed(&|rule| rule.kind = "=1+1".into()), "the kind is \"=1+1\""),
        (changed(&|rule| rule.kind = "first".into()), "the kind is \"first\""),
        (
            changed(&|rule| rule.model = Some(Model::Sphere(500.0))),
            "the radius of the largest object",
        ),
        (
            changed(&|rule| rule.model = Some(Model::Mesh([[0.0; 3]].into(), [[0, 0, 1]].into()))),
            "a vertex index is 1",
        ),
    ] {
        let mut recipe = flat();
        recipe.scatter = vec![ScatterRule::new("first", 1.0), rule];
        let message = Terrain::new(recipe).unwrap_err().to_string();
        assert!(message.starts_with(&format!("scatter rule 2: {cause}")), "{message}");
    }
    let message = planted(flat(), [ScatterRule::new("grass", 1e6)])
        .objects([4000, 4000])
        .unwrap_err()
        .to_string();
    assert!(message.contains("the limit is 67108864"), "{message}");
}
