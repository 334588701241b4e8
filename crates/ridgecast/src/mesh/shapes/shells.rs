//! The topology that the inside test needs: a mesh's closed shells, and the rim of the rest.
//!
//! The winding number relies on the way that faces turn. Where a closed shell has faces that are flipped or
//! doubled, it is set apart, and the parity of a ray's crossings decides instead.

use crate::mesh::surface::Surface;
use crate::sort::sort_by_key;
use crate::volume::Aabb;

/// What a triangle counts toward.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    WindingNumber,
    /// It repeats another triangle, or is a wall between two solids.
    Nothing,
    Shell(u32),
}

#[derive(Clone, Default)]
pub(crate) struct Shells {
    /// By triangle. It is empty if all count toward the winding number.
    roles: Vec<Role>,
    /// The box around each shell.
    pub(super) bounds: Vec<Aabb>,
    /// The ends of each edge that no other runs back along, as often as it is left over.
    pub(super) rim: Vec<[u32; 2]>,
}

/// All triangles with the same three corners.
struct Face {
    /// In ascending order.
    corners: [u32; 3],
    first: u32,
    copies: u32,
    /// The copies that run in the order of `corners`, less those that run against it.
    net: i32,
}

/// The faults of one set of faces that hang together by edges.
#[derive(Clone, Copy, Default)]
struct Component {
    /// Some edge has an odd number of faces.
    is_open: bool,
    /// The same, without the faces that have an even number of copies.
    is_open_without_walls: bool,
    /// The faces at some edge do not cancel, or the copies of some face do.
    is_misoriented: bool,
}

impl Shells {
    pub fn new(surface: &Surface) -> Self {
        let welded = surface.welded();
        let (faces, face_of) = faces(&welded);
        let mut edges: Vec<([u32; 2], u32, i32)> = Vec::with_capacity(3 * faces.len());
        for (&Face { corners: [a, b, c], net, .. }, face) in faces.iter().zip(0..) {
            edges.extend([([a, b], face, net), ([b, c], face, net), ([a, c], face, -net)]);
        }
        sort_by_key(&mut edges, |edge| edge.0);
        let runs = || edges.chunk_by(|one, other| one.0 == other.0);
        let net_of = |run: &[([u32; 2], u32, i32)]| run.iter().map(|edge| edge.2).sum::<i32>();

        let roots = components(
            faces.len(),
            runs().flat_map(|run| run.iter().map(|edge| [run[0].1, edge.1])),
        );
        let mut states = vec![Component::default(); faces.len()];
        for run in runs() {
            let state = &mut states[roots[run[0].1 as usize] as usize];
            let around = || run.iter().map(|edge| &faces[edge.1 as usize]);
            state.is_open |= run.len() % 2 == 1;
            state.is_open_without_walls |= around().map(|face| face.copies).sum::<u32>() % 2 == 1;
            state.is_misoriented |= net_of(run) != 0 || around().any(|face| face.net == 0);
        }
        let is_closed = |state: &Component| !state.is_open || !state.is_open_without_walls;
        let needs_parity = states.iter().any(|state| state.is_misoriented && is_closed(state));
        let is_shell =
            |face: u32| needs_parity && is_closed(&states[roots[face as usize] as usize]);

        let mut shells = Self::default();
        for run in runs().filter(|run| !is_shell(run[0].1)) {
            let ([low, high], net) = (run[0].0, net_of(run));
            let edge = if net > 0 { [low, high] } else { [high, low] };
            shells.rim.extend(std::iter::repeat_n(edge, net.unsigned_abs() as usize));
        }
        if needs_parity {
            shells.bounds = vec![Aabb::EMPTY; faces.len()];
            for (triangle, face) in face_of.into_iter().enumerate() {
                let Some(face) = face.filter(|&face| is_shell(face)) else {
                    shells.roles.push(Role::WindingNumber);
                    continue;
                };
                let (Face { first, copies, .. }, root) =
                    (&faces[face as usize], roots[face as usize]);
                let counts = *first as usize == triangle
                    && (copies % 2 == 1 || !states[root as usize].is_open);
                shells.roles.push(if counts { Role::Shell(root) } else { Role::Nothing });
                let bounds = &mut shells.bounds[root as usize];
                *bounds = bounds.union(&Aabb::of_points(surface.triangle(triangle)));
            }
            shells.bounds.truncate(roots.iter().max().map_or(0, |&last| last as usize + 1));
            shells.bounds.shrink_to_fit();
        }
        shells
    }

    pub(super) fn role(&self, triangle: usize) -> Role {
        self.roles.get(triangle).copied().unwrap_or(Role::WindingNumber)
    }
}

/// The faces, and each triangle's face. One with a repeated corner has none.
fn faces(triangles: &[[u32; 3]]) -> (Vec<Face>, Vec<Option<u32>>) {
    let single = |(&[a, b, c], first): (&[u32; 3], u32)| {
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let net = if u8::from(a < b) + u8::from(b < c) + u8::from(c < a) == 2 { 1 } else { -1 };
        let corners = [low, a ^ b ^ c ^ low ^ high, high];
        (a != b && b != c && c != a).then_some(Face { corners, first, copies: 1, net })
    };
    let mut singles: Vec<Face> = triangles.iter().zip(0..).filter_map(single).collect();
    sort_by_key(&mut singles, |face| face.corners);
    let (mut faces, mut face_of) = (Vec::new(), vec![None; triangles.len()]);
    for run in singles.chunk_by(|one, other| one.corners == other.corners) {
        run.iter().for_each(|copy| face_of[copy.first as usize] = Some(faces.len() as u32));
        faces.push(Face {
            copies: run.len() as u32,
            net: run.iter().map(|copy| copy.net).sum(),
            ..run[0]
        });
    }
    (faces, face_of)
}

/// Connected components by union-find. They are numbered from 0, and each item gets the number of its own.
fn components(count: usize, links: impl Iterator<Item = [u32; 2]>) -> Vec<u32> {
    let mut parents: Vec<u32> = (0..count as u32).collect();
    for link in links {
        let [one, other] = link.map(|mut item| {
            while parents[item as usize] != item {
                parents[item as usize] = parents[parents[item as usize] as usize];
                item = parents[item as usize];
            }
            item
        });
        parents[one.max(other) as usize] = one.min(other);
    }
    // A parent comes before its children, so it already has its number.
    let mut numbers = 0..;
    for item in 0..count {
        let parent = parents[item] as usize;
        parents[item] = if parent == item { numbers.next().unwrap_or(0) } else { parents[parent] };
    }
    parents
}
