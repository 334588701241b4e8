//! A coarse sample of the subject, from which the camera is placed and the colours are scaled.

use super::subject::Subject;
use crate::error::Error;
use ridgecast::{
    Aabb, Geometry, HeightField, Instance, Primitive, Ray, Scene, SceneGeometry, Terrain, Vec3,
    Volume,
};

const SAMPLES_PER_SIDE: usize = 256;

pub(super) struct Survey {
    pub bounds: Aabb,
    /// Samples from all over the map, holes left out.
    pub points: Vec<Vec3>,
    /// The larger of the cell's two sides; for a model, the spacing of the points.
    pub cell: f64,
    /// The sum of the gradients at the points, which is the overall direction uphill.
    pub uphill: Vec3,
    /// The height of the table on which the whole view shows the subject.
    pub table_height: f64,
    /// How far one can see, where the ground is endless.
    pub horizon: Option<f64>,
}

impl Survey {
    pub fn of(subject: Subject<'_>) -> Result<Self, Error> {
        match subject {
            Subject::Ground(field) => Self::of_ground(field),
            Subject::Scene(scene) if let Some(bounds) = beside_endless_ground(scene)? => {
                let survey = Self::of_model(scene, Some(bounds))?;
                Ok(Self {
                    horizon: Some(
                        (20.0 * survey.span())
                            .clamp(3e3 * least_cell(scene), 5e4 * least_cell(scene)),
                    ),
                    ..survey
                })
            }
            model => Self::of_model(model.geometry(), model.geometry().bounds()),
        }
    }

    /// Probes the model with a grid of rays from each side of its box.
    fn of_model(geometry: &dyn Geometry, bounds: Option<Aabb>) -> Result<Self, Error> {
        const RAYS_PER_SIDE: usize = 64;
        let bounds =
            bounds.filter(|bounds| bounds.size().length() > 0.0).ok_or(Error::NothingToDraw)?;
        let (size, span) = (bounds.size().to_array(), bounds.size().length());
        let mut points = Vec::new();
        for (face, place) in
            (0..6).flat_map(|face| (0..RAYS_PER_SIDE.pow(2)).map(move |place| (face, place)))
        {
            let (axis, side) = (face / 2, if face % 2 == 0 { -1.0 } else { 1.0 });
            let (mut offset, mut direction) = ([0.0; 3], [0.0; 3]);
            (offset[axis], direction[axis]) = (side * size[axis] / 2.0, -side);
            for (across, step) in
                [((axis + 1) % 3, place % RAYS_PER_SIDE), ((axis + 2) % 3, place / RAYS_PER_SIDE)]
            {
                offset[across] = size[across] * ((step as f64 + 0.5) / RAYS_PER_SIDE as f64 - 0.5);
            }
            points.extend(
                geometry
                    .cast_ray(
                        &Ray::new(bounds.centre() + offset.into(), direction)?
                            .with_max_distance(span)?,
                    )
                    .map(|hit| hit.point),
            );
        }
        // Thin parts can slip between the rays. If the hits do not fill the box, add its corners.
        if !Aabb::around(&points)
            .is_ok_and(|seen| (bounds.size() - seen.size()).length() < 0.03 * span)
        {
            points.extend(bounds.points());
        }
        // Once z is up, most models face south. This stand-in for `uphill` puts the camera in front
        // of them.
        Ok(Self {
            bounds,
            points,
            cell: span / RAYS_PER_SIDE as f64,
            uphill: Vec3::new(-1.0, 0.7, 0.0),
            table_height: bounds.min().z - 1e-4 * span,
            horizon: None,
        })
    }

    fn of_ground(field: &HeightField) -> Result<Self, Error> {
        let ([west, south], [width, height]) = (field.region().origin(), field.region().size());
        let bounds =
            field.bounds().filter(|_| width > 1 && height > 1).ok_or(Error::NothingToDraw)?;
        let spread =
            |side: usize| (0..side - 1).step_by(side.div_ceil(SAMPLES_PER_SIDE)).chain([side - 1]);
        let sample = |x: usize, y: usize| {
            f64::from(field.heights()[(height - 1 - y.min(height - 1)) * width + x.min(width - 1)])
        };
        let (mut points, mut uphill) = (Vec::new(), Vec3::ZERO);
        for (x, y) in spread(height).flat_map(|y| spread(width).map(move |x| (x, y))) {
            let [east, north] = field.lattice().position([west + x as i64, south + y as i64]);
            let z = sample(x, y);
            if !z.is_nan() {
                points.push(Vec3::new(east, north, z));
            }
            let rise = Vec3::new(sample(x + 1, y) - z, sample(x, y + 1) - z, 0.0);
            if !rise.length().is_nan() {
                uphill = uphill + rise;
            }
        }
        if points.len() < 3 {
            points.extend([bounds.min(), bounds.max()]);
        }
        let [cell_x, cell_y] = field.lattice().cell_size();
        let table_height = bounds.min().z - 0.015 * bounds.size().length();
        Ok(Self { bounds, points, cell: cell_x.max(cell_y), uphill, table_height, horizon: None })
    }

    /// The map's diagonal.
    pub fn span(&self) -> f64 {
        self.bounds.size().length()
    }

    /// From the lowest to the highest point, but never zero.
    pub fn relief(&self) -> f64 {
        self.bounds.size().z.max(self.span() * 1e-6)
    }
}

fn terrains(scene: &Scene) -> impl Iterator<Item = (&Terrain, &Instance)> {
    scene.instances().filter_map(|(_, instance)| match scene.geometry(instance.geometry) {
        Ok(SceneGeometry::Terrain(terrain)) => Some((&**terrain, instance)),
        Ok(SceneGeometry::Forest(forest)) => Some((forest.terrain(), instance)),
        _ => None,
    })
}

fn least_cell(scene: &Scene) -> f64 {
    terrains(scene)
        .map(|(terrain, instance)| terrain.lattice().cell_size()[0] * instance.scale.x.abs())
        .fold(f64::INFINITY, f64::min)
}

/// The box to frame in a scene that has endless ground: that of all its other instances, or if
/// there are none, that of the ground near the origin. `None` for any other scene.
fn beside_endless_ground(scene: &Scene) -> Result<Option<Aabb>, Error> {
    let Some((terrain, placed)) = terrains(scene).next() else { return Ok(None) };
    let mut points = Vec::new();
    let include = |geometry: &dyn Geometry, instance: &Instance, points: &mut Vec<Vec3>| {
        points.extend(
            geometry
                .bounds()
                .iter()
                .flat_map(Aabb::points)
                .map(|corner| instance.transform_point(corner)),
        );
    };
    for (_, instance) in scene.instances() {
        match scene.geometry(instance.geometry)? {
            SceneGeometry::Terrain(_) | SceneGeometry::Forest(_) => {}
            other => include(other.as_geometry(), instance, &mut points),
        }
    }
    if points.is_empty() {
        include(&terrain.bake([513, 513])?, placed, &mut points);
    }
    Ok(Some(Aabb::around(&points)?))
}
