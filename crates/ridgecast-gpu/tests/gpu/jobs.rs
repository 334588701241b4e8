//! Pictures, scans and shade on both devices.

use crate::common::{gpu, hills, yard};
use ridgecast::{Device, Pose, Vec3};
use ridgecast_io::HeightMap;
use ridgecast_sight::{
    Locality, Mode, RenderOptions, ScanOptions, Sensor, Subject, Sun, render, scan, sky_view,
    sun_hours, sunlit,
};
use testkit::Random;

#[test]
fn pictures_are_the_same() {
    let (field, (scene, _)) = (hills([65, 65]), yard(&mut Random::new(1), Vec3::ZERO, 1.0, 20));
    for subject in [Subject::Ground(&field), Subject::Scene(&scene)] {
        for mode in [Mode::Colour, Mode::Hillshade, Mode::Depth, Mode::Normal] {
            let [on_cpu, on_gpu] = [Device::CPU, gpu()].map(|device| {
                let mut options = RenderOptions::default();
                (options.image_size, options.mode, options.water, options.device) =
                    (Some([120, 80]), mode, Some(0.0), device);
                (render(subject, &options, &|_| {}).unwrap(), options.device.usage().rays)
            });
            assert!(on_cpu.0 == on_gpu.0 && on_gpu.1 >= 120 * 80, "{mode:?}");
        }
    }
}

#[test]
fn scans_are_the_same() {
    let (scene, _) = yard(&mut Random::new(2), Vec3::ZERO, 1.0, 30);
    let lidar = Sensor::lidar(&[-40.0, -10.0, 20.0], 0.02).unwrap().with_noise(0.01, 3).unwrap();
    let [on_cpu, on_gpu] = [Device::CPU, gpu()].map(|device| {
        let (mut options, mut points) = (ScanOptions::default(), Vec::new());
        options.device = device;
        scan(
            &scene,
            &lidar,
            &Pose::at([1.0, 2.0, 0.0]).unwrap().into(),
            0.0,
            &options,
            &mut points,
        )
        .unwrap();
        points
    });
    assert!(on_cpu.len() > 10_000 && on_cpu == on_gpu);
}

fn map_with_holes(size: [usize; 2]) -> HeightMap {
    let mut map = HeightMap::new(hills(size).heights().to_vec(), size);
    map.heights.iter_mut().step_by(97).for_each(|height| *height = f32::NAN);
    map.place.cell_size = Some([4.0, 3.0]);
    map
}

#[test]
fn shadows_differ_only_where_the_sun_grazes() {
    let map = map_with_holes([600, 450]);
    for (bearing, elevation) in [(90.0, 10.0), (200.0, 25.0), (323.13, 5.0)] {
        let lit = |device: &Device, raised: f64| {
            sunlit(&map, Sun { bearing, elevation: elevation + raised }, device, &|_| {})
                .unwrap()
                .cells
        };
        let [lower, on_gpu, higher] =
            [lit(&Device::CPU, -0.02), lit(&gpu(), 0.0), lit(&Device::CPU, 0.02)];
        assert!(on_gpu.contains(&Some(true)) && on_gpu.contains(&Some(false)));
        let strays = (0..on_gpu.len())
            .filter(|&at| on_gpu[at] != lower[at] && on_gpu[at] != higher[at])
            .count();
        assert!(strays <= on_gpu.len() / 10_000, "{strays} at {bearing}");
    }
}

#[test]
fn sky_view_and_hours_of_sun_are_close() {
    let (map, alps) = (map_with_holes([70, 50]), Locality::new([8.0, 46.0]).unwrap());
    let date = ridgecast_io::parse_date("2026-03-01").unwrap();
    let [on_cpu, on_gpu] = [Device::CPU, gpu()].map(|device| {
        [sky_view(&map, &device, &|_| {}), sun_hours(&map, &alps, date, 30.0, &device, &|_| {})]
            .map(|map| map.unwrap().heights)
    });
    let gaps = |which: usize| {
        assert!(
            on_cpu[which]
                .iter()
                .map(|value| value.is_nan())
                .eq(on_gpu[which].iter().map(|value| value.is_nan()))
        );
        on_cpu[which]
            .iter()
            .zip(&on_gpu[which])
            .map(|(one, other)| (one - other).abs())
            .filter(|gap| !gap.is_nan())
    };
    let (sky, hours) =
        (gaps(0).filter(|&gap| gap > 0.001).count(), gaps(1).filter(|&gap| gap > 0.0).count());
    assert!(sky == 0 && hours <= 35, "{sky} by up to {}, {hours}", gaps(0).fold(0.0, f32::max));
}
