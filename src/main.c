#include "archive/confined.h"
#include "cli/command.h"

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], CONFINED_COMMAND) == 0)
        return confined_main(NULL, 0, argc, argv);
    return cli_main(argc > 0 ? argv + 1 : argv);
}
