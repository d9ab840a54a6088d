/* What code that expands the op table's types and expressions needs. */
#ifndef LFI_OPS_ROWS_H
#define LFI_OPS_ROWS_H

#include <rdma/fabric.h>
#include <rdma/fi_atomic.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_collective.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>
#include <stdlib.h>

#include "ops/each.h"
#include "ops/ops.h"

/* libfabric's exported functions, arranged as one more ops table. */
struct exported_ops {
	size_t size;
	int (*getinfo)(uint32_t version, const char *node, const char *service, uint64_t flags,
		       const struct fi_info *hints, struct fi_info **info);
	int (*fabric)(struct fi_fabric_attr *attr, struct fid_fabric **fabric, void *context);
	int (*fabric2)(struct fi_info *info, struct fid_fabric **fabric, uint64_t flags,
		       void *context);
};

/* Likewise the C library's. mremap() has its optional argument. */
struct memory_ops {
	size_t size;
	void *(*mmap)(void *addr, size_t length, int prot, int flags, int fd, off_t offset);
	int (*munmap)(void *addr, size_t length);
	void *(*mremap)(void *addr, size_t old_size, size_t new_size, int flags, void *new_addr);
	int (*madvise)(void *addr, size_t length, int advice);
	void *(*shmat)(int id, const void *addr, int flags);
	int (*shmdt)(const void *addr);
	int (*brk)(void *addr);
};

#ifndef FI_PEER
#define FI_PEER BIT(43) /* since 1.17 */
#endif

/*
 * The slots that tables gained after libfabric 1.15. They are declared here, so that a build with
 * older headers still intercepts them on a newer libfabric.
 */
#define SLOTS_UP_TO(type, last) void *older[offsetof(type, last) / sizeof(void *) + 1]

typedef struct {
	SLOTS_UP_TO(struct fi_ops_fabric, trywait);
	int (*domain2)(struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **dom,
		       uint64_t flags, void *context);
} fabric_tail_table;

typedef struct {
	SLOTS_UP_TO(struct fi_ops_domain, query_collective);
	int (*endpoint2)(struct fid_domain *domain, struct fi_info *info, struct fid_ep **ep,
			 uint64_t flags, void *context);
} domain_tail_table;

typedef struct {
	SLOTS_UP_TO(struct fi_ops_collective, msg);
	ssize_t (*barrier2)(struct fid_ep *ep, fi_addr_t coll_addr, uint64_t flags, void *context);
} collective_tail_table;

typedef struct {
	SLOTS_UP_TO(struct fi_ops_av, av_set);
	int (*insert_auth_key)(struct fid_av *av, const void *auth_key, size_t auth_key_size,
			       fi_addr_t *fi_addr, uint64_t flags);
	int (*lookup_auth_key)(struct fid_av *av, fi_addr_t fi_addr, void *auth_key,
			       size_t *auth_key_size);
	int (*set_user_id)(struct fid_av *av, fi_addr_t fi_addr, fi_addr_t user_id, uint64_t flags);
} av_tail_table;

#define TABLE(id, type, ...) typedef type id##_table;
#include "ops/tables.def"
#undef TABLE

/* <id>_fn is the type of an op's slot, and OP_SLOT_<id> its place in words. */
#define OP(id, family, group, table, slot, name, ret, traits, params, ...)                     \
	typedef ret(*id##_fn) params;                                                          \
	enum {                                                                                 \
		OP_SLOT_##id = offsetof(table##_table, slot) / sizeof(void *),                 \
		OP_TABLE_##id = TABLE_##table                                                  \
	};                                                                                     \
	_Static_assert(                                                                        \
		__builtin_types_compatible_p(id##_fn, __typeof__(((table##_table *)0)->slot)), \
		"the row of " name " differs from libfabric's header");
#include "ops/table.def"

#define MEMBER(pointer, member) ((pointer) ? (pointer)->member : 0)
#define ADDRESS_OF(pointer, member) ((pointer) ? &(pointer)->member : NULL)
#define REMOTE(msg, member) (MEMBER(msg, rma_iov_count) ? MEMBER((msg)->rma_iov, member) : 0)

static inline uint64_t iov_bytes(const struct iovec *iov, size_t count)
{
	uint64_t bytes = 0;

	for (size_t i = 0; iov && i < count; i++)
		bytes += iov[i].iov_len;
	return bytes;
}

static inline const void *iov_start(const struct iovec *iov, size_t count)
{
	return iov && count ? iov->iov_base : NULL;
}

/* 0 for FI_VOID and for a type newer than lfi. */
uint64_t datatype_size(uint32_t datatype);

static inline uint64_t element_bytes(size_t count, enum fi_datatype datatype)
{
	return count * datatype_size(datatype);
}

static inline uint64_t ioc_bytes(const struct fi_ioc *ioc, size_t count, enum fi_datatype datatype)
{
	size_t elements = 0;

	for (size_t i = 0; ioc && i < count; i++)
		elements += ioc[i].count;
	return element_bytes(elements, datatype);
}

static inline uint64_t atomic_field(enum fi_datatype datatype, enum fi_op op)
{
	return (uint64_t)datatype << 32 | (uint32_t)op;
}

uint64_t region_bytes(const struct fi_mr_attr *attr, uint64_t flags);
const void *region_start(const struct fi_mr_attr *attr, uint64_t flags);
/* 0 for a service that is not a number. */
uint64_t port_number(const char *service);

static inline enum endpoint_type info_type(const struct fi_info *info)
{
	const uint32_t type = info && info->ep_attr ? info->ep_attr->type : FI_EP_UNSPEC;

	return type < ENDPOINT_TYPE_COUNT ? (enum endpoint_type)type : ENDPOINT_NONE;
}

static inline const char *info_domain(const struct fi_info *info)
{
	return info && info->domain_attr ? info->domain_attr->name : NULL;
}

static inline const char *info_provider(const struct fi_info *info)
{
	return info && info->fabric_attr ? info->fabric_attr->prov_name : NULL;
}

#endif
