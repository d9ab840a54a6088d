#include "results/reader/job.h"

#include <string.h>

#include "base/heap.h"
#include "results/reader/array.h"
#include "results/reader/set.h"

static int compare_strings(const void *a, const void *b)
{
	return strcmp(a, b);
}

const char *job_string(struct job *job, const char *string)
{
	const char *found = set_find(job->string_set, string, compare_strings);

	return found ? found
		     : set_add(&job->string_set, string, strlen(string) + 1, compare_strings);
}

static int compare_rules(const void *left, const void *right)
{
	const struct job_rule *a = left, *b = right;
	int order = strcmp(a->name, b->name);

	if (!order)
		order = strcmp(a->place, b->place);
	return order ? order : strcmp(a->actions, b->actions);
}

struct job_rule *job_rule(struct job *job, const char *name, const char *place, const char *actions)
{
	struct job_rule key = { .name = name, .place = place, .actions = actions };
	struct job_rule *found = set_find(job->rule_set, &key, compare_rules), **rule;

	if (found)
		return found;
	key.name = job_string(job, name);
	key.place = job_string(job, place);
	key.actions = job_string(job, actions);
	if (!key.name || !key.place || !key.actions)
		return NULL;
	rule = ARRAY_APPEND(job->rules, job->rule_count);
	if (!rule)
		return NULL;
	*rule = set_add(&job->rule_set, &key, sizeof(key), compare_rules);
	if (!*rule)
		job->rule_count--;
	return *rule;
}

const char *const fault_actions[] = { "drop", "fail-inject", "delay", "kill", "corrupt", "link" };

bool job_has_action(const struct job *job, const char *action)
{
	for (size_t i = 0; i < job->rule_count; i++)
		if (job->rules[i]->process_count && strstr(job->rules[i]->actions, action))
			return true;
	return false;
}

bool process_has_action(const struct process *process, const char *action)
{
	for (size_t i = 0; i < process->rule_count; i++)
		if (strstr(process->rules[i].rule->actions, action))
			return true;
	return false;
}

bool job_is_incomplete(const struct job *job)
{
	for (size_t i = 0; i < job->process_count; i++)
		if (job->processes[i].is_incomplete)
			return true;
	return false;
}

int compare_channels(const struct job_channel *a, const struct job_channel *b)
{
	if (a->provider == b->provider && a->endpoint == b->endpoint)
		return 0;
	return strcmp(a->provider, b->provider) ?: strcmp(a->endpoint, b->endpoint);
}

static int compare_channel_keys(const void *a, const void *b)
{
	return compare_channels(a, b);
}

bool job_note_channel(struct job *job, struct job_channel channel)
{
	struct job_channel *added;

	if (set_find(job->channel_set, &channel, compare_channel_keys))
		return true;
	if (!set_add(&job->channel_set, &channel, sizeof(channel), compare_channel_keys))
		return false;
	added = ARRAY_APPEND(job->channels, job->channel_count);
	if (added)
		*added = channel;
	return added;
}

int compare_ops(const struct process_op *a, const struct process_op *b)
{
	const int order = compare_channels(&a->channel, &b->channel);

	if (order)
		return order;
	if (a->info && b->info)
		return COMPARE(a->info, b->info);
	return a->info || b->info ? COMPARE(!a->info, !b->info) : strcmp(a->name, b->name);
}

int compare_error_kinds(const struct process_error *a, const struct process_error *b)
{
	return strcmp(a->op, b->op) ?: COMPARE(a->first.error, b->first.error)
		       ?: COMPARE(a->answer, b->answer)
		       ?: COMPARE(a->first.flags & ERROR_IS_INJECTED, b->first.flags & ERROR_IS_INJECTED);
}

/* The writer's number is right only if the writer had the same op table. */
const struct op_info *op_info_named(const char *name, uint32_t number)
{
	if (number < OP_COUNT && strcmp(op_infos[number].name, name) == 0)
		return &op_infos[number];
	for_each_op(known)
		if (strcmp(op_infos[known].name, name) == 0)
			return &op_infos[known];
	return NULL;
}

void job_skip(struct job *job, const char *path, const char *cause)
{
	const struct skipped_file file = { job_string(job, path), job_string(job, cause) };
	struct skipped_file *added = NULL;

	if (file.path && file.cause)
		added = ARRAY_APPEND(job->skipped, job->skipped_count);
	if (added)
		*added = file;
	else
		job->out_of_memory = true;
}

void job_free(struct job *job)
{
	for (size_t i = 0; i < job->process_count; i++)
		process_free(&job->processes[i]);
	heap_free(job->processes);
	for (size_t i = 0; i < job->rule_count; i++)
		times_free(&job->rules[i]->delays.achieved);
	heap_free((void *)job->rules);
	heap_free(job->channels);
	heap_free(job->skipped);
	set_free(job->string_set);
	set_free(job->rule_set);
	set_free(job->channel_set);
	set_free(job->module_set);
	set_free(job->stack_set);
	set_free(job->site_set);
	set_free(job->call_set);
	*job = (struct job){ 0 };
}

bool process_warn(struct job *job, struct process *process, const char *message)
{
	const char *copy = job_string(job, message);
	const char **added = copy ? ARRAY_APPEND(process->warnings, process->warning_count) : NULL;

	if (added)
		*added = copy;
	return added;
}

void process_free(struct process *process)
{
	for (size_t i = 0; i < process->op_count; i++)
		heap_free(process->ops[i].sizes);
	heap_free(process->ops);
	for (size_t i = 0; i < process->rule_count; i++) {
		times_free(&process->rules[i].delays.achieved);
		heap_free(process->rules[i].origin.frames);
	}
	heap_free(process->rules);
	heap_free((void *)process->setup.library.variables);
	heap_free(process->setup.domains);
	heap_free(process->setup.refusal.hints);
	heap_free(process->objects);
	heap_free(process->pending);
	for (size_t i = 0; i < process->latency_count; i++)
		times_free(&process->latencies[i].times);
	heap_free(process->latencies);
	heap_free(process->peers);
	heap_free(process->names);
	heap_free(process->endpoints);
	heap_free(process->routes);
	heap_free(process->sendings);
	heap_free(process->counters);
	heap_free(process->registrations);
	heap_free(process->errors);
	heap_free(process->findings);
	profile_free(&process->profile);
	heap_free((void *)process->warnings);
}

const char *process_state_name(enum process_state state)
{
	static const char names[PROCESS_STATE_COUNT][8] = { "exited", "running", "died" };

	return names[state];
}

void outcomes_add(struct outcomes *sum, const struct outcomes *more)
{
	sum->ok += more->ok;
	sum->again += more->again;
	sum->errors += more->errors;
	sum->injected += more->injected;
	sum->bytes += more->bytes;
	sum->failures += more->failures;
	sum->messages += more->messages;
	sum->message_bytes += more->message_bytes;
	sum->unsized += more->unsized;
	sum->total_ns += more->total_ns;
}
