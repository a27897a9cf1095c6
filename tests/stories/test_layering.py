"""Includes point down only, and folders on one level never include each other."""

import re

from harness.machine import REPOSITORY

SOURCE = REPOSITORY / "src"
LEVELS_FROM_THE_BOTTOM = [
    "base",
    "model",
    "store",
    "policy audit trust advisory archive upstream isolate",
    "npm pypi webhook",
    "gate",
    "http",
    "command",
    "admin",
    "cli",
]
LEVEL = {layer: level for level, line in enumerate(LEVELS_FROM_THE_BOTTOM) for layer in line.split()}


def includes():
    """(file, its layer, what it includes) for each of the project's own headers."""
    for path in sorted(SOURCE.glob("*/**/*.[ch]")):
        file = path.relative_to(SOURCE)
        for header in re.findall(r'^\s*#\s*include\s+"(.+?)"', path.read_text(), re.MULTILINE):
            yield str(file), file.parts[0], header


def test_every_folder_has_its_level():
    folders = {path.name for path in SOURCE.iterdir() if path.is_dir()}
    assert "base" in folders
    assert folders <= LEVEL.keys()


def test_includes_name_their_layer_and_point_down():
    def is_allowed(layer, header):
        target = header.partition("/")[0]
        return target == layer or (target in LEVEL and LEVEL[target] < LEVEL[layer])

    assert [(file, header) for file, layer, header in includes() if not is_allowed(layer, header)] == []
