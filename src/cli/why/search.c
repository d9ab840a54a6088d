#include "cli/why/search.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "ops/rows.h"

#define EXHAUSTIVE_NS (2 * NS_PER_S)
/* More than any libfabric's structs, and than any address that the library keeps. */
#define ROOM_WORDS 128
/* All but FI_MR_BASIC and FI_MR_SCALABLE, which are no bits. */
#define EVERY_MR_MODE (UINT32_MAX & ~3U)

struct hint_search {
	const struct fabric_functions *fabric;
	struct concessions *found;
	struct getinfo_request request;
	uint64_t parts[PART_COUNT][ROOM_WORDS];
	uint64_t addresses[2][ROOM_WORDS];
	uint64_t asked[HINT_FIELD_COUNT];
	uint64_t address_lengths[HINT_FIELD_COUNT];
	uint64_t values[HINT_FIELD_COUNT];   /* of the next call */
	size_t candidates[HINT_FIELD_COUNT]; /* the fields that ask for something */
	size_t candidate_count;
	uint64_t offered[HINT_FIELD_COUNT]; /* by the latest match */
	uint64_t deadline;
};

/* The value that asks the least. The mode of a context, if 0, is that of the fi_info. */
static uint64_t given_up(const struct hint_search *search, size_t index)
{
	const struct hint_field *field = &hint_fields[index];

	if (field->part == PART_REQUEST && field->kind == HINT_VERSION)
		return search->fabric->version();
	if (field->kind == HINT_MR_MODE)
		return EVERY_MR_MODE;
	return field->kind == HINT_MODE && field->part != PART_TX && field->part != PART_RX
		       ? UINT64_MAX
		       : 0;
}

static void *part_if_given(struct hint_search *search, uint32_t parts, enum hint_part part)
{
	return parts & BIT(part) ? search->parts[part] : NULL;
}

/* Returns its length. */
static size_t parse_address(const char *hex, uint8_t *bytes)
{
	const size_t length = MIN(strcspn(hex, " ") / 2, ROOM_WORDS * sizeof(uint64_t) - 1);

	for (size_t i = 0; i < length; i++)
		bytes[i] = (uint8_t)strtoul((char[]){ hex[2 * i], hex[2 * i + 1], '\0' }, NULL, 16);
	return length;
}

static void rebuild_request(struct hint_search *search, const struct process_refusal *refusal)
{
	const struct fi_info info = {
		.tx_attr = part_if_given(search, refusal->parts, PART_TX),
		.rx_attr = part_if_given(search, refusal->parts, PART_RX),
		.ep_attr = part_if_given(search, refusal->parts, PART_EP),
		.domain_attr = part_if_given(search, refusal->parts, PART_DOMAIN),
		.fabric_attr = part_if_given(search, refusal->parts, PART_FABRIC),
	};
	size_t address_count = 0;

	memcpy(search->parts[PART_INFO], &info, sizeof(info));
	search->request.hints = part_if_given(search, refusal->parts, PART_INFO);
	for (size_t i = 0; i < refusal->hint_count; i++) {
		const struct hint *hint = &refusal->hints[i];
		const size_t index = (size_t)(hint->field - hint_fields);

		if (hint->field->kind == HINT_ADDRESS) {
			uint8_t *bytes = (uint8_t *)search->addresses[address_count++];

			search->address_lengths[index] = parse_address(hint->text, bytes);
			search->asked[index] = (uintptr_t)bytes;
		} else if (hint->field->kind == HINT_STRING) {
			search->asked[index] = (uintptr_t)hint->text;
		} else if (hint->field->kind != HINT_OBJECT) {
			search->asked[index] = hint->number;
		}
	}
	for (size_t i = 0; i < HINT_FIELD_COUNT; i++) {
		search->values[i] = search->asked[i];
		if (hint_part_of(&search->request, hint_fields[i].part) &&
		    search->asked[i] != given_up(search, i))
			search->candidates[search->candidate_count++] = i;
	}
}

