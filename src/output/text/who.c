#include "output/text/who.h"

#define MAX_LISTED_RUNS 8

struct label process_label(const struct process *process)
{
	struct label label = { "" };
	struct text text = TEXT_IN(label.text);

	text_add(&text, process->rank < 0 ? "pid " : "rank ");
	text_add_signed(&text, process->rank < 0 ? process->pid : process->rank);
	return label;
}

void text_add_processes(struct text *text, const struct process *const *processes, size_t count)
{
	size_t next = 0;

	for (size_t runs = 0; next < count && runs < MAX_LISTED_RUNS; runs++) {
		const struct process *first = processes[next++];
		int32_t last = first->rank;

		text_add(text, runs ? ", " : "");
		if (first->rank < 0) {
			text_add(text, process_label(first).text);
			continue;
		}
		if (!runs)
			text_add(text, count > 1 && processes[1]->rank >= 0 ? "ranks " : "rank ");
		while (next < count && processes[next]->rank >= 0 &&
		       processes[next]->rank - last <= 1)
			last = processes[next++]->rank;
		text_add_signed(text, first->rank);
		if (last != first->rank) {
			text_add(text, last - first->rank == 1 ? ", " : "..");
			text_add_signed(text, last);
		}
	}
	if (next < count) {
		text_add(text, " and ");
		text_add(text, as_count(count - next).text);
		text_add(text, " more");
	}
}

void text_add_remote(struct text *text, const struct remote *remote, const char *nobody)
{
	if (remote_rank(remote) >= 0) {
		text_add(text, process_label(remote->process).text);
	} else if (remote->address) {
		text_add(text, remote->address);
		if (remote->process) {
			text_add(text, ", ");
			text_add(text, process_label(remote->process).text);
		}
	} else if (remote->fi_addr != NO_FI_ADDR) {
		text_add(text, "fi_addr ");
		text_add_decimal(text, remote->fi_addr);
	} else {
		text_add(text, nobody);
	}
}
