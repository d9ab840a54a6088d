#include "cli/diff/selection.h"

#include "output/totals.h"

/* Rules that take in the opening of a domain select every op; those that take in both ends of a
 * transfer, its whole family. */
bool job_would_count(const struct job *job, const struct op_info *op)
{
	bool has_receive = false, has_transmit = false;

	for (size_t i = 0; i < job->process_count; i++) {
		const struct process *process = &job->processes[i];

		for (const struct process_op *own = process->ops;
		     own < process->ops + process->op_count; own++) {
			if (!own->info)
				continue;
			if (own->info == op ||
			    (own->info->traits & OP_OPENS && own->info->family == FAMILY_setup))
				return true;
			if (op && own->info->family == op->family)
				*(op_is_receive(own) ? &has_receive : &has_transmit) = true;
		}
	}
	return has_receive && has_transmit;
}
