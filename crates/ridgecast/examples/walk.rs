//! A capsule walks a kilometre over generated hills.
//!
//! `cargo run --release --example walk`

use ridgecast::{Character, Convex, Geometry, Landscape, Pose, Recipe, Terrain, Vec3};

const FRAMES_PER_SECOND: f64 = 60.0;
const METRES_PER_SECOND: f64 = 5.0;
const GRAVITY: f64 = 9.81;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut recipe = Recipe::of_landscape(Landscape::Fractal, 7);
    (recipe.cell_size, recipe.feature_size, recipe.relief, recipe.roughness) =
        (1.0, 256, 20.0, 0.53);
    let ground = Terrain::new(recipe)?.bake([1025, 513])?;

    let capsule = Convex::capsule(0.4, 0.5)?;
    let mut walker = Character::new(capsule.clone())?;
    let height = ground.height_at([20.0, 100.0]).ok_or("the start is off the map")?;
    let start = Vec3::new(20.0, 100.0, height + 1.0);
    let stride = Vec3::new(0.96, 0.28, 0.0) * (METRES_PER_SECOND / FRAMES_PER_SECOND);

    let (mut pose, mut falling_speed) = (Pose::at(start)?, 0.0);
    let (mut sunk, mut snagged, mut airborne) = (0, 0, 0);
    println!("walked, m   height, m   slope, degrees");
    for frame in 1..=12_000 {
        falling_speed += GRAVITY / FRAMES_PER_SECOND;
        let motion = stride - Vec3::Z * (falling_speed / FRAMES_PER_SECOND);
        let moved = walker.move_and_slide(&ground, pose, motion)?;
        if moved.ground.is_some() {
            falling_speed = 0.0;
        }

        let progress = (moved.pose.translation() - pose.translation()).dot(stride.normalize());
        pose = moved.pose;
        sunk += u32::from(ground.overlaps(&capsule.at(pose)));
        snagged += u32::from(progress < 0.999 * stride.length());
        airborne += u32::from(moved.ground.is_none() && frame > 10);
        if let Some(footing) = moved.ground.filter(|_| frame % 1200 == 0) {
            let (way, slope) = (pose.translation() - start, footing.normal.z.acos().to_degrees());
            println!("{:9.1} {:11.1} {slope:16.0}", way.x.hypot(way.y), footing.point.z);
        }
    }
    println!("frames sunk in: {sunk}, snagged: {snagged}, in the air: {airborne}");
    if sunk + snagged + airborne > 0 { Err("the walk was not clean".into()) } else { Ok(()) }
}
