//! Scaled instances against geometries that were made at that size.

use proptest::prelude::*;
use ridgecast::{
    Collisions, Convex, Geometry, HeightField, Instance, Landscape, Mesh, Pose, Ray, Recipe, Scene,
    SceneGeometry, Terrain, Vec3, distance,
};
use testkit::conformance::{agreed_answers, check_rays};
use testkit::meshes::lumpy_ball;
use testkit::oracle::Soup;
use testkit::shapes::Specimen;
use testkit::{Random, rays, seeded};

fn times(point: Vec3, scale: Vec3) -> Vec3 {
    Vec3::new(point.x * scale.x, point.y * scale.y, point.z * scale.z)
}

fn alone(geometry: impl Into<SceneGeometry>, pose: Pose, scale: Vec3) -> Scene {
    let mut scene = Scene::new().unwrap();
    let inserted = scene.update(|scene| {
        let geometry = scene.add_geometry(geometry)?;
        scene.insert(Instance::fixed(geometry, pose).scaled_by_axis(scale))
    });
    inserted.unwrap();
    scene
}

fn any_turn(random: &mut Random, place: Vec3) -> Pose {
    Pose::from_degrees([(); 3].map(|()| random.real(0.0..360.0)), place).unwrap()
}

fn any_signs(random: &mut Random) -> Vec3 {
    [(); 3].map(|()| random.pick(&[1.0, -1.0])).into()
}

fn any_scale(random: &mut Random) -> Vec3 {
    times([(); 3].map(|()| random.real(0.3..3.0)).into(), any_signs(random))
}

const ONE: Vec3 = Vec3::new(1.0, 1.0, 1.0);

