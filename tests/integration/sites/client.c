/* Makes the one call of library.c, which blocks with block=1. */
#include <stdbool.h>
#include <stdlib.h>

#include "../programs/fixture/program.h"

void library_open(void);
int ENTRY(bool blocks);

int main(int argc, char **argv)
{
	arguments_init(argc, argv);
	library_open();
	exit(ENTRY(argument_number("block", 0)));
}
