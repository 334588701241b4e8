//! Draws a mesh: descends its BVH8 from near to far, and projects each leaf's eight triangles at once.

use super::Picture;
use super::coverage::{Coverage, Pair};
use super::depth_buffer::NEEDS_RAY;
use super::screen::{Rectangle, View};
use crate::limits::MAX_TREE_DEPTH;
use crate::math::{Pose, Vec3};
use crate::mesh::Mesh;
use crate::mesh::bvh8::layout::{Bvh8Leaf, Bvh8Node, Link, SIDE_ROWS, WIDTH, Words};
use crate::query::moller_trumbore::TrianglesFromEye;
use crate::simd::real::Vectors;
use arrayvec::ArrayVec;
use fearless_simd::{Simd, f32x8, i32x8, mask32x8, prelude::*};

/// Projecting a node or a leaf costs about as much as so many tests of a bundle.
const COST_OF_VISIT: usize = 6;

/// A child that is in view, with the least and the greatest distance of its box.
struct Waiting {
    link: Link,
    rectangle: Rectangle,
    nearest: f32,
    farthest: f32,
}

type Stack = ArrayVec<Waiting, { WIDTH * MAX_TREE_DEPTH }>;

/// A mesh's frame, as the camera's rays enter it.
struct Placement<'a> {
    /// Set if the mesh is turned.
    axes: Option<&'a [Vec3; 3]>,
    eye: Vec3,
    /// The point from which its vertices count, and the camera as seen from there.
    origin: Vec3,
    view: View,
    coverage: Coverage<'a>,
}

impl Picture<'_> {
    #[inline(always)]
    pub(super) fn draw_mesh<S: Simd>(&mut self, simd: S, mesh: &Mesh, pose: &Pose) -> Option<()> {
        let ((tree, origin), camera) = (mesh.tree(), self.camera.seen_from(pose));
        let placement = Placement {
            axes: pose.is_turned().then_some(&pose.axes),
            eye: camera.translation,
            origin,
            view: View::new(&Pose { translation: camera.translation - origin, ..camera }),
            coverage: Coverage::new(self.screen, &camera),
        };
        let room = placement.coverage.longest_list().max(self.buffer.pairs.len());
        self.buffer.pairs.resize(room, 0);
        let mut waiting = Stack::new();
        let (words, mut next_leaf) = (tree.words(), None);
        let mut node = words.node(Link::ROOT);
        loop {
            let view = match node.frame() {
                0 => &placement.view,
                number => &View::new(&camera.seen_from(&tree.frames.get(number).pose)),
            };
            self.open_node(simd, (words, node), view, &mut waiting);
            node = loop {
                // Each leaf is drawn only when the next one comes up, which gives memory time to answer.
                let due = match waiting.pop() {
                    None if next_leaf.is_none() => return Some(()),
                    Some(child) if !child.link.is_leaf() => Some(child),
                    leaf => std::mem::replace(&mut next_leaf, leaf),
                };
                if let Some(Waiting { link, rectangle, nearest, farthest }) = due
                    && !self.buffer.hides(simd, self.screen, rectangle, nearest)
                {
                    self.spend(COST_OF_VISIT)?;
                    if !link.is_leaf() {
                        break words.node(link);
                    }
                    self.draw_leaf(simd, words.leaf(link), farthest, &placement)?;
                }
            };
        }
    }

    /// Pushes the children that are in view, with the nearest on top.
    #[inline(always)]
    fn open_node<S: Simd>(
        &self,
        simd: S,
        (words, node): (Words<'_>, Bvh8Node<'_>),
        view: &View,
        waiting: &mut Stack,
    ) {
        let mut sides = [[f32x8::splat(simd, 0.0); 3]; 2];
        for row in 0..6 {
            sides[row % 2][row / 2] = node.row(simd, (SIDE_ROWS + row * WIDTH) as u8);
        }
        let used = sides[0][0].simd_le(sides[1][0]).to_bitmask() as u32;
        let boxes = self.screen.project_boxes(
            view,
            &[view.offsets(sides[0]), view.offsets(sides[1])],
            used,
        );

        // With its lane in the lowest bits, each distance is a key of its own.
        let distances: i32x8<S> = f32x8::load_array(simd, boxes.nearest).bitcast();
        let (lanes, none) =
            (i32x8::from_fn(simd, |lane| lane as i32), i32x8::splat(simd, i32::MIN));
        let mut keys =
            mask32x8::from_bitmask(simd, boxes.seen.into()).select(distances & !7 | lanes, none);
        for _ in 0..boxes.seen.count_ones() {
            let key = keys.reduce_max();
            keys = keys.simd_eq(key).select(none, keys);
            let lane = key as usize % WIDTH;
            let (link, rectangle) = (node.child(lane).unmarked(), boxes.rectangle(lane));
            words.fetch_whole(link);
            waiting.push(Waiting {
                link,
                rectangle,
                nearest: boxes.nearest[lane],
                farthest: boxes.farthest[lane],
            });
        }
    }

    #[inline(always)]
    fn draw_leaf<S: Simd>(
        &mut self,
        simd: S,
        leaf: Bvh8Leaf<'_>,
        farthest: f32,
        Placement { axes, eye, origin, view, coverage }: &Placement<'_>,
    ) -> Option<()> {
        let start = |axis: usize| (3 * axis * leaf.count) as u8;
        let [x, y, z] =
            [leaf.rows(simd, start(0)), leaf.rows(simd, start(1)), leaf.rows(simd, start(2))];
        let corners @ [a, b, c] = [[x[0], y[0], z[0]], [x[1], y[1], z[1]], [x[2], y[2], z[2]]];
        let mut turned = corners;
        for corner in &mut turned {
            *corner = view.turned(view.offsets(*corner));
        }
        let rectangles =
            self.screen.project(&turned, f32x8::splat(simd, farthest), (1 << leaf.count) - 1);
        if rectangles.seen == 0 {
            return Some(());
        }
        let corners = [Vectors::widened(a), Vectors::widened(b), Vectors::widened(c)];
        let triangles = TrianglesFromEye::new(*origin, &corners, *eye);
        let (bundles, pairs) = (&mut self.buffer.bundles[..], &mut self.buffer.pairs[..]);
        let [count, tested] = coverage.list(&triangles, &rectangles, pairs);
        for pair in pairs[..count].iter().copied().map(Pair) {
            let pixels = &mut bundles[pair.bundle()];
            let steps = match axes {
                Some(axes) => pixels.steps(simd).along(axes),
                None => pixels.steps(simd),
            };
            pixels.lower_to(triangles.parameters(pair.lane(), &steps, NEEDS_RAY));
        }
        self.spend(count + tested / 8)
    }
}
