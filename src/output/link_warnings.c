#include "output/link_warnings.h"

#include "output/text/units.h"

struct holding {
	uint64_t count;
	uint64_t bytes;
	uint64_t processes;
	bool is_down;
};

static struct holding holding_of(const struct job *job, const struct job_rule *rule,
				 bool is_running)
{
	struct holding sum = { 0 };

	for (size_t i = 0; i < job->process_count; i++) {
		const struct process *process = &job->processes[i];

		if ((process->state == PROCESS_RUNNING) != is_running)
			continue;
		for (size_t j = 0; j < process->rule_count; j++) {
			const struct process_rule *share = &process->rules[j];

			/* A running link that is up holds things only until they are due. */
			if (share->rule != rule || !share->link.held ||
			    (is_running && !link_is_down(share)))
				continue;
			sum.count += share->link.held;
			sum.bytes += share->link.held_bytes;
			sum.processes++;
			sum.is_down |= link_is_down(share);
		}
	}
	return sum;
}

static void warn_of_held(struct warnings *warnings, const struct job *job,
			 const struct job_rule *rule)
{
	const struct holding live = holding_of(job, rule, true);
	const struct holding lost = holding_of(job, rule, false);

	if (live.count)
		warn(warnings,
		     "the link of rule '%s' is down, and holds %s transmit%s (%s) of %s process%s" HINT_MARK
		     "`lfi set %s down=no` brings it up",
		     rule->name, as_count(live.count).text, plural(live.count, "s"),
		     as_bytes(live.bytes).text, as_count(live.processes).text,
		     plural(live.processes, "es"), rule->name);
	if (lost.count)
		warn(warnings,
		     "rule '%s' never sent %s transmit%s (%s) that it still held when %s process%s ended%s",
		     rule->name, as_count(lost.count).text, plural(lost.count, "s"),
		     as_bytes(lost.bytes).text, as_count(lost.processes).text,
		     plural(lost.processes, "es"), lost.is_down ? "; the link was down" : "");
}

void warn_of_links(struct warnings *warnings, const struct job *job)
{
	for (size_t i = 0; i < job->rule_count; i++) {
		const struct job_rule *rule = job->rules[i];
		const struct link_chunk *link = &rule->link;

		if (link->held)
			warn_of_held(warnings, job, rule);
		if (link->discarded)
			warn(warnings,
			     "rule '%s' discarded %s transmit%s that it could not send before a close, "
			     "an fi_av_remove or exit",
			     rule->name, as_count(link->discarded).text,
			     plural(link->discarded, "s"));
		if (link->refused)
			warn(warnings,
			     "rule '%s' answered %s call%s with -FI_EAGAIN, since lfi had no room to keep "
			     "more; that may have slowed the sender more than the link would",
			     rule->name, as_count(link->refused).text, plural(link->refused, "s"));
	}
}
