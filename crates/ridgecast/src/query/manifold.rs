//! Contact manifolds, and manifold reduction: the choice of the four contacts that matter.

use super::part::{InstanceId, Part};
use crate::convex::clipping::{ClipPoint, MAX_CLIP_POINTS};
use crate::convex::feature::FACE;
use crate::math::{Pose, Vec3, greater, lesser};
use arrayvec::ArrayVec;
use std::fmt;

/// One pair of points at which two things touch, overlap or are within a margin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// The point on the first thing and that on the second. `points[1]` is `points[0] - normal *
    /// depth`.
    pub points: [Vec3; 2],
    /// How far the second must move along the normal to part them here. Negative within a margin.
    pub depth: f64,
    /// The piece of the geometry that is touched.
    pub part: Part,
    features: [[u16; 2]; 2],
}

/// A contact's feature ID. It stays the same from frame to frame while the same corners, edges and
/// faces touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContactId(Part, [[u16; 2]; 2]);

impl Contact {
    /// A key under which a solver can keep its impulse, to warm-start the next frame.
    pub fn id(&self) -> ContactId {
        ContactId(self.part, self.features)
    }

    /// Grows a contact of two cores by their radii. The point is relative to `origin`.
    #[inline(always)]
    pub(crate) fn new(
        point: &ClipPoint,
        normal: Vec3,
        radii: [f64; 2],
        origin: Vec3,
        part: Part,
    ) -> Self {
        let (depth, second) =
            (radii[0] + radii[1] - point.distance, point.on_second - normal * radii[1]);
        let points = [origin + (second + normal * depth), origin + second];
        Self { points, depth, part, features: point.features }
    }
}

/// A contact manifold: one to four contacts that share a normal. They are the deepest, and those
/// that span the most area.
#[derive(Clone, Copy, PartialEq)]
pub struct Manifold {
    /// From the first toward the second, of length 1.
    pub normal: Vec3,
    /// Unused slots repeat the first contact.
    contacts: [Contact; 4],
    count: usize,
}

impl Manifold {
    /// The contacts.
    #[inline]
    pub fn contacts(&self) -> &[Contact] {
        &self.contacts[..self.count]
    }

    /// The deepest of them.
    #[inline]
    pub fn deepest(&self) -> &Contact {
        let deeper = |best: &'_ Contact, next: &Contact| next.depth > best.depth;
        let contacts = self.contacts().iter();
        contacts.fold(&self.contacts[0], |best, next| if deeper(best, next) { next } else { best })
    }

    /// The mean of the points on the first thing.
    pub(crate) fn middle(&self) -> Vec3 {
        Vec3::mean(&self.contacts.map(|contact| contact.points[0])[..self.count])
    }

    /// The same contacts, with the first and the second thing swapped.
    #[must_use]
    pub fn flipped(mut self) -> Self {
        self.contacts.iter_mut().for_each(|contact| contact.points.reverse());
        Self { normal: Vec3::ZERO - self.normal, ..self }
    }

    /// `None` if there are no points. `size` gives the size of the smaller shape.
    #[inline(always)]
    pub(crate) fn new(
        normal: Vec3,
        points: &[ClipPoint],
        contact: impl Fn(&ClipPoint) -> Contact,
        size: impl FnOnce() -> f64,
    ) -> Option<Self> {
        // Adding zero turns -0 into 0.
        let mut manifold =
            Self { normal: normal + Vec3::ZERO, contacts: [contact(points.first()?); 4], count: 1 };
        if points.len() > 1 {
            let mut candidates = ArrayVec::<_, MAX_CLIP_POINTS>::new();
            candidates.extend(points.iter().map(contact));
            manifold.reduce(&candidates, size(), |_| false);
        }
        Some(manifold)
    }

    /// Adds the contacts of a manifold with nearly the same normal. The deeper of the two gives the
    /// normal.
    pub(crate) fn merge(&mut self, other: &Self, size: f64) {
        if other.deepest().depth > self.deepest().depth {
            self.normal = other.normal;
        }
        let all: ArrayVec<_, 8> = self.contacts().iter().chain(other.contacts()).copied().collect();
        // Corners of the shape are favoured. Otherwise a point on an internal edge could displace a
        // corner that the finished manifold needs.
        self.reduce(&all, size, |&Contact { features: [_, [start, end]], .. }| {
            start == end && [start, end] != FACE
        });
        for Contact { points, depth, .. } in &mut self.contacts {
            points[0] = points[1] + self.normal * *depth;
        }
    }

