//! Built chunks against the stored map of their place, and a streamer on the move.

use proptest::prelude::*;
use ridgecast::{
    BuiltChunk, Chunk, ChunkUpdate, Edit, Geometry, HeightField, Landscape, Lattice, Mesh, Ray,
    Recipe, Road, Streamer, StreamerOptions, Terrain, Tolerance, UpAxis, Vec3,
};
use std::collections::HashMap;
use std::time::Duration;
use testkit::worlds::{random_world, stepped_world};
use testkit::{Random, seeded};

/// A streamer, and what a game keeps of its chunks.
struct Game {
    streamer: Streamer,
    chunks: HashMap<Chunk, BuiltChunk>,
}

fn options() -> StreamerOptions {
    let mut options = StreamerOptions::default();
    (options.cells, options.levels, options.workers, options.morph_updates) = (8, 5, 0, 3);
    (options.tolerance, options.budget) =
        (Tolerance::Pixels { pixels: 60.0, fov: 90.0, screen: 1000.0 }, Duration::from_secs(60));
    options
}

fn alpine() -> Terrain {
    Terrain::new(Recipe::new(4)).unwrap()
}

fn above(terrain: &Terrain, [x, y]: [f64; 2]) -> Vec3 {
    Vec3::new(x, y, terrain.height_at([x, y]).unwrap() + 2.0)
}

impl Game {
    fn new(options: StreamerOptions, terrain: &Terrain, viewer: Vec3) -> Self {
        let mut game = Self { streamer: Streamer::new(options).unwrap(), chunks: HashMap::new() };
        game.settle(terrain, viewer);
        game
    }

    fn take(&mut self, update: ChunkUpdate) -> usize {
        let count = update.added.len();
        assert!(update.dropped.iter().all(|chunk| self.chunks.remove(chunk).is_some()));
        assert!(
            update.added.into_iter().all(|built| self.chunks.insert(built.chunk, built).is_none())
        );
        assert!(
            self.streamer.chunks().len() == self.chunks.len()
                && self.streamer.chunks().all(|chunk| self.chunks.contains_key(chunk))
        );
        count
    }

    fn update(&mut self, terrain: &Terrain, viewer: Vec3) -> usize {
        let update = self.streamer.update(terrain, viewer).unwrap();
        self.take(update)
    }

    fn settle(&mut self, terrain: &Terrain, viewer: Vec3) -> usize {
        let update = self.streamer.settle(terrain, viewer).unwrap();
        assert!(self.streamer.is_settled());
        self.take(update)
    }