/// Asks both scenes everything, at places within `reach` of `centre`.
fn check_alike(scaled: &Scene, made: &Scene, centre: Vec3, reach: f64, random: &mut Random) {
    let agree = |what: &str, ours: Option<f64>, theirs: Option<f64>| {
        assert!(
            (ours.unwrap_or(-1.0) - theirs.unwrap_or(-1.0)).abs() < 1e-4,
            "{what}: {ours:?}, not {theirs:?}"
        );
    };
    let (vertices, triangles) = lumpy_ball(random, 1);
    let (other, mut manifolds, mut touching) =
        (Mesh::new(&vertices, &triangles).unwrap(), Vec::new(), 0);
    for _ in 0..30 {
        let point = centre + random.direction() * random.real(0.0..reach);
        let (pose, shape) = (any_turn(random, point), Specimen::random(random, 0.2 * reach).shape);
        let motion = (centre + random.direction() * 0.2 * reach - point) * 1.5;
        let ray = Ray::between(point, point + motion).unwrap();
        let [ours, theirs] = [scaled, made].map(|scene| scene.cast_ray(&ray));
        agree("ray", ours.map(|hit| hit.distance), theirs.map(|hit| hit.distance));
        if let Some((ours, theirs)) = ours.zip(theirs) {
            assert!(
                (ours.normal - theirs.normal).length() + (ours.point - theirs.point).length()
                    < 1e-3,
                "{ours:?}, not {theirs:?}"
            );
            let away =
                scaled.cast_ray(&ours.spawn(ours.normal).unwrap().with_max_distance(1e-5).unwrap());
            assert_eq!(away, None);
        }
        assert_eq!(scaled.contains(point), made.contains(point));
        assert_eq!(scaled.overlaps(&shape.at(pose)), made.overlaps(&shape.at(pose)));
        let [ours, theirs] =
            [scaled, made].map(|scene| scene.closest_point(point).unwrap().unwrap());
        agree("closest point", Some((ours.point - point).length()), Some(theirs.distance));
        for geometry in [&shape as &dyn Geometry, &other] {
            let [ours, theirs] = [scaled, made].map(|scene| {
                distance(scene, &Pose::IDENTITY, geometry, &pose).unwrap().map(|gap| gap.distance)
            });
            agree("distance", ours, theirs);
        }
        let sweep = shape.at(pose).moving(motion).unwrap();
        let [ours, theirs] = [scaled, made].map(|scene| scene.sweep(&sweep));
        agree("sweep", ours.map(|impact| impact.fraction), theirs.map(|impact| impact.fraction));
        // Just short of the first touch, the contact is that of the impact.
        let Some(impact) = theirs.filter(|impact| impact.fraction > 0.0) else { continue };
        let near =
            pose.with_translation(point + motion * impact.fraction + impact.normal * 1e-3).unwrap();
        let [ours, theirs] = [scaled, made].map(|scene| {
            scene.contacts(&shape.at(near).with_margin(2e-3).unwrap(), &mut manifolds);
            let pushes =
                manifolds.iter().map(|manifold| (manifold.deepest().depth, manifold.normal));
            pushes.max_by(|one, other| one.0.total_cmp(&other.0))
        });
        agree("depth", ours.map(|push| push.0), theirs.map(|push| push.0));
        assert!(
            ours.zip(theirs).is_none_or(|(ours, theirs)| ours.1.dot(theirs.1) > 0.99),
            "{ours:?}, not {theirs:?}"
        );
        touching += usize::from(ours.is_some());
    }
    assert!(touching > 0);
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn a_mesh_scales_by_axis(seed: u64) {
        let mut random = Random::new(seed);
        let ((vertices, triangles), scale) = (lumpy_ball(&mut random, 2), any_scale(&mut random));
        let (mesh, pose) = (Mesh::new(&vertices, &triangles).unwrap(), any_turn(&mut random, Vec3::X));
        let corners: Vec<_> = mesh.vertices().map(|vertex| times(vertex, scale)).collect();
        let is_mirrored = scale.x * scale.y * scale.z < 0.0;
        let faces: Vec<_> = triangles.iter().map(|&[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] }).collect();
        let made = alone(Mesh::new(&corners, &faces).unwrap(), pose, ONE);
        check_alike(&alone(mesh, pose, scale), &made, Vec3::X, 5.0, &mut random);
    }

    #[test]
    fn convex_shapes_scale(seed: u64) {
        let mut random = Random::new(seed);
        let (scale, factor, pose) = (any_scale(&mut random), random.real(0.3..3.0), any_turn(&mut random, Vec3::X));
        let (uniform, points) = (any_signs(&mut random) * factor, [(); 12].map(|()| random.direction()));
        let pairs = [
            (Convex::hull(&points), scale, Convex::hull(&points.map(|point| times(point, scale)))),
            (Convex::cuboid(ONE), scale, Convex::cuboid(scale.to_array().map(f64::abs))),
            (Convex::capsule(0.5, 1.0), uniform, Convex::capsule(0.5 * factor, factor)),
            (Convex::cylinder(1.0, 0.5), uniform, Convex::cylinder(factor, 0.5 * factor)),
        ];
        for (shape, scale, made) in pairs {
            check_alike(&alone(shape.unwrap(), pose, scale), &alone(made.unwrap(), pose, ONE), Vec3::X, 5.0, &mut random);
        }
    }

    /// Mirroring x and z is a half turn. Mirroring all three is the same with y mirrored too.
    #[test]
    fn ground_scales_uniformly(seed: u64) {
        let mut random = Random::new(seed);
        let (mut recipe, factor) = (Recipe::of_landscape(Landscape::Fractal, seed), random.real(0.5..2.0));
        (recipe.cell_size, recipe.feature_size, recipe.relief) = (1.0, 16, 3.0);
        let terrain = Terrain::new(recipe).unwrap();
        let field = terrain.bake(ridgecast::Region::new([-32, -32], [65, 65])).unwrap();
        let height = field.height_at([0.0, 0.0]).unwrap() * factor;

        let heights = field.heights().iter().map(|&height| height * factor as f32).collect();
        let made = HeightField::new(heights, field.region(), factor).unwrap();
        let half_turn = Pose::from_degrees([0.0, 180.0, 0.0], Vec3::ZERO).unwrap();
        let turned = alone(field.clone(), Pose::IDENTITY, Vec3::new(-factor, factor, -factor));
        check_alike(&turned, &alone(made, half_turn, ONE), Vec3::Z * -height, 5.0, &mut random);

        let scale = any_signs(&mut random) * factor;
        let [endless, stored] = [SceneGeometry::from(terrain), field.into()].map(|ground| alone(ground, Pose::IDENTITY, scale));
        check_alike(&endless, &stored, Vec3::Z * height * scale.z.signum(), 5.0, &mut random);
    }

    #[test]
    fn a_scaled_mesh_conforms(seed: u64) {
        let mut random = Random::new(seed);
        let ((vertices, triangles), scale) = (lumpy_ball(&mut random, 2), Vec3::new(-4.0, 0.125, -2.0));
        let mesh = || Mesh::new(&vertices, &triangles).unwrap();
        let soup = Soup::numbered(mesh().triangles().map(|corners| corners.map(|corner| times(corner, scale))));
        check_rays(|| alone(mesh(), Pose::IDENTITY, scale), &soup, seed);
    }

    #[test]
    fn no_ray_leaks_out_of_a_scaled_mesh(seed: u64) {
        let mut random = Random::new(seed);
        let ((vertices, triangles), pose) = (lumpy_ball(&mut random, 2), any_turn(&mut random, Vec3::new(4e6, -3.0, 0.1)));
        let (mesh, scale) = (|| Mesh::new(&vertices, &triangles).unwrap(), times(any_scale(&mut random), Vec3::new(1e3, 1.0, 1e-2)));
        let placed = Soup::numbered(mesh().triangles().map(|corners| corners.map(|corner| pose.transform_point(times(corner, scale)))));
        let targets = placed.triangles.iter().flat_map(|&[a, b, _]| [a, (a + b) * 0.5]);
        let mut rays: Vec<_> = targets.map(|target| Ray::new(pose.translation(), target - pose.translation()).unwrap()).collect();
        let from_inside = rays.len();
        rays.extend(rays::bundled(&placed, &mut random, 5));
        let answers = agreed_answers(|| alone(mesh(), pose, scale), &rays);
        prop_assert!(answers.any[..from_inside].iter().all(|&is_hit| is_hit));
    }
}

