/*
 * Prints where the ops tables of open objects, and their slots, point: "LIBRARY+OFFSET", "heap" or
 * "null". The keys are "TABLE" and "TABLE.SLOT". Two runs differ only where something was patched.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "fixture/fixture.h"

#define FID_SLOTS "close bind control ops_open"
#define MESSAGE_SLOTS "recv recvv recvmsg send sendv sendmsg inject senddata injectdata"

static void print_place(const void *pointer)
{
	Dl_info library;

	if (pointer && dladdr(pointer, &library))
		printf("\"%s+%#tx\", ", basename(library.dli_fname),
		       (const char *)pointer - (const char *)library.dli_fbase);
	else
		printf("\"%s\", ", pointer ? "heap" : "null");
}

/* @slots names, in order, the pointers that follow the table's size. */
static void print_table(const char *name, const void *table, const char *slots)
{
	printf("\"%s\": ", name);
	print_place(table);
	for (size_t word = 1; table && *slots; word++) {
		const size_t length = strcspn(slots, " ");
		void *slot;

		memcpy(&slot, (const char *)table + word * sizeof(slot), sizeof(slot));
		printf("\"%s.%.*s\": ", name, (int)length, slots);
		print_place(slot);
		slots += length + strspn(slots + length, " ");
	}
}

static void print_resources(const struct fixture *fixture)
{
	print_table("fabric_fid", fixture->fabric->fid.ops, FID_SLOTS);
	print_table("fabric", fixture->fabric->ops, "domain passive_ep eq_open wait_open trywait");
	print_table("domain_fid", fixture->domain->fid.ops, FID_SLOTS);
	print_table("domain", fixture->domain->ops,
		    "av_open cq_open endpoint scalable_ep cntr_open poll_open stx_ctx srx_ctx");
	print_table("mr", fixture->domain->mr, "reg regv regattr");
}

static void print_peer(const struct peer *peer)
{
	print_table("ep_fid", peer->ep->fid.ops, FID_SLOTS);
	print_table("ep", peer->ep->ops, "cancel getopt setopt tx_ctx rx_ctx");
	print_table("cm", peer->ep->cm,
		    "setname getname getpeer connect listen accept reject shutdown");
	print_table("msg", peer->ep->msg, MESSAGE_SLOTS);
	print_table("tagged", peer->ep->tagged, MESSAGE_SLOTS);
	print_table("rma", peer->ep->rma,
		    "read readv readmsg write writev writemsg inject writedata injectdata");
	print_table("atomic", peer->ep->atomic,
		    "write writev writemsg inject readwrite readwritev readwritemsg "
		    "compwrite compwritev compwritemsg");
	print_table("av_fid", peer->av->fid.ops, FID_SLOTS);
	print_table("av", peer->av->ops, "insert insertsvc insertsym remove lookup straddr");
	print_table("cq_fid", peer->cq->fid.ops, FID_SLOTS);
	print_table("cq", peer->cq->ops, "read readfrom readerr sread sreadfrom signal strerror");
	if (peer->transmit_counter)
		print_table("cntr", peer->transmit_counter->ops, "read readerr add set wait");
}

int main(int argc, char **argv)
{
	struct fixture fixture;

	arguments_init(argc, argv);
	const struct fixture_options options = fixture_options_from_arguments();
	arguments_done();

	fixture_open(&fixture, &options);
	printf("{");
	print_resources(&fixture);
	print_peer(&fixture.peers[0]);
	printf("\"provider\": \"%s\"}\n", options.provider);
	fixture_close(&fixture);
	return 0;
}
