#include "runtime/facts.h"

struct process_facts this_process = { .host = "", .rank = -1, .start_folder = "." };
