"""This system as a package may change it, while the real one stays as it is."""

import os
import shutil

from .gate import BINARY
from .machine import REPOSITORY, missing_tool

# Changes to three folders land in $1, and all else is read-only. The sources and the build are out of reach,
# and so is a running systemd.
ENTER = """
changes=$1 sources=$2 build=$3
shift 3
for folder in etc usr var; do
    upper=$changes/$folder
    mkdir -p "$upper" "$upper.work"
    mount -n -t overlay -o "lowerdir=/$folder,upperdir=$upper,workdir=$upper.work" none /$folder
done
cd /var/tmp
for folder in "$build" "$sources" /run /tmp; do mount -n -t tmpfs none "$folder"; done
mount -n -o remount,bind,ro /
exec env -i PATH="$PATH" HOME=/var/tmp/root "$@"
"""


class Overlay:
    def __init__(self, machine):
        self.machine = machine
        self.changes = machine.folder("changes")
        machine.folder("changes/var/tmp").chmod(0o1777)
        if os.geteuid() != 0 or self.execute("true", expect=None).code != 0:
            missing_tool("installing the package takes root, a mount namespace and overlays")
        if self.execute("getent", "passwd", "sandgate", expect=None).code == 0:
            missing_tool("this system has had Sandgate's package already")

    def bring(self, file):
        """Puts it into the folder in which commands start."""
        shutil.copy(file, self.changes / "var/tmp")
        return file.name

    def execute(self, *command, user=None, **options):
        if user:
            command = ("runuser", "--user", user, "--", *command)
        enter = ("unshare", "--mount", "sh", "-ec", ENTER, "enter", self.changes, REPOSITORY, BINARY.parent)
        return self.machine.execute(*enter, *command, **options)
