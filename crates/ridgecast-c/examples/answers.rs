//! Prints the engine's own answers to the calls of `c/tests/answers.c` and `js/tests/bits.test.js`, which must print the same bits.

use ridgecast::*;

fn show(label: &str, rows: &[&[f64]]) {
    let bits = rows.concat().into_iter().map(|number| format!(" {:016x}", number.to_bits()));
    println!("{label}{}", bits.collect::<String>());
}

fn show_hash(label: &str, values: &[f32]) {
    let bytes = values.iter().flat_map(|value| value.to_le_bytes());
    let hash = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    });
    println!("{label} {hash:016x}");
}

fn show_at(label: &str, number: f64, [first, second]: [Vec3; 2], part: Part) {
    let or_none = |index: Option<usize>| index.map_or(-1.0, |index| index as f64);
    let indices = [
        part.instance().map(InstanceId::index),
        part.triangle(),
        part.object().map(ObjectId::rule),
    ];
    let cells = [part.cell(), part.object().map(ObjectId::cell)].map(Option::unwrap_or_default);
    let cells = cells.map(|cell| cell.map(|at| at as f64));
    show(
        label,
        &[
            &[number],
            &first.to_array(),
            &second.to_array(),
            &indices.map(or_none),
            cells.as_flattened(),
        ],
    );
}

fn show_contacts(manifolds: &[Manifold]) {
    for manifold in manifolds {
        for contact in manifold.contacts() {
            show_at("contact", contact.depth, contact.points, contact.part);
            show("normal", &[&manifold.normal.to_array()]);
        }
    }
}

fn show_chunk(built: &BuiltChunk) {
    let (mesh, collider) = (&built.mesh, &built.collider);
    let numbers = [built.error, collider.spacing, collider.range[1].into()];
    show("chunk", &[&mesh.origin.to_array(), &collider.centre.to_array(), &numbers]);
    let colours: Vec<_> = built.surface.iter().flat_map(|point| point.colour).collect();
    let weights =
        built.surface.iter().flat_map(|point| Material::ALL.iter().map(|&one| point.weight(one)));
    let triangles: Vec<_> =
        mesh.triangles.as_flattened().iter().copied().map(f32::from_bits).collect();
    for values in [
        mesh.positions.as_flattened(),
        mesh.normals.as_flattened(),
        mesh.uvs.as_flattened(),
        &built.morph_heights,
        built.morph_normals.as_flattened(),
        &collider.heights,
        &colours,
        &weights.collect::<Vec<_>>(),
        &triangles,
    ] {
        show_hash("array", values);
    }
}

/// Every query, around a point on the surface.
fn ask(geometry: &dyn Geometry, at: Vec3, options: &QueryOptions<'_>) -> Result<(), Error> {
    let shape = Convex::cuboid([0.5, 0.7, 0.9])?;
    for index in 0..40 {
        let direction = [f64::from(index % 7 - 3) / 16.0, f64::from(index / 7 - 3) / 32.0, -1.0];
        let ray = Ray::new(at + Vec3::Z * 30.0, direction)?
            .with_max_distance(f64::from(10 + 2 * index))?;
        let Some(hit) = geometry.cast_ray_with(&ray, options) else {
            println!("miss");
            continue;
        };
        show_at("hit", hit.distance, [hit.point, hit.normal], hit.part);
        show("spawn", &[&hit.barycentric(), &hit.spawn(Vec3::Z)?.origin().to_array()]);
        let mut crossings = Vec::new();
        geometry.cast_ray_all_with(&ray, options, &mut crossings);
        for crossing in crossings {
            println!("{:?}", crossing.kind());
            show("crossing", &[&[crossing.hit.distance]]);
        }
    }
    let above = at + Vec3::Z * 4.0;
    let closest = geometry.closest_point_with(above, options)?.expect("there is a surface");
    show_at("closest", closest.distance, [closest.point; 2], closest.part);
    let below = at + Vec3::Z * -0.25;
    let signed = geometry.signed_distance_with(below, options)?.expect("there is a surface");
    show_at("signed", signed.distance, [signed.point, signed.gradient], signed.part);

    let pose = Pose::from_quaternion([0.1, 0.2, 0.3, 0.9], at)?;
    let (placed, mut manifolds) = (shape.at(pose).with_margin(0.125)?, Vec::new());
    println!(
        "{} {}",
        geometry.contains_with(below, options)?,
        geometry.overlaps_with(&placed, options)
    );
    geometry.contacts_with(&placed, options, &mut manifolds);
    show_contacts(&manifolds);
    let raised = pose.with_translation(above)?;
    let straight = shape.at(raised).with_margin(0.125)?.moving([0.25, 0.0, -20.0])?;
    for sweep in [straight, straight.turning([0.0, 200.0, 0.0])?] {
        let impact = geometry.sweep_with(&sweep, options).expect("it falls on the surface");
        show_at("impact", impact.fraction, [impact.point, impact.normal], impact.part);
    }
    let apart = distance(geometry, &Pose::IDENTITY, &shape, &raised)?.expect("neither is empty");
    show_at("distance", apart.distance, apart.points, apart.parts[0]);
    println!("{}", intersects(geometry, &Pose::IDENTITY, &shape, &pose)?);
    Ok(())
}