    /// The morphed height of every drawn vertex, by its place in whole metres. Within `reach` of the viewer, each edge must
    /// have one triangle on each side, and all chunks must give a vertex one height.
    fn watertight_heights(&self, viewer: Vec3, reach: f64) -> HashMap<[i64; 2], f32> {
        let (mut heights, mut edges) = (HashMap::new(), HashMap::new());
        for (chunk, built) in &self.chunks {
            let positions: Vec<_> = built.morphed(&self.streamer.morph_weights(chunk)).collect();
            for triangle in &built.mesh.triangles {
                let corners = triangle.map(|at| {
                    let [x, y, z] = positions[at as usize];
                    let place = [
                        built.mesh.origin.x as i64 + x as i64,
                        built.mesh.origin.y as i64 + y as i64,
                    ];
                    assert_eq!(*heights.entry(place).or_insert(z), z, "a crack at {place:?}");
                    place
                });
                assert!(
                    (0..3)
                        .all(|at| edges.insert([corners[at], corners[(at + 1) % 3]], ()).is_none()),
                    "an overlap"
                );
            }
        }
        let is_near = |[x, y]: [i64; 2]| (x as f64 - viewer.x).hypot(y as f64 - viewer.y) < reach;
        assert!(
            edges.keys().all(|&[from, to]| edges.contains_key(&[to, from]) || !is_near(from)),
            "a gap"
        );
        heights
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn no_sample_lies_farther_from_a_chunk_than_its_error(seed: u64) {
        let mut random = Random::new(seed);
        let (terrain, place) = if random.chance(0.5) { stepped_world(seed) } else { random_world(seed) };
        let (level, cell) = (random.integer(0..=4) as u32, terrain.lattice().cell_size()[0]);
        let chunk = Chunk::new(place.map(|at| at >> (level + 2)), 4, level).unwrap();
        let chunk = chunk.stitched(|_| level + u32::from(random.chance(0.3))).unwrap();
        let (built, truth) = (terrain.build_chunk(&chunk).unwrap(), terrain.heights(chunk.region()).unwrap());
        prop_assert_eq!(&built.mesh, &terrain.chunk(&chunk).unwrap());
        prop_assume!(!built.mesh.triangles.is_empty() && built.collider.heights.iter().all(|height| !height.is_nan()));
        let (drawn, side) = (Mesh::new(&built.mesh.positions, &built.mesh.triangles).unwrap(), chunk.region().size()[0]);
        let (top, mut worst) = (drawn.bounds().unwrap().max().z + cell, 0.0_f64);
        for (at, &height) in truth.iter().enumerate() {
            let start = [(at % side) as f64 * cell, (side - 1 - at / side) as f64 * cell, top];
            if let Some(hit) = drawn.cast_ray(&Ray::new(start, -Vec3::Z).unwrap()) {
                worst = worst.max((hit.point.z - f64::from(height)).abs());
            }
        }
        // The mesh's positions are rounded to f32.
        let slack = 1e-5 * (drawn.bounds().unwrap().size().length() + top.abs());
        prop_assert!(worst <= built.error + slack, "{} past {}", worst, built.error);
    }
}

#[test]
fn the_error_is_within_a_small_factor_of_the_true_one() {
    for &landscape in Landscape::ALL {
        let terrain = Terrain::new(Recipe::of_landscape(landscape, 2)).unwrap();
        for level in [2, 3, 5] {
            let chunk = Chunk::new([0, 0], 16, level).unwrap();
            let (built, truth) =
                (terrain.build_chunk(&chunk).unwrap(), terrain.bake(chunk.region()).unwrap());
            let coarse =
                HeightField::new(built.collider.heights, [17, 17], built.collider.spacing).unwrap();
            let places = (0..=16 << level).flat_map(|y| {
                (0..=16 << level).map(move |x| [x, y].map(|at| f64::from(at) * 10.0))
            });
            let worst = places
                .map(|at| (truth.height_at(at).unwrap() - coarse.height_at(at).unwrap()).abs())
                .fold(0.0, f64::max);
            assert!(
                worst <= built.error + 1e-6
                    && built.error <= worst * if level == 2 { 1.0001 } else { 6.0 }
            );
        }
    }
}

#[test]
fn morph_targets_lie_on_the_coarser_chunk_and_the_collider_on_the_ground() {
    let terrain = alpine();
    let fine =
        terrain.build_chunk(&Chunk::new([-1, 2], 16, 0).unwrap().with_up(UpAxis::Y)).unwrap();
    let coarse = terrain.build_chunk(&Chunk::new([-1, 1], 16, 1).unwrap()).unwrap().collider;
    let corner = [coarse.centre.x, coarse.centre.y].map(|at| at - 8.0 * coarse.spacing);
    let coarse =
        HeightField::new(coarse.heights, [17, 17], Lattice::new(corner, [coarse.spacing; 2]))
            .unwrap();
    let grid = &fine.collider;
    for (at, [x, height, z]) in fine.morphed(&[[1.0; 3]; 3]).enumerate() {
        let place = [fine.mesh.origin.x + f64::from(x), -(fine.mesh.origin.z + f64::from(z))];
        assert!((coarse.height_at(place).unwrap() - f64::from(height)).abs() < 1e-3);
        let [x, z] =
            [at % grid.side, at / grid.side].map(|along| (along as f64 - 8.0) * grid.spacing);
        assert_eq!(
            terrain.height_at([grid.centre.x + x, -(grid.centre.z + z)]),
            Some(grid.heights[at].into())
        );
    }
}

#[test]
fn a_settled_streamer_meets_its_tolerance_on_any_number_of_threads() {
    let (terrain, mut threaded) = (alpine(), options());
    let viewer = above(&terrain, [300.0, -200.0]);
    threaded.workers = 2;
    let mut game = Game::new(options(), &terrain, viewer);
    assert!(
        game.chunks == Game::new(threaded, &terrain, viewer).chunks
            && game.update(&terrain, viewer) == 0
    );
    game.watertight_heights(viewer, 1280.0);
    for chunk in game.chunks.keys() {
        let alone = Chunk::new(
            chunk.region().origin().map(|at| at >> (3 + chunk.level())),
            8,
            chunk.level(),
        )
        .unwrap();
        let built = terrain.build_chunk(&alone).unwrap();
        let nearest = built
            .mesh
            .positions
            .iter()
            .map(|&at| (built.mesh.origin + at.into() - viewer).length())
            .fold(f64::INFINITY, f64::min);
        assert!(built.error <= 0.12 * nearest, "{} m at {nearest} m", built.error);
    }
    assert!([0, 2].iter().all(|&level| game.chunks.keys().any(|chunk| chunk.level() == level)));

    let mut in_metres = options();
    (in_metres.tolerance, in_metres.reach) = (Tolerance::Metres(0.0), Some(200.0));
    assert!(Game::new(in_metres, &terrain, viewer).chunks.keys().all(|chunk| chunk.level() == 0));
    (in_metres.max_chunks, in_metres.reach) = (60, None);
    assert!((20..=80).contains(&Game::new(in_metres, &terrain, viewer).chunks.len()));
}

#[test]
fn on_the_move_nothing_cracks_or_pops_and_the_count_stays_flat() {
    let (terrain, mut options) = (alpine(), options());
    options.morph_updates = 8;
    let mut viewer = above(&terrain, [0.0, 0.0]);
    let mut game = Game::new(options, &terrain, viewer);
    let (first_count, mut before, mut added) =
        (game.chunks.len(), game.watertight_heights(viewer, 1000.0), 0);
    for frame in 0..120 {
        viewer = above(&terrain, [f64::from(frame) * 9.0, f64::from(frame) * -4.0]);
        added += game.update(&terrain, viewer);
        let (now, worst) = (
            game.watertight_heights(viewer, 1000.0),
            game.chunks.values().map(|built| {
                built
                    .morph_heights
                    .iter()
                    .zip(&built.mesh.positions)
                    .map(|(target, own)| (target - own[2]).abs())
                    .fold(0.0, f32::max)
            }),
        );
        let most = worst.fold(0.0, f32::max) / 8.0 * 1.5;
        assert!(
            now.iter().all(|(place, height)| before
                .get(place)
                .is_none_or(|earlier| (height - earlier).abs() <= most)),
            "frame {frame}"
        );
        assert!(game.chunks.len() < 3 * first_count);
        before = now;
    }
    assert!(added > 100, "{added}");

    // A teleport leaves nothing behind.
    let far = above(&terrain, [1e7, 1e7]);
    game.settle(&terrain, far);
    assert!(game.chunks.keys().all(|chunk| chunk.region().origin()[0] > 900_000));
    game.watertight_heights(far, 1280.0);
}

#[test]
fn edits_and_steps_rebuild_the_chunks_that_they_touch_and_no_others() {
    let (mut terrain, mut options) = (alpine(), options());
    (options.has_surface, options.workers, options.prefetch) = (true, 1, 100.0);
    let (viewer, mut random) = (above(&terrain, [0.0, 0.0]), Random::new(1));
    let mut game = Game::new(options, &terrain, viewer);
    assert!(terrain.cache_bytes() > 4 * 300_000);
    for round in 0..6 {
        let [x, y] = [(); 2].map(|()| random.real(-600.0..600.0));
        match round {
            3 => terrain.add_step(Road::new([[x, y], [x + 90.0, y]], 2.0)),
            _ => terrain.edit(&Edit::crater([x, y], 25.0, 4.0).unwrap()),
        }
        .unwrap();
        // This leaves chunks under way, for ground that the next edit changes.
        let added = game.update(&terrain, viewer)
            + if round % 2 == 1 { game.settle(&terrain, viewer) } else { 0 };
        assert!(added < game.chunks.len() / 2);
    }
    for (chunk, built) in &game.chunks {
        let mut expected = terrain.build_chunk(chunk).unwrap();
        expected.surface = terrain.surface().unwrap().chunk(chunk).unwrap();
        assert_eq!(format!("{built:?}"), format!("{expected:?}"));
    }
    let other = Terrain::new(Recipe::new(5)).unwrap();
    game.settle(&other, viewer);
    assert!(game.chunks.iter().all(|(chunk, built)| built.mesh == other.chunk(chunk).unwrap()));
}

#[test]
fn a_budget_of_zero_builds_one_chunk_in_each_update() {
    let (terrain, mut options) = (alpine(), options());
    (options.budget, options.levels, options.reach) = (Duration::ZERO, 1, Some(1.0));
    let mut streamer = Streamer::new(options).unwrap();
    let added: Vec<_> =
        (0..5).map(|_| streamer.update(&terrain, Vec3::ZERO).unwrap().added.len()).collect();
    assert_eq!(added, [0, 0, 0, 4, 0]);
}

#[test]
fn bad_options_and_viewers_are_refused() {
    let refusal = |change: &dyn Fn(&mut StreamerOptions), viewer: [f64; 3]| {
        let mut options = options();
        change(&mut options);
        Streamer::new(options)
            .and_then(|mut streamer| streamer.update(&alpine(), viewer))
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(&|options| options.cells = 12, [0.0; 3]).contains("power of two"));
    assert!(refusal(&|options| options.levels = 0, [0.0; 3]).contains("levels is 0"));
    assert!(
        refusal(&|options| options.reach = Some(1e9), [0.0; 3]).contains("the limit is 40960 m")
    );
    assert!(
        refusal(&|options| options.tolerance = Tolerance::Metres(-1.0), [0.0; 3])
            .contains("tolerance is -1")
    );
    assert!(refusal(&|_| {}, [f64::NAN; 3]).contains("viewer is [NaN"));
}
