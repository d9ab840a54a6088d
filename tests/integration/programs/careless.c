/*
 * Makes seven sends, with planted mistakes in how their failures are handled: 1 and 2 are tried
 * again, 3 ends the program with status=, 4 and 5 crash it, 6 hangs it and 7 aborts it.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "fixture/fixture.h"

#define SIZE 8
#define SEND()          \
	RETRY(&fixture, \
	      fi_send(from->ep, from->buffer, SIZE, from->descriptor, to->address, &contexts[0]))
#define OWN_FRAME __attribute__((noinline))

static struct fixture fixture;
static struct peer *const from = &fixture.peers[0], *const to = &fixture.peers[1];
static struct fi_context2 contexts[2];

static void receive(void)
{
	static uint64_t transfers;

	CHECK(RETRY(&fixture, fi_recv(to->ep, to->buffer, SIZE, to->descriptor, FI_ADDR_UNSPEC,
				      &contexts[1])));
	fixture_wait(&fixture, to, ++transfers);
	fixture_wait(&fixture, from, transfers);
}

static OWN_FRAME void send_again(void)
{
	while (SEND())
		puts("trying again");
	receive();
}

static OWN_FRAME void send_or_exit(int status)
{
	if (SEND()) {
		fputs("giving up\n", stderr);
		fixture_close(&fixture);
		exit(status);
	}
	receive();
}

static OWN_FRAME void send_or_crash(void)
{
	if (SEND()) {
		fputs("about to crash\n", stderr);
		raise(SIGSEGV);
	}
	receive();
}

static OWN_FRAME void send_or_hang(void)
{
	if (SEND())
		for (;;)
			pause();
	receive();
}

static OWN_FRAME void send_or_abort(void)
{
	if (SEND())
		abort();
	receive();
}

int main(int argc, char **argv)
{
	arguments_init(argc, argv);
	const struct fixture_options options = fixture_options_from_arguments();
	const int status = (int)argument_number("status", 3);

	arguments_done();
	fixture_open(&fixture, &options);
	send_again();
	send_again();
	send_or_exit(status);
	send_or_crash();
	send_or_crash();
	send_or_hang();
	send_or_abort();
	fixture_close(&fixture);
	return 0;
}
