/* Outstanding operations and peers, from files that no real job here could make. */
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "output/format.h"
#include "results/layout_record.h"
#include "results/reader/finish.h"
#include "sample.h"

#define TAGGED_RECEIVE (PENDING_RECEIVE | PENDING_HAS_TAG)

static union sample sample;

static void start(int32_t rank, const char *host, const char *address)
{
	sample_start(&sample, (struct sample_process){ .host = host, .pid = 7, .rank = rank });
	sample_channel(&sample, 0, "tcp", "rdm");
	sample_chunk(&sample, CHUNK_NAME, &(struct name_chunk){ 0 }, sizeof(struct name_chunk),
		     address, strlen(address) + 1);
}

static void add_peer(uint64_t fi_addr, const char *address, uint64_t bytes)
{
	const struct peer_chunk peer = {
		.peer_map = 1, .peer = fi_addr, .calls = 1, .bytes = bytes
	};

	sample_chunk(&sample, CHUNK_PEER, &peer, sizeof(peer), address, strlen(address) + 1);
}

/* The shape comes last, as it does when a slot is used again for a new op. */
static void add_slots(struct tracking_chunk tracking, const struct pending_slot *slots,
		      uint32_t count)
{
	const struct pending_chunk table = { .slot_size = sizeof(*slots), .count = count };

	sample_chunk(&sample, CHUNK_TRACKING, &tracking, sizeof(tracking), "", 0);
	sample_chunk(&sample, CHUNK_PENDING, &table, sizeof(table), slots, count * sizeof(*slots));
	sample_chunk(&sample, CHUNK_SHAPE, &(struct shape_chunk){ 0 }, sizeof(struct shape_chunk),
		     "fi_trecv", sizeof("fi_trecv"));
}

static char *written(const struct job *job, report_fn *write)
{
	char *text = NULL;
	size_t length = 0;
	FILE *stream = open_memstream(&text, &length);

	assert_true(write(stream, job, &(struct report_options){ 0 }));
	fclose(stream);
	return text;
}

static void test_the_dead_age_until_their_last_poll_and_idle_buffers_fold(void **state)
{
	const struct pending_slot slots[] = {
		{ .posted_ns = 700, .flags = TAGGED_RECEIVE, .tag = 42, .peer_map = 1, .peer = 3 },
		{ .posted_ns = 0, .tag = 99 },
		{ .posted_ns = 100, .flags = PENDING_RECEIVE | PENDING_MULTI_RECV },
		{ .posted_ns = 200, .flags = PENDING_RECEIVE, .peer = NO_FI_ADDR },
		{ .posted_ns = 300, .flags = PENDING_RECEIVE, .peer = NO_FI_ADDR },
	};
	struct job job = { 0 };
	char *text;

	(void)state;
	start(0, "a", "10.0.0.1:1");
	add_slots((struct tracking_chunk){ .alive_ns = 1000, .capacity = 5, .overflowed = 2 },
		  slots, ARRAY_SIZE(slots));
	add_peer(3, "10.0.0.8:1", 0);
	add_peer(3, "10.0.0.9:1", 0);
	sample_read(&job, &sample);
	job_finish(&job);
	assert_int_equal(job.processes[0].pending_count, 4);
	assert_int_equal(job.processes[0].pending[0].age_ns, 900);
	text = written(&job, report_text);
	assert_contains(
		text, "at least 300 ns rank 0 fi_trecv 10.0.0.9:1 0x2a 0 B "
		      "at least 800 ns rank 0 fi_trecv 2 any 0 B not shown: 1 idle multi-receive");
	assert_contains(text, "which holds 5, overflowed");
	free(text);
	job_free(&job);
}

/* The rank that rank 0, on host a, finds behind @address. */
static int32_t rank_behind(const char *address)
{
	static const char *const names[][2] = {
		{ "a", "0.0.0.0:9" },	{ "b", "127.0.0.1:1" }, { "a", "127.0.0.1:1" },
		{ "b", "127.0.0.1:2" }, { "b", "10.0.0.2:3" },	{ "b", "10.0.0.2:4" },
		{ "c", "10.0.0.2:4" },	{ "b", "0.0.0.0:5" },	{ "a", "0.0.0.0:6" },
		{ "b", "0.0.0.0:6" },
	};
	struct job job = { 0 };
	int32_t rank;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		start((int32_t)i, names[i][0], names[i][1]);
		add_peer(0, address, 1);
		sample_read(&job, &sample);
	}
	job_finish(&job);
	rank = remote_rank(&job.processes[0].peers[0].remote);
	job_free(&job);
	return rank;
}

static void test_an_address_gets_a_rank_only_if_one_process_can_own_it(void **state)
{
	(void)state;
	assert_int_equal(rank_behind("127.0.0.1:1"), 2);
	assert_int_equal(rank_behind("127.0.0.1:2"), -1);
	assert_int_equal(rank_behind("10.0.0.2:3"), 4);
	assert_int_equal(rank_behind("10.0.0.2:4"), -1);
	assert_int_equal(rank_behind("10.0.0.2:5"), 7);
	assert_int_equal(rank_behind("127.0.0.1:6"), 8);
	assert_int_equal(rank_behind("10.0.0.2:6"), -1);
	assert_int_equal(rank_behind("10.0.0.2:9"), -1);
}

