//! The dynamic tree against lists of boxes.

use proptest::prelude::*;
use ridgecast::internals::testing::SimdPath;
use ridgecast::{Aabb, DynamicTree, Proxy, Ray, Vec3, Volume};
use testkit::{Random, seeded};

fn cube(centre: Vec3, half: f64) -> Aabb {
    Aabb::new(centre - Vec3::new(half, half, half), centre + Vec3::new(half, half, half)).unwrap()
}

fn is_balanced(tree: &DynamicTree) -> bool {
    3usize.pow(tree.depth() as u32 - 1) <= 3 * tree.len().max(1)
}

/// Gives every frame's pairs in the tree's own order.
fn churn(seed: u64) -> Vec<Vec<[Proxy; 2]>> {
    let mut random = Random::new(seed);
    let (scale, far) = (random.pick(&[1e-4, 1.0, 1e4]), random.pick(&[0.0, 0.0, 1e9]));
    let (mut tree, mut boxes) = (DynamicTree::new().unwrap(), Vec::<(Proxy, Aabb)>::new());
    let any_box = |random: &mut Random| {
        let place = (random.direction() * random.real(0.0..8.0))
            .to_array()
            .map(|at| (at * 2.0).round() / 2.0);
        cube(
            (Vec3::from(place) + Vec3::X * far) * scale,
            scale * random.pick(&[0.0, 0.25, 0.25, 0.5, 0.5, 0.7, 4.0]),
        )
    };
    let frames = (0..25).map(|_| {
        let fresh: Vec<_> =
            (0..random.pick(&[0, 3, 20, 150])).map(|_| any_box(&mut random)).collect();
        let proxies = match random.chance(0.5) {
            true => tree.insert_many(&fresh).unwrap(),
            false => fresh.iter().map(|&bounds| tree.insert(bounds).unwrap()).collect(),
        };
        boxes.extend(proxies.into_iter().zip(fresh));
        let (leaving, moving, stride) = (
            random.pick(&[0.0, 0.05, 0.3, 0.97]),
            random.pick(&[0.0, 0.1, 1.0]),
            random.pick(&[0.01, 0.1, 3.0]),
        );
        boxes
            .retain(|&(proxy, bounds)| !random.chance(leaving) || tree.remove(proxy) != Ok(bounds));
        let mut moves = Vec::new();
        for (proxy, bounds) in &mut boxes {
            if random.chance(moving) {
                *bounds = cube(
                    bounds.centre() + random.direction() * stride * scale,
                    bounds.size().x * random.pick(&[0.5, 0.5, 0.55, 0.1]),
                );
                moves.push((*proxy, *bounds));
            }
        }
        match random.chance(0.7) {
            true => tree.move_many(moves).unwrap(),
            false => moves.iter().for_each(|&(proxy, bounds)| tree.move_to(proxy, bounds).unwrap()),
        }
        boxes.sort_by_key(|&(proxy, _)| proxy);
        assert!(tree.iter().eq(boxes.iter().copied()) && is_balanced(&tree));
        let [probe, target] = [(); 2].map(|()| any_box(&mut random));
        check_queries(
            &tree,
            &boxes,
            &probe,
            &Ray::new(probe.centre(), target.centre() - probe.centre() + Vec3::Z * 0.3 * scale)
                .unwrap(),
        );
        let mut pairs = Vec::new();
        if random.chance(0.8) {
            tree.pairs(&mut pairs);
            check_pairs(&boxes, pairs.clone());
        }
        pairs
    });
    frames.collect()
}

fn check_pairs(boxes: &[(Proxy, Aabb)], mut pairs: Vec<[Proxy; 2]>) {
    let all = boxes
        .iter()
        .enumerate()
        .flat_map(|(place, one)| boxes[place + 1..].iter().map(move |other| (one, other)));
    pairs.sort();
    assert!(
        all.filter(|(one, other)| one.1.overlaps(&other.1))
            .map(|(one, other)| [one.0, other.0])
            .eq(pairs)
    );
}

