//! Contacts, and the choice of the four that matter.

use super::part::{InstanceId, Part};
use crate::convex::clip::{FACE, MAX_SPOTS, Spot};
use crate::math::{Pose, Vec3, greater, lesser};
use arrayvec::ArrayVec;
use std::fmt;

/// One pair of points at which two things touch, overlap or are within a margin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// On the first and on the second, which is the first less `depth` times the normal.
    pub points: [Vec3; 2],
    /// How far the second must move along the normal to part them here. Negative within a margin.
    pub depth: f64,
    /// The piece of the geometry that is touched.
    pub part: Part,
    features: [[u16; 2]; 2],
}

/// The same from frame to frame while the same corners, edges and faces touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContactId(Part, [[u16; 2]; 2]);

impl Contact {
    /// A key under which a solver can keep its impulse for the next frame.
    pub fn id(&self) -> ContactId {
        ContactId(self.part, self.features)
    }

    /// Applies the radii to a spot that counts from `origin`.
    #[inline(always)]
    pub(crate) fn new(
        spot: &Spot,
        normal: Vec3,
        radii: [f64; 2],
        origin: Vec3,
        part: Part,
    ) -> Self {
        let (depth, second) =
            (radii[0] + radii[1] - spot.distance, spot.on_second - normal * radii[1]);
        let points = [origin + (second + normal * depth), origin + second];
        Self { points, depth, part, features: spot.features }
    }
}

/// One to four contacts that share a normal: the deepest, and those that span the most area.
#[derive(Clone, Copy, PartialEq)]
pub struct Manifold {
    /// From the first toward the second, of length 1.
    pub normal: Vec3,
    /// Spare places repeat the first.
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

    /// The same contacts, with the first and the second thing swapped.
    #[must_use]
    pub fn flipped(mut self) -> Self {
        self.contacts.iter_mut().for_each(|contact| contact.points.reverse());
        Self { normal: Vec3::ZERO - self.normal, ..self }
    }

    /// `size` gives that of the smaller shape.
    #[inline(always)]
    pub(crate) fn new(
        normal: Vec3,
        spots: &[Spot],
        contact: impl Fn(&Spot) -> Contact,
        size: impl FnOnce() -> f64,
    ) -> Option<Self> {
        // Adding zero turns -0 into 0.
        let mut manifold =
            Self { normal: normal + Vec3::ZERO, contacts: [contact(spots.first()?); 4], count: 1 };
        if spots.len() > 1 {
            let mut candidates = ArrayVec::<_, MAX_SPOTS>::new();
            candidates.extend(spots.iter().map(contact));
            manifold.choose(&candidates, size(), |_| false);
        }
        Some(manifold)
    }

    /// Takes in one whose normal is nearly the same, and keeps that of the deeper.
    pub(crate) fn absorb(&mut self, other: &Self, size: f64) {
        if other.deepest().depth > self.deepest().depth {
            self.normal = other.normal;
        }
        let all: ArrayVec<_, 8> = self.contacts().iter().chain(other.contacts()).copied().collect();
        // Otherwise a point on an inner edge could oust a corner that the finished patch needs.
        self.choose(&all, size, |&Contact { features: [_, [start, end]], .. }| {
            start == end && [start, end] != FACE
        });
        for Contact { points, depth, .. } in &mut self.contacts {
            points[0] = points[1] + self.normal * *depth;
        }
    }

    /// From the frame that `pose` places, and from the geometry to its instance.
    pub(crate) fn place(&mut self, pose: &Pose, instance: InstanceId) {
        self.normal = pose.transform_vector(self.normal);
        for contact in &mut self.contacts {
            contact.points = contact.points.map(|point| pose.transform_point(point));
            contact.part = contact.part.of_instance(Some(instance));
        }
    }

    /// The deepest, and then three times the one farthest outside those chosen so far.
    fn choose(
        &mut self,
        candidates: &[Contact],
        size: f64,
        is_favoured: impl Fn(&Contact) -> bool,
    ) {
        /// Depths count as if tilted by this slope, so that of equally deep contacts a corner wins,
        /// and the same one in every frame.
        const TILT: Vec3 = Vec3::new(1.0e-8, 0.61e-8, 0.37e-8);
        /// A contact adds nothing within this share of the size from the others.
        const APART: f64 = 1e-4;
        /// A favoured contact counts as this much farther out, squared.
        const FAVOUR: f64 = 24.0;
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
