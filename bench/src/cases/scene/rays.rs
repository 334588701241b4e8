//! Cameras and diffuse rays in a crowded scene, against Embree and against the bare field.

use crate::Failure;
use crate::cases::rays::{packet_rivals, race_the_best, single_rival};
use crate::embree::{Built, Embree, Form, Quality, pack};
use crate::report::{Report, Unit};
use crate::scenes::rays::ray;
use crate::scenes::robots::{LINK_HALF_EXTENTS, PIXELS, camera_rays, crowded_field};
use crate::timing::{cpu_seconds, race};
use ridgecast::{Geometry, HeightField, Instance, Pose, Ray, Scene, SceneGeometry, Vec3};
use std::cell::LazyCell;
use testkit::Random;
use testkit::ground::triangles_of;
use testkit::meshes::skin_of;
use testkit::oracle::Soup;

const CAMERAS: usize = 256;
const RATE: Unit = Unit::Rate("M rays/s");

pub fn run(report: &mut Report, field: &HeightField) -> Result<(), Failure> {
    if !["scene.alone", "scene.cameras", "scene.diffuse"].iter().any(|id| report.wants(id)) {
        return Ok(());
    }
    let (scene, robots) = crowded_field(field)?;
    let cameras = camera_rays(&robots[..CAMERAS]);
    if report.wants("scene.alone") {
        alone(report, field, &cameras)?;
    }
    if !report.wants("scene.cameras") && !report.wants("scene.diffuse") {
        return Ok(());
    }
    let (embree, models) = (Embree::load()?, models_of(&scene));
    let placed = models.iter().flat_map(|model| {
        let copy = |instance: &Instance| {
            model
                .triangles
                .iter()
                .map(|corners| {
                    corners.map(|at| instance.transform_point(model.vertices[at as usize]))
                })
                .collect::<Vec<_>>()
        };
        model.instances.iter().flat_map(copy)
    });
    let soup = Soup::numbered(triangles_of(field).triangles.into_iter().chain(placed));
    let forms = LazyCell::new(|| in_every_form(&embree, field, &models, &soup));
    for (id, rays) in
        [("scene.cameras", cameras.clone()), ("scene.diffuse", diffuse_rays(&scene, &cameras))]
    {
        if report.wants(id) {
            check(&scene, &soup, &rays);
            let (singles, eights, sixteens) =
                (pack::<1>(&rays), pack::<8>(&rays), pack::<16>(&rays));
            let rivals = forms.iter().flat_map(|form| {
                packet_rivals(form, &eights, &sixteens, id == "scene.cameras")
                    .chain([single_rival(form, &singles)])
            });
            let (ours, (peer, theirs)) =
                race_the_best(Box::new(|| time(&scene, &rays)), rivals.collect());
            let is_off = |(ray, packed): &(&Ray, _)| {
                let (ours, theirs) = (
                    scene.cast_ray(ray).map_or(f64::INFINITY, |hit| hit.distance),
                    f64::from(forms[0].intersect(*packed, false)[0]),
                );
                ours != theirs && (ours - theirs).abs() > 0.01
            };
            eprintln!(
                "  {} differs on {} of {} rays",
                forms[0].0.name,
                rays.iter().zip(&singles).filter(is_off).count(),
                rays.len()
            );
            report.record(id, "robots", RATE, rate(&rays, ours), (&peer, rate(&rays, theirs)));
        }
    }
    Ok(())
}

fn rate(rays: &[Ray], seconds: f64) -> f64 {
    rays.len() as f64 / seconds / 1e6
}

/// One call for each camera's worth of rays, with whole hits.
fn time(geometry: &dyn Geometry, rays: &[Ray]) -> f64 {
    let mut hits = Vec::new();
    cpu_seconds(|| rays.chunks(PIXELS).for_each(|rays| geometry.cast_rays(rays, &mut hits)))
}

fn alone(report: &mut Report, field: &HeightField, rays: &[Ray]) -> Result<(), Failure> {
    let mut scene = Scene::new()?;
    scene.update(|scene| {
        let ground = scene.add_geometry(field.clone())?;
        scene.insert(Instance::fixed(ground, Pose::IDENTITY))
    })?;
    check(&scene, &triangles_of(field), rays);
    let seconds = race(&mut [Box::new(|| time(&scene, rays)), Box::new(|| time(field, rays))]);
    report.record(
        "scene.alone",
        "cameras",
        RATE,
        rate(rays, seconds[0]),
        ("the bare field", rate(rays, seconds[1])),
    );
    Ok(())
}

