"""Calls the command line, and makes ground for it."""

import csv
import io
import json
import os
import shlex
import subprocess
from pathlib import Path

import numpy as np

RIDGECAST = shlex.quote(os.environ["RIDGECAST"])


def run(command, stdin=None):
    done = subprocess.run(
        shlex.split(command), input=stdin, capture_output=True, text=True, timeout=120, check=False
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


def ridgecast(arguments, stdin=None):
    return run(f"{RIDGECAST} {arguments}", stdin)


def refusal(arguments):
    done = subprocess.run(
        shlex.split(f"{RIDGECAST} {arguments}"), capture_output=True, text=True, check=False
    )
    assert done.returncode == 1, done.stderr
    return done.stderr


def info(arguments):
    return json.loads(ridgecast(f"info {arguments} --json"))


def heights(arguments):
    ridgecast(f"convert {arguments} -o read.npy")
    return np.load("read.npy")


def distances(subject, rays):
    """NaN for a miss."""
    table = "x,y,z,dx,dy,dz\n" + "".join(",".join(map(str, ray)) + "\n" for ray in rays)
    rows = csv.DictReader(io.StringIO(ridgecast(f"raycast {subject} -", table)))
    return np.array([float(row["distance"] or "nan") for row in rows])


def lopsided(width, height):
    """Rough ground between 20 and 120 that no flip or turn maps onto itself, north row first."""
    y, x = np.mgrid[0 : 1 : height * 1j, 0 : 1 : width * 1j]
    noise = np.random.default_rng(1).random((height, width))
    return (20 + 55 * x * x + 30 * y + 10 * np.sin(5 * x * y) ** 2 + 5 * noise).astype(np.float32)


def write_grid(name, values, south_west=(500015, 4000015), cell=(30, 30)):
    header = (
        f"ncols {values.shape[1]}\nnrows {values.shape[0]}\n"
        f"xllcenter {south_west[0]}\nyllcenter {south_west[1]}\n"
        f"dx {cell[0]}\ndy {cell[1]}\nNODATA_value -9999\n"
    )
    rows = (" ".join(map(repr, row)) for row in np.nan_to_num(values, nan=-9999).tolist())
    Path(name).write_text(header + "\n".join(rows) + "\n")


def facts_of(name):
    return json.loads(run(f"gdalinfo -json {name}"))


def seen_by_gdal(name):
    """The heights with the north-west one first, that one's position, and the cell size."""
    facts = facts_of(name)
    bare = "-of ENVI -co INTERLEAVE=BSQ -ot Float64 -a_ullr 0 1 1 0 -a_srs EPSG:4326"
    run(f"gdal_translate -q {bare} -b 1 -b mask {name} seen.dat")
    values, mask = np.fromfile("seen.dat").reshape(2, *facts["size"][::-1])
    band = facts["bands"][0]
    values = np.where(mask == 0, np.nan, values * band.get("scale", 1) + band.get("offset", 0))
    x, dx, _, y, _, dy = facts["geoTransform"]
    west = min(x, x + dx * values.shape[1]) + abs(dx) / 2
    north = max(y, y + dy * values.shape[0]) - abs(dy) / 2
    values = values[:: 1 if dy < 0 else -1, :: 1 if dx > 0 else -1]
    return values.astype(np.float32), [west, north], [abs(dx), abs(dy)]
