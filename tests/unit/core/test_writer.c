#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../unit.h"
#include "results/store.h"
#include "results/writer.h"

#define CHUNKS 3000

static char folder[64];

static int open_writer(void **state)
{
	const struct writer_process process = { folder, "../a b", "host", "a b", 7, 8, false };

	(void)state;
	snprintf(folder, sizeof(folder), "/tmp/lfi-test-XXXXXX");
	assert_non_null(mkdtemp(folder));
	writer_open(&process);
	assert_non_null(store_path());
	return 0;
}

static int remove_file(void **state)
{
	(void)state;
	if (store_path())
		unlink(store_path());
	store_leave_parent();
	return rmdir(folder);
}

static void append_many(void)
{
	for (uint32_t i = 0; i < CHUNKS; i++) {
		const struct objects_chunk fixed = { .channel = i };
		struct objects_chunk *chunk =
			writer_append(CHUNK_OBJECTS, &fixed, sizeof(fixed), NULL, i % 200);

		assert_non_null(chunk);
		chunk->opened = i;
	}
}

static void test_the_name_stays_in_the_folder_and_the_file_is_private(void **state)
{
	char expected[128];
	struct stat file;

	(void)state;
	snprintf(expected, sizeof(expected), "%s/_._a_b.host.%d.lfi", folder, getpid());
	assert_string_equal(store_path(), expected);
	assert_int_equal(stat(expected, &file), 0);
	assert_int_equal(file.st_mode & 0777, 0600);
}

static void test_chunks_chain_across_segments(void **state)
{
	const int fd = open(store_path(), O_RDONLY);
	const struct result_header *header;
	uint64_t seen = 0, at;
	struct stat file;

	(void)state;
	append_many();
	assert_int_equal(fstat(fd, &file), 0);
	header = mmap(NULL, file.st_size, PROT_READ, MAP_SHARED, fd, 0);
	assert_int_equal(header->size, file.st_size);
	for (at = header->header_size; at < header->used;) {
		const struct objects_chunk *chunk = (const void *)((const char *)header + at);

		assert_int_not_equal(chunk->chunk.size, 0);
		if (chunk->chunk.type == CHUNK_OBJECTS)
			assert_int_equal(chunk->opened, seen++);
		at += chunk->chunk.size;
	}
	assert_int_equal(at, header->used);
	assert_int_equal(seen, CHUNKS);
	close(fd);
}

static void test_the_lock_lasts_as_long_as_the_mapping(void **state)
{
	const int fd = open(store_path(), O_RDONLY);

	(void)state;
	assert_int_equal(flock(fd, LOCK_SH | LOCK_NB), -1);
	unlink(store_path());
	store_leave_parent();
	assert_int_equal(flock(fd, LOCK_SH | LOCK_NB), 0);
	close(fd);
}

static void test_a_removed_file_costs_neither_chunks_nor_errno(void **state)
{
	(void)state;
	assert_int_equal(unlink(store_path()), 0);
	errno = EDOM;
	append_many();
	assert_int_equal(errno, EDOM);
}

#define WITH_FILE(test) cmocka_unit_test_setup_teardown(test, open_writer, remove_file)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_FILE(test_the_name_stays_in_the_folder_and_the_file_is_private),
		WITH_FILE(test_chunks_chain_across_segments),
		WITH_FILE(test_the_lock_lasts_as_long_as_the_mapping),
		WITH_FILE(test_a_removed_file_costs_neither_chunks_nor_errno),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
