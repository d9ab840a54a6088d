#include "intercept/refusal.h"

#include "base/text.h"
#include "intercept/library.h"
#include "intercept/publish.h"
#include "objects/address.h"
#include "results/layout_setup.h"
#include "results/writer.h"
#include "runtime/facts.h"
#include "runtime/lock.h"

#define MAX_STRING_BYTES 255

static struct refusal_chunk *noted;
static uint32_t noted_generation;
static bool has_provider;

/* These two return false if they cut the value. */
static bool add_string(struct text *text, const char *string)
{
	const size_t length = strnlen(string, MAX_STRING_BYTES);

	text_add_bytes(text, string, length);
	return !string[length];
}

static bool add_address(struct text *text, const uint8_t *bytes, size_t length)
{
	static const char digits[] = "0123456789abcdef";

	if (length > ADDRESS_MAX_BYTES)
		return false;
	for (size_t i = 0; i < length; i++)
		text_add_bytes(text, (char[]){ digits[bytes[i] >> 4], digits[bytes[i] & 15] }, 2);
	text_add(text, " ");
	text_add(text, address_spell(bytes, length).text);
	return true;
}

static bool add_hint(struct text *text, const struct getinfo_request *request,
		     const struct hint_field *field, uint64_t value)
{
	bool is_whole = true;

	text_add_bytes(text, field->name, strlen(field->name) + 1);
	if (field->kind == HINT_STRING) {
		is_whole = add_string(text, (const char *)(uintptr_t)value);
	} else if (field->kind == HINT_ADDRESS) {
		const struct hint_field length = hint_length_of(field);

		is_whole = add_address(text, (const uint8_t *)(uintptr_t)value,
				       hint_get(request, &length));
	} else {
		text_add_decimal(text, value);
	}
	text_add_bytes(text, "", 1);
	return is_whole;
}

static void overwrite(const struct getinfo_request *request, uint32_t abi, int result)
{
	RESULTS_LOCKED();
	struct refusal_chunk chunk = { .error = (uint64_t) - (int64_t)result };
	struct text text = { .capacity = REFUSAL_TAIL_BYTES - 1 };

	if (has_provider)
		return;
	publish_process();
	if (!noted || noted_generation != this_process.generation)
		noted = writer_append(CHUNK_REFUSAL, &chunk, sizeof(chunk), NULL,
				      REFUSAL_TAIL_BYTES);
	noted_generation = this_process.generation;
	if (!noted)
		return;
	text.start = (char *)(noted + 1);
	for (const struct hint_field *field = hint_fields; field < hint_fields + HINT_FIELD_COUNT;
	     field++) {
		const uint64_t value = field->since <= abi ? hint_get(request, field) : 0;

		chunk.parts |= hint_part_of(request, field->part) ? BIT(field->part) : 0;
		if (value && !add_hint(&text, request, field, value))
			chunk.flags |= REFUSAL_CUT;
	}
	text_string(&text);
	chunk.chunk = noted->chunk;
	chunk.count = noted->count + 1;
	*noted = chunk;
}

static void overcome(bool for_good)
{
	RESULTS_LOCKED();

	RELAXED_STORE(&has_provider, has_provider || for_good);
	if (noted && noted_generation == this_process.generation)
		noted->flags |= REFUSAL_OVERCOME;
}

void refusal_note_answer(const void *getinfo, const struct getinfo_request *request, int result)
{
	KEEP_ERRNO();

	if (RELAXED_LOAD(&has_provider))
		return;
	/* MPICH first lists all providers, and may then find that none will do. */
	if (!result)
		overcome(false);
	else
		overwrite(request, library_abi_of(getinfo), result);
}

void refusal_end(void)
{
	KEEP_ERRNO();

	overcome(true);
}
