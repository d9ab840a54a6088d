/*
 * Calls fi_getinfo before and after it does to its descriptors what daemons do. Prints how many
 * bytes arrived in its own file or socket, and which descriptors would survive an exec.
 *
 *   close=   stderr, all (from 3 on), or nothing
 *   open=    what takes their place: file (read and write), output (write only), socket,
 *            pipe (whose reader is gone), or nothing
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <rdma/fabric.h>

#include "fixture/program.h"

#define HIGHEST_FD 400

static void call_libfabric(void)
{
	struct fi_info *hints = fi_allocinfo(), *found;

	hints->fabric_attr->prov_name = strdup("udp");
	CHECK(fi_getinfo(FI_VERSION(1, 9), NULL, NULL, 0, hints, &found));
	fi_freeinfo(found);
	fi_freeinfo(hints);
}

/* Takes each free descriptor up to @last. Returns the other end of a socket, or -1. */
static int open_own(const char *kind, int last)
{
	const int access = strcmp(kind, "file") ? O_WRONLY : O_RDWR;
	int ends[2] = { -1, -1 };

	if (!strcmp(kind, "socket")) {
		CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	} else if (!strcmp(kind, "pipe")) {
		CHECK(pipe(ends));
		CHECK(dup2(ends[1], ends[0]));
		return -1;
	} else if (strcmp(kind, "nothing") != 0) {
		while (CHECK(open("own", access | O_CREAT, 0600)) < last)
			continue;
	}
	return ends[1];
}

static long bytes_received(int peer)
{
	struct stat own;
	char byte;

	if (peer >= 0)
		return recv(peer, &byte, 1, MSG_DONTWAIT) > 0;
	return stat("own", &own) ? 0 : own.st_size;
}

int main(int argc, char **argv)
{
	arguments_init(argc, argv);
	const char *closed = argument("close", "nothing"), *opened = argument("open", "nothing");
	const int last = strcmp(closed, "all") ? STDERR_FILENO : HIGHEST_FD;
	arguments_done();

	call_libfabric();
	if (!strcmp(closed, "stderr"))
		close(STDERR_FILENO);
	for (int fd = STDERR_FILENO + 1; fd <= last; fd++)
		close(fd);
	const int peer = open_own(opened, last);

	call_libfabric();
	printf("{\"received\": %ld, \"inherited\": [", bytes_received(peer));
	for (int fd = 0; fd <= HIGHEST_FD; fd++) {
		if (fcntl(fd, F_GETFD) == 0)
			printf("%s%d", fd ? ", " : "", fd);
	}
	puts("]}");
	return 0;
}
