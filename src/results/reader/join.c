#include "results/reader/join.h"

#include <string.h>

#include "base/heap.h"
#include "results/reader/array.h"

struct owner {
	const char *provider;
	const char *address; /* only ":PORT", for an endpoint that listens on every interface */
	const char *host;    /* NULL, in a key, for any */
	const struct process *process;
};

struct owners {
	struct owner *items;
	size_t count;
};

struct match {
	const struct process *process;
	bool is_ambiguous;
};

static bool starts_with(const char *string, const char *start)
{
	return strncmp(string, start, strlen(start)) == 0;
}

static bool is_wildcard(const char *address)
{
	return starts_with(address, "0.0.0.0:") || starts_with(address, "[::]:");
}

static bool stays_on_host(const char *provider, const char *address)
{
	return starts_with(address, "127.") || starts_with(address, "[::1]:") ||
	       starts_with(address, "[::ffff:127.") || is_wildcard(address) ||
	       strcmp(provider, "shm") == 0 || strcmp(provider, "sm2") == 0;
}

static int compare_owners(const void *left, const void *right)
{
	const struct owner *a = left, *b = right;
	int order = strcmp(a->address, b->address);

	if (!order)
		order = strcmp(a->provider, b->provider);
	return order || !a->host || !b->host ? order : strcmp(a->host, b->host);
}

static size_t first_owner(const struct owners *owners, const struct owner *key)
{
	size_t low = 0, high = owners->count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (compare_owners(&owners->items[middle], key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* A port is used again once it is free. Only the clock of one host can be trusted to tell. */
static bool ended_before(const struct process *a, const struct process *b)
{
	return a->host == b->host && a->exited_ns && a->exited_ns < b->opened_ns;
}

static struct match find_owner(const struct owners *owners, const struct owner *key)
{
	struct match match = { 0 };

	for (size_t i = first_owner(owners, key);
	     i < owners->count && compare_owners(&owners->items[i], key) == 0; i++) {
		const struct process *process = owners->items[i].process;

		if (ended_before(process, key->process) || ended_before(key->process, process))
			continue;
		if (match.process && match.process != process)
			return (struct match){ .is_ambiguous = true };
		match.process = process;
	}
	return match;
}

static const struct process *find_process(const struct owners *owners, const struct process *caller,
					  const char *provider, const char *address)
{
	const bool is_local = stays_on_host(provider, address);
	struct owner key = { provider, address, caller->host, caller };
	struct match match = find_owner(owners, &key);

	key.host = is_local ? caller->host : NULL;
	if (!match.process && !match.is_ambiguous)
		match = find_owner(owners, &key);
	key.address = strrchr(address, ':');
	if (match.process || match.is_ambiguous || !key.address)
		return match.process;
	match = find_owner(owners, &key);
	/* The peer may as well be another host's copy of this service, on the same port. */
	return is_local || match.process != caller ? match.process : NULL;
}

static void join(const struct owners *owners, const struct process *caller,
		 const struct job_channel *channel, struct remote *remote)
{
	if (remote->address)
		remote->process = find_process(owners, caller, channel->provider, remote->address);
}

static bool is_name_of(const struct process_name *name, const struct process_route *route)
{
	const char *address = route->remote.address, *port = strrchr(address, ':');

	return name->provider == route->channel.provider &&
	       (name->address == address ||
		(port && is_wildcard(name->address) && !strcmp(strrchr(name->address, ':'), port)));
}

static const struct endpoint_chunk *find_endpoint(const struct process_route *route)
{
	const struct process *owner = route->remote.process;
	const struct endpoint_chunk *found = NULL;
	uint64_t opened_ns = 0;

	for (size_t i = 0; i < owner->name_count; i++) {
		if (!is_name_of(&owner->names[i], route))
			continue;
		if (opened_ns && opened_ns != owner->names[i].endpoint_ns)
			return NULL;
		opened_ns = owner->names[i].endpoint_ns;
	}
	for (size_t i = 0; i < owner->endpoint_count; i++) {
		if (owner->endpoints[i].opened_ns != opened_ns)
			continue;
		if (found)
			return NULL;
		found = &owner->endpoints[i];
	}
	return found;
}

static void join_routes(const struct owners *owners, struct process *process)
{
	for (size_t i = 0; i < process->route_count; i++) {
		struct process_route *route = &process->routes[i];

		join(owners, process, &route->channel, &route->remote);
		if (route->remote.process && route->remote.process->run_id == process->run_id)
			route->endpoint = find_endpoint(route);
	}
}

static void join_profile(const struct owners *owners, struct process *process)
{
	const struct process_profile *profile = &process->profile;

	for (size_t i = 0; i < profile->thread_count; i++)
		join(owners, process, &profile->threads[i].retried_channel,
		     &profile->threads[i].retried_peer);
	for (size_t i = 0; i < profile->site_count; i++)
		for (size_t j = 0; j < profile->sites[i].awaited_count; j++)
			join(owners, process, &profile->sites[i].awaited[j].channel,
			     &profile->sites[i].awaited[j].remote);
}

static bool list_owners(const struct job *job, struct owners *owners)
{
	for (size_t i = 0; i < job->process_count; i++) {
		const struct process *process = &job->processes[i];

		for (size_t j = 0; j < process->name_count; j++) {
			const char *address = process->names[j].address;
			struct owner *added = ARRAY_APPEND(owners->items, owners->count);

			if (!added)
				return false;
			*added = (struct owner){ process->names[j].provider,
						 is_wildcard(address) ? strrchr(address, ':')
								      : address,
						 process->host, process };
		}
	}
	array_sort(owners->items, owners->count, sizeof(struct owner), compare_owners);
	return true;
}

void job_join_peers(struct job *job)
{
	struct owners owners = { 0 };

	if (!list_owners(job, &owners)) {
		job->out_of_memory = true;
		owners.count = 0;
	}
	for (size_t i = 0; owners.count && i < job->process_count; i++) {
		struct process *process = &job->processes[i];

		for (size_t j = 0; j < process->peer_count; j++)
			join(&owners, process, &process->peers[j].channel,
			     &process->peers[j].remote);
		for (size_t j = 0; j < process->pending_count; j++)
			join(&owners, process, &process->pending[j].channel,
			     &process->pending[j].peer);
		for (size_t j = 0; j < process->sending_count; j++)
			join(&owners, process, &process->sendings[j].channel,
			     &process->sendings[j].remote);
		for (size_t j = 0; j < process->error_count; j++)
			join(&owners, process, &process->errors[j].channel,
			     &process->errors[j].peer);
		join_routes(&owners, process);
		join_profile(&owners, process);
	}
	heap_free(owners.items);
}
