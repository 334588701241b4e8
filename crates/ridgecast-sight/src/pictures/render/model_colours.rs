//! The colours of models, and of a scene's instances.

use super::colour::{Rgb, smoothstep};
use super::objects::albedo;
use super::subject::Subject;
use ridgecast::internals::worlds::look_of;
use ridgecast::{Hit, SceneGeometry};

const CLAY: Rgb = Rgb([0.3, 0.15, 0.08]);
const GRASS: Rgb = Rgb([0.09, 0.14, 0.045]);
const ROCK: Rgb = Rgb([0.17, 0.145, 0.115]);
const PAINTS: [Rgb; 5] = [
    Rgb([0.5, 0.05, 0.03]),
    Rgb([0.55, 0.36, 0.03]),
    Rgb([0.03, 0.16, 0.5]),
    Rgb([0.28, 0.06, 0.4]),
    Rgb([0.55, 0.17, 0.02]),
];

/// The reflectance at a hit. Meshes are clay. In a scene, ground is grass or rock by its slope, and
/// convex shapes cycle through a few colours.
pub(super) fn paint(subject: Subject<'_>, hit: &Hit) -> Rgb {
    let (Subject::Scene(scene), Some(id)) = (subject, hit.part.instance()) else { return CLAY };
    let Ok(instance) = scene.instance(id) else { return CLAY };
    match scene.geometry(instance.geometry) {
        Ok(SceneGeometry::Convex(_)) => PAINTS[id.index() % PAINTS.len()],
        Ok(SceneGeometry::Forest(forest)) if let Some(id) = hit.part.object() => {
            albedo(&look_of(&forest.terrain().recipe().scatter[id.rule()]), hit)
        }
        Ok(
            SceneGeometry::HeightField(_) | SceneGeometry::Terrain(_) | SceneGeometry::Forest(_),
        ) => {
            let levelness = hit.normal.dot(instance.pose.axes()[2]).abs() as f32;
            ROCK.mix(GRASS, smoothstep(levelness, 0.62, 0.88))
        }
        _ => CLAY,
    }
}
