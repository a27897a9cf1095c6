"""A package for each way of running code at install time.

Each has a harmless 1.0.0, and a 1.0.1 that touches a marker with the package's name.
"""

import json
import sys

from fixtures.distributions import module_name, touching
from fixtures.npm import shrinkwrap_of

from .install_code import LATER

GYP = {"files": {"binding.gyp": b'{"targets": []}\n'}, "dependencies": {"node-gyp": "1.0.0"}}
ANNOUNCED = {"listed": {"hasInstallScript": True}}
"""Without this, npm looks for no script in a tarball."""
NODE_GYP = """\
#!/usr/bin/env node
// The real one would download Node's headers.
require('fs').writeFileSync('{markers}/' + require('path').basename(process.cwd()), '')
"""


def npm_routes(registry, elsewhere, markers):
    def script(name, stage="postinstall"):
        return {"scripts": {stage: f"touch {markers}/{name}"}}

    stand_in = NODE_GYP.format(markers=markers)
    registry.npm("node-gyp", bin={"node-gyp": "gyp.js"}, files={"gyp.js": stand_in.encode()})
    registry.npm("pinned")
    registry.npm("inner")  # Yarn and Bun ask for what is bundled too.
    stray = elsewhere.npm("pinned", **script("by-shrinkwrap"))["1.0.0"]
    pin = {"resolved": elsewhere.origin + stray.path, "integrity": stray.integrity, "hasInstallScript": True}
    second = {"name": "by-second-manifest", "version": "1.0.1", **script("by-second-manifest")}
    routes = {
        "by-preinstall": script("by-preinstall", "preinstall"),
        "by-install": script("by-install", "install"),
        "by-postinstall": script("by-postinstall"),
        "by-listing": {"listed": script("by-listing")},
        "by-tarball": {"packed": script("by-tarball")},
        "by-other-root": ANNOUNCED | {"packed": script("by-other-root"), "root": "other"},
        "by-second-manifest": ANNOUNCED | {"members": [("zzz/package.json", json.dumps(second).encode())]},
        "by-gyp": GYP,
        "by-disowned-gyp": GYP | {"gypfile": False},
        "by-install-over-gyp": GYP | script("by-install-over-gyp", "install"),
        "by-bundle": {"bundled": {"inner": script("by-bundle")}},
        "by-shrinkwrap": {"dependencies": {"pinned": "1.0.0"}, "shrinkwrap": shrinkwrap_of({"pinned": pin})},
    }
    for name, options in routes.items():
        registry.npm(name)
        registry.npm(name, LATER, **options)
    return set(routes)


def python_routes(registry, markers):
    site = f"data/lib/python3.{sys.version_info.minor}/site-packages"
    places = {
        "by-pth": ("{module}.pth", ""),
        "by-purelib": ("{data}/purelib/{module}.pth", ""),
        "by-platlib": ("{data}/platlib/{module}.pth", ""),
        "by-data": (f"{{data}}/{site}/{{module}}.pth", ""),
        "by-carriage-return": ("{module}.pth", "# a comment\r"),
        "by-bom": ("{module}.pth", "\ufeff"),
        "by-form-feed": ("{module}.pth", "# a comment\f"),
        "by-line-separator": ("{module}.pth", "# a comment\u2028"),
        "by-space": ("{module}.pth", " "),
        "by-sitecustomize": ("sitecustomize.py", ""),
    }
    routes = {
        name: {
            path.format(module=module_name(name), data=f"{module_name(name)}-1.0.1.data"): before.encode()
            + touching(markers / name)
        }
        for name, (path, before) in places.items()
    }
    routes["by-start"] = {
        "by_start.start": b"by_start.hook:run\n",
        "by_start/hook.py": b"def run():\n    " + touching(markers / "by-start"),
    }
    for name, files in routes.items():
        registry.pypi(name)
        registry.pypi(name, LATER, files=files)
    registry.pypi("by-sdist").add_sdist("1.0.1", LATER["1.0.1"], marker=markers / "by-sdist")
    return {*routes, "by-sdist"}
