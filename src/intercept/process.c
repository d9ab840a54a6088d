#include "intercept/process.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "actions/list.h"
#include "actions/trigger.h"
#include "base/launchers.h"
#include "build_config.h"
#include "intercept/callbacks.h"
#include "intercept/consumers.h"
#include "intercept/dispatch.h"
#include "intercept/handlers.h"
#include "intercept/publish.h"
#include "objects/module.h"
#include "objects/peer_map.h"
#include "pending/lifetime.h"
#include "results/folder.h"
#include "results/writer.h"
#include "rules/default_file.h"
#include "rules/match.h"
#include "rules/prefilter.h"
#include "runtime/facts.h"
#include "runtime/fork.h"
#include "runtime/lock.h"
#include "runtime/proc.h"

#define CMDLINE_MATCHED_BYTES ((size_t)128 * 1024)

static struct utsname system_names;
static struct config_sources deferred_sources;
static bool is_initialising, is_deferred;
static bool ran_out_of_memory; /* at start, when it is too early to say so */

static uint32_t judge_address(const char *address)
{
	return rules_taking_address(&process.config, address);
}

/* Under Open MPI a rank starts as `lfi run`, which a `mem` rule would take for a rank that died. */
static const char *rejection_of(const struct rule *rule, const struct identity *identity)
{
	return strcmp(identity->program, "lfi") ? rule_rejects_process(rule, identity) : "program";
}

static bool match_rules(bool *applies)
{
	const struct config *config = &process.config;
	char *cmdline = config_needs_cmdline(config) ? malloc(CMDLINE_MATCHED_BYTES) : NULL;
	const struct identity identity = { program_invocation_short_name, this_process.host,
					   cmdline ? cmdline : "", this_process.rank };
	bool any = false;

	if (!cmdline && config_needs_cmdline(config)) {
		ran_out_of_memory = true;
		return false;
	}
	if (cmdline)
		proc_read_cmdline(cmdline, CMDLINE_MATCHED_BYTES);
	for (size_t i = 0; i < config->rule_count; i++) {
		const struct rule *rule = &config->rules[i];
		const char *selector = rejection_of(rule, &identity);

		applies[i] = !selector;
		process.confined |= rule_has_need(rule, NEED_HOOKS);
		process.actions |= selector ? 0 : rule->actions;
		any |= !selector && !rule_has_need(rule, NEED_HIDING);
		if (!selector && rule->address_bit)
			peer_map_judge = judge_address;
		if (selector)
			TRACE("rule %s: its %s does not match %s", rule->name, selector,
			      identity.program);
		else
			TRACE("rule %s matches %s", rule->name, identity.program);
	}
	free(cmdline);
	return any;
}

/* The program may change its folder and its environment before it opens a fabric. */
static bool settle_paths(void)
{
	const char *output = process.config.settings.output;
	char *start_folder = getcwd(NULL, 0);
	char fallback[PATH_MAX];

	if (start_folder)
		this_process.start_folder = start_folder;
	if (!output) {
		folder_default(fallback, sizeof(fallback));
		output = fallback;
	}
	if (output[0] == '/')
		return (process.output_folder = strdup(output)) != NULL;
	return asprintf(&process.output_folder, "%s/%s", this_process.start_folder, output) >= 0;
}

static void start_rule(struct live_rule *live, const struct rule *rule)
{
	trigger_init(live, rule, rule_needs(rule));
	live->wants_origin =
		(live->needs.flags & (NEED_FAULT | NEED_LINK)) && secure_getenv("LFI_SWEEP");
}

/* The child has a result file of its own, so its rules start anew. Switches and tuning carry on. */
static void leave_parent(void)
{
	this_process.pid = getpid();
	this_process.generation++;
	for (size_t i = 0; process.matched && i < process.config.rule_count; i++) {
		struct live_rule *live = &process.rules[i];
		const uint64_t armed_ns = live->armed_ns;
		const bool is_disarmed =
			live->state ? live->state->disarmed : live->starts_disarmed;
		const struct tuning tuning = live->state ? live->state->tuning : live->first_tuning;

		start_rule(live, live->rule);
		live->first_tuning = tuning;
		live->armed_ns = armed_ns;
		live->starts_disarmed = is_disarmed;
	}
	publish_leave_parent();
}

static bool activate(void)
{
	static struct fork_handler handler = { .in_child = leave_parent };
	static bool is_prepared;
	LOCKED();

	if (is_prepared)
		return true;
	if (!fork_watch(&handler) || !pending_watch_forks() || !locks_watch_forks())
		return false;
	this_process.pid = getpid();
	threads_init();
	dispatch_init();
	handlers_init();
	callbacks_install();
	for_each_action(action, process.actions)
	{
		if (action->start)
			action->start();
	}
	is_prepared = true;
	RELEASE(&process.is_active, true);
	return true;
}

/* A config with errors may have meant to confine the hooks, so they do not run. */
void process_welcome_consumer(void)
{
	if (!process.confined && !process.config.error_count && !process.config.settings.disable &&
	    !activate())
		complain_of_memory();
}

static void prepare_rules(void)
{
	const size_t count = process.config.rule_count;

	uname(&system_names);
	this_process.host = system_names.nodename;
	this_process.ring_bytes = process.config.settings.ring_bytes;
	this_process.rank = rank_from_environment();
	process.applies = calloc(count, sizeof(*process.applies));
	ran_out_of_memory = !process.applies;
	if (!process.applies || !match_rules(process.applies))
		return;
	process.rules = calloc(count, sizeof(*process.rules));
	if (!process.rules || !settle_paths() || !activate()) {
		ran_out_of_memory = true;
		return;
	}
	for (size_t i = 0; i < count; i++) {
		start_rule(&process.rules[i], &process.config.rules[i]);
		for_each_action(action, process.applies[i] ? process.config.rules[i].actions : 0)
		{
			if (action->prepare)
				action->prepare(&process.config.rules[i]);
		}
	}
	process.matched = true;
}

static struct config_sources find_sources(void)
{
	const struct config_sources sources = config_sources_from_environment();

	if (LFI_IS_MOVABLE && !sources.file && !sources.lines)
		default_file_follow(module_at((const void *)find_sources).path, LFI_LIBDIR);
	return sources;
}

static void initialise(void)
{
	KEEP_ERRNO();
	struct config_sources sources;

	if (ACQUIRE(&is_deferred)) {
		sources = deferred_sources;
	} else {
		sources = find_sources();
		say_init();
	}
	config_load(&process.config, &sources);
	if (process.config.settings.disable)
		return;
	writer_set_strict(process.config.settings.strict);
	if (process.config.rule_count)
		prepare_rules();
	if (!process.matched)
		TRACE("no rule applies to %s; it runs untouched", program_invocation_short_name);
}

void process_init(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	RELAXED_STORE(&is_initialising, true);
	pthread_once(&once, initialise);
}

void process_start(void)
{
	struct config_sources sources = find_sources();

	if (RELAXED_LOAD(&is_initialising) ||
	    !prefilter_defers(&sources, program_invocation_short_name)) {
		process_init();
		return;
	}
	KEEP_ERRNO();

	say_init();
	deferred_sources = sources;
	RELEASE(&is_deferred, true);
}

void process_meets_libfabric(void)
{
	KEEP_ERRNO();
	const struct config *config = &process.config;

	process_init();
	if (ran_out_of_memory || (config->error_count && !config->errors)) {
		complain_of_memory();
		return;
	}
	if (process.matched && process_is_active())
		consumers_load_plugins();
	process_report_errors();
}