    /// Transforms the manifold by an instance's pose, and names that instance in its parts.
    pub(crate) fn place(&mut self, pose: &Pose, instance: InstanceId) {
        self.transform(pose, |part| part.of_instance(Some(instance)));
    }

    pub(crate) fn transform(&mut self, pose: &Pose, renamed: impl Fn(Part) -> Part) {
        self.normal = pose.transform_vector(self.normal);
        for contact in &mut self.contacts {
            contact.points = contact.points.map(|point| pose.transform_point(point));
            contact.part = renamed(contact.part);
        }
    }

    /// Scales it by factors of one magnitude.
    pub(crate) fn scale(&mut self, factors: Vec3) {
        self.normal = self.normal.times(factors / factors.z.abs()) + Vec3::ZERO;
        for contact in &mut self.contacts {
            contact.points = contact.points.map(|point| point.times(factors));
            contact.depth *= factors.z.abs();
        }
    }

    /// Keeps the deepest candidate, and then up to three more, each the farthest from the polygon
    /// of those kept so far.
    fn reduce(
        &mut self,
        candidates: &[Contact],
        size: f64,
        is_favoured: impl Fn(&Contact) -> bool,
    ) {
        /// Breaks ties between equally deep contacts as if the surface had this slope. A corner
        /// then wins, and the same one in every frame.
        const TILT: Vec3 = Vec3::new(1.0e-8, 0.61e-8, 0.37e-8);
        /// A contact nearer to the others than this share of the size is dropped.
        const APART: f64 = 1e-4;
        /// A favoured contact's squared distance is increased by this multiple of itself.
        const FAVOUR: f64 = 24.0;
        debug_assert!((self.normal.length() - 1.0).abs() < 1e-6);
        let (normal, base) = (self.normal, candidates[0].points[1]);
        let flat = |contact: &Contact| {
            let offset = contact.points[1] - base;
            offset - normal * offset.dot(normal)
        };
        let best = |score: &dyn Fn(&Contact) -> f64| {
            let scored = candidates.iter().map(|contact| (score(contact), contact));
            scored.reduce(|best, next| if next.0 > best.0 { next } else { best })
        };
        let favour = |contact: &Contact| f64::from(u8::from(is_favoured(contact)));
        let deepest = best(&|contact| {
            contact.depth + (flat(contact) + Vec3::splat(size * favour(contact))).dot(TILT)
        });
        (self.contacts, self.count) = ([*deepest.map_or(&candidates[0], |best| best.1); 4], 1);
        let mut chosen = [flat(&self.contacts[0]); 4];
        while self.count < candidates.len().min(4)
            && let Some((squared, next)) = best(&|next| {
                outside(&chosen[..self.count], flat(next)) * (1.0 + FAVOUR * favour(next))
            })
            && squared > (APART * size).powi(2)
        {
            (self.contacts[self.count], chosen[self.count]) = (*next, flat(next));
            self.count += 1;
        }
    }
}

/// The squared distance from a point, segment or triangle to a point in its plane.
fn outside(corners: &[Vec3], point: Vec3) -> f64 {
    let to_edge = |start: Vec3, end: Vec3| {
        let (edge, offset) = (end - start, point - start);
        let aside = offset - edge * lesser(greater(offset.dot(edge) / edge.dot(edge), 0.0), 1.0);
        aside.dot(aside)
    };
    match *corners {
        [a, b, c] => {
            let turns =
                [[a, b], [b, c], [c, a]].map(|[start, end]| (end - start).cross(point - start));
            match turns[0].dot(turns[1]) > 0.0 && turns[0].dot(turns[2]) > 0.0 {
                true => 0.0,
                false => to_edge(a, b).min(to_edge(b, c)).min(to_edge(c, a)),
            }
        }
        [a, b] => to_edge(a, b),
        _ => (point - corners[0]).dot(point - corners[0]),
    }
}

impl fmt::Debug for Manifold {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Manifold")
            .field("normal", &self.normal)
            .field("contacts", &self.contacts())
            .finish()
    }
}