static void test_200_ranks_fit_the_page_and_the_odd_one_shows(void **state)
{
	struct job job = { 0 };
	char address[32], *text;

	(void)state;
	for (int32_t rank = 0; rank < 200; rank++) {
		const struct pending_slot slot = { .posted_ns = rank == 150 ? 900 : 100,
						   .flags = TAGGED_RECEIVE,
						   .peer = (uint64_t)rank,
						   .tag = rank == 150 ? 42 : 1 };

		snprintf(address, sizeof(address), "10.0.0.1:%d", rank);
		start(rank, "a", address);
		snprintf(address, sizeof(address), "10.0.0.1:%d", (rank + 1) % 200);
		add_peer(0, address, 1024);
		add_slots((struct tracking_chunk){ .alive_ns = 1000 }, &slot, 1);
		sample_read(&job, &sample);
	}
	job_finish(&job);
	text = written(&job, report_text);
	assert_contains(text, "ranks 0..149, 151..199 fi_trecv 199 several 0x1 0 B "
			      "at least 100 ns rank 150 fi_trecv fi_addr 150 0x2a");
	assert_contains(text, "175 0 ##** . .");
	assert_contains(text, "195 ** . .");
	assert_contains(text, "** to 1 KiB ## to 4 KiB each row and column sums 5 ranks");
	for (const char *line = text; *line; line += strcspn(line, "\n") + 1)
		assert_in_range(strcspn(line, "\n"), 0, 100);
	free(text);
	job_free(&job);
}

/* JSON is YAML too. What it quotes must be quoted, unless it is a key that is a word. */
static void assert_same_tree(const char *json, const char *yaml)
{
	yaml_parser_t parsers[2];
	yaml_document_t trees[2];
	const char *const texts[] = { json, yaml };

	for (size_t i = 0; i < 2; i++) {
		assert_true(yaml_parser_initialize(&parsers[i]));
		yaml_parser_set_input_string(&parsers[i], (const yaml_char_t *)texts[i],
					     strlen(texts[i]));
		assert_true(yaml_parser_load(&parsers[i], &trees[i]));
	}
	assert_int_equal(trees[0].nodes.top - trees[0].nodes.start,
			 trees[1].nodes.top - trees[1].nodes.start);
	for (const yaml_node_t *a = trees[0].nodes.start, *b = trees[1].nodes.start;
	     a < trees[0].nodes.top; a++, b++) {
		assert_int_equal(a->type, b->type);
		if (a->type != YAML_SCALAR_NODE)
			continue;
		assert_string_equal((const char *)a->data.scalar.value,
				    (const char *)b->data.scalar.value);
		if (yaml[b->end_mark.index] != ':' || *b->data.scalar.value <= '9')
			assert_int_equal(a->data.scalar.style, b->data.scalar.style);
	}
	for (size_t i = 0; i < 2; i++) {
		yaml_document_delete(&trees[i]);
		yaml_parser_delete(&parsers[i]);
	}
}

static void test_yaml_is_the_json_tree_and_strings_stay_strings(void **state)
{
	static const char *const names[] = { "yes",  "0x2a", "1e3",
					     "null", "",     "=\"\033\n\xff\xc3\xa9: #" };
	struct job job = { 0 };
	char *json, *yaml;

	(void)state;
	start(0, "a", "10.0.0.1:1");
	add_peer(0, "10.0.0.1:1", 1);
	add_slots((struct tracking_chunk){ 0 },
		  &(struct pending_slot){ .posted_ns = 1, .flags = TAGGED_RECEIVE, .tag = 42 }, 1);
	sample_calls(&sample, (struct sample_calls){ .op = OP_tagged_send, .ok = 1, .size = 64 });
	for (uint32_t i = 0; i < ARRAY_SIZE(names); i++)
		sample_rule(&sample, names[i],
			    (struct rule_chunk){ .index = i, .flags = RULE_APPLIES });
	sample_read(&job, &sample);
	job_finish(&job);
	json = written(&job, report_json);
	yaml = written(&job, report_yaml);
	assert_contains(json,
			"{\"op\": \"fi_trecv\", \"peer\": 0, \"tag\": \"0x2a\", \"bytes\": 0,");
	assert_same_tree(json, yaml);
	free(json);
	free(yaml);
	job_free(&job);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_the_dead_age_until_their_last_poll_and_idle_buffers_fold),
		cmocka_unit_test(test_an_address_gets_a_rank_only_if_one_process_can_own_it),
		cmocka_unit_test(test_200_ranks_fit_the_page_and_the_odd_one_shows),
		cmocka_unit_test(test_yaml_is_the_json_tree_and_strings_stay_strings),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
