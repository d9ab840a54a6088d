/* Turns the name of a symbol into that of the source. */
#ifndef LFI_CLI_SYMBOLS_NAMES_H
#define LFI_CLI_SYMBOLS_NAMES_H

/*
 * "solver::step(int)" for C++, and "solver::step" for a procedure of a Fortran module. Else
 * @declared, unless that is NULL. To free(); NULL if both are, or without memory.
 */
char *readable_name(const char *symbol, const char *declared);

#endif