/// A batch must equal single rays, and a sample of those the brute-force oracle.
fn check(scene: &Scene, soup: &Soup, rays: &[Ray]) {
    let mut hits = Vec::new();
    scene.cast_rays(rays, &mut hits);
    assert!(
        rays.iter().zip(&hits).all(|(ray, hit)| scene.cast_ray(ray) == *hit),
        "a batch differs from single rays"
    );
    for (ray, hit) in rays.iter().zip(&hits).step_by(rays.len() / 40 + 1) {
        let expected = soup.hits(ray).iter().map(|hit| hit.distance).reduce(f64::min);
        let gap = hit.map_or(-1.0, |hit| hit.distance) - expected.unwrap_or(-1.0);
        assert!(gap.abs() < 1e-6, "{hit:?} is not at {expected:?}");
    }
    let on_instances = hits.iter().flatten().filter(|hit| hit.part.cell().is_none()).count();
    eprintln!(
        "  of {} rays, {} hit, {on_instances} of them rocks or links",
        rays.len(),
        hits.iter().flatten().count()
    );
}

/// Cosine-weighted, from what the cameras see, in random order.
fn diffuse_rays(scene: &Scene, cameras: &[Ray]) -> Vec<Ray> {
    let (mut random, mut hits) = (Random::new(7), Vec::new());
    scene.cast_rays(cameras, &mut hits);
    let seen: Vec<_> = hits.into_iter().flatten().collect();
    let bounce = |_| {
        let hit = random.pick(&seen);
        ray(hit.point + hit.normal * 1e-3, hit.normal + random.direction() * 0.999_999)
    };
    (0..cameras.len() / 2).map(bounce).collect()
}

/// The rock or the link as triangles, with its instances.
struct Model {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    instances: Vec<Instance>,
}

fn models_of(scene: &Scene) -> Vec<Model> {
    let model = |(id, geometry): (_, &SceneGeometry)| {
        let (vertices, triangles) = match geometry {
            SceneGeometry::Mesh(rock) => (rock.vertices().collect(), rock.indices().to_vec()),
            SceneGeometry::Convex(_) => {
                let ((corners, triangles), [x, y, z]) = (skin_of(&[[0; 3]]), LINK_HALF_EXTENTS);
                let stretched = |at: Vec3| {
                    Vec3::new(
                        x.copysign(at.x - 0.5),
                        y.copysign(at.y - 0.5),
                        z.copysign(at.z - 0.5),
                    )
                };
                (corners.into_iter().map(stretched).collect(), triangles)
            }
            _ => return None,
        };
        let instances = scene
            .instances()
            .map(|(_, instance)| *instance)
            .filter(|instance| instance.geometry == id);
        Some(Model { vertices, triangles, instances: instances.collect() })
    };
    scene.geometries().filter_map(model).collect()
}

fn narrowed(vector: Vec3) -> [f32; 3] {
    vector.to_array().map(|along| along as f32)
}

/// One merged mesh, and the field with instances, each at two qualities.
fn in_every_form<'a>(
    embree: &'a Embree,
    field: &HeightField,
    models: &[Model],
    soup: &Soup,
) -> Vec<Built<'a>> {
    let (mut numbers, mut vertices) = (std::collections::HashMap::new(), Vec::new());
    let mut weld = |corner: Vec3| {
        *numbers.entry(narrowed(corner).map(f32::to_bits)).or_insert_with(|| {
            vertices.push(narrowed(corner));
            vertices.len() as u32 - 1
        })
    };
    let triangles: Vec<_> = soup.triangles.iter().map(|corners| corners.map(&mut weld)).collect();
    let instanced = |quality| {
        models.iter().fold(embree.field(field, Form::Quads, quality).robust(), |scene, model| {
            let corners: Vec<_> = model.vertices.iter().copied().map(narrowed).collect();
            let transform = |Instance { pose, scale, .. }: &Instance| {
                let [x, y, z] = pose.axes();
                [x * scale.x, y * scale.y, z * scale.z, pose.translation()].map(narrowed)
            };
            let transforms: Vec<_> = model.instances.iter().map(transform).collect();
            scene.with_instances(
                &embree.triangles(&corners, &model.triangles, quality).robust().build(),
                &transforms,
            )
        })
    };
    let forms = [Quality::Medium, Quality::High].map(|quality| {
        [
            embree.triangles(&vertices, &triangles, quality).robust().build(),
            instanced(quality).build(),
        ]
    });
    forms.into_iter().flatten().collect()
}
