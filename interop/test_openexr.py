"""The OpenEXR library reads what is written here, and the other way round."""

import numpy as np
import OpenEXR
import pytest
from programs import heights, lopsided, ridgecast, write_grid

CODECS = ["NO", "RLE", "ZIPS", "ZIP", "PIZ", "PXR24", "B44", "B44A"]


@pytest.mark.parametrize(
    ("codec", "channels", "kind"),
    [
        *((codec, "Y", np.float32) for codec in CODECS),
        ("PIZ", "R", np.float16),
        ("ZIP", "RGB", np.float16),
        ("ZIP", "Z", np.uint32),
    ],
)
def test_every_kind_of_exr_is_read(codec, channels, kind):
    values = lopsided(75, 50).astype(kind)
    header = {"compression": getattr(OpenEXR, f"{codec}_COMPRESSION")}
    OpenEXR.File(header, dict.fromkeys(channels, values)).write("map.exr")
    seen = OpenEXR.File("map.exr", separate_channels=True).channels()[channels[0]].pixels
    np.testing.assert_array_equal(heights("map.exr"), seen)


def test_the_godot_preset_is_rgb_of_real_heights_without_alpha():
    values = lopsided(75, 50)
    write_grid("ground.asc", values)
    ridgecast("convert ground.asc --preset godot -o map.exr")
    channels = OpenEXR.File("map.exr", separate_channels=True).channels()
    assert sorted(channels) == ["B", "G", "R"]
    for channel in channels.values():
        np.testing.assert_array_equal(channel.pixels, values, strict=True)
