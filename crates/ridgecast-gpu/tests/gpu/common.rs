use ridgecast::{
    Device, Geometry, GeometryId, HeightField, Instance, Landscape, Mesh, Pose, QueryOptions, Ray,
    Recipe, Scene, Terrain, Vec3,
};
use testkit::meshes::lumpy_ball;
use testkit::oracle::Soup;
use testkit::shapes::{Specimen, random_pose};
use testkit::{Random, rays};

pub fn gpu() -> Device {
    ridgecast_gpu::open().unwrap()
}

/// Gives the share of the rays that the CPU had to trace again.
pub fn check(
    device: &Device,
    geometry: &dyn Geometry,
    rays: &[Ray],
    options: &QueryOptions<'_>,
) -> f64 {
    let (before, mut hits, mut blocked) = (device.usage(), Vec::new(), Vec::new());
    device.cast_rays(geometry, rays, options, &mut hits).unwrap();
    device.cast_rays_any(geometry, rays, options, &mut blocked).unwrap();
    assert_eq!([hits.len(), blocked.len()], [rays.len(); 2]);
    for ((ray, hit), is_blocked) in rays.iter().zip(hits).zip(blocked) {
        assert_eq!(hit, geometry.cast_ray_with(ray, options), "{ray:?}");
        assert_eq!(is_blocked, hit.is_some(), "{ray:?}");
    }
    let after = device.usage();
    (after.retraced_rays - before.retraced_rays) as f64 / (after.rays - before.rays) as f64
}

pub fn check_plain(device: &Device, geometry: &dyn Geometry, rays: &[Ray]) -> f64 {
    check(device, geometry, rays, &QueryOptions::default())
}

/// From around the geometry through its box, and then onward from where those hit.
pub fn scattered(geometry: &dyn Geometry, random: &mut Random, count: usize) -> Vec<Ray> {
    let bounds = geometry.bounds().unwrap();
    let size = bounds.size();
    let mut through = || {
        let target =
            bounds.min() + Vec3::from(size.to_array().map(|side| side * random.real(0.0..1.0)));
        let way = random.direction();
        Ray::new(target - way * (size.length() * random.real(0.0..1.0)), way).unwrap()
    };
    let mut rays: Vec<_> = (0..count).map(|_| through()).collect();
    let hits: Vec<_> = rays.iter().filter_map(|ray| geometry.cast_ray(ray)).collect();
    rays.extend(hits.iter().map(|hit| hit.spawn(random.direction()).unwrap()));
    rays
}

pub fn hills(size: [usize; 2]) -> HeightField {
    let recipe = Recipe::of_landscape(Landscape::Fractal, 3).scaled_to(64);
    Terrain::new(recipe).unwrap().bake(size).unwrap()
}

/// Ground, a mesh and all kinds of shape, on two layers and in two groups.
pub fn yard(random: &mut Random, centre: Vec3, scale: f64, count: usize) -> (Scene, GeometryId) {
    let mut scene = Scene::new().unwrap();
    let ground = scene.update(|scene| {
        let heights = (0..65 * 65).map(|_| (random.real(-8.0..-7.5) * scale) as f32).collect();
        let ground = scene.add_geometry(HeightField::new(heights, [65, 65], 0.25 * scale)?)?;
        scene.insert(Instance::fixed(
            ground,
            Pose::at(centre - Vec3::new(8.0, 8.0, 0.0) * scale)?,
        ))?;
        let (vertices, triangles) = lumpy_ball(random, 2);
        let vertices: Vec<_> = vertices.iter().map(|&vertex| vertex * scale).collect();
        let mut geometries = vec![scene.add_geometry(Mesh::new(&vertices, &triangles)?)?];
        for _ in 0..12 {
            geometries.push(scene.add_geometry(Specimen::random(random, scale).shape)?);
        }
        for _ in 0..count {
            let place = centre + random.direction() * (random.real(0.0..8.0) * scale);
            let mut instance =
                Instance::moving(random.pick(&geometries), random_pose(random, place));
            instance.group = random.pick(&[None, Some(0), Some(1)]);
            scene.insert(instance.on_layers(random.pick(&[1, 1 << 63])))?;
        }
        Ok(ground)
    });
    (scene, ground.unwrap())
}

/// Those of the conformance suite, and rays spawned from their hits.
pub fn conformance_rays(geometry: &dyn Geometry, soup: &Soup, random: &mut Random) -> Vec<Ray> {
    let mut rays = [rays::bundled(soup, random, 20), rays::assorted(soup, random, 1000)].concat();
    let hits: Vec<_> = rays.iter().filter_map(|ray| geometry.cast_ray(ray)).collect();
    rays.extend(hits.iter().map(|hit| hit.spawn(random.direction()).unwrap()));
    rays
}

/// Scales and mirrors each instance, and puts it in environment 0, in 3 or in none.
pub fn scale_and_separate(scene: &mut Scene, random: &mut Random) {
    let instances: Vec<_> = scene.instances().map(|(id, instance)| (id, *instance)).collect();
    let edited = scene.update(|scene| {
        instances.into_iter().try_for_each(|(id, mut instance)| {
            instance.environment = random.pick(&[None, Some(0), Some(3)]);
            let signs = [(); 3].map(|()| random.pick(&[1.0, -1.0]));
            let by_axis = instance.scaled_by_axis(signs.map(|sign| sign * random.real(0.2..2.0)));
            scene.replace(id, by_axis).or_else(|_| {
                scene.replace(id, instance.scaled_by_axis(signs.map(|sign| sign * 1.3)))
            })
        })
    });
    edited.unwrap();
}
