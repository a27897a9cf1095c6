/* What the confined child can do for the ecosystems. */
#include "archive/confined.h"
#include "gate/gate.h"
#include "npm/tarball.h"
#include "pypi/distribution.h"

int gate_confined_main(int argc, char **argv)
{
    static const struct child_task *const tasks[] = {
        &npm_inspect_task,        &npm_strip_task,  &pypi_inspect_wheel_task,
        &pypi_inspect_sdist_task, &pypi_strip_task,
    };
    return confined_main(tasks, COUNT(tasks), argc, argv);
}
