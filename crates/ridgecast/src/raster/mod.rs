//! Rasterisation of a depth camera's picture, with the very distances that its rays would give.
//!
//! Trees are descended once for the whole picture, from near to far, with frustum and occlusion culling. Each triangle
//! or shape that is left meets the pixels that it may cover in `f64`, eight at a time, with a ray's arithmetic.
//! A pixel within rounding of an edge is left to an exact ray, and so is one that may see anything else.

mod coverage;
mod depth_buffer;
mod mesh;
mod screen;

pub use depth_buffer::DepthBuffer;
pub use screen::Screen;

use crate::convex::Convex;
use crate::device::Kind;
use crate::math::{Pose, Ray, Vec3};
use crate::query::batch::Answers;
use crate::query::{Geometry, QueryOptions};
use crate::scene::Scene;
use crate::simd::{SimdPath, dispatch_wide};
use crate::volume::Aabb;
use depth_buffer::NEEDS_RAY;
use fearless_simd::{Simd, f32x8, f64x8, prelude::*};
use screen::{Rectangle, SeenBoxes, View};

/// Once every pixel has been tested this many times on average, rays would have been faster.
const MOST_OVERDRAW: usize = 128;

/// Testing a bundle against a shape costs about this many tests against a triangle.
const COST_OF_SHAPE: usize = 3;

/// What a bundle that is left to rays counts for. A picture is given up once half of them are.
const COST_OF_RAYS: usize = 2 * MOST_OVERDRAW;

/// One picture in the making. Its methods give `None` once it is better left to rays.
struct Picture<'a> {
    screen: &'a Screen,
    buffer: &'a mut DepthBuffer,
    camera: &'a Pose,
    path: SimdPath,
    /// How many more tests of a bundle it may take.
    budget: usize,
}

impl DepthBuffer {
    /// The rounded distance of each pixel's nearest hit, row after row. It is infinity for a miss.
    /// `None` if rays are the faster way, or the only one.
    pub fn draw(
        &mut self,
        screen: &Screen,
        camera: &Pose,
        geometry: &dyn Geometry,
        options: &QueryOptions<'_>,
    ) -> Option<&[f32]> {
        let (kind, path) = (Kind::of(geometry), SimdPath::current().ok()?);
        let is_ground = matches!(kind, Kind::Field(_) | Kind::Endless(_));
        if is_ground
            || options.predicate.is_some()
            || Ray::new(camera.translation, Vec3::X).is_err()
        {
            return None;
        }
        dispatch_wide!(path, simd => self.aim(simd, screen, camera))?;
        let budget = MOST_OVERDRAW * self.bundles.len();
        let mut picture = Picture { screen, buffer: self, camera, path, budget };
        match kind {
            Kind::Scene(scene) => picture.draw_scene(scene, options)?,
            _ => picture.draw(kind, &Pose::IDENTITY)?,
        }
        if dispatch_wide!(path, simd => self.measure(simd, screen))? {
            self.trace_the_rest(screen, camera.translation, &|rays, distances| {
                geometry.answer_batch(rays, options, Answers::Distances(distances));
            });
        }
        Some(&self.distances)
    }
}

impl Picture<'_> {
    fn draw_scene(&mut self, scene: &Scene, options: &QueryOptions<'_>) -> Option<()> {
        let (screen, path, eye) = (self.screen, self.path, self.camera.translation.to_array());
        let view = View::new(self.camera);
        let distances = |sides: [&[[f64; 8]; 3]; 2]| {
            let seen = dispatch_wide!(path, simd => {
                let mut offsets = [[f32x8::splat(simd, 0.0); 3]; 2];
                for axis in 0..3 {
                    let low = f64x8::load_array_ref(simd, &sides[0][axis]) - eye[axis];
                    let high = f64x8::load_array_ref(simd, &sides[1][axis]) - eye[axis];
                    (offsets[0][axis], offsets[1][axis]) = simd.narrow_f64x8(low, high).split();
                }
                let used = offsets[0][0].simd_le(offsets[1][0]).to_bitmask() as u32;
                screen.project_boxes(&view, &offsets, used)
            });
            let SeenBoxes { seen, nearest, .. } = seen.expect("the path is a wide one");
            std::array::from_fn(|lane| match seen >> lane & 1 {
                1 => nearest[lane].into(),
                _ => f64::INFINITY,
            })
        };
        scene.try_for_each_instance_by(
            &distances,
            options,
            &mut |instance, geometry| match instance.is_scaled() {
                true => {
                    self.leave_to_rays(&geometry.bounds()?.scaled(instance.scale), &instance.pose)
                }
                false => self.draw(Kind::of(geometry), &instance.pose),
            },
        )
    }

    fn draw(&mut self, geometry: Kind<'_>, pose: &Pose) -> Option<()> {
        match geometry {
            Kind::Mesh(mesh) => {
                dispatch_wide!(self.path, simd => self.draw_mesh(simd, mesh, pose))?
            }
            Kind::Convex(shape) if !shape.has_triangles() => self.draw_shape(shape, pose),
            Kind::Endless(_) => None,
            _ => self.leave_to_rays(&geometry.geometry().bounds()?, pose),
        }
    }

    fn draw_shape(&mut self, shape: &Convex, pose: &Pose) -> Option<()> {
        let Some(rectangle) = self.rectangle_of(&shape.bounds()?, pose) else { return Some(()) };
        self.spend(COST_OF_SHAPE * rectangle.area())?;
        let eye = pose.local_point(self.camera.translation);
        dispatch_wide!(self.path, simd => for bundle in self.screen.bundles_in(rectangle) {
            let pixels = &mut self.buffer.bundles[bundle];
            let steps = pixels.steps(simd).along(&pose.axes);
            pixels.lower_to(shape.first_parameters(eye, &steps, NEEDS_RAY));
        })
    }

    fn leave_to_rays(&mut self, bounds: &Aabb, pose: &Pose) -> Option<()> {
        let Some(rectangle) = self.rectangle_of(bounds, pose) else { return Some(()) };
        self.spend(COST_OF_RAYS * rectangle.area())?;
        self.buffer.leave_to_rays(self.screen, rectangle);
        Some(())
    }

    /// The pixels that may see a box in the frame that `pose` places, if there are any.
    fn rectangle_of(&self, bounds: &Aabb, pose: &Pose) -> Option<Rectangle> {
        let camera = self.camera.seen_from(pose);
        let sides =
            [bounds.min(), bounds.max()].map(|corner| (corner - camera.translation).to_array());
        dispatch_wide!(self.path, simd => {
            let mut offsets = [[f32x8::splat(simd, 0.0); 3]; 2];
            for (offset, &side) in offsets.as_flattened_mut().iter_mut().zip(sides.as_flattened()) {
                *offset = f32x8::splat(simd, side as f32);
            }
            let seen = self.screen.project_boxes(&View::new(&camera), &offsets, 1);
            let rectangle = (seen.seen == 1).then(|| seen.rectangle(0))?;
            (!self.buffer.hides(simd, self.screen, rectangle, seen.nearest[0])).then_some(rectangle)
        })?
    }

    #[inline(always)]
    fn spend(&mut self, tests: usize) -> Option<()> {
        self.budget = self.budget.checked_sub(tests)?;
        Some(())
    }
}
