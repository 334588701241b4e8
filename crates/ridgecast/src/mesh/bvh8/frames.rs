//! The frames of oriented nodes, and the refit of their boxes. All eight boxes of such a node lie along
//! the axes of its frame. A refit keeps the frames.

use super::Bvh8;
use super::layout::{Link, WIDTH, Words};
use super::refit::set_box;
use crate::bvh::build::frame::{Sample, box_in};
use crate::math::{Pose, Vec3};
use crate::mesh::surface::Surface;
use crate::volume::{Aabb, Volume};

#[derive(Clone)]
pub(crate) struct Frame {
    /// Its translation is the mesh's origin.
    pub pose: Pose,
    /// The mesh's x, y and z in this frame, each with a spare lane.
    pub mesh_axes: [[f32; 4]; 3],
}

#[derive(Clone, Default)]
pub(crate) struct Frames {
    list: Vec<Frame>,
    /// The topmost oriented nodes.
    pub(super) roots: Vec<Link>,
}

impl Frames {
    /// `number` is that of an oriented node's frame, and so not 0.
    #[inline(always)]
    pub fn get(&self, number: u32) -> &Frame {
        &self.list[number as usize - 1]
    }

    /// The number of a frame for a node over these triangles, given that of its parent.
    pub(super) fn choose(&mut self, inherited: u32, triangles: &[u32], surface: &Surface) -> u32 {
        let current = if inherited == 0 { Pose::IDENTITY } else { self.get(inherited).pose };
        let sample = Sample::of(triangles.len(), &|place| surface.local_triangle(triangles[place]));
        let pose = sample.tightest_frame(&current);
        if inherited != 0 && pose == current {
            return inherited;
        }
        let narrow = |Vec3 { x, y, z }| [x as f32, y as f32, z as f32, 0.0];
        self.list.push(Frame { pose, mesh_axes: pose.inverse().axes.map(narrow) });
        self.list.len() as u32
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.list) + size_of_val(&*self.roots)
    }
}

impl Bvh8 {
    /// Fits the boxes of all oriented nodes to the triangles in the leaves, and gives half their area.
    /// `extent` is the greatest magnitude of a coordinate.
    pub(super) fn fit_oriented_nodes(&mut self, origin: Vec3, extent: f32) -> f64 {
        self.frames.list.iter_mut().for_each(|frame| frame.pose.translation = origin);
        let mut refit = Refit {
            words: bytemuck::cast_slice_mut(&mut self.lines),
            frames: &self.frames,
            // A coordinate in a frame is under twice the extent, so this is twice its rounding to `f32`.
            padding: f64::from(2.0 * f32::EPSILON) * f64::from(extent)
                + f64::from(f32::MIN_POSITIVE),
            area: 0.0,
        };
        self.frames.roots.iter().for_each(|&root| _ = refit.fit(root));
        refit.area / 2.0
    }
}

struct Refit<'a> {
    words: &'a mut [f32],
    frames: &'a Frames,
    padding: f64,
    area: f64,
}

impl Refit<'_> {
    /// Gives the box around the node's triangles, in its own frame.
    fn fit(&mut self, link: Link) -> Aabb {
        let (number, mut whole) = (Words(self.words).node(link).frame(), Aabb::EMPTY);
        for lane in 0..WIDTH {
            let child = Words(self.words).node(link).child(lane);
            if child == Link::NONE {
                continue;
            }
            // A box from another frame would grow each time that it is turned.
            let fitted = (!child.is_leaf()).then(|| self.fit(child));
            let bounds = fitted
                .filter(|_| Words(self.words).node(child).frame() == number)
                .unwrap_or_else(|| self.around(child, &self.frames.get(number).pose));
            let padded = bounds.grown(self.padding);
            let narrow = |Vec3 { x, y, z }| [x as f32, y as f32, z as f32, 0.0];
            set_box(
                &mut self.words[link.start()..],
                lane,
                [padded.min(), padded.max()].map(narrow),
            );
            (whole, self.area) = (whole.union(&bounds), self.area + bounds.area());
        }
        whole
    }

    /// The box in a frame around all triangles below a link.
    fn around(&self, link: Link, frame: &Pose) -> Aabb {
        let (words, join) = (Words(self.words), |whole: Aabb, part: Aabb| whole.union(&part));
        if link.is_leaf() {
            let corners = (0..link.count()).map(|lane| words.leaf(link).corners(lane));
            return corners.map(|own| box_in(frame, own.map(Vec3::from))).fold(Aabb::EMPTY, join);
        }
        let children = (0..WIDTH).map(|lane| words.node(link).child(lane));
        let used = children.filter(|&child| child != Link::NONE);
        used.map(|child| self.around(child, frame)).fold(Aabb::EMPTY, join)
    }
}
