//! What a glTF holds beside positions and triangles.

#[derive(Clone, Copy, Default)]
pub(crate) struct Finish<'a> {
    /// Adds vertex normals, without which viewers shade the mesh flat.
    pub is_smooth: bool,
    pub drape: Option<&'a Drape>,
    /// A reflectance in linear RGB for each vertex.
    pub colours: Option<&'a [[f32; 3]]>,
}

/// A texture that is projected onto a mesh from above.
pub(crate) struct Drape {
    pub png: Vec<u8>,
    /// Width and height, in texels.
    pub size: [usize; 2],
    /// Where the centre of the south-west texel lies.
    pub south_west: [f64; 2],
    /// The metres from there to the centre of the north-east one.
    pub extent: [f64; 2],
}

impl Drape {
    /// A vertex's texture coordinates, which count from the image's top left corner.
    pub(super) fn uv(&self, vertex: [f64; 3]) -> [f32; 2] {
        let [east, north] = [0, 1].map(|axis| {
            let (share, texels) = (
                (vertex[axis] - self.south_west[axis]) / self.extent[axis],
                self.size[axis] as f64,
            );
            (0.5 + share * (texels - 1.0)) / texels
        });
        [east as f32, (1.0 - north) as f32]
    }
}
