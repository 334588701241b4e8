//! Feature IDs: names for a core's corners, edges and faces that stay the same from frame to frame.

pub(crate) type CornerId = u16;

/// Stands for a point on a cylinder, which has no corners.
pub(super) const NO_CORNER: CornerId = CornerId::MAX;

/// A corner, named twice, or the two ends of an edge in ascending order.
pub(crate) type Feature = [CornerId; 2];

/// The inside of a face.
pub(crate) const FACE: Feature = [CornerId::MAX; 2];