fn check_queries(tree: &DynamicTree, boxes: &[(Proxy, Aabb)], probe: &Aabb, ray: &Ray) {
    let (mut overlapping, mut on_ray) = (Vec::new(), Vec::new());
    tree.for_each_overlap(probe, |proxy| overlapping.push(proxy));
    tree.for_each_on_ray(ray, |proxy| on_ray.push(proxy));
    overlapping.sort();
    on_ray.sort();
    assert!(
        boxes
            .iter()
            .filter(|(_, bounds)| bounds.overlaps(probe))
            .map(|each| each.0)
            .eq(overlapping)
    );
    let entries: Vec<_> =
        boxes.iter().filter_map(|(proxy, bounds)| Some((*proxy, bounds.ray_entry(ray)?))).collect();
    assert!(entries.iter().map(|each| each.0).eq(on_ray));
    let nearest = tree.cast_ray(ray, |proxy| tree.get(proxy).unwrap().ray_entry(ray));
    assert_eq!(nearest.found, entries.into_iter().min_by(|one, other| one.1.total_cmp(&other.1)));
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn answers_match_a_list_on_every_path(seed: u64) {
        let frames: Vec<_> = SimdPath::available().into_iter().map(|path| path.force(|| churn(seed))).collect();
        prop_assert!(frames.iter().all(|other| *other == frames[0]));
    }
}

/// A crowd large enough for its tree to be planned over many frames, and for boxes to fall asleep. The
/// share that moves changes now and then, and boxes come, go and jump all the while.
fn long_run(seed: u64) -> Vec<Vec<[Proxy; 2]>> {
    let mut random = Random::new(seed);
    let (far, mut tree) = (Vec3::X * random.pick(&[0.0, 4e6, 1e13]), DynamicTree::new().unwrap());
    // Sides on a lattice touch exactly, or miss by far less than a step of the coarse nodes.
    let any_box = |random: &mut Random| {
        let place = Vec3::from([(); 3].map(|()| random.integer(0..=28) as f64 / 2.0));
        let half = if random.chance(0.005) { 40.0 } else { random.pick(&[0.25, 0.5, 0.499_999]) };
        cube(place + far, half)
    };
    let first: Vec<_> = (0..700).map(|_| any_box(&mut random)).collect();
    let mut boxes: Vec<_> = tree.insert_many(&first).unwrap().into_iter().zip(first).collect();
    let steps: Vec<_> = boxes.iter().map(|_| random.direction() * 0.04).collect();
    let mut moving = 0;
    let frames = (0..200).map(|frame| {
        moving = if frame % 40 == 0 { random.pick(&[0, 30, 150, 400, 700, 700]) } else { moving };
        let (gone, jumping) = (random.integer(0..=699) as usize, random.integer(0..=699) as usize);
        if random.chance(0.5) {
            tree.remove(boxes[gone].0).unwrap();
            let bounds = any_box(&mut random);
            boxes[gone] = (tree.insert(bounds).unwrap(), bounds);
        }
        for ((_, bounds), &step) in boxes.iter_mut().zip(&steps).take(moving) {
            *bounds = Aabb::new(bounds.min() + step, bounds.max() + step).unwrap();
        }
        boxes[jumping].1 = any_box(&mut random);
        tree.move_many(boxes[..moving].iter().copied().chain([boxes[jumping]])).unwrap();
        let (mut sorted, mut pairs) = (boxes.clone(), Vec::new());
        sorted.sort_by_key(|&(proxy, _)| proxy);
        let probe = any_box(&mut random);
        check_queries(
            &tree,
            &sorted,
            &probe,
            &Ray::new(probe.centre(), random.direction()).unwrap(),
        );
        tree.pairs(&mut pairs);
        check_pairs(&sorted, pairs.clone());
        pairs
    });
    frames.collect()
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn pairs_stay_exact_through_plans_and_sleep(seed: u64) {
        let frames: Vec<_> = SimdPath::available().into_iter().map(|path| path.force(|| long_run(seed))).collect();
        prop_assert!(frames.iter().all(|other| *other == frames[0]));
    }
}

