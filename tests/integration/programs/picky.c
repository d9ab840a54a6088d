/*
 * Asks fi_getinfo() for what its arguments say, and exits with 1 if there is no such provider. Else
 * it opens a domain and an endpoint, opens= times, and prints what it got the first time.
 *
 * lists=1 first asks without hints, and probes=N for N providers that do not exist. With abi=, it
 * calls that version of the function, and its fi_domain_attr ends where that of FABRIC_1.0 did.
 * then=fork opens all again in a child; then=run does so in a copy of itself, started by a shell.
 */
#include <arpa/inet.h>
#include <dlfcn.h>
#include <rdma/fi_cm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture/fixture.h"

static struct fi_domain_attr *short_domain_attr(const struct fi_domain_attr *whole)
{
	const size_t page = (size_t)getpagesize(), size = offsetof(struct fi_domain_attr, cntr_cnt);
	char *pages =
		mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE))
		die("cannot map memory");
	return memcpy(pages + page - size, whole, size);
}

static struct fi_info *hints_from_arguments(void)
{
	static const struct keyword caps[] = { { "msg", FI_MSG },
					       { "multicast", FI_MULTICAST },
					       { 0 } };
	const char *provider = argument("provider", "tcp;ofi_rxm");
	struct fi_info *hints = fi_allocinfo();

	if (!hints)
		die("out of memory");
	hints->caps = argument_keywords("caps", caps, FI_MSG);
	hints->mode = FI_CONTEXT;
	hints->ep_attr->type = FI_EP_RDM;
	hints->tx_attr->inject_size = argument_number("inject", 0);
	hints->rx_attr->iov_limit = argument_number("iovs", 0);
	hints->domain_attr->threading = FI_THREAD_DOMAIN;
	hints->fabric_attr->prov_name = *provider ? strdup(provider) : NULL;
	return hints;
}

static void open_all(struct fi_info *info, bool prints)
{
	struct sockaddr_in name[16] = { 0 };
	size_t length = sizeof(name);
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	struct fid_av *av;
	struct fid_cq *cq;
	struct fid_ep *ep;

	CHECK(fi_fabric(info->fabric_attr, &fabric, NULL));
	CHECK(fi_domain(fabric, info, &domain, NULL));
	CHECK(fi_av_open(domain, &(struct fi_av_attr){ .count = 1 }, &av, NULL));
	CHECK(fi_cq_open(domain, &(struct fi_cq_attr){ .size = 8 }, &cq, NULL));
	CHECK(fi_endpoint(domain, info, &ep, NULL));
	CHECK(fi_ep_bind(ep, &av->fid, 0));
	CHECK(fi_ep_bind(ep, &cq->fid, FI_TRANSMIT | FI_RECV));
	CHECK(fi_enable(ep));
	CHECK(fi_getname(&ep->fid, name, &length));
	if (prints)
		printf("{\"fabric\": \"%s\", \"domain\": \"%s\", \"port\": %u, \"threading\": \"%s\"}\n",
		       info->fabric_attr->name, info->domain_attr->name,
		       name->sin_family == AF_INET ? ntohs(name->sin_port) : 0,
		       fi_tostr(&info->domain_attr->threading, FI_TYPE_THREADING));
	fflush(stdout);
	CHECK(fi_close(&ep->fid));
	CHECK(fi_close(&cq->fid));
	CHECK(fi_close(&av->fid));
	CHECK(fi_close(&domain->fid));
	CHECK(fi_close(&fabric->fid));
}

static void probe(uint64_t count)
{
	struct fi_info *info;

	for (uint64_t i = 0; i < count; i++) {
		char name[32];
		struct fi_fabric_attr fabric = { .prov_name = name };

		snprintf(name, sizeof(name), "absent%u", (unsigned)i);
		if (!fi_getinfo(USUAL_API, NULL, NULL, 0,
				&(struct fi_info){ .fabric_attr = &fabric }, &info))
			die("there is a provider %s", name);
	}
}

static void repeat_in_child(struct fi_info *info, const char *how, char **argv)
{
	const pid_t child = fork();
	int status;

	if (!child && !strcmp(how, "fork")) {
		open_all(info, false);
		_exit(0);
	}
	if (!child) {
		execl("/bin/sh", "sh", "-c", "PICKY_COPY=1 \"$0\" \"$1\" && :", argv[0], argv[1],
		      NULL);
		_exit(1);
	}
	if (waitpid(child, &status, 0) < 0 || status)
		die("the child failed");
}

int main(int argc, char **argv)
{
	/* Static, so that no exit leaks them. */
	static struct fi_info *hints, *info, asked;
	__typeof__(fi_getinfo) *getinfo = fi_getinfo;

	arguments_init(argc, argv);
	const char *abi = argument("abi", ""), *then = argument("then", "");
	const char *node = argument("node", "");
	const uint64_t opens = argument_number("opens", 1), probes = argument_number("probes", 0);
	const bool lists = argument_number("lists", 0);
	hints = hints_from_arguments();
	arguments_done();

	asked = *hints;
	if (*abi) {
		getinfo = (__typeof__(getinfo))dlvsym(RTLD_DEFAULT, "fi_getinfo", abi);
		asked.domain_attr = short_domain_attr(hints->domain_attr);
	}
	if (lists) {
		CHECK(fi_getinfo(USUAL_API, NULL, NULL, 0, NULL, &info));
		fi_freeinfo(info);
	}
	probe(probes);
	if (getinfo(USUAL_API, *node ? node : NULL, NULL, *node ? FI_SOURCE : 0, &asked, &info)) {
		fputs("no provider\n", stderr);
		return 1;
	}
	for (uint64_t i = 0; i < opens; i++)
		open_all(info, !i);
	if (*then && !getenv("PICKY_COPY"))
		repeat_in_child(info, then, argv);
	return 0;
}
