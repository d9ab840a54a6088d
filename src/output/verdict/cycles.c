/*
 * Tarjan's strongly connected components, without recursion, since a ring may have 10,000 ranks.
 * A last vertex stands for everybody, so that waiting for all takes one edge.
 */
#include "output/verdict/cycles.h"

#include <sys/param.h>

#include "base/heap.h"

#define FINISHED SIZE_MAX

struct vertex {
	size_t order; /* from 1; FINISHED once it has its component */
	size_t low;
	size_t next_edge;
	struct vertex *parent;
	struct vertex *below; /* on the stack */
	bool has_loop;
};

struct cycle_walk {
	struct waits *waits;
	struct vertex *vertices;
	struct vertex *top;
	size_t visits;
};

static bool is_stuck(const struct party *party)
{
	return party && party->stance == STANCE_WAITING && party->outlook == OUTLOOK_STUCK;
}

static struct vertex *next_target(const struct cycle_walk *walk, struct vertex *vertex)
{
	const struct waits *waits = walk->waits;
	struct vertex *everybody = &walk->vertices[waits->count];
	const struct party *party = &waits->parties[vertex - walk->vertices];

	if (vertex == everybody) {
		while (vertex->next_edge < waits->count) {
			party = &waits->parties[vertex->next_edge++];
			if (is_stuck(party) && !party_is_finalizing(party))
				return &walk->vertices[party - waits->parties];
		}
		return NULL;
	}
	if (party->waits_for_all)
		return vertex->next_edge++ ? NULL : everybody;
	while (vertex->next_edge < party->need_count) {
		const struct party_need *need = &party->needs[vertex->next_edge++];

		if (!need->is_standing && is_stuck(need->peer))
			return &walk->vertices[need->peer - waits->parties];
	}
	return NULL;
}

static struct vertex *enter(struct cycle_walk *walk, struct vertex *vertex, struct vertex *parent)
{
	vertex->order = vertex->low = ++walk->visits;
	vertex->parent = parent;
	vertex->below = walk->top;
	walk->top = vertex;
	return vertex;
}

static void take_component(struct cycle_walk *walk, const struct vertex *root)
{
	const size_t cycle = walk->top != root || root->has_loop ? root->order : 0;

	for (const struct vertex *end = root->below; walk->top != end;
	     walk->top = walk->top->below) {
		const size_t index = (size_t)(walk->top - walk->vertices);

		walk->top->order = FINISHED;
		if (index < walk->waits->count)
			walk->waits->parties[index].cycle = cycle;
	}
}

static void walk_from(struct cycle_walk *walk, struct vertex *start)
{
	for (struct vertex *vertex = enter(walk, start, NULL); vertex;) {
		struct vertex *target = next_target(walk, vertex);

		if (target && !target->order) {
			vertex = enter(walk, target, vertex);
		} else if (target) {
			vertex->has_loop |= target == vertex;
			vertex->low = MIN(vertex->low, target->order);
		} else {
			if (vertex->low == vertex->order)
				take_component(walk, vertex);
			if (vertex->parent)
				vertex->parent->low = MIN(vertex->parent->low, vertex->low);
			vertex = vertex->parent;
		}
	}
}

bool cycles_find(struct waits *waits)
{
	struct cycle_walk walk = { .waits = waits,
				   .vertices =
					   heap_allocate(waits->count + 1, sizeof(struct vertex)) };

	if (!walk.vertices)
		return false;
	for (size_t i = 0; i < waits->count; i++)
		if (is_stuck(&waits->parties[i]) && !walk.vertices[i].order)
			walk_from(&walk, &walk.vertices[i]);
	heap_free(walk.vertices);
	return true;
}
