//! Converts an image's pixels to heights, from grey or from an RGB encoding such as Terrarium.

use crate::error::Fault;
use crate::read_options::Encoding;

#[derive(Clone, Copy)]
pub(super) struct Pixels {
    is_rgb: bool,
    has_alpha: bool,
    /// How far the channels of a grey pixel may differ. Image editors leave them a level or two
    /// apart.
    tolerance: f64,
    encoding: Option<Encoding>,
}

impl Pixels {
    /// `white` is a channel's highest value, or zero for floats.
    pub fn new(
        is_rgb: bool,
        has_alpha: bool,
        white: f64,
        encoding: Option<Encoding>,
    ) -> Result<Self, Fault> {
        let encoding = encoding.filter(|_| is_rgb);
        if let Some(encoding) = encoding.filter(|_| white != 255.0) {
            let name = encoding.name();
            return Err(Fault::new(format!(
                "{name} needs 8 bits a channel, which this image does not have; drop --encoding"
            )));
        }
        Ok(Self { is_rgb, has_alpha, tolerance: 2.0 * white / 255.0, encoding })
    }

    pub fn channels(&self) -> usize {
        1 + 2 * usize::from(self.is_rgb) + usize::from(self.has_alpha)
    }

    pub fn warning(&self, asked: Option<Encoding>) -> Option<String> {
        (asked != self.encoding)
            .then(|| "the image is grey, so --encoding changes nothing".to_owned())
    }

    /// The height of one pixel: NaN if it is transparent, and `None` if it is coloured and there is
    /// no encoding.
    #[inline]
    pub fn height(&self, channel: impl Fn(usize) -> f64) -> Option<f64> {
        let first = channel(0);
        if self.has_alpha && channel(self.channels() - 1) == 0.0 {
            Some(f64::NAN)
        } else if let Some(encoding) = self.encoding {
            Some(encoding.height([first, channel(1), channel(2)]))
        } else {
            let is_coloured =
                self.is_rgb && (1..3).any(|other| (channel(other) - first).abs() > self.tolerance);
            (!is_coloured).then_some(first)
        }
    }
}

pub(super) fn coloured(row: usize, column: usize) -> Fault {
    Fault::new(format!(
        "the pixel in row {row}, column {column} is coloured, so its height is not known; pass --encoding terrain-rgb or --encoding terrarium, or export a grey image"
    ))
}
