import inspect

import numpy as np
import ridgecast as rc
import ridgecast.dask
from ridgecast import _native

FUNCTIONS = [
    rc.Mesh,
    rc.Sensor,
    rc.Sensor.lidar,
    rc.Sensor.probes,
    rc.Sensor.depth_camera,
    rc.sight_lines,
    rc.plot_profile,
    rc.viewshed,
    rc.least_visible_height,
    rc.count_observers,
    rc.horizon,
    rc.sun_hours,
    ridgecast.dask.count_observers,
]


def test_signatures_show_the_defaults_of_the_libraries():
    defaults, checked = _native.defaults(), set()
    for function in FUNCTIONS:
        for name, parameter in inspect.signature(function).parameters.items():
            if name in defaults and parameter.default is not parameter.empty:
                np.testing.assert_array_equal(parameter.default, defaults[name], name)
                checked.add(name)
    read_at_run_time = {"channels", "elevation_range", "lanes"}
    assert defaults.keys() - checked == read_at_run_time


def test_a_default_picture_is_that_of_the_command_line(cli, tmp_path, field):
    field.to_map().write(tmp_path / "field.tif")
    cli("render", "field.tif", "--image-size", "48x27", "-o", "theirs.png")
    ours = field.to_map().render(image_size=(48, 27))
    assert ours.to_png() == (tmp_path / "theirs.png").read_bytes()
