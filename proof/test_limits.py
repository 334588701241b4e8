"""Every limit of docs/limits.md that a small input can pass is refused quickly, in little memory."""

import cmath
import os
import resource
import struct
import subprocess
import zipfile

import pytest

MEMORY_CAP = 1 << 30
SECONDS = 10


def tiff(width, height, tile, compression):
    """One tile entry for each tile, and all of them left out."""
    count = -(-width // tile) * -(-height // tile)
    tags = {
        256: width,
        257: height,
        258: 32,
        259: compression,
        262: 1,
        322: tile,
        323: tile,
        339: 3,
    }
    entries = [struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items()]
    entries += [struct.pack("<HHII", tag, 4, count, 8 if count > 1 else 0) for tag in (324, 325)]
    entries.sort(key=lambda entry: struct.unpack("<H", entry[:2]))
    table = bytes(4 * count)
    directory = struct.pack("<H", len(entries)) + b"".join(entries) + bytes(4)
    return b"II*\0" + struct.pack("<I", 8 + len(table)) + table + directory


def star(corners):
    points = [cmath.rect(1 + k % 2, 2 * cmath.pi * k / corners) for k in range(corners)]
    face = " ".join(map(str, range(1, corners + 1)))
    return "".join(f"v {point.real} {point.imag} 0\n" for point in points) + f"f {face}\n"


def bowl(side):
    """Every point is a corner of the hull."""
    return "".join(f"v {x} {y} {x * x + y * y}\n" for x in range(side) for y in range(side))


def instanced(copies):
    """Ten thousand triangles, placed this many times."""
    nodes, roots = ",".join(['{"mesh":0}'] * copies), ",".join(map(str, range(copies)))
    return (
        f'{{"asset":{{"version":"2.0"}},"scenes":[{{"nodes":[{roots}]}}],"nodes":[{nodes}],'
        '"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],'
        '"accessors":[{"bufferView":0,"componentType":5126,"count":30000,"type":"VEC3"}],'
        '"bufferViews":[{"buffer":0,"byteLength":360000}],'
        '"buffers":[{"uri":"zeros.bin","byteLength":360000}]}'
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    files = {
        "world.toml": "version = 1\n",
        "flat.asc": "ncols 2\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 1\n0 0\n0 0\n",
        "far.asc": "ncols 2\nnrows 2\nxllcenter 1e14\nyllcenter 0\ncellsize 1\n0 0\n0 0\n",
        "high.asc": "ncols 2\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 1\n0 0\n0 1e16\n",
        "wide.asc": "ncols 50000\nnrows 50000\nxllcenter 0\nyllcenter 0\ncellsize 1\n0\n",
        "road.toml": "version = 1\n[[step]]\nkind = 'road'\npoints = [[0, 0], [1e9, 0]]\nwidth = 8\n",
        "rays.csv": "0,0,9,0,0,-1\n",
        "far.csv": "1e16,0,0,0,0,1\n",
        "pairs.csv": "x1,y1,x2,y2\n0,0,1e8,0\n",
        "path.csv": "time,x,y,z\n0,0,0,1\n1e7,1,1,1\n",
        "star.obj": star(5000),
        "bowl.obj": bowl(200),
        "many.gltf": instanced(30000),
        "zeros.bin": bytes(360000),
        "sparse.tif": tiff(40000, 40000, 4000, 1),
        "lerc.tif": tiff(16, 16, 16384, 34887),
    }
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    with zipfile.ZipFile(folder / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("N00E000.hgt", bytes(200 << 20))
    with zipfile.ZipFile(folder / "crowd.zip", "w") as archive:
        for number in range(5000):
            archive.writestr(f"{number}.asc", files["flat.asc"])
    return folder


@pytest.mark.parametrize(
    ("command", "limit"),
    [
        ("generate --size 50000 -o out.npy", "2147483648"),
        ("info wide.asc", "2147483648"),
        ("generate --origin 1099511627777,0 -o out.npy", "1099511627776"),
        ("generate --iterations 31 -o out.npy", "30"),
        ("edit world.toml crater:0,0,100000,1", "33554432"),
        ("generate --iterations 2 --corners 2e9,0,0,0 -o out.npy", "to 1000000000"),
        ("generate --cell-size 2e9 -o out.npy", "1e9"),
        ("generate --cell-size 1e-10 -o out.npy", "1e-9"),
        ("generate road.toml -o out.npy", "16777216"),
        ("scatter --landscape continent --size 40000", "67108864"),
        ("info many.gltf", "268435456"),
        ("collide sphere:1 hull:bowl.obj", "32768"),
        ("info star.obj", "4096"),
        ("raycast high.asc rays.csv", "1e15"),
        ("raycast flat.asc far.csv", "1e15"),
        ("collide sphere:1 sphere:2e15", "1e15"),
        ("collide sphere:1 sphere:1 --move 2e15,0,0", "1e15"),
        ("raycast far.asc rays.csv", "1.8e13"),
        ("convert sparse.tif -o out.npy", "stores almost none"),
        ("info lerc.tif", "67108864"),
        ("info bomb.zip", "128 MiB"),
        ("info crowd.zip", "4096"),
        ("generate --size 1000 --tile-size 2 -o out.npy", "65536"),
        ("los world.toml pairs.csv", "1000000"),
        ("viewshed world.toml --observer 0,0 --radius 1e8 -o out.tif", "1000000"),
        (
            "scan flat.asc --pose 0,0,1 --sensor depth-camera --image-size 5000 -o out.ply",
            "16777216",
        ),
        ("scan flat.asc --poses path.csv --rate 10 -o out.ply", "16777216"),
        ("scan flat.asc --pose 0,0,1 --channels 70000 -o out.ply", "65536"),
        ("render --image-size 16385x1 -o out.png", "16384"),
        ("render --samples 4097 -o out.png", "4096"),
        ("render --horizon 6e5 -o out.png", "500000"),
    ],
)
def test_it_is_refused(folder, command, limit):
    done = subprocess.run(
        [os.environ["RIDGECAST"], *command.split(), "--threads", "2"],
        cwd=folder,
        check=False,
        capture_output=True,
        text=True,
        timeout=SECONDS,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP)),
    )
    assert done.returncode in (1, 2) and limit in done.stderr, done.stderr
    assert not list(folder.glob("out*"))
