//! SHA-256 digests that tie a recipe to its guide, and edits to their recipe. What goes into a
//! digest must never change, or stored files would no longer match.

use ridgecast::{Continent, Curve, Guide, Recipe};
use sha2::{Digest, Sha256};

/// Hashes only the guide's size and heights, so the same map in another format still matches.
/// Adding zero turns -0 into 0.
pub(super) fn of_guide(guide: &Guide) -> String {
    of_heights(guide.size(), guide.heights())
}

pub(super) fn of_heights(size: [usize; 2], heights: &[f32]) -> String {
    let mut hash = Sha256::new();
    size.into_iter().for_each(|side| hash.update((side as u64).to_le_bytes()));
    for run in heights.chunks(1 << 12) {
        hash.update(
            run.iter().flat_map(|height| (height + 0.0).to_le_bytes()).collect::<Vec<u8>>(),
        );
    }
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Hashes every setting that affects the heights. The cell size and the position do not. Steps are left out, so
/// that a recipe with edits can still gain some: its edits lie on top of them.
pub(super) fn of_recipe(recipe: &Recipe) -> [u8; 32] {
    let mut hash = Sha256::new();
    let mut feed = |name: &str, words: &[u64]| {
        hash.update(name);
        [words.len() as u64].iter().chain(words).for_each(|word| hash.update(word.to_le_bytes()));
    };
    let bits =
        |numbers: &[f64]| numbers.iter().map(|number| (number + 0.0).to_bits()).collect::<Vec<_>>();
    let curve = |curve: &Curve| bits(&[&[curve.rounding], curve.points.as_flattened()].concat());
    feed(recipe.style.name(), &[recipe.seed, recipe.feature_size, recipe.level_of_detail.into()]);
    feed("displacement", &bits(&[recipe.relief, recipe.roughness]));
    recipe.corners.inspect(|&corners| feed("corners", &bits(&<[f64; 4]>::from(corners))));
    recipe.period.inspect(|period| feed("period", period));
    recipe.guide.as_ref().inspect(|guide| feed(&of_guide(guide), &[]));
    recipe.curve.as_ref().inspect(|last| feed("curve", &curve(last)));
    if let Some(Continent { sea_share, mountains, wetness, detail, scale, .. }) = recipe.continent {
        feed("continent", &bits(&[sea_share, mountains, wetness, detail.into(), scale]));
    }
    if let Some(erosion) = &recipe.erosion {
        feed(
            "strengths",
            &bits(&[
                erosion.first_level.into(),
                erosion.gullies,
                erosion.noise,
                erosion.crags,
                erosion.rate,
            ]),
        );
        feed(
            "slopes",
            &bits(&[
                erosion.lowland_slope,
                erosion.highland_slope,
                erosion.highland_height,
                erosion.first_share,
            ]),
        );
        feed("base curve", &curve(&erosion.base_curve));
    }
    hash.finalize().into()
}
