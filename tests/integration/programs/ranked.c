/*
 * One of two processes, rank=0 and rank=1, that find each other through files in the working
 * folder. Each sends the other count= tagged messages of 100 bytes.
 */
#include <rdma/fi_cm.h>
#include <stdio.h>
#include <unistd.h>

#include "fixture/calls.h"

#define SIZE 100

static struct fixture fixture;

/* Leaves @size bytes in the file @files[rank], and puts the other rank's in their place. */
static void swap(const char *const files[2], uint64_t rank, char *bytes, size_t size)
{
	const uint64_t deadline = deadline_from_now();
	FILE *file = fopen(files[rank], "we");
	size_t got = 0;

	if (!file || fwrite(bytes, size, 1, file) != 1 || fclose(file))
		die("cannot write %s", files[rank]);
	while (!got) {
		check_deadline(deadline, "the other rank");
		fixture_progress(&fixture);
		usleep(1000);
		file = fopen(files[1 - rank], "re");
		if (file) {
			got = fread(bytes, size, 1, file);
			fclose(file);
		}
	}
}

int main(int argc, char **argv)
{
	struct peer *const self = &fixture.peers[0];
	struct fixture_options options;
	struct peer other = { 0 };
	char name[NAME_BYTES] = { 0 };
	size_t length = sizeof(name);
	uint64_t rank, count;

	arguments_init(argc, argv);
	options = fixture_options_from_arguments();
	rank = argument_number("rank", 0) != 0;
	count = argument_number("count", 1);
	arguments_done();
	options.mode = FI_CONTEXT | FI_CONTEXT2;

	fixture_open(&fixture, &options);
	CHECK(fi_getname(&self->ep->fid, name, &length));
	swap((const char *[]){ "name0", "name1" }, rank, name, sizeof(name));
	if (CHECK(fi_av_insert(self->av, name, 1, &other.address, 0, NULL)) != 1)
		die("fi_av_insert took no address");
	for (uint64_t i = 0; i < 2 * count; i++) {
		struct fi_context2 context;
		const struct request request = { self, &other, SIZE, 0, &context };

		CHECK(RETRY(&fixture,
			    call_named(i % 2 == rank ? "fi_tsend" : "fi_trecv")->post(&request)));
		fixture_wait(&fixture, self, i + 1);
	}
	swap((const char *[]){ "done0", "done1" }, rank, name, 1);
	fixture_close(&fixture);
	return self->error_completions ? EXIT_BROKEN : 0;
}