#[test]
fn a_swarm_that_mingles_keeps_a_good_tree_beside_a_huge_box() {
    let (mut random, mut tree) = (Random::new(2), DynamicTree::new().unwrap());
    let mut places: Vec<_> =
        (0..4000).map(|_| random.direction() * random.real(5.0..20.0)).collect();
    let steps: Vec<_> = places.iter().map(|_| random.direction() * 0.1).collect();
    let proxies =
        tree.insert_many(&places.iter().map(|&at| cube(at, 0.3)).collect::<Vec<_>>()).unwrap();
    tree.insert(cube(Vec3::Z * -1e9, 1e9 - 100.0)).unwrap();
    for frame in 0..150 {
        places.iter_mut().zip(&steps).for_each(|(place, &step)| *place = *place + step);
        if frame == 100 {
            places.reverse();
        }
        tree.move_many(proxies.iter().copied().zip(places.iter().map(|&at| cube(at, 0.3))))
            .unwrap();
        if frame % 10 == 0 {
            let [ours, fresh] = [ray_cost(&tree), ray_cost(&rebuilt(&tree))];
            assert!(is_balanced(&tree) && ours < 2.0 * fresh, "frame {frame}: {ours}, {fresh}");
        }
    }
}

/// The mean number of nodes that a short ray into a box enters.
fn ray_cost(tree: &DynamicTree) -> f64 {
    let rays = tree.iter().map(|(_, bounds)| Ray::between(bounds.centre(), bounds.max()).unwrap());
    rays.map(|ray| tree.cast_ray(&ray, |_| None).visits.nodes).sum::<usize>() as f64
        / tree.len() as f64
}

fn rebuilt(tree: &DynamicTree) -> DynamicTree {
    let mut fresh = DynamicTree::new().unwrap();
    fresh.insert_many(&tree.iter().map(|(_, bounds)| bounds).collect::<Vec<_>>()).unwrap();
    fresh
}

#[test]
fn sorted_insertion_keeps_it_balanced() {
    let on_a_line = |index: u32| Vec3::X * f64::from(index);
    let row_by_row = |index: u32| [index % 30, index / 30 % 30, index / 900].map(f64::from).into();
    for place in [on_a_line, row_by_row] {
        let mut tree = DynamicTree::new().unwrap();
        (0..27_000).for_each(|index| assert!(tree.insert(cube(place(index), 0.4)).is_ok()));
        assert!(
            is_balanced(&tree) && ray_cost(&tree) < 2.0 * ray_cost(&rebuilt(&tree)),
            "{}",
            ray_cost(&tree)
        );
    }
}

#[test]
fn long_churn_costs_neither_memory_nor_quality() {
    let (mut random, mut tree, mut pairs) =
        (Random::new(1), DynamicTree::new().unwrap(), Vec::new());
    // The crowd drifts east, far beyond where it began.
    let mut any_box = |frame: usize| {
        cube(
            [
                frame as f64 * 0.05 + random.real(0.0..20.0),
                random.real(0.0..20.0),
                random.real(0.0..20.0),
            ]
            .into(),
            0.5,
        )
    };
    let mut proxies: Vec<_> = (0..2000).map(|_| tree.insert(any_box(0)).unwrap()).collect();
    let mut early_bytes = 0;
    for frame in 0..10_000 {
        for proxy in &mut proxies[frame % 100 * 20..][..20] {
            tree.remove(*proxy).unwrap();
            *proxy = tree.insert(any_box(frame)).unwrap();
        }
        tree.pairs(&mut pairs);
        early_bytes = if frame == 1000 { tree.bytes() } else { early_bytes };
    }
    assert_eq!(tree.bytes(), early_bytes);
    assert!(
        is_balanced(&tree) && ray_cost(&tree) < 2.0 * ray_cost(&rebuilt(&tree)),
        "{}",
        ray_cost(&tree)
    );
}

#[test]
fn a_stale_proxy_is_named_and_changes_nothing() {
    let (mut tree, [here, there]) =
        (DynamicTree::new().unwrap(), [Vec3::ZERO, Vec3::X].map(|at| cube(at, 0.1)));
    let stale = tree.insert(here).unwrap();
    tree.remove(stale).unwrap();
    let heir = tree.insert(here).unwrap();
    assert_eq!(heir.index(), stale.index());
    for error in [
        tree.remove(stale).err(),
        tree.get(stale).err(),
        tree.move_many([(stale, there), (heir, there)]).err(),
    ] {
        assert!(error.unwrap().to_string().contains("Proxy(0, generation 1); it is stale"));
    }
    assert_eq!(tree.get(heir), Ok(here));

    let mut found = Vec::new();
    assert!(tree.move_many([(heir, there), (stale, here)]).is_err());
    tree.for_each_overlap(&there, |proxy| found.push(proxy));
    assert_eq!(found, [heir]);
}
