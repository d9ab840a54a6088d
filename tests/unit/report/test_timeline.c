/* Rings that no real run leaves on demand: unfinished records, stragglers, damage. */
#include <stdlib.h>

#include "results/reader/timeline.h"
#include "sample.h"

struct made {
	union sample start;
	char room[1000 * sizeof(struct record)];
	struct ring_chunk *ring;
};

static struct made *make(uint32_t capacity)
{
	struct made *made = calloc(1, sizeof(*made));
	const struct shape_chunk shape = { .op = 7, .field_count = 1, .styles = { STYLE_DECIMAL } };
	const struct ring_chunk ring = { .record_size = sizeof(struct record),
					 .capacity = capacity };
	const uint32_t bytes = capacity * sizeof(struct record);

	assert_non_null(made);
	sample_start_rank(&made->start, 0);
	sample_chunk(&made->start, CHUNK_SHAPE, &shape, sizeof(shape), "fi_new\0n", 9);
	made->ring = sample_chunk(&made->start, CHUNK_RING, &ring, sizeof(ring), "", 0);
	made->ring->chunk.size += bytes;
	made->start.header.used += bytes;
	return made;
}

static struct record *append(struct made *made, uint64_t time_ns)
{
	const uint64_t number = made->ring->head++;
	struct record *record = (struct record *)(made->ring + 1) + number % made->ring->capacity;

	*record = (struct record){ .time_ns = time_ns, .op = 7, .values = { number } };
	record->stamp = record_stamp(record, number);
	return record;
}

static void open_made(struct recording *recording, const struct made *made)
{
	assert_null(recording_open_memory(recording, made, sizeof(*made)));
}

static uint64_t drain(struct timeline *timeline)
{
	struct timeline_entry entry;
	uint64_t count = 0;

	while (timeline_next(timeline, &entry))
		count++;
	return count;
}

static void test_a_call_that_ended_last_comes_first_and_little_is_loaded(void **state)
{
	struct made *made[] = { make(1000), make(1000) };
	struct recording recordings[2];
	struct timeline timeline = { 0 };
	struct timeline_entry entry;

	(void)state;
	for (size_t i = 0; i < 2; i++) {
		for (uint64_t n = 1; n <= 1000; n++)
			append(made[i], n % 1000 * 2 + i);
		open_made(&recordings[i], made[i]);
		timeline_add(&timeline, &recordings[i]);
	}
	for (uint64_t time = 0; time < 2000; time++) {
		assert_true(timeline_next(&timeline, &entry));
		assert_int_equal(entry.event.time_ns, time);
		assert_ptr_equal(entry.process, recordings[time % 2].process);
		assert_string_equal(entry.shape->name, "fi_new");
		assert_in_range(timeline.loaded_bytes, 0, 1200 * sizeof(struct record));
	}
	assert_false(timeline_next(&timeline, &entry));
	timeline_free(&timeline);
	for (size_t i = 0; i < 2; i++) {
		recording_close(&recordings[i]);
		free(made[i]);
	}
}

static void test_records_half_written_or_only_claimed_are_unfinished(void **state)
{
	struct made *made = make(10);
	struct recording recording;
	struct timeline timeline = { 0 };

	(void)state;
	for (uint64_t n = 0; n < 25; n++)
		append(made, n)->values[1] += n == 20;
	made->ring->head++;
	open_made(&recording, made);
	timeline_add(&timeline, &recording);
	assert_int_equal(drain(&timeline), 8);
	assert_int_equal(recording.progress.overwritten, 16);
	assert_int_equal(recording.progress.unfinished, 2);
	timeline_free(&timeline);
	recording_close(&recording);
	free(made);
}

static void test_records_overwritten_before_their_turn_are_counted(void **state)
{
	struct made *made = make(10);
	struct recording recording;
	struct timeline timeline = { 0 };

	(void)state;
	for (uint64_t n = 0; n < 14; n++) {
		if (n == 10) {
			open_made(&recording, made);
			timeline_add(&timeline, &recording);
		}
		append(made, n);
	}
	assert_int_equal(drain(&timeline), 6);
	timeline_add(&timeline, &recording);
	assert_int_equal(drain(&timeline), 4);
	assert_int_equal(recording.progress.overwritten, 4);
	assert_int_equal(recording.progress.unfinished, 0);
	timeline_free(&timeline);
	recording_close(&recording);
	free(made);
}

static void test_shorter_records_are_read_with_no_span(void **state)
{
	struct made *made = make(10);
	char *places = (char *)(made->ring + 1);
	struct recording recording;
	struct timeline timeline = { 0 };
	struct timeline_entry entry;

	(void)state;
	for (uint64_t n = 0; n < 14; n++)
		append(made, n);
	for (size_t i = 0; i < 10; i++)
		memmove(places + i * SHORTEST_RECORD, places + i * sizeof(struct record),
			SHORTEST_RECORD);
	made->ring->record_size = SHORTEST_RECORD;
	open_made(&recording, made);
	timeline_add(&timeline, &recording);
	for (uint64_t n = 4; n < 14; n++) {
		assert_true(timeline_next(&timeline, &entry));
		assert_int_equal(entry.event.values[0], n);
		assert_int_equal(entry.event.span_ns, 0);
	}
	timeline_free(&timeline);
	recording_close(&recording);
	free(made);
}

static void test_any_damaged_byte_is_refused_or_read_within_the_ring(void **state)
{
	struct made *made = make(4);
	uint8_t *bytes = (uint8_t *)made;
	size_t refused = 0;

	(void)state;
	for (uint64_t n = 0; n < 6; n++)
		append(made, n);
	for (size_t i = 0, length = made->start.header.used; i < length; i++) {
		struct recording recording;
		struct timeline timeline = { 0 };

		bytes[i] ^= 0xff;
		if (recording_open_memory(&recording, made, sizeof(*made))) {
			refused++;
		} else {
			timeline_add(&timeline, &recording);
			assert_in_range(drain(&timeline), 0, 4);
			timeline_free(&timeline);
			recording_close(&recording);
		}
		bytes[i] ^= 0xff;
	}
	assert_true(refused > 0);
	free(made);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_call_that_ended_last_comes_first_and_little_is_loaded),
		cmocka_unit_test(test_records_half_written_or_only_claimed_are_unfinished),
		cmocka_unit_test(test_records_overwritten_before_their_turn_are_counted),
		cmocka_unit_test(test_shorter_records_are_read_with_no_span),
		cmocka_unit_test(test_any_damaged_byte_is_refused_or_read_within_the_ring),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
