//! A thousand balls bounce down a valley. Ridgecast finds the contacts; the few lines of physics are
//! the example's own. It writes `balls.png`, an animation that any web browser plays.
//!
//! `cargo run --release --example balls`

use ridgecast::{
    Collisions, Convex, HeightField, Instance, InstanceId, Landscape, Pose, Recipe, Scene, Terrain,
    Vec3,
};
use ridgecast_sight::{Pixels, RenderOptions, View, render};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const BALLS: usize = 1000;
const RADIUS: f64 = 0.85;
const BOUNCINESS: f64 = 0.6;
const GRAVITY: Vec3 = Vec3::new(0.0, 0.0, -9.81);

const PICTURES: u32 = 132;
const PICTURES_PER_SECOND: u16 = 12;
const STEPS_PER_PICTURE: u16 = 10;
const SECONDS_PER_STEP: f64 = 1.0 / (PICTURES_PER_SECOND * STEPS_PER_PICTURE) as f64;
const SIZE: [usize; 2] = [640, 360];

struct Ball {
    id: InstanceId,
    position: Vec3,
    velocity: Vec3,
}

fn main() -> Outcome<()> {
    let (mut scene, mut balls) = set_up()?;
    let mut collisions = Collisions::default();
    let mut options = RenderOptions::default();
    (options.image_size, options.samples, options.sun) = (Some(SIZE), 2, Some([235.0, 52.0]));
    options.view = Some(View::From {
        camera: Vec3::new(84.0, -120.0, 165.0),
        look_at: Some(Vec3::new(64.0, 62.0, 28.0)),
    });

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, SIZE[0] as u32, SIZE[1] as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_animated(PICTURES, 0)?;
    encoder.set_frame_delay(1, PICTURES_PER_SECOND)?;
    encoder.set_blend_op(png::BlendOp::Over)?;
    encoder.set_filter(png::Filter::NoFilter);
    let (mut animation, mut shown) = (encoder.write_header()?, Vec::new());
    for picture in 1..=PICTURES {
        for _ in 0..STEPS_PER_PICTURE {
            step(&mut scene, &mut balls, &mut collisions)?;
        }
        if let Pixels::Colour(pixels) = render(&scene, &options, &|_| {})?.pixels {
            // Pixels that have not changed are left transparent, which keeps the file small.
            let changes =
                pixels.iter().enumerate().flat_map(|(at, pixel @ &[red, green, blue])| {
                    if shown.get(at) == Some(pixel) { [0; 4] } else { [red, green, blue, 255] }
                });
            animation.write_image_data(&changes.collect::<Vec<u8>>())?;
            shown = pixels;
        }
        if picture % 12 == 0 {
            println!("{picture} of {PICTURES} pictures; {} pairs touch", collisions.len());
        }
    }
    animation.finish()?;
    std::fs::write("balls.png", file)?;
    println!("wrote balls.png");
    Ok(())
}

/// Rough ground, bent into a trough that winds down toward the south and ends in a bowl.
fn valley() -> Outcome<HeightField> {
    const SIDE: usize = 129;
    let mut recipe = Recipe::of_landscape(Landscape::Fractal, 4);
    (recipe.feature_size, recipe.relief, recipe.roughness) = (32, 3.0, 0.55);
    let mut heights = Terrain::new(recipe)?.bake([SIDE; 2])?.heights().to_vec();
    for (index, height) in heights.iter_mut().enumerate() {
        let (x, y) = ((index % SIDE) as f32, (SIDE - 1 - index / SIDE) as f32);
        let aside = x - 64.0 - 9.0 * (y / 17.0).sin();
        *height += 0.42 * (y - 42.0).hypot(7.0) + 30.0 * (1.0 - (-aside * aside / 1100.0).exp());
    }
    Ok(HeightField::new(heights, [SIDE; 2], 1.0)?)
}

fn set_up() -> Outcome<(Scene, Vec<Ball>)> {
    let (ground, mut scene) = (valley()?, Scene::new()?);
    let balls = scene.update(|scene| {
        let (ground, sphere) =
            (scene.add_geometry(ground)?, scene.add_geometry(Convex::sphere(RADIUS)?)?);
        // The balls come first, so that an instance's index is its ball's.
        let balls = (0..BALLS).map(|index| {
            let place = Vec3::from([index % 20, index / 20 % 10, index / 200].map(|at| at as f64));
            let position = Vec3::new(47.0, 100.0, 50.0) + place * 1.9;
            let id = scene.insert(Instance::moving(sphere, Pose::at(position)?))?;
            Ok(Ball { id, position, velocity: Vec3::new((index as f64).sin(), -2.0, 0.0) })
        });
        let balls = balls.collect::<Result<_, _>>()?;
        scene.insert(Instance::fixed(ground, Pose::IDENTITY))?;
        Ok(balls)
    })?;
    Ok((scene, balls))
}

fn step(scene: &mut Scene, balls: &mut [Ball], collisions: &mut Collisions) -> Outcome<()> {
    scene.update(|scene| {
        balls.iter_mut().try_for_each(|ball| {
            ball.velocity = ball.velocity * 0.9975 + GRAVITY * SECONDS_PER_STEP;
            ball.position = ball.position + ball.velocity * SECONDS_PER_STEP;
            scene.set_pose(ball.id, Pose::at(ball.position)?)
        })
    })?;
    scene.collide(collisions);
    for collision in collisions.iter() {
        let [first, second] = collision.instances.map(InstanceId::index);
        for manifold in collision.manifolds {
            // The normal points from the first toward the second. The ground takes no share.
            let (normal, share) = (manifold.normal, if second < BALLS { 0.5 } else { 1.0 });
            let other_velocity = balls.get(second).map_or(Vec3::ZERO, |ball| ball.velocity);
            let closing = (balls[first].velocity - other_velocity).dot(normal).max(0.0);
            for (index, direction) in [(first, -normal), (second, normal)] {
                if let Some(ball) = balls.get_mut(index) {
                    ball.position = ball.position + direction * (share * manifold.deepest().depth);
                    ball.velocity =
                        ball.velocity + direction * (share * closing * (1.0 + BOUNCINESS));
                }
            }
        }
    }
    Ok(())
}