fn main() -> Result<(), Error> {
    let everything = &QueryOptions::default();
    let mut terrain = Terrain::new(Recipe::of_landscape(Landscape::Continent, 7))?;
    let (region, centre) = (Region::new([-3, 2], [33, 21]), [100.0, 90.0]);
    for &map in SurfaceMap::ALL {
        show_hash(map.name(), &terrain.surface()?.map(map, region)?);
    }
    for edit in [
        Edit::raise(centre, 50.0, 4.0)?,
        Edit::lower(centre, 40.0, 3.0)?,
        Edit::flatten(centre, 15.0, 80.0, 25.0)?,
        Edit::crater(centre, 30.0, 2.0)?,
        Edit::stamp(Region::new([20, 3], [3, 2]), vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0])?,
        Edit::hole([250.0, 150.0], 11.0)?,
    ] {
        let changed = terrain.edit(&edit)?.expect("each edit moves samples");
        println!("changed {:?} {:?}", changed.origin(), changed.size());
    }
    show_hash("heights", &terrain.heights(region)?);
    let on_ground = Vec3::new(103.0, 92.0, terrain.height_at([103.0, 92.0]).expect("no hole"));
    show(
        "ground",
        &[&on_ground.to_array(), &terrain.normal_at([103.0, 92.0]).expect("no hole").to_array()],
    );
    ask(&terrain, on_ground, everything)?;
    ask(&terrain.bake(region)?, on_ground, everything)?;

    let objects = terrain.objects([40, 40])?;
    for object in &objects {
        println!("{} {:?}", terrain.recipe().scatter[object.id.rule()].kind, object.id.cell());
        show("object", &[&object.position.to_array(), &[object.yaw, object.scale]]);
    }
    let mut forest = Forest::new(terrain.clone())?;
    ask(&forest, objects[0].position, everything)?;
    forest.remove_object(objects[0].id)?;
    ask(&forest, objects[0].position, everything)?;

    let chunk = Chunk::new([-1, 2], 8, 1)?.with_up(UpAxis::Y);
    let mut built = terrain.build_chunk(&chunk)?;
    built.surface = terrain.surface()?.chunk(&chunk)?;
    show_chunk(&built);
    let mut options = StreamerOptions::default();
    (options.cells, options.levels, options.workers, options.has_surface) = (8, 2, 0, true);
    (options.tolerance, options.reach) = (Tolerance::Metres(0.5), Some(100.0));
    let mut streamer = Streamer::new(options)?;
    for viewer in [on_ground, on_ground + Vec3::X * -400.0] {
        let update = streamer.settle(&terrain, viewer)?;
        println!("{} dropped, {} added", update.dropped.len(), update.added.len());
        let keys = update.dropped.iter().map(|chunk| (chunk.level(), chunk.region()));
        keys.for_each(|(level, region)| println!("{level} {:?}", region.origin()));
        update.added.iter().for_each(show_chunk);
    }

    let corners = [[-9.0, -9.0, 0.0], [9.0, -9.0, 1.0], [0.0, 9.0, -1.0], [0.0, 0.0, -9.0]];
    let mesh = Mesh::new(&corners, &[[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]])?;
    ask(&mesh, Vec3::ZERO, everything)?;
    ask(&Convex::hull(&corners)?, Vec3::ZERO, everything)?;
    ask(&Convex::cylinder(2.0, 0.5)?, Vec3::Z * 0.5, everything)?;

    let (mut scene, mut collisions) = (Scene::with_margin(0.125)?, Collisions::default());
    let ball = scene.update(|scene| {
        let (floor, sphere) =
            (scene.add_geometry(mesh)?, scene.add_geometry(Convex::sphere(1.0)?)?);
        scene.insert(Instance::fixed(floor, Pose::IDENTITY).scaled_by_axis([2.0, 3.0, 1.0]))?;
        let ball = Instance::moving(sphere, Pose::at([0.0, 0.0, 0.5])?);
        scene.insert(ball.on_layers(2).in_group(5).in_environment(3))
    })?;
    for options in [
        *everything,
        everything.on_layers(1),
        everything.excluding_group(5),
        everything.in_environment(4),
    ] {
        ask(&scene, Vec3::ZERO, &options)?;
    }
    for height in [0.75, 0.5, 9.0] {
        scene.update(|scene| scene.set_pose(ball, Pose::at([0.0, 0.0, height])?))?;
        scene.collide(&mut collisions);
        println!(
            "{} pairs, {} began, {} ended",
            collisions.len(),
            collisions.began().len(),
            collisions.ended().len()
        );
        collisions.iter().for_each(|collision| show_contacts(collision.manifolds));
    }

    let capsule = Convex::capsule(0.4, 0.5)?;
    let mut options = CharacterOptions::for_shape(&capsule);
    (options.skin, options.max_slope) = (0.03, 10.0);
    let mut walker = Character::with_options(capsule, options)?;
    let mut pose = Pose::at(on_ground + Vec3::Z * 1.5)?;
    for _ in 0..100 {
        let moved = walker.move_and_slide(&terrain, pose, [0.25, 0.0, -0.25])?;
        pose = moved.pose;
        let normals = [moved.ground.map(|ground| ground.normal), moved.wall];
        let [ground, wall] = normals.map(|normal| normal.unwrap_or_default().to_array());
        println!("{} {}", moved.ground.is_some(), moved.wall.is_some());
        show("moved", &[&pose.translation().to_array(), &ground, &wall]);
    }
    let crouched = walker.change_shape_with(&terrain, pose, Convex::sphere(0.25)?, everything)?;
    show("crouched", &[&crouched.expect("a smaller shape fits").translation().to_array()]);
    Ok(())
}