static bool matches(struct hint_search *search)
{
	struct getinfo_request *request = &search->request, offer = { 0 };
	struct concessions *found = search->found;
	struct fi_info *info = NULL;

	for (size_t i = 0; i < HINT_FIELD_COUNT; i++) {
		hint_set(request, &hint_fields[i], search->values[i]);
		if (hint_fields[i].kind == HINT_ADDRESS) {
			const struct hint_field length = hint_length_of(&hint_fields[i]);

			hint_set(request, &length,
				 search->values[i] ? search->address_lengths[i] : 0);
		}
	}
	if (search->fabric->getinfo(request->version, request->node, request->service,
				    request->flags, request->hints, &info) ||
	    !info)
		return false;
	offer = (struct getinfo_request){ .version = request->version, .hints = info };
	/* Only the fields that the program has set are sure to be in this libfabric's structs. */
	for (size_t i = 0; i < HINT_FIELD_COUNT; i++)
		search->offered[i] = search->asked[i] ? hint_get(&offer, &hint_fields[i]) : 0;
	snprintf(found->provider, sizeof(found->provider), "%s", info_provider(info) ?: "");
	snprintf(found->domain, sizeof(found->domain), "%s", info_domain(info) ?: "");
	search->fabric->freeinfo(info);
	return true;
}

static void concede(struct hint_search *search, size_t candidate, bool gives_up)
{
	const size_t index = search->candidates[candidate];

	search->values[index] = gives_up ? given_up(search, index) : search->asked[index];
}

/* Tries to give up @count more of the candidates from @first on. If it fails, nothing is changed.
 */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as there are candidates */
static bool try_any(struct hint_search *search, size_t first, size_t count)
{
	if (!count)
		return matches(search);
	for (size_t i = first; i + count <= search->candidate_count; i++) {
		if (search->deadline && clock_monotonic() > search->deadline) {
			search->found->is_fewest = false;
			return false;
		}
		concede(search, i, true);
		if (try_any(search, i + 1, count - 1))
			return true;
		concede(search, i, false);
	}
	return false;
}

/* Gives up all, and takes back each that can be had. Returns how many are left; 0 for no match. */
static size_t take_back_greedily(struct hint_search *search)
{
	size_t count = 0;

	for (size_t i = 0; i < search->candidate_count; i++)
		concede(search, i, true);
	if (!matches(search))
		return 0;
	for (size_t i = search->candidate_count; i--;) {
		concede(search, i, false);
		if (matches(search))
			continue;
		concede(search, i, true);
		count++;
	}
	return count;
}

/* The greedy answer is quick but may be too long, so shorter ones are tried while time lasts. */
static bool find_fewest(struct hint_search *search)
{
	uint64_t greedy[HINT_FIELD_COUNT];
	size_t most;

	if (try_any(search, 0, 0) || try_any(search, 0, 1))
		return true;
	most = take_back_greedily(search);
	memcpy(greedy, search->values, sizeof(greedy));
	memcpy(search->values, search->asked, sizeof(greedy));
	search->deadline = clock_monotonic() + EXHAUSTIVE_NS;
	for (size_t count = 2; count < most; count++)
		if (try_any(search, 0, count))
			return true;
	memcpy(search->values, greedy, sizeof(greedy));
	return most;
}

/*
 * Takes back each bit of a set that is not in the way. The low ones go first: they are the primary
 * capabilities, without which the others are refused.
 */
static void narrow_bits(struct hint_search *search, size_t index)
{
	uint64_t *value = &search->values[index];

	for (uint64_t bits = *value ^ search->asked[index]; bits; bits &= bits - 1) {
		*value ^= bits & -bits;
		if (!matches(search))
			*value ^= bits & -bits;
	}
}

void search_hints(const struct fabric_functions *fabric, const struct process_refusal *refusal,
		  struct concessions *found)
{
	struct hint_search search = { .fabric = fabric, .found = found };

	rebuild_request(&search, refusal);
	found->is_fewest = true;
	if (!find_fewest(&search))
		return;
	for (size_t i = 0; i < HINT_FIELD_COUNT; i++)
		if (hint_is_bits(hint_fields[i].kind))
			narrow_bits(&search, i);
	found->is_found = matches(&search);
	for (size_t i = 0; found->is_found && i < HINT_FIELD_COUNT; i++) {
		const enum hint_kind kind = hint_fields[i].kind;

		found->gives_up[i] = search.values[i] != search.asked[i];
		found->values[i] = hint_is_mode(kind)	? search.values[i] & ~search.asked[i]
				   : hint_is_bits(kind) ? search.asked[i] & ~search.values[i]
							: search.offered[i];
	}
}