#[test]
fn scaled_instances_collide_at_their_size() {
    let (mut scene, mut collisions) = (
        alone(Convex::cuboid(ONE).unwrap(), Pose::IDENTITY, Vec3::new(5.0, 5.0, -0.5)),
        Collisions::default(),
    );
    let inserted = scene.update(|scene| {
        let ball = scene.add_geometry(Convex::sphere(1.0)?)?;
        scene.insert(Instance::moving(ball, Pose::at([4.0, 0.0, 2.25])?).scaled(2.0))
    });
    inserted.unwrap();
    scene.collide(&mut collisions);
    let manifold = collisions.iter().next().unwrap().manifolds[0];
    assert_eq!((manifold.normal, manifold.deepest().depth), (Vec3::Z, 0.25));
}

#[test]
fn a_scale_that_cannot_be_is_refused() {
    let mut scene = alone(Convex::cuboid(ONE).unwrap(), Pose::IDENTITY, Vec3::new(1.0, 2.0, 3.0));
    let (id, instance) = scene.instances().map(|(id, instance)| (id, *instance)).next().unwrap();
    for factor in [0.0, f64::NAN, 1e7, -1e-7] {
        let error = scene.update(|scene| scene.replace(id, instance.scaled(factor))).unwrap_err();
        assert!(error.to_string().contains("use magnitudes from 1e-6 to 1e6"), "{error}");
    }
    let error = scene.update(|scene| {
        *scene.geometry_mut(instance.geometry)? = Convex::sphere(1.0)?.into();
        Ok(())
    });
    assert!(error.unwrap_err().to_string().contains("scale is [1.0, 2.0, 3.0]; only meshes"));
    assert_eq!(scene.instance(id).unwrap().scale, ONE);
    assert!(scene.update(|scene| scene.insert(instance)).is_err());
    assert_eq!(scene.instances().count(), 1);
}
